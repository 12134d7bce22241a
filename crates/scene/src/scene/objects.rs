//! What stands in the world: instances, lights and cameras.

use glam::DAffine3;

use super::animation::Driven;
use super::mounts::Mount;
use super::skin::Binding;
use crate::error::finite;
use crate::{Aabb, Bounds, Camera, CameraId, Instance, InstanceId, Light, LightId, Scene, SceneError, transform};

#[derive(Clone)]
pub(super) struct InstanceEntry {
    pub instance: Instance,
    pub mount: Option<Mount>,
    pub skin: Option<Box<Binding>>,
}

#[derive(Clone)]
pub(super) struct LightEntry {
    pub light: Light,
    pub mount: Option<Mount>,
    pub driven: Driven,
}

#[derive(Clone)]
pub(super) struct CameraEntry {
    pub camera: Camera,
    pub mount: Option<Mount>,
    pub name: String,
}

/// Instances.
impl Scene {
    /// Adds an instance, whose mesh and material must be in the scene.
    pub fn add_instance(&mut self, mut instance: Instance) -> Result<InstanceId, SceneError> {
        self.prepare_instance(&mut instance)?;
        self.use_assets(&instance);
        let id = self.instances.insert(InstanceEntry { instance, mount: None, skin: None });
        self.log.instances.mark(id);
        Ok(id)
    }

    /// The instance, unless it was removed.
    #[inline]
    pub fn instance(&self, id: InstanceId) -> Option<&Instance> {
        self.instances.get(id).map(|entry| &entry.instance)
    }

    /// All instances, in slot order.
    pub fn instances(&self) -> impl ExactSizeIterator<Item = (InstanceId, &Instance)> {
        self.instances.iter().map(|(id, entry)| (id, &entry.instance))
    }

    /// The name of the instance's node, or of its mesh if it stands free.
    pub fn instance_name(&self, id: InstanceId) -> &str {
        let mesh_name = || Some(self.mesh(self.instance(id)?.mesh)?.name.as_str());
        self.node_name_of(id.into()).or_else(mesh_name).unwrap_or_default()
    }

    /// The box round an instance as it is posed, in its own space.
    #[inline]
    pub fn local_bounds(&self, instance: &Instance) -> Aabb {
        instance.pose.as_ref().map_or_else(|| self.mesh_bounds(instance.mesh), |pose| pose.bounds)
    }

    /// The box round an instance as it is posed, in the world.
    #[inline]
    pub fn world_bounds(&self, instance: &Instance) -> Bounds {
        self.local_bounds(instance).transformed(&instance.transform)
    }

    /// Moves an instance in the world. If it is attached to a node, it follows that from its new place.
    #[inline]
    pub fn set_transform(&mut self, id: InstanceId, transform: DAffine3) -> Result<(), SceneError> {
        finite(transform::is_finite(&transform), "the transform")?;
        let Some(entry) = self.instances.get_mut(id) else { return Err(SceneError::Stale("instance")) };
        if entry.instance.transform != transform {
            entry.instance.transform = transform;
            if let Some(mount) = &mut entry.mount {
                mount.move_to(&transform, &self.nodes[mount.node]);
            }
            self.log.instances.mark(id);
        }
        Ok(())
    }

    /// Changes an instance, unless the result is invalid. `edit` sees its own visibility, not its node's.
    pub fn edit_instance(&mut self, id: InstanceId, edit: impl FnOnce(&mut Instance)) -> Result<(), SceneError> {
        let entry = self.instances.get(id).ok_or(SceneError::Stale("instance"))?;
        let mut instance = entry.instance.clone();
        instance.visible = entry.mount.as_ref().map_or(instance.visible, |mount| mount.visible);
        edit(&mut instance);
        self.prepare_instance(&mut instance)?;
        if let Some(binding) = &entry.skin {
            binding.check(&instance)?;
        }
        self.use_assets(&instance);

        let entry = &mut self.instances[id];
        if let Some(mount) = &mut entry.mount {
            let moved_to = (instance.transform != entry.instance.transform).then_some(instance.transform);
            instance.visible = mount.edit(instance.visible, moved_to, &self.nodes[mount.node]);
        }
        if instance != entry.instance {
            self.log.instances.mark(id);
        }
        let old = std::mem::replace(&mut entry.instance, instance);
        self.release_assets(&old);
        Ok(())
    }

    /// Removes an instance. Its mesh and material stay.
    pub fn remove_instance(&mut self, id: InstanceId) -> Result<Instance, SceneError> {
        self.detach(id)?;
        self.unbind(id);
        let entry = self.instances.remove(id).ok_or(SceneError::Stale("instance"))?;
        self.release_assets(&entry.instance);
        self.log.instances.mark(id);
        Ok(entry.instance)
    }

