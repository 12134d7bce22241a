//! Axis-aligned boxes: single precision in a mesh's own space, double precision in the world.

use glam::{Affine3A, DAffine3, DVec3, Vec3, Vec3A};

macro_rules! axis_aligned_box {
    ($(#[$doc:meta])* $name:ident, $vector:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $name {
            /// The lowest corner.
            pub min: $vector,
            /// The highest corner.
            pub max: $vector,
        }

        impl $name {
            /// The box that holds nothing: the identity of [`Self::union`].
            pub const EMPTY: Self = Self { min: $vector::INFINITY, max: $vector::NEG_INFINITY };

            /// The smallest box that holds all the points.
            pub fn from_points(points: impl IntoIterator<Item = $vector>) -> Self {
                points.into_iter().fold(Self::EMPTY, Self::including)
            }

            /// Whether it holds no point. A flat box is not empty.
            #[inline]
            pub fn is_empty(&self) -> bool {
                self.min.cmpgt(self.max).any()
            }

            /// The smallest box that holds both.
            #[inline]
            pub fn union(self, other: Self) -> Self {
                Self { min: self.min.min(other.min), max: self.max.max(other.max) }
            }

            /// The smallest box that holds this one and the point.
            #[inline]
            pub fn including(self, point: $vector) -> Self {
                self.union(Self { min: point, max: point })
            }

            /// Whether the point is inside or on the surface.
            #[inline]
            pub fn contains(&self, point: $vector) -> bool {
                self.min.cmple(point).all() && point.cmple(self.max).all()
            }

            /// The middle; the origin if empty.
            #[inline]
            pub fn center(&self) -> $vector {
                if self.is_empty() { $vector::ZERO } else { self.min * 0.5 + self.max * 0.5 }
            }

            /// The length of each edge; zero if empty.
            #[inline]
            pub fn size(&self) -> $vector {
                (self.max - self.min).max($vector::ZERO)
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::EMPTY
            }
        }
    };
}

axis_aligned_box!(
    /// A box in a mesh's or an instance's own space.
    Aabb,
    Vec3
);
axis_aligned_box!(
    /// A box in the world, in metres.
    Bounds,
    DVec3
);

impl Aabb {
    /// The world box round this one after a transform.
    #[inline]
    pub fn transformed(&self, transform: &DAffine3) -> Bounds {
        if self.is_empty() {
            return Bounds::EMPTY;
        }
        let center = transform.transform_point3(self.center().as_dvec3());
        let half = transform.matrix3.abs() * (self.size().as_dvec3() * 0.5);
        Bounds { min: center - half, max: center + half }
    }

    /// The box round this one, which must not be empty, after a joint's transform.
    #[inline]
    pub(crate) fn posed(&self, joint: &Affine3A) -> Self {
        let (min, max) = (Vec3A::from(self.min), Vec3A::from(self.max));
        let center = joint.transform_point3a((min + max) * 0.5);
        let half = joint.matrix3.abs() * ((max - min) * 0.5);
        Self { min: (center - half).into(), max: (center + half).into() }
    }
}
