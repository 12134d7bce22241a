//! Scenes, lights, cameras, extras, instancing and animation in files.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::{DMat4, DVec3};
use lamplighter_scene::gltf::{self, LoadOptions};
use lamplighter_scene::{Light, LightKind, Mobility, Projection, Scene, ShadowTier};
use serde_json::{Value, json};

use crate::file::*;

/// The square, with a node "lamp" for each light.
fn lit(lights: Value) -> File {
    let mut file = File::square();
    for light in 0..lights.as_array().unwrap().len() {
        file.root(json!({"name": "lamp", "extensions": {"KHR_lights_punctual": {"light": light}}}));
    }
    file.json["extensions"]["KHR_lights_punctual"]["lights"] = lights;
    file
}

fn lights(scene: &Scene) -> Vec<Light> {
    scene.lights().map(|(_, light)| *light).collect()
}

fn pointer(path: &str) -> Value {
    json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": path}}})
}

/// A little of everything that nodes can have.
pub fn stage() -> File {
    let mut file = lit(json!([{"type": "spot", "range": 9, "spot": {"outerConeAngle": 0.5}, "extras": {"tags": "a"}}]));
    file.attribute("JOINTS_0", U8, &[[0_u8; 4]; 4]);
    file.attribute("WEIGHTS_0", U8, &[[255_u8, 0, 0, 0]; 4]);
    file.primitive()["targets"] = json!([{"POSITION": 0}]);
    let joint = file.push("nodes", json!({"name": "outside the scene", "translation": [0, 0, 5]}));
    let matrices = file.accessor(F32, &[DMat4::from_translation(-DVec3::Z).as_mat4().to_cols_array()]);
    file.json["skins"] = json!([{"joints": [joint], "inverseBindMatrices": matrices}]);
    file.json["nodes"][0] =
        json!({"mesh": 0, "skin": 0, "translation": [100, 0, 0], "weights": [1], "scale": [1, 1, 1]});
    file.json["cameras"] = json!([{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}]);
    file.root(json!({"camera": 0, "rotation": [0, 0, 0, 1]}));
    file.animate(json!({"node": joint, "path": "translation"}), &[[0.0, 0.0, 5.0], [0.0, 0.0, 9.0]]);
    file.animate(json!({"node": 0, "path": "weights"}), &[[1.0], [2.0]]);
    file.animate(pointer("/extensions/KHR_lights_punctual/lights/0/range"), &[[9.0], [3.0]]);
    file
}

#[test]
fn a_skinned_mesh_follows_its_joints_and_not_its_node() {
    let mut scene = stage().load().scene;
    assert_eq!(scene.bounds().max, DVec3::new(2.0, 2.0, 4.0));
    scene.set_time(1.0);
    assert_eq!(scene.bounds().max, DVec3::new(3.0, 3.0, 8.0));
}

#[test]
fn transforms_compose_in_double_precision() {
    let mut file = File::square();
    file.json["nodes"][0]["translation"] = json!([0.001, 0, 0]);
    let matrix = DMat4::from_translation(DVec3::X * 6_378_137.125).to_cols_array();
    file.root(json!({"matrix": matrix, "children": [0]}));
    let scene = file.load().scene;
    assert_eq!(scene.instances().len(), 1, "a node that is listed as well as its parent is there once");
    assert!((scene.bounds().min.x - 6_378_137.126).abs() < 1e-6);
}

#[test]
fn the_default_scene_is_loaded_unless_another_is_chosen() {
    let mut file = File::square();
    let nodes = [(); 2].map(|()| file.push("nodes", json!({"mesh": 0})));
    file.json["scene"] = file.push("scenes", json!({"nodes": nodes})).into();
    let count = |scene| {
        let loaded = gltf::load_bytes(&file.glb(), &LoadOptions { scene, ..LoadOptions::default() });
        loaded.map(|loaded| (loaded.scene.instances().len(), loaded.scene.meshes().len())).map_err(|error| error.cause)
    };
    assert_eq!(
        [None, Some(0), Some(2)].map(count),
        [Ok((2, 1)), Ok((1, 1)), Err("scenes[2] does not exist; there are 2".into())]
    );
}

#[test]
fn lights_load_as_exporters_write_them() {
    let loaded = lit(json!([
        {"type": "spot", "spot": {}},
        {"type": "spot", "range": 0, "spot": {"innerConeAngle": 0.5, "outerConeAngle": 0.5}},
        {"type": "spot", "intensity": 0, "spot": {"outerConeAngle": 1.571}},
        {"type": "directional", "range": 10, "intensity": 683_000},
    ]))
    .load();
    let spot = |inner, outer| LightKind::Spot { inner, outer };
    let expected = [
        (spot(0.0, FRAC_PI_4), 1.0),
        (spot(0.5, 0.5), 1.0),
        (spot(0.0, FRAC_PI_2), 0.0),
        (LightKind::Directional, 683e3),
    ];
    assert_eq!(lights(&loaded.scene).iter().map(|light| (light.kind, light.intensity)).collect::<Vec<_>>(), expected);
    assert!(loaded.scene.lights().all(|(_, light)| light.range.is_none()) && loaded.notes.is_empty());
}

#[test]
fn a_blender_file_is_told_the_boxes_to_tick_or_the_preset_to_use() {
    let [mut dark, mut bright] = [json!([]), json!([{"type": "point"}])].map(lit);
    for file in [&mut dark, &mut bright] {
        file.json["asset"]["generator"] = json!("Khronos glTF Blender I/O v4.2.57");
    }
    assert_note(&dark.load(), &["Punctual Lights", "Cameras", "Custom Properties", "area lights"]);
    assert!(bright.load().notes.is_empty());
    bright.json["materials"][0]["emissiveFactor"] = json!([1, 1, 1]);
    assert_note(&bright.load(), &["emission", "--preset blender"]);
}

