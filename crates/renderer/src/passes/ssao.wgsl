// Ground-truth ambient occlusion (Jimenez et al. 2016) at reduced size: one slice a texel, then a blur over nine slices.

var<uniform> radius: f32;
// Laid out like `occlusion_map`.
var destination: texture_storage_2d<r32uint, write>;

const STEPS = 4u;
const QUARTER_TURN = 1.5707963;
// The radius on screen stays within these shares of the picture's height, whatever the scene's scale.
const REACH = vec2f(0.03, 0.12);
// The sine of the elevation below which a sample lies in the surface itself.
const FLATNESS = 0.12;

struct Receiver {
    pixel: vec2f,
    position: vec3f,
    normal: vec3f,
    to_eye: vec3f,
    // In pixels, and in metres.
    reach: f32,
    radius: f32,
}

// Within 0.01 radians.
fn quick_acos(x: f32) -> f32 {
    let angle = (QUARTER_TURN - 0.156583 * abs(x)) * sqrt(saturate(1 - abs(x)));
    return select(2 * QUARTER_TURN - angle, angle, x >= 0);
}

// The cosine of the horizon's angle from the eye, walking one way across the screen. `open` is that of no occluder.
fn horizon(receiver: Receiver, direction: vec2f, offset: f32, open: f32) -> f32 {
    var highest = open;
    for (var step = 0u; step < STEPS; step++) {
        let along = (f32(step) + offset) / f32(STEPS);
        let point = receiver.pixel + direction * (1.5 + along * along * receiver.reach);
        let pixel = floor_uints(clamp(point, vec2f(0), vec2f(view.size - 1)));
        let depth = textureLoad(gbuffer_depth, pixel, 0);
        let towards = world_from_pixel(pixel, max(depth, 1e-12)) - receiver.position;
        let nearness = inverseSqrt(max(dot(towards, towards), 1e-20));
        // What lies beyond the radius does not occlude, so things in front leave no halo.
        let weight = saturate(2.5 - 2.5 / (nearness * receiver.radius));
        let occludes = depth > 0 && dot(towards, receiver.normal) * nearness > FLATNESS;
        highest = max(highest, select(open, mix(open, dot(towards, receiver.to_eye) * nearness, weight), occludes));
    }
    return highest;
}

// Four times the cosine-weighted arc from the eye's direction to a horizon, with the normal at (sine, cosine) towards it.
fn visible_arc(horizon_cosine: f32, normal: vec2f) -> f32 {
    let sine_squared = saturate(1 - horizon_cosine * horizon_cosine);
    return 2 * (normal.y * sine_squared + normal.x * (quick_acos(horizon_cosine) - sqrt(sine_squared) * horizon_cosine));
}

// As a share of what an open surface sees in the same slice, so that a flat floor gives exactly 1.
fn slice_visibility(receiver: Receiver, noise: vec2f) -> f32 {
    let direction = vec2f(cos(noise.x * 2 * QUARTER_TURN), sin(noise.x * 2 * QUARTER_TURN));
    let sideways = normalize(view.right) * direction.x - normalize(view.up) * direction.y;
    let tangent = normalize(sideways - receiver.to_eye * dot(sideways, receiver.to_eye));
    let ahead = normalize(vec2f(dot(receiver.normal, tangent), max(dot(receiver.normal, receiver.to_eye), 0.01)));
    let behind = vec2f(-ahead.x, ahead.y);
    let seen = visible_arc(horizon(receiver, direction, noise.y, -ahead.x), ahead)
        + visible_arc(horizon(receiver, -direction, 1 - noise.y, -behind.x), behind);
    return saturate(seen / (visible_arc(-ahead.x, ahead) + visible_arc(-behind.x, behind)));
}

// Every 3×3 block holds nine directions and nine offsets, and each sample turns them further.
fn slice_noise(texel: vec2u) -> vec2f {
    let cell = texel % 3;
    let order = vec2u(cell.x * 3 + (cell.x + cell.y) % 3, cell.y * 3 + (cell.x + 2 * cell.y) % 3);
    return fract((vec2f(order) + 0.5) / 9 + f32(view.sample_index % 64) * vec2f(0.7548777, 0.5698403));
}

@compute @workgroup_size(STRIP_WIDTH, STRIP_HEIGHT)
fn trace(@builtin(global_invocation_id) id: vec3u) {
    let pixel = min(id.xy * OCCLUSION_STRIDE + OCCLUSION_STRIDE / 2, view.size - 1);
    let depth = textureLoad(gbuffer_depth, pixel, 0);
    var result = vec2f(1, FARTHEST_OCCLUSION);
    if depth > 0 {
        let distance = distance_from_depth(depth);
        let position = world_from_pixel(pixel, depth);
        let normal = unpack_surface(textureLoad(gbuffer_surface, pixel, 0).xy).normal;
        let pixel_size = view.pixel_size * spread_at(distance);
        let reach = clamp(radius / pixel_size, REACH.x * f32(view.size.y), REACH.y * f32(view.size.y));
        let receiver = Receiver(vec2f(pixel) + 0.5, position, normal, direction_to_eye(position), reach, reach * pixel_size);
        result = vec2f(slice_visibility(receiver, slice_noise(id.xy)), min(distance, FARTHEST_OCCLUSION));
    }
    textureStore(destination, id.xy, vec4u(pack2x16float(result)));
}

// The weighted visibility of two opposite neighbours, and their weight. On a slope both count, though neither is near.
fn neighbour_pair(texel: vec2i, offset: vec2i, distance: f32) -> vec2f {
    let first = occlusion_at(texel + offset);
    let second = occlusion_at(texel - offset);
    let gaps = vec2f(first.y, second.y) - distance;
    let weights = same_surface(min(abs(gaps), vec2f(abs(gaps.x + gaps.y))), distance);
    return vec2f(dot(weights, vec2f(first.x, second.x)), weights.x + weights.y);
}

@compute @workgroup_size(STRIP_WIDTH, STRIP_HEIGHT)
fn blur(@builtin(global_invocation_id) id: vec3u) {
    let texel = vec2i(id.xy);
    let centre = occlusion_at(texel);
    let sum = vec2f(centre.x, 1) + neighbour_pair(texel, vec2i(1, 0), centre.y) + neighbour_pair(texel, vec2i(0, 1), centre.y)
        + neighbour_pair(texel, vec2i(1, 1), centre.y) + neighbour_pair(texel, vec2i(1, -1), centre.y);
    textureStore(destination, id.xy, vec4u(pack2x16float(vec2f(sum.x / sum.y, centre.y))));
}
