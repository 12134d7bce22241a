//! Prefabs: one scene placed many times in another, for kits of parts and for streaming.

use std::sync::Arc;

use slotmap::SecondaryMap;

use crate::error::finite;
use crate::{
    Channel, ImageId, Instance, Light, LightId, MaterialId, MeshId, Node, NodeId, Object, PrefabId, Scene, SceneError,
    Skin,
};

/// When one placed prefab plays its animation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Playback {
    /// The scene's time, in seconds, at which the prefab's time is zero.
    pub start: f64,
    /// Whether the whole animation repeats for ever.
    pub looping: bool,
}

/// A scene, and what its assets are called in the scene that holds it. It counts as one user of each.
pub(super) struct Prefab {
    source: Arc<Scene>,
    meshes: SecondaryMap<MeshId, MeshId>,
    materials: SecondaryMap<MaterialId, MaterialId>,
    images: SecondaryMap<ImageId, ImageId>,
    /// The source's channels, all repeating together.
    looped: Vec<Channel>,
}

/// What a prefab's nodes and lights are called in one placed copy.
struct Placed {
    root: NodeId,
    nodes: SecondaryMap<NodeId, NodeId>,
    lights: SecondaryMap<LightId, LightId>,
}

impl Scene {
    /// Takes in another scene's meshes, materials and images, so that it can be [placed](Self::place).
    ///
    /// No vertex or pixel is copied or visited, so a file loaded on another thread can be added between two frames.
    ///
    /// ```
    /// use glam::DVec3;
    /// use lamplighter_scene::{Light, Node, Scene};
    ///
    /// let mut lamp = Scene::default(); // or gltf::load(..)?.scene
    /// let bulb = lamp.add_node(Node::new("bulb", DVec3::Y * 4.0))?;
    /// let light = lamp.add_light(Light::point(DVec3::ZERO, 200.0))?;
    /// lamp.attach(bulb, light)?;
    ///
    /// let mut town = Scene::default();
    /// let lamp = town.add_prefab(lamp)?;
    /// let west = town.place(lamp, Node::new("west", DVec3::X * -10.0))?;
    /// let east = town.place(lamp, Node::new("east", DVec3::X * 10.0))?;
    /// town.edit_node(town.find_node_under(east, "bulb")?, |bulb| bulb.visible = false)?;
    /// assert_eq!(town.lights().filter(|(_, light)| light.visible).count(), 1);
    ///
    /// town.remove_node(west)?;
    /// town.remove_node(east)?;
    /// town.remove_prefab(lamp)?;
    /// assert_eq!(town.lights().len(), 0);
    /// # Ok::<(), lamplighter_scene::SceneError>(())
    /// ```
    pub fn add_prefab(&mut self, source: impl Into<Arc<Scene>>) -> Result<PrefabId, SceneError> {
        let source = source.into();
        let (mut meshes, mut materials, mut images) = (SecondaryMap::new(), SecondaryMap::new(), SecondaryMap::new());
        for (id, entry) in &source.images {
            let own = self.add_image(entry.value.clone())?;
            self.images[own].users += 1;
            images.insert(id, own);
        }
        for (id, entry) in &source.materials {
            let mut material = entry.value.clone();
            material.textures_mut().for_each(|texture| texture.image = images[texture.image]);
            let own = self.add_material(material)?;
            self.materials[own].users += 1;
            materials.insert(id, own);
        }
        for (id, entry) in &source.meshes {
            let own = self.insert_mesh(entry.value.clone());
            self.meshes[own].users += 1;
            meshes.insert(id, own);
        }
        let looped = looped_together(&source);
        Ok(self.prefabs.insert(Arc::new(Prefab { source, meshes, materials, images, looped })))
    }

    /// The scene that a prefab was made from, unless the prefab was removed.
    pub fn prefab(&self, id: PrefabId) -> Option<&Scene> {
        self.prefabs.get(id).map(|prefab| &*prefab.source)
    }

    /// Adds `root` and, under it, a copy of a prefab's nodes, instances, lights, cameras and animation.
    ///
    /// [`Self::edit_node`] on the result moves the copy, and [`Self::remove_node`] removes it whole.
    pub fn place(&mut self, prefab: PrefabId, root: Node) -> Result<NodeId, SceneError> {
        self.place_playing(prefab, root, Playback::default())
    }

