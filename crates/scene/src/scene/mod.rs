//! The scene: what it stores. Each submodule holds one group of its methods.

mod animation;
mod assets;
mod hierarchy;
mod mounts;
mod objects;
mod prefab;
mod skin;

use std::sync::Arc;

use slotmap::SlotMap;

pub use animation::{Channel, Target};
pub use hierarchy::Node;
pub use mounts::Object;
pub use prefab::Playback;
pub use skin::Skin;

use crate::changes::ChangeLog;
use crate::{Bounds, CameraId, Changes, ImageId, InstanceId, LightId, MaterialId, MeshId, NodeId, PrefabId, Revision};

/// Everything that can be drawn, under typed handles, with a log of what changed.
///
/// Instances, lights and cameras stand free in the world, or [attach](Self::attach) to [`Node`]s, which form a
/// hierarchy that [`Channel`]s animate. Whatever is in a scene has been checked. Clones share meshes and images.
#[derive(Clone, Default)]
pub struct Scene {
    meshes: SlotMap<MeshId, assets::Counted<assets::StoredMesh>>,
    materials: SlotMap<MaterialId, assets::Counted<crate::Material>>,
    images: SlotMap<ImageId, assets::Counted<Arc<crate::Image>>>,
    instances: SlotMap<InstanceId, objects::InstanceEntry>,
    lights: SlotMap<LightId, objects::LightEntry>,
    cameras: SlotMap<CameraId, objects::CameraEntry>,
    nodes: SlotMap<NodeId, hierarchy::NodeEntry>,
    prefabs: SlotMap<PrefabId, Arc<prefab::Prefab>>,
    /// Only those whose value changes, so that a still scene costs nothing to animate.
    channels: Vec<Channel>,
    time: f64,
    pending: hierarchy::Pending,
    log: ChangeLog,
}

impl Scene {
    /// What changed since `seen`, which is brought up to date.
    ///
    /// There is one log, so a reader that missed a change, as another took it first, is told to read everything.
    pub fn take_changes(&mut self, seen: &mut Revision) -> Changes {
        self.log.take(seen)
    }

    /// The box round every visible instance, as it stands now. It takes time in proportion to their number.
    pub fn bounds(&self) -> Bounds {
        self.visible_boxes().fold(Bounds::EMPTY, Bounds::union)
    }

    /// The box worth framing: [`Self::bounds`], less any ground or sea that dwarfs what stands on it.
    pub fn subject_bounds(&self) -> Bounds {
        /// A level plane is a backdrop if it is this many times as long as everything that is not level.
        const DWARFING: f64 = 8.0;
        let is_level = |bounds: &Bounds| bounds.size().y <= bounds.size().max_element() * 1e-3;
        let standing = self.visible_boxes().filter(|bounds| !is_level(bounds)).fold(Bounds::EMPTY, Bounds::union);
        let longest = if standing.is_empty() { f64::INFINITY } else { standing.size().max_element() * DWARFING };
        self.visible_boxes().filter(|bounds| bounds.size().max_element() <= longest).fold(standing, Bounds::union)
    }

    fn visible_boxes(&self) -> impl Iterator<Item = Bounds> {
        self.instances().filter(|(_, instance)| instance.visible).map(|(_, instance)| self.world_bounds(instance))
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Scene")
            .field("meshes", &self.meshes.len())
            .field("materials", &self.materials.len())
            .field("images", &self.images.len())
            .field("instances", &self.instances.len())
            .field("lights", &self.lights.len())
            .field("cameras", &self.cameras.len())
            .field("nodes", &self.nodes.len())
            .field("channels", &self.channels.len())
            .finish()
    }
}
