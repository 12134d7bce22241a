//! One frame, from the resident scene to the picture. Passes never call each other: this is their order.

use crate::environment::Environment;
use crate::error::Result;
use crate::feedback::{Feedback, Report};
use crate::film::is_anti_aliased;
use crate::gpu::{Buffer, Gpu, Texture};
use crate::passes::bin_lights::Receivers;
use crate::passes::blend_order::BlendOrder;
use crate::passes::cull::{Phase, VisibilityHistory};
use crate::passes::depth_pyramid::DepthPyramid;
use crate::passes::exposure::White;
use crate::passes::gbuffer::GBuffer;
use crate::passes::shade::Lighting;
use crate::passes::*;
use crate::resident::layout::STREAM_BLENDED;
use crate::resident::{GpuScene, Layer, Step};
use crate::settings::Settings;
use crate::shadows::Shadows;
use crate::view::View;

/// What every pass may read.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub settings: &'a Settings,
    pub scene: &'a GpuScene,
    pub view: &'a View,
    pub environment: &'a Environment,
    pub white: &'a White,
    pub step: Step,
    /// Bound where a shader declares an input that this frame does not use.
    pub unused: &'a Buffer,
}

impl Frame<'_> {
    /// Whether it will be blended with the frames before it.
    pub fn is_temporal(&self) -> bool {
        is_anti_aliased(self.settings) && self.step != Step::Settled
    }
}

/// What a camera carries from one frame to the next.
pub struct History {
    pub visibility: VisibilityHistory,
    pub blend_order: BlendOrder,
}

/// The scene's light, before any post-processing.
#[derive(Clone)]
pub struct Radiance {
    pub gbuffer: GBuffer,
    pub hdr: Texture,
    /// What to show in place of the picture.
    pub debug_view: Option<Texture>,
}

pub fn radiance(
    gpu: &mut Gpu,
    frame: &Frame,
    history: &mut History,
    shadows: &Shadows,
    feedback: &mut Feedback,
) -> Result<Radiance> {
    history.visibility.fit(gpu, frame);
    let (gbuffer, pyramid) = opaque_surfaces(gpu, frame, &history.visibility, feedback);
    let blended = if frame.scene.has_stream(STREAM_BLENDED) {
        history.blend_order.update(gpu, frame)?;
        Some(cull::run(
            gpu,
            frame,
            Phase::Blended(pyramid.as_ref(), &history.blend_order),
            &history.visibility,
            feedback,
        ))
    } else {
        None
    };

    let seen = shadows.new_seen(gpu);
    let blended_depths = blended.as_ref().map(|list| blend::survey(gpu, frame, list, &gbuffer, shadows, &seen));
    let receivers = Receivers { gbuffer: &gbuffer, pyramid: pyramid.as_ref(), blended_depths: blended_depths.as_ref() };
    let lists = bin_lights::run(gpu, frame, &receivers, &seen);
    mark_pages::run(gpu, frame, &gbuffer, shadows, &seen);
    update_shadows(gpu, frame, shadows, &seen, feedback);
    let opaque_lists = judge_tiles::run(gpu, frame, &gbuffer, &lists, shadows, &seen);
    feedback.record(gpu, Report::Seen, &seen);

    let ambient = ambient::run(gpu, frame, &gbuffer);
    let lighting = Lighting { frame, lists: &lists, shadows, ambient: &ambient };
    let hdr = shade::run(gpu, &gbuffer, &Lighting { lists: &opaque_lists, ..lighting });
    if let Some(list) = &blended {
        blend::draw(gpu, list, &gbuffer, &lighting, &hdr);
    }
    let debug_view = debug_view::run(gpu, &gbuffer, &lighting);
    Ok(Radiance { gbuffer, hdr, debug_view })
}

/// Draws what was visible in the last frame, then whatever else that does not hide.
fn opaque_surfaces(
    gpu: &mut Gpu,
    frame: &Frame,
    history: &VisibilityHistory,
    feedback: &mut Feedback,
) -> (GBuffer, Option<DepthPyramid>) {
    let gbuffer = GBuffer::new(gpu, frame);
    let pyramid = if frame.settings.cull.occlusion {
        let early = cull::run(gpu, frame, Phase::Early, history, feedback);
        let small = raster_small::run(gpu, frame, &early);
        gbuffer::draw(gpu, frame, &early, small.as_ref(), &gbuffer, true);
        tally::draw(gpu, frame, &early, &gbuffer, true);
        Some(depth_pyramid::run(gpu, frame.view, &gbuffer))
    } else {
        history.forget(gpu);
        None
    };
    let late = cull::run(gpu, frame, Phase::Late(pyramid.as_ref()), history, feedback);
    let small = raster_small::run(gpu, frame, &late);
    gbuffer::draw(gpu, frame, &late, small.as_ref(), &gbuffer, pyramid.is_none());
    tally::draw(gpu, frame, &late, &gbuffer, pyramid.is_none());
    (gbuffer, pyramid)
}

/// Redraws the faces that are seen and out of date: still casters into one layer, movers into the other.
fn update_shadows(gpu: &mut Gpu, frame: &Frame, shadows: &Shadows, seen: &Buffer, feedback: &mut Feedback) {
    if !frame.settings.shadows.enable || !shadows.are_in_use() {
        return;
    }
    let movers = shadows.atlas.movers.as_ref().filter(|_| !frame.scene.instances.cells.range(Layer::Movers).is_empty());
    let layers = [Some((Layer::Still, &shadows.atlas.still)), movers.map(|atlas| (Layer::Movers, atlas))];
    feedback.plan_shadow_rounds(frame.scene, shadows);
    for round in 0..feedback.shadow_rounds() {
        let plan = schedule_shadows::run(gpu, frame, shadows, seen, round, feedback);
        for (layer, atlas) in layers.into_iter().flatten() {
            let triangles = cull_casters::run(gpu, frame, shadows, &plan, layer, feedback);
            draw_shadows::run(gpu, frame, shadows, &plan, &triangles, (layer, atlas));
        }
        bound_shadows::run(gpu, shadows, &plan);
    }
}
