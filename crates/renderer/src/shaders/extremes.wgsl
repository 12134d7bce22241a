fn least(v: vec4f) -> f32 {
    return min(min(v.x, v.y), min(v.z, v.w));
}

fn greatest(v: vec4f) -> f32 {
    return max(max(v.x, v.y), max(v.z, v.w));
}
