//! Every mesh, stored once however often a file repeats it.

use std::collections::BinaryHeap;
use std::ops::Range;

use glam::{UVec4, Vec3, Vec4};
use lamplighter_scene::{Aabb, Mesh, MeshId, Scene};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use slotmap::{Key, SecondaryMap};

use super::arena::Arena;
use super::layout::{Attributes, Cluster, Lod, Shape, Vertex, pack_direction};
use crate::allocate::Heap;
use crate::error::Result;
use crate::gpu::{Gpu, Table};
use crate::prepare::{self, PreparedMesh, PreparedVertex};

/// What an instance needs to know of its mesh.
#[derive(Clone)]
pub struct StoredMesh {
    pub shape: u32,
    /// Round every level of detail, at rest.
    pub bounds: Aabb,
    /// In the finest level.
    pub cluster_count: u32,
    pub closed: bool,
    pub has_colors: bool,
    pub has_tangents: bool,
    pub vertices: Range<u32>,
    /// Joints and weights for each vertex, if it has them.
    pub skin: Range<u32>,
    /// Two elements for each vertex of each morph target.
    pub morphs: Range<u32>,
    triangles: Range<u32>,
    clusters: Range<u32>,
    fingerprint: u128,
}

pub struct Meshes {
    by_id: SecondaryMap<MeshId, StoredMesh>,
    /// Each distinct mesh, and how many of the scene's are that one.
    distinct: FxHashMap<u128, (StoredMesh, u32)>,
    shape_rows: Heap,
    pub shapes: Table<Shape>,
    pub clusters: Arena<Cluster>,
    pub triangles: Arena<u32>,
    /// These two always allocate alike, so that one index serves both.
    pub vertices: Arena<Vertex>,
    pub attributes: Arena<Attributes>,
    pub deformers: Arena<UVec4>,
}

