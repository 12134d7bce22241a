//! Shows one ingredient of the frame in place of the picture.

use super::gbuffer::GBuffer;
use super::shade::Lighting;
use crate::gpu::{Call, Draw, Gpu, Shader, Targets, Texture, shader, shared};
use crate::settings::DebugView;
use crate::shaders::{AMBIENT, COLOR, FULLSCREEN, GBUFFER, LIGHT_LISTS, SHADOW_MAPS};

pub static SHADER: Shader =
    shader!("debug_view.wgsl", TYPES, FULLSCREEN, COLOR, GBUFFER, AMBIENT, LIGHT_LISTS, SHADOW_MAPS);

shared! {
    static TYPES;
    pub const SHOW_BASE_COLOR: u32 = DebugView::BaseColor as u32;
    pub const SHOW_NORMAL: u32 = DebugView::Normal as u32;
    pub const SHOW_ROUGHNESS: u32 = DebugView::Roughness as u32;
    pub const SHOW_METALLIC: u32 = DebugView::Metallic as u32;
    pub const SHOW_OCCLUSION: u32 = DebugView::Occlusion as u32;
    pub const SHOW_EMISSION: u32 = DebugView::Emission as u32;
    pub const SHOW_DEPTH: u32 = DebugView::Depth as u32;
    pub const SHOW_LIGHTS: u32 = DebugView::Lights as u32;
    pub const SHOW_CASCADES: u32 = DebugView::Cascades as u32;
    pub const SHOW_LOD: u32 = DebugView::Lod as u32;
    pub const SHOW_OVERDRAW: u32 = DebugView::Overdraw as u32;
}

/// Returns a picture like the tone map's, if the settings ask for a debug view.
pub fn run(gpu: &mut Gpu, gbuffer: &GBuffer, lighting: &Lighting) -> Option<Texture> {
    let Lighting { frame, lists, shadows, ambient } = *lighting;
    if frame.settings.debug_view == DebugView::Off {
        return None;
    }
    gpu.section("debug view");
    let no_tally = gpu.resources.texture("no tally", glam::UVec2::ONE, wgpu::TextureFormat::R16Float);
    let call = Call::new(&SHADER)
        .constant("SHOWN", frame.settings.debug_view as u32)
        .constant("ANY_LOCAL_LIGHTS", frame.scene.local_light_count() > 0)
        .with(frame.view)
        .with(gbuffer)
        .with(lists)
        .with(shadows)
        .with(ambient)
        .bind("tally", gbuffer.tally.as_ref().unwrap_or(&no_tally));
    let picture = gpu.resources.texture("picture", frame.view.size, wgpu::TextureFormat::Rgba8Unorm);
    gpu.render(
        &Targets { colors: &[Some(&picture.view)], clear: true, ..Targets::default() },
        &[Draw::fullscreen(call, "show")],
    );
    Some(picture)
}
