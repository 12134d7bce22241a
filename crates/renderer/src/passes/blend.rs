//! Blended surfaces, lit by the same lists, shadows and BRDF as opaque ones.

use super::cull::DrawList;
use super::gbuffer::{GBuffer, material_call};
use super::shade::Lighting;
use crate::frame::Frame;
use crate::gpu::{Buffer, Draw, Gpu, Raster, Shader, Targets, Texture, shader};
use crate::resident::layout::STREAM_BLENDED;
use crate::shaders::{GBUFFER, LIGHTING, MATERIAL, RECEIVERS};
use crate::shadows::Shadows;

pub static SHADER: Shader = shader!("blend.wgsl", GBUFFER, MATERIAL, LIGHTING, RECEIVERS);

fn targets<'a>(colors: &'a [Option<&'a wgpu::TextureView>], gbuffer: &'a GBuffer) -> Targets<'a> {
    Targets { colors, depth: Some(&gbuffer.depth.view), clear: false, read_only_depth: true }
}

/// Marks the suns' pages that blended surfaces need, and returns each tile's span of their depths.
pub fn survey(
    gpu: &mut Gpu,
    frame: &Frame,
    list: &DrawList,
    gbuffer: &GBuffer,
    shadows: &Shadows,
    seen: &Buffer,
) -> Buffer {
    gpu.section("blend");
    let depths = gpu.resources.buffer("blended depths", 8 * u64::from(frame.view.uniform.tiles.element_product()));
    gpu.clear(&depths, None);
    let call = material_call(&SHADER, frame, list, &[STREAM_BLENDED]).with(gbuffer).with(shadows);
    let call = call.bind("seen", seen).bind("blended_depths", &depths);
    let raster = Raster::new("position_only", Some("survey"));
    gpu.render(&targets(&[], gbuffer), &[Draw { call, raster, geometry: list.geometry(STREAM_BLENDED) }]);
    depths
}

pub fn draw(gpu: &mut Gpu, list: &DrawList, gbuffer: &GBuffer, lighting: &Lighting, hdr: &Texture) {
    gpu.section("blend");
    let call = material_call(&SHADER, lighting.frame, list, &[STREAM_BLENDED]).with(lighting);
    let raster =
        Raster { blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING), ..Raster::new("vertex", Some("blend")) };
    gpu.render(
        &targets(&[Some(&hdr.view)], gbuffer),
        &[Draw { call, raster, geometry: list.geometry(STREAM_BLENDED) }],
    );
}
