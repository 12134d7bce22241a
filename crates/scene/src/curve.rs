//! Keyframed values over time.

use glam::DVec4;

use crate::SceneError;
use crate::error::{finite, require};

/// How a curve gets from one key to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Interpolation {
    /// It jumps.
    Step,
    /// In a straight line, or for a rotation along the shortest arc.
    #[default]
    Linear,
    /// Along a Hermite spline. Each key has three values: in-tangent, value and out-tangent.
    Cubic,
}

/// A value of one or more numbers that changes over time, and holds still before its first key and after its last.
///
/// ```
/// use lamplighter_scene::{Curve, Interpolation};
///
/// let rise = Curve::from_keys(Interpolation::Linear, [(0.0, [0.0, 0.0, 0.0]), (2.0, [0.0, 4.0, 0.0])])?;
/// assert_eq!(rise.sample(0.5).collect::<Vec<_>>(), [0.0, 1.0, 0.0]);
/// # Ok::<(), lamplighter_scene::SceneError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    interpolation: Interpolation,
    times: Vec<f64>,
    values: Vec<f64>,
    width: usize,
    end: f64,
    constant: bool,
}

/// A time on a curve: a fraction of the way from one key to the next.
#[derive(Clone, Copy)]
struct Place {
    key: usize,
    fraction: f64,
}

impl Curve {
    /// A curve from key times in seconds, in order, and the numbers of all the keys one after another.
    pub fn new(interpolation: Interpolation, times: Vec<f64>, values: Vec<f64>) -> Result<Self, SceneError> {
        let is_finite = |number: &f64| (*number as f32).is_finite();
        finite(times.iter().all(is_finite), "a key's time")?;
        finite(values.iter().all(is_finite), "a key's value")?;
        require!(times.is_sorted(), "the keys' times are not in order");
        let entries = times.len() * if interpolation == Interpolation::Cubic { 3 } else { 1 };
        let fits = !values.is_empty() && values.len().is_multiple_of(entries);
        require!(fits, "{} numbers do not fit {} keys", values.len(), times.len());
        let (width, end) = (values.len() / entries, times[times.len() - 1]);
        let mut curve = Self { interpolation, times, values, width, end, constant: false };
        curve.constant = curve.never_changes();
        Ok(curve)
    }

    /// A step or linear curve from pairs of a time and a value. A rotation is `[x, y, z, w]`.
    pub fn from_keys<const N: usize>(
        interpolation: Interpolation,
        keys: impl IntoIterator<Item = (f64, [f64; N])>,
    ) -> Result<Self, SceneError> {
        require!(interpolation != Interpolation::Cubic, "a cubic curve needs tangents; use Curve::new");
        let (times, values): (_, Vec<_>) = keys.into_iter().unzip();
        Self::new(interpolation, times, values.into_flattened())
    }

    /// How many numbers its value has.
    pub fn width(&self) -> usize {
        self.width
    }

    /// When it ends, in seconds: at its last key, unless it is [held](Self::held_until) for longer.
    pub fn end(&self) -> f64 {
        self.end
    }

    /// The same curve, with its last value held until at least this time before it loops.
    pub fn held_until(self, seconds: f64) -> Self {
        Self { end: self.end.max(seconds.min(f32::MAX.into())), ..self }
    }

    /// Whether its value is the same at all times, as in many channels that exporters bake.
    pub fn is_constant(&self) -> bool {
        self.constant
    }

    /// The numbers of its value at a time.
    #[inline]
    pub fn sample(&self, time: f64) -> impl Iterator<Item = f64> {
        let place = self.locate(time);
        (0..self.width).map(move |component| self.interpolate(place, component))
    }

    /// The value of a curve of width `N`.
    #[inline]
    pub(crate) fn sample_array<const N: usize>(&self, time: f64) -> [f64; N] {
        let place = self.locate(time);
        std::array::from_fn(|component| self.interpolate(place, component))
    }

    /// The unit quaternion of a curve of width four.
    #[inline]
    pub(crate) fn sample_rotation(&self, time: f64) -> glam::DQuat {
        let place = self.locate(time);
        let rotation = if self.interpolation == Interpolation::Linear && place.fraction > 0.0 {
            slerp(
                DVec4::from_slice(self.value(place.key)),
                DVec4::from_slice(self.value(place.key + 1)),
                place.fraction,
            )
        } else {
            DVec4::from_array(std::array::from_fn(|component| self.interpolate(place, component)))
        };
        glam::DQuat::from_vec4(rotation.normalize_or(DVec4::W))
    }

    #[inline]
    fn locate(&self, time: f64) -> Place {
        let next = self.times.partition_point(|&key| key <= time);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return Place { key: next.saturating_sub(1), fraction: 0.0 };
        }
        let (start, end) = (self.times[next - 1], self.times[next]);
        Place { key: next - 1, fraction: (time - start) / (end - start) }
    }

    #[inline]
    fn entry(&self, index: usize) -> &[f64] {
        &self.values[index * self.width..][..self.width]
    }

    #[inline]
    fn value(&self, key: usize) -> &[f64] {
        self.entry(if self.interpolation == Interpolation::Cubic { 3 * key + 1 } else { key })
    }

    #[inline]
    fn interpolate(&self, Place { key, fraction: t }: Place, component: usize) -> f64 {
        let from = self.value(key)[component];
        if t == 0.0 {
            return from;
        }
        // Written as a change of `from`, so that a value held between two keys is exact and logs no change.
        let change = self.value(key + 1)[component] - from;
        if self.interpolation == Interpolation::Linear {
            return from + change * t;
        }
        let span = self.times[key + 1] - self.times[key];
        let (leaving, arriving) = (self.entry(3 * key + 2)[component], self.entry(3 * key + 3)[component]);
        from + change * t * t * (3.0 - 2.0 * t) + span * t * (1.0 - t) * (leaving * (1.0 - t) - arriving * t)
    }

    fn never_changes(&self) -> bool {
        let is_flat = |entry: usize| self.entry(entry).iter().all(|&slope| slope == 0.0);
        let has_no_slope = |key: usize| is_flat(3 * key - 1) && is_flat(3 * key);
        (1..self.times.len()).all(|key| {
            self.value(key) == self.value(0) && (self.interpolation != Interpolation::Cubic || has_no_slope(key))
        })
    }
}

/// The rotation a fraction `t` along the shortest arc, not normalised.
#[inline]
fn slerp(from: DVec4, to: DVec4, t: f64) -> DVec4 {
    let cosine = from.dot(to);
    let to = if cosine < 0.0 { -to } else { to };
    let versine = 1.0 - cosine.abs().min(1.0);
    if from == to {
        from
    } else if versine < 0.01 {
        // Keys are mostly this close (16° of rotation). Here sin(tθ) / sin θ = t (1 + (1 - t²)(1 - cos θ) / 3)
        // to within 4e-6, which saves three trigonometric calls for each joint.
        let weight = |t: f64| t * (1.0 + (1.0 - t * t) * versine / 3.0);
        from * weight(1.0 - t) + to * weight(t)
    } else {
        let angle = cosine.abs().acos();
        from * ((1.0 - t) * angle).sin() + to * (t * angle).sin()
    }
}
