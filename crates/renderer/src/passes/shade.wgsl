// Lights the G-buffer. A workgroup is a tile, so its threads walk one list of lights in step.

var hdr: texture_storage_2d<rgba16float, write>;

override EMISSION: bool = true;

@compute @workgroup_size(TILE, TILE)
fn shade(@builtin(global_invocation_id) thread: vec3u, @builtin(workgroup_id) tile: vec3u) {
    let pixel = min(thread.xy, view.size - 1);
    let depth = textureLoad(gbuffer_depth, pixel, 0);
    var color: vec4f;
    if depth == 0 {
        color = background(-direction_to_eye(world_from_screen(vec2f(pixel) + 0.5, 1)));
    } else {
        let surface = unpack_surface(textureLoad(gbuffer_surface, pixel, 0).xy);
        var emission = vec3f(0);
        if EMISSION {
            emission = unpack_rgb9e5(textureLoad(gbuffer_emission, pixel, 0).x);
        }
        let visibility = ambient_visibility(pixel, distance_from_depth(depth));
        color = vec4f(radiance(surface, emission, world_from_pixel(pixel, depth), pixel, tile.xy, visibility), 1);
    }
    textureStore(hdr, pixel, color);
}
