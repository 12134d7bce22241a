//! Transforms of every sign and size, far-off worlds, and meshes that bend.

use std::sync::Arc;

use lamplighter::glam::{Affine3A, DAffine3, DVec3, Vec3, Vec4};
use lamplighter::scene::*;

use crate::fixture::*;
use crate::oracle;

fn lit_floor() -> (Stage, Camera) {
    let mut stage = Stage::with_floor(30.0);
    stage.light(lamp([1.5, 4.0, -1.5], 12.0));
    stage.light(Light { intensity: 4.0, ..sun([-1.0, 1.0, 0.4]) });
    (stage, camera([0.3, 4.5, 4.5], [0.0, 0.4, 0.0]))
}

#[test]
fn mirrored_instances_show_their_outsides_and_cast() {
    let mut rig = Rig::new([192, 128], "");
    for double_sided in [false, true] {
        let (mut stage, camera) = lit_floor();
        let wedge = stage.add_mesh(shapes::wedge()).unwrap();
        let paint = stage.paint(Material { double_sided, ..Material::matte(Vec3::new(0.8, 0.3, 0.2)) });
        for (x, scale) in [(-2.2, [1.3, 1.3, 1.3]), (-0.7, [-1.3, 1.3, 1.3]), (0.8, [-1.3, -1.3, 1.3])] {
            stage.put(wedge, paint, placed([x, 0.8, 0.0], scale));
        }
        let mirror = stage.add_node(Node::new("mirror", placed([2.3, 0.8, 0.0], [1.0, 1.0, -1.0]))).unwrap();
        for (z, scale) in [(0.0, [1.3; 3]), (-1.5, [-1.0, 1.0, 1.0])] {
            let child = stage.put(wedge, paint, placed([0.0, 0.0, z], scale));
            stage.attach(mirror, child).unwrap();
        }
        let what = format!("double-sided: {double_sided}");
        oracle::assert_shadows(&rig.settled(&mut stage, &camera), &stage, &camera, 2, &what);
    }
}

#[test]
fn a_back_face_shows_only_if_it_is_double_sided_and_casts_either_way() {
    let (mut stage, camera) = lit_floor();
    for (x, double_sided) in [(-1.2, false), (1.2, true)] {
        let paint = stage.paint(Material { double_sided, ..Material::matte(Vec3::new(0.8, 0.3, 0.2)) });
        stage.put(stage.quad, paint, placed([x, 1.0, 0.0], [1.5, -1.0, 1.5]));
    }
    oracle::assert_shadows(&Rig::new([160, 120], "").settled(&mut stage, &camera), &stage, &camera, 2, "upside down");
}

#[test]
fn a_box_scaled_to_nothing_vanishes_and_comes_back() {
    let (mut stage, camera) = lit_floor();
    let flat = stage.block([-1.5, 0.8, 0.0], [1.2, 1e-6, 1.2]);
    let mut rig = Rig::new([128, 96], "");
    let alone = oracle::trace(&stage, &camera, rig.viewport.size());
    let pulsing = stage.block([1.0, 0.8, 0.0], [1.0; 3]);
    let both = oracle::trace(&stage, &camera, rig.viewport.size());
    stage.set_transform(flat, placed([-1.5, 0.8, 0.0], [1.2, 0.0, 1.2])).unwrap();
    for (scale, expected) in [(1.0, &both), (1e-20, &alone), (0.0, &alone), (1.0, &both)] {
        stage.set_transform(pulsing, placed([1.0, 0.8, 0.0], [scale; 3])).unwrap();
        rig.frame(&mut stage, &camera).assert_near(expected, 2, &format!("scale {scale}"));
        let (renderer, viewport) = rig.parts();
        assert!(renderer.read_normals(viewport).unwrap().wait().unwrap().iter().all(|value| value.is_finite()));
    }
}

#[test]
fn a_scene_looks_the_same_far_from_the_origin() {
    let (mut home, camera) = lit_floor();
    home.ball([1.0, 0.8, 0.3], 0.6);
    home.block([-1.0, 0.5, 0.0], [1.0; 3]);
    let mut rig = Rig::new([160, 120], "");
    let shifted = |offset: DVec3| {
        let mut stage = home.clone();
        for (id, instance) in home.instances() {
            stage.set_transform(id, DAffine3::from_translation(offset) * instance.transform).unwrap();
        }
        home.lights().for_each(|(id, _)| stage.edit_light(id, |light| light.position += offset).unwrap());
        (stage, Camera { position: camera.position + offset, ..camera })
    };
    let expected = rig.settled(&mut home.clone(), &camera);
    for distance in [500.0, 35_000.0, 6_400_000.0] {
        let (mut stage, camera) = shifted(DVec3::new(0.6123, -0.3456, 0.7111) * distance);
        let picture = rig.settled(&mut stage, &camera);
        // The sun's texels are fixed in the world, so they fall differently on the shifted scene.
        picture.assert_near(&expected, 2, &format!("{distance} m out"));
        assert!((picture.mean() / expected.mean() - 1.0).abs() < 0.002);
        oracle::assert_shadows(&picture, &stage, &camera, 2, &format!("{distance} m out"));
    }
}

