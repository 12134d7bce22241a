// From one layer's shadow jobs to finished triangles in the atlas, each clipped to its own tile.
//
// Clipping here needs no clip distances and no viewport for each tile, so any number of tiles take one draw.

struct OpenDraw {
    vertex_count: atomic<u32>,
    instance_count: u32,
    firsts: vec2u,
}

struct CasterTriangles {
    // Opaque, then cut out.
    draws: array<OpenDraw, 2>,
    wanted: array<atomic<u32>, 4>,
    // The vertices of the opaque triangles, and from `casting.cutout_start` those of the cut-out ones.
    words: array<f32>,
}

var<uniform> casting: Casting;
var<storage> jobs: array<ShadowJob>;
var<storage, read_write> mover_blocks: array<atomic<u32>>;
var<storage, read_write> finished: CasterTriangles;

// A caster whose box is fewer texels across than this leaves a shadow too small to see.
const SMALLEST_CASTER = 1.5;
const COARSE_ERROR = 3.0;

fn is_too_small(job: ShadowJob, radius: f32) -> bool {
    return (job.flags & SKIPS_SMALL_CASTERS) != 0 && 2 * radius < SMALLEST_CASTER * job.texel;
}

fn reaches(job: ShadowJob, center: vec3f, half_size: vec3f) -> bool {
    return distance_to_box(center, half_size) <= job.reach;
}

fn may_shade(job: ShadowJob, box: ClipBox) -> bool {
    let half_size = abs(box.axes[0].xyz) + abs(box.axes[1].xyz) + abs(box.axes[2].xyz);
    return is_in_frustum(box) && shades_a_receiver(job, box.center.xyz, half_size);
}

@compute @workgroup_size(64)
fn cull_cells(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = casting.layer * MAX_JOBS + group.x;
    let job = jobs[index];
    for (var first = casting.first_cell + 64 * group.y; first < casting.end_cell; first += 64 * GROUPS_PER_JOB) {
        let cell = cells[first + lane];
        let center = relative_to(cell.whole, cell.center, job.whole, job.fraction);
        if first + lane >= casting.end_cell || cell.occupied == 0 || (casting.cull_cells != 0 && !reaches(job, center, cell.half_size)) {
            continue;
        }
        if casting.cull_cells == 0 || (!is_too_small(job, cell.largest) && may_shade(job, clip_box(job.clip_from_map, center, cell.half_size))) {
            push(vec4u(index, first + lane, cell.occupied, cell.slices), 1, cell.slices);
        }
    }
}

// Notes the blocks of the tile that a mover, or a filter that reaches it, can touch.
fn mark_blocks(job: ShadowJob, box: ClipBox) {
    let print = footprint(box, vec2f(job.size));
    let words = mover_blocks_between(print.low - FILTER_REACH, print.high + FILTER_REACH, job.size);
    atomicOr(&mover_blocks[mover_words(job.face)], words.x);
    atomicOr(&mover_blocks[mover_words(job.face) + 1], words.y);
    if atomicExchange(&mover_blocks[mover_words(job.face) + 2], 1) == 0 {
        atomicAdd(&output.tallies[2], 1);
    }
}

// In a queue entry, above the job's index.
const SKIP_BACK_FACES = 1u << 31;

