//! Levels of detail for solid surfaces, by collapsing edges.

use glam::{Vec2, Vec3};
use lamplighter_scene::Mesh;
use meshopt::{SimplifyOptions, SimplifyVertex, VertexDataAdapter};

use super::surface::{GRID_STEP, Surface};
use super::{Level, MAX_LODS, Triangle, WORTHWHILE_SHARE, share_per_level};

/// Nothing recognisable is left below this many triangles.
const FEWEST_TRIANGLES: usize = 8;

// An attribute's error counts as its change, times its weight, times the size of the triangles that show it.
const NORMAL_WEIGHT: f32 = 0.1;
const COLOR_WEIGHT: f32 = 0.5;
const MOTION_WEIGHT: f32 = 0.5;
/// Bounds the weight of palette textures, whose triangles have next to no area in UV.
const MAX_UV_WEIGHT: f32 = 4.0;

/// What a collapse should preserve besides the shape.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Attributes {
    normal: Vec3,
    color: Vec3,
    motion: Vec3,
    uv: Vec2,
}

/// The triangles, then ever coarser versions of them.
pub(super) fn levels(mesh: &Mesh, surface: &Surface, triangles: &[Triangle]) -> Vec<Level> {
    let mut levels = vec![Level::unmoved(triangles, 0.0)];
    if triangles.len() <= FEWEST_TRIANGLES {
        return levels;
    }
    let positions = VertexDataAdapter::new(bytemuck::cast_slice(&surface.unit_positions), size_of::<Vec3>(), 0)
        .expect("a slice of Vec3 is a whole number of them");
    let (attributes, locks) = (attributes(mesh), locks(mesh, surface));
    let share = share_per_level(triangles.len());
    let mut indices = triangles.as_flattened().to_vec();
    let mut error = 0.0;
    while levels.len() < MAX_LODS && indices.len() > 3 * FEWEST_TRIANGLES {
        let mut step_error = 0.0;
        let coarser = meshopt::simplify_with_attributes_and_locks(
            &indices,
            &positions,
            bytemuck::cast_slice(&attributes),
            bytemuck::cast_slice(&[weights(mesh, indices.as_chunks().0)]),
            size_of::<Attributes>(),
            &locks,
            (indices.len() as f32 * share) as usize / 3 * 3,
            1.0,
            SimplifyOptions::ErrorAbsolute | SimplifyOptions::Prune | SimplifyOptions::Permissive,
            Some(&mut step_error),
        );
        if coarser.is_empty() || coarser.len() as f32 >= indices.len() as f32 * WORTHWHILE_SHARE {
            break;
        }
        // A step's error is a mean distance from the level before it. The worst distance is about twice
        // the first step's; later steps do not all err at the same place, so their plain sum covers it.
        let worst_to_mean = if levels.len() == 1 { 2.0 } else { 1.0 };
        error += worst_to_mean * step_error.max(GRID_STEP) * surface.size;
        indices = coarser;
        levels.push(Level::unmoved(indices.as_chunks().0, error));
    }
    levels
}

fn attributes(mesh: &Mesh) -> Vec<Attributes> {
    let attributes = |vertex: usize| Attributes {
        normal: mesh.normals.get(vertex).copied().unwrap_or_default(),
        color: mesh.colors.get(vertex).map_or(Vec3::ZERO, |color| color.truncate()),
        motion: motion(mesh, vertex),
        uv: mesh.uvs[0].get(vertex).copied().unwrap_or_default(),
    };
    (0..mesh.positions.len()).map(attributes).collect()
}

/// A vector that differs between vertices that move differently. It keeps the knee of a leg that is straight at rest.
fn motion(mesh: &Mesh, vertex: usize) -> Vec3 {
    // An additive recurrence, which spreads consecutive joints evenly through the unit cube.
    let signature = |joint: u16| (Vec3::new(0.8192, 0.6710, 0.5497) * f32::from(joint)).fract();
    let skin = mesh.joints.get(vertex).zip(mesh.weights.get(vertex));
    let skinned = skin.map_or(Vec3::ZERO, |(joints, weights)| (0..4).map(|k| signature(joints[k]) * weights[k]).sum());
    let morphs = mesh.morph_targets.iter().filter_map(|target| target.positions.get(vertex));
    skinned + morphs.sum::<Vec3>().normalize_or_zero()
}

/// The weight of each attribute. Those that the mesh lacks get none, which saves their work.
fn weights(mesh: &Mesh, triangles: &[Triangle]) -> Attributes {
    let moves = !mesh.joints.is_empty() || !mesh.morph_targets.is_empty();
    Attributes {
        normal: Vec3::splat(NORMAL_WEIGHT),
        color: Vec3::splat(if mesh.colors.is_empty() { 0.0 } else { COLOR_WEIGHT }),
        motion: Vec3::splat(if moves { MOTION_WEIGHT } else { 0.0 }),
        uv: Vec2::splat(if mesh.uvs[0].is_empty() { 0.0 } else { uv_weight(&mesh.uvs[0], triangles) }),
    }
}

/// The weight that turns a change of UV into the distance that the texture slides over the surface.
fn uv_weight(uvs: &[Vec2], triangles: &[Triangle]) -> f32 {
    let doubled_area = |triangle: &Triangle| {
        let [a, b, c] = triangle.map(|vertex| uvs[vertex as usize]);
        (b - a).perp_dot(c - a).abs()
    };
    let mean = triangles.iter().map(doubled_area).sum::<f32>() / triangles.len() as f32;
    (0.5 / mean.sqrt()).min(MAX_UV_WEIGHT)
}

/// Pins the borders that may meet other meshes, and keeps UV seams from being crossed.
fn locks(mesh: &Mesh, surface: &Surface) -> Vec<SimplifyVertex> {
    let lock = |(vertex, on_border): (usize, bool)| {
        let point = surface.points[vertex] as usize;
        let mut flags = SimplifyVertex::None;
        flags.set(SimplifyVertex::Lock, on_border);
        flags.set(SimplifyVertex::Protect, mesh.uvs.iter().any(|uvs| uvs.get(vertex) != uvs.get(point)));
        flags
    };
    surface.on_long_border().into_iter().enumerate().map(lock).collect()
}
