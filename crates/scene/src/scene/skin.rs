//! Skins: poses taken from joint nodes, and bounds that follow a pose.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, Vec3};

use crate::error::{finite, require};
use crate::{Aabb, Instance, InstanceId, Mesh, NodeId, Pose, Scene, SceneError, transform};

/// The nodes that deform a mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct Skin {
    /// In the order in which [`Mesh::joints`] counts them.
    pub joints: Arc<[NodeId]>,
    /// For each joint, from the mesh's space to the joint's, in the pose in which the mesh was modelled.
    pub inverse_binds: Arc<[DAffine3]>,
}

#[derive(Clone)]
pub(super) struct Binding {
    pub skin: Skin,
    stale: bool,
}

impl Binding {
    /// Marks the pose as out of date, and returns whether that is news.
    #[inline]
    pub fn invalidate(&mut self) -> bool {
        !std::mem::replace(&mut self.stale, true)
    }

    pub fn check(&self, instance: &Instance) -> Result<(), SceneError> {
        let joints = instance.pose.as_ref().map_or(0, |pose| pose.joints.len());
        require!(joints == self.skin.joints.len(), "a skinned instance needs a pose with all of its skin's joints");
        Ok(())
    }
}

/// Boxes round a mesh's parts, from which the bounds of any pose follow without visiting a vertex.
#[derive(Clone)]
pub(super) struct Extents {
    pub rest: Aabb,
    /// Round the vertices that each joint moves.
    joints: Vec<Aabb>,
    /// Round the offsets of each morph target.
    morphs: Vec<Aabb>,
}

impl Extents {
    pub fn of(mesh: &Mesh) -> Self {
        let count = mesh.joints.iter().flatten().max().map_or(0, |&highest| usize::from(highest) + 1);
        let mut joints = vec![Aabb::EMPTY; count];
        for ((&position, indices), weights) in mesh.positions.iter().zip(&mesh.joints).zip(&mesh.weights) {
            for slot in (0..4).filter(|&slot| weights[slot] > 0.0) {
                let joint = &mut joints[usize::from(indices[slot])];
                *joint = joint.including(position);
            }
        }
        let round = |points: &[Vec3]| Aabb::from_points(points.iter().copied());
        let morphs = mesh.morph_targets.iter().map(|target| round(&target.positions).including(Vec3::ZERO)).collect();
        Self { rest: round(&mesh.positions), joints, morphs }
    }

    pub fn has_morphs(&self) -> bool {
        !self.morphs.is_empty()
    }

    pub fn check(&self, pose: &Pose) -> Result<(), SceneError> {
        let (has, needs) = (pose.joints.len(), self.joints.len());
        require!(has == 0 || has >= needs, "the mesh uses {needs} joints, but its skin has {has}");
        require!(has == 0 || needs > 0, "the mesh has no joints and weights, so it cannot be skinned");
        Ok(())
    }

    /// Completes a checked pose: one weight for each morph target, and the bounds.
    #[inline]
    pub fn fit(&self, pose: &mut Pose) {
        pose.weights.resize(self.morphs.len(), 0.0);
        let (mut low, mut high) = (Vec3::ZERO, Vec3::ZERO);
        for (offsets, &weight) in self.morphs.iter().zip(&pose.weights) {
            let (a, b) = (offsets.min * weight, offsets.max * weight);
            low += a.min(b);
            high += a.max(b);
        }
        let morphed = |part: &Aabb| Aabb { min: part.min + low, max: part.max + high };
        // A skinned vertex is a weighted mean of where each of its joints would put it.
        let parts = self.joints.iter().zip(&pose.joints).filter(|(part, _)| !part.is_empty());
        let skinned = parts.map(|(part, joint)| morphed(part).posed(joint)).reduce(Aabb::union);
        let bounds = skinned.unwrap_or_else(|| morphed(&self.rest));
        pose.bounds = if bounds.min.is_finite() && bounds.max.is_finite() { bounds } else { self.rest };
    }
}

impl Scene {
    /// Makes nodes deform an instance. From now on they alone give its pose and its transform, as in glTF.
    pub fn set_skin(&mut self, id: InstanceId, skin: Skin) -> Result<(), SceneError> {
        let (joints, matrices) = (skin.joints.len(), skin.inverse_binds.len());
        require!(joints > 0 && joints == matrices, "the skin has {joints} joints and {matrices} inverse bind matrices");
        finite(skin.inverse_binds.iter().all(transform::is_finite), "an inverse bind matrix")?;
        if !skin.joints.iter().all(|&joint| self.nodes.contains_key(joint)) {
            return Err(SceneError::Stale("joint"));
        }
        let instance = &mut self.instances.get_mut(id).ok_or(SceneError::Stale("instance"))?.instance;
        let mut pose = instance.pose.clone().unwrap_or_default();
        pose.joints = vec![Affine3A::IDENTITY; joints];
        self.meshes[instance.mesh].value.extents.check(&pose)?;
        instance.pose = Some(pose);

        self.unbind(id);
        skin.joints.iter().for_each(|&joint| self.nodes[joint].deforms.push(id));
        self.instances[id].skin = Some(Box::new(Binding { skin, stale: true }));
        self.update_pose(id);
        self.log.instances.mark(id);
        Ok(())
    }

    /// The nodes that deform an instance, if any do.
    pub fn skin(&self, id: InstanceId) -> Option<&Skin> {
        self.instances.get(id)?.skin.as_ref().map(|binding| &binding.skin)
    }

    /// Makes the joints of an instance that exists forget it.
    pub(super) fn unbind(&mut self, id: InstanceId) {
        let Some(binding) = self.instances[id].skin.take() else { return };
        for &joint in binding.skin.joints.iter() {
            if let Some(node) = self.nodes.get_mut(joint)
                && let Some(index) = node.deforms.iter().rposition(|&other| other == id)
            {
                node.deforms.swap_remove(index);
            }
        }
    }

    /// Takes a skinned instance's transform and pose from its joints. A removed joint keeps its last matrix.
    pub(super) fn update_pose(&mut self, id: InstanceId) {
        let entry = &mut self.instances[id];
        let instance = &mut entry.instance;
        let (Some(binding), Some(pose)) = (&mut entry.skin, &mut instance.pose) else { return };
        binding.stale = false;
        let Skin { joints, inverse_binds } = &binding.skin;
        let first = self.nodes.get(joints[0]).map(|node| transform::compose(&node.world, &inverse_binds[0]));
        let (world, to_local) = frame_near(first.unwrap_or(instance.transform));

        let mut changed = std::mem::replace(&mut instance.transform, world) != world;
        for ((&joint, inverse_bind), matrix) in joints.iter().zip(inverse_binds.iter()).zip(&mut pose.joints) {
            let Some(node) = self.nodes.get(joint) else { continue };
            let posed = transform::compose(&to_local, &(node.world * *inverse_bind)).as_affine3a();
            changed |= std::mem::replace(matrix, posed) != posed;
            changed |= node.animated && !std::mem::replace(&mut instance.animated, true);
        }
        self.meshes[instance.mesh].value.extents.fit(pose);
        if changed {
            self.log.instances.mark(id);
        }
    }
}

/// A skinned instance's transform and its inverse. Following the first joint keeps the other joints' numbers small,
/// and gives the instance the scale and handedness of the figure.
#[inline]
fn frame_near(first_joint: DAffine3) -> (DAffine3, DAffine3) {
    let origin = first_joint.translation;
    match transform::inverse(&first_joint) {
        Some(inverse) => (first_joint, inverse),
        None => (DAffine3::from_translation(origin), DAffine3::from_translation(-origin)),
    }
}