#[test]
fn an_orthographic_camera_sees_what_the_ray_tracer_does() {
    let (mut stage, camera) = lit_floor();
    stage.ball([1.0, 0.8, 0.3], 0.6);
    stage.block([-1.0, 0.5, 0.0], [1.0; 3]);
    stage.light(spot_down([-2.0, 3.0, 1.0], 6.0, 45.0));
    let camera = Camera { projection: Projection::Orthographic { half_height: 2.5, near: 0.0, far: 50.0 }, ..camera };
    let mut rig = Rig::new([160, 120], "");
    oracle::assert_shadows(&rig.at_rest(&mut stage, &camera), &stage, &camera, 2, "orthographic");
}

#[test]
fn a_mesh_of_very_many_triangles_is_drawn_whole_and_one_of_no_area_not_at_all() {
    let mut rig = Rig::new([128, 96], "lod.enable=false");
    let (mut stage, camera) = lit_floor();
    let (fine, glass) = (stage.add_mesh(shapes::ball(80)).unwrap(), Vec4::new(0.2, 0.4, 0.9, 0.6));
    let glass = stage.paint(Material { alpha: Alpha::Blend, base_color: glass, ..Material::matte(Vec3::ONE) });
    stage.put(fine, stage.grey, placed([-1.2, 1.0, 0.0], [1.6; 3]));
    stage.put(fine, glass, placed([1.2, 1.0, 0.0], [1.6; 3]));
    let expected = stage.clone();
    let point =
        stage.add_mesh(Mesh { positions: vec![Vec3::Y; 3], indices: vec![0, 1, 2], ..Mesh::default() }).unwrap();
    for material in [stage.grey, glass] {
        stage.put(point, material, DAffine3::IDENTITY);
    }
    oracle::assert_shadows(&rig.frame(&mut stage, &camera), &expected, &camera, 2, "25,600 triangles each");
}

/// A column 2 m tall. Its top follows a second joint, and a morph target swells its waist.
fn column() -> Mesh {
    let mut mesh = shapes::ball(16);
    mesh.positions.iter_mut().for_each(|position| *position = *position * Vec3::new(0.6, 2.0, 0.6) + Vec3::Y);
    let share = |position: &Vec3| (position.y - 0.5).clamp(0.0, 1.0);
    mesh.weights = mesh.positions.iter().map(share).map(|share| Vec4::new(1.0 - share, share, 0.0, 0.0)).collect();
    mesh.joints = vec![[0, 1, 0, 0]; mesh.positions.len()];
    let positions = mesh.positions.iter().map(|position| position.with_y(0.0) * 2.0).collect();
    mesh.morph_targets.push(MorphTarget { positions, ..MorphTarget::default() });
    mesh
}

fn assert_poses(poses: impl IntoIterator<Item = Pose>) {
    let (mut stage, camera) = lit_floor();
    let mesh = stage.add_mesh(column()).unwrap();
    let id = stage.put(mesh, stage.grey, placed([-0.5, 0.0, 0.0], [1.0; 3]));
    stage.put(mesh, stage.grey, placed([-2.5, 0.0, 0.0], [1.0; 3]));
    let mut rig = Rig::new([160, 120], "");
    for (frame, pose) in poses.into_iter().enumerate() {
        stage.edit_instance(id, |instance| instance.pose = Some(Box::new(pose))).unwrap();
        oracle::assert_shadows(&rig.frame(&mut stage, &camera), &stage, &camera, 3, &format!("frame {frame}"));
    }
    oracle::assert_shadows(&rig.at_rest(&mut stage, &camera), &stage, &camera, 3, "at rest");
}

#[test]
fn a_skinned_mesh_and_its_shadow_follow_the_pose() {
    let bent = |angle: f32| {
        let elbow = Affine3A::from_translation(Vec3::Y);
        let joints = vec![Affine3A::IDENTITY, elbow * Affine3A::from_rotation_z(angle) * elbow.inverse()];
        Pose { joints, ..Pose::default() }
    };
    assert_poses([0.0, -0.6, -1.2, 0.8].map(bent));
}

#[test]
fn a_morphed_mesh_and_its_shadow_follow_the_weights() {
    assert_poses([0.0, 1.0, 0.5].map(|weight| Pose { weights: vec![weight], ..Pose::default() }));
}

#[test]
fn an_animated_skin_is_drawn_where_its_joints_carry_it() {
    let (mut stage, camera) = lit_floor();
    let mesh = stage.add_mesh(column()).unwrap();
    let id = stage.put(mesh, stage.grey, DAffine3::IDENTITY);
    let joints = ["foot", "head"].map(|name| stage.add_node(Node::new(name, DVec3::new(-30.0, 0.0, 0.0))).unwrap());
    stage.set_skin(id, Skin { joints: Arc::new(joints), inverse_binds: Arc::new([DAffine3::IDENTITY; 2]) }).unwrap();
    for (joint, x) in joints.into_iter().zip([-0.5, 0.3]) {
        let curve = Curve::from_keys(Interpolation::Linear, [(0.0, [-30.0, 0.0, 0.0]), (1.0, [x, 0.0, 0.0])]).unwrap();
        stage.add_channel(Channel::new(Target::Translation(joint), curve)).unwrap();
    }
    let mut rig = Rig::new([160, 120], "");
    rig.settled(&mut stage, &camera);
    stage.set_time(1.0);
    oracle::assert_shadows(&rig.settled(&mut stage, &camera), &stage, &camera, 3, "from out of view");
}
