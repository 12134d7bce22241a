// Rasterises small triangles, a thread for each. A rasteriser's set-up and its 2×2 quads are wasted on them.
//
// Each pixel keeps its nearest depth above that triangle's place in the index buffer; `resolve` in gbuffer.wgsl shades it.

var<uniform> small: SmallTriangles;
var<storage> indices: array<u32>;
var<storage, read_write> nearest: array<atomic<u64>>;
// Non-zero for each square of `RESOLVE_TILE` pixels in which something was drawn.
var<storage, read_write> touched_tiles: array<u32>;

override ANY_CUTOUTS: bool = true;

// Corners are snapped to this many steps a pixel, as hardware does, so that the two meet without cracks.
const SUBPIXELS = 256;

struct Cutout {
    place: vec2u,
    level: f32,
    // Each corner's UV and alpha over its w, and one over its w. Alpha is scaled so that the cutoff is 1.
    corners: mat3x4f,
}

fn cutout_corner(instance: Instance, slot: TextureSlot, vertex: u32, alpha_scale: f32) -> vec4f {
    let uv = attributes[vertex].uvs[u32((instance.flags & CUTOUT_SECOND_UV) != 0)];
    return vec4f(transform_uv(slot, uv.xyxy), unpack4x8unorm(attributes[vertex].color).a * alpha_scale, 1);
}

// `area` is twice the triangle's, in pixels.
fn cutout_of(instance: Instance, corners: vec3u, clip: mat3x4f, area: f32) -> Cutout {
    let material = &materials[instance.material];
    let slot = material.textures[BASE_COLOR_TEXTURE];
    let alpha_scale = material.base_color.a / max(material.alpha_cutoff, 1e-9);
    let a = cutout_corner(instance, slot, corners.x, alpha_scale);
    let b = cutout_corner(instance, slot, corners.y, alpha_scale);
    let c = cutout_corner(instance, slot, corners.z, alpha_scale);
    let level = cutout_level(slot.place, determinant(mat2x2f(b.xy - a.xy, c.xy - a.xy)) / area);
    return Cutout(slot.place, level, mat3x4f(a / clip[0].w, b / clip[1].w, c / clip[2].w));
}

fn is_cut_away(cutout: Cutout, weights: vec3f) -> bool {
    let over_w = cutout.corners * weights;
    let point = over_w.xyz * (1 / over_w.w);
    return cutout_alpha(cutout.place, point.xy, cutout.level) * point.z < 1;
}

// The three edge functions of a triangle, each positive inside and zero on the edge opposite one corner.
struct Edges {
    // At the centre of the pixel `low`, and their change from one pixel to the next.
    first: vec3i,
    step_x: vec3i,
    step_y: vec3i,
    // 0 for a top or left edge, which owns the centres that lie on it, and 1 for the others.
    least: vec3i,
    area: f32,
    low: vec2i,
    high: vec2i,
}

fn snapped(clip: vec4f) -> vec2i {
    return vec2i(round(project(clip, vec2f(view.size)).xy * SUBPIXELS)) - SUBPIXELS / 2;
}

fn edges_of(clip: mat3x4f) -> Edges {
    let a = snapped(clip[0]);
    let b = snapped(clip[1]);
    let c = snapped(clip[2]);
    let low = max((min(a, min(b, c)) + SUBPIXELS - 1) >> vec2u(8), vec2i(0));
    let high = min(max(a, max(b, c)) >> vec2u(8), vec2i(view.size) - 1);
    let x = vec3i(a.x, b.x, c.x) - low.x * SUBPIXELS;
    let y = vec3i(a.y, b.y, c.y) - low.y * SUBPIXELS;
    let first = x.yzx * y.zxy - x.zxy * y.yzx;
    let area = first.x + first.y + first.z;
    let along_x = (y.yzx - y.zxy) * sign(area);
    let along_y = (x.zxy - x.yzx) * sign(area);
    let owns = (along_x > vec3i(0)) | ((along_x == vec3i(0)) & (along_y > vec3i(0)));
    return Edges(first * sign(area), along_x * SUBPIXELS, along_y * SUBPIXELS, vec3i(!owns), f32(abs(area)), low, high);
}

