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
    let roughness = select(u32(saturate(surface.roughness) * 254 + 0.5), UNLIT_ROUGHNESS, surface.unlit);
    let rest = vec2u(saturate(vec2f(surface.metallic, surface.occlusion)) * vec2f(30, 31) + 0.5);
    let color = pack4x8unorm(vec4f(sqrt(surface.base_color), 0));
    return with_normal(vec2u(color | (roughness << 24), (rest.x << 22) | (rest.y << 27)), surface.normal);
}

fn with_normal(bits: vec2u, normal: vec3f) -> vec2u {
    let steps = vec2u(vec2i(octahedral_from_direction(normal) * (NORMAL_STEPS / 2) + (NORMAL_STEPS / 2 + 0.5)));
    return vec2u(bits.x, (bits.y & 0xffc00000) | steps.x | (steps.y << 11));
}

fn unpack_surface(bits: vec2u) -> Surface {
    let root = unpack4x8unorm(bits.x).rgb;
    let normal = vec2f(vec2u(bits.y, bits.y >> 11) & vec2u(2047)) * (2 / NORMAL_STEPS) - 1;
    return Surface(
        root * root,
        f32(bits.x >> 24) * (1.0 / 254),
        normalize(direction_from_octahedral(normal)),
        f32((bits.y >> 22) & 31) * (1.0 / 30),
        f32(bits.y >> 27) * (1.0 / 31),
        bits.x >> 24 == UNLIT_ROUGHNESS,
    );
}
