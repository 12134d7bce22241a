//! What a file may ask for. Each limit lies above real use, and is checked before the memory is taken.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::error::{LoadError, Result};

/// The size of any one file, in bytes. A `.glb` cannot be larger.
pub const FILE_BYTES: u64 = 4 << 30;
/// How deep nodes may nest.
pub const NODE_DEPTH: usize = 1024;
/// Instances, counting each primitive of each node and each of its GPU instances.
pub const INSTANCES: usize = 1 << 24;
/// Lights, counting each node that has one.
pub const LIGHTS: usize = 1 << 20;
/// The width and the height of an image, in pixels.
pub const IMAGE_SIDE: u32 = 16_384;
/// A longer name is cut to this many bytes.
pub const NAME_BYTES: usize = 1024;
/// How many bytes of geometry, and as many of pixels, even the smallest file may unpack to.
pub const UNPACKED_BYTES: u64 = 256 << 20;
/// How many more bytes of geometry, instances and animation a file may unpack to for every byte that it has.
pub const GEOMETRY_EXPANSION: u64 = 256;
/// The same for pixels. It is about what deflate makes of an image of one colour.
pub const PIXEL_EXPANSION: u64 = 1024;

pub(super) fn check_count(count: usize, limit: usize, what: &str) -> Result<()> {
    if count <= limit {
        Ok(())
    } else {
        Err(LoadError::too_large(format!("{count} {what} exceed the limit of {limit}")))
    }
}

/// Memory that loading may still take. It stops a small file from naming the same bytes, or zeros, without end.
pub(super) struct Allowance {
    left: AtomicU64,
    expansion: u64,
}

impl Allowance {
    pub fn new(expansion: u64) -> Self {
        Self { left: AtomicU64::new(UNPACKED_BYTES), expansion }
    }

    /// Makes room for what this many bytes of input may unpack to.
    pub fn earn(&self, input_bytes: usize) {
        self.left.fetch_add(input_bytes as u64 * self.expansion, Relaxed);
    }

    pub fn left(&self) -> u64 {
        self.left.load(Relaxed)
    }

    /// Takes room for `count` things of `size` bytes.
    pub fn spend(&self, count: usize, size: usize, what: &str) -> Result<()> {
        let bytes = (count as u64).saturating_mul(size as u64);
        let spent = self.left.try_update(Relaxed, Relaxed, |left| left.checked_sub(bytes));
        spent.map(drop).map_err(|_| {
            LoadError::too_large(format!("with these {count} {what}, the file unpacks to far more than it can hold"))
        })
    }
}
