// From all the scene's cells to the indices of the triangles that the camera may see.
//
// Each step counts first and writes after a prefix sum, so the draw order, and with it every depth tie, is fixed:
// near cells before far ones, then by slot.

struct Sums {
    length: u32,
    total: u32,
    values: array<atomic<u32>>,
}

// What is left of a cluster.
struct Survivors {
    // A bit for each large triangle and for each small one, and their counts in 2 × 16 bits.
    masks: vec2u,
    counts: u32,
    // Its draw, and whether it is mirrored.
    flags: u32,
}

var<uniform> culling: Culling;
// For each cell, a bit for each instance that was visible in the last frame.
var<storage, read_write> history: array<atomic<u32>>;
// The slots of blended instances, far to near. In that phase a "cell" is a run of these.
var<storage> blend_order: array<u32>;
// For each lane of each visible cell: its slot, first cluster, cluster count and triangle count.
var<storage, read_write> choices: array<vec4u>;
// Clusters by distance band and cell.
var<storage, read_write> cluster_sums: Sums;
var<storage, read_write> survivors: array<Survivors>;
// Triangles by stream and workgroup of clusters.
var<storage, read_write> triangle_sums: Sums;
var<storage, read_write> indices: array<u32>;
var<storage, read_write> draws: Draws;

// Metres at which the first distance band ends. Each further one ends twice as far out.
const FIRST_BAND = 4.0;

fn is_on(option: u32) -> bool {
    return (culling.options & option) != 0;
}

fn may_show(box: ClipBox) -> bool {
    if is_on(CULL_FRUSTUM) && !is_in_frustum(box) {
        return false;
    }
    return !(is_on(CULL_OCCLUDED) && is_occluded(footprint(box, vec2f(view.size))));
}

@compute @workgroup_size(ENTRIES_PER_GROUP)
fn cull_cells(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.x;
    if index >= culling.cell_count {
        return;
    }
    if index == 0 {
        cluster_sums.length = DISTANCE_BANDS * culling.cell_count;
    }
    if culling.phase == BLENDED_PHASE {
        let lanes = min(culling.blended_count - index * CELL_SIZE, CELL_SIZE);
        push(vec4u(index, index, 0xffffffffu >> (CELL_SIZE - lanes), culling.blended_slices), 1, culling.blended_slices);
        return;
    }
    let cell = cells[index];
    let lanes = cell.occupied & select(0xffffffff, atomicLoad(&history[index]), culling.phase == EARLY_PHASE);
    let center = relative_to_eye(cell.whole, cell.center);
    if lanes != 0 && (!is_on(CULL_CELLS) || may_show(clip_box(view.clip_from_world, center, cell.half_size))) {
        let band = u32(clamp(ceil(log2(length(center) / FIRST_BAND)), 0, f32(DISTANCE_BANDS - 1)));
        push(vec4u(index, band * culling.cell_count + index, lanes, cell.slices), 1, cell.slices);
    } else if culling.phase == LATE_PHASE {
        atomicStore(&history[index], 0);
    }
}

// Records whether an instance shows now, and returns whether the early phase has drawn it.
fn remember(cell: u32, lane: u32, shows: bool) -> bool {
    let showed = ((atomicLoad(&history[cell]) >> lane) & 1) != 0;
    if showed != shows {
        atomicXor(&history[cell], 1u << lane);
    }
    return showed;
}

fn choose(cell: u32, lane: u32) -> vec4u {
    var slot = cell * CELL_SIZE + lane;
    if culling.phase == BLENDED_PHASE {
        slot = blend_order[slot];
    }
    let instance = instances[slot];
    if ((instance.flags & STREAM_BITS) == STREAM_BLENDED) != (culling.phase == BLENDED_PHASE) {
        return vec4u(0);
    }
    let origin = relative_to_eye(instance.whole, instance.fraction);
    let shows = may_show(clip_box(clip_from_instance(view.clip_from_world, instance, origin), instance.center, instance.half_size));
    if (culling.phase == LATE_PHASE && remember(cell, lane, shows)) || !shows {
        return vec4u(0);
    }
    let distance = distance_to_box(origin + axes_of(instance) * instance.center, world_half_size(instance));
    let lod = pick_lod(instance, culling.lod_error * view.pixel_size * spread_at(distance));
    return vec4u(slot, lod.first_cluster, lod.cluster_count, lod.triangle_count);
}

