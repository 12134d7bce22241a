//! Curves, channels, skins and morph targets.

use glam::{DAffine3, DQuat, DVec3, Vec3};
use lamplighter_scene::*;

use crate::shapes::{add, add_arm, add_cube, cube, position, ramp};

fn at(curve: &Curve, time: f64) -> f64 {
    curve.sample(time).next().unwrap()
}

#[test]
fn curves_interpolate_and_hold_their_ends() {
    let keys = [(1.0, [2.0]), (3.0, [6.0])];
    let step = Curve::from_keys(Interpolation::Step, keys).unwrap();
    let linear = Curve::from_keys(Interpolation::Linear, keys).unwrap();
    assert_eq!([0.0, 2.9, 3.0, 9.0].map(|time| at(&step, time)), [2.0, 2.0, 6.0, 6.0]);
    assert_eq!([0.0, 1.5, 3.0, 9.0].map(|time| at(&linear, time)), [2.0, 3.0, 6.0, 6.0]);
    // A spline with the values and slopes of t³ is t³.
    let cubic = Curve::new(Interpolation::Cubic, vec![1.0, 3.0], vec![99.0, 1.0, 3.0, 27.0, 27.0, 99.0]).unwrap();
    assert_eq!([0.0, 1.5, 2.0, 9.0].map(|time| at(&cubic, time)), [1.0, 3.375, 8.0, 27.0]);
}

#[test]
fn rotations_turn_evenly_the_short_way() {
    for angle in [0.05, 0.27, 0.3, 3.0] {
        let mut scene = Scene::default();
        let node = scene.add_node(Node::new("wheel", DVec3::ZERO)).unwrap();
        let far_side = -DQuat::from_rotation_y(angle);
        scene.add_channel(ramp(Target::Rotation(node), DQuat::IDENTITY.into(), far_side.into(), 1.0)).unwrap();
        scene.set_time(0.25);
        let expected = DAffine3::from_rotation_y(angle * 0.25);
        assert!(scene.world_transform(node).unwrap().abs_diff_eq(expected, 1e-6), "{angle}");
    }
}

#[test]
fn the_first_channel_on_a_property_wins() {
    let mut scene = Scene::default();
    let (node, id) = add_cube(&mut scene, Node::new("box", DVec3::ZERO));
    scene.add_channels([4.0, 8.0].map(|x| ramp(Target::Translation(node), [0.0; 3], [x, 0.0, 0.0], x))).unwrap();
    scene.set_time(100.0);
    assert_eq!((position(&scene, id).x, scene.duration()), (4.0, 4.0));
}

#[test]
fn only_what_differs_is_logged() {
    let mut scene = Scene::default();
    let (car, body) = add_cube(&mut scene, Node::new("car", DVec3::ZERO));
    let (_, wheel) = add_cube(&mut scene, Node::new("wheel", DVec3::Y).under(car));
    let (post, baked) = add_cube(&mut scene, Node::new("post", DVec3::ZERO));
    scene.add_channel(ramp(Target::Translation(car), [0.0; 3], [1.0; 3], 1.0)).unwrap();
    scene.add_channel(ramp(Target::Translation(post), [3.0; 3], [3.0; 3], 1.0)).unwrap();
    assert_eq!([body, wheel, baked].map(|id| scene.instance(id).unwrap().animated), [true, true, false]);
    assert_eq!(position(&scene, baked), DVec3::splat(3.0));

    let mut seen = Revision::default();
    scene.take_changes(&mut seen);
    scene.set_time(2.0);
    assert_eq!(scene.take_changes(&mut seen).instances, [body, wheel]);
    scene.set_time(3.0);
    assert!(scene.take_changes(&mut seen).is_empty());
}

#[test]
fn a_time_gives_the_same_scene_whatever_came_before() {
    let mut scene = Scene::default();
    let ([shoulder, elbow], arm) = add_arm(&mut scene, DVec3::X);
    scene.add_channel(ramp(Target::Scale(shoulder), [1.0; 3], [0.0; 3], 1.0)).unwrap();
    scene.add_channel(ramp(Target::Rotation(elbow), [0.0, 0.0, 0.0, 1.0], [0.6, 0.0, 0.0, 0.8], 1.0)).unwrap();
    let mut fresh = scene.clone();
    fresh.set_time(0.4);
    for time in [0.9, 1.0, f64::NAN, -5.0, 1.0, 0.4] {
        scene.set_time(time);
        assert!(scene.bounds().size().is_finite());
    }
    assert_eq!(scene.instance(arm), fresh.instance(arm));
}

#[test]
fn a_pose_is_small_and_bounded_far_from_the_origin() {
    let far = DVec3::splat(6.4e6);
    let mut scene = Scene::default();
    let ([_, elbow], arm) = add_arm(&mut scene, far);
    scene.add_channel(ramp(Target::Translation(elbow), [0.0, 1.0, 0.0], [2.0, 4.0, 0.0], 1.0)).unwrap();
    scene.set_time(1.0);
    let instance = scene.instance(arm).unwrap();
    assert!(instance.animated);
    assert_eq!(Vec3::from(instance.pose.as_ref().unwrap().joints[1].translation), Vec3::new(2.0, 3.0, 0.0));
    assert_eq!(scene.bounds(), Bounds { min: far - 0.5, max: far + DVec3::new(2.5, 3.5, 0.5) });
}

#[test]
fn a_skin_must_have_the_joints_that_the_mesh_uses() {
    let mut scene = Scene::default();
    let ([shoulder, _], arm) = add_arm(&mut scene, DVec3::ZERO);
    let short = Skin { joints: [shoulder].into(), inverse_binds: [DAffine3::IDENTITY].into() };
    assert_eq!(scene.set_skin(arm, short).unwrap_err().to_string(), "the mesh uses 2 joints, but its skin has 1");
    assert!(scene.edit_instance(arm, |instance| instance.pose = None).is_err());
}

#[test]
fn bounds_follow_morph_weights() {
    let mut scene = Scene::default();
    let rise = MorphTarget { positions: vec![Vec3::Y; 8], ..MorphTarget::default() };
    let id = add(&mut scene, Mesh { morph_targets: vec![rise], ..cube() }, DAffine3::IDENTITY);
    let node = scene.add_node(Node::new("face", DVec3::ZERO)).unwrap();
    scene.attach(node, id).unwrap();
    scene.add_channel(ramp(Target::Weights(node), [-2.0], [2.0], 1.0)).unwrap();
    assert_eq!(scene.bounds().min.y, -2.5);
    scene.set_time(1.0);
    assert_eq!(scene.bounds().max.y, 2.5);
    assert_eq!(scene.instance(id).unwrap().pose.as_ref().unwrap().weights, [2.0]);
}

#[test]
fn a_removed_light_takes_its_channels_along() {
    let mut scene = Scene::default();
    let light = scene.add_light(Light::point(DVec3::ZERO, 1.0)).unwrap();
    scene.add_channel(ramp(Target::LightIntensity(light), [10.0], [-10.0], 1.0)).unwrap();
    scene.set_time(1.0);
    assert_eq!(scene.remove_light(light).unwrap().intensity, 0.0);
    assert!(scene.channels().is_empty());
}
