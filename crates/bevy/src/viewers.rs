//! Bevy's cameras as viewers.

use bevy_camera::{Camera, Camera3d};
use bevy_ecs::prelude::*;
use bevy_transform::components::GlobalTransform;
use lamplighter_significance::{Projection, Viewer};

/// This frame's active 3D cameras.
#[derive(Resource, Default)]
pub(crate) struct Viewers(pub Vec<Viewer>);

pub(crate) fn gather(mut viewers: ResMut<Viewers>, cameras: Query<(&Camera, &GlobalTransform), With<Camera3d>>) {
    viewers.0.clear();
    let active = cameras.iter().filter(|(camera, _)| camera.is_active);
    viewers.0.extend(active.filter_map(|(camera, transform)| viewer(camera, transform)));
}

/// Reads the lens from the matrix, which also serves custom projections.
fn viewer(camera: &Camera, transform: &GlobalTransform) -> Option<Viewer> {
    let clip = camera.clip_from_view();
    let half_height = clip.y_axis.y.abs().recip();
    let projection = if clip.w_axis.w == 0.0 {
        Projection::Perspective { yfov: 2.0 * half_height.atan() }
    } else {
        Projection::Orthographic { half_height }
    };
    Some(Viewer {
        position: transform.translation().as_dvec3().into(),
        forward: transform.forward().to_array(),
        projection,
        aspect: (clip.y_axis.y / clip.x_axis.x).abs(),
        height: camera.physical_viewport_size()?.y,
    })
}
