//! An instance's row, from what the scene says of it.

use glam::Vec3;
use lamplighter_scene::{self as scene, InstanceId, MaterialId, MeshId, ShadowTier};
use lamplighter_significance::Bucket;

use super::layout::*;
use super::meshes::StoredMesh;
use crate::view::split;

/// Radii in metres that divide the shadow tiers: grass and bushes, trees and houses, landmarks.
const TIER_RADII: [f32; 2] = [2.0, 25.0];
/// The flags, without the place of the motion.
const LOOK_FLAGS: u32 = (1 << MOTION_SHIFT) - 1;

/// All that a rigid instance's row depends on, besides its transform.
#[derive(PartialEq)]
pub struct Look {
    mesh: MeshId,
    material: MaterialId,
    tint: Vec3,
    emission: Vec3,
    cast_shadows: bool,
    shadow_tier: Option<ShadowTier>,
}

impl Look {
    /// None for a skinned or morphed instance.
    #[inline]
    pub fn of(instance: &scene::Instance) -> Option<Self> {
        let scene::Instance { mesh, material, tint, emission, cast_shadows, shadow_tier, .. } = *instance;
        instance.pose.is_none().then_some(Self { mesh, material, tint, emission, cast_shadows, shadow_tier })
    }
}

impl Instance {
    pub fn new(id: InstanceId, instance: &scene::Instance, mesh: &StoredMesh, material_flags: u32) -> Self {
        let bounds = instance.pose.as_ref().map_or(mesh.bounds, |pose| pose.bounds);
        let (center, half_size) =
            if bounds.is_empty() { Default::default() } else { (bounds.center(), bounds.size() / 2.0) };
        let stream = material_flags & STREAM_BITS;
        let flags = (material_flags & !flag(CASTS, !instance.cast_shadows))
            | flag(STREAM_TEXTURED, stream == STREAM_PLAIN && mesh.has_colors)
            | flag(CLOSED, mesh.closed && stream < STREAM_MASKED)
            | flag(DEFORMED, instance.pose.is_some())
            | flag(EMITS, instance.emission != Vec3::ZERO);
        let mut row = Self {
            shape: mesh.shape,
            material: index_of(instance.material),
            flags,
            tint: pack_usually(Vec3::ONE, instance.tint),
            emission: pack_usually(Vec3::ZERO, instance.emission),
            center,
            half_size,
            id: index_of(id) + 1,
            ..Self::default()
        };
        row.place(instance);
        row
    }

    /// Takes the instance's transform, and the flags that follow from it.
    #[inline]
    pub fn place(&mut self, instance: &scene::Instance) {
        let axes = instance.transform.matrix3.as_mat3();
        (self.x_axis, self.y_axis, self.z_axis) = (axes.x_axis, axes.y_axis, axes.z_axis);
        (self.whole, self.fraction) = split(instance.transform.translation);
        let tier = match instance.shadow_tier {
            Some(ShadowTier::Detail) => 0,
            Some(ShadowTier::Medium) => 1,
            Some(ShadowTier::Landmark) => 2,
            None => {
                let arms = axes.mul_diagonal_scale(self.half_size);
                let radius_squared =
                    (arms.x_axis * arms.x_axis + arms.y_axis * arms.y_axis + arms.z_axis * arms.z_axis).element_sum();
                TIER_RADII.iter().filter(|&&radius| radius_squared > radius * radius).count() as u32
            }
        };
        let others = self.flags & !(MIRRORED | (3 << TIER_SHIFT));
        self.flags = others | flag(MIRRORED, axes.determinant() < 0.0) | (tier << TIER_SHIFT);
    }

    #[inline]
    pub fn bucket(&self) -> Bucket {
        match self.flags & (COARSE_SHADOW | NO_SHADOW) {
            0 => Bucket::Full,
            COARSE_SHADOW => Bucket::Coarse,
            _ => Bucket::None,
        }
    }

    #[inline]
    pub fn set_bucket(&mut self, bucket: Bucket) {
        let bits = flag(COARSE_SHADOW, bucket == Bucket::Coarse) | flag(NO_SHADOW, bucket == Bucket::None);
        self.flags = (self.flags & !(COARSE_SHADOW | NO_SHADOW)) | bits;
    }

    #[inline]
    pub fn casts(&self) -> bool {
        self.flags & (CASTS | NO_SHADOW) == CASTS
    }

    #[inline]
    pub fn is_blended(&self) -> bool {
        self.flags & STREAM_BITS == STREAM_BLENDED
    }

    pub fn has_moved_from(&self, old: &Self) -> bool {
        let pose = |row: &Self| (row.fraction, row.whole, row.x_axis, row.y_axis, row.z_axis, row.vertex_shift);
        pose(old) != pose(self)
    }

    pub fn casts_unlike(&self, old: &Self) -> bool {
        let is_cut_out = self.flags & STREAM_BITS >= STREAM_MASKED;
        old.shape != self.shape
            || (old.flags ^ self.flags) & LOOK_FLAGS & !EMITS != 0
            || (is_cut_out && old.material != self.material)
    }

    /// Adds where it was to the frame's `motions`, and notes the place.
    #[inline]
    pub fn record_motion(&mut self, old: &Self, motions: &mut Vec<Motion>) {
        self.flags = (self.flags & LOOK_FLAGS) | ((motions.len() as u32) << MOTION_SHIFT);
        motions.push(Motion {
            x_axis: old.x_axis,
            y_axis: old.y_axis,
            z_axis: old.z_axis,
            vertex_shift: if old.shape == self.shape { old.vertex_shift } else { self.vertex_shift },
            offset: old.whole.wrapping_sub(self.whole).as_vec3() + (old.fraction - self.fraction),
            id: self.id,
            ..Motion::default()
        });
    }
}

/// Packs a colour. The `usual` one is packed at compile time.
#[inline(always)]
fn pack_usually(usual: Vec3, color: Vec3) -> u32 {
    if color == usual { pack_rgb9e5(usual) } else { pack_rgb9e5(color) }
}
