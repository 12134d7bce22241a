//! Scenes for lamplighter: meshes, materials, instances, lights, cameras and animation. No GPU is needed.
//!
//! A [`Scene`] holds everything under typed handles and logs what changes, so that a renderer uploads only that.
//! Units are glTF's: metres, seconds, radians, candela and lux, right-handed with +Y up.
//!
//! ```
//! use glam::{DAffine3, DVec3, Vec3};
//! use lamplighter_scene::{Instance, Light, Material, Mesh, Scene};
//!
//! let mut scene = Scene::default();
//! let positions = vec![Vec3::ZERO, Vec3::Z, Vec3::X];
//! let mesh = scene.add_mesh(Mesh { positions, indices: vec![0, 1, 2], ..Mesh::default() })?;
//! let paint = scene.add_material(Material::matte(Vec3::splat(0.5)))?;
//! scene.add_instance(Instance::new(mesh, paint, DAffine3::IDENTITY))?;
//! scene.add_light(Light::point(DVec3::new(0.0, 3.0, 0.0), 100.0))?;
//! assert_eq!(scene.bounds().size(), DVec3::new(1.0, 0.0, 1.0));
//! # Ok::<(), lamplighter_scene::SceneError>(())
//! ```

pub mod audit;
pub mod gltf;
pub mod topology;

mod bounds;
mod camera;
mod changes;
mod curve;
pub mod demo;
mod error;
mod instance;
mod light;
mod material;
mod mesh;
mod pieces;
mod scene;
mod tangents;
mod transform;

pub use bounds::{Aabb, Bounds};
pub use camera::{Camera, Projection};
pub use changes::{Changes, Revision};
pub use curve::{Curve, Interpolation};
pub use error::SceneError;
pub use instance::{Instance, Pose, ShadowTier};
pub use light::{Light, LightKind, Mobility};
pub use material::{Alpha, Image, Material, Texture, Wrap};
pub use mesh::{Mesh, MorphTarget};
pub use scene::{Channel, Node, Object, Playback, Scene, Skin, Target};
pub use transform::{Transform, Trs};

slotmap::new_key_type! {
    /// A [`Mesh`] of a scene. Like every handle, it never names another object once its own is removed.
    pub struct MeshId;
    /// A [`Material`] of a scene.
    pub struct MaterialId;
    /// An [`Image`] of a scene.
    pub struct ImageId;
    /// An [`Instance`] of a scene.
    pub struct InstanceId;
    /// A [`Light`] of a scene.
    pub struct LightId;
    /// A [`Node`] of a scene.
    pub struct NodeId;
    /// A [`Camera`] of a scene.
    pub struct CameraId;
    /// A scene that can be [placed](Scene::place) in this one.
    pub struct PrefabId;
}