    fn prepare_instance(&self, instance: &mut Instance) -> Result<(), SceneError> {
        instance.check()?;
        self.materials.get(instance.material).ok_or(SceneError::Stale("material"))?;
        let extents = &self.meshes.get(instance.mesh).ok_or(SceneError::Stale("mesh"))?.value.extents;
        if let Some(pose) = &mut instance.pose {
            extents.check(pose)?;
            extents.fit(pose);
        }
        Ok(())
    }

    fn use_assets(&mut self, instance: &Instance) {
        self.meshes[instance.mesh].users += 1;
        self.materials[instance.material].users += 1;
    }

    fn release_assets(&mut self, instance: &Instance) {
        self.meshes[instance.mesh].users -= 1;
        self.materials[instance.material].users -= 1;
    }
}

/// Lights.
impl Scene {
    /// Adds a light.
    pub fn add_light(&mut self, mut light: Light) -> Result<LightId, SceneError> {
        light.prepare()?;
        let id = self.lights.insert(LightEntry { light, mount: None, driven: Driven::default() });
        self.log.lights.mark(id);
        Ok(id)
    }

    /// The light, unless it was removed.
    #[inline]
    pub fn light(&self, id: LightId) -> Option<&Light> {
        self.lights.get(id).map(|entry| &entry.light)
    }

    /// All lights, in slot order.
    pub fn lights(&self) -> impl ExactSizeIterator<Item = (LightId, &Light)> {
        self.lights.iter().map(|(id, entry)| (id, &entry.light))
    }

    /// The name of the light's node; empty if it stands free.
    pub fn light_name(&self, id: LightId) -> &str {
        self.node_name_of(id.into()).unwrap_or_default()
    }

    /// Changes a light, unless the result is invalid. `edit` sees its own visibility, not its node's.
    pub fn edit_light(&mut self, id: LightId, edit: impl FnOnce(&mut Light)) -> Result<(), SceneError> {
        let entry = self.lights.get_mut(id).ok_or(SceneError::Stale("light"))?;
        let mut light = entry.light;
        light.visible = entry.mount.as_ref().map_or(light.visible, |mount| mount.visible);
        edit(&mut light);
        light.prepare()?;
        if let Some(mount) = &mut entry.mount {
            let moved = (light.position, light.rotation) != (entry.light.position, entry.light.rotation);
            let moved_to = moved.then(|| transform::rigid(light.position, light.rotation));
            light.visible = mount.edit(light.visible, moved_to, &self.nodes[mount.node]);
        }
        if std::mem::replace(&mut entry.light, light) != light {
            self.log.lights.mark(id);
        }
        Ok(())
    }

    /// Removes a light, with the channels that animate it.
    pub fn remove_light(&mut self, id: LightId) -> Result<Light, SceneError> {
        let light = self.discard_light(id)?;
        if light.animated {
            self.drop_orphaned_channels();
        }
        Ok(light)
    }

    /// Removes a light, but leaves its channels to the caller.
    pub(super) fn discard_light(&mut self, id: LightId) -> Result<Light, SceneError> {
        self.detach(id)?;
        self.log.lights.mark(id);
        self.lights.remove(id).map(|entry| entry.light).ok_or(SceneError::Stale("light"))
    }
}

/// Cameras.
impl Scene {
    /// Adds a named point of view.
    pub fn add_camera(&mut self, name: impl Into<String>, camera: Camera) -> Result<CameraId, SceneError> {
        Ok(self.cameras.insert(CameraEntry { camera: camera.checked()?, mount: None, name: name.into() }))
    }

    /// The camera as it stands now, unless it was removed.
    pub fn camera(&self, id: CameraId) -> Option<Camera> {
        self.cameras.get(id).map(|entry| entry.camera)
    }

    /// All cameras with their names, in slot order. One without a name has its node's.
    pub fn cameras(&self) -> impl ExactSizeIterator<Item = (CameraId, &str)> {
        self.cameras.iter().map(|(id, entry)| match entry.name.as_str() {
            "" => (id, self.node_name_of(id.into()).unwrap_or_default()),
            name => (id, name),
        })
    }

    /// The first camera with this name, or else the first on a node with it.
    pub fn find_camera(&self, name: &str) -> Result<CameraId, SceneError> {
        let by_node = || self.cameras.keys().filter_map(|id| Some((id, self.node_name_of(id.into())?)));
        let names = || self.cameras().chain(by_node());
        let found = names().find(|&(_, other)| other == name).map(|(id, _)| id);
        found.ok_or_else(|| SceneError::not_found("camera", name, names().map(|(_, other)| other)))
    }

    /// Removes a camera.
    pub fn remove_camera(&mut self, id: CameraId) -> Result<Camera, SceneError> {
        self.detach(id)?;
        self.cameras.remove(id).map(|entry| entry.camera).ok_or(SceneError::Stale("camera"))
    }
}
