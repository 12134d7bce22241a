//! How much shadow a moving caster deserves.

use crate::Viewer;
use crate::viewer::{Eye, dot};

/// How much shadow a moving caster gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Bucket {
    /// Its whole shadow, every frame. This is the authored state.
    #[default]
    Full,
    /// A coarse level of detail, at a lower rate.
    Coarse,
    /// No shadow.
    None,
}

/// Where the buckets end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CasterMeasure {
    /// By metres from the nearest viewer to the caster's bounding sphere.
    Distance {
        /// Further casters are coarse.
        coarse_beyond: f32,
        /// Further casters have no shadow.
        none_beyond: f32,
    },
    /// By the pixels across the caster's bounding sphere, so that zooming in brings shadows back.
    Pixels {
        /// Smaller casters are coarse.
        coarse_below: f32,
        /// Smaller casters have no shadow.
        none_below: f32,
    },
}

/// Sorts moving casters into buckets. The host keeps each caster's bucket and hands it back.
///
/// ```
/// use lamplighter_significance::{Bucket, CasterRule, Viewer};
///
/// let viewers = [Viewer::at([0.0; 3])];
/// let rule = CasterRule::default();
/// let bucket = rule.seen_by(&viewers);
/// assert_eq!(bucket(Bucket::Full, [0.0, 0.0, -10.0], 1.0), Bucket::Full);
/// assert_eq!(bucket(Bucket::Full, [0.0, 0.0, -60.0], 1.0), Bucket::Coarse);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CasterRule {
    /// Where the buckets end.
    pub measure: CasterMeasure,
    /// A caster leaves its bucket when it is this share past the edge.
    pub hysteresis: f32,
}

impl Default for CasterRule {
    fn default() -> Self {
        Self { measure: CasterMeasure::Distance { coarse_beyond: 40.0, none_beyond: 120.0 }, hysteresis: 0.1 }
    }
}

impl CasterRule {
    /// A function from a caster's present bucket, centre and radius to its next bucket. With no viewer it idles.
    pub fn seen_by(self, viewers: &[Viewer]) -> impl Fn(Bucket, [f64; 3], f32) -> Bucket + use<> {
        let eyes: Vec<Eye> = viewers.iter().filter_map(Eye::new).collect();
        move |held, centre, radius| eyes.iter().map(|eye| self.bucket(eye, held, centre, radius)).min().unwrap_or(held)
    }

    #[inline]
    fn bucket(&self, eye: &Eye, held: Bucket, centre: [f64; 3], radius: f32) -> Bucket {
        let offset = eye.offset_to(centre);
        // A bucket begins at `start + scale * edge` metres. Squares are compared, which spares a root and a division.
        let (distance_squared, start, scale, coarse, none) = match self.measure {
            CasterMeasure::Distance { coarse_beyond, none_beyond } => {
                (dot(offset, offset), radius, 1.0, coarse_beyond, none_beyond)
            }
            CasterMeasure::Pixels { coarse_below, none_below } => {
                let (depth_squared, scale) =
                    (eye.sight(offset, radius).outline_depth_squared, 2.0 * radius * eye.pixels_per_metre);
                (depth_squared, 0.0, scale, coarse_below.recip(), none_below.recip())
            }
        };
        let reaches = |bucket, edge: f32| {
            let begins = start + scale * edge * (1.0 + if held >= bucket { -self.hysteresis } else { self.hysteresis });
            distance_squared > begins * begins.abs()
        };
        if reaches(Bucket::None, none) {
            Bucket::None
        } else if reaches(Bucket::Coarse, coarse) {
            Bucket::Coarse
        } else {
            Bucket::Full
        }
    }
}
