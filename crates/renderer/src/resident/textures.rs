//! Every material's textures in one array texture, so that no material needs a draw or a binding of its own.

use std::sync::Arc;

use glam::UVec2;
use image::RgbaImage;
use lamplighter_scene::{Image, ImageId, Scene};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use wgpu::TextureFormat;

use super::workshop::{Allowance, Workshop};
use crate::allocate::{Quadtree, Square};
use crate::error::{Error, Result};
use crate::gpu::{Gpu, Texture, texture_2d};
use crate::prepare;

/// More space than any device has, of which the array holds the start.
const ADDRESSABLE_SIDE: u32 = 1 << 20;
/// Layers are this large once there is enough to fill one, unless a texture or their number needs more.
const USUAL_LAYER_SIDE: u32 = 1024;
/// How many textures have their mip levels in memory at once.
const UPLOAD_BATCH: usize = 16;
/// Textures with this few texels in all are filtered within the frame, in a few milliseconds.
const QUICK_TEXELS: u64 = 512 * 512;

/// An image and all that its mip levels depend on. Equal images share a key.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TextureKey {
    fingerprint: u128,
    srgb: bool,
    /// The bits of the alpha cutoff at which coverage is kept.
    cutoff: Option<u32>,
}

struct Entry {
    image: Arc<Image>,
    users: u32,
    square: Option<Square>,
    is_written: bool,
}

impl Entry {
    fn size(&self, max_side: u32) -> UVec2 {
        prepare::top_level_size(&self.image.pixels, max_side)
    }
}

/// Where a texture lies.
pub struct Placement {
    pub layer: u32,
    pub corner: UVec2,
    pub size: UVec2,
}

pub struct Textures {
    entries: FxHashMap<TextureKey, Entry>,
    fingerprints: FxHashMap<ImageId, u128>,
    has_unplaced: bool,
    /// Those whose texels are not on the GPU yet, oldest first.
    waiting: Vec<TextureKey>,
    /// Makes mip levels, for a texture and a `max_side`.
    workshop: Workshop<(TextureKey, u32), Vec<RgbaImage>>,
    space: Quadtree,
    /// Larger textures lose their top levels.
    max_side: u32,
    pub linear: Texture,
    pub srgb: Texture,
}

impl Textures {
    pub fn new(gpu: &Gpu) -> Self {
        let [linear, srgb] = array(gpu, 1, 1);
        let (entries, fingerprints) = Default::default();
        let max_side = 1 << gpu.limits.max_texture_dimension_2d.min(1 << 14).ilog2();
        Self {
            entries,
            fingerprints,
            has_unplaced: false,
            waiting: Vec::new(),
            workshop: Workshop::new(|levels| levels.iter().map(|level| level.len() as u64).sum()),
            space: Quadtree::new(ADDRESSABLE_SIDE),
            max_side,
            linear,
            srgb,
        }
    }

    /// Follows images that the scene added or removed.
    pub fn track(&mut self, scene: &Scene, changed: &[ImageId]) {
        for &id in changed {
            match scene.image(id) {
                Some(image) => self.fingerprints.insert(id, prepare::image_fingerprint(image)),
                None => self.fingerprints.remove(&id),
            };
        }
    }

    pub fn acquire(&mut self, scene: &Scene, id: ImageId, srgb: bool, cutoff: Option<f32>) -> Option<TextureKey> {
        let image = scene.shared_image(id)?;
        let key = TextureKey { fingerprint: *self.fingerprints.get(&id)?, srgb, cutoff: cutoff.map(f32::to_bits) };
        let entry = self.entries.entry(key).or_insert_with(|| {
            self.has_unplaced = true;
            self.waiting.push(key);
            Entry { image: image.clone(), users: 0, square: None, is_written: false }
        });
        entry.users += 1;
        Some(key)
    }

