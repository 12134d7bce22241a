//! MikkTSpace tangents, the ones that normal maps are baked against.

use std::collections::HashMap;

use bevy_mikktspace::{Geometry, TangentSpace};
use glam::{Vec2, Vec3, Vec4};

use crate::error::require;
use crate::{Mesh, SceneError};

/// MikkTSpace takes time in the square of the triangles round a vertex, so those at a busier one are not smoothed.
const MAX_VALENCE: u32 = 128;

impl Mesh {
    /// Computes tangents for a normal map on a set of texture coordinates. Vertices on UV mirror lines are split.
    pub fn generate_tangents(&mut self, uv_set: usize) -> Result<(), SceneError> {
        self.prepare()?;
        let has_uvs = self.uvs.get(uv_set).is_some_and(|uvs| !uvs.is_empty());
        require!(has_uvs, "the mesh has no UV set {uv_set} to derive tangents from");
        let corners = Corners::solve(self, uv_set);

        let mut vertices = HashMap::new();
        let (mut sources, mut tangents) = (Vec::new(), Vec::new());
        for (index, tangent) in self.indices.iter_mut().zip(corners) {
            *index = *vertices.entry((*index, tangent.to_array().map(f32::to_bits))).or_insert_with(|| {
                sources.push(*index);
                tangents.push(tangent);
                sources.len() as u32 - 1
            });
        }
        let indices = std::mem::take(&mut self.indices);
        *self = Self { tangents, ..self.reindexed(&sources, indices) };
        Ok(())
    }
}

/// A mesh as MikkTSpace sees it.
struct Corners<'a> {
    mesh: &'a Mesh,
    uvs: &'a [Vec2],
    /// The first corner of each triangle that is smoothed.
    smoothed: Vec<usize>,
    tangents: Vec<Vec4>,
}

impl<'a> Corners<'a> {
    /// A tangent for each index.
    fn solve(mesh: &'a Mesh, uv_set: usize) -> Vec<Vec4> {
        let mut corners = Self { mesh, uvs: &mesh.uvs[uv_set], smoothed: smoothable(mesh), tangents: Vec::new() };
        corners.tangents = (0..mesh.indices.len()).map(|corner| corners.flat_tangent(corner)).collect();
        // Its error type has no values.
        bevy_mikktspace::generate_tangents(&mut corners).ok();
        corners.tangents
    }

    /// MikkTSpace has V pointing up the image, and glTF down.
    fn uv(&self, vertex: usize) -> Vec2 {
        self.uvs[vertex] * Vec2::new(1.0, -1.0)
    }

    /// The direction of +U on the corner's own triangle.
    fn flat_tangent(&self, corner: usize) -> Vec4 {
        let [a, b, c] = [0, 1, 2].map(|offset| self.mesh.indices[corner - corner % 3 + offset] as usize);
        let (ab, ac) = (self.uv(b) - self.uv(a), self.uv(c) - self.uv(a));
        let positions = &self.mesh.positions;
        let along_u = (positions[b] - positions[a]) * ac.y - (positions[c] - positions[a]) * ab.y;
        let sign = if ab.perp_dot(ac) < 0.0 { -1.0 } else { 1.0 };
        let normal = self.mesh.normals[self.mesh.indices[corner] as usize].normalize_or(Vec3::Y);
        let tangent = (along_u * sign).reject_from_normalized(normal);
        tangent.normalize_or(normal.any_orthonormal_vector()).extend(sign)
    }

    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.mesh.indices[self.smoothed[face] + corner] as usize
    }
}

/// The first corner of each triangle that has an area and no busy vertex.
fn smoothable(mesh: &Mesh) -> Vec<usize> {
    // Adding zero turns -0 into 0.
    let place = |position: Vec3| (position + 0.0).to_array().map(f32::to_bits);
    let mut valence = HashMap::<_, u32>::new();
    mesh.triangles().flatten().for_each(|position| *valence.entry(place(position)).or_default() += 1);
    let is_smoothable = |corners @ [a, b, c]: [Vec3; 3]| {
        (b - a).cross(c - a) != Vec3::ZERO && corners.iter().all(|&corner| valence[&place(corner)] <= MAX_VALENCE)
    };
    mesh.triangles().enumerate().filter(|&(_, corners)| is_smoothable(corners)).map(|(index, _)| 3 * index).collect()
}

impl Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.smoothed.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.normals[self.vertex(face, corner)].into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        self.uv(self.vertex(face, corner)).into()
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let tangent = space.map(|space| Vec4::from(space.tangent_encoded()));
        if let Some(tangent) = tangent.filter(|tangent| tangent.truncate().is_normalized()) {
            self.tangents[self.smoothed[face] + corner] = tangent;
        }
    }
}
