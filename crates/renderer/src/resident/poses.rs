//! Skinned and morphed instances, each with vertices of its own that the GPU poses once for all views.

use std::ops::Range;

use glam::Vec4;
use lamplighter_scene::{InstanceId, Pose};
use rustc_hash::FxHashMap;

use super::layout::flag;
use super::meshes::{Meshes, StoredMesh};
use crate::allocate::Heap;
use crate::error::Result;
use crate::gpu::{Gpu, Table, shared};

shared! {
    pub static TYPES;
    /// The most vertices that one workgroup poses.
    pub const DEFORMATION_VERTICES: u32 = 512;
    pub const SKINNED: u32 = 1;
    pub const WRITES_ATTRIBUTES: u32 = 2;
    /// A run of one instance's vertices to pose.
    pub struct Deformation {
        source: u32,
        destination: u32,
        count: u32,
        flags: u32,
        /// In `deformers`: the first vertex's influences and morph deltas, and the step to the next target's.
        skin: u32,
        morphs: u32,
        morph_stride: u32,
        morph_count: u32,
        /// In `palette`: three rows for each joint, and the morph weights, four to an element.
        joints: u32,
        weights: u32,
    }
}

struct Posed {
    /// Two copies of the mesh's vertices, written in turn, so that the last frame's remain for motion vectors.
    vertices: Range<u32>,
    palette: Range<u32>,
    times_posed: u32,
}

pub struct Poses {
    posed: FxHashMap<InstanceId, Posed>,
    palette_space: Heap,
    pub palette: Table<Vec4>,
    /// This frame's work.
    pub deformations: Table<Deformation>,
}

impl Poses {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            posed: FxHashMap::default(),
            palette_space: Heap::default(),
            palette: Table::new(gpu, "joints and morph weights"),
            deformations: Table::new(gpu, "deformations"),
        }
    }

    pub fn remove(&mut self, id: InstanceId, meshes: &mut Meshes) {
        if let Some(posed) = self.posed.remove(&id) {
            meshes.free_vertices(posed.vertices);
            self.palette_space.free(posed.palette);
        }
    }

    /// Has the instance posed if `pose` is news. Returns the shift from its mesh's vertices to its own.
    pub fn set(&mut self, id: InstanceId, pose: &Pose, mesh: &StoredMesh, meshes: &mut Meshes) -> u32 {
        let count = mesh.vertices.len() as u32;
        let length = (3 * pose.joints.len() + pose.weights.len().div_ceil(4)) as u32;
        if self.posed.get(&id).is_some_and(|posed| posed.palette.len() as u32 != length) {
            self.remove(id, meshes);
        }
        let posed = self.posed.entry(id).or_insert_with(|| Posed {
            vertices: meshes.reserve_vertices(2 * count),
            palette: self.palette_space.allocate(length),
            times_posed: 0,
        });
        let mut is_news = posed.times_posed == 0;
        for (index, element) in posed.palette.clone().zip(palette(pose)) {
            is_news |= std::mem::replace(self.palette.edit(index), element) != element;
        }
        posed.times_posed += u32::from(is_news);
        let destination = posed.vertices.start + posed.times_posed % 2 * count;
        let flags = flag(SKINNED, !mesh.skin.is_empty() && !pose.joints.is_empty())
            | flag(WRITES_ATTRIBUTES, mesh.has_tangents || posed.times_posed <= 2);
        for first in (0..count).step_by(DEFORMATION_VERTICES as usize).filter(|_| is_news) {
            *self.deformations.edit(self.deformations.rows().len() as u32) = Deformation {
                source: mesh.vertices.start + first,
                destination: destination + first,
                count: (count - first).min(DEFORMATION_VERTICES),
                flags,
                skin: mesh.skin.start + first,
                morphs: mesh.morphs.start + 2 * first,
                morph_stride: 2 * count,
                morph_count: (mesh.morphs.len() as u32 / (2 * count)).min(pose.weights.len() as u32),
                joints: posed.palette.start,
                weights: posed.palette.start + 3 * pose.joints.len() as u32,
            };
        }
        destination.wrapping_sub(mesh.vertices.start)
    }

    pub fn upload(&mut self, gpu: &mut Gpu) -> Result<()> {
        self.palette.upload(gpu)?;
        self.deformations.upload(gpu)
    }
}

fn palette(pose: &Pose) -> impl Iterator<Item = Vec4> {
    let rows = pose.joints.iter().flat_map(|&joint| {
        let rows = glam::Mat4::from(joint).transpose();
        [rows.x_axis, rows.y_axis, rows.z_axis]
    });
    let four = |weights: &[f32]| Vec4::from(std::array::from_fn(|index| weights.get(index).copied().unwrap_or(0.0)));
    rows.chain(pose.weights.chunks(4).map(four))
}