    pub fn release(&mut self, key: TextureKey) {
        let std::collections::hash_map::Entry::Occupied(mut entry) = self.entries.entry(key) else { return };
        entry.get_mut().users -= 1;
        if entry.get().users == 0 {
            let Entry { square, is_written, .. } = entry.remove();
            square.into_iter().for_each(|square| self.space.free(square));
            if !is_written {
                self.waiting.retain(|&waiting| waiting != key);
            }
        }
    }

    pub fn placement(&self, key: TextureKey) -> Option<Placement> {
        let entry = self.entries.get(&key)?;
        let square = entry.square?;
        let layer_area = u64::from(self.linear.size().x).pow(2);
        let corner = Square { offset: square.offset % layer_area, ..square }.corner();
        Some(Placement { layer: (square.offset / layer_area) as u32, corner, size: entry.size(self.max_side) })
    }

    pub fn is_written(&self, key: TextureKey) -> bool {
        self.entries[&key].is_written
    }

    pub fn any_waits(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Places new textures, which then wait for [`Self::take_in`]. Returns whether the old ones moved too.
    pub fn arrange(&mut self, gpu: &mut Gpu, memory_bytes: u64, notes: &mut Vec<String>) -> Result<bool> {
        if !std::mem::take(&mut self.has_unplaced) {
            return Ok(false);
        }
        let shrank = self.shrink_to_fit(memory_bytes);
        if shrank {
            notes.push(format!(
                "the textures exceed textures.memory_mb: those over {} texels lose their top levels",
                self.max_side
            ));
        }
        self.place();
        let moved = self.make_room(gpu)? || shrank;
        if moved {
            // These are on show, so they cannot wait.
            let written: Vec<_> = self.entries.keys().copied().filter(|&key| self.is_written(key)).collect();
            self.write_now(gpu, &written);
        }
        Ok(moved)
    }

    /// Uploads the waiting textures that are `urgent`, however long that takes.
    pub fn hurry(&mut self, gpu: &mut Gpu, urgent: impl Fn(TextureKey) -> bool) {
        let keys: Vec<_> = self.waiting.extract_if(.., |key| urgent(*key)).collect();
        self.write_now(gpu, &keys);
    }

    /// Uploads the waiting textures that are ready and allowed.
    pub fn take_in(&mut self, gpu: &mut Gpu, allowance: &mut Allowance) {
        let texels: u64 = self.waiting.iter().map(|key| self.entries[key].image.pixels.len() as u64 / 4).sum();
        let jobs: Vec<_> = self.waiting.iter().map(|&key| ((key, self.max_side), self.mips_job(key))).collect();
        for ((key, _), levels) in self.workshop.collect(jobs, texels <= QUICK_TEXELS, allowance) {
            self.write(gpu, key, &levels);
        }
        self.waiting.retain(|key| !self.entries[key].is_written);
    }

    fn mips_job(&self, key: TextureKey) -> impl FnOnce() -> Vec<RgbaImage> + Send + use<> {
        let (image, max_side) = (self.entries[&key].image.clone(), self.max_side);
        move || prepare::mips(&image.pixels, key.srgb, key.cutoff.map(f32::from_bits), max_side)
    }

    fn write_now(&mut self, gpu: &mut Gpu, keys: &[TextureKey]) {
        for batch in keys.chunks(UPLOAD_BATCH) {
            let mips: Vec<_> = batch.par_iter().map(|&key| self.mips_job(key)()).collect();
            batch.iter().zip(mips).for_each(|(&key, levels)| self.write(gpu, key, &levels));
        }
    }

    fn shrink_to_fit(&mut self, memory_bytes: u64) -> bool {
        // Four bytes a texel, and a third more for the mip levels.
        let bytes = |side| {
            self.entries.values().map(|entry| u64::from(entry.size(side).max_element()).pow(2) * 16 / 3).sum::<u64>()
        };
        let mut sides = std::iter::successors(Some(self.max_side), |side| (*side > 1).then_some(side / 2));
        let side = sides.find(|&side| bytes(side) <= memory_bytes).unwrap_or(1);
        let shrank = std::mem::replace(&mut self.max_side, side) != side;
        if shrank {
            self.space = Quadtree::new(ADDRESSABLE_SIDE);
            self.entries.values_mut().for_each(|entry| entry.square = None);
        }
        shrank
    }

    /// Finds squares for the textures that have none, largest first.
    fn place(&mut self) {
        let mut unplaced: Vec<_> = self.entries.iter_mut().filter(|(_, entry)| entry.square.is_none()).collect();
        unplaced.sort_by_key(|(key, entry)| (std::cmp::Reverse(entry.size(self.max_side).max_element()), **key));
        for (_, entry) in unplaced {
            entry.square = self.space.allocate(entry.size(self.max_side).max_element());
        }
    }

    /// Grows the array. Returns whether its layers changed size, which loses what they held.
    fn make_room(&mut self, gpu: &mut Gpu) -> Result<bool> {
        let (area, max_layers) = (self.space.end(), gpu.limits.max_texture_array_layers);
        let side_for = |area: u64| ((area as f64).sqrt().ceil() as u32).next_power_of_two();
        let largest = self.entries.values().filter_map(|entry| entry.square).map(|square| square.side).max();
        let old = self.linear.raw().clone();
        let side = (largest.unwrap_or(1).max(old.width()))
            .max(side_for(area).min(USUAL_LAYER_SIDE))
            .max(side_for(area.div_ceil(max_layers.into())));
        Error::unless_within("texels across a texture", side.into(), gpu.limits.max_texture_dimension_2d.into())?;
        let layers = area.div_ceil(u64::from(side).pow(2)) as u32;
        if side != old.width() {
            [self.linear, self.srgb] = array(gpu, side, layers);
            return Ok(true);
        }
        if layers > old.depth_or_array_layers() {
            [self.linear, self.srgb] = array(gpu, side, (layers + layers / 4).min(max_layers));
            gpu.copy_now(|encoder| {
                for mip_level in 0..old.mip_level_count() {
                    let [from, to] =
                        [&old, self.linear.raw()].map(|texture| level_of(texture, mip_level, Default::default()));
                    encoder.copy_texture_to_texture(from, to, old.size().mip_level_size(mip_level, old.dimension()));
                }
            });
        }
        Ok(false)
    }

    fn write(&mut self, gpu: &mut Gpu, key: TextureKey, levels: &[RgbaImage]) {
        self.entries.entry(key).and_modify(|entry| entry.is_written = true);
        let Some(Placement { layer, corner, .. }) = self.placement(key) else { return };
        for (pixels, level) in levels.iter().zip(0..) {
            let origin = wgpu::Origin3d { x: corner.x >> level, y: corner.y >> level, z: layer };
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * pixels.width()), ..Default::default() };
            let size = wgpu::Extent3d { width: pixels.width(), height: pixels.height(), depth_or_array_layers: 1 };
            gpu.queue.write_texture(level_of(self.linear.raw(), level, origin), pixels, layout, size);
            gpu.work.upload_bytes += pixels.len() as u64;
        }
    }
}

fn level_of(texture: &wgpu::Texture, mip_level: u32, origin: wgpu::Origin3d) -> wgpu::TexelCopyTextureInfo<'_> {
    wgpu::TexelCopyTextureInfo { mip_level, origin, ..texture.as_image_copy() }
}

/// A new array, seen as linear and as sRGB.
fn array(gpu: &Gpu, side: u32, layers: u32) -> [Texture; 2] {
    let texture = gpu.resources.new_texture(&wgpu::TextureDescriptor {
        size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: layers.max(1) },
        mip_level_count: side.ilog2() + 1,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::COPY_DST,
        view_formats: &[TextureFormat::Rgba8UnormSrgb],
        ..texture_2d("material textures", UVec2::ONE, TextureFormat::Rgba8Unorm)
    });
    [TextureFormat::Rgba8Unorm, TextureFormat::Rgba8UnormSrgb].map(|format| {
        let dimension = Some(wgpu::TextureViewDimension::D2Array);
        texture.with_view(&wgpu::TextureViewDescriptor { format: Some(format), dimension, ..Default::default() })
    })
}
