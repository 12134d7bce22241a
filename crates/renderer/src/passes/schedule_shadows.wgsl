// Decides which shadow faces to draw: those that are seen and out of date, the most urgent first, within a budget.

struct Launch {
    // The dispatch that culls a layer's jobs, then the draw that clears their tiles.
    groups: array<atomic<u32>, 3>,
    reserved: atomic<u32>,
    vertex_count: u32,
    instance_count: atomic<u32>,
    firsts: vec2u,
}

struct Plan {
    views: atomic<u32>,
    // The texels drawn, in tiles of 16×16.
    smallest_tiles: atomic<u32>,
    pending: atomic<u32>,
    // Spent so far on the one class that the budget cuts through.
    spent: atomic<u32>,
    launches: array<Launch, 2>,
    costs: array<atomic<u32>, URGENCIES>,
}

var<uniform> schedule: Schedule;
var<storage> wanted_maps: array<ShadowMap>;
var<storage, read_write> maps: array<DrawnMap>;
var<storage> disturbances: array<Disturbance>;
var<storage, read_write> plan: Plan;
var<storage, read_write> new_jobs: array<ShadowJob>;
var<storage, read_write> mover_blocks: array<atomic<u32>>;

// What a face costs besides its texels, in the same units of 1,024 texels.
const FACE_COST = 16u;
// What a triangle that has streamed in costs, in texels.
const TRIANGLE_COST = 12.0;
const EVERY_FACE = 63u;

fn face_count(map: ShadowMap) -> u32 {
    return select(1u, 6u, map.kind == CUBE_MAP);
}

fn clip_from_map(map: ShadowMap, face: u32) -> mat4x4f {
    let x = to_face(map, face, vec3f(1, 0, 0));
    let y = to_face(map, face, vec3f(0, 1, 0));
    let z = to_face(map, face, vec3f(0, 0, 1));
    var lens = mat4x4f(vec4f(map.scale, 0, 0, 0), vec4f(0, map.scale, 0, 0), vec4f(0, 0, 0, 1), vec4f(0, 0, map.depth_scale, 0));
    if map.kind == PAGE_MAP {
        lens[2] = vec4f(0, 0, -map.depth_scale, 0);
        lens[3] = vec4f(0, 0, 0.5, 1);
    }
    return lens * mat4x4f(vec4f(x, 0), vec4f(y, 0), vec4f(z, 0), vec4f(0, 0, 0, 1));
}

fn disturb(index: u32) {
    let drawn = &maps[index];
    let map = drawn.map;
    for (var nth = 0u; nth < schedule.disturbance_count; nth++) {
        let box = disturbances[nth];
        let center = relative_to(box.whole, box.center, map.whole, map.fraction);
        if distance_to_box(center, box.half_size) <= map.reach {
            var faces = 0u;
            for (var face = 0u; face < face_count(map); face++) {
                faces |= u32(is_in_frustum(clip_box(clip_from_map(map, face), center, box.half_size))) << face;
            }
            drawn.stale_faces |= faces & drawn.faces;
            drawn.new_triangles += select(0, box.triangles, faces != 0);
        }
    }
}

// A map at a lowered rate is due once in each period. Each has its own phase, so that they do not all fall together.
fn is_due(index: u32, period: u32, drawn_at: u32) -> bool {
    let phase = (index * 2654435769) >> 16;
    return period == 0 || schedule.is_settled != 0 || (schedule.now + phase) / max(period, 1) != (drawn_at + phase) / max(period, 1);
}

fn seen_faces(index: u32, map: ShadowMap) -> u32 {
    return select(atomicLoad(&seen.faces[index]) | u32((map.flags & ALWAYS_SEEN) != 0), 0, map.size == 0);
}

struct Need {
    faces: u32,
    // 0 is the most urgent.
    urgency: u32,
    cost: u32,
}

fn need_of(index: u32, wanted: ShadowMap) -> Need {
    let drawn = &maps[index];
    let seen = seen_faces(index, wanted);
    let missing = seen & ~drawn.faces;
    let stale = seen & select(drawn.stale_faces, EVERY_FACE, drawn.map.version != wanted.version);
    let faces = select(0, missing | stale, missing != 0 || is_due(index, wanted.period, drawn.still_drawn_at));
    // A missing shadow comes before a stale one, and a large tile before a small one. Waiting makes up for both.
    let smallness = countLeadingZeros(wanted.size) - 18;
    let waited = 32 - countLeadingZeros((schedule.now - drawn.still_drawn_at) / 32);
    let rank = select(max(16 + smallness, 3 * waited + 1) - 3 * waited, smallness, missing != 0);
    let urgency = select(clamp(rank, 1, URGENCIES - 1), 0, wanted.kind == PAGE_MAP);
    let texels = f32(wanted.size * wanted.size);
    // Levels of detail leave about a triangle for each texel at the most.
    let work = texels + TRIANGLE_COST * min(drawn.new_triangles, texels);
    return Need(faces, urgency, countOneBits(faces) * (u32(work / 1024) + FACE_COST));
}

