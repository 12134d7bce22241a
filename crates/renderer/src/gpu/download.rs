//! Bytes on their way from the GPU to the CPU.

use std::sync::{Arc, OnceLock};

use crate::error::{Error, Result};

/// A buffer that the GPU copies into, and that the CPU reads once that submission is done.
pub struct Download {
    pub buffer: wgpu::Buffer,
    mapped: Arc<OnceLock<bool>>,
}

impl Download {
    pub fn new(device: &wgpu::Device, label: &str, size: u64) -> Self {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        Self { buffer: device.create_buffer(&descriptor), mapped: Arc::default() }
    }

    /// Call after submitting the copies.
    pub fn request(&mut self) {
        self.mapped = Arc::default();
        let mapped = self.mapped.clone();
        self.buffer.map_async(wgpu::MapMode::Read, .., move |result| {
            mapped.get_or_init(|| result.is_ok());
        });
    }

    /// Whether the bytes had arrived when the device was last polled.
    pub fn has_arrived(&self) -> bool {
        self.mapped.get().is_some()
    }

    /// Reads what has arrived, and frees the buffer for another copy.
    pub fn read<T>(&self, parse: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let bytes = self.buffer.get_mapped_range(..).map_err(|error| Error::DeviceLost(error.to_string()))?;
        let parsed = parse(&bytes);
        drop(bytes);
        self.buffer.unmap();
        Ok(parsed)
    }
}
