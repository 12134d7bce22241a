//! The viewer's state, and one turn of its loop.

use std::collections::VecDeque;
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use lamplighter::Settings;
use winit::event::WindowEvent;
use winit::window::Window;

use super::action::Action;
use super::controls;
use super::graphics::Graphics;
use super::library::{Library, Opened};
use super::log::Log;
use super::navigation::Motion;
use super::panels::{Panel, Panels, Sights};
use super::stage::Stage;
use crate::arguments::ViewArguments;
use crate::capture::Debugger;
use crate::failure::{Failure, Result};
use crate::trace::{self, Stopwatch, Trace};
use crate::{output, settings, terminal};

/// Frames kept for the graph and the trace.
const HISTORY_LENGTH: usize = 600;
/// A longer gap between frames is a stall, across which neither the camera nor the animations should leap.
const LONGEST_STEP_S: f64 = 1.0;

pub struct Viewer<'a> {
    pub arguments: &'a ViewArguments,
    pub graphics: Graphics,
    pub library: Library,
    pub stage: Stage,
    pub panels: Panels,
    pub log: Log,
    /// Pixels drawn for each pixel of the window, along one side.
    pub scale: f32,
    /// Who is to capture the next frame.
    pub capture_for: Option<Debugger>,
    /// The next frame that is drawn is to be saved.
    pub wants_screenshot: bool,
    pub is_done: bool,
    /// What was on the stage before, until the new scene has been drawn once. The GPU may have no room for that.
    last_stage: Option<Stage>,
    history: VecDeque<trace::Frame>,
    scene_frames: u32,
    is_occluded: bool,
    opened_at: Instant,
    last_frame_at: Instant,
}

impl<'a> Viewer<'a> {
    pub fn new(
        arguments: &'a ViewArguments,
        settings: Settings,
        instance: wgpu::Instance,
        window: Arc<Window>,
    ) -> Result<Self> {
        let mut library = Library::new(arguments.source.clone());
        library.open(arguments.scene.clone());
        window.request_redraw();
        Ok(Self {
            arguments,
            graphics: Graphics::new(instance, window, arguments.shot.adapter.as_deref(), settings)?,
            library,
            stage: Stage::empty(),
            panels: Panels::default(),
            log: Log::default(),
            scale: arguments.scale,
            capture_for: None,
            wants_screenshot: false,
            is_done: false,
            last_stage: None,
            history: VecDeque::new(),
            scene_frames: 0,
            is_occluded: false,
            opened_at: Instant::now(),
            last_frame_at: Instant::now(),
        })
    }

