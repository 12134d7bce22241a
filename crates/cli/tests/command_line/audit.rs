//! `audit`: its report, and that following each remedy helps the renderer.

use glam::{DAffine3, DQuat, DVec3, Vec3};
use lamplighter::scene::audit::{Kind, Options, Subject, audit};
use lamplighter::scene::{
    Camera, Channel, Curve, Instance, InstanceId, Interpolation, Light, Material, Mesh, Mobility, Node, Object, Scene,
    Target,
};
use lamplighter::{Counters, Renderer, Settings, Viewport};
use serde_json::json;

use crate::studio::{Studio, cube, yard};

#[test]
fn findings_come_worst_first_with_names_cost_and_remedy() {
    let (studio, mut scene) = (Studio::new(), yard());
    scene["nodes"][2]["translation"] = json!([0, 0.5, 0]);
    scene["nodes"][1]["scale"] = json!([0.4, 0.4, 0.4]);
    scene["extensions"]["KHR_lights_punctual"]["lights"][0] = json!({"type": "point", "intensity": 200});
    studio.write("yard.gltf", scene.to_string());

    let report = studio.run_json("audit yard.gltf");
    let findings = report["findings"].as_array().unwrap();
    assert_eq!([&findings[0]["kind"], &findings[1]["kind"]], ["enclosed-light", "no-range"]);
    let text = studio.run("audit yard.gltf");
    for finding in findings {
        assert_eq!(finding["subjects"][0]["name"], "lamp");
        assert!(
            [&finding["remedy"], &finding["cost"]["unit"]].iter().all(|part| text.contains(part.as_str().unwrap()))
        );
    }
}

/// What a frame cost, and what it showed.
struct Outcome {
    counters: Counters,
    luminance: f32,
}

fn draw(scene: &mut Scene) -> Outcome {
    let mut settings = Settings::preset("direct").unwrap();
    settings.apply_preset("reference-rule").unwrap();
    settings.shadows.atlas_size = 2048;
    let (mut renderer, mut viewport) = (Renderer::new(settings).unwrap(), Viewport::new(160, 120));
    let camera = Camera::look_at(DVec3::new(0.0, 4.0, 6.0), DVec3::ZERO);
    renderer.draw_settled(scene, &mut viewport, &camera).unwrap();
    renderer.wait().unwrap();
    let counters = renderer.statistics().counters;
    let radiance = renderer.read_radiance(&viewport).unwrap().wait().unwrap();
    Outcome { counters, luminance: radiance.pixels().map(|pixel| pixel[1]).sum() }
}

/// Frames before and after `remedy` is applied to each subject of the finding, which must then be gone.
fn remedied(mut scene: Scene, kind: Kind, mut remedy: impl FnMut(&mut Scene, &Subject)) -> (Outcome, Outcome) {
    let find = |scene: &Scene| audit(scene, &Options::default()).into_iter().find(|finding| finding.kind == kind);
    let before = draw(&mut scene);
    find(&scene).expect("the audit finds the fault").subjects.iter().for_each(|subject| remedy(&mut scene, subject));
    assert_eq!(find(&scene), None);
    (before, draw(&mut scene))
}

fn edit_light(edit: impl Fn(&mut Light)) -> impl FnMut(&mut Scene, &Subject) {
    move |scene, subject| {
        let Object::Light(id) = subject.object else { panic!("{subject:?} is not a light") };
        scene.edit_light(id, &edit).unwrap();
    }
}

fn instance_of(object: Option<Object>) -> InstanceId {
    let Some(Object::Instance(id)) = object else { panic!("{object:?} is not an instance") };
    id
}

fn cube_mesh() -> Mesh {
    Mesh { positions: cube().into_iter().map(Vec3::from).collect(), indices: (0..36).collect(), ..Mesh::default() }
}

fn add_box(scene: &mut Scene, centre: DVec3, size: DVec3) -> InstanceId {
    let (mesh, material) = (scene.meshes().next().unwrap().0, scene.materials().next().unwrap().0);
    let transform = DAffine3::from_scale_rotation_translation(size, DQuat::IDENTITY, centre);
    scene.add_instance(Instance::new(mesh, material, transform)).unwrap()
}

/// A wide floor under `lights`.
fn floor_under(lights: impl IntoIterator<Item = Light>) -> Scene {
    let mut scene = Scene::default();
    scene.add_mesh(cube_mesh()).unwrap();
    scene.add_material(Material::matte(Vec3::splat(0.5))).unwrap();
    add_box(&mut scene, DVec3::NEG_Y * 0.5, DVec3::new(400.0, 1.0, 400.0));
    for light in lights {
        scene.add_light(light).unwrap();
    }
    scene
}

fn lamp(x: f64, z: f64) -> Light {
    Light { range: Some(4.0), ..Light::point(DVec3::new(x, 2.0, z), 20.0) }
}

