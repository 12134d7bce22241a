// Blends a jittered frame into the reprojected last one, which is first limited to the colours round the pixel.

var<uniform> blending: Blending;
var hdr: texture_2d<f32>;
var history: texture_2d<f32>;
var resolved: texture_storage_2d<rgba16float, write>;
// For each pixel of a resting camera: a depth's upper bits, and in the low ones the frames for which it is trusted.
var old_trust: texture_2d<u32>;
var new_trust: texture_storage_2d<r32uint, write>;

const TRUST_MASK = 15u;
const SOMETHING_MOVED = TRUST_MASK;
// In pixels a frame.
const STILL_SPEED = 0.01;
const FAST_SPEED = 8.0;
// The new frame's share at that speed, where resampling wears the history out.
const FAST_SHARE = 0.25;

struct Nearest {
    pixel: vec2u,
    depth: f32,
}

// The nearest of the four samples round the pixel's true centre, so that an edge moves with its object.
fn nearest_sample(pixel: vec2u) -> Nearest {
    let corner = pixel + vec2u(view.jitter * vec2f(1, -1) > vec2f(0));
    let depths = textureGather(gbuffer_depth, nearest_sampler, vec2f(corner) / vec2f(view.size));
    let depth = max(max(depths.x, depths.y), max(depths.z, depths.w));
    let is_nearest = depths == vec4f(depth);
    let after = vec2u(vec2(is_nearest.y || (is_nearest.z && !is_nearest.x), is_nearest.x || is_nearest.y));
    return Nearest(clamp(corner + after, vec2u(1), view.size) - 1, depth);
}

// From this frame's place to the last one's, in pixels.
fn motion_of(nearest: Nearest) -> vec2f {
    let size = vec2f(view.size);
    if nearest.depth > 0 {
        return textureLoad(gbuffer_motion, nearest.pixel, 0).xy * size;
    }
    if view.is_orthographic != 0 {
        return vec2f(0);
    }
    // The sky is infinitely far, so only turning moves it.
    let clip = view.previous_clip_from_world * vec4f(world_from_screen(vec2f(nearest.pixel) + 0.5, 1), 0);
    return ((clip.xy / max(clip.w, 1e-6) + view.jitter) * vec2f(0.5, -0.5) + 0.5) * size - (vec2f(nearest.pixel) + 0.5);
}

// Where nothing moves and yet the depth jumps, the jitter is hitting and missing something thinner than a pixel.
// Its history is right even in the frames that miss it, and limiting that would make it blink.
fn trusts_history(pixel: vec2u, depth: f32, speed: f32) -> bool {
    let old = textureLoad(old_trust, pixel, 0).x;
    let old_depth = bitcast<f32>(old & ~TRUST_MASK);
    var frames = max(old & TRUST_MASK, 1) - 1;
    if speed > STILL_SPEED {
        frames = SOMETHING_MOVED;
    } else if (old & TRUST_MASK) == SOMETHING_MOVED || blending.resting_frames == 1 {
        frames = 0;
    } else if abs(depth - old_depth) > 0.02 * depth {
        frames = JITTER_PERIOD;
    }
    textureStore(new_trust, pixel, vec4u((bitcast<u32>(depth) & ~TRUST_MASK) | frames));
    return frames != 0 && frames != SOMETHING_MOVED;
}

fn current(pixel: vec2u, offset: vec2i) -> vec4f {
    return compress_highlights(textureLoad(hdr, clamp(vec2i(pixel) + offset, vec2i(0), vec2i(view.size) - 1), 0));
}

@compute @workgroup_size(8, 8)
fn resolve(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.xy;
    let centre = current(pixel, vec2i(0));
    let left = current(pixel, vec2i(-1, 0));
    let right = current(pixel, vec2i(1, 0));
    let above = current(pixel, vec2i(0, -1));
    let below = current(pixel, vec2i(0, 1));

    let nearest = nearest_sample(pixel);
    let motion = motion_of(nearest);
    let speed = length(motion);
    let uv = (vec2f(pixel) + 0.5 + motion) / vec2f(view.size);
    let stored = textureSampleLevel(history, linear_sampler, uv, 0);
    var old = compress_highlights(vec4f(stored.rgb * blending.history_scale, stored.a));

    // A bilinear tap adds f(1 - f)/2 of the second derivative. Taking this frame's off again is nearly bicubic.
    let blur = fract(motion) * (1 - fract(motion)) / 2;
    old -= blur.x * (left + right - 2 * centre) + blur.y * (above + below - 2 * centre);

    var limited = clamp(old, min(centre, min(min(left, right), min(above, below))), max(centre, max(max(left, right), max(above, below))));
    if blending.resting_frames > 0 && trusts_history(pixel, nearest.depth, speed) {
        limited = saturate(old);
    }
    let share = max(blending.share, FAST_SHARE * saturate(speed / FAST_SPEED));
    let was_seen = all(uv == saturate(uv));
    textureStore(resolved, pixel, expand_highlights(select(centre, mix(limited, centre, share), was_seen)));
}
