//! The `view` command: a window on a scene, with tools to find out why a frame is slow.
//!
//! Each frame, keys, panels and the console turn input into [`Action`](action::Action)s; the viewer performs them,
//! draws the scene through the same real-time path as `bench`, and lays the panels over it.

mod action;
mod commands;
mod controls;
mod frame;
mod graphics;
mod library;
mod log;
mod navigation;
mod painter;
mod panels;
mod playback;
mod screen;
mod stage;

use std::sync::Arc;

use lamplighter::Settings;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use self::frame::Viewer;
use crate::arguments::ViewArguments;
use crate::capture;
use crate::failure::{Failure, Result};

pub fn run(arguments: ViewArguments) -> Result<()> {
    let settings = arguments.settings.resolve()?;
    let event_loop = EventLoop::new().map_err(|_| {
        let instead = format!("lamplighter render {} -o picture.png", arguments.scene.display());
        Failure::Run(format!("there is no display to open a window on; to draw to a file, run: {instead}"))
    })?;
    let mut application = Application { arguments: &arguments, settings, viewer: None, outcome: Ok(()) };
    event_loop.run_app(&mut application).map_err(window_failure)?;
    application.outcome
}

fn window_failure(cause: impl std::fmt::Display) -> Failure {
    Failure::Run(format!("the window failed: {cause}"))
}

/// winit allows a window only once its loop runs, and lets no error out of that loop.
struct Application<'a> {
    arguments: &'a ViewArguments,
    settings: Settings,
    viewer: Option<Viewer<'a>>,
    outcome: Result<()>,
}

impl Application<'_> {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let size = PhysicalSize::new(self.arguments.shot.size.x, self.arguments.shot.size.y);
        let attributes = Window::default_attributes().with_title("lamplighter").with_inner_size(size);
        let window = Arc::new(event_loop.create_window(attributes).map_err(window_failure)?);
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(capture::instance_descriptor().with_display_handle(display));
        self.viewer = Some(Viewer::new(self.arguments, self.settings.clone(), instance, window)?);
        Ok(())
    }

    fn end_on_failure(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() && self.outcome.is_ok() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for Application<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.viewer.is_none() {
            let outcome = self.open(event_loop);
            self.end_on_failure(event_loop, outcome);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(viewer) = self.viewer.as_mut().filter(|_| !event_loop.exiting()) else { return };
        let outcome = viewer.handle(event);
        if viewer.is_done {
            event_loop.exit();
        }
        self.end_on_failure(event_loop, outcome);
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        // The surface must go while the connection to the display is still open.
        let outcome = self.viewer.take().map_or(Ok(()), Viewer::finish);
        self.end_on_failure(event_loop, outcome);
    }
}
