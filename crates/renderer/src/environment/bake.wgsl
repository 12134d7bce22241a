// Prepares an environment for shading: paints its panorama, then filters that for matte and for glossy surfaces.

var destination: texture_storage_2d<rgba16float, write>;
var<uniform> level: u32;
var<storage, read_write> harmonics: Harmonics;

const ROWS = 32u;

var<workgroup> row_sums: array<Harmonics, ROWS>;

fn destination_uv(texel: vec2u) -> vec2f {
    return (vec2f(texel) + 0.5) / vec2f(textureDimensions(destination));
}

@compute @workgroup_size(8, 8)
fn paint_sky(@builtin(global_invocation_id) id: vec3u) {
    textureStore(destination, id.xy, vec4f(sky_radiance(panorama_direction(destination_uv(id.xy))), 1));
}

@compute @workgroup_size(8, 8)
fn paint_studio(@builtin(global_invocation_id) id: vec3u) {
    textureStore(destination, id.xy, vec4f(studio_radiance(panorama_direction(destination_uv(id.xy))), 1));
}

// `panorama` is the level above. Rows count by the area that they cover, which shrinks towards the poles.
@compute @workgroup_size(8, 8)
fn halve(@builtin(global_invocation_id) id: vec3u) {
    let uv = destination_uv(id.xy);
    let rows = f32(textureDimensions(panorama).y);
    let areas = sin((uv.y + vec2f(-0.5, 0.5) / rows) * HALF_TURN);
    let lean = (areas.y / (areas.x + areas.y) - 0.5) / rows;
    textureStore(destination, id.xy, textureSampleLevel(panorama, linear_sampler, uv + vec2f(0, lean), 0));
}

fn frame_around(normal: vec3f) -> mat3x3f {
    let tangent = normalize(cross(select(vec3f(0, 1, 0), vec3f(1, 0, 0), abs(normal.y) > 0.999), normal));
    return mat3x3f(tangent, cross(normal, tangent), normal);
}

// The GGX lobe seen head on, by filtered importance sampling (Křivánek and Colbert 2008).
fn glossy_radiance(normal: vec3f, roughness: f32, samples: u32) -> vec3f {
    const GOLDEN_ANGLE = 2.3999632;
    let frame = frame_around(normal);
    let alpha_squared = pow(roughness, 4);
    var sum = vec4f(0);
    for (var index = 0u; index < samples; index++) {
        let share = (f32(index) + 0.5) / f32(samples);
        let half_cosine_squared = (1 - share) / (1 + (alpha_squared - 1) * share);
        let cosine = 2 * half_cosine_squared - 1;
        if cosine > 0 {
            let turn = f32(index) * GOLDEN_ANGLE;
            let direction = frame * vec3f(vec2f(cos(turn), sin(turn)) * sqrt(1 - cosine * cosine), cosine);
            let spread = 1 + (alpha_squared - 1) * half_cosine_squared;
            let solid_angle = 4 * HALF_TURN * spread * spread / (alpha_squared * f32(samples));
            sum += vec4f(panorama_towards(direction, sqrt(solid_angle)), 1) * cosine;
        }
    }
    return sum.rgb / sum.a;
}

@compute @workgroup_size(8, 8)
fn reflections(@builtin(global_invocation_id) id: vec3u) {
    let direction = reflection_direction(destination_uv(id.xy));
    var radiance = panorama_towards(direction, HALF_TURN / f32(textureDimensions(destination).y));
    if level > 0 {
        radiance = glossy_radiance(direction, reflection_roughness(level), 16u << level);
    }
    textureStore(destination, id.xy, vec4f(radiance, 1));
}

fn outer_product(color: vec4f, basis: vec4f) -> mat4x4f {
    return mat4x4f(color * basis.x, color * basis.y, color * basis.z, color * basis.w);
}

fn sum_of(a: Harmonics, b: Harmonics) -> Harmonics {
    return Harmonics(a.constant + b.constant, a.first + b.first, a.second + b.second);
}

// Irradiance over π, after Ramamoorthi and Hanrahan (2001). A thread sums one row of directions.
@compute @workgroup_size(ROWS)
fn irradiance(@builtin(local_invocation_index) row: u32) {
    // Each harmonic's constant squared, times 4π, times the cosine lobe's factor for its order.
    const FIRST = vec4f(2, 2, 2, 15.0 / 4);
    const SECOND = vec4f(15.0 / 4, 15.0 / 4, 5.0 / 16, 15.0 / 16);
    let heights = cos(vec2f(f32(row), f32(row + 1)) * (HALF_TURN / f32(ROWS)));
    let share = (heights.x - heights.y) / f32(4 * ROWS);
    var sum = Harmonics();
    for (var column = 0u; column < 2 * ROWS; column++) {
        let direction = panorama_direction((vec2f(vec2u(column, row)) + 0.5) / vec2f(vec2u(2 * ROWS, ROWS)));
        let light = vec4f(panorama_towards(direction, HALF_TURN / f32(ROWS)) * share, 0);
        let basis = harmonic_basis(direction);
        sum = sum_of(sum, Harmonics(light, outer_product(light, basis[0] * FIRST), outer_product(light, basis[1] * SECOND)));
    }
    row_sums[row] = sum;
    workgroupBarrier();
    if row == 0 {
        for (var other = 1u; other < ROWS; other++) {
            sum = sum_of(sum, row_sums[other]);
        }
        harmonics = sum;
    }
}
