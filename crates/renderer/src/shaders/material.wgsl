// From a culled index to a point of a material: the part that opaque and blended drawing share.
//
// An index is a cluster's place in `input` above a corner's offset, so one draw serves every mesh.

var<storage> materials: array<Material>;

// A vertex of an instance.
struct Corner {
    slot: u32,
    instance: Instance,
    // In the mesh, before the instance's shift.
    index: u32,
    local: vec3f,
    world: vec3f,
    normal: vec3f,
}

fn load_corner(culled_index: u32) -> Corner {
    let cluster = input.entries[culled_index >> CORNER_BITS];
    return corner_of(cluster, instances[cluster.x], culled_index);
}

fn corner_of(cluster: vec4u, instance: Instance, culled_index: u32) -> Corner {
    let index = cluster.y + (culled_index & ((1 << CORNER_BITS) - 1));
    let vertex = vertices[index + instance.vertex_shift];
    let axes = axes_of(instance);
    // The cofactors turn normals as the inverse transpose does, and exist at a scale of zero too.
    let cofactors = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    let normal = cofactors * direction_from_octahedral(unpack2x16snorm(vertex.normal));
    let world = axes * vertex.position + relative_to_eye(instance.whole, instance.fraction);
    return Corner(cluster.x, instance, index, vertex.position, world, unit(normal) * handedness(instance));
}

fn handedness(instance: Instance) -> f32 {
    return select(1.0, -1.0, (instance.flags & MIRRORED) != 0);
}

// A material's factors as one instance has them, without a normal.
fn untextured_surface(instance: Instance) -> Surface {
    let material = &materials[instance.material];
    let color = material.base_color.rgb * unpack_rgb9e5(instance.tint);
    return Surface(color, material.roughness, vec3f(0), material.metallic, 1, (material.flags & UNLIT) != 0);
}

// What a textured fragment receives. The base colour's needs are here, so that a leaf reads no buffer.
struct Textured {
    @builtin(position) @invariant pixel: vec4f,
    @location(0) normal: vec3f,
    @location(1) color: vec4f,
    @location(2) base_uv: vec2f,
    @location(3) uvs: vec4f,
    @location(4) tangent: vec4f,
    // The base colour texture's place, the material's flags, and the instance's slot.
    @location(5) @interpolate(flat) words: vec4u,
    // Roughness, metalness and the alpha cutoff.
    @location(6) @interpolate(flat) factors: vec3f,
    @location(7) previous: vec3f,
}

// With one of these in `words.z`, the fragment must look up its instance and material.
const NEEDS_LOOKUP = HAS_DETAILS | EMITS;

fn textured_vertex(corner: Corner) -> Textured {
    let material = &materials[corner.instance.material];
    let vertex = attributes[corner.index + corner.instance.vertex_shift];
    let surface = untextured_surface(corner.instance);
    let color = unpack4x8unorm(vertex.color);
    let uvs = vec4f(vertex.uvs[0], vertex.uvs[1]);
    let tangent = unit(axes_of(corner.instance) * direction_from_octahedral(unpack2x16snorm(vertex.tangent)));
    let bitangent_sign = select(1.0, -1.0, (vertex.tangent & 1) != 0) * handedness(corner.instance);
    let flags = material.flags | (corner.instance.flags & NEEDS_LOOKUP);
    // What no fragment of this draw reads is left zero, so that it is not loaded.
    return Textured(
        view.clip_from_world * vec4f(corner.world, 1),
        corner.normal,
        vec4f(surface.base_color * color.rgb * color.rgb, material.base_color.a * color.a),
        transform_uv(material.textures[BASE_COLOR_TEXTURE], uvs),
        select(vec4f(0), uvs, ANY_LOOKUP),
        select(vec4f(0), vec4f(tangent, bitangent_sign), ANY_LOOKUP && vertex.tangent != 0),
        vec4u(material.textures[BASE_COLOR_TEXTURE].place, flags, corner.slot),
        vec3f(surface.roughness, surface.metallic, material.alpha_cutoff),
        vec3f(0),
    );
}

struct MaterialPoint {
    surface: Surface,
    alpha: f32,
    // In cd/m².
    emission: vec3f,
}

// Whether any material in this draw has more than a base colour texture, or emits.
override ANY_LOOKUP: bool = true;

fn material_point(fragment: Textured, is_front: bool) -> MaterialPoint {
    return material_at(fragment, texture_point(fragment.base_uv), with_derivatives(fragment.uvs), is_front);
}

fn with_derivatives(uvs: vec4f) -> mat3x4f {
    return mat3x4f(uvs, dpdx(uvs), dpdy(uvs));
}

fn material_at(fragment: Textured, base: TexturePoint, uvs: mat3x4f, is_front: bool) -> MaterialPoint {
    let color = fragment.color * sample_texture(srgb_textures, fragment.words.xy, base);
    let is_unlit = (fragment.words.z & UNLIT) != 0;
    let surface = Surface(color.rgb, fragment.factors.x, fragment.normal, fragment.factors.y, 1, is_unlit);
    var point = MaterialPoint(surface, color.a, vec3f(0));
    if ANY_LOOKUP && (fragment.words.z & NEEDS_LOOKUP) != 0 {
        point = add_details(point, fragment, uvs);
    }
    point.surface.normal *= select(-1.0, 1.0, is_front);
    return point;
}

// `uvs` holds both UV sets and their two derivatives.
fn sample_slot(atlas: texture_2d_array<f32>, slot: TextureSlot, uvs: mat3x4f) -> vec4f {
    let point = TexturePoint(transform_uv(slot, uvs[0]), transform_uv(slot, uvs[1]) - slot.offset, transform_uv(slot, uvs[2]) - slot.offset);
    return sample_texture(atlas, slot.place, point);
}

fn add_details(plain: MaterialPoint, fragment: Textured, uvs: mat3x4f) -> MaterialPoint {
    let instance = &instances[fragment.words.w];
    let material = &materials[instance.material];
    var point = plain;
    let packed = sample_slot(linear_textures, material.textures[METALLIC_ROUGHNESS_TEXTURE], uvs);
    point.surface.roughness *= packed.g;
    point.surface.metallic *= packed.b;
    let occlusion = sample_slot(linear_textures, material.textures[OCCLUSION_TEXTURE], uvs).r;
    point.surface.occlusion = mix(1, occlusion, material.occlusion_strength);
    let emission = material.emission * sample_slot(srgb_textures, material.textures[EMISSION_TEXTURE], uvs).rgb;
    point.emission = emission + unpack_rgb9e5(instance.emission);
    if has_texture(material.textures[NORMAL_TEXTURE].place) && fragment.tangent.w != 0 {
        let bump = sample_slot(linear_textures, material.textures[NORMAL_TEXTURE], uvs).xyz * 2 - 1;
        let bitangent = cross(fragment.normal, fragment.tangent.xyz) * fragment.tangent.w;
        point.surface.normal = (fragment.tangent.xyz * bump.x + bitangent * bump.y) * material.normal_scale + fragment.normal * bump.z;
    }
    return point;
}

fn resolve_tile_index(tile: vec2u) -> u32 {
    return tile.y * ((view.size.x + RESOLVE_TILE - 1) / RESOLVE_TILE) + tile.x;
}
