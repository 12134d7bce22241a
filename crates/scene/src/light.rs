//! Punctual lights in glTF's physical units.

use std::f32::consts::FRAC_PI_2;

use glam::{DVec3, Quat, Vec3, Vec4};

use crate::error::{finite, require};
use crate::{SceneError, transform};

/// The most that an intensity or a colour may be, so that their product is finite.
pub(crate) const BRIGHTEST: f32 = 1e18;
/// A light without a range reaches at least as far as one of this many candela.
const DIMMEST_FOR_REACH: f32 = 40.0;

/// Where a light shines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    /// Everywhere, from a point.
    Point,
    /// In a cone, from a point. With `inner` at or above `outer` the edge is hard.
    Spot {
        /// The half-angle in radians at which it starts to fade.
        inner: f32,
        /// The half-angle in radians at which it ends: above 0, at most π/2.
        outer: f32,
    },
    /// In one direction, from infinitely far away.
    Directional,
}

/// What may become of a light's shadow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Mobility {
    /// Significance decides.
    #[default]
    Movable,
    /// It always has its shadow, movers included.
    Stationary,
    /// It always has its shadow, but shows no mover's.
    Static,
}

/// A point, spot or directional light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Where it shines.
    pub kind: LightKind,
    /// Linear RGB, which multiplies the intensity.
    pub color: Vec3,
    /// In candela; for a directional light, in lux.
    pub intensity: f32,
    /// The distance in metres at which it has faded out. See [`Self::reach`] for a light without one.
    pub range: Option<f32>,
    /// In the world, in metres.
    pub position: DVec3,
    /// It aims along -Z turned by this.
    pub rotation: Quat,
    /// Whether it shines. It reads false under a hidden node.
    pub visible: bool,
    /// Whether it may have a shadow.
    pub cast_shadows: bool,
    /// What may become of its shadow.
    pub mobility: Mobility,
    /// Exempts it from losing its shadow.
    pub always_shadow: bool,
    /// Multiplies its significance.
    pub priority: f32,
    /// Whether an animation drives it or an ancestor. The scene sets it.
    pub animated: bool,
}

impl Light {
    /// A white, shadow-casting point light with no range.
    pub fn point(position: DVec3, candela: f32) -> Self {
        Self {
            kind: LightKind::Point,
            color: Vec3::ONE,
            intensity: candela,
            range: None,
            position,
            rotation: Quat::IDENTITY,
            visible: true,
            cast_shadows: true,
            mobility: Mobility::Movable,
            always_shadow: false,
            priority: 1.0,
            animated: false,
        }
    }

    /// A spot that fades from its axis to the half-angle `outer`, in radians.
    pub fn spot(position: DVec3, direction: Vec3, candela: f32, outer: f32) -> Self {
        let rotation = transform::facing(direction.as_dvec3(), DVec3::Y);
        Self { kind: LightKind::Spot { inner: 0.0, outer }, rotation, ..Self::point(position, candela) }
    }

    /// A directional light whose rays travel along `direction`.
    pub fn sun(direction: Vec3, lux: f32) -> Self {
        Self { kind: LightKind::Directional, ..Self::spot(DVec3::ZERO, direction, lux, 0.0) }
    }

    /// The unit vector along which it aims.
    pub fn direction(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// How far it shines, in metres: its range, or else the distance at which it gives only `cutoff_lux`.
    ///
    /// Illuminance is E = I / d² on a surface that faces the light, so d = sqrt(I / E). A light of less than
    /// 40 cd reaches as far as one of 40: it may be all that lights its scene, as with glTF's default of 1 cd, and
    /// the picture is then exposed for far less than the cutoff.
    ///
    /// ```
    /// # use lamplighter_scene::Light;
    /// assert_eq!(Light::point(glam::DVec3::ZERO, 160.0).reach(0.1), 40.0);
    /// assert_eq!(Light::point(glam::DVec3::ZERO, 1.0).reach(0.1), 20.0);
    /// ```
    pub fn reach(&self, cutoff_lux: f32) -> f32 {
        let candela = (self.intensity * self.color.max_element()).max(DIMMEST_FOR_REACH);
        match self.kind {
            LightKind::Directional => f32::INFINITY,
            _ => self.range.unwrap_or_else(|| (candela / cutoff_lux).sqrt()),
        }
    }

    /// Checks the light, and normalises its rotation.
    pub(crate) fn prepare(&mut self) -> Result<(), SceneError> {
        transform::prepare_rigid(self.position, &mut self.rotation)?;
        finite(
            self.color.extend(self.intensity).cmple(Vec4::splat(BRIGHTEST)).all(),
            "the light's colour or intensity",
        )?;
        finite(self.range.is_none_or(f32::is_finite), "the light's range")?;
        finite(self.priority.is_finite(), "the light's priority")?;
        let least = self.color.min_element().min(self.intensity).min(self.priority);
        require!(least >= 0.0, "the light's colour, intensity or priority is negative");
        require!(self.range.is_none_or(|range| range > 0.0), "the light's range is not above zero");
        if let LightKind::Spot { inner, outer } = self.kind {
            let valid = (0.0..=FRAC_PI_2).contains(&inner) && outer > 0.0 && outer <= FRAC_PI_2;
            require!(valid, "the cone's half-angles are {inner} and {outer}, but must be from 0 to π/2 radians");
        }
        Ok(())
    }
}
