// Draws opaque and cut-out surfaces. Targets that nothing needs are not attached.

var<storage> motions: array<Motion>;
var<uniform> motion_count: u32;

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
    // The flags hold only the low bits of the place, so a vast number of movers takes more than one try.
    for (var index = corner.instance.flags >> MOTION_SHIFT; index < motion_count; index += 1u << (32 - MOTION_SHIFT)) {
        let motion = motions[index];
        if motion.id == corner.instance.id {
            let origin = relative_to_eye(corner.instance.whole, corner.instance.fraction) + motion.offset;
            world = mat3x3f(motion.x_axis, motion.y_axis, motion.z_axis) * vertices[corner.index + motion.vertex_shift].position + origin;
        }
    }
    return (view.previous_clip_from_world * vec4f(world, 1)).xyw;
}

fn motion_vector(pixel: vec2f, previous: vec3f) -> vec2f {
    let previous_uv = (previous.xy / max(previous.z, 1e-6) + view.jitter) * vec2f(0.5, -0.5) + 0.5;
    return clamp(previous_uv - pixel / vec2f(view.size), vec2f(-2), vec2f(2));
}

fn untextured_emission(instance: Instance) -> vec3f {
    if !ANY_LOOKUP || (instance.flags & EMITS) == 0 {
        return vec3f(0);
    }
    return materials[instance.material].emission + unpack_rgb9e5(instance.emission);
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
    let emission = pack_rgb9e5(untextured_emission(corner.instance) * view.pre_exposure);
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
    return moving_vertex(load_corner(index));
}

fn moving_vertex(corner: Corner) -> Textured {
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
    let base = texture_point(fragment.base_uv);
    let uvs = with_derivatives(fragment.uvs);
    var texel: Texel;
    let is_kept = cutout_alpha_at(fragment.words.xy, base) * fragment.color.a >= fragment.factors.z;
    if is_kept {
        texel = texel_of(material_at(fragment, base, uvs, is_front), fragment);
    } else {
        discard;
    }
    return texel;
}

// What raster_small.wgsl left: a triangle's inverted place in `indices`, and its depth.
var<storage, read_write> nearest: array<vec2u>;
var<storage> touched_tiles: array<u32>;
var<storage> indices: array<u32>;

override ANY_TEXTURED: bool = true;

// A square for each tile that small triangles touched.
@vertex
fn resolve_tile(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    let across = resolve_tile_index(vec2u(0, 1));
    let tile = vertex / 6;
    let corner = vec2u(tile % across, tile / across) + quad_corner(vertex) * touched_tiles[tile];
    return vec4f(vec2f(corner * RESOLVE_TILE) / vec2f(view.size) * vec2f(2, -2) + vec2f(-1, 1), 0, 1);
}

struct ResolvedTexel {
    @location(0) surface: vec2u,
    @location(1) emission: u32,
    @location(2) motion: vec2f,
    @location(3) instance: u32,
    @builtin(frag_depth) depth: f32,
}

// Each corner's weight at a pixel, in perspective, and how that changes to the right and downwards.
struct Barycentrics {
    weights: mat3x3f,
    is_front: bool,
}

fn barycentrics(clip: mat3x4f, pixel: vec2f) -> Barycentrics {
    let rows = transpose(clip);
    let x = (rows[0] / rows[3] * 0.5 + 0.5) * f32(view.size.x) - pixel.x;
    let y = (0.5 - rows[1] / rows[3] * 0.5) * f32(view.size.y) - pixel.y;
    let heights = x.yzx * y.zxy - x.zxy * y.yzx;
    let over_w = mat3x3f(heights / rows[3], (y.yzx - y.zxy) / rows[3], (x.zxy - x.yzx) / rows[3]);
    let sums = vec3f(1) * over_w;
    let weights = over_w[0] / sums.x;
    let steps = mat3x3f(saturate(weights), (over_w[1] - weights * sums.y) / sums.x, (over_w[2] - weights * sums.z) / sums.x);
    return Barycentrics(steps, heights.x + heights.y + heights.z < 0);
}

// Does for one pixel what the rasteriser and the shaders above do for a large triangle.
fn small_texel(triangle: u32, pixel: vec4f) -> Texel {
    let cluster = input.entries[indices[3 * triangle] >> CORNER_BITS];
    let instance = instances[cluster.x];
    let a = moving_vertex(corner_of(cluster, instance, indices[3 * triangle]));
    let b = moving_vertex(corner_of(cluster, instance, indices[3 * triangle + 1]));
    let c = moving_vertex(corner_of(cluster, instance, indices[3 * triangle + 2]));
    let place = barycentrics(mat3x4f(a.pixel, b.pixel, c.pixel), pixel.xy);
    let weights = place.weights[0];
    var fragment = a;
    fragment.pixel = pixel;
    fragment.normal = mat3x3f(a.normal, b.normal, c.normal) * weights;
    fragment.previous = mat3x3f(a.previous, b.previous, c.previous) * weights;
    if ANY_TEXTURED {
        fragment.color = mat3x4f(a.color, b.color, c.color) * weights;
        fragment.tangent = mat3x4f(a.tangent, b.tangent, c.tangent) * weights;
        let base = mat3x2f(a.base_uv, b.base_uv, c.base_uv) * place.weights;
        let uvs = mat3x4f(a.uvs, b.uvs, c.uvs) * place.weights;
        return texel_of(material_at(fragment, TexturePoint(base[0], base[1], base[2]), uvs, place.is_front), fragment);
    }
    var surface = untextured_surface(instance);
    surface.normal = fragment.normal * select(-1.0, 1.0, place.is_front);
    return texel_of(MaterialPoint(surface, 1, untextured_emission(instance)), fragment);
}

@fragment
fn resolve(@builtin(position) pixel: vec4f) -> ResolvedTexel {
    let index = dot(floor_uints(pixel.xy), vec2u(1, view.size.x));
    let found = nearest[index];
    var texel: Texel;
    if found.y != 0 {
        nearest[index].y = 0;
        texel = small_texel(~found.x, pixel);
    }
    // A depth of zero fails the test, so an empty pixel writes nothing.
    return ResolvedTexel(texel.surface, texel.emission, texel.motion, texel.instance, bitcast<f32>(found.y));
}
