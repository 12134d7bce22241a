// Samples a texture out of the atlas. Wrapping and anisotropy are done here, as a sampler knows no tiles.

var linear_textures: texture_2d_array<f32>;
var srgb_textures: texture_2d_array<f32>;

// The most taps along a footprint.
override ANISOTROPY: u32 = 1;

// A UV and how it changes from one pixel to the next.
struct TexturePoint {
    uv: vec2f,
    dx: vec2f,
    dy: vec2f,
}

fn texture_point(uv: vec2f) -> TexturePoint {
    return TexturePoint(uv, dpdx(uv), dpdy(uv));
}

fn transform_uv(slot: TextureSlot, uvs: vec4f) -> vec2f {
    let uv = select(uvs.xy, uvs.zw, (slot.place.y & TEXTURE_SECOND_UV) != 0);
    return mat2x2f(slot.transform.xy, slot.transform.zw) * uv + slot.offset;
}

fn has_texture(place: vec2u) -> bool {
    return (place.y & TEXTURE_PRESENT) != 0;
}

fn texture_size(place: vec2u) -> vec2f {
    return vec2f(vec2u(1) << ((vec2u(place.y) >> vec2u(16, 20)) & vec2u(15)));
}

fn wrap_modes(place: vec2u) -> vec2u {
    return (vec2u(place.y) >> (TEXTURE_WRAP_SHIFT + vec2u(0, 2))) & vec2u(3);
}

fn wrap(uv: vec2f, modes: vec2u) -> vec2f {
    let mirrored = 1 - abs(2 * fract(uv / 2) - 1);
    return select(select(fract(uv), uv, modes == vec2u(WRAP_CLAMP)), mirrored, modes == vec2u(WRAP_MIRROR));
}

// `texel` is in the first level's texels, and far enough inside that no neighbour is read.
fn fetch(atlas: texture_2d_array<f32>, place: vec2u, texel: vec2f, level: f32) -> vec4f {
    let corner = vec2f(vec2u(place.x & 0xffff, place.x >> 16));
    // In whole 256ths the sum is exact, so a texture's place in the atlas changes no pixel.
    return textureSampleLevel(atlas, linear_sampler, (corner + round(texel * 256) * (1.0 / 256)) / vec2f(textureDimensions(atlas)), place.y & 0xffff, level);
}

// One trilinear tap. Within half a texel of a repeating edge it takes in the opposite edge too.
fn sample_level(atlas: texture_2d_array<f32>, place: vec2u, uv: vec2f, level: f32) -> vec4f {
    let size = texture_size(place);
    let modes = wrap_modes(place);
    var texel = wrap(uv, modes) * size;
    if (place.y & TEXTURE_NEAREST) != 0 && level == 0 {
        texel = floor(texel) + 0.5;
    }
    let step = exp2(ceil(level));
    let far_edge = max(size, vec2f(step));
    let inside = clamp(texel, vec2f(step / 2), far_edge - step / 2);
    let across = select(vec2f(0), abs(texel - inside) / step, modes == vec2u(WRAP_REPEAT));
    var sum = vec4f(0);
    var remaining = 1u | (u32(across.x > 0) << 1) | (u32(across.y > 0) << 2) | (u32(all(across > vec2f(0))) << 3);
    for (; remaining != 0; remaining &= remaining - 1) {
        let is_across = (vec2u(firstTrailingBit(remaining)) & vec2u(1, 2)) != vec2u(0);
        let weights = select(1 - across, across, is_across);
        sum += fetch(atlas, place, select(inside, far_edge - inside, is_across), level) * (weights.x * weights.y);
    }
    return sum;
}

// White where there is no texture.
fn sample_texture(atlas: texture_2d_array<f32>, place: vec2u, point: TexturePoint) -> vec4f {
    if !has_texture(place) {
        return vec4f(1);
    }
    let size = texture_size(place);
    let lengths = vec2f(length(point.dx * size), length(point.dy * size));
    let longest = max(lengths.x, lengths.y);
    let taps = clamp(round(longest / max(min(lengths.x, lengths.y), 1)), 1, f32(ANISOTROPY));
    let coarsest = select(1.0, max(size.x, size.y), (place.y & TEXTURE_MIPMAPS) != 0);
    let level = log2(clamp(longest / taps, 1, coarsest));
    if ANISOTROPY == 1 {
        return sample_level(atlas, place, point.uv, level);
    }
    let stride = select(point.dy, point.dx, lengths.x > lengths.y) / taps;
    var sum = vec4f(0);
    for (var tap = 0.5; tap < taps; tap += 1) {
        sum += sample_level(atlas, place, point.uv + stride * (tap - taps / 2), level);
    }
    return sum / taps;
}

// Alpha is tested this many levels finer than colour is read. Averaged leaves merge into blobs or vanish;
// sampled ones keep their density and their gaps, and anti-aliasing smooths them.
const CUTOUT_SHARPNESS = 3.0;

// `uv_area` is what one pixel covers of the texture. Negative where it is magnified.
fn cutout_level(place: vec2u, uv_area: f32) -> f32 {
    let size = texture_size(place);
    let level = 0.5 * log2(max(abs(uv_area) * size.x * size.y, 1e-6));
    let coarsest = select(0, log2(max(size.x, size.y)), (place.y & TEXTURE_MIPMAPS) != 0);
    return select(clamp(round(level - CUTOUT_SHARPNESS), 0, coarsest), -1, level < 0);
}

fn cutout_alpha(place: vec2u, uv: vec2f, level: f32) -> f32 {
    if !has_texture(place) {
        return 1;
    }
    if level < 0 {
        return sample_level(linear_textures, place, uv, 0).a;
    }
    let size = texture_size(place);
    let texel = floor_uints(clamp(wrap(uv, wrap_modes(place)) * size, vec2f(0), size - 1)) + vec2u(place.x & 0xffff, place.x >> 16);
    return textureLoad(linear_textures, texel >> vec2u(u32(nearest_int(level))), place.y & 0xffff, nearest_int(level)).a;
}

fn cutout_alpha_at(place: vec2u, point: TexturePoint) -> f32 {
    return cutout_alpha(place, point.uv, cutout_level(place, determinant(mat2x2f(point.dx, point.dy))));
}
