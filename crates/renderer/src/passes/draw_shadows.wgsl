// Rasterises one layer of the atlas: clears the jobs' tiles, then draws the triangles that compute has finished.

var<storage> jobs: array<ShadowJob>;
var<storage> mover_blocks: array<u32>;
var<storage> materials: array<Material>;

fn atlas_position(texel: vec2f, depth: f32) -> vec4f {
    return vec4f(texel * suns.atlas_texel * vec2f(2, -2) + vec2f(-1, 1), depth, 1);
}

// A corner of a rectangle in a job's tile, at the far plane.
fn clearing_corner(job: ShadowJob, low: vec2f, high: vec2f, vertex: u32) -> vec4f {
    let is_high = quad_corner(vertex) != vec2u(0);
    return atlas_position(unpack_corner(job.tile) + clamp(select(low, high, is_high), vec2f(0), vec2f(job.size)), 0);
}

@vertex
fn clear_tile(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> @builtin(position) vec4f {
    let job = jobs[STILL_LAYER * MAX_JOBS + index];
    return clearing_corner(job, vec2f(0), vec2f(job.size), vertex);
}

// Only the blocks with movers in them are ever read, so only they are cleared: a rectangle for each row.
@vertex
fn clear_blocks(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> @builtin(position) vec4f {
    let job = jobs[MOVER_LAYER * MAX_JOBS + index];
    let row = vertex / 6;
    let bits = extractBits(mover_blocks[mover_words(job.face) + row * MOVER_BLOCKS / 32], row * MOVER_BLOCKS % 32, MOVER_BLOCKS);
    if bits == 0 {
        return vec4f(0, 0, 0, 1);
    }
    let block = job.size / f32(MOVER_BLOCKS);
    let low = vec2f(vec2u(firstTrailingBit(bits), row)) * block - FILTER_REACH;
    let high = vec2f(vec2u(firstLeadingBit(bits), row) + 1) * block + FILTER_REACH;
    return clearing_corner(job, low, high, vertex);
}

@vertex
fn opaque(@location(0) point: vec3f) -> @builtin(position) vec4f {
    return atlas_position(point.xy, point.z);
}

struct Cutout {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    // Over the cutoff, so that 1 is the edge.
    @location(1) alpha: f32,
    @location(2) @interpolate(flat) place: vec2u,
}

// `extra` is the UV, the alpha and the material.
@vertex
fn cutout_vertex(@location(0) point: vec4f, @location(1) extra: vec4f) -> Cutout {
    let material = &materials[u32(extra.w)];
    let slot = material.textures[BASE_COLOR_TEXTURE];
    let alpha = select(extra.z * material.base_color.a / material.alpha_cutoff, 1e9, material.alpha_cutoff <= 0);
    return Cutout(atlas_position(point.xy, point.z) * point.w, transform_uv(slot, extra.xyxy), alpha, slot.place);
}

@fragment
fn cutout(fragment: Cutout) {
    if cutout_alpha_at(fragment.place, texture_point(fragment.uv)) * fragment.alpha < 1 {
        discard;
    }
}
