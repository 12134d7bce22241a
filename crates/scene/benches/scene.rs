//! What editing, animating, streaming and auditing a scene cost: `cargo bench -p lamplighter-scene`.

use std::sync::Arc;

use divan::Bencher;
use glam::{DAffine3, DQuat, DVec3, Vec3, Vec4};
use lamplighter_scene::*;

#[global_allocator]
static ALLOCATOR: divan::AllocProfiler = divan::AllocProfiler::system();

const JOINTS: u16 = 11;

fn main() {
    divan::main();
}

/// A triangle for each joint.
fn figure() -> Mesh {
    Mesh {
        positions: (0..JOINTS).flat_map(|_| Vec3::AXES).collect(),
        joints: (0..JOINTS).flat_map(|joint| [[joint, 0, 0, 0]; 3]).collect(),
        weights: vec![Vec4::X; 3 * usize::from(JOINTS)],
        indices: (0..3 * u32::from(JOINTS)).collect(),
        ..Mesh::default()
    }
}

/// Free instances on a grid.
fn props(count: u32) -> Scene {
    let mut scene = Scene::default();
    let (mesh, material) = (scene.add_mesh(figure()).unwrap(), scene.add_material(Material::default()).unwrap());
    for index in 0..count {
        let place = DVec3::new((index % 1000).into(), 0.0, (index / 1000).into());
        scene.add_instance(Instance::new(mesh, material, DAffine3::from_translation(place))).unwrap();
    }
    scene
}

/// A skinned figure that moves, and all of whose joints turn.
fn walker() -> Scene {
    let mut scene = props(1);
    let turn =
        |key: u32| (f64::from(key) / 16.0, DQuat::from_rotation_x((f64::from(key) * 0.4).sin() * 0.5).to_array());
    let swing = Arc::new(Curve::from_keys(Interpolation::Linear, (0..=16).map(turn)).unwrap());
    let mut joints = vec![scene.add_node(Node::new("hips", DVec3::ZERO)).unwrap()];
    for joint in 1..usize::from(JOINTS) {
        joints.push(scene.add_node(Node::new("limb", DVec3::Y).under(joints[joint / 2])).unwrap());
    }
    let path = Curve::from_keys(Interpolation::Linear, [(0.0, [0.0; 3]), (1.0, [1.0; 3])]).unwrap();
    scene.add_channel(Channel::new(Target::Translation(joints[0]), path)).unwrap();
    scene.add_channels(joints.iter().map(|&joint| Channel::new(Target::Rotation(joint), swing.clone()))).unwrap();
    let (body, _) = scene.instances().next().unwrap();
    scene
        .set_skin(body, Skin { inverse_binds: vec![DAffine3::IDENTITY; joints.len()].into(), joints: joints.into() })
        .unwrap();
    scene
}

/// Times `frame`, given a rising time, together with taking the changes as a renderer does.
fn frames(bencher: Bencher, mut scene: Scene, mut frame: impl FnMut(&mut Scene, f64)) {
    let (mut seen, mut time) = (Revision::default(), 0.0);
    scene.take_changes(&mut seen);
    bencher.bench_local(|| {
        time += 1.0 / 60.0;
        frame(&mut scene, time);
        scene.take_changes(&mut seen)
    });
}

#[divan::bench(sample_count = 3)]
fn add_a_million_instances() -> Scene {
    props(1_000_000)
}

#[divan::bench]
fn idle_with_a_million_instances(bencher: Bencher) {
    frames(bencher, props(1_000_000), Scene::set_time);
}

#[divan::bench]
fn move_10_000_instances(bencher: Bencher) {
    let scene = props(10_000);
    let ids: Vec<_> = scene.instances().map(|(id, _)| id).collect();
    frames(bencher, scene, |scene, time| {
        ids.iter().for_each(|&id| scene.set_transform(id, DAffine3::from_translation(DVec3::X * time)).unwrap());
    });
}

#[divan::bench]
fn animate_600_skinned_walkers(bencher: Bencher) {
    let mut scene = Scene::default();
    let walker = scene.add_prefab(walker()).unwrap();
    for index in (0..600).map(f64::from) {
        let playback = Playback { start: index * 0.37, looping: true };
        scene.place_playing(walker, Node::new("walker", DVec3::X * index), playback).unwrap();
    }
    frames(bencher, scene, Scene::set_time);
}

#[divan::bench]
fn stream_500_instances_and_40_lights_in_and_out(bencher: Bencher) {
    let mut cell = props(500);
    for index in (0..40).map(f64::from) {
        cell.add_light(Light::point(DVec3::X * index, 100.0)).unwrap();
    }
    let cell = Arc::new(cell);
    frames(bencher, props(30_000), |scene, time| {
        let prefab = scene.add_prefab(cell.clone()).unwrap();
        let placed = scene.place(prefab, Node::new("cell", DVec3::X * time)).unwrap();
        scene.remove_node(placed).unwrap();
        scene.remove_prefab(prefab).unwrap();
    });
}

#[divan::bench(sample_count = 3)]
fn audit_the_street(bencher: Bencher) {
    let street = demo::street(1);
    bencher.bench_local(|| audit::audit(&street, &audit::Options::default()));
}
