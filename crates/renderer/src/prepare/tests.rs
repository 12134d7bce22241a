use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec4};
use lamplighter_scene::{Image, MorphTarget};

use super::*;

/// Adds a sheet of `cells` by `cells` quads, whose position and normal are a function of UV.
fn add_sheet(mesh: &mut Mesh, cells: u32, surface: impl Fn(Vec2) -> (Vec3, Vec3)) {
    let first = mesh.positions.len() as u32;
    for (row, column) in (0..=cells).flat_map(|row| (0..=cells).map(move |column| (row, column))) {
        let (position, normal) = surface(Vec2::new(column as f32, row as f32) / cells as f32);
        mesh.positions.push(position);
        mesh.normals.push(normal);
        if row < cells && column < cells {
            let here = first + row * (cells + 1) + column;
            mesh.indices.extend([0, 1, cells + 2, 0, cells + 2, cells + 1].map(|step| here + step));
        }
    }
}

fn add_quad(mesh: &mut Mesh, center: Vec3, u: Vec3, v: Vec3) {
    add_sheet(mesh, 1, |uv| (center + u * (2.0 * uv.x - 1.0) + v * (2.0 * uv.y - 1.0), u.cross(v).normalize()));
}

fn add_box(mesh: &mut Mesh, center: Vec3, half: Vec3) {
    let axes = Vec3::AXES.map(|axis| axis * half);
    for k in 0..3 {
        add_quad(mesh, center + axes[k], axes[(k + 1) % 3], axes[(k + 2) % 3]);
        add_quad(mesh, center - axes[k], axes[(k + 2) % 3], axes[(k + 1) % 3]);
    }
}

fn sheet(cells: u32, surface: impl Fn(Vec2) -> (Vec3, Vec3)) -> Mesh {
    let mut mesh = Mesh::default();
    add_sheet(&mut mesh, cells, surface);
    mesh
}

fn ball(cells: u32) -> Mesh {
    sheet(cells, |uv| {
        let point = (Vec2::from_angle(uv.x * TAU) * (uv.y * PI).sin()).extend(-(uv.y * PI).cos());
        (point, point)
    })
}

/// Randomly turned cards in a cube of side 10.
fn foliage(count: usize, half: Vec2) -> Mesh {
    let mut random = fastrand::Rng::with_seed(3);
    let mut point = || Vec3::from_array([(); 3].map(|()| random.f32() * 10.0 - 5.0));
    let mut mesh = Mesh::default();
    for _ in 0..count {
        let turn = Quat::from_scaled_axis(point());
        add_quad(&mut mesh, point(), turn * Vec3::X * half.x, turn * Vec3::Y * half.y);
    }
    mesh
}

/// Each level's error and triangles as a shader would read them, checking the layout on the way.
fn unpack(source: &Mesh) -> Vec<(f32, Vec<[Vec3; 3]>)> {
    let prepared = mesh(source);
    assert!(prepared.lods.len() <= MAX_LODS && prepared.lods[0].error == 0.0);
    assert!(prepared.lods.is_sorted_by(|a, b| a.error < b.error), "{:?}", prepared.lods);
    let level = |lod: &Lod| {
        let mut triangles = Vec::new();
        for cluster in &prepared.clusters[lod.first_cluster as usize..][..lod.cluster_count as usize] {
            assert!((1..=CLUSTER_TRIANGLES as u32).contains(&cluster.triangle_count));
            for packed in &prepared.triangles[cluster.first_triangle as usize..][..cluster.triangle_count as usize] {
                triangles.push([0, 10, 20].map(|shift| {
                    let vertex = prepared.vertices[(cluster.base_vertex + (packed >> shift & 1023)) as usize];
                    let position = source.positions[vertex.source as usize] + vertex.offset;
                    assert!(position.distance(cluster.center) <= cluster.radius);
                    position
                }));
            }
        }
        assert_eq!(lod.cluster_count as usize, triangles.len().div_ceil(CLUSTER_TRIANGLES));
        (lod.error, triangles)
    };
    prepared.lods.iter().map(level).collect()
}

fn area(triangles: &[[Vec3; 3]]) -> f32 {
    triangles.iter().map(|corners| area_normal(corners, [0, 1, 2]).length()).sum()
}

#[test]
fn the_first_level_is_the_mesh_itself() {
    let source = sheet(60, |uv| (uv.extend((uv.x * 9.0).sin()), Vec3::Z));
    let sorted = |triangles: Vec<[Vec3; 3]>| {
        let mut bits: Vec<[u32; 9]> = triangles.into_iter().map(bytemuck::cast).collect();
        bits.sort_unstable();
        bits
    };
    let authored = source.indices.as_chunks::<3>().0.iter().map(|t| t.map(|k| source.positions[k as usize]));
    assert_eq!(sorted(unpack(&source).swap_remove(0).1), sorted(authored.collect()));
    assert_eq!(mesh(&source), mesh(&source));
}

#[test]
fn a_balls_error_is_close_to_its_true_distance() {
    let levels = unpack(&ball(48));
    assert!(levels[levels.len() - 1].1.len() <= 16);
    for (error, triangles) in &levels[1..] {
        let depth = |[a, b, c]: &[Vec3; 3]| 1.0 - ((a + b + c) / 3.0).length();
        let distance = triangles.iter().map(depth).fold(0.0, f32::max);
        assert!((0.8 * distance..4.0 * distance).contains(error), "{error} for {distance}");
    }
}

