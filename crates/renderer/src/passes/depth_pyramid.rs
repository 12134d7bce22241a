//! Summaries of the depth buffer: a pyramid for occlusion culling, and each tile's spans for light binning.

use super::gbuffer::GBuffer;
use crate::gpu::{Buffer, Call, Gpu, Shader, shader};
use crate::shaders::{GBUFFER, VISIBILITY};
use crate::view::View;

pub static SHADER: Shader = shader!("depth_pyramid.wgsl", GBUFFER, VISIBILITY);

/// The farthest depth of each tile, and of ever larger squares of tiles.
pub struct DepthPyramid {
    pub levels: Buffer,
}

pub fn run(gpu: &mut Gpu, view: &View, gbuffer: &GBuffer) -> DepthPyramid {
    gpu.section("depth pyramid");
    let tiles = view.uniform.tiles;
    let level_count = tiles.max_element().next_power_of_two().ilog2() + 1;
    let levels = gpu.resources.buffer("depth pyramid", 4 * u64::from(tiles.element_product() * level_count));
    let call = Call::new(&SHADER).with(view).with(gbuffer).bind("levels", &levels);
    gpu.dispatch_pixels(&call, "first_level", tiles);
    gpu.dispatch(&call, "upper_levels", [1, 1]);
    DepthPyramid { levels }
}

/// Two spans of depth for each tile, which hold all its opaque surfaces.
pub fn spans(gpu: &mut Gpu, view: &View, gbuffer: &GBuffer) -> Buffer {
    let spans = gpu.resources.buffer("tile depths", 16 * u64::from(view.uniform.tiles.element_product()));
    let call = Call::new(&SHADER).with(view).with(gbuffer).bind("tile_depths", &spans);
    gpu.dispatch_pixels(&call, "depth_spans", view.uniform.tiles);
    spans
}
