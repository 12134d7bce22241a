//! Handles, validation, the hierarchy and the change log.

use glam::{DAffine3, DQuat, DVec3, Vec2, Vec3, Vec4};
use lamplighter_scene::*;

use crate::shapes::{add, add_cube, cube, position};

fn caught_up(scene: &mut Scene) -> Revision {
    let mut seen = Revision::default();
    assert!(scene.take_changes(&mut seen).everything);
    seen
}

#[test]
fn a_stale_handle_is_an_error_and_never_another_object() {
    let mut scene = Scene::default();
    let old = add(&mut scene, cube(), DAffine3::IDENTITY);
    let instance = scene.remove_instance(old).unwrap();
    let new = scene.add_instance(instance).unwrap();
    assert!(scene.instance(old).is_none() && scene.instance(new).is_some());
    assert_eq!(scene.set_transform(old, DAffine3::IDENTITY), Err(SceneError::Stale("instance")));
    assert_eq!(scene.remove_instance(old), Err(SceneError::Stale("instance")));
}

#[test]
fn what_is_in_use_stays() {
    let mut scene = Scene::default();
    let image = scene.add_image(Image { name: String::new(), pixels: image::RgbaImage::new(1, 1) }).unwrap();
    let id = add(&mut scene, cube(), DAffine3::IDENTITY);
    let Instance { mesh, material, .. } = *scene.instance(id).unwrap();
    scene.edit_material(material, |material| material.normal_texture = Some(Texture::new(image))).unwrap();

    assert_eq!(scene.remove_mesh(mesh), Err(SceneError::InUse { kind: "mesh", users: 1 }));
    assert_eq!(scene.remove_material(material), Err(SceneError::InUse { kind: "material", users: 1 }));
    assert_eq!(scene.remove_image(image), Err(SceneError::InUse { kind: "image", users: 1 }));
    scene.remove_instance(id).unwrap();
    assert_eq!(
        [scene.remove_mesh(mesh), scene.remove_material(material), scene.remove_image(image)],
        [Ok(()), Ok(()), Ok(())]
    );
}

#[test]
fn values_that_are_not_finite_are_refused_and_change_nothing() {
    let mut scene = Scene::default();
    let (node, id) = add_cube(&mut scene, Node::new("box", DVec3::X));
    let light = scene.add_light(Light::point(DVec3::ZERO, 1.0)).unwrap();
    let material = scene.instance(id).unwrap().material;
    let mut seen = caught_up(&mut scene);
    let results = [
        scene.set_transform(id, DAffine3::from_translation(DVec3::NAN)),
        scene.set_transform(id, DAffine3::from_scale(DVec3::splat(1e200))),
        scene.edit_instance(id, |instance| instance.tint = Vec3::INFINITY),
        scene.edit_node(node, |node| node.transform = DVec3::INFINITY.into()),
        scene.edit_light(light, |light| light.intensity = f32::NAN),
        scene.edit_light(light, |light| light.rotation = glam::Quat::from_vec4(Vec4::ZERO)),
        scene.edit_material(material, |material| material.roughness = f32::NAN),
        scene.add_mesh(Mesh { uvs: [vec![Vec2::NAN; 8], Vec::new()], ..cube() }).map(drop),
        Curve::from_keys(Interpolation::Step, [(0.0, [f64::NAN])]).map(drop),
    ];
    assert!(results.iter().all(|result| matches!(result, Err(SceneError::NotFinite(_)))), "{results:?}");
    assert!(scene.take_changes(&mut seen).is_empty());
    assert_eq!(position(&scene, id), DVec3::X);
}

