// Which light blooms. The bloom pass spreads it, and the final pass takes it from where it was.

// In multiples of white. Nothing below the threshold glows, and the knee eases that in.
const GLOW_THRESHOLD = 1.0;
const GLOW_KNEE = 1.0;
// A speck brighter than this glows no more, so it cannot flash as it crosses pixels.
const GLOW_LIMIT = 48.0;

fn glowing_part(exposed: vec3f) -> vec3f {
    let brightness = brightest_channel(exposed);
    let excess = max(brightness - GLOW_THRESHOLD, 0);
    let eased = excess * excess / (excess + GLOW_KNEE);
    return exposed * (min(eased, GLOW_LIMIT) / max(brightness, GLOW_THRESHOLD));
}
