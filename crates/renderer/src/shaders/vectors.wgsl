// What WGSL lacks for vectors.

// Like `normalize`, but zero stays zero.
fn unit(direction: vec3f) -> vec3f {
    return direction * inverseSqrt(max(dot(direction, direction), 1e-36));
}

fn least(v: vec4f) -> f32 {
    return min(min(v.x, v.y), min(v.z, v.w));
}

fn greatest(v: vec4f) -> f32 {
    return max(max(v.x, v.y), max(v.z, v.w));
}
