// Where frames are blended over time, a filter takes one of its four taps in each, and anti-aliasing sums them.

override TEMPORAL: bool = false;

// One of (±1, ±1). Each block of 2×2 pixels has all four, so limiting the history to a neighbourhood keeps their mean.
fn temporal_tap(pixel: vec2u) -> vec2f {
    // Each sign holds for two frames. If it flipped in every one, a drift of a pixel a frame would freeze it into stripes.
    let turn = (view.sample_index + vec2u(1, 0)) >> vec2u(1);
    return select(vec2f(-1), vec2f(1), ((pixel + turn) & vec2u(1)) != vec2u(0));
}