impl Meshes {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            by_id: SecondaryMap::new(),
            distinct: FxHashMap::default(),
            shape_rows: Heap::default(),
            shapes: Table::new(gpu, "meshes"),
            clusters: Arena::new(gpu, "clusters"),
            triangles: Arena::new(gpu, "triangles"),
            vertices: Arena::new(gpu, "vertices"),
            attributes: Arena::new(gpu, "vertex attributes"),
            deformers: Arena::new(gpu, "skin weights and morph targets"),
        }
    }

    pub fn holds(&self, id: MeshId) -> bool {
        self.by_id.contains_key(id)
    }

    pub fn get(&self, id: MeshId) -> &StoredMesh {
        &self.by_id[id]
    }

    /// Drops the stored form of these meshes, and returns those that the scene has replaced rather than removed.
    pub fn forget(&mut self, scene: &Scene, changed: &[MeshId]) -> FxHashSet<MeshId> {
        let mut replaced = FxHashSet::default();
        for &id in changed {
            if let Some(stored) = self.by_id.remove(id) {
                self.release(stored.fingerprint);
                replaced.extend(scene.mesh(id).map(|_| id));
            }
        }
        replaced
    }

    /// Stores those of `changed` that exist. With `share`, equal meshes become one.
    pub fn store(&mut self, gpu: &Gpu, scene: &Scene, changed: &[MeshId], share: bool, notes: &mut Vec<String>) {
        if changed.is_empty() {
            return;
        }
        let fingerprint = |id: MeshId, mesh| if share { prepare::fingerprint(mesh) } else { id.data().as_ffi().into() };
        let meshes: Vec<_> =
            changed.par_iter().filter_map(|&id| scene.mesh(id).map(|mesh| (id, mesh, fingerprint(id, mesh)))).collect();
        let mut met = FxHashSet::default();
        let new: Vec<_> =
            meshes.iter().filter(|(.., key)| !self.distinct.contains_key(key) && met.insert(*key)).collect();
        let mut prepared: Vec<_> = new.par_iter().map(|(_, mesh, _)| prepare::mesh(mesh)).collect();
        if coarsen_to_fit(&mut prepared, self.attributes.room(gpu), self.triangles.room(gpu)) {
            notes.push(
                "the meshes do not fit in this device's largest buffer: the largest lose their finest detail".into(),
            );
        }
        for (&(_, mesh, key), prepared) in new.into_iter().zip(prepared) {
            let stored = self.insert(mesh, &prepared, key);
            self.distinct.insert(key, (stored, 0));
        }
        for (id, _, key) in meshes {
            self.distinct.entry(key).and_modify(|(stored, users)| {
                *users += 1;
                self.by_id.insert(id, stored.clone());
            });
        }
    }

    fn insert(&mut self, mesh: &Mesh, prepared: &PreparedMesh, fingerprint: u128) -> StoredMesh {
        let sources = || prepared.vertices.iter().map(|vertex| vertex.source as usize);
        let vertices = self.vertices.insert(prepared.vertices.iter().map(|used| vertex(mesh, used)));
        self.attributes.insert(sources().map(|source| attributes(mesh, source)));
        let triangles = self.triangles.insert(prepared.triangles.iter().copied());
        let clusters = self.clusters.insert(prepared.clusters.iter().zip(0..prepared.clusters.len() as u32).map(
            |(cluster, index)| Cluster {
                center: cluster.center,
                radius: cluster.radius,
                base_vertex: vertices.start + cluster.base_vertex,
                triangles: ((triangles.start + cluster.first_triangle) << 5) | (cluster.triangle_count - 1),
                level: prepared.lods.partition_point(|lod| lod.first_cluster <= index) as u32 - 1,
                padding: 0,
            },
        ));
        let shape = self.shape_rows.allocate(1).start;
        *self.shapes.edit(shape) = levels(prepared, clusters.start);
        let skinned = if mesh.joints.is_empty() { 0 } else { prepared.vertices.len() };
        let morphs: Vec<_> =
            mesh.morph_targets.iter().flat_map(|target| sources().flat_map(|at| morph(target, at))).collect();
        StoredMesh {
            shape,
            bounds: Aabb::from_points(prepared.vertices.iter().map(|used| position(mesh, used))),
            cluster_count: prepared.lods[0].cluster_count,
            closed: prepared.closed,
            has_colors: !mesh.colors.is_empty(),
            has_tangents: !mesh.tangents.is_empty(),
            skin: self.deformers.insert(sources().take(skinned).map(|source| influences(mesh, source))),
            morphs: self.deformers.insert(morphs.into_iter()),
            vertices,
            triangles,
            clusters,
            fingerprint,
        }
    }

    fn release(&mut self, fingerprint: u128) {
        let std::collections::hash_map::Entry::Occupied(mut entry) = self.distinct.entry(fingerprint) else { return };
        entry.get_mut().1 -= 1;
        if entry.get().1 == 0 {
            let (stored, _) = entry.remove();
            self.shape_rows.free(stored.shape..stored.shape + 1);
            self.clusters.free(stored.clusters);
            self.triangles.free(stored.triangles);
            self.free_vertices(stored.vertices);
            self.deformers.free(stored.skin);
            self.deformers.free(stored.morphs);
        }
    }

    /// Room for vertices that the GPU computes.
    pub fn reserve_vertices(&mut self, count: u32) -> Range<u32> {
        self.attributes.reserve(count);
        self.vertices.reserve(count)
    }

    pub fn free_vertices(&mut self, range: Range<u32>) {
        self.attributes.free(range.clone());
        self.vertices.free(range);
    }

    pub fn upload(&mut self, gpu: &mut Gpu) -> Result<()> {
        self.shapes.upload(gpu)?;
        self.clusters.upload(gpu)?;
        self.triangles.upload(gpu)?;
        self.vertices.upload(gpu)?;
        self.attributes.upload(gpu)?;
        self.deformers.upload(gpu)
    }
}

