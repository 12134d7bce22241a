//! Damaging glTF files, and what must hold whatever the damage. The fuzzer shares this file.

use fastrand::Rng;
use lamplighter_scene::gltf::{self, LoadOptions};
use lamplighter_scene::{Node, Scene, Transform, audit};
use serde_json::{Value, json};

/// Packs JSON and binary data as a `.glb`.
pub fn glb(json: &Value, binary: &[u8]) -> Vec<u8> {
    let mut file = b"glTF\x02\0\0\0\0\0\0\0".to_vec();
    for (kind, data, padding) in [(b"JSON", json.to_string().as_bytes(), b' '), (b"BIN\0", binary, 0)] {
        let size = data.len().next_multiple_of(4);
        file.extend((size as u32).to_le_bytes().iter().chain(kind).chain(data));
        file.resize(file.len() + size - data.len(), padding);
    }
    let size = file.len() as u32;
    file[8..12].copy_from_slice(&size.to_le_bytes());
    file
}

/// Removes, repeats or replaces one value.
pub fn damage_json(root: &mut Value, random: &mut Rng) {
    let mut pointers = Vec::new();
    list_pointers(root, String::new(), &mut pointers);
    let pointer = &pointers[random.usize(..pointers.len())];
    // A value from under the same key elsewhere is likely to be accepted, and so to get far.
    let key = pointer.rsplit('/').next();
    let relatives: Vec<_> = pointers.iter().filter(|other| other.rsplit('/').next() == key).collect();
    let relative = random.choice(relatives).and_then(|other| root.pointer(other)).cloned().unwrap_or_default();
    let Some(value) = root.pointer_mut(pointer) else { return };
    match (value, random.u8(..4)) {
        (value, 0) => *value = relative,
        (Value::Object(entries), _) if !entries.is_empty() => {
            let removed = random.choice(entries.keys()).cloned().unwrap_or_default();
            entries.remove(&removed);
        }
        (Value::Array(items), 1) if !items.is_empty() => drop(items.remove(random.usize(..items.len()))),
        (Value::Array(items), _) if !items.is_empty() => items.push(items[random.usize(..items.len())].clone()),
        (Value::Bool(flag), _) => *flag = !*flag,
        (value @ Value::Number(_), _) => *value = json!(awkward_number(value.as_f64().unwrap_or_default(), random)),
        (value, _) => *value = json!(random.choice(WORDS.split(' ').collect::<Vec<_>>())),
    }
}

const WORDS: &str = "SCALAR VEC2 VEC3 VEC4 MAT4 STEP CUBICSPLINE rotation scale weights spot directional orthographic \
                     MASK ATTRIBUTES TRIANGLES INDICES OCTAHEDRAL QUATERNION EXPONENTIAL COLOR data:, \x1b[2J";

fn awkward_number(old: f64, random: &mut Rng) -> f64 {
    let numbers = [
        [0.0, 1.0, -1.0, 2.0, 5.0, 6.0],
        [old + 1.0, old - 1.0, old * 2.0, (old / 2.0).floor(), old + 4.0, -old],
        [255.0, 65_536.0, 1e6, 2_147_483_648.0, 4_294_967_295.0, 4e18],
        [1e-320, 1e-40, 1e-20, 1e20, 3e38, 1e300],
    ];
    numbers[random.usize(..4)][random.usize(..6)]
}

fn list_pointers(value: &Value, pointer: String, pointers: &mut Vec<String>) {
    for (key, child) in value.as_object().into_iter().flatten() {
        list_pointers(child, format!("{pointer}/{key}"), pointers);
    }
    for (index, child) in value.as_array().into_iter().flatten().enumerate() {
        list_pointers(child, format!("{pointer}/{index}"), pointers);
    }
    pointers.push(pointer);
}

/// Loads a file, and plays, audits and places the scene. Returns whether it loaded; panics if a promise is broken.
pub fn load_and_exercise(file: &[u8]) -> bool {
    let is_printable = |text: &str| !text.contains(char::is_control);
    let mut loaded = match gltf::load_bytes(file, &LoadOptions::default()) {
        Ok(loaded) => loaded,
        Err(error) => {
            assert!(is_printable(&error.to_string().replacen('\n', "", 1)), "{error:?}");
            return false;
        }
    };
    assert!(loaded.notes.iter().all(|note| is_printable(note)), "{:?}", loaded.notes);
    // What follows is linear in the instances, and a million of them would only slow the search.
    if loaded.scene.instances().len() > 1000 {
        return true;
    }
    for time in [0.0, 0.3, 1e9] {
        loaded.scene.set_time(time);
        assert_drawable(&loaded.scene);
    }
    audit::audit(&loaded.scene, &audit::Options::default());
    let mut world = Scene::default();
    let prefab = world.add_prefab(loaded.scene).unwrap();
    let copy = world.place(prefab, Node::new("copy", Transform::default())).unwrap();
    world.remove_node(copy).unwrap();
    world.remove_prefab(prefab).unwrap();
    true
}

fn assert_drawable(scene: &Scene) {
    for (_, mesh) in scene.meshes() {
        assert_eq!(mesh.normals.len(), mesh.positions.len());
        assert!(mesh.triangles().flatten().all(|corner| corner.is_finite()));
    }
    for (_, instance) in scene.instances() {
        assert!(instance.transform.as_affine3a().is_finite());
        assert!(scene.local_bounds(instance).min.is_finite() && scene.local_bounds(instance).max.is_finite());
        assert!(instance.pose.iter().flat_map(|pose| &pose.joints).all(|joint| joint.is_finite()));
    }
    for (_, light) in scene.lights() {
        assert!(light.position.is_finite() && light.rotation.is_normalized());
        assert!((light.color * light.intensity).is_finite() && light.reach(0.05) >= 0.0);
    }
    assert!(scene.cameras().all(|(id, _)| scene.camera(id).unwrap().checked().is_ok()));
}
