// Linear Rec. 709 colours.

fn luminance_of(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

fn brightest_channel(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

// NaN becomes 0 and infinity the largest half float. Compilers may assume that floats are finite, so this reads bits.
fn finite_color(color: vec4f) -> vec4f {
    let bits = bitcast<vec4u>(color);
    let largest = bitcast<vec4u>(vec4f(65504));
    return bitcast<vec4f>(select(min(bits, largest), vec4u(0), bits > vec4u(0x7f800000)));
}

fn srgb_from_linear(color: vec3f) -> vec3f {
    return select(1.055 * pow(color, vec3f(1 / 2.4)) - 0.055, color * 12.92, color <= vec3f(0.0031308));
}
