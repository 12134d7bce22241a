// How much of a light reaches a point.
//
// The rasteriser has already pushed each caster back by its slope over one texel. Here the point is also lifted
// along its normal, by what the filter's width and the two levels of detail can get wrong. Nothing is tuned by hand.

var still_atlas: texture_depth_2d;
// Laid out like `still_atlas`, and valid only in the blocks that `mover_blocks` names.
var mover_atlas: texture_depth_2d;
var<storage> mover_blocks: array<u32>;
var shadow_sampler: sampler_comparison;

override SOFT_SHADOWS: bool = false;
override ANY_MOVERS: bool = true;

// In texels.
const SOFT_RADIUS = 0.9;
const LIFT = 0.3;
// In pixels, for the camera's level of detail.
const PIXEL_LIFT = 0.15;

// A point that a light may reach.
struct Receiver {
    position: vec3f,
    normal: vec3f,
    // The width of its pixel, in metres.
    footprint: f32,
    pixel: vec2u,
}

fn lifted(receiver: Receiver, texel_metres: f32) -> vec3f {
    return receiver.normal * (texel_metres * (LIFT + select(0, SOFT_RADIUS, SOFT_SHADOWS)) + receiver.footprint * PIXEL_LIFT);
}

// The soft filter is four bilinear taps on a rotated grid, one for each of (±1, ±1). In texels.
fn soft_tap(signs: vec2f) -> vec2f {
    return mat2x2f(0.6325, -0.3162, 0.3162, 0.6325) * signs * SOFT_RADIUS;
}

fn compare(atlas: texture_depth_2d, texel: vec2f, depth: f32) -> f32 {
    let scale = suns.atlas_texel;
    if !SOFT_SHADOWS || TEMPORAL {
        return textureSampleCompareLevel(atlas, shadow_sampler, texel * scale, depth);
    }
    let a = soft_tap(vec2f(1, 1));
    let b = soft_tap(vec2f(-1, 1));
    return 0.25 * (textureSampleCompareLevel(atlas, shadow_sampler, (texel + a) * scale, depth)
        + textureSampleCompareLevel(atlas, shadow_sampler, (texel - a) * scale, depth)
        + textureSampleCompareLevel(atlas, shadow_sampler, (texel + b) * scale, depth)
        + textureSampleCompareLevel(atlas, shadow_sampler, (texel - b) * scale, depth));
}

// `texel` is within the tile. It is held back from the edges, so that no tap reads a neighbour.
fn sample_tile(map: u32, face: u32, tile: u32, size: f32, texel: vec2f, depth: f32, pixel: vec2u) -> f32 {
    let reach = 0.5 + select(0, SOFT_RADIUS, SOFT_SHADOWS);
    let tap = select(vec2f(0), soft_tap(temporal_tap(pixel)), SOFT_SHADOWS && TEMPORAL);
    let in_atlas = unpack_corner(tile) + clamp(texel, vec2f(reach), vec2f(size - reach)) + tap;
    let block = mover_block(texel, size);
    let bit = block.y * MOVER_BLOCKS + block.x;
    // Fetched before the still layer, so that the two waits overlap.
    let has_movers = ((mover_blocks[mover_words(face_index(map, face)) + bit / 32] >> (bit % 32)) & 1) != 0;
    var visibility = compare(still_atlas, in_atlas, depth);
    if ANY_MOVERS && has_movers {
        visibility = min(visibility, compare(mover_atlas, in_atlas, depth));
    }
    return visibility;
}

// A lifted receiver's texel within a face's tile, and its depth. `offset` is from the map's origin.
fn on_face(map: ShadowMap, face: u32, offset: vec3f, receiver: Receiver) -> vec3f {
    let size = f32(map.size);
    let texel_metres = to_face(map, face, offset).z * (2 / (map.scale * size));
    let point = to_face(map, face, offset + lifted(receiver, texel_metres));
    let inverse_distance = 1 / max(point.z, map.depth_scale * 0.999);
    return vec3f((point.xy * vec2f(0.5, -0.5) * (map.scale * inverse_distance) + 0.5) * size, map.depth_scale * inverse_distance);
}

fn local_visibility(light: u32, receiver: Receiver) -> f32 {
    let index = SUN_MAPS + light;
    let map = drawn_maps[index].map;
    let offset = receiver.position - relative_to_eye(map.whole, map.fraction);
    var face = 0u;
    var tile = drawn_maps[index].map.tiles[0];
    if map.kind == CUBE_MAP {
        face = cube_face(offset);
        tile = drawn_maps[index].map.tiles[face];
    }
    let point = on_face(map, face, offset, receiver);
    let visibility = sample_tile(index, face, tile, f32(map.size), point.xy, point.z, receiver.pixel);
    return select(visibility, 1.0, ((drawn_maps[index].faces >> face) & 1) == 0);
}

fn sun_visibility(sun: Sun, receiver: Receiver) -> f32 {
    let place = sun_point(sun, receiver.position, receiver.pixel);
    if place.map == NO_MAP {
        return 1;
    }
    let texels_inside = sun.page_size - 2 * f32(PAGE_BORDER);
    let lift = lifted(receiver, 1 / (place.pages_per_metre * texels_inside));
    let texel = (place.in_page + across_sun(sun, lift) * place.pages_per_metre) * texels_inside + f32(PAGE_BORDER);
    let depth = depth_under(sun, receiver.position + lift);
    return sample_tile(place.map, 0, place.tile, sun.page_size, texel, depth, receiver.pixel);
}
