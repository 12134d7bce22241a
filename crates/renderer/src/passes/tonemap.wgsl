// From pre-exposed radiance to the picture.

var hdr: texture_2d<f32>;

@fragment
fn tonemap(point: ScreenPoint) -> @location(0) vec4f {
    let color = textureLoad(hdr, vec2u(point.pixel.xy), 0);
    return vec4f(sqrt(color.rgb / (1 + color.rgb)), color.a);
}