    pub fn handle(&mut self, event: WindowEvent) -> Result<()> {
        self.graphics.screen.observe(&event);
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.is_done = true,
            WindowEvent::DroppedFile(path) => self.library.open(path),
            WindowEvent::Occluded(is_occluded) => self.is_occluded = is_occluded,
            WindowEvent::RedrawRequested if self.is_shown() => self.turn()?,
            _ => {}
        }
        // A hidden window asks for no frame, so the loop sleeps until some event shows it again.
        if !self.is_done && self.is_shown() {
            self.graphics.screen.window.request_redraw();
        }
        Ok(())
    }

    /// Writes the trace, if one was asked for and there is a scene that it is about.
    pub fn finish(self) -> Result<()> {
        let Some(path) = self.arguments.trace.as_ref().filter(|_| self.scene_frames > 0) else { return Ok(()) };
        let mut trace = Trace::default();
        trace.add("lamplighter", &self.history);
        trace.save(path)
    }

    fn is_shown(&self) -> bool {
        !self.is_occluded && self.graphics.screen.size().min_element() > 0
    }

    fn turn(&mut self) -> Result<()> {
        let mut stopwatch = Stopwatch::start();
        let elapsed_s = mem::replace(&mut self.last_frame_at, Instant::now()).elapsed().as_secs_f64();
        let elapsed_s = elapsed_s.min(LONGEST_STEP_S);
        let step_s = self.arguments.fps.map_or(elapsed_s, f64::recip);

        self.receive_scene()?;
        let (motion, actions) = self.run_interface(elapsed_s as f32);
        self.stage.steer(&motion, || self.graphics.depth_at_centre());
        actions.into_iter().for_each(|action| self.perform(action));
        stopwatch.lap("interface");
        if self.stage.path.is_none() {
            return self.graphics.present_panels();
        }

        let camera = self.stage.advance(step_s);
        stopwatch.lap("animate");

        self.graphics.renderer.time_passes(self.panels.is_open(Panel::Statistics) || self.arguments.trace.is_some());
        let device = self.graphics.renderer.device().clone();
        let mut draw = || {
            let drawn = self.graphics.draw(&mut self.stage.scene, &camera, self.scale, step_s as f32);
            stopwatch.lap(trace::DRAW);
            drawn.and_then(|()| self.graphics.present())
        };
        let shown = match self.capture_for.take() {
            None => draw(),
            Some(debugger) => {
                let (shown, captured) = debugger.capture(&device, draw);
                match captured {
                    Ok(()) => self.log.note("captured a frame"),
                    Err(failure) => self.log.error(failure),
                }
                shown
            }
        };
        stopwatch.lap("present");

        self.graphics.renderer.take_notes().into_iter().for_each(|note| self.log.note(format!("note: {note}")));
        let last_stage = self.last_stage.take();
        if let Err(failure) = shown {
            return self.recover(failure, last_stage);
        }
        self.record(stopwatch);
        if mem::take(&mut self.wants_screenshot) {
            self.save_screenshot().unwrap_or_else(|failure| self.log.error(failure));
        }
        Ok(())
    }

    /// Starts the renderer again, on the last scene if it was a new one that failed.
    fn recover(&mut self, failure: Failure, last_stage: Option<Stage>) -> Result<()> {
        let cause = self.graphics.recover(failure)?;
        match last_stage.and_then(|last| self.put_on_stage(last).path) {
            Some(refused) => self.log.error(Failure::in_file(&refused, cause)),
            None => self.log.error(format!("{cause}; the renderer was started again")),
        }
        Ok(())
    }

    /// Returns what was there.
    fn put_on_stage(&mut self, stage: Stage) -> Stage {
        let name = stage.path.as_deref().and_then(Path::file_name).unwrap_or_default().display();
        self.graphics.screen.window.set_title(&terminal::printable(&format!("{name} - lamplighter")));
        self.history.clear();
        self.panels.forget_scene();
        mem::replace(&mut self.stage, stage)
    }

    fn run_interface(&mut self, elapsed_s: f32) -> (Motion, Vec<Action>) {
        let (mut motion, mut actions) = (Motion::default(), Vec::new());
        let sights = Sights {
            stage: &self.stage,
            renderer: &self.graphics.renderer,
            history: &self.history,
            log: &self.log,
            loading: self.library.progress(),
            scale: self.scale,
        };
        self.graphics.screen.run_interface(|ui| {
            motion = controls::read(ui, elapsed_s, self.panels.wants_keys(ui), &mut actions);
            self.panels.show(ui, &sights, &mut actions);
        });
        (motion, actions)
    }

    /// Puts a scene on the stage once it has loaded. Only the first one's failure ends the viewer.
    fn receive_scene(&mut self) -> Result<()> {
        let Some(outcome) = self.library.poll() else { return Ok(()) };
        let Opened { path, loaded } = match (outcome, &self.stage.path) {
            (Err(failure), Some(_)) => {
                self.log.error(failure);
                return Ok(());
            }
            (outcome, _) => outcome?,
        };
        let mut scene = loaded.scene;
        if self.stage.path.is_none() {
            self.check_trace_path(&loaded.files)?;
            let viewpoint = self.arguments.shot.set_up(&mut scene)?;
            self.put_on_stage(Stage::new(path.clone(), scene, viewpoint, !self.arguments.paused));
        } else {
            let stage = self.stage.followed_by(path.clone(), scene, self.graphics.screen.aspect());
            self.last_stage = Some(self.put_on_stage(stage));
        }
        self.log.dismiss_error();
        loaded.notes.iter().for_each(|note| self.log.note(format!("note: {note}")));
        self.log.note(format!("opened {}", path.display()));
        Ok(())
    }

    fn check_trace_path(&self, scene_files: &[PathBuf]) -> Result<()> {
        let inputs = scene_files.iter().chain(&self.arguments.settings.config).chain(&self.arguments.shot.pose);
        let environment = settings::environment_file(self.graphics.renderer.settings());
        output::check(self.arguments.trace.clone(), inputs.chain(environment))
    }

    fn record(&mut self, stopwatch: Stopwatch) {
        if self.history.len() == HISTORY_LENGTH {
            self.history.pop_front();
        }
        self.history.push_back(stopwatch.finish(self.opened_at, self.graphics.renderer.statistics().clone()));
        self.scene_frames = self.scene_frames.saturating_add(1);
        self.is_done |= Some(self.scene_frames) == self.arguments.frames;
    }
}
