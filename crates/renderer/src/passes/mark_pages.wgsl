// Marks the pages of the suns' cascades in which an opaque pixel lies.

var nearest_sampler: sampler;

// A thread takes a square of 2×2 pixels, whose depths come in one fetch.
@compute @workgroup_size(8, 8)
fn mark_pages(@builtin(global_invocation_id) thread: vec3u) {
    let corner = 2 * thread.xy;
    let depths = textureGather(gbuffer_depth, nearest_sampler, vec2f(corner + 1) / vec2f(view.size));
    mark_pixel(corner + vec2u(0, 1), depths.x);
    mark_pixel(corner + vec2u(1, 1), depths.y);
    mark_pixel(corner + vec2u(1, 0), depths.z);
    mark_pixel(corner, depths.w);
}

fn mark_pixel(pixel: vec2u, depth: f32) {
    if depth > 0 && all(pixel < view.size) {
        mark_sun_pages(world_from_pixel(pixel, depth), pixel);
    }
}