#[test]
fn a_fixture_that_casts_no_shadow_lets_the_light_out() {
    let mut scene = floor_under([lamp(0.0, 0.0)]);
    add_box(&mut scene, DVec3::Y * 2.0, DVec3::splat(0.5));
    let (before, after) = remedied(scene, Kind::EnclosedLight, |scene, subject| {
        scene.edit_instance(instance_of(subject.related), |fixture| fixture.cast_shadows = false).unwrap();
    });
    assert!(after.luminance > 100.0 * before.luminance, "{} to {}", before.luminance, after.luminance);
}

#[test]
fn merged_lights_are_fewer_and_look_the_same() {
    let scene = floor_under((0..40).map(|index| lamp(f64::from(index) * 0.002, 0.0)));
    let (before, after) = remedied(scene, Kind::CrowdedLights, |scene, subject| {
        let others: Vec<_> = scene.lights().map(|(id, _)| id).filter(|&id| subject.object != id.into()).collect();
        let candela: f32 = others.into_iter().map(|id| scene.remove_light(id).unwrap().intensity).sum();
        edit_light(|light| light.intensity += candela)(scene, subject);
    });
    assert_eq!((before.counters.lights_visible, after.counters.lights_visible), (40, 1));
    assert!((after.luminance / before.luminance - 1.0).abs() < 0.02);
}

#[test]
fn a_short_range_keeps_a_light_out_of_other_places() {
    for (kind, range) in [(Kind::NoRange, None), (Kind::ExcessRange, Some(500.0))] {
        let behind_the_camera = Light { range, intensity: 200.0, ..lamp(0.0, 30.0) };
        let (before, after) =
            remedied(floor_under([behind_the_camera]), kind, edit_light(|light| light.range = Some(10.0)));
        assert_eq!((before.counters.lights_visible, after.counters.lights_visible), (1, 0), "{kind:?}");
    }
}

#[test]
fn distant_lights_without_the_tag_give_up_their_shadows() {
    let lights = (-10..10).map(|index| Light { always_shadow: true, ..lamp(f64::from(index) * 5.0, -150.0) });
    let untag = edit_light(|light| light.always_shadow = false);
    let (before, after) = remedied(floor_under(lights), Kind::AlwaysShadowOveruse, untag);
    assert_eq!((before.counters.lights_off, after.counters.lights_off), (0, 20));
}

#[test]
fn tiny_things_that_cast_no_shadow_save_triangles() {
    let mut scene = floor_under([lamp(0.0, 0.0)]);
    for index in 0..10 {
        add_box(&mut scene, DVec3::new(f64::from(index) * 0.1, 1.0, 0.3), DVec3::splat(0.08));
    }
    let (before, after) = remedied(scene, Kind::TinyCaster, |scene, subject| {
        scene.edit_instance(instance_of(Some(subject.object)), |tiny| tiny.cast_shadows = false).unwrap();
    });
    assert!(after.counters.local_shadow_triangles < before.counters.local_shadow_triangles);
}

/// The remedy says that the saving is in the scene, and that the renderer draws the same either way.
#[test]
fn a_shared_mesh_is_stored_once_and_drawn_the_same() {
    let mut scene = floor_under([lamp(0.0, 0.0)]);
    let (instance, copy) = (add_box(&mut scene, DVec3::X, DVec3::ONE), scene.add_mesh(cube_mesh()).unwrap());
    scene.edit_instance(instance, |instance| instance.mesh = copy).unwrap();
    let (before, after) = remedied(scene, Kind::DuplicateMesh, |scene, subject| {
        let original = scene.instance(instance_of(subject.related)).unwrap().mesh;
        scene.edit_instance(instance_of(Some(subject.object)), |duplicate| duplicate.mesh = original).unwrap();
        scene.remove_mesh(copy).unwrap();
        assert_eq!(scene.meshes().len(), 1);
    });
    assert_eq!((after.luminance, after.counters.draw_slots), (before.luminance, before.counters.draw_slots));
}

#[test]
fn lights_labelled_as_still_need_no_managing() {
    for (kind, mobility) in [(Kind::CouldBeStatic, Mobility::Static), (Kind::CouldBeStationary, Mobility::Stationary)] {
        let mut scene = floor_under([lamp(0.0, 0.0), lamp(0.0, -12.0)]);
        let (walker, node) =
            (add_box(&mut scene, DVec3::ZERO, DVec3::ONE), scene.add_node(Node::new("walker", DVec3::ZERO)).unwrap());
        scene.attach(node, walker).unwrap();
        let walk = Curve::from_keys(Interpolation::Linear, [(0.0, [0.0; 3]), (1.0, [1.0, 0.0, 0.0])]).unwrap();
        scene.add_channel(Channel::new(Target::Translation(node), walk)).unwrap();
        let (before, after) = remedied(scene, kind, edit_light(|light| light.mobility = mobility));
        assert_eq!((before.counters.lights_managed, after.counters.lights_managed), (2, 1), "{kind:?}");
        assert_eq!(after.luminance, before.luminance, "{kind:?}");
    }
}