// The columns of a row that may be inside, counted from `edges.low`. `row` holds the edge functions at the first.
fn span_of(edges: Edges, row: vec3i, columns_per_step: vec3f) -> vec2i {
    let crossing = vec3f(edges.least - row) * columns_per_step;
    let starts = select(vec3f(0), crossing, edges.step_x > vec3i(0));
    let ends = select(vec3f(f32(edges.high.x - edges.low.x)), crossing, edges.step_x < vec3i(0));
    let start = max(max(starts.x, starts.y), max(starts.z, 0));
    let end = min(min(ends.x, ends.y), min(ends.z, f32(edges.high.x - edges.low.x)));
    return nearest_ints(clamp(vec2f(start + 0.499, end - 0.499), vec2f(-1), vec2f(SMALL_SIDE + 2)));
}

fn touch(pixel: vec2i) {
    let tile = resolve_tile_index(vec2u(pixel) / RESOLVE_TILE);
    if touched_tiles[tile] == 0 {
        touched_tiles[tile] = 1;
    }
}

fn rasterize(triangle: u32) {
    let culled = vec3u(indices[3 * triangle], indices[3 * triangle + 1], indices[3 * triangle + 2]);
    let cluster = input.entries[culled.x >> CORNER_BITS];
    let instance = instances[cluster.x];
    let corners = cluster.y + instance.vertex_shift + (culled & vec3u((1 << CORNER_BITS) - 1));
    let origin = relative_to_eye(instance.whole, instance.fraction);
    let clip = clip_triangle(clip_from_instance(view.clip_from_world, instance, origin), corners);
    let edges = edges_of(clip);
    if edges.area == 0 || any(edges.low > edges.high) {
        return;
    }
    let is_cutout = ANY_CUTOUTS && (instance.flags & STREAM_BITS) == STREAM_MASKED;
    var cutout: Cutout;
    if is_cutout {
        cutout = cutout_of(instance, corners, clip, edges.area / (SUBPIXELS * SUBPIXELS));
    }
    touch(edges.low);
    touch(edges.high);
    touch(vec2i(edges.low.x, edges.high.y));
    touch(vec2i(edges.high.x, edges.low.y));

    // One loop walks the spans of all rows, so that threads with unlike triangles still share their steps.
    let depths = vec3f(clip[0].z / clip[0].w, clip[1].z / clip[1].w, clip[2].z / clip[2].w);
    let columns_per_step = 1 / vec3f(select(edges.step_x, vec3i(1), edges.step_x == vec3i(0)));
    var y = edges.low.y;
    var row = edges.first;
    var span = span_of(edges, row, columns_per_step);
    while y <= edges.high.y {
        let heights = row + edges.step_x * span.x;
        if span.x <= span.y && all(heights >= edges.least) {
            let weights = vec3f(heights) * (1 / edges.area);
            let depth = depths.x + dot(weights.yz, depths.yz - depths.x);
            if depth > 0 && !(is_cutout && is_cut_away(cutout, weights)) {
                atomicMax(&nearest[u32(y) * view.size.x + u32(edges.low.x + span.x)], (u64(bitcast<u32>(depth)) << 32) | u64(~triangle));
            }
        }
        span.x++;
        if span.x > span.y {
            y++;
            row += edges.step_y;
            span = span_of(edges, row, columns_per_step);
        }
    }
}

@compute @workgroup_size(ENTRIES_PER_GROUP)
fn raster_small(@builtin(global_invocation_id) thread: vec3u) {
    for (var index = thread.x; index < small.count; index += MAX_GROUPS * ENTRIES_PER_GROUP) {
        rasterize(small.first + index);
    }
}
