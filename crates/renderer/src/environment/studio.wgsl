// A grey room with three soft lights, for scenes that bring none. Its mean radiance is about 1.

// A disc of light with a soft rim. `size` is 1 less the cosine of its radius.
fn softbox(direction: vec3f, towards: vec3f, size: f32) -> f32 {
    return 1 - smoothstep(0.7 * size, size, 1 - dot(direction, normalize(towards)));
}

fn studio_radiance(direction: vec3f) -> vec3f {
    let room = mix(0.14, 0.5, smoothstep(-0.4, 0.4, direction.y));
    let key = 13 * softbox(direction, vec3f(-0.35, 0.8, 0.55), 0.08);
    let fill = 2 * softbox(direction, vec3f(0.9, 0.2, 0.45), 0.1);
    let rim = 6 * softbox(direction, vec3f(0.3, 0.6, -0.8), 0.06);
    return vec3f(room + key + fill + rim);
}

// A plain sweep behind the model, with the lights out of sight.
fn studio_backdrop(direction: vec3f) -> vec3f {
    return vec3f(0.96, 1, 1.08) * mix(0.035, 0.14, smoothstep(-0.8, 0.4, direction.y));
}
