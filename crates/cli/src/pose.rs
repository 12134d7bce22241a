//! A camera as a small JSON file, which the viewer writes and `--pose` reads.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use glam::Quat;
use lamplighter::scene::{Camera, Projection};
use serde::{Deserialize, Serialize};

use crate::failure::{Failure, Result};
use crate::terminal;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Pose {
    position: [f64; 3],
    /// A quaternion, x y z w.
    rotation: [f32; 4],
    #[serde(with = "Lens")]
    projection: Projection,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Projection", rename_all = "lowercase", deny_unknown_fields)]
enum Lens {
    Perspective { yfov: f32, near: f32, far: Option<f32> },
    Orthographic { half_height: f32, near: f32, far: f32 },
}

pub fn to_json(camera: &Camera) -> String {
    let (position, rotation) = (camera.position.into(), camera.rotation.into());
    terminal::to_json(&Pose { position, rotation, projection: camera.projection })
}

pub fn read(path: &Path) -> Result<Camera> {
    let file = File::open(path).map_err(|error| Failure::in_file(path, error))?;
    let pose: Pose = serde_json::from_reader(BufReader::new(file))
        .map_err(|error| Failure::in_file(path, format!("this is not a pose ({error}); P in the viewer saves one")))?;
    let Pose { position, rotation, projection } = pose;
    let camera = Camera { position: position.into(), rotation: Quat::from_array(rotation), projection };
    camera.checked().map_err(|error| Failure::in_file(path, error))
}