@compute @workgroup_size(CELL_SIZE)
fn cull_instances(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    for (var index = group.x; index < input_length() && group.y == 0; index += MAX_GROUPS) {
        let cell = input.entries[index];
        var choice = vec4u(0);
        if ((cell.z >> lane) & 1) != 0 {
            choice = choose(cell.x, lane);
        }
        choices[index * CELL_SIZE + lane] = choice;
        if choice.z > 0 {
            atomicAdd(&cluster_sums.values[cell.y], choice.z);
        }
    }
}

fn size_cluster_queue() {
    let groups = (min(cluster_sums.total, arrayLength(&output.entries)) + ENTRIES_PER_GROUP - 1) / ENTRIES_PER_GROUP;
    atomicStore(&output.groups[0], groups);
    atomicStore(&output.groups[1], 1);
    atomicStore(&output.groups[2], 1);
    atomicStore(&output.wanted, cluster_sums.total);
    triangle_sums.length = (DRAW_STREAMS + 1) * groups;
}

fn list_cell(index: u32, key: u32, slice: u32, lane: u32) {
    var offset = atomicLoad(&cluster_sums.values[key]);
    var totals = vec2u(0);
    for (var other = 0u; other < CELL_SIZE; other++) {
        let choice = choices[index * CELL_SIZE + other];
        offset += select(0, choice.z, other < lane);
        totals += vec2u(min(choice.z, 1), choice.w);
    }
    if lane == 0 && slice == 0 && totals.x > 0 {
        atomicAdd(&output.tallies[0], totals.x);
        atomicAdd(&output.tallies[1], totals.y);
    }
    let choice = choices[index * CELL_SIZE + lane];
    let room = arrayLength(&output.entries);
    let end = min(min(choice.z, (slice + 1) * CLUSTERS_PER_SLICE), room - min(offset, room));
    for (var nth = slice * CLUSTERS_PER_SLICE; nth < end; nth++) {
        let cluster = &clusters[choice.y + nth];
        output.entries[offset + nth] = vec4u(choice.x, cluster.base_vertex, cluster.triangles, choice.y + nth);
    }
}

@compute @workgroup_size(CELL_SIZE)
fn list_clusters(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if all(group == vec3u(0)) && lane == 0 {
        size_cluster_queue();
    }
    for (var index = group.x; index < input_length(); index += MAX_GROUPS) {
        if group.y < input.entries[index].w {
            list_cell(index, input.entries[index].y, group.y, lane);
        }
    }
}

// A bit for each triangle that the hardware is to draw, and for each that compute is.
fn surviving_triangles(entry: vec4u, instance: Instance) -> vec2u {
    let clip_from_local = clip_from_instance(view.clip_from_world, instance, relative_to_eye(instance.whole, instance.fraction));
    if (instance.flags & DEFORMED) == 0 && !may_show(clip_box(clip_from_local, clusters[entry.w].center, vec3f(clusters[entry.w].radius))) {
        return vec2u(0);
    }
    var kept = 0u;
    var small = 0u;
    for (var nth = 0u; nth < triangle_count(entry.z); nth++) {
        let corners = entry.y + instance.vertex_shift + corners_of(first_triangle(entry.z) + nth);
        let triangle = view_triangle(clip_triangle(clip_from_local, corners), vec2f(view.size));
        let is_front = triangle.faces_viewer != ((instance.flags & MIRRORED) != 0);
        let is_idle = is_on(CULL_TRIANGLES) && (triangle.is_outside || triangle.is_too_small);
        kept |= u32(!is_idle && (is_front || (instance.flags & DOUBLE_SIDED) != 0)) << nth;
        let is_small = triangle.extent.x * triangle.extent.y <= SMALL_AREA && all(triangle.extent < vec2f(SMALL_SIDE));
        small |= u32(is_on(SPLIT_SMALL) && is_small && !triangle.is_outside) << nth;
    }
    return vec2u(kept & ~small, kept & small);
}

