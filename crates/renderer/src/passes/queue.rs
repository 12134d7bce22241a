//! The CPU's side of `shaders/queue.wgsl`: work that one dispatch leaves for the next.

use glam::UVec4;

use crate::gpu::{Buffer, Call, Gpu, shared};

shared! {
    pub static TYPES;
    /// WebGPU's limit on each dimension of a dispatch.
    pub const MAX_GROUPS: u32 = 65535;
    /// Threads in a workgroup that takes one entry each.
    pub const ENTRIES_PER_GROUP: u32 = 64;
    /// What comes before a queue's entries.
    pub struct QueueHeader {
        groups: [u32; 3],
        wanted: u32,
        tallies: UVec4,
    }
}

/// The most entries that one dispatch with a thread for each can take.
pub const MAX_ENTRIES: u32 = MAX_GROUPS * ENTRIES_PER_GROUP;

/// An empty queue with room for `capacity` entries.
pub fn new(gpu: &mut Gpu, label: &'static str, capacity: u32) -> Buffer {
    let header_bytes = size_of::<QueueHeader>() as u64;
    let queue = gpu.resources.buffer(label, header_bytes + u64::from(capacity) * size_of::<UVec4>() as u64);
    gpu.clear(&queue, Some(header_bytes));
    queue
}

/// Runs `entry` over all that is in `queue`.
pub fn drain<'a>(gpu: &mut Gpu, call: Call<'a>, entry: &'static str, queue: &'a Buffer) {
    gpu.dispatch_indirect(&call.bind("input", queue), entry, queue, 0);
}