#[test]
fn flags_are_inherited_and_overridden_in_any_spelling() {
    let own = json!({"type": "point", "extras": {"Mobility": "STATIC", "castShadows": 1.0}});
    let mut file = lit(json!([{"type": "point"}, own, own]));
    file.json["nodes"][3]["extras"] = json!({"mobility": " movable", "cast_shadows": "False", "tags": ["other"]});
    let extras = json!({"cast_shadows": 0, "mobility": "Stationary", "shadow_tier": "Landmark", "tags": "a, lightsig_alwaysshadow"});
    file.root(json!({"children": [0, 1, 2, 3], "extras": extras}));

    let loaded = file.load();
    let flags: Vec<_> =
        lights(&loaded.scene).iter().map(|light| (light.mobility, light.cast_shadows, light.always_shadow)).collect();
    assert_eq!(
        flags,
        [(Mobility::Stationary, false, true), (Mobility::Static, true, true), (Mobility::Movable, false, true)]
    );
    let (_, tile) = loaded.scene.instances().next().unwrap();
    assert_eq!((tile.cast_shadows, tile.shadow_tier, loaded.notes.len()), (false, Some(ShadowTier::Landmark), 0));
}

#[test]
fn a_wrong_flag_gets_a_note_that_names_the_node() {
    let cases = [
        (json!({"mobility": "fixed"}), "movable, stationary, static"),
        (json!({"cast_shadows": 2}), "true, false"),
        (json!({"cast_shadow": false}), "did you mean cast_shadows"),
        (json!({"tags": ["LightSig_AlwaysShadows"]}), "did you mean LightSig_AlwaysShadow"),
    ];
    for (extras, advice) in cases {
        let mut file = File::square();
        file.json["nodes"][0]["extras"] = extras;
        assert_note(&file.load(), &["nodes[0] \"tile\"", advice]);
    }
}

#[test]
fn cameras_are_in_the_files_order_and_found_by_either_name() {
    let mut file = File::square();
    file.json["cameras"] = json!([
        {"name": "plan", "type": "orthographic", "orthographic": {"xmag": 3, "ymag": 2, "znear": 0, "zfar": 50}},
        {"name": "lens", "type": "perspective", "perspective": {"yfov": 1, "znear": 0.5}},
    ]);
    file.root(json!({"name": "walk", "camera": 1, "translation": [1, 2, 3]}));
    file.root(json!({"camera": 0}));
    let scene = file.load().scene;
    let (first, _) = scene.cameras().next().unwrap();
    assert_eq!(
        scene.camera(first).unwrap().projection,
        Projection::Orthographic { half_height: 2.0, near: 0.0, far: 50.0 }
    );
    assert_eq!(scene.find_camera("lens"), scene.find_camera("walk"));
    assert_eq!(scene.camera(scene.find_camera("walk").unwrap()).unwrap().position, DVec3::new(1.0, 2.0, 3.0));
    assert_mentions(&scene.find_camera("wakl").unwrap_err().to_string(), &["has \"walk\"", "\"plan\""]);
}

#[test]
fn gpu_instances_lie_in_their_nodes_space_and_share_the_mesh() {
    let mut file = File::square();
    let rotations = file.accessor(I16, &[[0, 0, 0, i16::MAX], [0, 0, i16::MAX, 0]]);
    file.json["accessors"][rotations]["normalized"] = json!(true);
    let attributes =
        json!({"TRANSLATION": file.accessor(F32, &[[1.0_f32, 0.0, 0.0], [5.0, 0.0, 0.0]]), "ROTATION": rotations});
    file.json["nodes"][0] =
        json!({"mesh": 0, "scale": [2, 2, 2], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}});
    let scene = file.load().scene;
    let corners: Vec<_> = scene.instances().map(|(_, instance)| scene.world_bounds(instance).min).collect();
    assert_eq!((corners, scene.meshes().len()), (vec![DVec3::new(2.0, 0.0, 0.0), DVec3::new(8.0, -2.0, 0.0)], 1));
}

#[test]
fn pointers_drive_visibility_and_every_node_of_a_shared_light() {
    let mut file = lit(json!([{"type": "spot"}]));
    let second = file.json["nodes"][1].clone();
    let second = file.push("nodes", second);
    file.json["nodes"][0]["children"] = json!([second]);
    file.animate(pointer("/nodes/0/extensions/KHR_node_visibility/visible"), &[[1.0], [0.0]]);
    file.animate(pointer("/extensions/KHR_lights_punctual/lights/0/intensity"), &[[0.0], [8.0]]);
    file.animate(pointer("/extensions/KHR_lights_punctual/lights/0/spot/outerConeAngle"), &[[1.0], [0.5]]);
    file.animate(pointer("/materials/0/emissiveFactor"), &[[0.0; 3], [1.0; 3]]);
    let mut loaded = file.load();
    assert_note(&loaded, &["animations[3]", "not materials"]);
    loaded.scene.set_time(1.0);
    let state: Vec<_> =
        lights(&loaded.scene).iter().map(|light| (light.visible, light.intensity, light.kind)).collect();
    assert_eq!(state, [false, true].map(|visible| (visible, 8.0, LightKind::Spot { inner: 0.0, outer: 0.5 })));
    assert!(loaded.scene.bounds().is_empty());
}
