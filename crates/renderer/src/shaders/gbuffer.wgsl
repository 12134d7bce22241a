// The G-buffer, as later passes read it.

// Reversed: 0 is the background.
var gbuffer_depth: texture_depth_2d;
// See `unpack_surface`.
var gbuffer_surface: texture_2d<u32>;
// Pre-exposed RGB9E5; one black texel where the scene emits nothing.
var gbuffer_emission: texture_2d<u32>;
// The last frame's UV less this one's, without jitter. Only with temporal anti-aliasing.
var gbuffer_motion: texture_2d<f32>;

fn emission_at(pixel: vec2u) -> vec3f {
    return unpack_rgb9e5(textureLoad(gbuffer_emission, min(pixel, textureDimensions(gbuffer_emission) - 1), 0).x);
}
