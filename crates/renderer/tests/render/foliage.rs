//! Leaves and blades, which must grow cheaper with distance and not thinner.

use lamplighter::glam::{Quat, Vec3};
use lamplighter::scene::{Alpha, Camera, Material, Mesh, Projection};

use crate::fixture::*;

#[test]
fn fine_leaves_keep_their_coverage_at_any_distance_and_in_their_shadow() {
    let mut stage = Stage::with_floor(400.0);
    let mut random = fastrand::Rng::with_seed(3);
    let is_leaf: Vec<_> = (0..256 * 256).map(|_| random.f32() < 0.3).collect();
    let leaves = stage.texture(512, |x, y| [255, 0, 0, 255 * u8::from(is_leaf[(y / 2 * 256 + x / 2) as usize])]);
    let leaves = stage.paint(Material {
        base_color_texture: Some(leaves),
        alpha: Alpha::Mask(0.5),
        ..Material::matte(Vec3::ONE)
    });
    // The card lies left of the origin, and its shadow right of it.
    stage.put(stage.quad, leaves, placed([-2.0, 4.0, 0.0], [4.0; 3]));
    stage.light(sun([-1.0, 1.0, 0.0]));
    let mut rig = Rig::new([256, 256], &usual_resolution());
    for distance in [2.0, 20.0, 100.0] {
        let projection = Projection::Perspective { yfov: 0.4, near: 0.1, far: None };
        let [card, shadow, open] = [(-2.0, 4.0), (2.0, 0.0), (8.0, 0.0)].map(|(x, y)| {
            let camera = Camera { projection, ..camera([x, y + distance, 0.001], [x, y, 0.0]) };
            let picture = rig.settled(&mut stage, &camera);
            let half = (0.15 * distance).min(1.6);
            let along = |step: u32| half * (f64::from(step) / 32.0 - 1.0);
            let samples = (0..64 * 64).map(|index| picture.color_at([x + along(index % 64), y, along(index / 64)]));
            samples.fold((0.0, 0.0), |sum, color| (sum.0 + f32::from(color.x > 2.0 * color.y), sum.1 + color.y))
        });
        let (seen, cast) = (card.0 / 4096.0, 1.0 - shadow.1 / open.1);
        assert!((seen - 0.3).abs() < 0.08 && (cast - 0.3).abs() < 0.1, "at {distance} m: {seen} seen, {cast} cast");
    }
}

/// 2,000 square leaves of 4 cm, loosely filling a slab 2 m wide.
fn canopy() -> Mesh {
    let (mut random, mut mesh, leaf) = (fastrand::Rng::with_seed(5), Mesh::default(), shapes::quad());
    for _ in 0..2000 {
        let mut signed = || Vec3::from([(); 3].map(|()| 2.0 * random.f32() - 1.0));
        let (center, turn) = (signed() * Vec3::new(1.0, 0.1, 1.0), Quat::from_scaled_axis(0.8 * signed()));
        mesh.indices.extend(leaf.indices.iter().map(|index| index + mesh.positions.len() as u32));
        mesh.positions.extend(leaf.positions.iter().map(|corner| center + turn * *corner * 0.04));
    }
    mesh
}

#[test]
fn cards_grow_cheaper_with_distance_without_going_bald() {
    let mut stage = Stage::empty();
    let canopy = stage.add_mesh(canopy()).unwrap();
    let red = stage.paint(Material { double_sided: true, ..Material::matte(Vec3::X) });
    let green = stage.paint(Material::matte(Vec3::Y));
    stage.put(stage.quad, green, placed([0.0; 3], [80.0; 3]));
    // Each shadow falls beside its canopy, so red is the leaves and missing green is the leaves or their shadows.
    for (x, z) in (-3..3).flat_map(|x| (-5..=5).map(move |z| (f64::from(x), f64::from(z)))) {
        stage.put(canopy, red, placed([4.03 * x + 1.0, 2.0, 2.07 * z], [1.0; 3]));
    }
    stage.light(sun([-1.0, 1.0, 0.0]));
    // A sun's texel for each pixel, as a large picture has.
    let mut rig = Rig::new([128, 128], &format!("{} sun.resolution=0.5", usual_resolution()));
    let [simple, full] = ["lod.enable=true", "lod.enable=false"].map(|changes| {
        rig.set(changes);
        let picture = rig.settled(&mut stage, &overhead(0.0, 0.0, 24.0));
        let channel = |index: usize| picture.pixels.pixels().map(|pixel| pixel[index]).sum::<f32>();
        (channel(0), channel(1), rig.counters())
    });
    assert!(4 * simple.2.triangles < full.2.triangles, "{:?} against {:?}", simple.2, full.2);
    assert!(2 * simple.2.sun_shadow_triangles < full.2.sun_shadow_triangles, "{:?} against {:?}", simple.2, full.2);
    let (leaves, ground) = (simple.0 / full.0, simple.1 / full.1);
    assert!(
        (leaves - 1.0).abs() < 0.15 && (ground - 1.0).abs() < 0.1,
        "{leaves} of the leaves, {ground} of the ground"
    );
}
