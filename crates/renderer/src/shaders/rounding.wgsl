// Floats to integers, for magnitudes below 2²². Adding 1.5 × 2²³ leaves the nearest integer in the mantissa.
//
// WGSL's own conversion saturates, which takes two clamps on a GPU and a branch for each lane on a CPU.

const ROUNDER = 12582912.0;
const ROUNDER_BITS = 0x4b400000;

fn nearest_int(x: f32) -> i32 {
    return bitcast<i32>(x + ROUNDER) - ROUNDER_BITS;
}

fn nearest_ints(x: vec2f) -> vec2i {
    return bitcast<vec2i>(x + ROUNDER) - ROUNDER_BITS;
}

fn floor_uints(x: vec2f) -> vec2u {
    return vec2u(nearest_ints(floor(x)));
}