/// Drops the finest level of the largest mesh until all fit. Returns whether any was dropped.
fn coarsen_to_fit(meshes: &mut [PreparedMesh], vertex_room: u64, triangle_room: u64) -> bool {
    let size = |mesh: &PreparedMesh| glam::U64Vec2::new(mesh.vertices.len() as u64, mesh.triangles.len() as u64);
    let mut total: glam::U64Vec2 = meshes.iter().map(size).sum();
    let mut largest: BinaryHeap<_> = meshes.iter().map(|mesh| mesh.triangles.len()).zip(0..).collect();
    let mut dropped = false;
    while (total.x > vertex_room || total.y > triangle_room)
        && let Some((_, index)) = largest.pop()
    {
        let mesh: &mut PreparedMesh = &mut meshes[index];
        if mesh.lods.len() > 1 {
            total -= size(mesh);
            mesh.drop_finest_level();
            total += size(mesh);
            largest.push((mesh.triangles.len(), index));
            dropped = true;
        }
    }
    dropped
}

fn levels(prepared: &PreparedMesh, first_cluster: u32) -> Shape {
    let level = |lod: &prepare::Lod| {
        let clusters = &prepared.clusters[lod.first_cluster as usize..][..lod.cluster_count as usize];
        Lod {
            first_cluster: first_cluster + lod.first_cluster,
            cluster_count: lod.cluster_count,
            triangle_count: clusters.iter().map(|cluster| cluster.triangle_count).sum(),
            error: lod.error,
        }
    };
    let absent = Lod { error: f32::INFINITY, ..Lod::default() };
    Shape { lods: std::array::from_fn(|index| prepared.lods.get(index).map_or(absent, level)) }
}

fn position(mesh: &Mesh, used: &PreparedVertex) -> Vec3 {
    mesh.positions[used.source as usize] + used.offset
}

fn vertex(mesh: &Mesh, used: &PreparedVertex) -> Vertex {
    Vertex { position: position(mesh, used), normal: pack_direction(mesh.normals[used.source as usize]) }
}

fn attributes(mesh: &Mesh, source: usize) -> Attributes {
    let color = mesh.colors.get(source).map_or(Vec4::ONE, |color| color.clamp(Vec4::ZERO, Vec4::ONE));
    let color = color.truncate().map(f32::sqrt).extend(color.w) * 255.0 + 0.5;
    let tangent = |tangent: &Vec4| (pack_direction(tangent.truncate()) & !1) | 2 | u32::from(tangent.w < 0.0);
    Attributes {
        uvs: mesh.uvs.each_ref().map(|uvs| uvs.get(source).copied().unwrap_or_default()),
        color: u32::from_le_bytes(color.to_array().map(|channel| channel as u8)),
        tangent: mesh.tangents.get(source).map_or(0, tangent),
    }
}

/// Each word is a joint's index under its weight as a unorm16.
fn influences(mesh: &Mesh, source: usize) -> UVec4 {
    let weights = (mesh.weights[source].clamp(Vec4::ZERO, Vec4::ONE) * 65535.0 + 0.5).as_uvec4();
    UVec4::from(mesh.joints[source].map(u32::from)) | (weights << 16)
}

/// The changes of position and normal as floats, and that of the tangent as halves in their fourth words.
fn morph(target: &lamplighter_scene::MorphTarget, source: usize) -> [UVec4; 2] {
    let [position, normal, tangent] = [&target.positions, &target.normals, &target.tangents]
        .map(|deltas| deltas.get(source).copied().unwrap_or_default());
    let [x, y, z] = tangent.to_array().map(|delta| u32::from(half::f16::from_f32(delta).to_bits()));
    [(position, x | (y << 16)), (normal, z)]
        .map(|(delta, w)| glam::UVec3::from(delta.to_array().map(f32::to_bits)).extend(w))
}
