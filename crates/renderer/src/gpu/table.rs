//! An array that the CPU edits and the GPU reads.

use bytemuck::Pod;

use super::{Buffer, Gpu};
use crate::error::{Error, Result};

/// Bytes of unchanged rows that are cheaper to send than another copy command is to record.
const WORTHWHILE_GAP: usize = 4096;
/// Changes are tracked in runs of about this many bytes.
const RUN_BYTES: usize = 256;

/// Rows with a copy on the GPU. [`Table::upload`] sends only the runs that were edited.
pub struct Table<T> {
    label: &'static str,
    rows: Vec<T>,
    edited: Vec<u32>,
    is_edited: Vec<bool>,
    buffer: Buffer,
}

impl<T: Pod> Table<T> {
    const RUN: usize = RUN_BYTES.div_ceil(size_of::<T>());

    pub fn new(gpu: &Gpu, label: &'static str) -> Self {
        let buffer = gpu.resources.new_buffer(label, size_of::<T>() as u64);
        Self { label, rows: Vec::new(), edited: Vec::new(), is_edited: Vec::new(), buffer }
    }

    pub fn rows(&self) -> &[T] {
        &self.rows
    }

    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// A row to change. The table grows to hold it, with rows of zeros.
    #[inline]
    pub fn edit(&mut self, index: u32) -> &mut T {
        let index = index as usize;
        if index >= self.rows.len() {
            self.grow(index + 1);
        }
        self.mark(index / Self::RUN);
        &mut self.rows[index]
    }

    /// Replaces all rows. Only those that differ count as edited.
    pub fn assign(&mut self, rows: impl ExactSizeIterator<Item = T>)
    where
        T: PartialEq,
    {
        if rows.len() < self.rows.len() {
            self.clear();
        }
        for (row, index) in rows.zip(0..) {
            if self.rows.get(index as usize) != Some(&row) {
                *self.edit(index) = row;
            }
        }
    }

    /// Forgets every row. Stale rows stay on the GPU beyond the end.
    pub fn clear(&mut self) {
        self.rows.clear();
        self.edited.clear();
        self.is_edited.clear();
    }

    fn grow(&mut self, length: usize) {
        let first_run = self.rows.len() / Self::RUN;
        self.rows.resize(length, T::zeroed());
        self.is_edited.resize(length.div_ceil(Self::RUN), false);
        (first_run..self.is_edited.len()).for_each(|run| self.mark(run));
    }

    #[inline]
    fn mark(&mut self, run: usize) {
        if !std::mem::replace(&mut self.is_edited[run], true) {
            self.edited.push(run as u32);
        }
    }

    pub fn upload(&mut self, gpu: &mut Gpu) -> Result<()> {
        let row_bytes = size_of::<T>() as u64;
        Error::unless_within(self.label, self.rows.len() as u64, gpu.binding_limit() / row_bytes)?;
        gpu.grow(&mut self.buffer, self.label, self.rows.len() as u64 * row_bytes);
        self.edited.sort_unstable();
        let near = |a: &u32, b: &u32| (b - a - 1) as usize * Self::RUN * size_of::<T>() <= WORTHWHILE_GAP;
        for runs in self.edited.chunk_by(near) {
            let first = runs[0] as usize * Self::RUN;
            let end = ((runs[runs.len() - 1] as usize + 1) * Self::RUN).min(self.rows.len());
            gpu.write(&self.buffer, first as u64 * row_bytes, &self.rows[first..end]);
        }
        self.edited.drain(..).for_each(|run| self.is_edited[run as usize] = false);
        Ok(())
    }
}
