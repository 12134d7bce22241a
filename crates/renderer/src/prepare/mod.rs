//! Turns a scene's meshes and images into the form that the GPU draws. CPU only, and deterministic.

mod clusters;
mod fingerprint;
mod mips;
mod simplify;
mod surface;
#[cfg(test)]
mod tests;
mod thin;

use glam::Vec3;
use lamplighter_scene::Mesh;

pub(crate) use clusters::order_spatially;
pub(crate) use fingerprint::{fingerprint, image_fingerprint};
pub(crate) use mips::{mips, top_level_size};
use surface::Surface;

/// The most triangles in a cluster.
pub(crate) const CLUSTER_TRIANGLES: usize = 32;
/// The most levels of detail of a mesh, the full one included.
pub(crate) const MAX_LODS: usize = 12;
/// Bits in a corner's offset from its cluster's base vertex.
const OFFSET_BITS: u32 = 10;
/// A level is worth its memory if it has at most this share of the triangles of the one before.
const WORTHWHILE_SHARE: f32 = 0.8;

/// A mesh as levels of detail, each cut into small clusters of triangles.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PreparedMesh {
    pub vertices: Vec<PreparedVertex>,
    /// Three 10-bit offsets from the cluster's base vertex, corner 0 in the low bits.
    pub triangles: Vec<u32>,
    pub clusters: Vec<Cluster>,
    /// Finest first. There is always one, though it has no clusters if the mesh has no area.
    pub lods: Vec<Lod>,
    /// Watertight and facing outwards, so that a shadow may skip its back faces.
    pub closed: bool,
}

/// A use of one of the mesh's vertices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PreparedVertex {
    /// Index into the mesh's attributes.
    pub source: u32,
    /// Added to the position. Zero except in thinned levels, which may reach outside the mesh's bounds.
    pub offset: Vec3,
}

/// Neighbouring triangles and the sphere round them, in the mesh's rest pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cluster {
    pub center: Vec3,
    pub radius: f32,
    pub base_vertex: u32,
    pub first_triangle: u32,
    pub triangle_count: u32,
}

/// One level of detail.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lod {
    pub first_cluster: u32,
    pub cluster_count: u32,
    /// The size, in mesh units, of what this level gets wrong. Zero for the first, and increasing.
    pub error: f32,
}

/// Three indices into the mesh's attributes.
type Triangle = [u32; 3];

/// A level of detail before it is cut into clusters.
#[derive(Clone)]
struct Level {
    triangles: Vec<[PreparedVertex; 3]>,
    error: f32,
}

impl Level {
    fn unmoved(triangles: &[Triangle], error: f32) -> Self {
        let corners = |triangle: &Triangle| triangle.map(|source| PreparedVertex { source, offset: Vec3::ZERO });
        Self { triangles: triangles.iter().map(corners).collect(), error }
    }
}

/// Welds a valid mesh, makes its levels of detail and cuts them into clusters.
pub(crate) fn mesh(mesh: &Mesh) -> PreparedMesh {
    let surface = Surface::new(mesh);
    let (cards, solid) = thin::separate(mesh, &surface);
    let levels = interleave(simplify::levels(mesh, &surface, &solid), thin::levels(mesh, cards));
    PreparedMesh { closed: surface.is_closed(), ..clusters::pack(&mesh.positions, levels) }
}

/// Joins the levels of two parts of a mesh, always coarsening the part that adds less error.
fn interleave(a: Vec<Level>, b: Vec<Level>) -> Vec<Level> {
    let mut errors: Vec<f32> = a.iter().chain(&b).map(|level| level.error).collect();
    errors.sort_by(f32::total_cmp);
    let mut joined: Vec<Level> = Vec::new();
    for error in errors {
        let parts = [&a, &b].map(|part| &part[part.partition_point(|level| level.error <= error) - 1].triangles[..]);
        let count = (parts[0].len() + parts[1].len()) as f32;
        if joined.last().is_none_or(|last| count < last.triangles.len() as f32 * WORTHWHILE_SHARE) {
            joined.push(Level { triangles: parts.concat(), error });
        }
    }
    joined.truncate(MAX_LODS);
    joined
}

/// The share of its items that each level keeps: half, or less if the levels would run out above a handful.
fn share_per_level(count: usize) -> f32 {
    (8.0 / count as f32).powf(1.0 / (MAX_LODS - 1) as f32).clamp(0.3, 0.5)
}

/// The least and greatest coordinates of some points.
fn extremes(points: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    points.fold((Vec3::MAX, Vec3::MIN), |(min, max), point| (min.min(point), max.max(point)))
}

/// A triangle's normal, as long as the triangle's area.
fn area_normal(positions: &[Vec3], triangle: Triangle) -> Vec3 {
    let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
    (b - a).cross(c - a) * 0.5
}
