//! The open scene, its clock, and the camera that looks at it.

use std::path::PathBuf;

use lamplighter::scene::{Bounds, Camera, Scene};

use super::navigation::{FreeCamera, Motion};
use super::playback::Playback;
use crate::shot::Viewpoint;

pub struct Stage {
    /// Absent until the first scene has loaded.
    pub path: Option<PathBuf>,
    pub scene: Scene,
    pub playback: Playback,
    eye: Eye,
}

#[derive(Clone, Copy)]
enum Eye {
    /// As the file or the command line placed it.
    Given(Viewpoint),
    Free(FreeCamera),
}

impl Stage {
    pub fn empty() -> Self {
        let scene = Scene::default();
        let eye = Eye::Given(Viewpoint::default_for(&scene, 1.0));
        Self { path: None, scene, playback: Playback::new(0.0, false), eye }
    }

    pub fn new(path: PathBuf, scene: Scene, viewpoint: Viewpoint, is_playing: bool) -> Self {
        Self { path: Some(path), playback: Playback::new(scene.time(), is_playing), scene, eye: Eye::Given(viewpoint) }
    }

    /// A new version of the same file keeps the camera and the time. Another file starts afresh.
    pub fn followed_by(&self, path: PathBuf, scene: Scene, aspect: f32) -> Self {
        if self.path.as_ref() != Some(&path) {
            let viewpoint = Viewpoint::default_for(&scene, aspect);
            return Self::new(path, scene, viewpoint, self.playback.is_playing());
        }
        let same_camera = |name| Viewpoint::named(&scene, name).unwrap_or(Viewpoint::Fixed(self.camera()));
        let eye = self.camera_name().map_or(self.eye, |name| Eye::Given(same_camera(name)));
        Self { path: Some(path), scene, playback: self.playback, eye }
    }

    /// Poses the scene for this frame, and moves the clock on for the next.
    pub fn advance(&mut self, seconds: f64) -> Camera {
        self.scene.set_time(self.playback.time());
        self.playback.advance(seconds, self.scene.duration());
        self.camera()
    }

    pub fn camera(&self) -> Camera {
        match &self.eye {
            Eye::Given(viewpoint) => viewpoint.camera(&self.scene),
            Eye::Free(free) => free.camera,
        }
    }

    /// The place among the scene's cameras of the one in use, unless the camera is free.
    pub fn camera_number(&self) -> Option<usize> {
        let Eye::Given(Viewpoint::Scene(in_use)) = self.eye else { return None };
        self.scene.cameras().position(|(id, _)| id == in_use)
    }

    pub fn camera_name(&self) -> Option<&str> {
        self.scene.cameras().nth(self.camera_number()?).map(|(_, name)| name)
    }

    /// After the last camera comes the first.
    pub fn use_camera_number(&mut self, number: usize) {
        let camera = self.scene.cameras().nth(number).or_else(|| self.scene.cameras().next());
        if let Some((id, _)) = camera {
            self.look_through(Viewpoint::Scene(id));
        }
    }

    pub fn look_through(&mut self, viewpoint: Viewpoint) {
        self.eye = Eye::Given(viewpoint);
    }

    pub fn frame_all(&mut self, aspect: f32) {
        self.fly_to(self.scene.bounds(), aspect);
    }

    pub fn fly_to(&mut self, bounds: Bounds, aspect: f32) {
        self.eye = Eye::Free(FreeCamera::framing(bounds, aspect));
    }

    /// The first motion frees the camera where it stands, with its pivot on what it was looking at.
    pub fn steer(&mut self, motion: &Motion, depth_at_centre: impl FnOnce() -> Option<f64>) {
        if *motion == Motion::default() {
            return;
        }
        let mut free = match self.eye {
            Eye::Free(free) => free,
            Eye::Given(_) => {
                let camera = self.camera();
                let to_centre = || camera.position.distance(self.scene.bounds().center()).max(1.0);
                FreeCamera::new(camera, depth_at_centre().unwrap_or_else(to_centre))
            }
        };
        free.apply(motion);
        self.eye = Eye::Free(free);
    }
}
