//! A mesh's welded triangles, and how they connect.

use glam::{DVec3, Vec3};
use lamplighter_scene::Mesh;
use lamplighter_scene::topology::{connect, first_of_equals};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::{Triangle, area_normal, extremes, fingerprint};

/// Positions that differ by less than this share of the mesh's size are one point. Exporters' seams
/// differ by rounding: sin 2π is not quite sin 0.
pub(super) const GRID_STEP: f32 = 1.0 / (1 << 20) as f32;

pub(super) struct Surface {
    /// The triangles that have an area. Of identical vertices, they use the first.
    pub triangles: Vec<Triangle>,
    /// Each vertex's position, scaled into the unit cube and snapped to the grid.
    pub unit_positions: Vec<Vec3>,
    /// The side of that cube, in mesh units.
    pub size: f32,
    /// For each vertex, the first vertex at the same point.
    pub points: Vec<u32>,
    /// For each point, the first point that triangles connect it to.
    parts: Vec<u32>,
    /// Edges, between points, that lack a twin running the other way.
    open_edges: Vec<[u32; 2]>,
}

impl Surface {
    pub fn new(mesh: &Mesh) -> Self {
        let triangles = welded_triangles(mesh);
        let (min, max) = extremes(mesh.positions.iter().copied());
        let size = (max - min).max_element().clamp(f32::MIN_POSITIVE, f32::MAX);
        // The grid passes through the origin, where most seams lie, so that rounding never parts them there.
        let cell = |position: Vec3| (position.as_dvec3() / f64::from(size) / f64::from(GRID_STEP)).round();
        let snap = |&position: &Vec3| (cell(position) - cell(min)).as_vec3() * GRID_STEP;
        let unit_positions: Vec<Vec3> = mesh.positions.iter().map(snap).collect();
        let points = first_of_equals(unit_positions.iter().map(|position| (position / GRID_STEP).as_uvec3()));
        let edges = || {
            let corners = triangles.iter().map(|triangle| triangle.map(|vertex| points[vertex as usize]));
            corners.flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]).filter(|[from, to]| from != to)
        };
        let (parts, open_edges) = (connect(points.len(), edges()), unpaired(edges()));
        Self { triangles, unit_positions, size, points, parts, open_edges }
    }

    /// A vertex index that names the connected part to which a triangle belongs.
    pub fn part_of(&self, triangle: Triangle) -> usize {
        self.parts[self.points[triangle[0] as usize] as usize] as usize
    }

    /// Whether every part is watertight and encloses a positive volume.
    pub fn is_closed(&self) -> bool {
        if self.triangles.is_empty() || !self.open_edges.is_empty() {
            return false;
        }
        let mut volumes = vec![0.0; self.points.len()];
        for &triangle in &self.triangles {
            let [a, b, c]: [DVec3; 3] = triangle.map(|vertex| self.unit_positions[vertex as usize].as_dvec3());
            volumes[self.part_of(triangle)] += a.dot(b.cross(c));
        }
        self.triangles.iter().all(|&triangle| volumes[self.part_of(triangle)] > 0.0)
    }

    /// For each vertex, whether it lies on an open border that spans much of the mesh. Such a border
    /// may meet another mesh, as a terrain tile's does. A small one is a hole or the end of a pipe.
    pub fn on_long_border(&self) -> Vec<bool> {
        let borders = connect(self.points.len(), self.open_edges.iter().copied());
        let mut spans: FxHashMap<u32, (Vec3, Vec3)> = FxHashMap::default();
        for &point in self.open_edges.as_flattened() {
            let position = self.unit_positions[point as usize];
            let (min, max) = spans.entry(borders[point as usize]).or_insert((position, position));
            (*min, *max) = (min.min(position), max.max(position));
        }
        let is_long = |border: u32| spans.get(&border).is_some_and(|(min, max)| (max - min).max_element() > 0.4);
        self.points.iter().map(|&point| is_long(borders[point as usize])).collect()
    }
}

fn welded_triangles(mesh: &Mesh) -> Vec<Triangle> {
    let streams = fingerprint::attribute_bytes(mesh);
    let mut bytes = Vec::new();
    let first = first_of_equals((0..mesh.positions.len()).map(|vertex| {
        bytes.clear();
        for stream in &streams {
            let stride = stream.len() / mesh.positions.len();
            bytes.extend_from_slice(&stream[vertex * stride..][..stride]);
        }
        xxh3_128(&bytes)
    }));
    // A pose may open up a triangle that is flat at rest.
    let deforms = !mesh.joints.is_empty() || !mesh.morph_targets.is_empty();
    let has_area = |&[a, b, c]: &Triangle| {
        a != b && b != c && c != a && (deforms || area_normal(&mesh.positions, [a, b, c]) != Vec3::ZERO)
    };
    let triangles = mesh.indices.as_chunks::<3>().0.iter();
    triangles.map(|triangle| triangle.map(|vertex| first[vertex as usize])).filter(has_area).collect()
}

/// The edges that are run along more often one way than the other.
fn unpaired(edges: impl Iterator<Item = [u32; 2]>) -> Vec<[u32; 2]> {
    // The direction goes in the lowest bit, so that sorting brings an edge's uses together.
    let key =
        |[from, to]: [u32; 2]| u64::from(from.min(to)) << 33 | u64::from(from.max(to)) << 1 | u64::from(from < to);
    let mut keys: Vec<u64> = edges.map(key).collect();
    keys.sort_unstable();
    keys.chunk_by(|a, b| a >> 1 == b >> 1)
        .filter(|uses| 2 * uses.iter().filter(|&key| key & 1 == 1).count() != uses.len())
        .map(|uses| [(uses[0] >> 33) as u32, (uses[0] >> 1) as u32])
        .collect()
}
