//! Each kind of finding appears for its fault, and goes with its remedy.

use glam::{DAffine3, DVec3, Vec3};
use lamplighter_scene::audit::{Finding, Kind, Options, audit};
use lamplighter_scene::*;

use crate::shapes::{add, add_cube, cube, ramp};

fn finding(scene: &Scene, kind: Kind) -> Option<Finding> {
    audit(scene, &Options::default()).into_iter().find(|finding| finding.kind == kind)
}

fn names(scene: &Scene, kind: Kind) -> Vec<String> {
    finding(scene, kind).into_iter().flat_map(|finding| finding.subjects).map(|subject| subject.name).collect()
}

fn add_lamp(scene: &mut Scene, name: &str, light: Light) -> LightId {
    let (node, light) = (scene.add_node(Node::new(name, DVec3::ZERO)).unwrap(), scene.add_light(light).unwrap());
    scene.attach(node, light).unwrap();
    light
}

fn lamp(x: f64) -> Light {
    Light { range: Some(5.0), ..Light::point(DVec3::X * x, 100.0) }
}

fn sized(name: &str, translation: DVec3, size: f64) -> Node {
    Node::new(name, Trs { translation, scale: DVec3::splat(size), ..Trs::default() })
}

#[test]
fn a_tidy_scene_has_no_findings() {
    let mut scene = Scene::default();
    assert_eq!(audit(&scene, &Options::default()), []);
    add_cube(&mut scene, sized("room", DVec3::ZERO, 3.0));
    scene.add_light(Light { mobility: Mobility::Static, ..lamp(0.0) }).unwrap();
    scene.add_light(Light::sun(Vec3::NEG_Y, 1000.0)).unwrap();
    assert_eq!(audit(&scene, &Options::default()), []);
}

#[test]
fn a_light_in_its_bulb_comes_first_and_names_the_bulb() {
    let mut scene = Scene::default();
    let (_, bulb) = add_cube(&mut scene, sized("bulb", DVec3::X * 6e6, 0.2));
    add_lamp(&mut scene, "lamp", Light { range: None, ..lamp(6e6) });
    let first = &audit(&scene, &Options::default())[0];
    assert_eq!(
        (first.kind, first.position, first.subjects[0].related),
        (Kind::EnclosedLight, [6e6, 0.0, 0.0], Some(bulb.into()))
    );
    let json = serde_json::to_value(first).unwrap();
    assert_eq!([&json["kind"], &json["severity"], &json["subjects"][0]["name"]], ["enclosed-light", "high", "lamp"]);

    scene.edit_instance(bulb, |instance| instance.cast_shadows = false).unwrap();
    assert_eq!(finding(&scene, Kind::EnclosedLight), None);
}

#[test]
fn clear_glass_does_not_shut_a_light_in() {
    let mut scene = Scene::default();
    let (_, bulb) = add_cube(&mut scene, sized("bulb", DVec3::ZERO, 0.2));
    add_lamp(&mut scene, "lamp", lamp(0.0));
    for (coverage, is_shut_in) in [(0.2, false), (0.9, true)] {
        let glaze = |glass: &mut Material| (glass.alpha, glass.base_color.w) = (Alpha::Blend, coverage);
        scene.edit_material(scene.instance(bulb).unwrap().material, glaze).unwrap();
        assert_eq!(finding(&scene, Kind::EnclosedLight).is_some(), is_shut_in);
    }
}

#[test]
fn an_open_shade_shuts_in_only_a_spot_that_faces_away_from_the_opening() {
    let mut scene = Scene::default();
    let open_at_the_back = Mesh { indices: cube().indices[6..].to_vec(), ..cube() };
    add(&mut scene, open_at_the_back, DAffine3::from_scale(DVec3::splat(0.3)));
    add_lamp(&mut scene, "point", lamp(0.0));
    add_lamp(&mut scene, "outwards", Light::spot(DVec3::ZERO, Vec3::NEG_Z, 100.0, 0.6));
    add_lamp(&mut scene, "inwards", Light::spot(DVec3::ZERO, Vec3::Z, 100.0, 0.6));
    assert_eq!(names(&scene, Kind::EnclosedLight), ["inwards"]);
}

