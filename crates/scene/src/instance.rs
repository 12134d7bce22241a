//! A mesh placed in the world.

use glam::{Affine3A, DAffine3, Vec3};

use crate::error::finite;
use crate::{Aabb, MaterialId, MeshId, SceneError, transform};

/// How far from the camera a caster's sun shadow matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShadowTier {
    /// Grass and bushes: only near.
    Detail,
    /// Trees and buildings.
    Medium,
    /// At any distance.
    Landmark,
}

/// A mesh with a material, placed in the world.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    /// Its shape.
    pub mesh: MeshId,
    /// Its look.
    pub material: MaterialId,
    /// From its own space to the world.
    pub transform: DAffine3,
    /// Whether it is drawn and casts shadows. It reads false under a hidden node.
    pub visible: bool,
    /// Whether it casts shadows.
    pub cast_shadows: bool,
    /// Overrides the tier that its size gives it.
    pub shadow_tier: Option<ShadowTier>,
    /// Multiplies the material's base colour.
    pub tint: Vec3,
    /// Added to the material's emission, in cd/m².
    pub emission: Vec3,
    /// Whether an animation drives its transform, pose or visibility, or an ancestor's. The scene sets it.
    pub animated: bool,
    /// How it is skinned and morphed.
    pub pose: Option<Box<Pose>>,
}

/// The deformation of one instance: first morphing, then skinning.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose {
    /// For each joint, from the mesh's space to the instance's, so that the numbers are small even far from the
    /// origin. Empty if the instance is not skinned.
    pub joints: Vec<Affine3A>,
    /// One for each of the mesh's morph targets. The scene pads the list with zeros.
    pub weights: Vec<f32>,
    /// Holds the deformed mesh, in the instance's space. The scene sets it.
    pub bounds: Aabb,
}

impl Instance {
    /// A visible caster.
    pub fn new(mesh: MeshId, material: MaterialId, transform: DAffine3) -> Self {
        Self {
            mesh,
            material,
            transform,
            visible: true,
            cast_shadows: true,
            shadow_tier: None,
            tint: Vec3::ONE,
            emission: Vec3::ZERO,
            animated: false,
            pose: None,
        }
    }

    pub(crate) fn check(&self) -> Result<(), SceneError> {
        finite(transform::is_finite(&self.transform), "the transform")?;
        finite(self.tint.is_finite(), "the tint")?;
        finite(self.emission.is_finite(), "the emission")?;
        let Some(pose) = &self.pose else { return Ok(()) };
        finite(pose.joints.iter().all(Affine3A::is_finite), "a joint's transform")?;
        finite(pose.weights.iter().all(|weight| weight.is_finite()), "a morph weight")
    }
}
