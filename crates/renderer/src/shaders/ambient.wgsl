// Light from all round, and what lies behind everything. All results are pre-exposed.

fn ambient_light(surface: Surface, to_eye: vec3f, visibility: f32) -> vec3f {
    return vec3f(0);
}

fn ambient_visibility(pixel: vec2u, distance: f32) -> f32 {
    return 1.0;
}

fn background(direction: vec3f) -> vec4f {
    return vec4f(0, 0, 0, 1);
}

fn apply_haze(color: vec3f, position: vec3f) -> vec3f {
    return color;
}

fn unlit_radiance() -> f32 {
    return 1.0;
}