@compute @workgroup_size(64)
fn weigh(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.x;
    if index >= schedule.map_count {
        return;
    }
    let wanted = wanted_maps[index];
    if maps[index].map.lease != wanted.lease || schedule.flush != 0 {
        maps[index].map = wanted;
        maps[index].faces = 0;
    }
    if schedule.disturbance_count > 0 && wanted.size > 0 {
        disturb(index);
    }
    if schedule.now - maps[index].still_drawn_at < schedule.spoiled_for {
        maps[index].stale_faces = maps[index].faces;
    }
    if schedule.now - maps[index].movers_drawn_at < schedule.spoiled_for {
        maps[index].mover_epochs = array<u32, 6>();
    }
    if seen_faces(index, wanted) != 0 {
        let need = need_of(index, wanted);
        if need.faces != 0 {
            atomicAdd(&plan.costs[need.urgency], need.cost);
        }
    }
}

// The suns' pages are outside the budget: a screen holds only so many, and a missing one is glaring.
fn fits_budget(need: Need) -> bool {
    var total = 0u;
    var ahead = 0u;
    for (var urgency = 0u; urgency < URGENCIES; urgency++) {
        let cost = atomicLoad(&plan.costs[urgency]);
        total += cost;
        ahead += select(0, cost, urgency < need.urgency);
    }
    let share = min(total, atomicLoad(&plan.costs[0]) + schedule.budget) / schedule.rounds_left + 1;
    if ahead >= share {
        return false;
    }
    return ahead + atomicLoad(&plan.costs[need.urgency]) < share || ahead + atomicAdd(&plan.spent, need.cost) < share;
}

fn job_for(index: u32, map: ShadowMap, face: u32) -> ShadowJob {
    let texel = 2 / (map.scale * f32(map.size));
    let tile = wanted_maps[index].tiles[face];
    return ShadowJob(clip_from_map(map, face), map.whole, face_index(index, face), map.fraction, map.reach, tile, f32(map.size), texel, map.flags);
}

// Returns false, having done nothing, if the layer's list is full.
fn launch(layer: u32, index: u32, map: ShadowMap, faces: u32) -> bool {
    let launch = &plan.launches[layer];
    var job = atomicAdd(&launch.reserved, countOneBits(faces));
    if job + countOneBits(faces) > MAX_JOBS {
        return false;
    }
    if job == 0 {
        atomicStore(&launch.groups[1], GROUPS_PER_JOB);
        atomicStore(&launch.groups[2], 1);
        launch.vertex_count = 6 * select(1, MOVER_BLOCKS, layer == MOVER_LAYER);
    }
    for (var rest = faces; rest != 0; rest &= rest - 1) {
        let face = firstTrailingBit(rest);
        new_jobs[layer * MAX_JOBS + job] = job_for(index, map, face);
        job++;
    }
    atomicMax(&launch.groups[0], job);
    atomicMax(&launch.instance_count, job);
    return true;
}

fn forget_movers(index: u32, faces: u32, epoch: u32) {
    for (var rest = faces; rest != 0; rest &= rest - 1) {
        let face = firstTrailingBit(rest);
        maps[index].mover_epochs[face] = epoch;
        for (var word = 0u; word < MOVER_WORDS; word++) {
            atomicStore(&mover_blocks[mover_words(face_index(index, face)) + word], 0);
        }
    }
}

fn admit_still(index: u32, wanted: ShadowMap) -> u32 {
    let need = need_of(index, wanted);
    if need.faces == 0 {
        return 0;
    }
    if !fits_budget(need) || !launch(STILL_LAYER, index, wanted, need.faces) {
        atomicAdd(&plan.pending, countOneBits(need.faces));
        return 0;
    }
    let drawn = &maps[index];
    // Faces of a light's old pose go with it.
    let kept = select(drawn.faces, 0, drawn.map.version != wanted.version);
    forget_movers(index, need.faces & ~kept, 0);
    drawn.map = wanted;
    drawn.faces = kept | need.faces;
    drawn.stale_faces &= kept & ~need.faces;
    drawn.still_drawn_at = schedule.now;
    drawn.new_triangles = 0;
    atomicAdd(&plan.views, countOneBits(need.faces));
    atomicAdd(&plan.smallest_tiles, countOneBits(need.faces) * (wanted.size * wanted.size / 256));
    return need.faces;
}

fn admit_movers(index: u32, wanted: ShadowMap, is_urgent: bool) {
    let drawn = &maps[index];
    var faces = 0u;
    for (var face = 0u; face < face_count(wanted); face++) {
        faces |= u32(drawn.mover_epochs[face] != schedule.mover_epoch) << face;
    }
    faces &= seen_faces(index, wanted) & drawn.faces;
    if faces == 0 || !(is_urgent || is_due(index, wanted.period, drawn.movers_drawn_at)) {
        return;
    }
    if schedule.any_movers == 0 || (wanted.flags & SHOWS_MOVERS) == 0 || launch(MOVER_LAYER, index, drawn.map, faces) {
        forget_movers(index, faces, schedule.mover_epoch);
        drawn.movers_drawn_at = schedule.now;
    } else {
        atomicAdd(&plan.pending, countOneBits(faces));
    }
}

@compute @workgroup_size(64)
fn admit(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.x;
    if index >= schedule.map_count || seen_faces(index, wanted_maps[index]) == 0 {
        return;
    }
    let wanted = wanted_maps[index];
    // A caster that starts or stops moving changes layers, and must be in one of them in every frame.
    admit_movers(index, wanted, admit_still(index, wanted) != 0);
}
