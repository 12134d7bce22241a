//! A camera as its host describes it.

use std::f32::consts::FRAC_PI_3;

/// A zoom by more than this factor from one tick to the next is a cut.
const CUT_ZOOM: f32 = 1.25;
/// So is an orthographic view that turns further than the angle with this cosine.
const CUT_TURN: f32 = 0.9;

/// A camera and the picture that it draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewer {
    /// Where it is in the world.
    pub position: [f64; 3],
    /// Where it looks, of any length. A perspective view ignores this, so that nothing pops when it turns.
    pub forward: [f32; 3],
    /// Its lens.
    pub projection: Projection,
    /// The picture's width divided by its height.
    pub aspect: f32,
    /// The picture's height in pixels.
    pub height: u32,
}

/// A viewer's lens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Things shrink with distance.
    Perspective {
        /// From the picture's bottom edge to its top.
        yfov: f32,
    },
    /// Things keep their size.
    Orthographic {
        /// From the picture's centre to its top edge.
        half_height: f32,
    },
}

impl Viewer {
    /// A 1920×1080 view along -Z, 60° high.
    pub fn at(position: [f64; 3]) -> Self {
        let projection = Projection::Perspective { yfov: FRAC_PI_3 };
        Self { position, forward: [0.0, 0.0, -1.0], projection, aspect: 16.0 / 9.0, height: 1080 }
    }
}

/// A viewer with its trigonometry done.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Eye {
    position: [f64; 3],
    /// The axis of an orthographic view.
    axis: Option<[f32; 3]>,
    /// Half the picture's diagonal at depth 1.
    half_diagonal: f32,
    /// Pictures that a square metre fills at depth 1.
    pub pictures_per_area: f32,
    /// Pixels that a metre spans at depth 1.
    pub pixels_per_metre: f32,
}

/// How a sphere appears to an [`Eye`].
pub(crate) struct Sight {
    /// The direction in which it is seen, of any length.
    pub direction: [f32; 3],
    /// The square of what perspective divides lengths at its centre by.
    pub depth_squared: f32,
    /// The same for its outline, which is nearer. Zero from inside.
    pub outline_depth_squared: f32,
}

impl Eye {
    /// `None` for a viewer that can see nothing, such as that of a minimised window.
    pub fn new(viewer: &Viewer) -> Option<Self> {
        let (half_height, axis) = match viewer.projection {
            Projection::Perspective { yfov } => ((yfov / 2.0).tan(), None),
            Projection::Orthographic { half_height } => (half_height, Some(normalize(viewer.forward))),
        };
        let sees = viewer.height > 0
            && viewer.position.iter().all(|x| x.is_finite())
            && [half_height, viewer.aspect].iter().all(|x| x.is_finite() && *x > 0.0);
        sees.then(|| Self {
            position: viewer.position,
            axis,
            half_diagonal: half_height * viewer.aspect.hypot(1.0),
            pictures_per_area: 1.0 / (4.0 * half_height * half_height * viewer.aspect),
            pixels_per_metre: viewer.height as f32 / (2.0 * half_height),
        })
    }

    /// Subtracts in f64, so that worlds far from the origin lose nothing.
    #[inline]
    pub fn offset_to(&self, point: [f64; 3]) -> [f32; 3] {
        std::array::from_fn(|i| (point[i] - self.position[i]) as f32)
    }

    /// A perspective eye is taken to look straight at the sphere. An orthographic one sees all spheres at their true
    /// size, and those beside its picture shrink with the gap, so that panning finds them ready.
    #[inline]
    pub fn sight(&self, offset: [f32; 3], radius: f32) -> Sight {
        let distance_squared = dot(offset, offset);
        let Some(axis) = self.axis else {
            let outline_depth_squared = larger(distance_squared - radius * radius, 0.0);
            return Sight { direction: offset, depth_squared: distance_squared, outline_depth_squared };
        };
        let aside = (distance_squared - dot(offset, axis).powi(2)).max(0.0).sqrt();
        let depth_squared = ((aside - radius) / self.half_diagonal).max(1.0).powi(2);
        Sight { direction: axis, depth_squared, outline_depth_squared: depth_squared }
    }

    pub fn is_perspective(&self) -> bool {
        self.axis.is_none()
    }

    /// Whether the picture has jumped since `before`.
    pub fn has_cut_from(&self, before: &Self, cut_distance: f32) -> bool {
        let step = self.offset_to(before.position);
        let zoom = self.pixels_per_metre / before.pixels_per_metre;
        let turned = match (self.axis, before.axis) {
            (Some(now), Some(then)) => dot(now, then) < CUT_TURN,
            (now, then) => now.is_some() != then.is_some(),
        };
        turned || dot(step, step) > cut_distance * cut_distance || zoom.max(zoom.recip()) > CUT_ZOOM
    }
}

#[inline]
pub(crate) fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// `b` if either is NaN. One instruction, where `f32::max` takes five on x86.
#[inline]
pub(crate) fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// A vector without a direction becomes -Z.
pub(crate) fn normalize(v: [f32; 3]) -> [f32; 3] {
    let length = dot(v, v).sqrt();
    if length.is_normal() { v.map(|x| x / length) } else { [0.0, 0.0, -1.0] }
}
