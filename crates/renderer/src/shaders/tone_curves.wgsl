// Tone maps: from linear colours in multiples of white to sRGB-encoded ones.

// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for its sigmoid. The sigmoid's output is already encoded.
fn agx(color: vec3f) -> vec3f {
    const INSET = mat3x3f(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143);
    const OUTSET = mat3x3f(1.196879, -0.052897, -0.052972, -0.098021, 1.151903, -0.098043, -0.099030, -0.098961, 1.151074);
    const LOWEST_STOP = -12.47393;
    const STOPS = 16.5;
    let x = saturate((log2(max(INSET * color, vec3f(1e-10))) - LOWEST_STOP) / STOPS);
    let curved = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return OUTSET * agx_grade(curved);
}

// Plain AgX is a flat base for grading. This gives back some contrast, about middle grey, and some saturation.
fn agx_grade(color: vec3f) -> vec3f {
    const CONTRAST = 0.35;
    const SATURATION = 1.25;
    let steeper = mix(color, color * color * (3 - 2 * color), CONTRAST);
    return mix(vec3f(luminance_of(steeper)), steeper, SATURATION);
}

// Khronos PBR Neutral.
fn neutral(color: vec3f) -> vec3f {
    const FRESNEL = 0.04;
    const SHOULDER = 0.8 - FRESNEL;
    const DESATURATION = 0.15;
    let darkest = min(min(color.r, min(color.g, color.b)), 2 * FRESNEL);
    let lowered = color - (darkest - darkest * darkest / (4 * FRESNEL));
    let peak = max(brightest_channel(lowered), SHOULDER);
    let new_peak = 1 - (1 - SHOULDER) * (1 - SHOULDER) / (peak + 1 - 2 * SHOULDER);
    let kept = 1 / (DESATURATION * (peak - new_peak) + 1);
    return srgb_from_linear(mix(vec3f(new_peak), lowered * (new_peak / peak), kept));
}

// Stephen Hill's fit of the ACES reference and output transforms.
fn aces(color: vec3f) -> vec3f {
    const INPUT = mat3x3f(0.59719, 0.07600, 0.02840, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777);
    const OUTPUT = mat3x3f(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602);
    // Keeps middle grey about where the other curves have it.
    const GAIN = 1.5;
    let x = INPUT * (color * GAIN);
    let curved = (x * (x + 0.0245786) - 0.000090537) / (x * (0.983729 * x + 0.432951) + 0.238081);
    return srgb_from_linear(saturate(OUTPUT * curved));
}
