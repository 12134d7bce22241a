//! One renderer with its scene, and the frames that it has drawn.

use std::time::Instant;

use image::RgbaImage;
use lamplighter::scene::Scene;
use lamplighter::{Renderer, Viewport};

use super::thread_clocks::ThreadClocks;
use super::{Plan, saved_frames};
use crate::arguments::BenchArguments;
use crate::capture::Debugger;
use crate::failure::Result;
use crate::shot::Viewpoint;
use crate::trace::{self, Stopwatch};
use crate::{adapters, pictures};

/// The name of the step in which the CPU has nothing left to do.
pub const WAIT: &str = "wait for the GPU";

/// Timestamps slow a frame, so a plain run has them in one frame of this many.
const PASS_TIMING_PERIOD: u64 = 6;

pub struct Side<'a> {
    pub renderer: Renderer,
    pub viewport: Viewport,
    pub samples: Vec<Sample>,
    plan: Plan,
    scene: Scene,
    viewpoint: Viewpoint,
    arguments: &'a BenchArguments,
    process_start: Instant,
}

/// What one frame cost.
pub struct Sample {
    pub frame: trace::Frame,
    pub busy: ThreadClocks,
    pub has_timestamps: bool,
}

impl<'a> Side<'a> {
    pub(super) fn new(plan: Plan, mut scene: Scene, arguments: &'a BenchArguments, start: Instant) -> Result<Self> {
        let shot = &arguments.shot;
        let viewpoint = shot.set_up(&mut scene)?;
        let renderer = adapters::renderer(shot.adapter.as_deref(), plan.settings.clone())?;
        let viewport = Viewport::new(shot.size.x, shot.size.y);
        Ok(Self { renderer, viewport, samples: Vec::new(), plan, scene, viewpoint, arguments, process_start: start })
    }

    pub fn name(&self) -> &'static str {
        self.plan.name
    }

    /// Animates and draws frame `number`, and waits until the GPU has finished it.
    pub fn draw(&mut self, number: u64) -> Result<trace::Frame> {
        let fps = self.arguments.fps;
        let mut stopwatch = Stopwatch::start();
        self.scene.set_time(self.arguments.shot.time_of(number, fps));
        let camera = self.viewpoint.camera(&self.scene);
        stopwatch.lap("animate");
        self.renderer.draw(&mut self.scene, &mut self.viewport, &camera, fps.recip() as f32)?;
        stopwatch.lap(trace::DRAW);
        self.renderer.wait()?;
        stopwatch.lap(WAIT);
        Ok(stopwatch.finish(self.process_start, self.renderer.statistics().clone()))
    }

    /// Draws a frame that counts, then saves it if it is wanted.
    pub fn measure(&mut self, number: u64) -> Result<()> {
        let times_all = self.arguments.trace.is_some() || !self.arguments.ab.is_empty();
        let has_timestamps = times_all || number.is_multiple_of(PASS_TIMING_PERIOD);
        self.renderer.time_passes(has_timestamps);
        let (frame, busy) = ThreadClocks::during(|| self.draw(number));
        self.samples.push(Sample { frame: frame?, busy, has_timestamps });
        match &self.plan.output {
            Some(pattern) if saved_frames(pattern, self.arguments).contains(&number) => {
                let path = pattern.path(number);
                pictures::save(&pictures::read(&mut self.renderer, &self.viewport, &path)?, &path)
            }
            _ => Ok(()),
        }
    }

    /// Draws the frame after the timed ones for a graphics debugger.
    pub fn capture(&mut self, debugger: &Debugger) -> Result<()> {
        let (drawn, captured) =
            debugger.capture(&self.renderer.device().clone(), || self.draw(self.arguments.frames.into()));
        drawn.and(captured)
    }

    pub fn last_picture(&mut self) -> Result<RgbaImage> {
        Ok(self.renderer.read_picture(&self.viewport)?.wait()?)
    }
}
