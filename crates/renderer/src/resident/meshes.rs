//! Every mesh, stored once however often a file repeats it.

use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;
use std::sync::Arc;

use glam::{UVec4, Vec3, Vec4};
use lamplighter_scene::{Aabb, Mesh, MeshId, Scene};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use slotmap::{Key, SecondaryMap};

use super::arena::Arena;
use super::layout::{Attributes, Cluster, Lod, Shape, Vertex, pack_direction};
use super::workshop::{Allowance, Workshop};
use crate::allocate::Heap;
use crate::error::Result;
use crate::gpu::{Gpu, Table};
use crate::prepare::{self, PreparedMesh, PreparedVertex};

/// Meshes with this few triangles in all are prepared within the frame, in a few milliseconds.
const QUICK_TRIANGLES: usize = 4096;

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
    /// The meshes that are not stored yet, with their fingerprints.
    waiting: BTreeMap<MeshId, u128>,
    workshop: Workshop<u128, PreparedMesh>,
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
            waiting: BTreeMap::new(),
            workshop: Workshop::new(upload_bytes),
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

    pub fn any_waits(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Drops the stored form of the changed meshes, and has those that exist wait for [`Self::take_in`].
    ///
    /// With `share`, equal meshes become one. Returns those that the scene has replaced rather than removed.
    pub fn sync(&mut self, scene: &Scene, changed: &[MeshId], share: bool) -> FxHashSet<MeshId> {
        let mut replaced = FxHashSet::default();
        for &id in changed {
            self.waiting.remove(&id);
            if let Some(stored) = self.by_id.remove(id) {
                self.release(stored.fingerprint);
                replaced.extend(scene.mesh(id).map(|_| id));
            }
        }
        let salt = |id: MeshId| if share { 0 } else { u128::from(id.data().as_ffi()) };
        if !changed.is_empty() {
            let keys =
                changed.par_iter().filter_map(|&id| Some((id, prepare::fingerprint(scene.mesh(id)?) ^ salt(id))));
            self.waiting.par_extend(keys);
        }
        replaced
    }

    /// Stores the waiting meshes that are `urgent`, however long that takes.
    pub fn hurry(&mut self, gpu: &Gpu, scene: &Scene, urgent: impl Fn(MeshId) -> bool, notes: &mut Vec<String>) {
        let new = self.unprepared(scene, urgent);
        let prepared = new.par_iter().map(|(key, mesh)| (*key, prepare::mesh(mesh))).collect();
        self.store(gpu, new, prepared, notes);
    }

    /// Stores the waiting meshes that are ready and allowed.
    pub fn take_in(&mut self, gpu: &Gpu, scene: &Scene, allowance: &mut Allowance, notes: &mut Vec<String>) {
        let new = self.unprepared(scene, |_| true);
        let triangles: usize = new.iter().map(|(_, mesh)| mesh.indices.len() / 3).sum();
        let jobs = new.iter().cloned().map(|(key, mesh)| (key, move || prepare::mesh(&mesh)));
        let prepared = self.workshop.collect(jobs, triangles <= QUICK_TRIANGLES, allowance);
        self.store(gpu, new, prepared, notes);
    }

    /// The chosen waiting meshes that have no stored equal, each once, with their fingerprints.
    fn unprepared(&self, scene: &Scene, chosen: impl Fn(MeshId) -> bool) -> Vec<(u128, Arc<Mesh>)> {
        let mut met = FxHashSet::default();
        let waiting = self.waiting.iter().map(|(&id, &key)| (id, key));
        let new = waiting.filter(|&(id, key)| chosen(id) && !self.distinct.contains_key(&key) && met.insert(key));
        new.filter_map(|(id, key)| Some((key, scene.shared_mesh(id)?.clone()))).collect()
    }

    fn store(
        &mut self,
        gpu: &Gpu,
        sources: Vec<(u128, Arc<Mesh>)>,
        prepared: Vec<(u128, PreparedMesh)>,
        notes: &mut Vec<String>,
    ) {
        let (keys, mut prepared): (Vec<_>, Vec<_>) = prepared.into_iter().unzip();
        if coarsen_to_fit(&mut prepared, self.attributes.room(gpu), self.triangles.room(gpu)) {
            notes.push(
                "the meshes do not fit in this device's largest buffer: the largest lose their finest detail".into(),
            );
        }
        let sources = FxHashMap::from_iter(sources);
        for (key, prepared) in keys.into_iter().zip(prepared) {
            let stored = self.insert(&sources[&key], &prepared, key);
            self.distinct.insert(key, (stored, 0));
        }
        self.waiting.retain(|&id, key| {
            let Some((stored, users)) = self.distinct.get_mut(key) else { return true };
            *users += 1;
            self.by_id.insert(id, stored.clone());
            false
        });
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

fn upload_bytes(mesh: &PreparedMesh) -> u64 {
    let vertices = mesh.vertices.len() * (size_of::<Vertex>() + size_of::<Attributes>());
    (vertices + size_of_val(&mesh.triangles[..]) + mesh.clusters.len() * size_of::<Cluster>()) as u64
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