    /// Like [`Self::place`], with an animation that starts at another time or repeats.
    pub fn place_playing(&mut self, prefab: PrefabId, root: Node, playback: Playback) -> Result<NodeId, SceneError> {
        finite(playback.start.is_finite(), "the playback's start")?;
        let prefab = self.prefabs.get(prefab).ok_or(SceneError::Stale("prefab"))?.clone();
        let root = self.add_node(root)?;
        let copied = self.copy_under(root, &prefab, playback);
        if copied.is_err() {
            self.remove_node(root)?;
        }
        copied.map(|()| root)
    }

    /// Removes a prefab of which no copy is left, with its meshes and materials, and the images that only they use.
    pub fn remove_prefab(&mut self, id: PrefabId) -> Result<(), SceneError> {
        let prefab = self.prefabs.get(id).ok_or(SceneError::Stale("prefab"))?.clone();
        let of_meshes: usize = prefab.meshes.values().map(|&mesh| self.meshes[mesh].users - 1).sum();
        let of_materials: usize = prefab.materials.values().map(|&material| self.materials[material].users - 1).sum();
        if let users @ 1.. = of_meshes.max(of_materials) {
            return Err(SceneError::InUse { kind: "prefab", users });
        }
        self.prefabs.remove(id);
        for &mesh in prefab.meshes.values() {
            self.meshes[mesh].users -= 1;
            self.remove_mesh(mesh)?;
        }
        for &material in prefab.materials.values() {
            self.materials[material].users -= 1;
            self.remove_material(material)?;
        }
        for &image in prefab.images.values() {
            self.images[image].users -= 1;
            if self.images[image].users == 0 {
                self.remove_image(image)?;
            }
        }
        Ok(())
    }

    fn copy_under(&mut self, root: NodeId, prefab: &Prefab, playback: Playback) -> Result<(), SceneError> {
        let source = &*prefab.source;
        let mut copy = Placed { root, nodes: SecondaryMap::new(), lights: SecondaryMap::new() };
        let tops = source.nodes().filter(|(_, node)| node.parent.is_none());
        for id in tops.flat_map(|(top, _)| source.subtree(top)) {
            let node = source.nodes[id].node.clone();
            let parent = node.parent.map_or(root, |parent| copy.nodes[parent]);
            copy.nodes.insert(id, self.add_node(node.under(parent))?);
        }
        self.copy_instances(prefab, &copy)?;
        for (id, light) in source.lights() {
            let own = self.add_light(Light { animated: false, ..*light })?;
            self.mount_like(own.into(), source, id.into(), &copy)?;
            copy.lights.insert(id, own);
        }
        for (id, entry) in &source.cameras {
            let own = self.add_camera(&entry.name, entry.camera)?;
            self.mount_like(own.into(), source, id.into(), &copy)?;
        }
        let channels = if playback.looping { &prefab.looped } else { &source.channels };
        self.add_channels(channels.iter().map(|channel| Channel {
            target: channel.target.mapped(|node| copy.nodes[node], |light| copy.lights[light]),
            start: channel.start + playback.start,
            ..channel.clone()
        }))
    }

    fn copy_instances(&mut self, prefab: &Prefab, copy: &Placed) -> Result<(), SceneError> {
        for (id, instance) in prefab.source.instances() {
            let (mesh, material) = (prefab.meshes[instance.mesh], prefab.materials[instance.material]);
            let own = self.add_instance(Instance { mesh, material, animated: false, ..instance.clone() })?;
            self.mount_like(own.into(), &prefab.source, id.into(), copy)?;
            let Some(skin) = prefab.source.skin(id) else { continue };
            // With a joint gone, the copy keeps the pose that it has.
            if let Some(joints) = skin.joints.iter().map(|&joint| copy.nodes.get(joint).copied()).collect() {
                self.set_skin(own, Skin { joints, inverse_binds: skin.inverse_binds.clone() })?;
            }
        }
        Ok(())
    }

    /// Attaches the copy of an object as the original is attached; to the root if that stands free.
    fn mount_like(&mut self, own: Object, source: &Scene, original: Object, copy: &Placed) -> Result<(), SceneError> {
        let node = source.node_of(original).map_or(copy.root, |node| copy.nodes[node]);
        let (offset, visible) = source.own_state(original);
        self.mount(node, own, offset, visible)
    }
}

/// A scene's channels with one period, so that those that end early stay in step with the rest.
fn looped_together(scene: &Scene) -> Vec<Channel> {
    let period = scene.duration();
    let looped = |channel: &Channel| {
        let ends_early = !channel.looping && channel.curve.end() < period;
        let curve =
            if ends_early { Arc::new((*channel.curve).clone().held_until(period)) } else { channel.curve.clone() };
        Channel { curve, looping: true, ..*channel }
    };
    scene.channels.iter().map(looped).collect()
}
