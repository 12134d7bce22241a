// Morphs, then skins, a run of vertices into an instance's own copy.

var<storage> deformations: array<Deformation>;
var<storage> palette: array<vec4f>;
var<storage> deformers: array<vec4u>;
var<storage, read_write> vertices: array<Vertex>;
var<storage, read_write> attributes: array<Attributes>;
var<uniform> deformation_count: u32;

const GROUP_SIZE = 64u;

// The columns are a position, a normal and a tangent.
fn morph(job: Deformation, vertex: u32, rest: mat3x3f) -> mat3x3f {
    var frame = rest;
    for (var index = 0u; index < job.morph_count; index++) {
        let weight = palette[job.weights + index / 4][index % 4];
        if weight != 0 {
            let first = deformers[job.morphs + index * job.morph_stride + 2 * vertex];
            let second = deformers[job.morphs + index * job.morph_stride + 2 * vertex + 1];
            let tangent = vec3f(unpack2x16float(first.w), unpack2x16float(second.w).x);
            frame += mat3x3f(bitcast<vec3f>(first.xyz), bitcast<vec3f>(second.xyz), tangent) * weight;
        }
    }
    return frame;
}

// The columns are the rows of the joint's transform.
fn weighted_joint(job: Deformation, influence: u32) -> mat3x4f {
    if influence >> 16 == 0 {
        return mat3x4f();
    }
    let first = job.joints + 3 * (influence & 0xffff);
    return mat3x4f(palette[first], palette[first + 1], palette[first + 2]) * f32(influence >> 16);
}

fn skin(job: Deformation, vertex: u32, frame: mat3x3f) -> mat3x3f {
    let influences = deformers[job.skin + vertex];
    let sum = weighted_joint(job, influences.x) + weighted_joint(job, influences.y)
        + weighted_joint(job, influences.z) + weighted_joint(job, influences.w);
    let total = dot(vec4f(influences >> vec4u(16)), vec4f(1));
    if total == 0 {
        return frame;
    }
    let rows = sum * (1 / total);
    return mat3x3f(vec4f(frame[0], 1) * rows, vec4f(frame[1], 0) * rows, vec4f(frame[2], 0) * rows);
}

fn unpack_direction(bits: u32) -> vec3f {
    return normalize(direction_from_octahedral(unpack2x16snorm(bits)));
}

fn pack_direction(direction: vec3f) -> u32 {
    return pack2x16snorm(octahedral_from_direction(direction));
}

fn pose(job: Deformation, vertex: u32) {
    let rest = vertices[job.source + vertex];
    var others: Attributes;
    if (job.flags & WRITES_ATTRIBUTES) != 0 {
        others = attributes[job.source + vertex];
    }
    var frame = morph(job, vertex, mat3x3f(rest.position, unpack_direction(rest.normal), unpack_direction(others.tangent)));
    if (job.flags & SKINNED) != 0 {
        frame = skin(job, vertex, frame);
    }
    vertices[job.destination + vertex] = Vertex(frame[0], pack_direction(frame[1]));
    if (job.flags & WRITES_ATTRIBUTES) != 0 {
        others.tangent = select((pack_direction(frame[2]) & ~3u) | (others.tangent & 3), 0, others.tangent == 0);
        attributes[job.destination + vertex] = others;
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn deform(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    for (var index = group.x; index < deformation_count; index += MAX_GROUPS) {
        let job = deformations[index];
        for (var first = 0u; first < job.count; first += GROUP_SIZE) {
            if first + lane < job.count {
                pose(job, first + lane);
            }
        }
    }
}
