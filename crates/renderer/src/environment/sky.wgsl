// A sky painted from a few colours, by day or by night. Up is +Y.

var<uniform> sky: Sky;

// Radians. About twice the true sun's, which would be a speck.
const DISC_RADIUS = 0.01;

// Three numbers in [0, 1) for each cell: Jarzynski and Olano's pcg3d.
fn cell_random(cell: vec3i) -> vec3f {
    var bits = bitcast<vec3u>(cell) * 1664525 + 1013904223;
    bits += bits.yzx * bits.zxy;
    bits ^= bits >> vec3u(16);
    bits += bits.yzx * bits.zxy;
    return vec3f(bits >> vec3u(8)) / 16777216;
}

fn value_noise(point: vec2f) -> f32 {
    let cell = bitcast<vec2u>(nearest_ints(floor(point)));
    var bits = ((cell.x + vec4u(0, 1, 0, 1)) * 0x9e3779b1) ^ ((cell.y + vec4u(0, 0, 1, 1)) * 0x85ebca77);
    bits = (bits ^ (bits >> vec4u(15))) * 0x2c1b3c6d;
    let corners = vec4f(bits >> vec4u(8)) / 16777216;
    let ease = smoothstep(vec2f(0), vec2f(1), fract(point));
    let rows = mix(corners.xz, corners.yw, ease.x);
    return mix(rows.x, rows.y, ease.y);
}

// Air scatters the sun's light mostly forwards: a wide lobe and a narrow one.
fn sun_glow(direction: vec3f) -> vec3f {
    let away = 1 - dot(direction, sky.to_sun);
    return sky.glow * (0.5 / (1 + 5 * away) + 1 / (1 + 60 * away));
}

// What distant things fade to.
fn horizon_color(direction: vec3f) -> vec3f {
    return sky.horizon + sun_glow(direction);
}

// The clear sky, and the ground below it.
fn sky_radiance(direction: vec3f) -> vec3f {
    let air = 1 / (1 + 6 * abs(direction.y) + 20 * direction.y * direction.y);
    let beyond = select(sky.ground, sky.zenith + 0.35 * sun_glow(direction), direction.y > 0);
    return mix(beyond, horizon_color(direction), air);
}

// How much of the sky a layer of thin cloud hides.
fn cloud_cover(direction: vec3f) -> f32 {
    const TURN_AND_SHRINK = mat2x2f(1.7, 1.3, -1.3, 1.7);
    var point = direction.xz / (direction.y + 0.15) * vec2f(1.1, 1.7) + 7;
    var density = 0.0;
    for (var share = 0.5; share > 0.03; share /= 2) {
        density += share * value_noise(point);
        point = TURN_AND_SHRINK * point;
    }
    return smoothstep(0.48, 0.8, density) * smoothstep(0, 0.15, direction.y);
}

// At most one star in each cell of a grid, never narrower than a pixel, and dimmer for being widened.
fn stars(direction: vec3f, pixel_angle: f32) -> f32 {
    const CELLS = 60.0;
    const STAR_RADIUS = 0.001;
    let cell = floor(direction * CELLS);
    let random = cell_random(vec3i(cell));
    let radius = clamp(pixel_angle, STAR_RADIUS, 0.3 / CELLS);
    let nearness = saturate(1 - distance(normalize(cell + 0.3 + 0.4 * random), direction) / radius);
    let rarity = fract(random.x * 256);
    return nearness * pow(rarity, 14) * (STAR_RADIUS * STAR_RADIUS) / (radius * radius) * saturate(4 * direction.y);
}

// The sky as the camera sees it. The disc is not part of the ambient light: the sun is a light of its own.
fn sky_backdrop(direction: vec3f, pixel_angle: f32) -> vec3f {
    var color = sky_radiance(direction);
    if direction.y > 0 {
        if sky.stars > 0 {
            color += sky.stars * stars(direction, pixel_angle);
        }
        color += sky.disc * (1 - smoothstep(0.8 * DISC_RADIUS, DISC_RADIUS, distance(direction, sky.to_sun)));
        color = mix(color, sky.cloud + sun_glow(direction), cloud_cover(direction));
    }
    return color;
}
