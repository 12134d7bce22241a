//! The scene crate through its public interface. Every file that is loaded is built by the test itself.

mod animation;
mod audit;
mod bad_files;
mod compression;
mod damage;
mod file;
mod gltf_geometry;
mod gltf_materials;
mod gltf_nodes;
mod model;
mod prefabs;
mod shapes;
