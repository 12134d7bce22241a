// Draws the camera's triangles again, for the debug views of what the G-buffer does not hold.

struct Tallied {
    @builtin(position) @invariant pixel: vec4f,
    @location(0) @interpolate(flat) level: u32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Tallied {
    let level = clusters[input.entries[index >> CORNER_BITS].w].level;
    return Tallied(view.clip_from_world * vec4f(load_corner(index).world, 1), level);
}

@fragment
fn level_of_detail(fragment: Tallied) -> @location(0) vec4f {
    return vec4f(f32(fragment.level));
}

@fragment
fn one_more() -> @location(0) vec4f {
    return vec4f(1);
}