#[test]
fn still_lights_are_split_by_whether_a_mover_ever_passes() {
    let mut scene = Scene::default();
    let (car, _) = add_cube(&mut scene, Node::new("car", DVec3::ZERO));
    scene.add_channel(ramp(Target::Translation(car), [0.0; 3], [1000.0, 0.0, 0.0], 1.0)).unwrap();
    let headlight = scene.add_light(lamp(1.0)).unwrap();
    scene.attach(car, headlight).unwrap();
    let passed = add_lamp(&mut scene, "passed", lamp(530.0));
    let flickering = add_lamp(&mut scene, "flickering", lamp(-50.0));
    scene.add_channel(ramp(Target::LightIntensity(flickering), [100.0], [50.0], 1.0)).unwrap();
    assert_eq!(names(&scene, Kind::CouldBeStationary), ["passed"]);
    assert_eq!(names(&scene, Kind::CouldBeStatic), ["flickering"]);

    scene.edit_light(passed, |light| light.mobility = Mobility::Stationary).unwrap();
    scene.edit_light(flickering, |light| light.mobility = Mobility::Static).unwrap();
    assert_eq!(audit(&scene, &Options::default()), []);
}

#[test]
fn ranges_are_costed_in_casters() {
    let mut scene = Scene::default();
    for x in [3.0, 30.0, 300.0, 400.0] {
        add_cube(&mut scene, Node::new("box", DVec3::X * x));
    }
    // 100 cd fade to 0.1 lux at 31.6 m.
    let ids = [None, Some(1000.0)].map(|range| add_lamp(&mut scene, "lamp", Light { range, ..lamp(0.0) }));
    assert_eq!(finding(&scene, Kind::NoRange).unwrap().cost.to_string(), "2 casters within reach");
    let excess = finding(&scene, Kind::ExcessRange).unwrap();
    assert_eq!(
        (excess.cost.amount, &*excess.subjects[0].detail),
        (2, "its range is 1000.0 m, and its visible reach 31.6 m")
    );

    ids.into_iter().for_each(|id| scene.edit_light(id, |light| light.range = Some(45.0)).unwrap());
    assert_eq!((finding(&scene, Kind::NoRange), finding(&scene, Kind::ExcessRange)), (None, None));
}

#[test]
fn a_crowd_of_lights_is_one_place() {
    let mut scene = Scene::default();
    let ids: Vec<_> = (0..40).map(|index| scene.add_light(lamp(0.1 * f64::from(index))).unwrap()).collect();
    scene.add_light(Light::spot(DVec3::Y, Vec3::Y, 100.0, 0.5)).unwrap();
    let crowd = finding(&scene, Kind::CrowdedLights).unwrap();
    assert_eq!((crowd.subjects.len(), crowd.cost.amount), (1, 40));

    ids.into_iter().for_each(|id| scene.edit_light(id, |light| light.range = Some(1.0)).unwrap());
    assert_eq!(finding(&scene, Kind::CrowdedLights), None);
}

#[test]
fn the_tag_is_overused_only_on_many_lights() {
    let mut scene = Scene::default();
    let tagged = |index: u32| Light { always_shadow: true, ..lamp(20.0 * f64::from(index)) };
    let ids: Vec<_> = (0..17).map(|index| scene.add_light(tagged(index)).unwrap()).collect();
    assert_eq!(finding(&scene, Kind::AlwaysShadowOveruse).unwrap().cost.amount, 17 * 6);
    scene.edit_light(ids[0], |light| light.always_shadow = false).unwrap();
    assert_eq!(finding(&scene, Kind::AlwaysShadowOveruse), None);
}

#[test]
fn tiny_casters_count_only_where_a_light_reaches_them() {
    let mut scene = Scene::default();
    add_lamp(&mut scene, "lamp", lamp(0.0));
    add_cube(&mut scene, sized("crate", DVec3::Y * 2.0, 1.0));
    add_cube(&mut scene, sized("screw in the dark", DVec3::X * 50.0, 0.02));
    let (_, screw) = add_cube(&mut scene, sized("screw", DVec3::X, 0.02));
    assert_eq!(names(&scene, Kind::TinyCaster), ["screw"]);
    scene.edit_instance(screw, |instance| instance.cast_shadows = false).unwrap();
    assert_eq!(finding(&scene, Kind::TinyCaster), None);
}

#[test]
fn meshes_are_duplicates_whatever_their_names_but_not_with_other_materials() {
    let mut scene = Scene::default();
    let [first, copy, red] =
        ["a", "b", "c"].map(|name| add(&mut scene, Mesh { name: name.into(), ..cube() }, DAffine3::IDENTITY));
    scene
        .edit_material(scene.instance(red).unwrap().material, |material| *material = Material::matte(Vec3::X))
        .unwrap();
    assert_eq!(names(&scene, Kind::DuplicateMesh), ["b"]);
    let mesh = scene.instance(first).unwrap().mesh;
    scene.edit_instance(copy, |instance| instance.mesh = mesh).unwrap();
    assert_eq!(finding(&scene, Kind::DuplicateMesh), None);
}
