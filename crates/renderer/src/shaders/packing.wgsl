// Directions and colours in few bits.

// Octahedral mapping to [-1, 1]² (Cigolle et al. 2014).
fn octahedral_from_direction(direction: vec3f) -> vec2f {
    let n = direction / max(abs(direction.x) + abs(direction.y) + abs(direction.z), 1e-30);
    return select(n.xy, (1 - abs(n.yx)) * select(vec2f(-1), vec2f(1), n.xy >= vec2f(0)), n.z < 0);
}

// The result is not of unit length.
fn direction_from_octahedral(point: vec2f) -> vec3f {
    let z = 1 - abs(point.x) - abs(point.y);
    let fold = max(-z, 0);
    return vec3f(point + select(vec2f(fold), vec2f(-fold), point >= vec2f(0)), z);
}

// Three 9-bit mantissas with one 5-bit exponent: the range of a half float, in 32 bits.
fn pack_rgb9e5(color: vec3f) -> u32 {
    let clamped = clamp(color, vec3f(0), vec3f(65000));
    let largest = max(clamped.r, max(clamped.g, clamped.b)) * (513.0 / 512);
    let exponent = max(bitcast<u32>(largest) >> 23, 111) - 111;
    let mantissas = bitcast<vec3u>(clamped * bitcast<f32>((151 - exponent) << 23) + ROUNDER) & vec3u(511);
    return mantissas.r | (mantissas.g << 9) | (mantissas.b << 18) | (exponent << 27);
}

fn unpack_rgb9e5(bits: u32) -> vec3f {
    return vec3f((vec3u(bits) >> vec3u(0, 9, 18)) & vec3u(511)) * bitcast<f32>(((bits >> 27) + 103) << 23);
}
