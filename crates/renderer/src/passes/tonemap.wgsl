// The one full-size pass after anti-aliasing: colour fringes, bloom, the tone map, sRGB and dither.

override CURVE: u32 = CURVE_AGX;
override BLOOM: bool = true;
override FRINGES: bool = true;
override TRANSPARENT: bool = true;

var<uniform> lens: Lens;
var hdr: texture_2d<f32>;
var bloom: texture_2d<f32>;
var picture: texture_storage_2d<rgba8unorm, write>;

// A lens magnifies red a little more than green, and blue a little less.
fn with_fringes(color: vec4f, uv: vec2f) -> vec4f {
    let shift = (uv - 0.5) * lens.fringes;
    let red = textureSampleLevel(hdr, linear_sampler, uv - shift, 0).r;
    let blue = textureSampleLevel(hdr, linear_sampler, uv + shift, 0).b;
    return vec4f(red, color.g, blue, color.a);
}

// Light is moved, not added.
fn with_bloom(exposed: vec3f, pixel: vec2f) -> vec3f {
    let spread = textureSampleLevel(bloom, linear_sampler, pixel * lens.bloom_uv_per_pixel, 0).rgb;
    return exposed + (spread - glowing_part(exposed)) * lens.bloom_strength;
}

fn tone_map(color: vec3f) -> vec3f {
    switch CURVE {
        case CURVE_AGX: { return agx(color); }
        case CURVE_NEUTRAL: { return neutral(color); }
        case CURVE_ACES: { return aces(color); }
        default: { return srgb_from_linear(color); }
    }
}

// Just under half a step either way, so exact values stay exact. Roberts's R2 sequence, the same in every frame.
fn dither(pixel: vec2f) -> f32 {
    return (fract(dot(pixel, vec2f(0.7548777, 0.5698403))) - 0.5) * (0.9 / 255);
}

@compute @workgroup_size(STRIP_WIDTH, STRIP_HEIGHT)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let point = vec2f(id.xy) + 0.5;
    var stored = textureLoad(hdr, id.xy, 0);
    if FRINGES {
        stored = with_fringes(stored, point / vec2f(view.size));
    }
    stored = finite_color(stored);
    // The picture's alpha is straight, as a PNG's is.
    let alpha = select(1, stored.a, TRANSPARENT);
    var exposed = stored.rgb * (1 / (stored_white() * max(alpha, 1e-3)));
    if BLOOM {
        exposed = with_bloom(exposed, point);
    }
    textureStore(picture, id.xy, vec4f(tone_map(exposed) + dither(point), alpha));
}
