//! A light as its host describes it.

/// The widest half-angle of a spot whose shadow fits one face. Wider spots waste texels at the rim, and get a cube.
pub const WIDEST_SINGLE_FACE: f32 = 1.15;

/// A point or spot light. A sun covers every screen, so hosts leave it out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Where it is in the world.
    pub position: [f64; 3],
    /// How far it reaches.
    pub range: f32,
    /// Where it shines.
    pub shape: Shape,
    /// Whether its author gave it a shadow. A light without one never gains one.
    pub cast_shadows: bool,
    /// Only [`Mobility::Movable`] lights are managed.
    pub mobility: Mobility,
    /// Exempts it from management, as the tag `LightSig_AlwaysShadow` does.
    pub always_shadow: bool,
    /// Multiplies its coverage to give its score. 1 is neutral.
    pub priority: f32,
}

/// Where a light shines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// In all directions.
    Point,
    /// Within a cone.
    Spot {
        /// The cone's axis, of any length.
        direction: [f32; 3],
        /// From the axis to the cone's edge.
        outer_angle: f32,
    },
}

/// What a light's author promises about it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mobility {
    /// It may move, and may lose its shadow.
    #[default]
    Movable,
    /// It stays put and keeps its shadow.
    Stationary,
    /// It stays put and keeps its shadow, in which the host draws no movers.
    Static,
}

impl Light {
    /// A movable point light with a shadow.
    pub fn point(position: [f64; 3], range: f32) -> Self {
        Self {
            position,
            range,
            shape: Shape::Point,
            cast_shadows: true,
            mobility: Mobility::Movable,
            always_shadow: false,
            priority: 1.0,
        }
    }

    /// A movable spot light with a shadow.
    pub fn spot(position: [f64; 3], range: f32, direction: [f32; 3], outer_angle: f32) -> Self {
        Self { shape: Shape::Spot { direction, outer_angle }, ..Self::point(position, range) }
    }

    /// How many tiles its shadow takes: one for a spot up to [`WIDEST_SINGLE_FACE`], else a cube's six.
    pub fn faces(&self) -> u32 {
        match self.shape {
            Shape::Spot { outer_angle, .. } if outer_angle <= WIDEST_SINGLE_FACE => 1,
            _ => 6,
        }
    }

    pub(crate) fn is_exempt(&self) -> bool {
        self.always_shadow || self.mobility != Mobility::Movable
    }
}
