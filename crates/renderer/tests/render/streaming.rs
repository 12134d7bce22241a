//! Parts of a world that come and go while it is being drawn.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use lamplighter::Counters;
use lamplighter::glam::{DVec3, Vec3};
use lamplighter::scene::{Camera, InstanceId, Light, Material, MaterialId, MeshId, Node, Scene};

use crate::fixture::*;
use crate::oracle;

/// Only ends a test that would otherwise hang.
const PATIENCE: Duration = Duration::from_secs(60);

/// Twelve balls under a spot, each with a mesh of 20 KB and a texture of 64 KB that no other has.
fn cell() -> Scene {
    let mut stage = Stage::empty();
    for index in 0..12u8 {
        let mut mesh = shapes::ball(12);
        mesh.positions.iter_mut().for_each(|position| position.y *= 1.0 + f32::from(index) / 100.0);
        let base_color_texture = Some(stage.texture(128, |_, _| [20 * index, 200, 100, 255]));
        let material = stage.paint(Material { base_color_texture, ..Material::matte(Vec3::ONE) });
        let (mesh, center) =
            (stage.add_mesh(mesh).unwrap(), [f64::from(index % 4) - 1.5, 0.8, f64::from(index / 4) - 1.0]);
        stage.put(mesh, material, placed(center, [0.6; 3]));
    }
    stage.light(spot_down([0.0, 4.0, -1.0], 6.0, 40.0));
    Scene::clone(&stage)
}

#[test]
fn uploads_are_spread_over_frames_and_end_in_the_same_picture() {
    let (camera, mut rig) = (camera([0.0, 4.0, 4.0], [0.0; 3]), Rig::new([128, 96], ""));
    let [(spread, slow), (at_once, fast)] = ["0.1", "1024"].map(|budget| {
        rig.set(&format!("streaming.background=false streaming.budget_mb={budget}"));
        let mut stage = Stage::with_floor(30.0);
        rig.step(&mut stage, &camera, DT);
        let prefab = stage.add_prefab(cell()).unwrap();
        stage.place(prefab, Node::new("cell", DVec3::ZERO)).unwrap();
        let frames = [(); 12].map(|()| {
            rig.step(&mut stage, &camera, DT);
            rig.counters()
        });
        let picture = rig.frame(&mut stage, &camera);
        oracle::assert_shadows(&picture, &stage, &camera, 2, budget);
        (picture, frames)
    });
    spread.assert_near(&at_once, 0, "spread over frames");
    let pending = slow.map(|frame| frame.instances_pending);
    assert!(pending[0] > 8 && pending.is_sorted_by(|before, after| before > after || *after == 0), "{pending:?}");
    assert_eq!((pending[11], fast[0].instances_pending), (0, 0));
    let uploads = slow.map(|frame| frame.upload_bytes);
    assert!(4 * uploads[0] < fast[0].upload_bytes, "{uploads:?} against {}", fast[0].upload_bytes);
}

#[test]
fn a_settled_frame_and_an_instance_in_view_wait_for_no_budget() {
    let (mut stage, camera) = Stage::still_life();
    stage.light(lamp([-1.0, 3.0, -2.5], 12.0));
    let changing = stage.block([0.0, 0.5, 1.5], [1.0; 3]);
    let mut rig = Rig::new([128, 96], "streaming.budget_mb=0.001");
    rig.step(&mut stage, &camera, DT);
    let prefab = stage.add_prefab(cell()).unwrap();
    stage.place(prefab, Node::new("cell", DVec3::new(0.0, 0.0, -40.0))).unwrap();
    let (mesh, material) = (stage.add_mesh(shapes::wedge()).unwrap(), stage.paint(Material::matte(Vec3::X)));
    stage.edit_instance(changing, |instance| (instance.mesh, instance.material) = (mesh, material)).unwrap();
    oracle::assert_shadows(&rig.frame(&mut stage, &camera), &stage, &camera, 2, "changed in view");
    assert!(rig.counters().instances_pending > 0);
    rig.settled(&mut stage, &camera);
    assert_eq!(rig.counters().instances_pending, 0);
}

