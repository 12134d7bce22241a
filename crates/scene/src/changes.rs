//! The log of what changed, from which a renderer uploads only that.

use std::mem::take;
use std::sync::atomic::{AtomicU64, Ordering};

use slotmap::{Key, SecondaryMap};

use crate::{ImageId, InstanceId, LightId, MaterialId, MeshId};

/// The state of one scene that a reader last saw. The default has seen nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Revision {
    scene: u64,
    counter: u64,
}

impl Revision {
    /// Whether both are of one scene, so that a handle means the same object in both.
    pub fn is_same_scene(&self, other: &Self) -> bool {
        self.scene == other.scene
    }
}

/// What was added, edited or removed since a [`Revision`]; look a handle up to learn which.
///
/// Each handle appears once, and a removed one comes before any that reuses its slot.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Changes {
    /// Read the whole scene again. The lists are then empty.
    pub everything: bool,
    /// Changed meshes.
    pub meshes: Vec<MeshId>,
    /// Changed materials.
    pub materials: Vec<MaterialId>,
    /// Changed images.
    pub images: Vec<ImageId>,
    /// Changed instances.
    pub instances: Vec<InstanceId>,
    /// Changed lights.
    pub lights: Vec<LightId>,
}

impl Changes {
    /// Whether nothing changed.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// The changed objects of one kind.
#[derive(Debug, Default)]
pub(crate) struct Changed<K: Key> {
    ids: Vec<K>,
    listed: SecondaryMap<K, ()>,
    /// False until the log is first read, and after nobody has read it for too long.
    recording: bool,
}

impl<K: Key> Changed<K> {
    /// How many more handles than slots the list may hold, as objects come and go unread.
    const SLACK: usize = 1 << 16;

    #[inline]
    pub fn mark(&mut self, id: K) {
        if self.recording && self.listed.insert(id, ()).is_none() {
            self.ids.push(id);
            self.recording = self.ids.len() < 2 * self.listed.len() + Self::SLACK;
        }
    }

    /// The list, or `None` if it is incomplete.
    fn take(&mut self) -> Option<Vec<K>> {
        for &id in &self.ids {
            self.listed.remove(id);
        }
        let ids = take(&mut self.ids);
        std::mem::replace(&mut self.recording, true).then_some(ids)
    }
}

#[derive(Debug)]
pub(crate) struct ChangeLog {
    revision: Revision,
    pub meshes: Changed<MeshId>,
    pub materials: Changed<MaterialId>,
    pub images: Changed<ImageId>,
    pub instances: Changed<InstanceId>,
    pub lights: Changed<LightId>,
}

impl ChangeLog {
    pub fn take(&mut self, seen: &mut Revision) -> Changes {
        let everything = || Changes { everything: true, ..Changes::default() };
        let up_to_date = *seen == self.revision;
        let lists =
            (self.meshes.take(), self.materials.take(), self.images.take(), self.instances.take(), self.lights.take());
        let changes = match lists {
            (Some(meshes), Some(materials), Some(images), Some(instances), Some(lights)) => {
                Changes { everything: false, meshes, materials, images, instances, lights }
            }
            _ => everything(),
        };
        // An idle scene keeps its revision, so that several readers of it all stay up to date.
        self.revision.counter += u64::from(!changes.is_empty());
        *seen = self.revision;
        if up_to_date { changes } else { everything() }
    }
}

impl Default for ChangeLog {
    fn default() -> Self {
        static NEXT_SCENE: AtomicU64 = AtomicU64::new(1);
        Self {
            revision: Revision { scene: NEXT_SCENE.fetch_add(1, Ordering::Relaxed), counter: 0 },
            meshes: Changed::default(),
            materials: Changed::default(),
            images: Changed::default(),
            instances: Changed::default(),
            lights: Changed::default(),
        }
    }
}

/// A copy of a scene is another scene, which no reader has seen.
impl Clone for ChangeLog {
    fn clone(&self) -> Self {
        Self::default()
    }
}
