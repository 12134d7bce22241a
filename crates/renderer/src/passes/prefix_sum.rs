//! Exclusive prefix sums, in place.

use crate::gpu::{Buffer, Call, Gpu, Shader, shader};

pub static SHADER: Shader = shader!("prefix_sum.wgsl");

/// Room for `capacity` counts, all zero, after a word each for their number and their total.
pub fn zeros(gpu: &mut Gpu, label: &'static str, capacity: u32) -> Buffer {
    let sums = gpu.resources.buffer(label, 4 * (2 + u64::from(capacity)));
    gpu.clear(&sums, None);
    sums
}

pub fn run(gpu: &mut Gpu, sums: &Buffer) {
    gpu.dispatch(&Call::new(&SHADER).bind("sums", sums), "prefix_sum", [1, 1]);
}
