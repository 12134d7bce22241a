// Samples are averaged with their highlights compressed (Karis 2014), or one bright sample would fill its pixel.

// In multiples of white: what the brightest sample counts as.
const HIGHLIGHT_CEILING = 2.0;

fn compress_highlights(color: vec4f) -> vec4f {
    return vec4f(color.rgb * (1 / (stored_white() * HIGHLIGHT_CEILING + brightest_channel(color.rgb))), color.a);
}

fn expand_highlights(color: vec4f) -> vec4f {
    let expanded = color.rgb * (stored_white() * HIGHLIGHT_CEILING / max(1 - brightest_channel(color.rgb), 1e-6));
    return vec4f(min(expanded, vec3f(65504)), color.a);
}
