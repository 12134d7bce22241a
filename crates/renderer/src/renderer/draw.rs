//! Real-time and settled frames.

use std::sync::Arc;

use lamplighter_scene::{Camera, Revision, Scene};

use super::Renderer;
use crate::error::{Error, Result};
use crate::frame::{self, Frame, History, Radiance};
use crate::passes::blend_order::BlendOrder;
use crate::passes::cull::VisibilityHistory;
use crate::passes::{deform, tonemap};
use crate::resident::{self, GpuScene, Step};
use crate::shadows::{ShadowInputs, Shadows};
use crate::statistics::Counters;
use crate::view::{self, Sample, View};
use crate::viewers::Viewers;
use crate::viewport::{Contents, Drawn, Viewport};

/// The most pixels in a viewport: 8K and a bit.
const MAX_PIXELS: u64 = 1 << 26;
/// How often a settled frame is drawn again, with longer lists or more shadows, before giving up.
const MAX_ATTEMPTS: u32 = 64;

impl Renderer {
    /// Draws the next real-time frame, `dt` seconds after the last, and returns without waiting for it.
    ///
    /// Move the scene first, for example with [`Scene::set_time`]. For a second camera in the same frame, pass 0.
    pub fn draw(&mut self, scene: &mut Scene, viewport: &mut Viewport, camera: &Camera, dt: f32) -> Result<()> {
        let step = Step::RealTime(if dt.is_finite() { dt.max(0.0) } else { 0.0 });
        self.with_contents(viewport, camera, |renderer, viewport, contents| {
            renderer.feedback.keep_pace(&renderer.gpu)?;
            let view = renderer.prepare(scene, viewport, contents, camera, step)?;
            let radiance = renderer.radiance(&view, contents, step)?;
            renderer.finish(view, radiance, contents);
            Ok(())
        })
    }

    /// Draws a settled frame: a pure function of the scene, the settings, the camera and the size.
    ///
    /// It has no budget, lag or fade, and owes nothing to earlier frames. It waits for the GPU.
    pub fn draw_settled(&mut self, scene: &mut Scene, viewport: &mut Viewport, camera: &Camera) -> Result<()> {
        self.with_contents(viewport, camera, |renderer, viewport, contents| {
            renderer.feedback.collect(&renderer.gpu, 0)?;
            (renderer.viewers, contents.previous_camera) = (Viewers::default(), None);
            let view = renderer.prepare(scene, viewport, contents, camera, Step::Settled)?;
            let radiance = renderer.complete_radiance(&view, contents)?;
            renderer.finish(view, radiance, contents);
            renderer.feedback.collect(&renderer.gpu, 0)
        })
    }

    /// Sets the scene's time and draws a settled frame of a sequence, from the camera that `camera` picks.
    pub fn draw_settled_at(
        &mut self,
        scene: &mut Scene,
        viewport: &mut Viewport,
        time: f64,
        camera: impl Fn(&Scene) -> Camera,
    ) -> Result<()> {
        scene.set_time(time);
        let camera = camera(scene);
        self.draw_settled(scene, viewport, &camera)
    }

    /// Checks the request, and runs `draw` on the viewport's contents with the device's errors caught.
    fn with_contents(
        &mut self,
        viewport: &mut Viewport,
        camera: &Camera,
        draw: impl FnOnce(&mut Self, &Viewport, &mut Contents) -> Result<()>,
    ) -> Result<()> {
        let size = viewport.size();
        if size.min_element() == 0 {
            return Ok(());
        }
        view::validate(camera)?;
        Error::unless_within(
            "pixels across the picture",
            size.max_element().into(),
            self.gpu.limits.max_texture_dimension_2d.into(),
        )?;
        Error::unless_within("pixels in the picture", size.as_u64vec2().element_product(), MAX_PIXELS)?;
        self.watch.clone().guard(|| {
            let ours = viewport.contents.take().filter(|contents| Arc::ptr_eq(&contents.renderer, &self.identity));
            let mut contents = ours.unwrap_or_else(|| self.new_contents());
            // The last frame's textures go back to the pool, for this one to use.
            contents.drawn = None;
            let result = draw(self, viewport, &mut contents);
            if result.is_err() {
                // Some changes may have been taken and not applied.
                self.revision = Revision::default();
            }
            viewport.contents = Some(contents);
            result
        })
    }

