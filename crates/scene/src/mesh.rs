//! Triangle meshes.

use glam::{Vec2, Vec3, Vec4};

use crate::SceneError;
use crate::error::{finite, require};

/// Triangles that share one material: a glTF primitive.
///
/// Every attribute but `positions` is either empty or has one value for each position.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// For messages.
    pub name: String,
    /// In metres.
    pub positions: Vec<Vec3>,
    /// Unit vectors. A scene gives flat ones to a mesh that has none.
    pub normals: Vec<Vec3>,
    /// Unit vectors along +U, with the bitangent's sign in `w`.
    pub tangents: Vec<Vec4>,
    /// Two sets of texture coordinates, with V pointing down the image.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear RGBA, which multiplies the base colour.
    pub colors: Vec<Vec4>,
    /// Indices into [`Pose::joints`](crate::Pose::joints).
    pub joints: Vec<[u16; 4]>,
    /// How much each of the four joints counts. A scene makes them sum to one.
    pub weights: Vec<Vec4>,
    /// Shapes that [`Pose::weights`](crate::Pose::weights) blend in.
    pub morph_targets: Vec<MorphTarget>,
    /// Three for each triangle, counter-clockwise seen from its front.
    pub indices: Vec<u32>,
}

/// What is added to each vertex at a weight of one. Any of the lists may be empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MorphTarget {
    /// Added to the positions.
    pub positions: Vec<Vec3>,
    /// Added to the normals.
    pub normals: Vec<Vec3>,
    /// Added to the tangents.
    pub tangents: Vec<Vec3>,
}

impl Mesh {
    /// The corners of each triangle. Panics on an index out of range, which no mesh in a scene has.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|index| self.positions[index as usize]))
    }

    /// Checks the mesh, and completes its normals and weights.
    pub(crate) fn prepare(&mut self) -> Result<(), SceneError> {
        self.check_counts()?;
        self.check_finite()?;
        self.normalize_weights();
        if self.normals.is_empty() {
            self.shade_flat();
        }
        Ok(())
    }

    fn check_counts(&self) -> Result<(), SceneError> {
        let (vertices, indices) = (self.positions.len(), self.indices.len());
        require!(indices > 0 && indices % 3 == 0, "the mesh has {indices} indices, but needs three for each triangle");
        let highest = self.indices.iter().max().map_or(0, |&index| index as usize);
        require!(highest < vertices, "index {highest} is beyond the mesh's {vertices} vertices");
        let attributes = [
            ("normals", self.normals.len()),
            ("tangents", self.tangents.len()),
            ("texture coordinates", self.uvs[0].len()),
            ("second texture coordinates", self.uvs[1].len()),
            ("colours", self.colors.len()),
            ("joints", self.joints.len()),
            ("weights", self.weights.len()),
        ];
        for (name, count) in attributes.into_iter().chain(self.offsets().map(|list| ("morph offsets", list.len()))) {
            require!(count == 0 || count == vertices, "the mesh has {count} {name} for {vertices} positions");
        }
        require!(self.joints.len() == self.weights.len(), "the mesh has joints or weights, but not both");
        Ok(())
    }

    fn check_finite(&self) -> Result<(), SceneError> {
        finite(self.positions.iter().all(|value| value.is_finite()), "a position")?;
        finite(self.normals.iter().all(|value| value.is_finite()), "a normal")?;
        finite(self.tangents.iter().all(|value| value.is_finite()), "a tangent")?;
        finite(self.uvs.iter().flatten().all(|value| value.is_finite()), "a texture coordinate")?;
        finite(self.colors.iter().all(|value| value.is_finite()), "a vertex colour")?;
        finite(self.weights.iter().all(|value| value.is_finite()), "a joint's weight")?;
        finite(self.offsets().flatten().all(|value| value.is_finite()), "a morph offset")
    }

    fn offsets(&self) -> impl Iterator<Item = &Vec<Vec3>> {
        self.morph_targets.iter().flat_map(|target| [&target.positions, &target.normals, &target.tangents])
    }

    /// With weights that sum to one, a skinned vertex stays within its joints' boxes.
    fn normalize_weights(&mut self) {
        for (weights, joints) in self.weights.iter_mut().zip(&mut self.joints) {
            let positive = weights.max(Vec4::ZERO);
            let sum = positive.element_sum();
            *weights = if sum.is_normal() { positive / sum } else { Vec4::X };
            // Exporters leave any number in an unused slot, and a shader reads all four.
            *joints = std::array::from_fn(|slot| if weights[slot] > 0.0 { joints[slot] } else { 0 });
        }
    }

    fn shade_flat(&mut self) {
        self.tangents.clear();
        self.unweld();
        self.normals = face_normals(self.positions.iter().copied());
        for target in &mut self.morph_targets {
            let moved = face_normals(self.positions.iter().zip(&target.positions).map(|(&at, &offset)| at + offset));
            target.normals = moved.iter().zip(&self.normals).map(|(&moved, &rest)| moved - rest).collect();
            target.tangents.clear();
        }
    }

    /// Gives each corner of each triangle a vertex of its own.
    fn unweld(&mut self) {
        *self = self.reindexed(&self.indices, (0..self.indices.len() as u32).collect());
    }

    /// A mesh with these indices, whose vertex `i` is this one's vertex `sources[i]`.
    pub(crate) fn reindexed(&self, sources: &[u32], indices: Vec<u32>) -> Self {
        fn select<T: Copy>(values: &[T], sources: &[u32]) -> Vec<T> {
            if values.is_empty() { Vec::new() } else { sources.iter().map(|&source| values[source as usize]).collect() }
        }
        let morph_target = |target: &MorphTarget| MorphTarget {
            positions: select(&target.positions, sources),
            normals: select(&target.normals, sources),
            tangents: select(&target.tangents, sources),
        };
        Self {
            name: self.name.clone(),
            positions: select(&self.positions, sources),
            normals: select(&self.normals, sources),
            tangents: select(&self.tangents, sources),
            uvs: self.uvs.each_ref().map(|uvs| select(uvs, sources)),
            colors: select(&self.colors, sources),
            joints: select(&self.joints, sources),
            weights: select(&self.weights, sources),
            morph_targets: self.morph_targets.iter().map(morph_target).collect(),
            indices,
        }
    }
}

/// Renumbers indices so that none is skipped, and returns the old index of each new one.
pub(crate) fn compact(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    indices.iter_mut().for_each(|index| *index = used.partition_point(|other| other < index) as u32);
    used
}

/// For each corner, the normal of its triangle.
fn face_normals(corners: impl Iterator<Item = Vec3>) -> Vec<Vec3> {
    let corners: Vec<_> = corners.map(|corner| corner.as_dvec3()).collect();
    let normal = |&[a, b, c]: &[glam::DVec3; 3]| (b - a).cross(c - a).normalize_or(glam::DVec3::Y).as_vec3();
    corners.as_chunks().0.iter().flat_map(|triangle| [normal(triangle); 3]).collect()
}
