//! Placing one scene in another, and taking it out again.

use std::assert_matches;
use std::sync::Arc;

use glam::DVec3;
use lamplighter_scene::*;

use crate::shapes::{add_arm, add_cube, ramp};

/// A textured car that drives 10 m in 2 s, with a headlight that dims in the first, and a skinned driver.
fn car() -> Scene {
    let mut scene = Scene::default();
    let (body, instance) = add_cube(&mut scene, Node::new("body", DVec3::ZERO));
    let image = scene.add_image(Image { name: "paint".into(), pixels: image::RgbaImage::new(1, 1) }).unwrap();
    let paint = scene.instance(instance).unwrap().material;
    scene.edit_material(paint, |material| material.base_color_texture = Some(Texture::new(image))).unwrap();
    let headlight = scene.add_light(Light::point(DVec3::Y, 100.0)).unwrap();
    scene.attach(body, headlight).unwrap();
    scene.add_channel(ramp(Target::Translation(body), [0.0; 3], [10.0, 0.0, 0.0], 2.0)).unwrap();
    scene.add_channel(ramp(Target::LightIntensity(headlight), [100.0], [0.0], 1.0)).unwrap();
    add_arm(&mut scene, DVec3::ZERO);
    scene
}

fn lights(scene: &Scene) -> Vec<([f64; 3], f32)> {
    scene.lights().map(|(_, light)| (light.position.into(), light.intensity)).collect()
}

#[test]
fn copies_share_meshes_and_play_on_their_own() {
    let (mut town, car) = (Scene::default(), Arc::new(car()));
    let prefab = town.add_prefab(car.clone()).unwrap();
    town.set_time(3.5);
    let playbacks =
        [Playback::default(), Playback { start: 3.0, looping: false }, Playback { start: 0.0, looping: true }];
    for (lane, playback) in playbacks.into_iter().enumerate() {
        town.place_playing(prefab, Node::new("car", DVec3::Z * lane as f64), playback).unwrap();
    }
    assert_eq!(lights(&town), [([10.0, 1.0, 0.0], 0.0), ([2.5, 1.0, 1.0], 50.0), ([7.5, 1.0, 2.0], 0.0)]);
    assert_eq!((town.instances().len(), town.meshes().len(), town.images().len()), (6, 2, 1));
    assert!(town.meshes().zip(car.meshes()).all(|(own, original)| std::ptr::eq(own.1, original.1)));
}

#[test]
fn a_part_found_by_name_belongs_to_one_copy() {
    let mut town = Scene::default();
    let prefab = town.add_prefab(car()).unwrap();
    let [_, second] = [0.0, 50.0].map(|z| town.place(prefab, Node::new("car", DVec3::Z * z)).unwrap());
    let elbow = town.find_node_under(second, "elbow").unwrap();
    town.edit_node(elbow, |node| node.transform = (DVec3::Y * 9.0).into()).unwrap();
    let tops: Vec<_> = town.instances().map(|(_, instance)| town.world_bounds(instance).max.y).collect();
    assert_eq!(tops, [0.5, 0.5, 0.5, 8.5]);
    assert!(town.find_node_under(second, "elbw").unwrap_err().to_string().contains("the scene has \"elbow\""));
}

#[test]
fn streaming_reclaims_everything() {
    let (mut town, car) = (Scene::default(), Arc::new(car()));
    let mut seen = Revision::default();
    town.take_changes(&mut seen);
    for round in 0..3 {
        let prefab = town.add_prefab(car.clone()).unwrap();
        let copy = town.place(prefab, Node::new("car", DVec3::ZERO)).unwrap();
        let added = town.take_changes(&mut seen);
        assert_matches!(town.remove_prefab(prefab), Err(SceneError::InUse { kind: "prefab", .. }));
        assert!(town.remove_image(added.images[0]).is_err());

        town.remove_node(copy).unwrap();
        town.remove_prefab(prefab).unwrap();
        town.set_time(round.into());
        let removed = town.take_changes(&mut seen);
        assert_eq!((removed.instances.len(), &removed.lights, &removed.meshes), (2, &added.lights, &added.meshes));
        assert_eq!(format!("{town:?}"), format!("{:?}", Scene::default()));
        assert_eq!(town.place(prefab, Node::new("car", DVec3::ZERO)), Err(SceneError::Stale("prefab")));
    }
    assert_eq!(Arc::strong_count(&car), 1);
    assert!(car.meshes().all(|(id, _)| Arc::strong_count(car.shared_mesh(id).unwrap()) == 1));
}
