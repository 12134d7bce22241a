// Screen-space ambient occlusion, as later passes read it.

// Visibility and distance of every second pixel of every second row.
var occlusion_map: texture_2d<f32>;

// Metres: what a half float holds.
const FARTHEST_OCCLUSION = 60000.0;

// From 1 down to 0, as these differences in distance grow too large for one surface.
fn same_surface(gaps: vec4f, distance: f32) -> vec4f {
    return saturate(2 - abs(gaps) / (0.015 * abs(distance) + 1e-9));
}

// One bilinear tap, except at a silhouette, where texels of the other surface are left out.
fn screen_visibility(pixel: vec2u, true_distance: f32) -> f32 {
    let distance = min(true_distance, FARTHEST_OCCLUSION);
    let size = vec2f(textureDimensions(occlusion_map));
    let blended = textureSampleLevel(occlusion_map, linear_sampler, (vec2f(pixel) / 2 + 0.5) / size, 0);
    if same_surface(vec4f(blended.y - distance), distance).x == 1 {
        return blended.x;
    }
    let corner = vec2f(pixel / 2 + 1) / size;
    let weights = same_surface(textureGather(1, occlusion_map, linear_sampler, corner) - distance, distance);
    const OPEN_WEIGHT = 0.01;
    return (dot(weights, textureGather(0, occlusion_map, linear_sampler, corner)) + OPEN_WEIGHT) / (dot(weights, vec4f(1)) + OPEN_WEIGHT);
}
