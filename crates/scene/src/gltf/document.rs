//! An open file: what every stage of loading shares.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::buffers::Buffers;
use super::container;
use super::error::Result;
use super::files::Files;
use super::json::Root;
use super::limits::{Allowance, GEOMETRY_EXPANSION, PIXEL_EXPANSION};
use super::notes::Notes;

/// Told the share of a stage that is done.
pub type Progress<'a> = &'a (dyn Fn(f32) + Sync);

pub struct Document<'a> {
    pub json: Root,
    pub files: Files,
    pub buffers: Buffers<'a>,
    pub notes: Notes,
    /// For geometry, instances and animation.
    pub geometry: Allowance,
    pub pixels: Allowance,
}

impl<'a> Document<'a> {
    pub fn open(bytes: &'a [u8], files: Files) -> Result<Self> {
        let notes = Notes::default();
        let (json, binary) = container::parse(bytes, &notes)?;
        let (geometry, pixels) = (Allowance::new(GEOMETRY_EXPANSION), Allowance::new(PIXEL_EXPANSION));
        let mut document = Self { json, files, buffers: Buffers::default(), notes, geometry, pixels };
        document.earn(bytes.len());
        document.buffers = Buffers::load(&document, binary)?;
        Ok(document)
    }

    /// The bytes that a URI names.
    pub fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        let resource = self.files.fetch(uri)?;
        if resource.is_new {
            self.earn(resource.bytes.len());
        } else {
            self.geometry.spend(resource.bytes.len(), 1, "bytes")?;
        }
        Ok(resource.bytes)
    }

    fn earn(&self, input_bytes: usize) {
        self.geometry.earn(input_bytes);
        self.pixels.earn(input_bytes);
    }
}

/// Does a job for each item on all cores. The error is that of the first item that fails.
pub fn in_parallel<T: Sync, U: Send>(
    items: &[T],
    progress: Progress,
    job: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let (done, first_failure) = (AtomicUsize::new(0), AtomicUsize::new(usize::MAX));
    let run = |(index, item): (usize, &T)| {
        let result = (index < first_failure.load(Relaxed)).then(|| job(item))?;
        if result.is_err() {
            first_failure.fetch_min(index, Relaxed);
        }
        progress((done.fetch_add(1, Relaxed) + 1) as f32 / items.len() as f32);
        Some(result)
    };
    progress(0.0);
    items.par_iter().enumerate().map(run).collect::<Vec<_>>().into_iter().flatten().collect()
}
