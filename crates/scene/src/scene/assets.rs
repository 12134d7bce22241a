//! What instances share: meshes, materials and images.

use std::sync::Arc;

use slotmap::{Key, SlotMap};

use super::skin::Extents;
use crate::error::require;
use crate::{Aabb, Image, ImageId, Material, MaterialId, Mesh, MeshId, Scene, SceneError};

/// A value with the number of references to it.
#[derive(Clone)]
pub(super) struct Counted<T> {
    pub value: T,
    pub users: usize,
}

impl<T> Counted<T> {
    fn unused(value: T) -> Self {
        Self { value, users: 0 }
    }
}

#[derive(Clone)]
pub(super) struct StoredMesh {
    pub mesh: Arc<Mesh>,
    pub extents: Extents,
}

impl StoredMesh {
    fn new(mut mesh: Mesh) -> Result<Self, SceneError> {
        mesh.prepare()?;
        Ok(Self { extents: Extents::of(&mesh), mesh: Arc::new(mesh) })
    }
}

fn remove_unused<K: Key, T>(map: &mut SlotMap<K, Counted<T>>, id: K, kind: &'static str) -> Result<T, SceneError> {
    match map.get(id) {
        Some(&Counted { users: users @ 1.., .. }) => Err(SceneError::InUse { kind, users }),
        _ => map.remove(id).map(|entry| entry.value).ok_or(SceneError::Stale(kind)),
    }
}

/// Meshes.
impl Scene {
    /// Adds a mesh for instances to use. It is shaded flat if it has no normals.
    pub fn add_mesh(&mut self, mesh: Mesh) -> Result<MeshId, SceneError> {
        Ok(self.insert_mesh(StoredMesh::new(mesh)?))
    }

    pub(super) fn insert_mesh(&mut self, stored: StoredMesh) -> MeshId {
        let id = self.meshes.insert(Counted::unused(stored));
        self.log.meshes.mark(id);
        id
    }

    /// The mesh, unless it was removed.
    pub fn mesh(&self, id: MeshId) -> Option<&Mesh> {
        self.shared_mesh(id).map(Arc::as_ref)
    }

    /// The mesh, in a form that another thread can keep.
    pub fn shared_mesh(&self, id: MeshId) -> Option<&Arc<Mesh>> {
        self.meshes.get(id).map(|entry| &entry.value.mesh)
    }

    /// All meshes, in slot order.
    pub fn meshes(&self) -> impl ExactSizeIterator<Item = (MeshId, &Mesh)> {
        self.meshes.iter().map(|(id, entry)| (id, &*entry.value.mesh))
    }

    /// The box round the undeformed mesh; empty if it was removed.
    #[inline]
    pub fn mesh_bounds(&self, id: MeshId) -> Aabb {
        self.meshes.get(id).map_or(Aabb::EMPTY, |entry| entry.value.extents.rest)
    }

    /// Gives every instance of a mesh a new shape. They are all logged as changed.
    pub fn replace_mesh(&mut self, id: MeshId, mesh: Mesh) -> Result<(), SceneError> {
        let stored = StoredMesh::new(mesh)?;
        let entry = self.meshes.get_mut(id).ok_or(SceneError::Stale("mesh"))?;
        let mut users: Vec<_> = self.instances.iter_mut().filter(|(_, user)| user.instance.mesh == id).collect();
        for pose in users.iter().filter_map(|(_, user)| user.instance.pose.as_deref()) {
            stored.extents.check(pose)?;
        }
        for (user_id, user) in &mut users {
            if let Some(pose) = &mut user.instance.pose {
                stored.extents.fit(pose);
            }
            self.log.instances.mark(*user_id);
        }
        entry.value = stored;
        self.log.meshes.mark(id);
        Ok(())
    }

    /// Removes a mesh that no instance uses.
    pub fn remove_mesh(&mut self, id: MeshId) -> Result<(), SceneError> {
        remove_unused(&mut self.meshes, id, "mesh")?;
        self.log.meshes.mark(id);
        Ok(())
    }
}

/// Materials.
impl Scene {
    /// Adds a material, whose images must be in the scene.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId, SceneError> {
        self.use_images(&material)?;
        let id = self.materials.insert(Counted::unused(material));
        self.log.materials.mark(id);
        Ok(id)
    }

    /// The material, unless it was removed.
    pub fn material(&self, id: MaterialId) -> Option<&Material> {
        self.materials.get(id).map(|entry| &entry.value)
    }

    /// All materials, in slot order.
    pub fn materials(&self) -> impl ExactSizeIterator<Item = (MaterialId, &Material)> {
        self.materials.iter().map(|(id, entry)| (id, &entry.value))
    }

    /// Changes a material, unless the result is invalid.
    pub fn edit_material(&mut self, id: MaterialId, edit: impl FnOnce(&mut Material)) -> Result<(), SceneError> {
        let mut material = self.material(id).ok_or(SceneError::Stale("material"))?.clone();
        edit(&mut material);
        if material != self.materials[id].value {
            self.use_images(&material)?;
            let old = std::mem::replace(&mut self.materials[id].value, material);
            self.release_images(&old);
            self.log.materials.mark(id);
        }
        Ok(())
    }

    /// Removes a material that no instance uses.
    pub fn remove_material(&mut self, id: MaterialId) -> Result<(), SceneError> {
        let material = remove_unused(&mut self.materials, id, "material")?;
        self.release_images(&material);
        self.log.materials.mark(id);
        Ok(())
    }

    /// Checks a material, and counts it as a user of its images.
    fn use_images(&mut self, material: &Material) -> Result<(), SceneError> {
        material.check()?;
        if !material.textures().all(|texture| self.images.contains_key(texture.image)) {
            return Err(SceneError::Stale("image"));
        }
        material.textures().for_each(|texture| self.images[texture.image].users += 1);
        Ok(())
    }

    fn release_images(&mut self, material: &Material) {
        material.textures().for_each(|texture| self.images[texture.image].users -= 1);
    }
}

/// Images.
impl Scene {
    /// Adds an image for textures to use.
    pub fn add_image(&mut self, image: impl Into<Arc<Image>>) -> Result<ImageId, SceneError> {
        let image = image.into();
        require!(image.pixels.width() > 0 && image.pixels.height() > 0, "the image has no pixels");
        let id = self.images.insert(Counted::unused(image));
        self.log.images.mark(id);
        Ok(id)
    }

    /// The image, unless it was removed.
    pub fn image(&self, id: ImageId) -> Option<&Image> {
        self.shared_image(id).map(Arc::as_ref)
    }

    /// The image, in a form that another thread can keep.
    pub fn shared_image(&self, id: ImageId) -> Option<&Arc<Image>> {
        self.images.get(id).map(|entry| &entry.value)
    }

    /// All images, in slot order.
    pub fn images(&self) -> impl ExactSizeIterator<Item = (ImageId, &Image)> {
        self.images.iter().map(|(id, entry)| (id, &*entry.value))
    }

    /// Removes an image that no material uses.
    pub fn remove_image(&mut self, id: ImageId) -> Result<(), SceneError> {
        remove_unused(&mut self.images, id, "image")?;
        self.log.images.mark(id);
        Ok(())
    }
}
