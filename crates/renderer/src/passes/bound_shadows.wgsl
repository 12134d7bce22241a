// Fits a slab to each block of the tiles whose still casters were just drawn.

var<storage> jobs: array<ShadowJob>;
var<storage, read_write> slabs: array<Slab>;
var still_atlas: texture_depth_2d;

const THREADS = 64u;

@compute @workgroup_size(THREADS)
fn bound_shadows(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let job = &jobs[STILL_LAYER * MAX_JOBS + group.x];
    if (job.flags & OF_SUN) != 0 || job.size < f32(LEAST_BOUNDED_SIZE) {
        return;
    }
    let across = u32(job.size) / SLAB_SIDE;
    let first = vec2u(unpack_corner(job.tile)) / SLAB_SIDE;
    for (var index = group.y * THREADS + lane; index < across * across; index += GROUPS_PER_JOB * THREADS) {
        let block = first + vec2u(index & (across - 1), index >> firstTrailingBit(across));
        let slab = slab_round(still_atlas, vec2f(block * SLAB_SIDE), SLAB_SIDE, suns.atlas_texel);
        slabs[slab_index(block, textureDimensions(still_atlas).x)] = slab;
    }
}
