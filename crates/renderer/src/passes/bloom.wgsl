// A pyramid of blurs, after Jimenez, "Next Generation Post Processing in Call of Duty: Advanced Warfare" (2014).
//
// A texel covers exactly 2×2 of the level below, and the last one overhangs an odd size, so nothing shifts.

var source: texture_2d<f32>;
var coarser: texture_2d<f32>;
var destination: texture_storage_2d<rgba16float, write>;
// Of `source` and of `coarser`.
var<uniform> weights: vec2f;

// `point` is in texels.
fn tap(level: texture_2d<f32>, point: vec2f) -> vec3f {
    return textureSampleLevel(level, linear_sampler, point / vec2f(textureDimensions(level)), 0).rgb;
}

fn diagonal_taps(level: texture_2d<f32>, centre: vec2f, reach: f32) -> vec3f {
    let rising = vec2f(reach, -reach);
    return tap(level, centre - reach) + tap(level, centre + reach) + tap(level, centre - rising) + tap(level, centre + rising);
}

fn axial_taps(level: texture_2d<f32>, centre: vec2f, reach: f32) -> vec3f {
    let across = vec2f(reach, 0);
    return tap(level, centre - across) + tap(level, centre + across) + tap(level, centre - across.yx) + tap(level, centre + across.yx);
}

@compute @workgroup_size(STRIP_WIDTH, STRIP_HEIGHT)
fn threshold(@builtin(global_invocation_id) id: vec3u) {
    let color = finite_color(vec4f(tap(source, vec2f(id.xy * 2 + 1)), 0)).rgb;
    textureStore(destination, id.xy, vec4f(glowing_part(color / stored_white()), 0));
}

// 13 taps: five overlapping boxes, which keep a moving highlight from pulsing.
@compute @workgroup_size(STRIP_WIDTH, STRIP_HEIGHT)
fn downsample(@builtin(global_invocation_id) id: vec3u) {
    let centre = vec2f(id.xy * 2 + 1);
    let inner = tap(source, centre) + diagonal_taps(source, centre, 1);
    let sum = inner / 8 + axial_taps(source, centre, 2) / 16 + diagonal_taps(source, centre, 2) / 32;
    textureStore(destination, id.xy, vec4f(sum, 0));
}

// Four bilinear taps half a texel out make a 3×3 tent.
@compute @workgroup_size(STRIP_WIDTH, STRIP_HEIGHT)
fn upsample(@builtin(global_invocation_id) id: vec3u) {
    let wider = diagonal_taps(coarser, (vec2f(id.xy) + 0.5) / 2, 0.5) / 4;
    let sum = textureLoad(source, id.xy, 0).rgb * weights.x + wider * weights.y;
    textureStore(destination, id.xy, vec4f(sum, 0));
}
