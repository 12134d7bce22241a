// egui's colours are premultiplied sRGB, and it expects them multiplied and blended as they are.

@group(0) @binding(0) var<uniform> points_to_clip: vec2f;
@group(0) @binding(1) var image: texture_2d<f32>;
@group(0) @binding(2) var image_sampler: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
}

@vertex
fn place(@location(0) points: vec2f, @location(1) uv: vec2f, @location(2) color: vec4f) -> Corner {
    return Corner(vec4f(points * points_to_clip + vec2f(-1.0, 1.0), 0.0, 1.0), uv, color);
}

@fragment
fn encoded(corner: Corner) -> @location(0) vec4f {
    return corner.color * textureSample(image, image_sampler, corner.uv);
}

// For a surface that offers only formats that encode what they are given.
@fragment
fn decoded(corner: Corner) -> @location(0) vec4f {
    let color = corner.color * textureSample(image, image_sampler, corner.uv);
    return vec4f(pow(color.rgb, vec3f(2.2)), color.a);
}
