//! Lists the point and spot lights of each screen tile, and marks the shadow faces that have a receiver.

use super::depth_pyramid::{self, DepthPyramid};
use super::gbuffer::GBuffer;
use crate::frame::Frame;
use crate::gpu::{Bindings, Buffer, Call, Gpu, Shader, shader, shared};
use crate::resident::layout::Light;
use crate::shaders::{LIGHT_LISTS, SHADOW_MAPS, VISIBILITY};

shared! {
    pub static TYPES;
    /// Tiles along the side of a bin.
    pub const BIN_TILES: u32 = 8;
    /// The words of a tile's list, its count included.
    pub const TILE_WORDS: u32 = 32;
    /// The lists' parameters.
    pub struct Binning {
        light_count: u32,
        /// In each bin's mask, and in the summary of that.
        words: u32,
        summary_words: u32,
        is_on: u32,
        occlusion: u32,
        any_blended: u32,
    }
}

pub static SHADER: Shader = shader!("bin_lights.wgsl", LIGHT_LISTS, SHADOW_MAPS, VISIBILITY);

/// What `shaders/light_lists.wgsl` reads.
#[derive(Clone)]
pub struct LightLists {
    pub binning: Binning,
    pub lights: Buffer,
    pub bin_masks: Buffer,
    pub tile_lists: Buffer,
}

impl Bindings for LightLists {
    fn bind_to<'a>(&'a self, call: Call<'a>) -> Call<'a> {
        call.uniform("binning", &self.binning)
            .bind("lights", &self.lights)
            .bind("bin_masks", &self.bin_masks)
            .bind("tile_lists", &self.tile_lists)
    }
}

/// The surfaces that lights are wanted for.
pub struct Receivers<'a> {
    pub gbuffer: &'a GBuffer,
    pub pyramid: Option<&'a DepthPyramid>,
    pub blended_depths: Option<&'a Buffer>,
}

pub fn run(gpu: &mut Gpu, frame: &Frame, receivers: &Receivers, seen: &Buffer) -> LightLists {
    gpu.section("bin lights");
    let scene_lights = &frame.scene.lights.rows;
    let light_count = scene_lights.rows().len() as u32;
    let binning = Binning {
        light_count,
        words: light_count.div_ceil(32),
        summary_words: light_count.div_ceil(32 * 32),
        is_on: frame.settings.lights.binning.into(),
        occlusion: receivers.pyramid.is_some().into(),
        any_blended: receivers.blended_depths.is_some().into(),
    };
    let (tiles, word_room) = (frame.view.uniform.tiles, u64::from(binning.words.next_power_of_two()));
    let bins = (tiles + BIN_TILES - 1) / BIN_TILES;
    let lists = LightLists {
        binning,
        lights: gpu.resources.buffer("placed lights", 32 * word_room * size_of::<Light>() as u64),
        bin_masks: gpu
            .resources
            .buffer("bin masks", 4 * (word_room + word_room.div_ceil(32)) * u64::from(bins.element_product())),
        tile_lists: gpu.resources.buffer("tile lists", 4 * u64::from(TILE_WORDS * tiles.element_product())),
    };
    if frame.scene.local_light_count() == 0 {
        return lists;
    }
    let in_view = gpu.resources.buffer("lights in view", 4 * word_room);
    gpu.clear(&in_view, None);
    let tile_depths = depth_pyramid::spans(gpu, frame.view, receivers.gbuffer);
    let call = Call::new(&SHADER)
        .with(frame.view)
        .with(&lists)
        .bind("scene_lights", scene_lights.buffer())
        .bind("pyramid", receivers.pyramid.map_or(frame.unused, |pyramid| &pyramid.levels))
        .bind("tile_depths", &tile_depths)
        .bind("blended_depths", receivers.blended_depths.unwrap_or(frame.unused))
        .bind("placed_lights", &lists.lights)
        .bind("lights_in_view", &in_view)
        .bind("new_bin_masks", &lists.bin_masks)
        .bind("new_tile_lists", &lists.tile_lists)
        .bind("seen", seen);
    gpu.dispatch(&call, "place_lights", [light_count.div_ceil(64), 1]);
    gpu.dispatch(&call, "fill_bins", bins);
    gpu.dispatch(&call, "fill_tiles", bins);
    lists
}
