// Adds one sample of an instant to two running means.

var hdr: texture_2d<f32>;
var old_radiance: texture_2d<f32>;
var old_smooth: texture_2d<f32>;
var new_radiance: texture_storage_2d<rgba16float, write>;
var new_smooth: texture_storage_2d<rgba16float, write>;
var<uniform> share: f32;

// Drivers may round a stored half float towards zero, which would darken the mean with every sample.
fn nearest_half(color: vec4f) -> vec4f {
    return bitcast<vec4f>((bitcast<vec4u>(color) + 0x1000) & vec4u(0xffffe000));
}

@compute @workgroup_size(STRIP_WIDTH, STRIP_HEIGHT)
fn accumulate(@builtin(global_invocation_id) id: vec3u) {
    let color = textureLoad(hdr, id.xy, 0);
    textureStore(new_radiance, id.xy, nearest_half(mix(textureLoad(old_radiance, id.xy, 0), color, share)));
    let old = compress_highlights(textureLoad(old_smooth, id.xy, 0));
    textureStore(new_smooth, id.xy, nearest_half(expand_highlights(mix(old, compress_highlights(color), share))));
}
