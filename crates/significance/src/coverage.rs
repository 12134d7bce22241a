//! How large a light appears.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use crate::viewer::{Eye, dot, larger, normalize};
use crate::{Light, Metric, Shape};

/// How far from a light its typical receiver lies, as a share of its range. Most of the light falls nearer than that.
const RECEIVER_DISTANCE: f32 = 0.4;
/// Stands in for a squared distance of zero.
const TOUCHING: f32 = 1e-8;
/// Stands in for an endless range. Its fourth power fits an f32.
const FARTHEST: f32 = 1e8;

/// The space that a light fills: a sphere, or a sector of one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Volume {
    pub position: [f64; 3],
    pub range: f32,
    axis: [f32; 3],
    /// The bounding sphere's centre lies this far along the axis.
    centre: f32,
    /// The bounding sphere's radius.
    pub radius: f32,
    /// The outline's area seen from the side, in m².
    side_area: f32,
    /// The same, seen along the axis.
    end_area: f32,
    /// The width of one shadow face at a typical receiver.
    pub face_width: f32,
}

/// How a light appears to whichever viewer sees it best. All are squared, which spares most lights any root.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Appearance {
    /// By the chosen [`Metric`].
    pub coverage_squared: f32,
    /// The pixels that a square metre fills at a typical receiver.
    pub pixel_density: f32,
    /// From the nearest viewer to the light.
    pub distance_squared: f32,
}

impl Volume {
    pub fn new(light: &Light) -> Self {
        let range = if light.range > 0.0 { light.range.min(FARTHEST) } else { 0.0 };
        let (axis, angle) = match light.shape {
            Shape::Point => ([0.0; 3], PI),
            Shape::Spot { direction, outer_angle } => (normalize(direction), outer_angle.abs().min(PI)),
        };
        let (sin, cos) = angle.min(FRAC_PI_2).sin_cos();
        // The smallest sphere passes through a narrow cone's apex and rim, and has a wide cone's rim as its equator.
        let (centre, radius) = if angle < FRAC_PI_4 { (0.5 / cos, 0.5 / cos) } else { (cos.max(0.0), sin) };
        let face_tangent = if light.faces() == 1 { sin / cos } else { 1.0 };
        Self {
            position: light.position,
            range,
            axis,
            centre: centre * range,
            radius: radius * range,
            side_area: angle * range * range,
            end_area: PI * (sin * range).powi(2),
            face_width: 2.0 * face_tangent * RECEIVER_DISTANCE * range,
        }
    }

    #[inline(always)]
    pub fn appearance(&self, eyes: &[Eye], metric: Metric) -> Appearance {
        let mut best = Appearance { coverage_squared: 0.0, pixel_density: 0.0, distance_squared: f32::INFINITY };
        for eye in eyes {
            let seen = self.seen_by(eye, metric);
            best.coverage_squared = larger(seen.coverage_squared, best.coverage_squared);
            best.pixel_density = larger(seen.pixel_density, best.pixel_density);
            best.distance_squared = -larger(-seen.distance_squared, -best.distance_squared);
        }
        best
    }

    #[inline(always)]
    fn seen_by(&self, eye: &Eye, metric: Metric) -> Appearance {
        let offset = eye.offset_to(self.position);
        let distance_squared = dot(offset, offset);
        let sight = eye.sight(std::array::from_fn(|i| offset[i] + self.axis[i] * self.centre), self.radius);
        let coverage_squared = match metric {
            Metric::RangeOverDistance => self.range * self.range / (distance_squared + TOUCHING),
            Metric::Projected => {
                self.outline_area(sight.direction) * eye.pictures_per_area / (sight.outline_depth_squared + TOUCHING)
            }
        };
        // Receivers surround a viewer who stands inside the light, so they come no nearer on the whole.
        let nearest = if eye.is_perspective() { RECEIVER_DISTANCE * self.range } else { 0.0 };
        let pixel_density = eye.pixels_per_metre.powi(2) / larger(sight.depth_squared, nearest * nearest);
        Appearance { coverage_squared, pixel_density, distance_squared }
    }

    /// Exact from the side and along the axis, and blended between them.
    #[inline]
    fn outline_area(&self, direction: [f32; 3]) -> f32 {
        let along = dot(direction, self.axis).powi(2) / (dot(direction, direction) + TOUCHING);
        self.side_area + (self.end_area - self.side_area) * along
    }
}