fn list_clusters(index: u32, slot: u32, slice: u32) {
    let job = jobs[index];
    let instance = instances[slot];
    let origin = relative_to(instance.whole, instance.fraction, job.whole, job.fraction);
    let center = origin + axes_of(instance) * instance.center;
    let half_size = world_half_size(instance);
    let is_wanted = (instance.flags & (CASTS | NO_SHADOW)) == CASTS && extractBits(instance.flags, TIER_SHIFT, 2) >= job.flags >> LEAST_TIER_SHIFT;
    if !is_wanted || !reaches(job, center, half_size) || is_too_small(job, length(half_size)) {
        return;
    }
    let clip_from_local = clip_from_instance(job.clip_from_map, instance, origin);
    let box = clip_box(clip_from_local, instance.center, instance.half_size);
    if !may_shade(job, box) {
        return;
    }
    if casting.layer == MOVER_LAYER {
        mark_blocks(job, box);
    }
    // The level follows the tile's texel and never the camera, so that walking spoils no cached shadow.
    let nearest = max(box.center.w - abs(box.axes[0].w) - abs(box.axes[1].w) - abs(box.axes[2].w), 0);
    let tolerance = casting.lod_error * select(1, COARSE_ERROR, (instance.flags & COARSE_SHADOW) != 0);
    let lod = pick_lod(instance, select(job.texel * nearest * tolerance, 0, (job.flags & FULL_DETAIL) != 0));
    let is_sun = (job.flags & OF_SUN) != 0;
    let is_outside = is_sun || nearest > 0 || distance_to_box(center, half_size) > 0.05;
    let tagged = index | select(0, SKIP_BACK_FACES, (instance.flags & CLOSED) != 0 && is_outside && casting.cull_triangles != 0);
    var listed = 0u;
    for (var nth = slice * CLUSTERS_PER_SLICE; nth < min(lod.cluster_count, (slice + 1) * CLUSTERS_PER_SLICE); nth++) {
        let cluster = clusters[lod.first_cluster + nth];
        if (instance.flags & DEFORMED) != 0 || may_shade(job, clip_box(clip_from_local, cluster.center, vec3f(cluster.radius))) {
            push(vec4u(slot, cluster.base_vertex + instance.vertex_shift, cluster.triangles, tagged), ENTRIES_PER_GROUP, 1);
            listed += triangle_count(cluster.triangles);
        }
    }
    atomicAdd(&output.tallies[u32(is_sun)], listed);
}

@compute @workgroup_size(CELL_SIZE)
fn cull_instances(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    for (var index = group.x; index < input_length(); index += MAX_GROUPS) {
        let pair = input.entries[index];
        if group.y < pair.w && ((pair.z >> lane) & 1) != 0 {
            list_clusters(pair.x, pair.y * CELL_SIZE + lane, group.y);
        }
    }
}

fn clip_from_caster(job: ShadowJob, instance: Instance) -> mat4x4f {
    return clip_from_instance(job.clip_from_map, instance, relative_to(instance.whole, instance.fraction, job.whole, job.fraction));
}

const NO_ROOM = 0xffffffffu;

// Room for `count` triangles in a draw. Returns the first one's first word.
fn reserve(is_cutout: bool, count: u32) -> u32 {
    let draw = u32(is_cutout);
    let first = atomicAdd(&finished.wanted[draw], count);
    if first + count > casting.capacities[draw] {
        return NO_ROOM;
    }
    atomicMax(&finished.draws[draw].vertex_count, 3 * (first + count));
    finished.draws[draw].instance_count = 1;
    return select(3 * first * OPAQUE_WORDS, casting.cutout_start + 3 * first * CUTOUT_WORDS, is_cutout);
}

// Snapped within the tile, as a rasteriser would, so that the tile's place changes no coverage.
fn write_position(word: u32, job: ShadowJob, clip: vec4f) {
    let point = project(clip, vec2f(job.size));
    let texel = unpack_corner(job.tile) + round(clamp(point.xy, vec2f(0), vec2f(job.size)) * 256) / 256;
    finished.words[word] = texel.x;
    finished.words[word + 1] = texel.y;
    finished.words[word + 2] = saturate(point.z);
}

// Triangles that are whole and opaque are finished here. The rest go on to `clip_triangles`.
@compute @workgroup_size(ENTRIES_PER_GROUP)
fn cull_triangles(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= input_length() {
        return;
    }
    let entry = input.entries[thread.x];
    let job = jobs[entry.w & ~SKIP_BACK_FACES];
    let instance = instances[entry.x];
    let clip_from_local = clip_from_caster(job, instance);
    var kept = 0u;
    var awkward = select(0, 0xffffffffu, (instance.flags & STREAM_BITS) >= STREAM_MASKED);
    for (var nth = 0u; nth < triangle_count(entry.z); nth++) {
        let clip = clip_triangle(clip_from_local, entry.y + corners_of(first_triangle(entry.z) + nth));
        let triangle = view_triangle(clip, vec2f(job.size));
        let is_hidden = (entry.w & SKIP_BACK_FACES) != 0 && triangle.faces_viewer == ((instance.flags & MIRRORED) != 0);
        let is_idle = triangle.is_outside || is_hidden || (triangle.is_too_small && casting.cull_triangles != 0);
        let low = min(clip[0], min(clip[1], clip[2])).xyz;
        let high = max(clip[0], max(clip[1], clip[2])).xyz;
        kept |= u32(!is_idle && shades_a_receiver(job, (low + high) / 2, (high - low) / 2)) << nth;
        awkward |= u32(triangle.needs_clipping) << nth;
    }
    for (var rest = kept & awkward; rest != 0; rest &= rest - 1) {
        push(vec4u(entry.xy, first_triangle(entry.z) + firstTrailingBit(rest), entry.w & ~SKIP_BACK_FACES), ENTRIES_PER_GROUP, 1);
    }
    var rest = kept & ~awkward;
    if rest == 0 {
        return;
    }
    for (var word = reserve(false, countOneBits(rest)); rest != 0 && word != NO_ROOM; word += 3 * OPAQUE_WORDS) {
        let clip = clip_triangle(clip_from_local, entry.y + corners_of(first_triangle(entry.z) + firstTrailingBit(rest)));
        write_position(word, job, clip[0]);
        write_position(word + OPAQUE_WORDS, job, clip[1]);
        write_position(word + 2 * OPAQUE_WORDS, job, clip[2]);
        rest &= rest - 1;
    }
}

