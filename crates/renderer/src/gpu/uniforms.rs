//! The small uniforms of one submission, gathered into one upload.

use super::Buffer;
use super::resources::Resources;

/// WebGPU's default `min_uniform_buffer_offset_alignment`.
const ALIGNMENT: usize = 256;
const CAPACITY: usize = 1024 * ALIGNMENT;

/// A frame pushes the same uniforms in the same order as the last, so their bind groups are reused.
pub struct UniformArena {
    buffer: Buffer,
    bytes: Vec<u8>,
}

impl UniformArena {
    pub fn new(resources: &Resources) -> Self {
        Self { buffer: resources.new_buffer("uniforms", CAPACITY as u64), bytes: Vec::new() }
    }

    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// Returns the offset at which the bytes will lie.
    pub fn push(&mut self, bytes: &[u8]) -> u64 {
        let offset = self.bytes.len().next_multiple_of(ALIGNMENT);
        self.bytes.resize(offset, 0);
        self.bytes.extend_from_slice(bytes);
        offset as u64
    }

    /// Returns how many bytes were uploaded.
    pub fn flush(&mut self, queue: &wgpu::Queue) -> u64 {
        queue.write_buffer(&self.buffer.raw, 0, &self.bytes);
        self.bytes.drain(..).len() as u64
    }
}
