//! A GPU array whose ranges are written once, with no copy kept on the CPU.

use std::ops::Range;

use crate::allocate::Heap;
use crate::error::{Error, Result};
use crate::gpu::{Buffer, Gpu};

pub struct Arena<T> {
    label: &'static str,
    heap: Heap,
    pub buffer: Buffer,
    /// Ranges that wait for [`Self::upload`]. Neighbours are joined, so a whole scene is one write.
    pending: Vec<(u32, Vec<T>)>,
}

impl<T: bytemuck::Pod> Arena<T> {
    const BYTES: u64 = size_of::<T>() as u64;

    pub fn new(gpu: &Gpu, label: &'static str) -> Self {
        let buffer = gpu.resources.new_buffer(label, Self::BYTES);
        Self { label, heap: Heap::default(), buffer, pending: Vec::new() }
    }

    /// How many more elements surely fit in one binding.
    pub fn room(&self, gpu: &Gpu) -> u64 {
        (gpu.binding_limit() / Self::BYTES).saturating_sub(self.heap.end().into())
    }

    /// A range that a shader will fill.
    pub fn reserve(&mut self, length: u32) -> Range<u32> {
        self.heap.allocate(length)
    }

    pub fn insert(&mut self, elements: impl ExactSizeIterator<Item = T>) -> Range<u32> {
        let range = self.reserve(elements.len() as u32);
        match self.pending.last_mut() {
            Some((start, last)) if *start + last.len() as u32 == range.start => last.extend(elements),
            _ if range.is_empty() => {}
            _ => self.pending.push((range.start, elements.collect())),
        }
        range
    }

    pub fn free(&mut self, range: Range<u32>) {
        self.heap.free(range);
    }

    pub fn upload(&mut self, gpu: &mut Gpu) -> Result<()> {
        let ends = self.pending.iter().map(|(start, elements)| u64::from(*start) + elements.len() as u64);
        let length = ends.fold(self.heap.end().into(), u64::max);
        Error::unless_within(self.label, length, gpu.binding_limit() / Self::BYTES)?;
        gpu.grow(&mut self.buffer, self.label, length * Self::BYTES);
        for (start, elements) in self.pending.drain(..) {
            gpu.write(&self.buffer, u64::from(start) * Self::BYTES, &elements);
        }
        Ok(())
    }
}
