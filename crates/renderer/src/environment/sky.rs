//! The colours of the sky, for a sun at any height and for the night.
//!
//! They are chosen by eye, in proportion to the scene's own light, so a sun of 1 lux has the same sky as one of 100,000.

use glam::{FloatExt, Vec3};

use super::luminance_of;
use crate::gpu::{Shader, shader, shared};
use crate::shaders::ROUNDING;

pub static SKY: Shader = shader!("sky.wgsl", TYPES, ROUNDING);

shared! {
    static TYPES;
    /// Radiances, where 1 is that of a white surface that faces the scene's main light.
    pub struct Sky {
        to_sun: Vec3,
        /// The brightest star.
        stars: f32,
        zenith: Vec3,
        _zenith_padding: f32,
        horizon: Vec3,
        _horizon_padding: f32,
        ground: Vec3,
        _ground_padding: f32,
        /// Added round the sun.
        glow: Vec3,
        _glow_padding: f32,
        cloud: Vec3,
        _cloud_padding: f32,
        disc: Vec3,
        _disc_padding: f32,
    }
}

const GROUND_ALBEDO: Vec3 = Vec3::new(0.17, 0.16, 0.13);

impl Sky {
    /// `color` is the sun's, with a luminance of 1.
    pub fn day(to_sun: Vec3, color: Vec3) -> Self {
        let height = (to_sun.y / 0.5).clamp(0.0, 1.0);
        let by_height =
            |sunset: [f32; 3], noon: [f32; 3]| Vec3::from(sunset).lerp(noon.into(), height * (2.0 - height));
        // A sun below the horizon leaves a dusk.
        let daylight = 1.0.lerp(0.25, (-to_sun.y / 0.3).clamp(0.0, 1.0));
        let zenith = by_height([0.04, 0.1, 0.24], [0.04, 0.17, 0.46]) * daylight;
        Self {
            to_sun,
            zenith,
            horizon: by_height([0.42, 0.32, 0.26], [0.38, 0.56, 0.76]) * daylight,
            ground: GROUND_ALBEDO * (zenith + color * to_sun.y.max(0.2) * daylight),
            glow: by_height([0.9, 0.45, 0.16], [0.42, 0.38, 0.3]) * color * daylight,
            cloud: by_height([0.9, 0.48, 0.3], [1.15, 1.15, 1.15]) * daylight,
            disc: color * 60.0,
            ..Self::default()
        }
    }

    /// Deep blue above, with the glow of a town's lamps on the horizon and the clouds.
    pub fn night() -> Self {
        Self {
            to_sun: Vec3::Y,
            stars: 1.0,
            zenith: Vec3::new(0.007, 0.013, 0.035),
            horizon: Vec3::new(0.038, 0.035, 0.054),
            ground: Vec3::new(0.016, 0.013, 0.012),
            cloud: Vec3::new(0.027, 0.026, 0.04),
            ..Self::default()
        }
    }

    /// Roughly, over the whole sphere.
    pub fn mean_luminance(&self) -> f32 {
        luminance_of(self.zenith + self.horizon + self.ground) / 3.0
    }

    /// Fades to night as `share` goes to 1. What remains of a faint sun is a moon, and the stars come out last.
    pub fn towards_night(self, share: f32) -> Self {
        let night = Self::night();
        Self {
            stars: night.stars * (10.0 * share - 9.0).max(0.0),
            zenith: self.zenith.lerp(night.zenith, share),
            horizon: self.horizon.lerp(night.horizon, share),
            ground: self.ground.lerp(night.ground, share),
            cloud: self.cloud.lerp(night.cloud, share),
            glow: self.glow * (1.0 - share),
            disc: self.disc * (1.0 - share).sqrt(),
            ..self
        }
    }
}
