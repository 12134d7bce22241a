//! Taking apart a mesh into which an optimiser or an artist has joined a whole town.
//!
//! An instance is culled as a whole and has one level of detail, so such a mesh would be drawn in full from anywhere.

use glam::Vec3;
use rayon::prelude::*;

use crate::mesh::compact;
use crate::topology::{connect, first_of_equals};
use crate::{Aabb, Mesh};

/// A mesh with no more triangles than this is left whole.
const MOST_IN_A_WHOLE: usize = 1 << 18;
/// A piece has no more triangles than this, unless they are all connected.
const MOST_IN_A_PIECE: usize = 1 << 12;

/// Triangles that hang together.
struct Object<'a> {
    place: Vec3,
    triangles: &'a [[u32; 3]],
}

/// The mesh as groups of neighbouring objects if it is huge and rigid, else as it is.
///
/// No surface is cut, so pieces at different levels of detail show no cracks.
pub fn split(mesh: Mesh) -> Vec<Mesh> {
    if mesh.indices.len() / 3 <= MOST_IN_A_WHOLE || !mesh.joints.is_empty() || !mesh.morph_targets.is_empty() {
        return vec![mesh];
    }
    // Adding zero turns -0 into 0.
    let points = first_of_equals(mesh.positions.iter().map(|&position| (position + 0.0).to_array().map(f32::to_bits)));
    let mut triangles = mesh.indices.as_chunks::<3>().0.to_vec();
    let corners = triangles.iter().map(|triangle| triangle.map(|vertex| points[vertex as usize]));
    let roots = connect(points.len(), corners.flat_map(|[a, b, c]| [[a, b], [a, c]]));
    let root = |triangle: &[u32; 3]| roots[points[triangle[0] as usize] as usize] as usize;
    triangles.sort_by_key(root);
    let mut objects: Vec<_> = triangles
        .chunk_by(|a, b| root(a) == root(b))
        .map(|triangles| Object { place: mesh.positions[root(&triangles[0])], triangles })
        .collect();
    let piece = |group: &[Object]| {
        let mut indices: Vec<u32> = group.iter().flat_map(|object| object.triangles.as_flattened()).copied().collect();
        let sources = compact(&mut indices);
        mesh.reindexed(&sources, indices)
    };
    neighbourhoods(&mut objects).into_par_iter().map(piece).collect()
}

/// Halves the objects across their longest extent until each group is small enough.
fn neighbourhoods<'a, 'b>(objects: &'a mut [Object<'b>]) -> Vec<&'a [Object<'b>]> {
    if objects.len() == 1 || objects.iter().map(|object| object.triangles.len()).sum::<usize>() <= MOST_IN_A_PIECE {
        return vec![objects];
    }
    let axis = Aabb::from_points(objects.iter().map(|object| object.place)).size().max_position();
    let middle = objects.len() / 2;
    objects.select_nth_unstable_by(middle, |a, b| a.place[axis].total_cmp(&b.place[axis]));
    let (low, high) = objects.split_at_mut(middle);
    [neighbourhoods(low), neighbourhoods(high)].concat()
}
