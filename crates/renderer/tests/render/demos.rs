//! The demos with default settings, against pictures that were looked at and kept.
//!
//! After a change that is meant, run these tests with `UPDATE_SNAPSHOTS=1` and look at `tests/snapshots`.

use std::path::Path;

use lamplighter::scene::{Scene, demo};
use lamplighter::{Settings, image};

use crate::fixture::*;

/// The mean FLIP error that another driver may cause.
const TOLERANCE: f32 = 0.04;

fn assert_snapshot(name: &str, mut scene: Scene) {
    let camera = scene.camera(scene.find_camera("walk").unwrap()).unwrap();
    let mut rig = Rig::with_settings([256, 144], Settings { samples: 2, ..Settings::default() });
    rig.settled(&mut scene, &camera);
    let (picture, path) =
        (rig.picture(), Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/snapshots/{name}.png")));
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        picture.save(&path).unwrap();
    }
    let error = flip(&picture, &image::open(&path).unwrap().into_rgba8());
    assert!(error < TOLERANCE, "{} differs from {} by {error}", save(&picture).display(), path.display());
}

#[test]
fn the_street_looks_as_it_did() {
    assert_snapshot("street", demo::street(1));
}

#[test]
fn the_forest_looks_as_it_did() {
    assert_snapshot("forest", demo::forest(1));
}