#[test]
fn a_malformed_mesh_is_refused() {
    let faulty = [
        (Mesh { indices: vec![0, 1, 8], ..cube() }, "index 8"),
        (Mesh { indices: vec![0, 1], ..cube() }, "2 indices"),
        (Mesh { normals: vec![Vec3::Y], ..cube() }, "1 normals"),
        (Mesh { joints: vec![[0; 4]; 8], ..cube() }, "not both"),
    ];
    for (mesh, cause) in faulty {
        assert!(Scene::default().add_mesh(mesh).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn a_mesh_without_normals_is_shaded_flat() {
    let mut scene = Scene::default();
    let id = scene.add_mesh(cube()).unwrap();
    let mesh = scene.mesh(id).unwrap();
    assert_eq!(mesh.normals.len(), 36);
    assert!(mesh.positions.iter().zip(&mesh.normals).all(|(corner, normal)| corner.dot(*normal) == 0.5));
}

#[test]
fn the_log_names_each_real_change_once() {
    let mut scene = Scene::default();
    let [moved, same, removed] = [(); 3].map(|()| add(&mut scene, cube(), DAffine3::IDENTITY));
    let mut seen = caught_up(&mut scene);
    for step in [1.0, 2.0] {
        scene.set_transform(moved, DAffine3::from_translation(DVec3::X * step)).unwrap();
    }
    scene.set_transform(same, DAffine3::IDENTITY).unwrap();
    scene.edit_instance(same, |instance| instance.visible = true).unwrap();
    let instance = scene.remove_instance(removed).unwrap();
    let added = scene.add_instance(instance).unwrap();
    assert_eq!(scene.take_changes(&mut seen), Changes { instances: vec![moved, removed, added], ..Changes::default() });
    assert!(scene.take_changes(&mut seen).is_empty());
}

#[test]
fn a_reader_that_missed_a_change_reads_everything() {
    let mut scene = Scene::default();
    let (mut first, mut second) = (caught_up(&mut scene), caught_up(&mut scene));
    assert!(scene.take_changes(&mut first).is_empty() && scene.take_changes(&mut second).is_empty());
    assert!(scene.clone().take_changes(&mut { first }).everything);

    scene.add_light(Light::point(DVec3::ZERO, 1.0)).unwrap();
    assert_eq!(scene.take_changes(&mut first).lights.len(), 1);
    assert!(scene.take_changes(&mut second).everything);
}

#[test]
fn an_unread_log_stops_growing() {
    let mut scene = Scene::default();
    let mut seen = caught_up(&mut scene);
    for _ in 0..100_000 {
        let light = scene.add_light(Light::point(DVec3::ZERO, 1.0)).unwrap();
        scene.remove_light(light).unwrap();
    }
    assert_eq!(scene.take_changes(&mut seen), Changes { everything: true, ..Changes::default() });
    assert!(scene.take_changes(&mut seen).is_empty());
}

#[test]
fn the_hierarchy_keeps_millimetres_far_from_the_origin() {
    let mut scene = Scene::default();
    let earth = scene.add_node(Node::new("earth", DVec3::X * 6.4e6)).unwrap();
    let (_, id) = add_cube(&mut scene, Node::new("box", DVec3::X * 0.001).under(earth));
    assert!((position(&scene, id).x - 6.4e6 - 0.001).abs() < 1e-8);
}

#[test]
fn an_instance_moved_on_its_own_follows_its_node_from_there() {
    let mut scene = Scene::default();
    let (node, id) = add_cube(&mut scene, Node::new("box", DVec3::X));
    scene.set_transform(id, DAffine3::from_translation(DVec3::new(1.0, 5.0, 0.0))).unwrap();
    scene.edit_node(node, |node| node.transform = DVec3::Z.into()).unwrap();
    assert_eq!(position(&scene, id), DVec3::new(0.0, 5.0, 1.0));
}

#[test]
fn an_instance_is_seen_only_if_it_and_its_ancestors_are_visible() {
    let mut scene = Scene::default();
    let parent = scene.add_node(Node::new("parent", DVec3::ZERO)).unwrap();
    let [shown, hidden] = [(); 2].map(|()| add_cube(&mut scene, Node::new("box", DVec3::X).under(parent)).1);
    let seen = |scene: &Scene| [shown, hidden].map(|id| scene.instance(id).unwrap().visible);
    scene.edit_node(parent, |node| node.visible = false).unwrap();
    scene.edit_instance(shown, |instance| instance.tint = Vec3::X).unwrap();
    scene.edit_instance(hidden, |instance| instance.visible = false).unwrap();
    assert_eq!(seen(&scene), [false, false]);
    scene.edit_node(parent, |node| node.visible = true).unwrap();
    assert_eq!(seen(&scene), [true, false]);
}

#[test]
fn a_light_aims_with_its_node_whatever_the_scale() {
    for scale in [DVec3::ONE, DVec3::new(-3.0, 0.5, 7.0), DVec3::new(0.0, 0.0, 1.0)] {
        let mut scene = Scene::default();
        let rotation = DQuat::from_rotation_x(-std::f64::consts::FRAC_PI_2);
        let node = scene.add_node(Node::new("lamp", Trs { translation: DVec3::Y, rotation, scale })).unwrap();
        let id = scene.add_light(Light::spot(DVec3::ZERO, Vec3::NEG_Z, 1.0, 0.5)).unwrap();
        scene.attach(node, id).unwrap();
        assert!(scene.light(id).unwrap().direction().abs_diff_eq(Vec3::NEG_Y, 1e-6), "{scale}");
    }
}

#[test]
fn removing_nodes_in_any_order_leaves_the_others_attached() {
    let mut scene = Scene::default();
    let parent = scene.add_node(Node::new("parent", DVec3::ZERO)).unwrap();
    let boxes = [(); 4].map(|()| add_cube(&mut scene, Node::new("box", DVec3::ZERO).under(parent)));
    for index in [0, 3, 1] {
        scene.remove_node(boxes[index].0).unwrap();
    }
    scene.edit_node(parent, |node| node.transform = DVec3::Y.into()).unwrap();
    assert_eq!((scene.instances().len(), position(&scene, boxes[2].1)), (1, DVec3::Y));
}

#[test]
fn a_framing_camera_sees_every_corner() {
    for (size, aspect) in [(DVec3::splat(0.002), 2.0), (DVec3::new(900.0, 0.0, 40.0), 0.5)] {
        let bounds = Bounds { min: DVec3::splat(6e6), max: size + 6e6 };
        let camera = Camera::framing(bounds, aspect).checked().unwrap();
        let Projection::Perspective { yfov, near, .. } = camera.projection else { panic!("not perspective") };
        for corner in cube().positions {
            let seen =
                camera.rotation.inverse() * (bounds.center() + corner.as_dvec3() * size - camera.position).as_vec3();
            assert!(-seen.z > near && (seen.x.abs() / aspect).max(seen.y.abs()) < -seen.z * (yfov / 2.0).tan());
        }
    }
}

#[test]
fn only_a_ground_that_dwarfs_the_rest_is_left_out_of_the_subject() {
    for (ground, has_house, framed) in [(5.0, true, 5.0), (2000.0, true, 1.0), (2000.0, false, 2000.0)] {
        let mut scene = Scene::default();
        add(&mut scene, cube(), DAffine3::from_scale(DVec3::new(ground, 0.001, ground)));
        if has_house {
            add(&mut scene, cube(), DAffine3::IDENTITY);
        }
        assert_eq!((scene.bounds().size().x, scene.subject_bounds().size().x), (ground, framed));
    }
}
