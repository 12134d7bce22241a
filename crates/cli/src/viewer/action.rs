//! Everything that a key, a panel or the console can ask for, and how each is done.

use std::path::{Path, PathBuf};

use glam::Vec2;
use lamplighter::Settings;
use lamplighter::scene::Bounds;
use lamplighter::settings::Environment;

use super::frame::Viewer;
use super::panels::Panel;
use crate::capture::Debugger;
use crate::failure::{Failure, Result};
use crate::shot::Viewpoint;
use crate::{output, pictures, pose};

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Changes one setting, from text.
    Set {
        key: &'static str,
        text: String,
    },
    ApplyPreset(String),
    ResetSettings,
    /// To this file, or to a new one.
    SaveSettings(Option<PathBuf>),
    Open(PathBuf),
    Reload,
    UseCamera(String),
    /// By its place among the scene's cameras, whose names may repeat.
    UseCameraNumber(usize),
    NextCamera,
    FrameAll,
    FlyTo(Bounds),
    /// Selects the light at this place in the picture, from -1 to 1 with y up.
    PickLight(Vec2),
    TogglePlay,
    Seek(f64),
    /// Pauses, and moves by this many seconds.
    Step(f64),
    SetScale(f32),
    Screenshot,
    SavePose,
    Capture,
    Toggle(Panel),
    Say(String),
    Complain(String),
    DismissError,
    /// Closes the console if it is open, else dismisses the error.
    Escape,
    Quit,
}

impl Viewer<'_> {
    /// Does `action`. If it fails, the user is told and the viewer goes on.
    pub fn perform(&mut self, action: Action) {
        if let Err(failure) = self.try_to(action) {
            self.log.error(failure);
        }
    }

    fn try_to(&mut self, action: Action) -> Result<()> {
        let aspect = self.graphics.screen.aspect();
        match action {
            Action::Set { key, text } => self.edit_settings(|settings| Ok(settings.set(key, &text)?))?,
            Action::ApplyPreset(name) => self.edit_settings(|settings| Ok(settings.apply_preset(&name)?))?,
            Action::ResetSettings => self.graphics.set_settings(Settings::default())?,
            Action::SaveSettings(path) => self.save_settings(path)?,
            Action::Open(path) => self.library.open(path),
            Action::Reload => self.library.reload(),
            Action::UseCamera(name) => self.stage.look_through(Viewpoint::named(&self.stage.scene, &name)?),
            Action::UseCameraNumber(number) => self.stage.use_camera_number(number),
            Action::NextCamera => self.stage.use_camera_number(self.stage.camera_number().map_or(0, |n| n + 1)),
            Action::FrameAll => self.stage.frame_all(aspect),
            Action::FlyTo(bounds) => self.stage.fly_to(bounds, aspect),
            Action::PickLight(place) => self.panels.pick_light(&self.stage, place, aspect),
            Action::TogglePlay => self.stage.playback.toggle(),
            Action::Seek(time) => self.stage.playback.pause_at(time),
            Action::Step(seconds) => self.stage.playback.pause_at((self.stage.playback.time() + seconds).max(0.0)),
            Action::SetScale(scale) => self.scale = scale,
            Action::Screenshot => self.wants_screenshot = true,
            Action::SavePose => self.save_pose()?,
            Action::Capture => self.capture_for = Some(Debugger::attached()?),
            Action::Toggle(panel) => self.panels.toggle(panel),
            Action::Say(text) => self.log.note(text),
            Action::Complain(text) => self.log.error(text),
            Action::Escape if self.panels.is_open(Panel::Console) => self.panels.toggle(Panel::Console),
            Action::Escape | Action::DismissError => self.log.dismiss_error(),
            Action::Quit => self.is_done = true,
        }
        Ok(())
    }

    fn edit_settings(&mut self, edit: impl FnOnce(&mut Settings) -> Result<()>) -> Result<()> {
        let mut settings = self.graphics.renderer.settings().clone();
        edit(&mut settings)?;
        self.graphics.set_settings(settings)
    }

    fn save_settings(&mut self, path: Option<PathBuf>) -> Result<()> {
        let path = path.unwrap_or_else(|| output::unused_name("settings", "toml"));
        let mut settings = self.graphics.renderer.settings().clone();
        // A relative path in a settings file starts from that file, which need not be in the working folder.
        if let Environment::File(image) = &mut settings.environment {
            *image = std::path::absolute(&image).map_err(|error| Failure::in_file(image, error))?;
        }
        self.save(&path, settings.to_toml().as_bytes(), &format!("; read it with --config {}", path.display()))
    }

    pub fn save_screenshot(&mut self) -> Result<()> {
        let path = output::unused_name("screenshot", "png");
        let picture = pictures::read(&mut self.graphics.renderer, &self.graphics.viewport, &path)?;
        self.save(&path, &pictures::encode(&picture, &path)?, "")
    }

    fn save_pose(&mut self) -> Result<()> {
        let path = output::unused_name("pose", "json");
        let hint = format!("; render and bench take --pose {} --time {:.3}", path.display(), self.stage.scene.time());
        self.save(&path, pose::to_json(&self.stage.camera()).as_bytes(), &hint)
    }

    fn save(&mut self, path: &Path, bytes: &[u8], hint: &str) -> Result<()> {
        output::write_new(path, bytes)?;
        self.log.note(format!("saved {}{hint}", path.display()));
        Ok(())
    }
}
