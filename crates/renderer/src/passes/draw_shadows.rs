//! Draws every job of one layer of the atlas: one draw to clear, one for opaque casters and one for cut-out ones.

use wgpu::vertex_attr_array;

use super::cull_casters::CasterTriangles;
use super::schedule_shadows::ShadowPlan;
use crate::frame::Frame;
use crate::gpu::{Call, Draw, Gpu, Raster, Shader, Targets, Texture, shader};
use crate::resident::Layer;
use crate::resident::layout::{STREAM_BLENDED, STREAM_MASKED};
use crate::shaders::{SHADOW_MAPS, TEXTURES};
use crate::shadows::Shadows;

pub static SHADER: Shader = shader!("draw_shadows.wgsl", SHADOW_MAPS, TEXTURES);

const OPAQUE_VERTEX: &[wgpu::VertexAttribute] = &vertex_attr_array![0 => Float32x3];
const CUTOUT_VERTEX: &[wgpu::VertexAttribute] = &vertex_attr_array![0 => Float32x4, 1 => Float32x4];

/// A bilinear comparison reads texels up to one away, so a caster is pushed back by about its slope over one.
/// Rasterisers take the steeper axis's slope, which on a diagonal is too little.
const BIAS: wgpu::DepthBiasState = wgpu::DepthBiasState { constant: -16, slope_scale: -1.3, clamp: 0.0 };

pub fn run(
    gpu: &mut Gpu,
    frame: &Frame,
    shadows: &Shadows,
    plan: &ShadowPlan,
    triangles: &CasterTriangles,
    (layer, atlas): (Layer, &Texture),
) {
    gpu.section("draw shadows");
    let call = Call::new(&SHADER).with(frame.scene).with(shadows).bind("jobs", &plan.jobs);
    let clear = Raster::new(if layer == Layer::Still { "clear_tile" } else { "clear_blocks" }, None);
    let clear = Raster { depth_compare: wgpu::CompareFunction::Always, ..clear };
    let opaque = Raster { attributes: OPAQUE_VERTEX, depth_bias: BIAS, ..Raster::new("opaque", None) };
    let cutout = Raster { attributes: CUTOUT_VERTEX, depth_bias: BIAS, ..Raster::new("cutout_vertex", Some("cutout")) };

    let mut draws = vec![(clear, plan.clearing(layer)), (opaque, triangles.opaque())];
    if frame.scene.has_stream(STREAM_MASKED) || frame.scene.has_stream(STREAM_BLENDED) {
        draws.push((cutout, triangles.cutout()));
    }
    let draws: Vec<_> =
        draws.into_iter().map(|(raster, geometry)| Draw { call: call.clone(), raster, geometry }).collect();
    gpu.render(&Targets { depth: Some(&atlas.view), ..Targets::default() }, &draws);
}
