//! Rasterises a phase's small triangles in compute, where the device has 64-bit atomics.

use super::cull::{self, DrawList};
use crate::frame::Frame;
use crate::gpu::{Bindings, Buffer, Call, Gpu, Shader, shader};
use crate::resident::layout::STREAM_MASKED;
use crate::settings::Profile;
use crate::shaders::{MATERIAL, VISIBILITY};

pub static SHADER: Shader = shader!("raster_small.wgsl", MATERIAL, VISIBILITY);

pub const FEATURES: wgpu::Features = wgpu::Features::SHADER_INT64.union(wgpu::Features::SHADER_INT64_ATOMIC_MIN_MAX);

/// The nearest small triangle at each pixel.
pub struct SmallCoverage {
    /// All zeros between phases: resolving a pixel clears it.
    nearest: Buffer,
    touched_tiles: Buffer,
    pub tile_count: u32,
}

impl Bindings for SmallCoverage {
    fn bind_to<'a>(&'a self, call: Call<'a>) -> Call<'a> {
        call.bind("nearest", &self.nearest).bind("touched_tiles", &self.touched_tiles)
    }
}

fn nearest_bytes(frame: &Frame) -> u64 {
    8 * frame.view.size.as_u64vec2().element_product()
}

pub fn is_available(gpu: &Gpu, frame: &Frame) -> bool {
    frame.settings.raster.compute
        && !super::tally::is_wanted(frame.settings)
        && frame.settings.profile == Profile::Desktop
        && gpu.device.features().contains(FEATURES)
        && nearest_bytes(frame) <= gpu.binding_limit()
}

pub fn run(gpu: &mut Gpu, frame: &Frame, list: &DrawList) -> Option<SmallCoverage> {
    if !is_available(gpu, frame) {
        return None;
    }
    gpu.section("small triangles");
    let tile_count = frame.view.size.map(|side| side.div_ceil(cull::RESOLVE_TILE)).element_product();
    let coverage = SmallCoverage {
        nearest: gpu.resources.buffer("nearest small triangles", nearest_bytes(frame)),
        touched_tiles: gpu.resources.buffer("touched tiles", 4 * u64::from(tile_count)),
        tile_count,
    };
    gpu.clear(&coverage.touched_tiles, None);
    let call = Call::new(&SHADER).with(frame.scene).with(frame.view).with(list).with(&coverage);
    let call = call.constant("ANY_CUTOUTS", frame.scene.has_stream(STREAM_MASKED));
    gpu.dispatch_indirect(&call, "raster_small", &list.draws, 0);
    Some(coverage)
}
