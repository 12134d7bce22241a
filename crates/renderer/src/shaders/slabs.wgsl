// Two parallel planes that enclose a square of a depth texture. On one flat surface they all but touch.

var nearest_sampler: sampler;

struct Slab {
    // Depth for each texel, right and down.
    slope: vec2f,
    // The planes' depths at the square's centre.
    farthest: f32,
    nearest: f32,
}

// `side` is even. Any slope gives a true bound, so it is taken from the first four texels.
fn slab_round(depths: texture_depth_2d, corner: vec2f, side: u32, uv_per_texel: vec2f) -> Slab {
    // The order in which a gather returns its texels.
    const RIGHT = vec4f(0, 1, 1, 0);
    const DOWN = vec4f(1, 1, 0, 0);
    let first = textureGather(depths, nearest_sampler, (corner + 1) * uv_per_texel);
    let slope = vec2f(dot(first, RIGHT - 0.5), dot(first, DOWN - 0.5));
    var farthest = vec4f(1e30);
    var nearest = vec4f(-1e30);
    for (var quad = 0u; quad < side * side / 4; quad++) {
        let offset = 2 * vec2f(vec2u(quad % (side / 2), quad / (side / 2)));
        let levelled = textureGather(depths, nearest_sampler, (corner + offset + 1) * uv_per_texel) - dot(slope, offset);
        farthest = min(farthest, levelled);
        nearest = max(nearest, levelled);
    }
    let to_center = (f32(side - 1) / 2 - RIGHT) * slope.x + (f32(side - 1) / 2 - DOWN) * slope.y;
    return Slab(slope, least(farthest + to_center), greatest(nearest + to_center));
}

// Where the slab round a block of the atlas's still layer is kept.
fn slab_index(block: vec2u, atlas_width: u32) -> u32 {
    return block.y * (atlas_width / SLAB_SIDE) + block.x;
}
