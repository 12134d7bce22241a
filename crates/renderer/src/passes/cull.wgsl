// From all the scene's cells to the indices of the triangles that the camera may see.
//
// Each step counts first and writes after a prefix sum, so the draw order, and with it every depth tie, is fixed:
// near cells before far ones, then by slot.

struct Sums {
    length: u32,
    total: u32,
    values: array<atomic<u32>>,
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
// For each cluster: a bit for each triangle that survives, and the stream and mirroring of its instance.
var<storage, read_write> survivors: array<vec2u>;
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
    triangle_sums.length = DRAW_STREAMS * groups;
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

fn surviving_triangles(entry: vec4u, instance: Instance) -> u32 {
    let clip_from_local = clip_from_instance(view.clip_from_world, instance, relative_to_eye(instance.whole, instance.fraction));
    if (instance.flags & DEFORMED) == 0 && !may_show(clip_box(clip_from_local, clusters[entry.w].center, vec3f(clusters[entry.w].radius))) {
        return 0;
    }
    var mask = 0u;
    for (var nth = 0u; nth < triangle_count(entry.z); nth++) {
        let corners = entry.y + instance.vertex_shift + corners_of(first_triangle(entry.z) + nth);
        let triangle = view_triangle(clip_triangle(clip_from_local, corners), vec2f(view.size));
        let is_front = triangle.faces_viewer != ((instance.flags & MIRRORED) != 0);
        let is_idle = is_on(CULL_TRIANGLES) && (triangle.is_outside || triangle.is_too_small);
        mask |= u32(!is_idle && (is_front || (instance.flags & DOUBLE_SIDED) != 0)) << nth;
    }
    return mask;
}

// Blended triangles have a phase to themselves, and take the first draw in it.
fn draw_of(flags: u32) -> u32 {
    return (flags & STREAM_BITS) % DRAW_STREAMS;
}

@compute @workgroup_size(ENTRIES_PER_GROUP)
fn cull_triangles(@builtin(global_invocation_id) thread: vec3u, @builtin(workgroup_id) group: vec3u) {
    if thread.x >= input_length() {
        survivors[thread.x] = vec2u(0);
        return;
    }
    let entry = input.entries[thread.x];
    let instance = instances[entry.x];
    let mask = surviving_triangles(entry, instance);
    survivors[thread.x] = vec2u(mask, instance.flags);
    if mask != 0 {
        atomicAdd(&triangle_sums.values[draw_of(instance.flags) * input.groups.x + group.x], countOneBits(mask));
    }
}

fn write_draws() {
    let room = arrayLength(&indices) / 3;
    var end = min(triangle_sums.total, room);
    for (var stream = i32(DRAW_STREAMS) - 1; stream >= 0; stream--) {
        let start = min(atomicLoad(&triangle_sums.values[u32(stream) * input.groups.x]), room);
        draws.commands[stream] = DrawCommand(3 * (end - start), 1, 3 * start, 0, 0);
        end = start;
    }
    draws.tally = CullTally(input.tallies.x, input.tallies.y, input.wanted, triangle_sums.total);
}

@compute @workgroup_size(ENTRIES_PER_GROUP)
fn write_indices(@builtin(global_invocation_id) thread: vec3u, @builtin(workgroup_id) group: vec3u) {
    if thread.x == 0 {
        write_draws();
    }
    let survivor = survivors[thread.x];
    if survivor.x == 0 {
        return;
    }
    let draw = draw_of(survivor.y);
    var offset = atomicLoad(&triangle_sums.values[draw * input.groups.x + group.x]);
    for (var nth = 0u; nth < ENTRIES_PER_GROUP; nth++) {
        let other = group.x * ENTRIES_PER_GROUP + nth;
        offset += select(0, countOneBits(survivors[other].x), other < thread.x && draw_of(survivors[other].y) == draw);
    }
    let first = first_triangle(input.entries[thread.x].z);
    for (var mask = survivor.x; mask != 0 && offset < arrayLength(&indices) / 3; mask &= mask - 1) {
        let corners = corners_of(first + firstTrailingBit(mask)) + (thread.x << CORNER_BITS);
        let wound = select(corners, corners.xzy, (survivor.y & MIRRORED) != 0);
        indices[3 * offset] = wound.x;
        indices[3 * offset + 1] = wound.y;
        indices[3 * offset + 2] = wound.z;
        offset++;
    }
}
