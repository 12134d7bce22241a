// Shows one ingredient of the frame. Colours here are sRGB-encoded, as the picture is.

override SHOWN: u32 = SHOW_NORMAL;
override ANY_LOCAL_LIGHTS: bool = true;

// What `tally.wgsl` left.
var tally: texture_2d<f32>;

// Black for none, then blue, cyan, green, yellow, red and white at 1, 2, 4, 8, 16 and 32.
fn heat(count: f32) -> vec3f {
    const RAMP = array(vec3f(0.1, 0.2, 0.8), vec3f(0, 0.8, 0.8), vec3f(0, 0.8, 0), vec3f(1, 1, 0), vec3f(1, 0, 0), vec3f(1), vec3f(1));
    let place = min(log2(max(count, 1)), 5);
    return mix(RAMP[u32(place)], RAMP[u32(place) + 1], fract(place)) * saturate(count);
}

// Red, green, blue, yellow, magenta and cyan, over and over, shaded a little so that shapes can be told apart.
fn label(index: u32, normal: vec3f) -> vec3f {
    const LABELS = array(vec3f(1, 0, 0), vec3f(0, 1, 0), vec3f(0, 0, 1), vec3f(1, 1, 0), vec3f(1, 0, 1), vec3f(0, 1, 1));
    return mix(vec3f(0.25), vec3f(1), LABELS[index % 6]) * (0.75 + 0.25 * dot(normal, vec3f(0.36, 0.8, 0.48)));
}

fn light_count(pixel: vec2u) -> f32 {
    var count = 0.0;
    if ANY_LOCAL_LIGHTS {
        let list = lights_of_tile(pixel / TILE);
        for (var place = place_from(list, 0); place < list.end; place = place_from(list, place + 1)) {
            count += 1;
        }
    }
    return count;
}

fn cascade_color(pixel: vec2u, depth: f32, normal: vec3f) -> vec3f {
    if suns.shadowed == 0 {
        return vec3f(0.25);
    }
    return label(sun_point(suns.suns[0], world_from_pixel(pixel, depth), pixel).cascade, normal);
}

fn ingredient(pixel: vec2u, depth: f32) -> vec3f {
    let surface = unpack_surface(textureLoad(gbuffer_surface, pixel, 0).xy);
    let distance = distance_from_depth(depth);
    switch SHOWN {
        case SHOW_BASE_COLOR: { return srgb_from_linear(surface.base_color); }
        case SHOW_NORMAL: { return surface.normal * 0.5 + 0.5; }
        case SHOW_ROUGHNESS: { return vec3f(surface.roughness); }
        case SHOW_METALLIC: { return vec3f(surface.metallic); }
        case SHOW_OCCLUSION: { return vec3f(min(surface.occlusion, ambient_visibility(pixel, distance))); }
        case SHOW_EMISSION: { return srgb_from_linear(emission_at(pixel) / stored_white()); }
        // White at 10 cm, and a fifth darker for each factor of ten.
        case SHOW_DEPTH: { return vec3f(0.8 - 0.2 * log(max(distance, 0.1)) / log(10.0)); }
        case SHOW_LIGHTS: { return heat(light_count(pixel)); }
        case SHOW_CASCADES: { return cascade_color(pixel, depth, surface.normal); }
        case SHOW_LOD: { return label(u32(textureLoad(tally, pixel, 0).x), surface.normal); }
        default: { return heat(textureLoad(tally, pixel, 0).x); }
    }
}

@fragment
fn show(point: ScreenPoint) -> @location(0) vec4f {
    let pixel = vec2u(point.pixel.xy);
    let depth = textureLoad(gbuffer_depth, pixel, 0);
    if depth == 0 && SHOWN != SHOW_OVERDRAW {
        return vec4f(0, 0, 0, 1);
    }
    return vec4f(ingredient(pixel, depth), 1);
}