// Five planes add at most five corners. Each is held as its weights of the triangle's second and third corners.
var<private> polygon: array<vec2f, 8>;
var<private> polygon_length: u32;

fn weights_of(point: vec2f) -> vec3f {
    return vec3f(1 - point.x - point.y, point);
}

// One step of Sutherland and Hodgman. `heights` says how far inside the plane the triangle's corners are.
fn clip_polygon(heights: vec3f) {
    if all(heights >= vec3f(0)) || polygon_length == 0 {
        return;
    }
    let source = polygon;
    let length = polygon_length;
    var previous = source[length - 1];
    polygon_length = 0;
    for (var index = 0u; index < length; index++) {
        let point = source[index];
        let before = dot(heights, weights_of(previous));
        let here = dot(heights, weights_of(point));
        if (before >= 0) != (here >= 0) && polygon_length < 8 {
            polygon[polygon_length] = mix(previous, point, before / (before - here));
            polygon_length++;
        }
        if here >= 0 && polygon_length < 8 {
            polygon[polygon_length] = point;
            polygon_length++;
        }
        previous = point;
    }
}

// The corners' UVs of one set, and their alphas.
fn cutout_attributes(corners: vec3u, instance: Instance) -> mat3x3f {
    let uv_set = u32((instance.flags & CUTOUT_SECOND_UV) != 0);
    return mat3x3f(
        vec3f(attributes[corners.x].uvs[uv_set], unpack4x8unorm(attributes[corners.x].color).a),
        vec3f(attributes[corners.y].uvs[uv_set], unpack4x8unorm(attributes[corners.y].color).a),
        vec3f(attributes[corners.z].uvs[uv_set], unpack4x8unorm(attributes[corners.z].color).a),
    );
}

@compute @workgroup_size(ENTRIES_PER_GROUP)
fn clip_triangles(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= input_length() {
        return;
    }
    let entry = input.entries[thread.x];
    let job = jobs[entry.w];
    let instance = instances[entry.x];
    let corners = entry.y + corners_of(entry.z);
    let clip = clip_triangle(clip_from_caster(job, instance), corners);
    let rows = transpose(clip);
    polygon = array(vec2f(0, 0), vec2f(1, 0), vec2f(0, 1), vec2f(), vec2f(), vec2f(), vec2f(), vec2f());
    polygon_length = 3;
    for (var plane = 0u; plane < 5; plane++) {
        let row = select(select(rows[1], rows[0], plane < 3), rows[2], plane == 0);
        clip_polygon(rows[3] + select(row, -row, plane % 2 == 0));
    }
    if polygon_length < 3 {
        return;
    }
    let is_cutout = (instance.flags & STREAM_BITS) >= STREAM_MASKED;
    let extras = cutout_attributes(corners, instance);
    var word = reserve(is_cutout, polygon_length - 2);
    for (var vertex = 0u; vertex < 3 * (polygon_length - 2) && word != NO_ROOM; vertex++) {
        let weights = weights_of(polygon[select(vertex / 3 + vertex % 3, 0, vertex % 3 == 0)]);
        let point = clip * weights;
        write_position(word, job, point);
        if is_cutout {
            let extra = extras * weights;
            finished.words[word + 3] = point.w;
            finished.words[word + 4] = extra.x;
            finished.words[word + 5] = extra.y;
            finished.words[word + 6] = extra.z;
            finished.words[word + 7] = f32(instance.material);
        }
        word += select(OPAQUE_WORDS, CUTOUT_WORDS, is_cutout);
    }
}
