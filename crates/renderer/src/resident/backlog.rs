//! Spreads what streams in over frames: new meshes and materials wait their turn, and new instances wait for them.

use std::hash::Hash;

use lamplighter_scene::{Changes, ImageId, InstanceId, MaterialId, MeshId, Scene};
use rustc_hash::FxHashSet;

use super::instances::Instances;
use super::layout::{Attributes, Vertex};
use super::materials::Materials;
use super::meshes::Meshes;

/// The changes that earlier frames had no budget for.
#[derive(Default)]
pub struct Backlog {
    meshes: Vec<MeshId>,
    materials: Vec<MaterialId>,
    instances: Vec<InstanceId>,
    /// Images whose bytes have not been counted against a budget yet.
    unpaid_images: FxHashSet<ImageId>,
}

/// What is on the GPU already.
pub type Held<'a> = (&'a Meshes, &'a Materials, &'a Instances);

impl Backlog {
    pub fn waiting_instances(&self) -> usize {
        self.instances.len()
    }

    /// Adds what has waited to `changes`, and takes out what is beyond `budget` bytes.
    ///
    /// The item that exhausts the budget still goes, so nothing starves. An instance that is being drawn never waits.
    pub fn ration(&mut self, scene: &Scene, changes: &mut Changes, budget: u64, (meshes, materials, instances): Held) {
        self.unpaid_images.extend(&changes.images);
        changes.images.iter().filter(|&&id| scene.image(id).is_none()).for_each(|id| _ = self.unpaid_images.remove(id));
        rejoin(&mut self.meshes, &mut changes.meshes);
        rejoin(&mut self.materials, &mut changes.materials);
        rejoin(&mut self.instances, &mut changes.instances);

        let mut bill = Bill {
            scene,
            meshes: changes.meshes.iter().copied().filter(|&id| !meshes.holds(id)).collect(),
            materials: changes.materials.iter().copied().filter(|&id| !materials.holds(id)).collect(),
            images: &mut self.unpaid_images,
            left: budget,
        };
        if bill.meshes.is_empty() && bill.materials.is_empty() {
            return;
        }
        // Instances go first, so that each frame's uploads show something.
        self.instances.extend(changes.instances.extract_if(.., |id| {
            let Some(instance) = scene.instance(*id) else { return false };
            let is_urgent = instances.holds(*id);
            !(bill.admit_mesh(instance.mesh, is_urgent) && bill.admit_material(instance.material, is_urgent))
        }));
        self.meshes.extend(changes.meshes.extract_if(.., |id| !bill.admit_mesh(*id, false)));
        self.materials.extend(changes.materials.extract_if(.., |id| !bill.admit_material(*id, false)));
    }
}

/// Puts `waiting` ahead of `changed`, each handle once.
fn rejoin<K: Copy + Eq + Hash>(waiting: &mut Vec<K>, changed: &mut Vec<K>) {
    if !waiting.is_empty() {
        let known: FxHashSet<K> = waiting.iter().copied().collect();
        waiting.extend(changed.iter().filter(|id| !known.contains(id)));
        *changed = std::mem::take(waiting);
    }
}

/// What a frame has yet to pay for, and the bytes that it has left.
struct Bill<'a> {
    scene: &'a Scene,
    meshes: FxHashSet<MeshId>,
    materials: FxHashSet<MaterialId>,
    images: &'a mut FxHashSet<ImageId>,
    left: u64,
}

impl Bill<'_> {
    /// Returns whether the mesh will be on the GPU in this frame.
    fn admit_mesh(&mut self, id: MeshId, is_urgent: bool) -> bool {
        if (self.left > 0 || is_urgent) && self.meshes.remove(&id) {
            let bytes = self.scene.mesh(id).map_or(0, |mesh| {
                mesh.positions.len() * size_of::<(Vertex, Attributes)>() + size_of_val(&mesh.indices[..])
            });
            self.left = self.left.saturating_sub(bytes as u64);
        }
        !self.meshes.contains(&id)
    }

    /// The same for a material and its textures.
    fn admit_material(&mut self, id: MaterialId, is_urgent: bool) -> bool {
        if (self.left > 0 || is_urgent) && self.materials.remove(&id) {
            let textures = self.scene.material(id).into_iter().flat_map(|material| material.textures());
            let unpaid = textures.filter(|texture| self.images.remove(&texture.image));
            let images = unpaid.filter_map(|texture| self.scene.image(texture.image));
            self.left = self.left.saturating_sub(images.map(|image| image.pixels.len() as u64).sum());
        }
        !self.materials.contains(&id)
    }
}
