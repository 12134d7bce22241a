//! Cuts levels of detail into clusters whose triangles index a small window of vertices.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::{CLUSTER_TRIANGLES, Cluster, Level, Lod, OFFSET_BITS, PreparedMesh, PreparedVertex, extremes};

const WINDOW_VERTICES: usize = 1 << OFFSET_BITS;

pub(super) fn pack(positions: &[Vec3], levels: Vec<Level>) -> PreparedMesh {
    let mut packer = Packer { positions, mesh: PreparedMesh::default(), window: FxHashMap::default() };
    for level in levels {
        packer.add_level(&level);
    }
    packer.mesh
}

/// Orders items along a k-d tree, so that each run of `run` items is compact and only the last is short.
pub(crate) fn order_spatially<T>(items: &mut [T], run: usize, place: &impl Fn(&T) -> Vec3) {
    if items.len() <= run {
        return;
    }
    let (min, max) = extremes(items.iter().map(place));
    let axis = (max - min).max_position();
    let middle = items.len().div_ceil(run) / 2 * run;
    items.select_nth_unstable_by(middle, |a, b| place(a)[axis].total_cmp(&place(b)[axis]));
    let (low, high) = items.split_at_mut(middle);
    order_spatially(low, run, place);
    order_spatially(high, run, place);
}

impl PreparedMesh {
    /// Makes the second level the first, and frees what only the first used. There must be a second.
    pub(crate) fn drop_finest_level(&mut self) {
        let clusters = self.lods.remove(0).cluster_count;
        self.clusters.drain(..clusters as usize);
        let (vertices, triangles) =
            self.clusters.first().map_or((0, 0), |first| (first.base_vertex, first.first_triangle));
        self.vertices.drain(..vertices as usize);
        self.triangles.drain(..triangles as usize);
        self.lods.iter_mut().for_each(|lod| lod.first_cluster -= clusters);
        for cluster in &mut self.clusters {
            cluster.base_vertex -= vertices;
            cluster.first_triangle -= triangles;
        }
    }
}

struct Packer<'a> {
    positions: &'a [Vec3],
    mesh: PreparedMesh,
    /// The offset of each vertex in the open window, which ends the mesh's vertices.
    window: FxHashMap<(u32, [u32; 3]), u32>,
}

impl Packer<'_> {
    fn add_level(&mut self, level: &Level) {
        let tripled_center = |triangle: &[PreparedVertex; 3]| triangle.iter().map(|corner| self.position(corner)).sum();
        let mut order: Vec<(Vec3, u32)> = level.triangles.iter().map(tripled_center).zip(0..).collect();
        order_spatially(&mut order, CLUSTER_TRIANGLES, &|&(center, _)| center);
        let first_cluster = self.mesh.clusters.len() as u32;
        let mut triangles = Vec::new();
        for run in order.chunks_mut(CLUSTER_TRIANGLES) {
            // The authored order keeps triangles that share vertices together.
            run.sort_unstable_by_key(|&(_, index)| index);
            triangles.clear();
            triangles.extend(run.iter().map(|&(_, index)| level.triangles[index as usize]));
            self.add_cluster(&triangles);
        }
        let cluster_count = self.mesh.clusters.len() as u32 - first_cluster;
        self.mesh.lods.push(Lod { first_cluster, cluster_count, error: level.error });
    }

    fn add_cluster(&mut self, triangles: &[[PreparedVertex; 3]]) {
        let corners = triangles.as_flattened();
        let room = WINDOW_VERTICES - self.window.len();
        if corners.len() > room
            && corners.iter().filter(|corner| !self.window.contains_key(&key(corner))).count() > room
        {
            self.window.clear();
        }
        let (min, max) = extremes(corners.iter().map(|corner| self.position(corner)));
        let center = min.midpoint(max);
        self.mesh.clusters.push(Cluster {
            center,
            radius: corners.iter().map(|corner| self.position(corner).distance(center)).fold(0.0, f32::max),
            base_vertex: (self.mesh.vertices.len() - self.window.len()) as u32,
            first_triangle: self.mesh.triangles.len() as u32,
            triangle_count: triangles.len() as u32,
        });
        for triangle in triangles {
            let [a, b, c] = triangle.map(|corner| self.offset_in_window(corner));
            self.mesh.triangles.push(a | b << OFFSET_BITS | c << (2 * OFFSET_BITS));
        }
    }

    fn offset_in_window(&mut self, vertex: PreparedVertex) -> u32 {
        let next = self.window.len() as u32;
        *self.window.entry(key(&vertex)).or_insert_with(|| {
            self.mesh.vertices.push(vertex);
            next
        })
    }

    fn position(&self, vertex: &PreparedVertex) -> Vec3 {
        self.positions[vertex.source as usize] + vertex.offset
    }
}

fn key(vertex: &PreparedVertex) -> (u32, [u32; 3]) {
    (vertex.source, bytemuck::cast(vertex.offset))
}
