//! How instances, lights and cameras follow nodes.

use glam::DAffine3;

use super::hierarchy::NodeEntry;
use crate::{CameraId, InstanceId, LightId, NodeId, Scene, SceneError, transform};

/// Something that can be attached to a node. It converts from each of the three handles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    /// An instance.
    Instance(InstanceId),
    /// A light.
    Light(LightId),
    /// A camera.
    Camera(CameraId),
}

impl From<InstanceId> for Object {
    fn from(id: InstanceId) -> Self {
        Self::Instance(id)
    }
}

impl From<LightId> for Object {
    fn from(id: LightId) -> Self {
        Self::Light(id)
    }
}

impl From<CameraId> for Object {
    fn from(id: CameraId) -> Self {
        Self::Camera(id)
    }
}

/// An object's tie to its node.
#[derive(Clone)]
pub(super) struct Mount {
    pub node: NodeId,
    /// Its place among the node's objects, so that it can leave a crowded node at once.
    index: u32,
    /// The object's own visibility.
    pub visible: bool,
    /// From the object's space to the node's. Most objects have none, and are 96 bytes smaller for it.
    offset: Option<Box<DAffine3>>,
}

impl Mount {
    /// Takes the offset that puts the object at `world`. Under a flattened node none does, so the old one stays.
    pub fn move_to(&mut self, world: &DAffine3, node: &NodeEntry) {
        if let Some(to_node) = transform::inverse(&node.world) {
            **self.offset.get_or_insert_default() = to_node * *world;
        }
    }

    /// Records an edit of the object, and returns whether that is now seen.
    pub fn edit(&mut self, visible: bool, moved_to: Option<DAffine3>, node: &NodeEntry) -> bool {
        self.visible = visible;
        if let Some(world) = moved_to {
            self.move_to(&world, node);
        }
        visible && node.shown
    }

    #[inline]
    fn world(&self, node: &NodeEntry) -> DAffine3 {
        self.offset.as_ref().map_or(node.world, |offset| transform::compose(&node.world, offset))
    }
}

impl Scene {
    /// Makes an instance, light or camera follow a node. Where it stood in the world becomes its place in the
    /// node's space, or, if it was attached already, it keeps its offset.
    pub fn attach(&mut self, node: NodeId, object: impl Into<Object>) -> Result<(), SceneError> {
        let object = object.into();
        self.nodes.get(node).ok_or(SceneError::Stale("node"))?;
        self.mount_slot(object)?;
        let (offset, visible) = self.own_state(object);
        self.detach(object)?;
        self.mount(node, object, offset, visible)
    }

    /// Lets an instance, light or camera stand free, as and where it is.
    pub fn detach(&mut self, object: impl Into<Object>) -> Result<(), SceneError> {
        let Some(mount) = self.mount_slot(object.into())?.take() else { return Ok(()) };
        let objects = &mut self.nodes[mount.node].objects;
        objects.swap_remove(mount.index as usize);
        if let Some(&moved) = objects.get(mount.index as usize)
            && let Some(moved) = self.mount_slot(moved)?
        {
            moved.index = mount.index;
        }
        Ok(())
    }

    /// The node that an instance, light or camera is attached to.
    pub fn node_of(&self, object: impl Into<Object>) -> Option<NodeId> {
        self.mount_of(object.into()).map(|mount| mount.node)
    }

    /// What is attached to a node.
    pub fn attached(&self, node: NodeId) -> &[Object] {
        self.nodes.get(node).map_or(&[], |entry| &entry.objects)
    }

    pub(super) fn node_name_of(&self, object: Object) -> Option<&str> {
        self.node_of(object).map(|node| self.nodes[node].node.name.as_str())
    }

    /// Ties a free object to a node that exists.
    pub(super) fn mount(
        &mut self,
        node: NodeId,
        object: Object,
        offset: DAffine3,
        visible: bool,
    ) -> Result<(), SceneError> {
        let index = self.nodes[node].objects.len() as u32;
        let offset = (offset != DAffine3::IDENTITY).then(|| Box::new(offset));
        *self.mount_slot(object)? = Some(Mount { node, index, visible, offset });
        let objects = &mut self.nodes[node].objects;
        // Most nodes hold one object, where a growing list would make room for four.
        objects.reserve_exact(usize::from(objects.is_empty()));
        objects.push(object);
        self.follow(object);
        Ok(())
    }

    /// Brings an attached object up to date with its node.
    #[inline]
    pub(super) fn follow(&mut self, object: Object) {
        match object {
            Object::Instance(id) => {
                let entry = &mut self.instances[id];
                let Some(mount) = &entry.mount else { return };
                let (node, instance) = (&self.nodes[mount.node], &mut entry.instance);
                let before = (instance.transform, instance.visible, instance.animated);
                // A skinned instance goes where its joints are.
                if entry.skin.is_none() {
                    instance.transform = mount.world(node);
                }
                instance.visible = mount.visible && node.shown;
                instance.animated |= node.animated;
                if before != (instance.transform, instance.visible, instance.animated) {
                    self.log.instances.mark(id);
                }
            }
            Object::Light(id) => {
                let entry = &mut self.lights[id];
                let Some(mount) = &entry.mount else { return };
                let (node, light) = (&self.nodes[mount.node], &mut entry.light);
                let before = *light;
                (light.position, light.rotation) = transform::position_and_aim(&mount.world(node));
                light.visible = mount.visible && node.shown;
                light.animated |= node.animated;
                if before != *light {
                    self.log.lights.mark(id);
                }
            }
            Object::Camera(id) => {
                let entry = &mut self.cameras[id];
                let Some(mount) = &entry.mount else { return };
                let world = mount.world(&self.nodes[mount.node]);
                (entry.camera.position, entry.camera.rotation) = transform::position_and_aim(&world);
            }
        }
    }

    /// The transform and visibility of an object that exists, apart from those of its node.
    pub(super) fn own_state(&self, object: Object) -> (DAffine3, bool) {
        if let Some(mount) = self.mount_of(object) {
            return (mount.offset.as_deref().copied().unwrap_or_default(), mount.visible);
        }
        match object {
            Object::Instance(id) => (self.instances[id].instance.transform, self.instances[id].instance.visible),
            Object::Light(id) => {
                let light = &self.lights[id].light;
                (transform::rigid(light.position, light.rotation), light.visible)
            }
            Object::Camera(id) => {
                let camera = &self.cameras[id].camera;
                (transform::rigid(camera.position, camera.rotation), true)
            }
        }
    }

    fn mount_of(&self, object: Object) -> Option<&Mount> {
        match object {
            Object::Instance(id) => self.instances.get(id)?.mount.as_ref(),
            Object::Light(id) => self.lights.get(id)?.mount.as_ref(),
            Object::Camera(id) => self.cameras.get(id)?.mount.as_ref(),
        }
    }

    fn mount_slot(&mut self, object: Object) -> Result<&mut Option<Mount>, SceneError> {
        Ok(match object {
            Object::Instance(id) => &mut self.instances.get_mut(id).ok_or(SceneError::Stale("instance"))?.mount,
            Object::Light(id) => &mut self.lights.get_mut(id).ok_or(SceneError::Stale("light"))?.mount,
            Object::Camera(id) => &mut self.cameras.get_mut(id).ok_or(SceneError::Stale("camera"))?.mount,
        })
    }
}
