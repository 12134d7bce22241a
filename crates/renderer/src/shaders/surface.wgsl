// A point of a material, and its 8 bytes in the G-buffer.

struct Surface {
    base_color: vec3f,
    // Perceptual, as in glTF.
    roughness: f32,
    normal: vec3f,
    metallic: f32,
    occlusion: f32,
    // An unlit surface shows its base colour at any exposure.
    unlit: bool,
}

// An even number of steps, so that the axes are exact.
const NORMAL_STEPS = 2046.0;
const UNLIT_ROUGHNESS = 255u;

// x: the colour's square root, which spreads 8 bits nearly as sRGB does, and roughness.
// y: the normal in 2 × 11 bits, then 5 each of metalness and occlusion.
fn pack_surface(surface: Surface) -> vec2u {
    let roughness = select(u32(nearest_int(saturate(surface.roughness) * 254)), UNLIT_ROUGHNESS, surface.unlit);
    let rest = vec2u(nearest_ints(saturate(vec2f(surface.metallic, surface.occlusion)) * vec2f(30, 31)));
    let color = bitcast<vec3u>(sqrt(saturate(surface.base_color)) * 255 + ROUNDER) & vec3u(255);
    return with_normal(vec2u(color.r | (color.g << 8) | (color.b << 16) | (roughness << 24), (rest.x << 22) | (rest.y << 27)), surface.normal);
}

fn with_normal(bits: vec2u, normal: vec3f) -> vec2u {
    let steps = vec2u(nearest_ints((octahedral_from_direction(normal) + 1) * (NORMAL_STEPS / 2))) & vec2u(2047);
    return vec2u(bits.x, (bits.y & 0xffc00000) | steps.x | (steps.y << 11));
}

fn unpack_surface(bits: vec2u) -> Surface {
    let root = vec3f((vec3u(bits.x) >> vec3u(0, 8, 16)) & vec3u(255)) * (1.0 / 255);
    let normal = vec2f(vec2u(bits.y, bits.y >> 11) & vec2u(2047)) * (2 / NORMAL_STEPS) - 1;
    return Surface(
        root * root,
        f32(bits.x >> 24) * (1.0 / 254),
        unit(direction_from_octahedral(normal)),
        f32((bits.y >> 22) & 31) * (1.0 / 30),
        f32(bits.y >> 27) * (1.0 / 31),
        bits.x >> 24 == UNLIT_ROUGHNESS,
    );
}
