// Screen-space ambient occlusion, as later passes read it.

// Visibility and distance, as two half floats, for the middle pixel of each square of `OCCLUSION_STRIDE`.
var occlusion_map: texture_2d<u32>;

// Metres: what a half float holds.
const FARTHEST_OCCLUSION = 60000.0;

// From 1 down to 0, as these differences in distance grow too large for one surface.
fn same_surface(gaps: vec2f, distance: f32) -> vec2f {
    return saturate(2 - abs(gaps) / (0.025 * abs(distance) + 1e-9));
}

fn occlusion_at(texel: vec2i) -> vec2f {
    let last = vec2i((view.size - 1) / OCCLUSION_STRIDE);
    return unpack2x16float(textureLoad(occlusion_map, clamp(texel, vec2i(0), last), 0).x);
}

// The weighted visibility of a texel and the one to its right, and their weight.
fn occlusion_pair(texel: vec2i, across: f32, distance: f32) -> vec2f {
    let left = occlusion_at(texel);
    let right = occlusion_at(texel + vec2i(1, 0));
    let weights = same_surface(vec2f(left.y, right.y) - distance, distance) * vec2f(1.01 - across, 0.01 + across);
    return vec2f(dot(weights, vec2f(left.x, right.x)), weights.x + weights.y);
}

// A bilinear filter that leaves out the texels of other surfaces. Where none is left, nothing is occluded.
fn screen_visibility(pixel: vec2u, true_distance: f32) -> f32 {
    let distance = min(true_distance, FARTHEST_OCCLUSION);
    let point = (vec2f(pixel) + 0.5) * (1 / f32(OCCLUSION_STRIDE)) - 0.5;
    if TEMPORAL {
        let tap = occlusion_at(nearest_ints(point + 0.25 * temporal_tap(pixel)));
        if same_surface(vec2f(tap.y - distance), distance).x > 0 {
            return tap.x;
        }
    }
    let first = nearest_ints(floor(point));
    let place = fract(point);
    let sum = mix(occlusion_pair(first, place.x, distance), occlusion_pair(first + vec2i(0, 1), place.x, distance), place.y);
    return (sum.x + 1e-4) / (sum.y + 1e-4);
}
