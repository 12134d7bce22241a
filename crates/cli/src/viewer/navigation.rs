//! A camera that the user flies and orbits.

use std::f32::consts::FRAC_PI_2;

use glam::{DVec3, EulerRot, Quat, Vec2, Vec3};
use lamplighter::scene::{Bounds, Camera, Projection};

/// Just short of straight up or down, where yaw loses its meaning.
const MAX_PITCH: f32 = FRAC_PI_2 - 0.001;
/// Limits in metres, or metres a second, that keep any amount of scrolling finite.
const LEAST: f64 = 1e-4;
const MOST: f64 = 1e8;

/// What the user asked of the camera in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    /// Radians to turn on the spot: right and down.
    pub look: Vec2,
    /// Radians to turn about the pivot.
    pub orbit: Vec2,
    /// How far to drag the scene, in heights of the picture: right and down.
    pub pan: Vec2,
    /// Doublings of the distance to the pivot.
    pub dolly: f32,
    /// Seconds of flight: right, up in the world, and back.
    pub fly: Vec3,
    /// Doublings of the flying speed.
    pub accelerate: f32,
}

#[derive(Clone, Copy)]
pub struct FreeCamera {
    pub camera: Camera,
    /// Metres from the camera to the pivot, which lies straight ahead.
    distance: f64,
    /// Metres a second.
    speed: f64,
}

impl FreeCamera {
    /// What is `distance` away takes a few seconds to fly to, whether the scene is a ring or a city.
    pub fn new(camera: Camera, distance: f64) -> Self {
        let distance = distance.clamp(LEAST, MOST);
        Self { camera, distance, speed: distance / 3.0 }
    }

    pub fn framing(bounds: Bounds, aspect: f32) -> Self {
        let camera = Camera::framing(bounds, aspect);
        Self::new(camera, camera.position.distance(bounds.center()))
    }

    pub fn apply(&mut self, motion: &Motion) {
        self.turn(motion.look);
        let pivot = self.camera.position + self.camera.forward().as_dvec3() * self.distance;
        self.turn(motion.orbit);
        self.dolly(f64::from(motion.dolly).exp2());
        self.speed = (self.speed * f64::from(motion.accelerate).exp2()).clamp(LEAST, MOST);

        let rotation = self.camera.rotation;
        let pan = (rotation * Vec3::new(-motion.pan.x, motion.pan.y, 0.0)).as_dvec3() * self.height_at_pivot();
        let flight = (rotation * motion.fly.with_y(0.0) + Vec3::Y * motion.fly.y).as_dvec3() * self.speed;
        self.camera.position = pivot + pan + flight - self.camera.forward().as_dvec3() * self.distance;
    }

    /// Turns like a turntable, so the horizon stays level.
    fn turn(&mut self, by: Vec2) {
        if by != Vec2::ZERO {
            let (yaw, pitch, _) = self.camera.rotation.to_euler(EulerRot::YXZ);
            let pitch = (pitch - by.y).clamp(-MAX_PITCH, MAX_PITCH);
            self.camera.rotation = Quat::from_euler(EulerRot::YXZ, yaw - by.x, pitch, 0.0);
        }
    }

    fn dolly(&mut self, factor: f64) {
        match &mut self.camera.projection {
            Projection::Perspective { .. } => self.distance = (self.distance * factor).clamp(LEAST, MOST),
            Projection::Orthographic { half_height, .. } => {
                *half_height = (f64::from(*half_height) * factor).clamp(LEAST, MOST) as f32;
            }
        }
    }

    fn height_at_pivot(&self) -> f64 {
        2.0 * half_height(&self.camera, self.distance)
    }
}

/// Half the height of the view in metres, `depth` metres ahead.
fn half_height(camera: &Camera, depth: f64) -> f64 {
    match camera.projection {
        Projection::Perspective { yfov, .. } => depth * f64::from(yfov / 2.0).tan(),
        Projection::Orthographic { half_height, .. } => half_height.into(),
    }
}

/// Where `point` is in the picture, from -1 to 1 with y up, if it is in it.
pub fn project(camera: &Camera, aspect: f32, point: DVec3) -> Option<Vec2> {
    let seen = camera.rotation.as_dquat().inverse() * (point - camera.position);
    let place = (seen.truncate() / half_height(camera, -seen.z)).as_vec2() / Vec2::new(aspect, 1.0);
    (seen.z < 0.0 && place.abs().max_element() <= 1.0).then_some(place)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PIVOT: DVec3 = DVec3::new(6_400_000.0, 2.0, -3.0);

    fn moved(motion: Motion) -> Camera {
        let mut free = FreeCamera::new(Camera::look_at(PIVOT + DVec3::Z * 9.0, PIVOT), 9.0);
        free.apply(&motion);
        free.camera
    }

    #[test]
    fn orbiting_keeps_the_pivot_in_the_middle_and_never_tips_over() {
        let camera = moved(Motion { orbit: Vec2::new(0.7, 5.0), dolly: -1.0, ..Motion::default() });
        assert!(project(&camera, 1.0, PIVOT).unwrap().length() < 1e-5);
        assert!((camera.position.distance(PIVOT) - 4.5).abs() < 1e-5);
        assert!((camera.rotation * Vec3::Y).y > 0.0);
    }

    #[test]
    fn panning_keeps_the_pivot_under_the_pointer() {
        let camera = moved(Motion { pan: Vec2::new(0.25, 0.1), ..Motion::default() });
        assert!(project(&camera, 1.0, PIVOT).unwrap().abs_diff_eq(Vec2::new(0.5, -0.2), 1e-5));
    }

    #[test]
    fn flight_follows_the_look() {
        let camera = moved(Motion { look: Vec2::X * FRAC_PI_2, fly: Vec3::NEG_Z, ..Motion::default() });
        assert!(camera.position.abs_diff_eq(PIVOT + DVec3::new(3.0, 0.0, 9.0), 1e-5));
    }

    #[test]
    fn what_is_behind_the_camera_is_not_in_the_picture() {
        assert_eq!(project(&moved(Motion::default()), 1.0, PIVOT + DVec3::Z * 20.0), None);
    }
}
