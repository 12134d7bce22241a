// Copies the finished picture onto a host's target, scaling it to fit.

var picture: texture_2d<f32>;
var linear_sampler: sampler;

// The target takes linear values: it is a float format, or it encodes sRGB itself.
override DECODE: bool = false;

@fragment
fn present(point: ScreenPoint) -> @location(0) vec4f {
    let color = textureSampleLevel(picture, linear_sampler, point.uv, 0);
    let linear = select(pow((color.rgb + 0.055) / 1.055, vec3f(2.4)), color.rgb / 12.92, color.rgb <= vec3f(0.04045));
    return vec4f(select(color.rgb, linear, DECODE), color.a);
}