// Blended triangles have a phase to themselves, and take the first draw in it.
fn draw_of(flags: u32) -> u32 {
    return (flags & STREAM_BITS) % DRAW_STREAMS;
}

fn sum_index(stream: u32, group: u32) -> u32 {
    return stream * input.groups.x + group;
}

@compute @workgroup_size(ENTRIES_PER_GROUP)
fn cull_triangles(@builtin(global_invocation_id) thread: vec3u, @builtin(workgroup_id) group: vec3u) {
    if thread.x >= input_length() {
        return;
    }
    let entry = input.entries[thread.x];
    let instance = instances[entry.x];
    let masks = surviving_triangles(entry, instance);
    let counts = countOneBits(masks);
    let draw = draw_of(instance.flags);
    survivors[thread.x] = Survivors(masks, counts.x | (counts.y << 16), draw | (instance.flags & MIRRORED));
    if counts.x != 0 {
        atomicAdd(&triangle_sums.values[sum_index(draw, group.x)], counts.x);
    }
    if counts.y != 0 {
        atomicAdd(&triangle_sums.values[sum_index(DRAW_STREAMS, group.x)], counts.y);
    }
}

fn stream_start(stream: u32) -> u32 {
    return min(atomicLoad(&triangle_sums.values[sum_index(stream, 0)]), arrayLength(&indices) / 3);
}

fn write_draws() {
    for (var stream = 0u; stream < DRAW_STREAMS; stream++) {
        draws.commands[stream] = DrawCommand(3 * (stream_start(stream + 1) - stream_start(stream)), 1, 3 * stream_start(stream), 0, 0);
    }
    let first = stream_start(DRAW_STREAMS);
    let count = min(triangle_sums.total, arrayLength(&indices) / 3) - first;
    let groups = min((count + ENTRIES_PER_GROUP - 1) / ENTRIES_PER_GROUP, MAX_GROUPS);
    draws.small = SmallTriangles(vec4u(groups, 1, 1, 0), first, count, vec2u());
    draws.tally = CullTally(input.tallies.x, input.tallies.y, input.wanted, triangle_sums.total);
}

@compute @workgroup_size(ENTRIES_PER_GROUP)
fn write_indices(@builtin(global_invocation_id) thread: vec3u, @builtin(workgroup_id) group: vec3u) {
    if thread.x == 0 {
        write_draws();
    }
    let own = survivors[thread.x];
    if thread.x >= input_length() || own.counts == 0 {
        return;
    }
    let draw = own.flags & STREAM_BITS;
    var earlier = 0u;
    for (var nth = 0u; nth < ENTRIES_PER_GROUP; nth++) {
        let other = group.x * ENTRIES_PER_GROUP + nth;
        let shared_streams = select(0xffff0000, 0xffffffffu, (survivors[other].flags & STREAM_BITS) == draw);
        earlier += select(0, survivors[other].counts & shared_streams, other < thread.x);
    }
    var large_offset = atomicLoad(&triangle_sums.values[sum_index(draw, group.x)]) + (earlier & 0xffff);
    var small_offset = atomicLoad(&triangle_sums.values[sum_index(DRAW_STREAMS, group.x)]) + (earlier >> 16);
    let first = first_triangle(input.entries[thread.x].z);
    for (var mask = own.masks.x | own.masks.y; mask != 0; mask &= mask - 1) {
        let nth = firstTrailingBit(mask);
        let is_small = (own.masks.y >> nth) & 1;
        let offset = select(large_offset, small_offset, is_small != 0);
        small_offset += is_small;
        large_offset += 1 - is_small;
        if offset < arrayLength(&indices) / 3 {
            let corners = corners_of(first + nth) + (thread.x << CORNER_BITS);
            let wound = select(corners, corners.xzy, (own.flags & MIRRORED) != 0);
            indices[3 * offset] = wound.x;
            indices[3 * offset + 1] = wound.y;
            indices[3 * offset + 2] = wound.z;
        }
    }
}
