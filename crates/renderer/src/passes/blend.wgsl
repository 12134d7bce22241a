// Blended surfaces: first where they are, so that lights and shadows are ready for them, then how they look.

// See `blended_depths` in bin_lights.wgsl.
var<storage, read_write> blended_depths: array<array<atomic<u32>, 2>>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Textured {
    return textured_vertex(load_corner(index));
}

@vertex
fn position_only(@builtin(vertex_index) index: u32) -> @builtin(position) @invariant vec4f {
    return view.clip_from_world * vec4f(load_corner(index).world, 1);
}

@fragment
fn survey(@builtin(position) point: vec4f) {
    let pixel = floor_uints(point.xy);
    // A shader that writes to a buffer runs before the depth test.
    if point.z <= textureLoad(gbuffer_depth, pixel, 0) {
        return;
    }
    // Positive floats order as their bits do.
    let bits = vec2u(bitcast<u32>(point.z), ~bitcast<u32>(point.z));
    let tile = tile_index(pixel / TILE);
    for (var end = 0; end < 2; end++) {
        if bits[end] > atomicLoad(&blended_depths[tile][end]) {
            atomicMax(&blended_depths[tile][end], bits[end]);
        }
    }
    mark_sun_pages(world_from_pixel(pixel, point.z), pixel);
}

@fragment
fn blend(fragment: Textured, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    var point = material_point(fragment, is_front);
    if point.alpha <= 0 {
        discard;
    }
    point.surface.normal = unit(point.surface.normal);
    let pixel = floor_uints(fragment.pixel.xy);
    let position = world_from_pixel(pixel, fragment.pixel.z);
    let color = radiance(point.surface, point.emission * view.pre_exposure, position, pixel, pixel / TILE, 1);
    return vec4f(color, 1) * min(point.alpha, 1);
}
