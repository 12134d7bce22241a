//! Real-time frames, and the steps that settled ones share with them.

use std::sync::Arc;

use lamplighter_scene::{Camera, Revision, Scene};

use super::Renderer;
use crate::error::{Error, Result};
use crate::film::Film;
use crate::frame::{self, Frame, History, Radiance};
use crate::gpu::Texture;
use crate::passes::blend_order::BlendOrder;
use crate::passes::cull::VisibilityHistory;
use crate::passes::{deform, exposure, overlay};
use crate::resident::{self, GpuScene, Step};
use crate::settings::Exposure;
use crate::shadows::{ShadowInputs, Shadows};
use crate::statistics::Counters;
use crate::view::{self, View};
use crate::viewport::{Contents, Drawn, Viewport};

/// The most pixels in a viewport: 8K and a bit.
const MAX_PIXELS: u64 = 1 << 26;
/// Seconds. No interval is longer, and a clock that took an absurd step would be too coarse to tick again.
const LONGEST_STEP: f32 = 3600.0;

impl Renderer {
    /// Draws the next real-time frame, `dt` seconds after the last, and returns without waiting for it.
    ///
    /// Move the scene first, for example with [`Scene::set_time`]. For a second camera in the same frame, pass 0.
    pub fn draw(&mut self, scene: &mut Scene, viewport: &mut Viewport, camera: &Camera, dt: f32) -> Result<()> {
        let step = Step::RealTime(if dt.is_finite() { dt.clamp(0.0, LONGEST_STEP) } else { 0.0 });
        self.with_contents(viewport, camera, |renderer, viewport, contents| {
            renderer.feedback.keep_pace(&renderer.gpu)?;
            let view = renderer.prepare(scene, viewport, contents, camera, step)?;
            let mut radiance = renderer.radiance(&view, contents, step)?;
            let Self { gpu, settings, environment, .. } = renderer;
            if settings.exposure == Exposure::Auto {
                contents.film.meter(
                    gpu,
                    &view,
                    &radiance,
                    environment.metering(),
                    exposure::adaptation(step.seconds()),
                );
            }
            contents.film.anti_alias(gpu, &view, &mut radiance, settings);
            renderer.finish(view, &radiance.hdr.clone(), radiance, contents);
            Ok(())
        })
    }

    /// Checks the request, and runs `draw` on the viewport's contents with the device's errors caught.
    pub(super) fn with_contents(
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
        Contents {
            renderer: self.identity.clone(),
            generation: self.generation,
            history,
            film: Film::new(&self.gpu),
            previous_camera: None,
            drawn: None,
        }
    }

    /// Brings the resident scene and the shadow maps up to date for this camera.
    pub(super) fn prepare(
        &mut self,
        scene: &mut Scene,
        viewport: &Viewport,
        contents: &mut Contents,
        camera: &Camera,
        step: Step,
    ) -> Result<View> {
        let Self { gpu, settings, resident, shadows, environment, feedback, .. } = self;
        gpu.begin_frame();
        gpu.section("sync");
        let mut changes = scene.take_changes(&mut self.revision);
        if changes.everything {
            changes = resident::everything_in(scene);
            (*resident, *shadows) = (GpuScene::new(gpu), Shadows::new(gpu));
            self.generation += 1;
        }
        if std::mem::replace(&mut contents.generation, self.generation) != self.generation {
            contents.film.forget();
            contents.history.blend_order = BlendOrder::new(gpu);
        }
        self.viewers.update(viewport, camera, step.seconds());
        resident.sync(gpu, scene, &mut changes, settings, step, self.viewers.caster_rule(&settings.significance))?;
        feedback.size_lists_for(gpu, resident);
        feedback.take_advice(shadows, &mut resident.notes);

        let previous = contents.previous_camera.replace(*camera).unwrap_or(*camera);
        environment.update(gpu, resident, settings);
        let metering = environment.metering();
        contents.film.begin_frame(gpu, settings.exposure, &metering);
        let (sample, pre_exposure) = (contents.film.next_sample(settings), metering.pre_exposure(settings.exposure));
        let view = View::new(gpu, camera, &previous, viewport.size(), sample, pre_exposure);
        let viewers = self.viewers.all();
        shadows.update(
            gpu,
            resident,
            &ShadowInputs { scene, changed_lights: &changes.lights, view: &view, viewers, settings, step },
        )?;
        deform::run(gpu, resident);
        Ok(view)
    }

    pub(super) fn radiance(&mut self, view: &View, contents: &mut Contents, step: Step) -> Result<Radiance> {
        let frame = Frame {
            settings: &self.settings,
            scene: &self.resident,
            view,
            environment: &self.environment,
            white: &contents.film.white,
            step,
            unused: &self.unused,
        };
        frame::radiance(&mut self.gpu, &frame, &mut contents.history, &self.shadows, &mut self.feedback)
    }

    /// Makes the picture of `shown` and submits the frame.
    pub(super) fn finish(&mut self, view: View, shown: &Texture, mut radiance: Radiance, contents: &mut Contents) {
        let Self { gpu, settings, .. } = self;
        let picture = radiance.debug_view.take().unwrap_or_else(|| contents.film.develop(gpu, &view, shown, settings));
        if settings.significance.draw_debug {
            overlay::draw(gpu, &view, &radiance.gbuffer, &self.resident.lights, &self.shadows, &picture);
        }
        let significance = self.shadows.local.significance.counts();
        let counters = Counters {
            lights_visible: self.shadows.sun.uniform.count.into(),
            lights_shadowed: self.shadows.sun.uniform.shadowed.into(),
            lights_managed: significance.managed.into(),
            lights_off: significance.off.into(),
            significance_flips: self.shadows.local.flips,
            instances_pending: self.resident.waiting.len() as u64,
            gbuffer_bytes_per_pixel: radiance.gbuffer.bytes_per_pixel(),
            ..Counters::default()
        };
        self.feedback.submit(&mut self.gpu, counters);
        let handles = radiance.gbuffer.instances.is_some().then(|| self.resident.instances.handles.clone());
        contents.drawn = Some(Drawn { view, radiance, picture, handles });
    }
}
