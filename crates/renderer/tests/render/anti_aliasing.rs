//! Anti-aliasing: accumulated in settled frames, temporal in real-time ones.

use lamplighter::glam::{Affine3A, DAffine3, IVec2, Vec2, Vec3, Vec4};
use lamplighter::scene::{Camera, Instance, InstanceId, Material, Mesh, Pose, Texture};

use crate::fixture::*;

/// With [`above`], a pixel is a metre wide.
const SIDE: u32 = 64;
const TAA: &str = "aa=taa lod.enable=false";

fn above(x: f64) -> Camera {
    overhead(x, 0.0, SIDE as f32)
}

/// Shows 1 cd/m² times the colour and texture.
fn glowing(color: Vec3, emission_texture: Option<Texture>) -> Material {
    Material { emission: color, emission_texture, ..Material::matte(Vec3::ZERO) }
}

#[test]
fn an_edge_shows_the_share_of_each_pixel_that_it_covers() {
    const SLANT: f32 = 0.2;
    let mut stage = Stage::empty();
    let white = stage.paint(glowing(Vec3::ONE, None));
    stage.put(stage.quad, white, DAffine3::from_rotation_y(SLANT.into()) * placed([100.0, 0.0, 0.0], [200.0; 3]));
    let error = |picture: Radiance| {
        let off_by = |(index, level): (usize, f32)| {
            let place = Vec2::new((index as u32 % SIDE) as f32, (index as u32 / SIDE) as f32) - (SIDE - 1) as f32 / 2.0;
            (level - (0.5 + place.x - place.y * SLANT.tan()).clamp(0.0, 1.0)).abs()
        };
        picture.levels().enumerate().map(off_by).sum::<f32>() / SIDE as f32
    };
    let mut rig = Rig::new([SIDE; 2], "");
    let aliased = error(rig.settled(&mut stage, &above(0.0)));
    rig.set(TAA);
    let settled = error(rig.settled(&mut stage, &above(0.0)));
    (0..24).for_each(|_| rig.step(&mut stage, &above(0.0), DT));
    let temporal = error(rig.radiance(&above(0.0)));
    assert!(aliased > 0.2 && settled < 0.1 && temporal < 0.1, "{aliased}, {settled} settled, {temporal} in real time");
}

#[test]
fn railings_thinner_than_a_pixel_do_not_crawl() {
    let mut stage = Stage::empty();
    let white = stage.paint(glowing(Vec3::ONE, None));
    for bar in -12..12 {
        let upright = placed([3.3 * f64::from(bar), 1.0, 0.0], [0.6, 1.0, 99.0]);
        stage.put(stage.quad, white, DAffine3::from_rotation_y(0.1) * upright);
    }
    for pixels_a_frame in [0.0, 0.05] {
        let mut run = |changes| {
            let mut rig = Rig::new([SIDE; 2], changes);
            let frames: Vec<_> =
                (0..32).map(|frame| rig.frame(&mut stage, &above(pixels_a_frame * f64::from(frame)))).collect();
            let jumps = |pair: &[Radiance]| {
                pair[0].levels().zip(pair[1].levels()).filter(|(before, after)| (before - after).abs() > 0.25).count()
            };
            (frames[16..].windows(2).map(jumps).sum::<usize>(), frames[31].mean())
        };
        let ((aliased, _), (smoothed, mean)) = (run(""), run(TAA));
        assert!(smoothed <= aliased / 5, "{smoothed} pixels jump, and {aliased} without, at {pixels_a_frame}");
        assert!((mean / (0.6 / 3.3) - 1.0).abs() < 0.2, "the bars cover {mean} at {pixels_a_frame}");
    }
}

/// Carries a red square over a grey chequered floor, and counts the pixels that stay red behind it.
fn trail_of(mesh: Mesh, pose: Option<Box<Pose>>, carry: impl Fn(&mut Stage, InstanceId, f32)) -> usize {
    let mut stage = Stage::empty();
    let chequers = stage.texture(32, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [60, 60, 60, 255] });
    let [floor, red] =
        [(Vec3::ONE, Some(chequers)), (Vec3::X, None)].map(|(color, map)| stage.paint(glowing(color, map)));
    stage.put(stage.quad, floor, placed([0.0; 3], [64.0; 3]));
    let mesh = stage.add_mesh(mesh).unwrap();
    let square = stage.add_instance(Instance { pose, ..Instance::new(mesh, red, placed([0.0, 1.0, 0.0], [10.0; 3])) });
    let (square, mut rig) = (square.unwrap(), Rig::new([SIDE; 2], TAA));
    for frame in 0..=16 {
        carry(&mut stage, square, 2.5 * frame as f32 - 24.0);
        rig.step(&mut stage, &above(0.0), DT);
    }
    let picture = rig.radiance(&above(0.0));
    assert!(picture.color_at([16.0, 1.0, 0.0]).abs_diff_eq(Vec3::X, 0.02), "the square is not where it should be");
    // Its back edge is now at column 43.
    let behind = (0..42).flat_map(|x| (20..44).map(move |y| IVec2::new(x, y))).map(|pixel| picture.get(pixel));
    behind.filter(|color| color.x > color.y + 0.05).count()
}

#[test]
fn a_moving_thing_leaves_no_trail() {
    assert_eq!(trail_of(shapes::quad(), None, |stage, id, x| stage.move_to(id, [x.into(), 1.0, 0.0])), 0);
}

#[test]
fn a_skinned_thing_leaves_no_trail() {
    let mesh = Mesh { joints: vec![[0; 4]; 4], weights: vec![Vec4::X; 4], ..shapes::quad() };
    let pose = |x: f32| {
        Some(Box::new(Pose { joints: vec![Affine3A::from_translation(Vec3::X * x / 10.0)], ..Pose::default() }))
    };
    assert_eq!(trail_of(mesh, pose(0.0), |stage, id, x| stage.edit_instance(id, |it| it.pose = pose(x)).unwrap()), 0);
}