#[test]
fn a_cell_redraws_only_the_shadows_that_it_touches_and_hands_its_tiles_on() {
    let mut stage = Stage::with_floor(60.0);
    for x in [-8.0, 0.0, 8.0] {
        stage.light(spot_down([x, 4.0, 1.0], 6.0, 40.0));
        stage.block([x, 2.0, 2.0], [0.6; 3]);
    }
    let (camera, prefab) = (camera([0.0, 10.0, 6.0], [0.0; 3]), stage.add_prefab(cell()).unwrap());
    let mut rig = Rig::new([256, 112], "");
    let before = rig.at_rest(&mut stage, &camera);
    let tiles = [0, 1, 2].map(|visit| {
        let root = stage.place(prefab, Node::new("cell", DVec3::ZERO)).unwrap();
        oracle::assert_shadows(&rig.frame(&mut stage, &camera), &stage, &camera, 2, "with the cell");
        // The first visit may make the atlas grow.
        assert!(visit == 0 || rig.counters().shadow_views_drawn == 2, "its own spot and the middle one");
        rig.step(&mut stage, &camera, 1.0);
        let (newest, _) = stage.lights().last().unwrap();
        let tiles = rig.renderer().light_report(newest).unwrap().tiles;
        assert_eq!(rig.counters().lights_managed, 4);

        stage.remove_node(root).unwrap();
        rig.frame(&mut stage, &camera).assert_identical(&before, "without the cell");
        assert_eq!((rig.counters().shadow_views_drawn, rig.counters().lights_managed), (1, 3));
        tiles
    });
    assert!(!tiles[0].is_empty() && tiles[0] == tiles[2], "{tiles:?}");
}

#[test]
fn streaming_cells_in_and_out_ends_with_the_memory_that_it_began_with() {
    let mut stage = Stage::empty();
    stage.light(Light { intensity: 1.0, ..sun([0.3, 1.0, 0.2]) });
    let (mut rig, mut cells, mut bytes) = (Rig::fresh([48, 32], ""), VecDeque::new(), Vec::new());
    let view = |frame: u32| camera([4.0 * f64::from(frame) - 14.0, 5.0, 3.0], [4.0 * f64::from(frame) - 8.0, 0.0, 0.0]);
    for frame in 0..120 {
        // No two cells have the same mesh or texture.
        let (x, mut mesh) = (4.0 * f64::from(frame), shapes::ball(4 + frame % 5));
        mesh.positions.iter_mut().for_each(|position| position.y *= 1.0 + frame as f32 / 1000.0);
        let texture = stage.texture(16 << (frame % 3), |_, _| [frame as u8, 200, 200, 255]);
        let material = stage.paint(Material { base_color_texture: Some(texture), ..Material::matte(Vec3::ONE) });
        let mesh = stage.add_mesh(mesh).unwrap();
        let mut instances = vec![stage.put(stage.quad, material, placed([x, 0.0, 0.0], [4.0, 1.0, 12.0]))];
        instances.extend(
            (0..8 + frame % 20).map(|n| stage.put(mesh, material, placed([x, 0.4, f64::from(n) - 6.0], [0.7; 3]))),
        );
        let lights =
            [lamp([x + 1.0, 2.0, 0.0], 4.0), spot_down([x - 1.0, 3.0, 1.0], 5.0, 50.0)].map(|light| stage.light(light));
        cells.push_back((instances, lights, mesh, material, texture.image));
        if cells.len() > 6 {
            let (instances, lights, mesh, material, image) = cells.pop_front().unwrap();
            instances.into_iter().for_each(|id| drop(stage.remove_instance(id).unwrap()));
            lights.into_iter().for_each(|id| _ = stage.remove_light(id).unwrap());
            stage.remove_mesh(mesh).and(stage.remove_material(material)).and(stage.remove_image(image)).unwrap();
        }
        rig.step(&mut stage, &view(frame), 0.1);
        bytes.push(rig.counters().gpu_memory_bytes);
    }
    let peak = |frames: &[u64]| frames.iter().copied().max();
    assert!(peak(&bytes[60..]) <= peak(&bytes[..60]), "{:?}", bytes.chunks(20).map(peak).collect::<Vec<_>>());
    let rested = rig.at_rest(&mut stage, &view(119));
    assert_eq!(rig.counters().lights_managed, 12);
    rested.assert_near(&Rig::new([48, 32], "").settled(&mut stage, &view(119)), 1, "after streaming");
}

/// A lit floor that the rig has drawn once.
fn drawn_floor(changes: &str) -> (Rig, Stage, Camera) {
    let (mut rig, mut stage) = (Rig::new([96, 64], changes), Stage::with_floor(30.0));
    stage.light(lamp([0.0, 3.0, 1.0], 12.0));
    let camera = camera([0.0, 4.0, 5.0], [0.0; 3]);
    rig.step(&mut stage, &camera, DT);
    (rig, stage, camera)
}

/// A ball of over 6,000 triangles, and a material with a texture of 4 MiB, each unlike those of another `number`.
fn large_assets(stage: &mut Stage, number: u8) -> (MeshId, MaterialId) {
    let texture = stage.texture(1024, |x, _| [60 * number, (x / 4) as u8, 200, 255]);
    let material = stage.paint(Material { base_color_texture: Some(texture), ..Material::matte(Vec3::ONE) });
    (stage.add_mesh(shapes::ball(40 + u32::from(number))).unwrap(), material)
}

