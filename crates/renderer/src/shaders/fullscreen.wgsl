// One triangle that covers the target.

struct ScreenPoint {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn fullscreen(@builtin(vertex_index) corner: u32) -> ScreenPoint {
    let uv = vec2f(vec2u(corner & 1, corner >> 1)) * 2;
    return ScreenPoint(vec4f(uv * vec2f(2, -2) + vec2f(-1, 1), 0, 1), uv);
}
