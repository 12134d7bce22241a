// Most tiles show one flat surface, wholly inside or outside a given shadow. A thread finds that out for its tile, by
// comparing the surface's plane with the slabs round the part of the shadow map in which it lies.

var<storage> slabs: array<Slab>;
// Like `tile_lists`, without the lights that are shadowed all over, and with `UNSHADOWED` where it holds.
var<storage, read_write> judged_lists: array<u32>;

// How far a flat surface's pixels may lie from its plane, in pixels. Less than `PIXEL_LIFT`.
const FLATNESS = 0.1;
// A tile that spreads over more slabs than this is left to its pixels.
const MOST_SLABS = 16u;
// In texels: the filter, and the lift along a normal that differs from the plane's.
const SPREAD = FILTER_REACH + 1;

// A tile's surface.
struct Quad {
    is_flat: bool,
    // Top left, top right, bottom left, bottom right.
    corners: mat4x3f,
    normal: vec3f,
    footprint: f32,
}

fn quad_of(tile: vec2u) -> Quad {
    const HALF = f32(TILE) / 2;
    let center = vec2f(tile * TILE) + HALF;
    let slab = slab_round(gbuffer_depth, center - HALF, TILE, 1 / vec2f(view.size));
    let depths = slab.farthest + vec4f(-1, 1, -1, 1) * (HALF * slab.slope.x) + vec4f(-1, -1, 1, 1) * (HALF * slab.slope.y);
    let corners = mat4x3f(
        world_from_screen(center + vec2f(-HALF, -HALF), distance_from_depth(depths.x)),
        world_from_screen(center + vec2f(HALF, -HALF), distance_from_depth(depths.y)),
        world_from_screen(center + vec2f(-HALF, HALF), distance_from_depth(depths.z)),
        world_from_screen(center + vec2f(HALF, HALF), distance_from_depth(depths.w)),
    );
    let normal = normalize(cross(corners[2] - corners[1], corners[3] - corners[0]));
    let distance = distance_from_depth(slab.farthest);
    let footprint = view.pixel_size * spread_at(distance);
    let thickness = dot(normal, world_from_screen(center, distance_from_depth(slab.nearest)) - world_from_screen(center, distance));
    let is_smooth = slab.nearest - slab.farthest <= 0.5 * (abs(slab.slope.x) + abs(slab.slope.y)) + 1e-5 * slab.nearest;
    return Quad(least(depths) > 0 && is_smooth && abs(thickness) <= FLATNESS * footprint, corners, normal, footprint);
}

// Whether the light reaches all of a quad, and whether it reaches none of it.
fn judge(light: u32, quad: Quad) -> vec2<bool> {
    let index = SUN_MAPS + light;
    let map = drawn_maps[index].map;
    let origin = relative_to_eye(map.whole, map.fraction);
    let offsets = quad.corners - mat4x3f(origin, origin, origin, origin);
    let faces = vec4u(face_towards(map, offsets[0]), face_towards(map, offsets[1]), face_towards(map, offsets[2]), face_towards(map, offsets[3]));
    let face = faces.x;
    if map.size < LEAST_BOUNDED_SIZE || any(faces != vec4u(face)) || ((drawn_maps[index].faces >> face) & 1) == 0 {
        return vec2(false);
    }
    let receiver = Receiver(vec3f(), quad.normal, quad.footprint, vec2u());
    let points = mat4x3f(
        on_face(map, face, offsets[0], receiver),
        on_face(map, face, offsets[1], receiver),
        on_face(map, face, offsets[2], receiver),
        on_face(map, face, offsets[3], receiver),
    );
    let rows = transpose(points);
    let size = f32(map.size);
    let low = clamp(vec2f(least(rows[0]), least(rows[1])) - SPREAD, vec2f(0), vec2f(size - 1));
    let high = clamp(vec2f(greatest(rows[0]), greatest(rows[1])) + SPREAD, vec2f(0), vec2f(size - 1));
    let first = floor_uints(low / f32(SLAB_SIDE));
    let last = floor_uints(high / f32(SLAB_SIDE));
    if greatest(rows[2]) >= 1 || (last.x - first.x + 1) * (last.y - first.y + 1) > MOST_SLABS {
        return vec2(false);
    }

    // A plane's depth is linear across the map too.
    let across = cross(points[2] - points[1], points[3] - points[0]);
    let slope = -across.xy / across.z;
    let filter_margin = FILTER_REACH * (abs(slope.x) + abs(slope.y));
    let tile = vec2u(unpack_corner(drawn_maps[index].map.tiles[face])) / SLAB_SIDE;
    let faces_light = dot(quad.normal, offsets[0]) < 0;
    var holds = vec2(faces_light, true) & vec2(abs(across.z) > 1e-3);
    var block = first;
    while block.y <= last.y && any(holds) {
        let slab = slabs[slab_index(tile + block, textureDimensions(still_atlas).x)];
        let middle = (vec2f(block) + 0.5) * f32(SLAB_SIDE);
        let start = max(low, middle - f32(SLAB_SIDE / 2));
        let end = min(high + 1, middle + f32(SLAB_SIDE / 2));
        let center = (start + end) / 2;
        let depth = points[0].z + dot(slope, center - points[0].xy) - dot(slab.slope, center - middle);
        let swing = dot(abs(slope - slab.slope), end - center);
        holds &= vec2(depth - swing >= slab.nearest, depth + swing + filter_margin < slab.farthest);
        block = select(block + vec2u(1, 0), vec2u(first.x, block.y + 1), block.x == last.x);
    }
    if ANY_MOVERS && holds.x {
        let words = mover_words(face_index(index, face));
        holds.x = all((vec2u(mover_blocks[words], mover_blocks[words + 1]) & mover_blocks_between(low, high, size)) == vec2u(0));
    }
    return holds;
}

@compute @workgroup_size(BIN_TILES, BIN_TILES)
fn judge_tiles(@builtin(global_invocation_id) thread: vec3u) {
    if any(thread.xy >= view.tiles) {
        return;
    }
    let list = tile_index(thread.xy) * TILE_WORDS;
    let count = tile_lists[list];
    if count == 0 || count >= TILE_WORDS {
        judged_lists[list] = count;
        return;
    }
    let quad = quad_of(thread.xy);
    var kept = 0u;
    var judged = 0u;
    for (var nth = 1u; nth <= count; nth++) {
        let light = tile_lists[list + nth];
        var verdict = vec2(false);
        if quad.is_flat {
            verdict = judge(light, quad);
        }
        judged += u32(any(verdict));
        if !verdict.y || lights[light].shadow < 1 {
            kept++;
            judged_lists[list + kept] = light | select(0, UNSHADOWED, verdict.x);
        }
    }
    judged_lists[list] = kept;
    if judged > 0 {
        atomicAdd(&seen.judged, judged);
    }
}
