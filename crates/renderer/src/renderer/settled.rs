//! Settled frames: pure functions of the scene, the settings, the camera and the size.

use glam::UVec2;
use lamplighter_scene::{Camera, Scene};

use super::Renderer;
use crate::error::{Error, Result};
use crate::film::is_anti_aliased;
use crate::frame::Radiance;
use crate::passes::accumulate::{self, Mean};
use crate::resident::Step;
use crate::settings::Exposure;
use crate::statistics::Counters;
use crate::view::{self, View};
use crate::viewers::Viewers;
use crate::viewport::{Contents, Viewport};

/// How often a picture is drawn again, with longer lists or more shadows, before giving up.
const MAX_ATTEMPTS: u32 = 64;
/// Seconds between the scene times at which a sequence is metered.
const METERING_INTERVAL: f64 = 1.0;
/// Pixels along the longer side of the picture that is metered, so exposure does not depend on the resolution.
const METERED_SIDE: u32 = 128;

impl Renderer {
    /// Draws a settled frame: a pure function of the scene, the settings, the camera and the size.
    ///
    /// It has no budget, lag or fade, and owes nothing to earlier frames. It waits for the GPU.
    pub fn draw_settled(&mut self, scene: &mut Scene, viewport: &mut Viewport, camera: &Camera) -> Result<()> {
        self.with_contents(viewport, camera, |renderer, viewport, contents| {
            contents.film.forget();
            if renderer.settings.exposure == Exposure::Auto {
                renderer.meter(scene, viewport, contents, camera, 1.0)?;
            }
            renderer.settle(scene, viewport, contents, camera)
        })
    }

    /// Sets the scene's time and draws a settled frame of a sequence, from the camera that `camera` picks.
    ///
    /// Automatic exposure is metered at the whole seconds before and after, and interpolated. So it changes smoothly,
    /// and yet a frame does not depend on which others are drawn.
    pub fn draw_settled_at(
        &mut self,
        scene: &mut Scene,
        viewport: &mut Viewport,
        time: f64,
        camera: impl Fn(&Scene) -> Camera,
    ) -> Result<()> {
        let seek = |scene: &mut Scene, time| {
            scene.set_time(time);
            camera(scene)
        };
        let camera = seek(scene, time);
        let share = time.rem_euclid(METERING_INTERVAL) / METERING_INTERVAL;
        if self.settings.exposure != Exposure::Auto || !share.is_normal() {
            return self.draw_settled(scene, viewport, &camera);
        }
        self.with_contents(viewport, &camera, |renderer, viewport, contents| {
            contents.film.forget();
            let before = (time / METERING_INTERVAL).floor() * METERING_INTERVAL;
            let metered = [before, before + METERING_INTERVAL].into_iter().try_for_each(|time| {
                let then = Some(seek(scene, time)).filter(|then| view::validate(then).is_ok());
                renderer.meter(scene, viewport, contents, &then.unwrap_or(camera), share as f32)
            });
            scene.set_time(time);
            metered.and_then(|()| renderer.settle(scene, viewport, contents, &camera))
        })
    }

    /// Draws a small picture for the film to meter.
    fn meter(
        &mut self,
        scene: &mut Scene,
        viewport: &Viewport,
        contents: &mut Contents,
        camera: &Camera,
        blend: f32,
    ) -> Result<()> {
        let size = (viewport.size() * METERED_SIDE / viewport.size().max_element()).max(UVec2::ONE);
        let view = self.prepare_afresh(scene, &Viewport::new(size.x, size.y), contents, camera)?;
        let radiance = self.complete_radiance(&view, contents)?;
        contents.film.meter(&mut self.gpu, &view, &radiance, self.environment.metering(), blend);
        self.feedback.submit(&mut self.gpu, Counters::default());
        Ok(())
    }

    /// Draws the frame's samples, at the exposure that the film has, and finishes their mean.
    fn settle(
        &mut self,
        scene: &mut Scene,
        viewport: &Viewport,
        contents: &mut Contents,
        camera: &Camera,
    ) -> Result<()> {
        let centred = self.prepare_afresh(scene, viewport, contents, camera)?;
        let radiance = self.complete_radiance(&centred, contents)?;
        let mut mean = Mean::of_one(radiance.hdr.clone());
        let count = if is_anti_aliased(&self.settings) { self.settings.samples } else { 1 };
        for index in 1..count {
            let sample = accumulate::sample(index, count);
            let view = View::new(&mut self.gpu, camera, camera, centred.size, sample, centred.uniform.pre_exposure);
            let hdr = self.complete_radiance(&view, contents)?.hdr;
            mean = mean.with_sample(&mut self.gpu, &centred, &contents.film.white, &hdr);
        }
        self.finish(centred, &mean.smooth, Radiance { hdr: mean.radiance, ..radiance }, contents);
        self.feedback.collect(&self.gpu, 0)
    }

    fn prepare_afresh(
        &mut self,
        scene: &mut Scene,
        viewport: &Viewport,
        contents: &mut Contents,
        camera: &Camera,
    ) -> Result<View> {
        self.feedback.collect(&self.gpu, 0)?;
        (self.viewers, contents.previous_camera) = (Viewers::default(), None);
        self.prepare(scene, viewport, contents, camera, Step::Settled)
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
}