fn add_cell(stage: &mut Stage) -> [InstanceId; 3] {
    [0, 1, 2].map(|number| {
        let (mesh, material) = large_assets(stage, number);
        stage.put(mesh, material, placed([1.5 * f64::from(number) - 1.5, 0.6, 0.0], [1.2; 3]))
    })
}

/// The counters of each frame until nothing waits.
fn frames_until_whole(rig: &mut Rig, stage: &mut Stage, camera: &Camera) -> Vec<Counters> {
    let (start, mut frames) = (Instant::now(), Vec::<Counters>::new());
    while frames.last().is_none_or(|counters| counters.instances_pending > 0) {
        assert!(start.elapsed() < PATIENCE, "{:?}", frames.last());
        rig.step(stage, camera, DT);
        frames.push(rig.counters());
    }
    frames
}

#[test]
fn large_assets_are_prepared_in_the_background_and_end_in_the_same_picture() {
    let [(spread, spread_picture), (at_once, expected)] = ["", "streaming.background=false streaming.budget_mb=64"]
        .map(|changes| {
            let (mut rig, mut stage, camera) = drawn_floor(changes);
            add_cell(&mut stage);
            (frames_until_whole(&mut rig, &mut stage, &camera), rig.at_rest(&mut stage, &camera))
        });
    assert!(at_once.len() == 1 && at_once[0].upload_bytes > 15 << 20, "{at_once:?}");
    // A frame may overdraw its budget by one texture.
    assert!(spread.len() >= 3 && spread.iter().all(|frame| frame.upload_bytes < 8 << 20), "{spread:?}");
    spread_picture.assert_identical(&expected, "streamed");
}

#[test]
fn what_is_on_show_never_blinks_for_a_new_mesh_or_texture() {
    type Edit = fn(&mut Stage, InstanceId, (MeshId, MaterialId));
    let edits: [Edit; 4] = [
        |stage, id, (mesh, _)| stage.edit_instance(id, |ball| ball.mesh = mesh).unwrap(),
        |stage, id, (_, material)| stage.edit_instance(id, |ball| ball.material = material).unwrap(),
        |stage, _, _| {
            let sphere = stage.sphere;
            stage.replace_mesh(sphere, shapes::ball(50)).unwrap();
        },
        |stage, _, (_, material)| {
            let (grey, textured) = (stage.grey, stage.material(material).unwrap().clone());
            stage.edit_material(grey, |grey| *grey = textured).unwrap();
        },
    ];
    for (index, edit) in edits.into_iter().enumerate() {
        let (mut rig, mut stage, camera) = drawn_floor("");
        let ball = stage.ball([0.0, 1.0, 0.0], 1.0);
        rig.step(&mut stage, &camera, DT);
        let assets = large_assets(&mut stage, 0);
        edit(&mut stage, ball, assets);
        let picture = rig.frame(&mut stage, &camera);
        picture.assert_near(&rig.settled(&mut stage.clone(), &camera), 1, &format!("edit {index}"));
    }
}

#[test]
fn a_cell_that_leaves_before_it_has_arrived_leaves_nothing() {
    let (mut rig, mut stage, camera) = drawn_floor("");
    let before = rig.at_rest(&mut stage, &camera);
    let cell = add_cell(&mut stage);
    rig.step(&mut stage, &camera, DT);
    for id in cell {
        let instance = stage.remove_instance(id).unwrap();
        stage.remove_mesh(instance.mesh).and(stage.remove_material(instance.material)).unwrap();
    }
    assert_eq!(frames_until_whole(&mut rig, &mut stage, &camera).len(), 1);
    rig.at_rest(&mut stage, &camera).assert_identical(&before, "gone");
}

#[test]
fn the_shadows_of_many_new_triangles_are_spread_over_frames() {
    let frames_to_draw = |is_detailed: bool| {
        let mut stage = Stage::with_floor(30.0);
        let places = || (0..8).map(|index| 2.0 * f64::from(index) - 7.0);
        places().for_each(|x| _ = stage.light(spot_down([x, 2.0, 0.0], 3.0, 25.0)));
        let camera = camera([0.0, 10.0, 6.0], [0.0; 3]);
        let mut rig = Rig::new([160, 120], "shadows.budget=0.25");
        rig.at_rest(&mut stage, &camera);
        let mesh = if is_detailed { stage.sphere } else { stage.cube };
        places().for_each(|x| _ = stage.put(mesh, stage.grey, placed([x, 0.8, 0.0], [0.4; 3])));
        let frames = std::iter::repeat_with(|| {
            rig.step(&mut stage, &camera, 0.25);
            rig.counters().shadow_views_drawn
        });
        let count = frames.take(20).take_while(|&views| views > 0).count();
        rig.radiance(&camera).assert_near(&rig.settled(&mut stage, &camera), 1, "once all are drawn");
        count
    };
    let [plain, detailed] = [false, true].map(frames_to_draw);
    assert!(plain < detailed, "{plain} and {detailed} frames");
}
