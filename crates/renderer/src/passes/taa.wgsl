// Blends a jittered frame into the reprojected last one, which is first limited to the colours round the pixel.
//
// A thread resolves a block of 2×2 pixels. They share one motion and most of their fetches.

var<uniform> blending: Blending;
var hdr: texture_2d<f32>;
var history: texture_2d<f32>;
var resolved: texture_storage_2d<rgba16float, write>;
// A `Record` for each block, with its state in the depth's lowest bits.
var old_records: texture_2d<u32>;
var new_records: texture_storage_2d<rg32uint, write>;

const FRAMES_MASK = 15u;
const TRUSTED = 16u;
const STATE_MASK = TRUSTED | FRAMES_MASK;
// Depths that differ by this share are of different surfaces.
const DEPTH_JUMP = 0.02;
// In pixels a frame. Below the first, a history that is not limited trails by a pixel at most.
const SLOW_SPEED = 0.1;
const FAST_SPEED = 8.0;
// The new frame's share at that speed, where resampling wears the history out.
const FAST_SHARE = 0.25;
// Resampling the history frame after frame softens it, which this much more curvature makes up for.
const SHARPNESS = 1.3;

struct Nearest {
    pixel: vec2i,
    depth: f32,
}

fn in_picture(pixel: vec2i) -> vec2i {
    return clamp(pixel, vec2i(0), vec2i(view.size) - 1);
}

fn nearer(so_far: Nearest, pixel: vec2i) -> Nearest {
    let depth = textureLoad(gbuffer_depth, in_picture(pixel), 0);
    return Nearest(select(so_far.pixel, in_picture(pixel), depth > so_far.depth), max(depth, so_far.depth));
}

// The nearest of five samples that span the block's true place, so that an edge moves with its object.
fn nearest_sample(corner: vec2i) -> Nearest {
    let middle = corner + vec2i(view.jitter * vec2f(1, -1) > vec2f(0));
    let falling = nearer(nearer(nearer(Nearest(middle, -1), middle), middle - 1), middle + 1);
    return nearer(nearer(falling, middle + vec2i(1, -1)), middle + vec2i(-1, 1));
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

// What one frame tells the next about a block.
struct Record {
    depth: f32,
    motion: vec2f,
    // `TRUSTED`, and the frames for which the depth's last jump is remembered.
    state: u32,
}

fn old_record(point: vec2f) -> Record {
    if blending.history_frames == 1 {
        return Record();
    }
    let words = textureLoad(old_records, in_picture(nearest_ints(floor(point))) >> vec2u(1), 0);
    return Record(bitcast<f32>(words.x & ~STATE_MASK), unpack2x16float(words.y), words.x & STATE_MASK);
}

fn keep_record(block: vec2u, record: Record) {
    let motion = pack2x16float(clamp(record.motion, vec2f(-60000), vec2f(60000)));
    textureStore(new_records, block, vec4u((bitcast<u32>(record.depth) & ~STATE_MASK) | record.state, motion, 0, 0));
}

// Where little moves and yet the depth keeps jumping, the jitter is hitting and missing something thinner than a pixel.
// Its history is right even in the frames that miss it, and limiting that would make it blink.
fn next_state(old: Record, depth: f32, speed: f32) -> u32 {
    var state = select(0, old.state - 1, (old.state & FRAMES_MASK) > 0);
    if abs(depth - old.depth) > DEPTH_JUMP * depth {
        state = JITTER_PERIOD | select(0, TRUSTED, state != 0);
    }
    return select(state, 0, speed > SLOW_SPEED);
}

// From 0 to 1: whether the history shows something nearer, which has since gone another way.
fn uncovering(old: Record, depth: f32, motion: vec2f) -> f32 {
    return select(0, saturate(2 * (distance(motion, old.motion) - SLOW_SPEED)), old.depth > (1 + DEPTH_JUMP) * depth);
}

fn current(pixel: vec2i) -> vec4f {
    return compress_highlights(textureLoad(hdr, in_picture(pixel), 0));
}

// Compressed before it is filtered, or a highlight would grow a little in every frame.
fn remembered(pixel: vec2i) -> vec4f {
    let stored = textureLoad(history, in_picture(pixel), 0);
    return compress_highlights(vec4f(stored.rgb * blending.history_scale, stored.a));
}

// The parabola through three neighbours, at this fraction past the first and past the second. A line would blur.
fn between(first: vec4f, second: vec4f, third: vec4f, fraction: f32) -> mat2x4f {
    let bend = (2 * second - first - third) * (fraction * (1 - fraction) * (SHARPNESS / 2));
    return mat2x4f(mix(first, second, fraction) + bend, mix(second, third, fraction) + bend);
}

fn history_row(first: vec2i, fraction: f32) -> mat2x4f {
    return between(remembered(first), remembered(first + vec2i(1, 0)), remembered(first + vec2i(2, 0)), fraction);
}

// What the four pixels share.
struct Block {
    corner: vec2i,
    // Their range of colours.
    least: vec4f,
    most: vec4f,
    share: f32,
}

fn resolve_pixel(block: Block, place: vec2i, color: vec4f, old: vec4f) {
    let pixel = block.corner + place;
    let beside = current(pixel + vec2i(2 * place.x - 1, 0));
    let beyond = current(pixel + vec2i(0, 2 * place.y - 1));
    let limited = clamp(old, min(block.least, min(beside, beyond)), max(block.most, max(beside, beyond)));
    textureStore(resolved, pixel, expand_highlights(mix(limited, color, block.share)));
}

@compute @workgroup_size(STRIP_WIDTH, STRIP_HEIGHT)
fn resolve(@builtin(global_invocation_id) id: vec3u) {
    let corner = vec2i(id.xy * 2);
    let nearest = nearest_sample(corner);
    let motion = motion_of(nearest);
    let speed = length(motion);
    let then = vec2f(corner + 1) + motion;
    let old = old_record(then);
    let state = next_state(old, nearest.depth, speed);
    keep_record(id.xy, Record(nearest.depth, motion, state));
    let was_in_view = all(then == clamp(then, vec2f(0.5), vec2f(view.size) + 0.5));
    let stale = select(1, uncovering(old, nearest.depth, motion), was_in_view);
    let share = max(max(blending.share, stale), FAST_SHARE * saturate(speed / FAST_SPEED));

    let a = current(corner);
    let b = current(corner + vec2i(1, 0));
    let c = current(corner + vec2i(0, 1));
    let d = current(corner + 1);
    let is_trusted = (state & TRUSTED) != 0;
    let least = select(min(min(a, b), min(c, d)), vec4f(0), is_trusted);
    let most = select(max(max(a, b), max(c, d)), vec4f(1), is_trusted);
    let block = Block(corner, least, most, share);

    let first = corner + nearest_ints(floor(motion));
    let fraction = fract(motion);
    let top = history_row(first, fraction.x);
    let middle = history_row(first + vec2i(0, 1), fraction.x);
    let bottom = history_row(first + vec2i(0, 2), fraction.x);
    let left = between(top[0], middle[0], bottom[0], fraction.y);
    let right = between(top[1], middle[1], bottom[1], fraction.y);
    resolve_pixel(block, vec2i(0, 0), a, left[0]);
    resolve_pixel(block, vec2i(1, 0), b, right[0]);
    resolve_pixel(block, vec2i(0, 1), c, left[1]);
    resolve_pixel(block, vec2i(1, 1), d, right[1]);
}
