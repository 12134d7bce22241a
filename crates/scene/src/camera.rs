//! Points of view.

use std::f32::consts::PI;

use glam::{DVec3, Quat, Vec3};

use crate::error::require;
use crate::{Bounds, SceneError, transform};

const DEFAULT_YFOV: f32 = 50.0 * PI / 180.0;

/// How a camera maps the world to its picture. The width follows from the picture's shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Far things look smaller.
    Perspective {
        /// The vertical field of view, in radians.
        yfov: f32,
        /// The nearest distance seen, in metres.
        near: f32,
        /// The farthest distance seen, if there is one.
        far: Option<f32>,
    },
    /// Parallel rays.
    Orthographic {
        /// Half the height of the view, in metres.
        half_height: f32,
        /// The nearest distance seen, in metres.
        near: f32,
        /// The farthest distance seen.
        far: f32,
    },
}

/// A point of view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// In the world, in metres.
    pub position: DVec3,
    /// It looks along -Z, with +Y up, turned by this.
    pub rotation: Quat,
    /// How it maps the world to its picture.
    pub projection: Projection,
}

impl Camera {
    /// An upright camera with a 50° field of view that sees from 10 cm to infinity.
    pub fn look_at(eye: DVec3, target: DVec3) -> Self {
        let projection = Projection::Perspective { yfov: DEFAULT_YFOV, near: 0.1, far: None };
        Self { position: eye, rotation: transform::facing(target - eye, DVec3::Y), projection }
    }

    /// A camera that shows all of `bounds` from the front, a little above and to the right.
    ///
    /// `aspect` is the picture's width over its height.
    pub fn framing(bounds: Bounds, aspect: f32) -> Self {
        const MARGIN: f64 = 1.1;
        let back = DVec3::new(0.45, 0.35, 1.0).normalize();
        let rotation = transform::facing(-back, DVec3::Y);
        let half = if bounds.size() == DVec3::ZERO { DVec3::ONE } else { bounds.size() * 0.5 };
        let aspect = if aspect.is_normal() { f64::from(aspect.abs()) } else { 1.0 };
        let slope = f64::from(DEFAULT_YFOV * 0.5).tan() / MARGIN;
        let distance_to_show = |corner: u32| {
            let signs = DVec3::from_array([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 }));
            let seen = rotation.as_dquat().inverse() * (half * signs);
            seen.z + (seen.x.abs() / aspect).max(seen.y.abs()) / slope
        };
        let distance = (0..8).map(distance_to_show).fold(0.0, f64::max);
        let near = ((distance * 0.01) as f32).clamp(f32::MIN_POSITIVE, 0.1);
        let projection = Projection::Perspective { yfov: DEFAULT_YFOV, near, far: None };
        Self { position: bounds.center() + back * distance, rotation, projection }
    }

    /// The unit vector along which it looks.
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// The camera with a unit rotation, if it is finite and sees some volume.
    pub fn checked(mut self) -> Result<Self, SceneError> {
        transform::prepare_rigid(self.position, &mut self.rotation)?;
        let sees_something = match self.projection {
            Projection::Perspective { yfov, near, far } => {
                yfov > 0.0 && yfov < PI && near > 0.0 && near < far.unwrap_or(f32::INFINITY)
            }
            Projection::Orthographic { half_height, near, far } => {
                half_height > 0.0 && near < far && (half_height + far - near).is_finite()
            }
        };
        require!(sees_something, "the camera's projection sees nothing: {:?}", self.projection);
        Ok(self)
    }
}
