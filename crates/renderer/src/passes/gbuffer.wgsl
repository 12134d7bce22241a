// Draws opaque and cut-out surfaces. Targets that nothing needs are not attached.

var<storage> motions: array<Motion>;
// How many slots, from the first, have an entry in `motions`.
var<uniform> slots_in_motion: u32;

override MOTION: bool = false;
override INSTANCE_IDS: bool = false;

struct Texel {
    @location(0) surface: vec2u,
    @location(1) emission: u32,
    @location(2) motion: vec2f,
    @location(3) instance: u32,
}

// Where a corner was in the last frame's clip space, as x, y and w.
fn previous_position(corner: Corner) -> vec3f {
    if !MOTION {
        return vec3f(0);
    }
    var world = corner.world;
    if corner.slot < slots_in_motion && motions[corner.slot].id == corner.instance.id {
        let motion = motions[corner.slot];
        let origin = relative_to_eye(corner.instance.whole, corner.instance.fraction) + motion.offset;
        world = mat3x3f(motion.x_axis, motion.y_axis, motion.z_axis) * vertices[corner.index + motion.vertex_shift].position + origin;
    }
    return (view.previous_clip_from_world * vec4f(world, 1)).xyw;
}

fn motion_vector(pixel: vec2f, previous: vec3f) -> vec2f {
    let previous_uv = (previous.xy / max(previous.z, 1e-6) + view.jitter) * vec2f(0.5, -0.5) + 0.5;
    return clamp(previous_uv - pixel / vec2f(view.size), vec2f(-2), vec2f(2));
}

// An untextured surface is packed once for each vertex, and only its normal for each pixel.
struct Plain {
    @builtin(position) @invariant pixel: vec4f,
    @location(0) normal: vec3f,
    // The packed surface, the emission and the instance's id.
    @location(1) @interpolate(flat) words: vec4u,
    @location(2) previous: vec3f,
}

@vertex
fn plain_vertex(@builtin(vertex_index) index: u32) -> Plain {
    let corner = load_corner(index);
    var emission = 0u;
    if (corner.instance.flags & EMITS) != 0 {
        emission = pack_rgb9e5((materials[corner.instance.material].emission + unpack_rgb9e5(corner.instance.emission)) * view.pre_exposure);
    }
    let words = vec4u(pack_surface(untextured_surface(corner.instance)), emission, select(0, corner.instance.id, INSTANCE_IDS));
    return Plain(view.clip_from_world * vec4f(corner.world, 1), corner.normal, words, previous_position(corner));
}

@fragment
fn plain(fragment: Plain, @builtin(front_facing) is_front: bool) -> Texel {
    let surface = with_normal(fragment.words.xy, fragment.normal * select(-1.0, 1.0, is_front));
    return Texel(surface, fragment.words.z, motion_vector(fragment.pixel.xy, fragment.previous), fragment.words.w);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Textured {
    let corner = load_corner(index);
    var vertex = textured_vertex(corner);
    vertex.previous = previous_position(corner);
    return vertex;
}

fn texel_of(point: MaterialPoint, fragment: Textured) -> Texel {
    var id = 0u;
    if INSTANCE_IDS {
        id = instances[fragment.words.w].id;
    }
    let emission = pack_rgb9e5(point.emission * view.pre_exposure);
    return Texel(pack_surface(point.surface), emission, motion_vector(fragment.pixel.xy, fragment.previous), id);
}

@fragment
fn textured(fragment: Textured, @builtin(front_facing) is_front: bool) -> Texel {
    return texel_of(material_point(fragment, is_front), fragment);
}

// A pipeline of its own, since `discard` would cost the others their early depth write.
@fragment
fn masked(fragment: Textured, @builtin(front_facing) is_front: bool) -> Texel {
    let point = material_point(fragment, is_front);
    if point.alpha < fragment.factors.z {
        discard;
    }
    return texel_of(point, fragment);
}
