// How directions are laid out in the environment's maps.

// Equirectangular, with mip levels. Its centre is -Z and its top +Y.
var panorama: texture_2d<f32>;

const HALF_TURN = 3.14159265;

fn panorama_direction(uv: vec2f) -> vec3f {
    let angles = vec2f(2 * uv.x - 1, uv.y) * HALF_TURN;
    return vec3f(sin(angles.x) * sin(angles.y), cos(angles.y), -cos(angles.x) * sin(angles.y));
}

// Averaged over about `width` radians.
fn panorama_towards(direction: vec3f, width: f32) -> vec3f {
    let longitude = atan2(direction.x, select(-direction.z, 1e-9, direction.z == 0));
    let uv = vec2f(longitude / 2, acos(clamp(direction.y, -1, 1))) / HALF_TURN + vec2f(0.5, 0);
    let texels = width * f32(textureDimensions(panorama).y) / HALF_TURN;
    return textureSampleLevel(panorama, linear_sampler, uv, log2(max(texels, 1))).rgb;
}

// The reflection map is octahedral, with its seams in the lower half, where there is least to see.
fn reflection_uv(direction: vec3f) -> vec2f {
    return octahedral_from_direction(direction.xzy) * 0.5 + 0.5;
}

fn reflection_direction(uv: vec2f) -> vec3f {
    return normalize(direction_from_octahedral(uv * 2 - 1).xzy);
}

// Levels are closest together at low roughness, where reflections change most.
fn reflection_level(roughness: f32) -> f32 {
    return f32(REFLECTION_LEVELS - 1) * roughness * (2 - roughness);
}

fn reflection_roughness(level: u32) -> f32 {
    return 1 - sqrt(1 - f32(level) / f32(REFLECTION_LEVELS - 1));
}

// Spherical harmonics of the first and second order, without their constant factors.
fn harmonic_basis(d: vec3f) -> mat2x4f {
    return mat2x4f(vec4f(d, d.x * d.y), vec4f(d.y * d.z, d.x * d.z, 3 * d.z * d.z - 1, d.x * d.x - d.y * d.y));
}
