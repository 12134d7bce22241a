use glam::{DVec3, Vec3};

use super::shape::Shape;
use super::{forest, street};
use crate::{Alpha, Instance, LightKind, Scene};

fn named<'a>(scene: &'a Scene, name: &'a str) -> impl Iterator<Item = &'a Instance> {
    scene.instances().filter(move |&(id, _)| scene.instance_name(id) == name).map(|(_, instance)| instance)
}

#[test]
fn the_street_has_its_counts_whatever_the_seed() {
    for scene in [0, 1, u64::MAX].map(street) {
        let points = scene.lights().filter(|(_, light)| light.kind == LightKind::Point).count();
        assert_eq!((scene.lights().len() - points, points), (1_765, 661));
        assert!(scene.lights().all(|(_, light)| light.cast_shadows && light.kind != LightKind::Directional));
        assert_eq!(scene.lights().filter(|(_, light)| light.animated).count(), 48);
        assert_eq!(scene.instances().filter(|(_, instance)| !instance.animated).count(), 30_518);
        assert_eq!(scene.instances().filter(|(_, instance)| instance.pose.is_some()).count(), 600);
        assert!(scene.materials().any(|(_, material)| material.alpha == Alpha::Blend));
    }
}

#[test]
fn the_forest_has_a_hundred_thousand_things_under_one_sun() {
    let scene = forest(1);
    assert_eq!(["tree", "bush", "rock", "tuft"].map(|name| named(&scene, name).count()).iter().sum::<usize>(), 100_000);
    assert_eq!(scene.lights().map(|(_, light)| light.kind).collect::<Vec<_>>(), [LightKind::Directional]);
}

#[test]
fn a_seed_decides_the_scene() {
    for demo in [street, forest] {
        let instances = |seed| demo(seed).instances().map(|(_, instance)| instance.clone()).collect::<Vec<_>>();
        let first = instances(7);
        assert!(first == instances(7) && first != instances(8));
    }
}

#[test]
fn both_cameras_keep_moving() {
    for mut scene in [street(1), forest(1)] {
        let (cameras, names): (Vec<_>, Vec<_>) = scene.cameras().unzip();
        assert_eq!(names, ["walk", "aerial"]);
        for camera in cameras {
            let [before, after] = [20.0, 21.0].map(|time| {
                scene.set_time(time);
                scene.camera(camera).unwrap().position
            });
            assert!((1.0..5.0).contains(&before.distance(after)));
        }
    }
}

#[test]
fn walkers_go_the_way_they_face_and_their_feet_take_turns() {
    let mut scene = street(1);
    let walker = scene.instances().find(|(_, instance)| instance.pose.is_some()).unwrap().0;
    let (mut leads, mut progress) = (Vec::new(), 0.0);
    for step in 1..=12 {
        let before = scene.instance(walker).unwrap().transform;
        scene.set_time(f64::from(step) * 0.1);
        let instance = scene.instance(walker).unwrap();
        progress += (instance.transform.translation - before.translation).dot(before.transform_vector3(DVec3::Z));
        let foot = |shin: usize| instance.pose.as_ref().unwrap().joints[shin].transform_point3(Vec3::ZERO).z;
        leads.push(foot(2) - foot(5));
    }
    assert!((1.2..1.9).contains(&progress), "{progress} m in 1.2 s");
    assert!(leads.iter().any(|&lead| lead > 0.4) && leads.iter().any(|&lead| lead < -0.4), "{leads:?}");
}

#[test]
fn solids_face_outwards_and_have_their_volume() {
    let (mut cuboid, mut tube, mut ball) = (Shape::new(), Shape::new(), Shape::new());
    cuboid.cuboid([1.0; 3], [1.0, 2.0, 3.0]);
    tube.tube([1.0, 0.0, 0.0], [1.0, 0.0, 2.0], [1.0; 2], 64);
    ball.ball([1.0; 3], [1.0; 3], 32);
    for (shape, expected) in [(cuboid, 6.0), (tube, std::f32::consts::TAU), (ball, 4.19)] {
        let mesh = shape.to_mesh("");
        let volume: f32 = mesh.triangles().map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
        assert!((volume / expected - 1.0).abs() < 0.01, "{volume} for {expected}");
        for ([a, b, c], corners) in mesh.triangles().zip(mesh.indices.chunks(3)) {
            assert!((b - a).cross(c - a).dot(mesh.normals[corners[0] as usize]) >= 0.0);
        }
    }
}
