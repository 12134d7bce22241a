// Summaries of the depth buffer, a thread for each tile.

var nearest_sampler: sampler;
var<storage, read_write> levels: array<f32>;
var<storage, read_write> tile_depths: array<vec4f>;

const QUADS = TILE * TILE / 4;

// Four depths. Beyond the picture's edge they repeat the last pixel's.
fn quad_depths(tile: vec2u, quad: u32) -> vec4f {
    let corner = tile * TILE + 2 * vec2u(quad % (TILE / 2), quad / (TILE / 2)) + 1;
    return textureGather(gbuffer_depth, nearest_sampler, vec2f(corner) / vec2f(view.size));
}

@compute @workgroup_size(8, 8)
fn first_level(@builtin(global_invocation_id) thread: vec3u) {
    if any(thread.xy >= view.tiles) {
        return;
    }
    var farthest = vec4f(1);
    for (var quad = 0u; quad < QUADS; quad++) {
        farthest = min(farthest, quad_depths(thread.xy, quad));
    }
    levels[pyramid_index(thread.xy, 0)] = least(farthest);
}

const UPPER_THREADS = 256u;

// The rest is so small that one workgroup makes it sooner than a dispatch for each level would.
@compute @workgroup_size(UPPER_THREADS)
fn upper_levels(@builtin(local_invocation_index) lane: u32) {
    var below = view.tiles;
    for (var level = 1u; any(below > vec2u(1)); level++) {
        let size = (below + 1) / 2;
        for (var index = lane; index < size.x * size.y; index += UPPER_THREADS) {
            let texel = vec2u(index % size.x, index / size.x);
            let low = 2 * texel;
            let high = min(low + 1, below - 1);
            levels[pyramid_index(texel, level)] = least(vec4f(
                levels[pyramid_index(low, level - 1)],
                levels[pyramid_index(vec2u(high.x, low.y), level - 1)],
                levels[pyramid_index(vec2u(low.x, high.y), level - 1)],
                levels[pyramid_index(high, level - 1)],
            ));
        }
        below = size;
        storageBarrier();
    }
}

// Two spans of depth that hold all of a tile's surfaces, so that the gap behind a silhouette gathers no lights.
// Each is its nearest depth, then its farthest. A tile of background has zeros.
@compute @workgroup_size(8, 8)
fn depth_spans(@builtin(global_invocation_id) thread: vec3u) {
    if any(thread.xy >= view.tiles) {
        return;
    }
    var quads: array<vec4f, QUADS>;
    var nearest = vec4f(0);
    var farthest = vec4f(1);
    for (var quad = 0u; quad < QUADS; quad++) {
        quads[quad] = quad_depths(thread.xy, quad);
        nearest = max(nearest, quads[quad]);
        farthest = min(farthest, select(quads[quad], vec4f(1), quads[quad] == vec4f(0)));
    }
    let whole = vec2f(greatest(nearest), min(least(farthest), greatest(nearest)));
    let middle = vec4f(sqrt(whole.x) * sqrt(whole.y));
    var near_end = vec4f(whole.x);
    var far_start = vec4f(whole.y);
    for (var quad = 0u; quad < QUADS; quad++) {
        near_end = select(near_end, min(near_end, quads[quad]), quads[quad] >= middle);
        far_start = select(max(far_start, quads[quad]), far_start, quads[quad] >= middle);
    }
    tile_depths[tile_index(thread.xy)] = vec4f(whole.x, least(near_end), greatest(far_start), whole.y);
}