    fn new_contents(&self) -> Contents {
        let history =
            History { visibility: VisibilityHistory::new(&self.gpu), blend_order: BlendOrder::new(&self.gpu) };
        Contents { renderer: self.identity.clone(), history, previous_camera: None, drawn: None }
    }

    /// Brings the resident scene and the shadow maps up to date for this camera.
    fn prepare(
        &mut self,
        scene: &mut Scene,
        viewport: &Viewport,
        contents: &mut Contents,
        camera: &Camera,
        step: Step,
    ) -> Result<View> {
        let Self { gpu, settings, resident, shadows, feedback, .. } = self;
        gpu.begin_frame();
        gpu.section("sync");
        let mut changes = scene.take_changes(&mut self.revision);
        if changes.everything {
            changes = resident::everything_in(scene);
            (*resident, *shadows) = (GpuScene::new(gpu), Shadows::new(gpu));
        }
        self.viewers.update(viewport, camera, step.seconds());
        resident.sync(gpu, scene, &changes, settings, step, &self.viewers.caster_rule(&settings.significance))?;
        feedback.size_lists_for(gpu, resident);
        feedback.take_advice(shadows, &mut resident.notes);

        let previous = contents.previous_camera.replace(*camera).unwrap_or(*camera);
        let pre_exposure =
            resident.typical_luminance().map_or(1.0, |luminance| (-luminance.log2().round() - 2.0).exp2());
        let view = View::new(gpu, camera, &previous, viewport.size(), Sample::default(), pre_exposure);
        let viewers = self.viewers.all();
        shadows.update(
            gpu,
            resident,
            &ShadowInputs { scene, changed_lights: &changes.lights, view: &view, viewers, settings, step },
        )?;
        deform::run(gpu, resident);
        Ok(view)
    }

    fn radiance(&mut self, view: &View, contents: &mut Contents, step: Step) -> Result<Radiance> {
        let frame = Frame { settings: &self.settings, scene: &self.resident, view, step, unused: &self.unused };
        frame::radiance(&mut self.gpu, &frame, &mut contents.history, &self.shadows, &mut self.feedback)
    }

    /// Draws until no list overflows and no shadow is left waiting, and leaves the last attempt's counters.
    fn complete_radiance(&mut self, view: &View, contents: &mut Contents) -> Result<Radiance> {
        for _ in 0..MAX_ATTEMPTS {
            contents.history.visibility.forget(&mut self.gpu);
            let radiance = self.radiance(view, contents, Step::Settled)?;
            self.feedback.submit_part(&mut self.gpu)?;
            let has_grown = self.feedback.take_advice(&mut self.shadows, &mut self.resident.notes);
            self.shadows.carry_on();
            if !has_grown && self.feedback.statistics.counters.shadow_views_pending == 0 {
                return Ok(radiance);
            }
        }
        Err(Error::Limit {
            what: "attempts to settle a frame",
            wanted: u64::from(MAX_ATTEMPTS) + 1,
            limit: MAX_ATTEMPTS.into(),
        })
    }

    /// Makes the picture and submits the frame.
    fn finish(&mut self, view: View, radiance: Radiance, contents: &mut Contents) {
        let picture = tonemap::run(&mut self.gpu, &radiance.hdr);
        let significance = self.shadows.local.significance.counts();
        let counters = Counters {
            lights_visible: self.shadows.sun.uniform.count.into(),
            lights_shadowed: self.shadows.sun.uniform.shadowed.into(),
            lights_managed: significance.managed.into(),
            lights_off: significance.off.into(),
            significance_flips: self.shadows.local.flips,
            gbuffer_bytes_per_pixel: radiance.gbuffer.bytes_per_pixel(),
            ..Counters::default()
        };
        self.feedback.submit(&mut self.gpu, counters);
        contents.drawn = Some(Drawn { view, radiance, picture });
    }
}
