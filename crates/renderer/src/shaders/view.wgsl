// The camera. "World" positions have the world's axes and the eye as their origin.

var<uniform> view: ViewUniform;

// Whole metres are subtracted as integers, so nothing is lost 6,400 km from the origin.
fn relative_to(whole: vec3i, fraction: vec3f, origin_whole: vec3i, origin_fraction: vec3f) -> vec3f {
    return vec3f(whole - origin_whole) + (fraction - origin_fraction);
}

fn relative_to_eye(whole: vec3i, fraction: vec3f) -> vec3f {
    return relative_to(whole, fraction, view.eye_whole, view.eye_fraction);
}

// Metres along the camera's axis. A depth of 0 is the background and has no distance.
fn distance_from_depth(depth: f32) -> f32 {
    let term = depth - view.depth_terms.x;
    return select(view.depth_terms.y / term, term * (1 / view.depth_terms.y), view.is_orthographic != 0);
}

// How much wider the picture is at this distance than `view.right` and `view.pixel_size` say.
fn spread_at(distance: f32) -> f32 {
    return select(distance, 1.0, view.is_orthographic != 0);
}

// `point` is in pixels, with the first pixel's centre at 0.5.
fn world_from_screen(point: vec2f, distance: f32) -> vec3f {
    let ndc = point * (vec2f(2, -2) / vec2f(view.size)) + (vec2f(-1, 1) - view.jitter);
    return (view.right * ndc.x + view.up * ndc.y) * spread_at(distance) + view.forward * distance;
}

fn world_from_pixel(pixel: vec2u, depth: f32) -> vec3f {
    return world_from_screen(vec2f(pixel) + 0.5, distance_from_depth(depth));
}

fn direction_to_eye(position: vec3f) -> vec3f {
    return select(-unit(position), -view.forward, view.is_orthographic != 0);
}

fn tile_index(tile: vec2u) -> u32 {
    return tile.y * view.tiles.x + tile.x;
}

// Jimenez's interleaved gradient noise, in [0, 1), with a new pattern for each sample.
fn pixel_noise(pixel: vec2u) -> f32 {
    let point = vec2f(pixel) + 5.588238 * f32(view.sample_index % 64);
    return fract(52.9829189 * fract(dot(point, vec2f(0.06711056, 0.00583715))));
}

// A corner of the unit square, for six vertices that draw it as two triangles.
fn quad_corner(vertex: u32) -> vec2u {
    return (vec2u(0x16, 0x34) >> vec2u(vertex % 6)) & vec2u(1);
}
