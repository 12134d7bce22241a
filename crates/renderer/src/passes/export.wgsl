// Turns a viewport's textures into the rows of numbers that the CPU reads back.

var hdr: texture_2d<f32>;
var exported: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(8, 8)
fn radiance(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = min(thread.xy, view.size - 1);
    let color = textureLoad(hdr, pixel, 0);
    textureStore(exported, pixel, vec4f(color.rgb / view.pre_exposure, color.a));
}

// The normal, and the distance along the camera's axis. The background has zeros.
@compute @workgroup_size(8, 8)
fn geometry(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = min(thread.xy, view.size - 1);
    let depth = textureLoad(gbuffer_depth, pixel, 0);
    let normal = unpack_surface(textureLoad(gbuffer_surface, pixel, 0).xy).normal;
    textureStore(exported, pixel, select(vec4f(normal, distance_from_depth(depth)), vec4f(0), depth == 0));
}
