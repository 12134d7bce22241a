//! Records each pixel's level of detail, or counts the triangles that cover it, for a debug view.

use wgpu::{BlendComponent, BlendFactor, BlendState, CompareFunction};

use super::cull::DrawList;
use super::gbuffer::GBuffer;
use crate::frame::Frame;
use crate::gpu::{Call, Draw, Gpu, Raster, Shader, Targets, shader};
use crate::resident::layout::{STREAM_MASKED, STREAM_PLAIN, STREAM_TEXTURED};
use crate::settings::{DebugView, Settings};
use crate::shaders::MATERIAL;

pub static SHADER: Shader = shader!("tally.wgsl", MATERIAL);

const ADD: BlendComponent = BlendComponent { dst_factor: BlendFactor::One, ..BlendComponent::REPLACE };

/// While it is, every triangle goes through the rasteriser, so that both draws agree on depth.
pub fn is_wanted(settings: &Settings) -> bool {
    matches!(settings.debug_view, DebugView::Lod | DebugView::Overdraw)
}

/// Follows the G-buffer's draw of the same list. Does nothing unless the G-buffer has a tally.
pub fn draw(gpu: &mut Gpu, frame: &Frame, list: &DrawList, gbuffer: &GBuffer, clear: bool) {
    let Some(tally) = &gbuffer.tally else { return };
    gpu.section("debug view");
    let raster = if frame.settings.debug_view == DebugView::Lod {
        Raster { depth_compare: CompareFunction::Equal, ..Raster::new("vertex", Some("level_of_detail")) }
    } else {
        let blend = Some(BlendState { color: ADD, alpha: ADD });
        Raster { depth_compare: CompareFunction::Always, blend, ..Raster::new("vertex", Some("one_more")) }
    };
    let call = Call::new(&SHADER).with(frame.scene).with(frame.view).with(list);
    let draws = [STREAM_PLAIN, STREAM_TEXTURED, STREAM_MASKED].map(|stream| Draw {
        call: call.clone(),
        raster: raster.clone(),
        geometry: list.geometry(stream),
    });
    gpu.render(
        &Targets { colors: &[Some(&tally.view)], depth: Some(&gbuffer.depth.view), clear, read_only_depth: true },
        &draws,
    );
}