#[test]
fn flat_shaded_props_get_coarse_and_share_their_vertices() {
    let mut fence = Mesh::default();
    add_box(&mut fence, Vec3::ZERO, Vec3::new(2.0, 0.25, 0.25));
    for k in 0..20 {
        add_box(&mut fence, Vec3::new(k as f32 * 0.2 - 1.9, 0.5, 0.0), Vec3::splat(0.02));
    }
    let levels = unpack(&fence);
    assert!(levels.iter().any(|(error, triangles)| *error < 0.2 && triangles.len() <= 36));
    assert_eq!(mesh(&fence).vertices.len(), fence.positions.len());
}

#[test]
fn a_terrain_tile_keeps_every_border_vertex() {
    let tile = sheet(32, |uv| ((uv * 50.0).extend((uv.x * 7.0).sin() * (uv.y * 5.0).cos()), Vec3::Z));
    let levels = unpack(&tile);
    assert!(levels[levels.len() - 1].1.len() < 300);
    for position in tile.positions.iter().filter(|p| p.x % 50.0 == 0.0 || p.y % 50.0 == 0.0) {
        assert!(levels.iter().all(|(_, triangles)| triangles.as_flattened().contains(position)));
    }
}

#[test]
fn a_straight_limb_keeps_its_joint() {
    let mut limb = sheet(16, |uv| {
        let ring = Vec2::from_angle(uv.x * TAU);
        ((ring * 0.05).extend(uv.y), ring.extend(0.0))
    });
    limb.joints = limb.positions.iter().map(|p| [u16::from(p.z > 0.5), 0, 0, 0]).collect();
    limb.weights = vec![Vec4::X; limb.positions.len()];
    let levels = unpack(&limb);
    let (_, triangles) = levels.iter().rfind(|(error, _)| *error < 0.02).unwrap();
    assert!(triangles.len() <= 256);
    assert!(triangles.as_flattened().iter().any(|corner| (corner.z - 0.53).abs() < 0.05));
}

#[test]
fn thinned_cards_keep_their_area_and_spread() {
    let levels = unpack(&foliage(400, Vec2::splat(0.2)));
    assert!(levels[levels.len() - 1].1.len() <= 10);
    assert!((0.2..0.8).contains(&levels[1].0));
    for (_, triangles) in &levels {
        assert!((area(triangles) / area(&levels[0].1) - 1.0).abs() < 0.01);
    }
    for octant in 0..8 {
        let count = |level: usize| levels[level].1.iter().filter(|t| t[0].is_negative_bitmask() == octant).count();
        assert!((count(0) / 8..=count(0) / 2).contains(&count(2)), "{} of {} in one octant", count(2), count(0));
    }
}

#[test]
fn blades_get_wider_before_they_get_longer() {
    let levels = unpack(&foliage(32, Vec2::new(0.01, 0.5)));
    assert!((area(&levels[2].1) / area(&levels[0].1) - 1.0).abs() < 0.01);
    assert!(levels[2].1.iter().all(|[a, b, c]| a.distance(*b).max(b.distance(*c)) < 1.05));
}

#[test]
fn a_trunk_among_leaves_is_not_thinned_away() {
    let mut tree = foliage(200, Vec2::splat(0.1));
    add_box(&mut tree, Vec3::Y * -8.0, Vec3::splat(2.0));
    let levels = unpack(&tree);
    assert_eq!(levels[3].1.iter().filter(|triangle| triangle[0].y <= -6.0).count(), 12);
}

#[test]
fn only_watertight_outward_meshes_are_closed() {
    let mut cube = Mesh::default();
    add_box(&mut cube, Vec3::ZERO, Vec3::ONE);
    assert!(mesh(&cube).closed && mesh(&ball(12)).closed);
    assert!(!mesh(&Mesh { indices: cube.indices[3..].to_vec(), ..cube.clone() }).closed);
    assert!(!mesh(&Mesh { indices: cube.indices.iter().rev().copied().collect(), ..cube }).closed);
}

#[test]
fn copies_of_a_vertex_weld_and_flat_triangles_go() {
    let positions = vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Y, Vec3::X, Vec3::ONE, Vec3::X * 2.0];
    let mut source = Mesh { positions, indices: vec![0, 1, 2, 3, 4, 5, 0, 1, 6, 2, 3, 5], ..Mesh::default() };
    assert_eq!((mesh(&source).vertices.len(), mesh(&source).triangles.len()), (4, 2));
    source.morph_targets.push(MorphTarget { positions: vec![Vec3::Z; 7], normals: vec![], tangents: vec![] });
    assert_eq!(mesh(&source).triangles.len(), 3, "a morph may open the flat triangle");
    assert_eq!(mesh(&Mesh::default()).lods, [Lod { first_cluster: 0, cluster_count: 0, error: 0.0 }]);
}

#[test]
fn extreme_sizes_still_give_the_whole_mesh() {
    for scale in [1e-15, 1e18, 3e38] {
        let mut source = ball(8);
        source.positions.iter_mut().for_each(|position| *position *= scale);
        assert!(mesh(&source).triangles.len() >= 112);
    }
}

#[test]
fn fingerprints_see_content_and_not_names() {
    let source = ball(4);
    assert_eq!(fingerprint(&source), fingerprint(&Mesh { name: "copy".into(), ..source.clone() }));
    let with_uvs = |uvs| fingerprint(&Mesh { uvs, ..source.clone() });
    assert_ne!(with_uvs([vec![Vec2::ONE; 25], vec![]]), with_uvs([vec![], vec![Vec2::ONE; 25]]));
    let blank = |name: &str, w, h| image_fingerprint(&Image { name: name.into(), pixels: image::RgbaImage::new(w, h) });
    assert_eq!(blank("a", 2, 8), blank("b", 2, 8));
    assert_ne!(blank("a", 2, 8), blank("a", 8, 2));
}
