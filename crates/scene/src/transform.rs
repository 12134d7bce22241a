//! Where a node stands relative to its parent.

use glam::{DAffine3, DMat3, DQuat, DVec3, Quat};

use crate::SceneError;
use crate::error::finite;

/// Scale, then rotation, then translation: the parts that an animation drives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trs {
    /// In metres.
    pub translation: DVec3,
    /// A unit quaternion.
    pub rotation: DQuat,
    /// For each axis; it may be zero or negative.
    pub scale: DVec3,
}

impl Default for Trs {
    fn default() -> Self {
        Self { translation: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE }
    }
}

/// A node's transform. It converts from a [`Trs`], a matrix or a translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transform {
    /// Separate parts.
    Parts(Trs),
    /// Any affine matrix. Animating it splits it into parts, which loses shear.
    Matrix(DAffine3),
}

impl Transform {
    /// The transform as a matrix.
    #[inline]
    pub fn matrix(&self) -> DAffine3 {
        match *self {
            Self::Parts(trs) => DAffine3::from_scale_rotation_translation(trs.scale, trs.rotation, trs.translation),
            Self::Matrix(matrix) => matrix,
        }
    }

    /// The transform as parts.
    #[inline]
    pub fn parts(&self) -> Trs {
        match *self {
            Self::Parts(trs) => trs,
            Self::Matrix(matrix) => {
                let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
                let rotation = if rotation.is_finite() { rotation } else { DQuat::IDENTITY };
                Trs { translation, rotation, scale }
            }
        }
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::Parts(Trs::default())
    }
}

impl From<Trs> for Transform {
    fn from(parts: Trs) -> Self {
        Self::Parts(parts)
    }
}

impl From<DAffine3> for Transform {
    fn from(matrix: DAffine3) -> Self {
        Self::Matrix(matrix)
    }
}

impl From<DVec3> for Transform {
    fn from(translation: DVec3) -> Self {
        Self::Parts(Trs { translation, ..Trs::default() })
    }
}

/// Whether every element is a number that stays finite in the GPU's single precision.
#[inline]
pub(crate) fn is_finite(transform: &DAffine3) -> bool {
    let DMat3 { x_axis, y_axis, z_axis } = transform.matrix3;
    (x_axis.abs() + y_axis.abs() + z_axis.abs() + transform.translation.abs()).element_sum() < f64::from(f32::MAX)
}

/// The inverse, unless the transform flattens space.
#[inline]
pub(crate) fn inverse(transform: &DAffine3) -> Option<DAffine3> {
    Some(transform.inverse()).filter(is_finite)
}

/// The rotation that turns -Z to `forward` and keeps +Y as near `up` as it can. Either may be zero.
pub(crate) fn facing(forward: DVec3, up: DVec3) -> Quat {
    let back = -forward.normalize_or(DVec3::NEG_Z);
    let right = up.cross(back).try_normalize().or_else(|| DVec3::X.reject_from_normalized(back).try_normalize());
    let right = right.unwrap_or_else(|| back.any_orthonormal_vector());
    DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back)).as_quat().normalize()
}

/// Where a light or camera under this transform stands and aims. Scale and mirroring do not affect them.
pub(crate) fn position_and_aim(transform: &DAffine3) -> (DVec3, Quat) {
    (transform.translation, facing(-transform.matrix3.z_axis, transform.matrix3.y_axis))
}

/// The transform of a light or camera.
pub(crate) fn rigid(position: DVec3, rotation: Quat) -> DAffine3 {
    DAffine3::from_rotation_translation(rotation.as_dquat(), position)
}

/// Checks where a light or camera stands, and normalises its rotation.
pub(crate) fn prepare_rigid(position: DVec3, rotation: &mut Quat) -> Result<(), SceneError> {
    if !rotation.is_normalized() {
        *rotation = rotation.normalize();
    }
    finite(is_finite(&rigid(position, *rotation)), "the position or rotation")
}

/// `parent * local`. A product that overflows collapses to a point, so that nothing is drawn instead of NaNs.
#[inline]
pub(crate) fn compose(parent: &DAffine3, local: &DAffine3) -> DAffine3 {
    Some(*parent * *local).filter(is_finite).unwrap_or(DAffine3::ZERO)
}
