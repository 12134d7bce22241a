//! Which camera a command looks through.

use lamplighter::scene::{Camera, CameraId, Scene};

use crate::arguments::ShotOptions;
use crate::failure::{Failure, Result};
use crate::pose;

/// One of the scene's cameras, which may be animated, or one that stands still.
#[derive(Clone, Copy)]
pub enum Viewpoint {
    Scene(CameraId),
    Fixed(Camera),
}

impl Viewpoint {
    /// The scene's first camera, else one that frames the scene as it is now.
    pub fn default_for(scene: &Scene, aspect: f32) -> Self {
        let first = scene.cameras().next();
        first.map_or_else(|| Self::Fixed(Camera::framing(scene.subject_bounds(), aspect)), |(id, _)| Self::Scene(id))
    }

    pub fn named(scene: &Scene, name: &str) -> Result<Self> {
        scene.find_camera(name).map(Self::Scene).map_err(|error| Failure::Usage(error.to_string()))
    }

    /// The camera at the scene's present time.
    pub fn camera(&self, scene: &Scene) -> Camera {
        match *self {
            Self::Scene(id) => scene.camera(id).expect("the id came from this scene, and no command removes cameras"),
            Self::Fixed(camera) => camera,
        }
    }
}

impl ShotOptions {
    /// Sets the scene to the shot's start. A framing camera is placed then, whichever frame a job begins with.
    pub fn set_up(&self, scene: &mut Scene) -> Result<Viewpoint> {
        scene.set_time(self.time);
        match (&self.camera, &self.pose) {
            (Some(name), _) => Viewpoint::named(scene, name),
            (None, Some(path)) => pose::read(path).map(Viewpoint::Fixed),
            (None, None) => Ok(Viewpoint::default_for(scene, self.size.x as f32 / self.size.y as f32)),
        }
    }

    /// The scene's time in frame `number`.
    pub fn time_of(&self, number: u64, fps: f64) -> f64 {
        self.time + number as f64 / fps
    }
}
