//! The atlas: who has which tile, and the two depth textures that share that layout.

use glam::UVec2;

use super::layout::{SLAB_SIDE, ShadowMap};
use crate::allocate::{Quadtree, Square};
use crate::gpu::{Buffer, Gpu, Table, Texture, texture_2d};
use crate::settings::{Profile, Settings};

/// The portable profile's atlas is at most this wide.
const PORTABLE_SIDE: u32 = 4096;

pub struct ShadowAtlas {
    /// The side that it may grow to.
    pub side: u32,
    space: Quadtree,
    /// What each map should be. The GPU compares it with what it last drew.
    pub maps: Table<ShadowMap>,
    /// The source of leases and versions.
    stamp: u32,
    pub still: Texture,
    /// Made when there is first a mover.
    pub movers: Option<Texture>,
    /// A slab round each block of `still`. See `shaders/slabs.wgsl`.
    pub slabs: Option<Buffer>,
}

impl ShadowAtlas {
    pub fn new(gpu: &Gpu) -> Self {
        let (side, still) = (1, layer(gpu, "still shadows", UVec2::ONE));
        Self {
            side,
            space: Quadtree::new(side),
            maps: Table::new(gpu, "shadow maps"),
            stamp: 0,
            still,
            movers: None,
            slabs: None,
        }
    }

    pub fn side_for(gpu: &Gpu, settings: &Settings) -> u32 {
        let limit =
            if settings.profile == Profile::Portable { PORTABLE_SIDE } else { gpu.limits.max_texture_dimension_2d };
        1 << settings.shadows.atlas_size.min(limit).ilog2()
    }

    pub fn area(&self) -> u64 {
        u64::from(self.side).pow(2)
    }

    /// Takes every tile back.
    pub fn reset(&mut self, side: u32) {
        (self.side, self.space) = (side, Quadtree::new(side));
        self.maps.clear();
    }

    pub fn stamp(&mut self) -> u32 {
        self.stamp = self.stamp.wrapping_add(1).max(1);
        self.stamp
    }

    pub fn size_of(&self, index: u32) -> u32 {
        self.maps.rows().get(index as usize).map_or(0, |map| map.size)
    }

    /// Gives a map `faces` tiles of this size. Returns false, and gives none, if there is no room.
    pub fn lease(&mut self, index: u32, faces: u32, size: u32) -> bool {
        let squares: Vec<_> = (0..faces).map_while(|_| self.space.allocate(size)).collect();
        if squares.len() < faces as usize {
            squares.into_iter().for_each(|square| self.space.free(square));
            return false;
        }
        let pack = |square: &Square| square.corner().x | (square.corner().y << 16);
        let tiles = std::array::from_fn(|face| squares.get(face).map_or(u32::MAX, pack));
        *self.maps.edit(index) = ShadowMap { tiles, size, lease: self.stamp(), ..ShadowMap::default() };
        true
    }

    /// Takes back a map's tiles, if it has any.
    pub fn release(&mut self, index: u32) {
        let side = self.size_of(index);
        if side > 0 {
            for corner in self.corners(index).collect::<Vec<_>>() {
                self.space.free(Square::at(corner, side));
            }
            *self.maps.edit(index) = ShadowMap::default();
        }
    }

    pub fn corners(&self, index: u32) -> impl Iterator<Item = UVec2> {
        let tiles =
            self.maps.rows().get(index as usize).filter(|map| map.size > 0).into_iter().flat_map(|map| map.tiles);
        tiles.filter(|&tile| tile != u32::MAX).map(|tile| UVec2::new(tile & 0xffff, tile >> 16))
    }

    /// Makes the textures hold every tile and `expected` texels. Returns whether that lost what they held.
    pub fn fit(&mut self, gpu: &Gpu, expected: u64, has_movers: bool, may_shrink: bool) -> bool {
        let held = u64::from(self.still.size().element_product());
        let lost = if may_shrink || held < self.space.end() || held > self.area() {
            // The first 2ⁿ texels along the Z-order curve are a square, or two side by side.
            let bits = self.space.end().max(expected).clamp(1, self.area()).next_power_of_two().ilog2();
            let size = UVec2::new(1 << bits.div_ceil(2), 1 << (bits / 2));
            (size != self.still.size()).then_some(size)
        } else {
            None
        };
        if let Some(size) = lost {
            (self.movers, self.slabs) = (None, None);
            self.still = layer(gpu, "still shadows", size);
        }
        if has_movers && self.movers.is_none() {
            self.movers = Some(layer(gpu, "movers' shadows", self.still.size()));
        }
        lost.is_some()
    }

    /// Makes or frees the slabs. Returns whether they are new, and so true of nothing that was drawn.
    pub fn fit_slabs(&mut self, gpu: &Gpu, are_wanted: bool) -> bool {
        let are_new = are_wanted && self.slabs.is_none();
        let bytes = 16 * u64::from((self.still.size() / SLAB_SIDE).element_product());
        self.slabs =
            are_wanted.then(|| self.slabs.take().unwrap_or_else(|| gpu.resources.new_buffer("shadow slabs", bytes)));
        are_new
    }
}

/// Floats, with depth reversed, are precise enough for any range without a near plane to tune.
fn layer(gpu: &Gpu, label: &str, size: UVec2) -> Texture {
    gpu.resources.new_texture(&texture_2d(label, size, wgpu::TextureFormat::Depth32Float))
}
