//! The shadow cache: what it spares, and that it never shows what is no longer there.

use lamplighter::Counters;
use lamplighter::glam::{DVec3, Vec3};
use lamplighter::scene::{Alpha, Camera, InstanceId, Light, Material};

use crate::fixture::*;
use crate::oracle;

/// A frame's own constants, such as the camera's matrices, take less than this.
const IDLE_UPLOAD_BYTES: u64 = 32 << 10;

fn shadow_work(counters: Counters) -> [u64; 3] {
    [counters.shadow_views_drawn, counters.local_shadow_triangles, counters.sun_shadow_triangles]
}

#[test]
fn a_still_scene_redraws_no_shadow_and_uploads_next_to_nothing() {
    for profile in PROFILES {
        let (mut stage, lights) = Stage::lamp_row(300);
        stage.light(Light { intensity: 0.5, ..sun([1.0, 1.0, 0.3]) });
        let camera = camera([-5.0, 8.0, 4.0], [12.0, 0.0, 0.0]);
        let mut rig = Rig::new([128, 96], &format!("{profile} shadows.atlas_size=2048 shadows.resolution=1"));
        rig.frame(&mut stage, &camera);
        assert!(shadow_work(rig.counters()).iter().all(|&work| work > 0), "{:?}", rig.counters());
        assert!(rig.counters().upload_bytes > 2 * IDLE_UPLOAD_BYTES);
        let rested = rig.at_rest(&mut stage, &camera);
        let [near, far] = [0, 20].map(|index| rig.renderer().light_report(lights[index]).unwrap().tile_size);
        assert!(near > far && far > 0);
        for _ in 0..6 {
            rig.step(&mut stage, &camera, 0.3);
            assert_eq!(shadow_work(rig.counters()), [0; 3]);
            assert!(rig.counters().upload_bytes < IDLE_UPLOAD_BYTES, "{:?}", rig.counters());
        }
        rig.frame(&mut stage, &camera).assert_identical(&rested, profile);
    }
}

#[test]
fn a_mover_redraws_only_the_maps_that_it_touches_and_rejoins_the_cache_at_rest() {
    let mut stage = Stage::with_floor(60.0);
    for x in [-8.0, 0.0, 8.0] {
        stage.light(spot_down([x, 3.0, 0.0], 5.0, 45.0));
        stage.ball([x - 1.0, 0.5, 0.0], 0.5);
    }
    let mover = stage.block([0.5, 1.0, 0.0], [0.8; 3]);
    let camera = camera([0.0, 10.0, 6.0], [0.0; 3]);
    let mut rig = Rig::new([256, 112], "");
    rig.at_rest(&mut stage, &camera);
    for step in 1..6 {
        stage.move_to(mover, [0.5 + 0.1 * f64::from(step), 1.0, 0.0]);
        oracle::assert_shadows(&rig.frame(&mut stage, &camera), &stage, &camera, 1, &format!("step {step}"));
        let [views, triangles, _] = shadow_work(rig.counters());
        // It leaves the cached layer in its first step. After that its own twelve triangles are all that is drawn.
        assert!(if step == 1 { views == 2 } else { (views, triangles) == (1, 12) }, "{step}: {views}, {triangles}");
    }
    let mut redraws = Vec::new();
    for frame in 0..12 {
        rig.step(&mut stage, &camera, 0.1);
        redraws.extend((shadow_work(rig.counters()) != [0; 3]).then(|| (frame, rig.counters().shadow_texels_drawn)));
    }
    assert!(matches!(redraws[..], [(_, texels)] if texels > 0), "it rejoins once: {redraws:?}");
    oracle::assert_shadows(&rig.frame(&mut stage, &camera), &stage, &camera, 1, "at rest");
}

#[test]
fn a_crowd_that_starts_and_stops_at_once_is_right_in_every_frame() {
    let place = |index: u32, shift: f64| [f64::from(index % 20) - 9.5 + shift, 1.0, f64::from(index / 20) - 9.5];
    let mut stage = Stage::with_floor(40.0);
    let crowd: Vec<_> = (0..400).map(|index| stage.block(place(index, 0.0), [0.45, 0.05, 0.45])).collect();
    stage.light(lamp([-2.0, 5.0, 0.0], 12.0));
    stage.light(Light { intensity: 2.0, ..sun([0.01, 1.0, 0.02]) });
    // From below the crowd, so that it hides nothing.
    let camera = Camera { position: DVec3::Y * 0.5, ..overhead(0.0, 0.0, 6.0) };
    let mut rig = Rig::new([96, 96], "");
    // All start, then every other one rests while the rest go on, then all rest.
    for (frame, moving) in [0, 400, 400, 200, 200, 200, 0, 0, 0].into_iter().enumerate() {
        for index in (0..moving).map(|nth| nth * 400 / moving) {
            stage.move_to(crowd[index as usize], place(index, 0.3 * frame as f64));
        }
        rig.step(&mut stage, &camera, 0.3);
        let error = oracle::shadow_error(&rig.radiance(&camera), &stage, &camera);
        assert!(error < 0.25, "frame {frame}: {error}");
    }
}

type Edit = (&'static str, fn(&mut Stage, InstanceId));

/// Ways in which the only caster may change.
const EDITS: [Edit; 9] = [
    ("moved", |stage, caster| stage.move_to(caster, [1.0, 1.0, 0.5])),
    ("jumped out of range", |stage, caster| stage.move_to(caster, [500.0, 1.0, 0.0])),
    ("removed", |stage, caster| drop(stage.remove_instance(caster).unwrap())),
    ("hidden", |stage, caster| stage.edit_instance(caster, |caster| caster.visible = false).unwrap()),
    ("not casting", |stage, caster| stage.edit_instance(caster, |caster| caster.cast_shadows = false).unwrap()),
    ("joined", |stage, _| _ = stage.ball([1.2, 1.0, 0.5], 0.5)),
    ("given another mesh", |stage, caster| {
        let sphere = stage.sphere;
        stage.edit_instance(caster, |caster| caster.mesh = sphere).unwrap();
    }),
    ("its mesh replaced", |stage, _| {
        let cube = stage.cube;
        stage.replace_mesh(cube, shapes::wedge()).unwrap();
    }),
    ("its material cut away", |stage, caster| {
        let material = stage.instance(caster).unwrap().material;
        stage
            .edit_material(material, |material| (material.alpha, material.base_color.w) = (Alpha::Mask(0.5), 0.0))
            .unwrap();
    }),
];

fn lone_caster() -> (Stage, InstanceId, Camera) {
    let mut stage = Stage::with_floor(30.0);
    let (floor, _) = stage.instances().next().unwrap();
    stage.edit_instance(floor, |floor| floor.cast_shadows = false).unwrap();
    let paint = stage.paint(Material::matte(Vec3::splat(0.3)));
    let caster = stage.put(stage.cube, paint, placed([-0.5, 1.0, 0.0], [1.0; 3]));
    stage.light(lamp([-1.5, 4.0, -1.5], 12.0));
    stage.light(spot_down([1.0, 4.0, -1.0], 12.0, 55.0));
    stage.light(Light { intensity: 4.0, ..sun([0.0, 1.0, -1.0]) });
    (stage, caster, camera([0.0, 5.5, 4.0], [0.0, 0.0, 0.5]))
}

#[test]
fn a_changed_caster_leaves_no_stale_shadow_in_the_next_frame() {
    for profile in PROFILES {
        let mut rig = Rig::new([96, 72], profile);
        for ((name, edit), is_moving) in EDITS.into_iter().flat_map(|edit| [(edit, false), (edit, true)]) {
            let (mut stage, caster, camera) = lone_caster();
            rig.step(&mut stage, &camera, DT);
            if is_moving {
                stage.move_to(caster, [-0.6, 1.0, 0.0]);
                rig.step(&mut stage, &camera, DT);
            }
            edit(&mut stage, caster);
            let traced = oracle::trace(&stage, &camera, rig.viewport.size());
            rig.frame(&mut stage, &camera).assert_near(&traced, 2, &format!("{profile}, {name}, moving: {is_moving}"));
        }
    }
}

#[test]
fn a_change_out_of_sight_shows_in_the_first_frame_that_looks_back() {
    let mut rig = Rig::new([96, 72], "");
    for (name, edit) in EDITS {
        let (mut stage, caster, camera) = lone_caster();
        let away = Camera::look_at(camera.position, camera.position + DVec3::new(0.0, 1.0, 1.0));
        rig.step(&mut stage, &camera, DT);
        edit(&mut stage, caster);
        (0..3).for_each(|_| rig.step(&mut stage, &away, 0.4));
        assert_eq!(rig.counters().shadow_views_drawn, 0, "nobody sees those shadows");
        rig.frame(&mut stage, &camera).assert_near(&oracle::trace(&stage, &camera, rig.viewport.size()), 2, name);
    }
}

#[test]
fn a_light_that_moves_takes_its_shadow_along_and_one_that_dims_redraws_nothing() {
    let mut rig = Rig::new([128, 96], "");
    for light in [lamp([0.0, 3.0, -2.0], 10.0), spot_down([0.0, 3.0, -2.0], 10.0, 60.0)] {
        let (mut stage, camera) = Stage::still_life();
        let id = stage.light(light);
        for step in 0..4 {
            stage.edit_light(id, |light| light.position.x = f64::from(step) - 1.5).unwrap();
            oracle::assert_shadows(&rig.frame(&mut stage, &camera), &stage, &camera, 2, &format!("step {step}"));
        }
        stage.edit_light(id, |light| (light.intensity, light.color) = (60.0, Vec3::new(1.0, 0.5, 0.2))).unwrap();
        oracle::assert_shadows(&rig.frame(&mut stage, &camera), &stage, &camera, 2, "dimmed");
        assert_eq!(rig.counters().shadow_views_drawn, 0);
    }
}

/// A row of lamps under a moon, with a box that an animation carries along it.
fn avenue() -> Stage {
    let (mut stage, _) = Stage::lamp_row(24);
    stage.light(Light { intensity: 1.0, ..sun([-0.4, 1.0, -0.6]) });
    let car = stage.block([0.0, 0.6, 1.2], [1.2, 0.6, 0.6]);
    stage.animate(car, [161.0, 0.0, 0.0]);
    stage
}

/// A weaving flight down the avenue, from 0 to 1.
fn flight(time: f64) -> Camera {
    let (x, weave) = (156.0 * time, (19.0 * time).sin());
    camera([x, 5.0 + 2.0 * weave, 4.0], [x + 5.0 + 4.0 * weave, 0.0, 0.0])
}

#[test]
fn after_a_long_flight_the_picture_at_rest_matches_a_settled_frame() {
    for profile in PROFILES {
        let mut stage = avenue();
        let mut rig = Rig::new([128, 96], &format!("{profile} shadows.atlas_size=2048 shadows.budget=0.2"));
        for time in (0..=90).map(|frame| f64::from(frame) / 90.0) {
            stage.set_time(time);
            rig.step(&mut stage, &flight(time), 0.1);
        }
        let rested = rig.at_rest(&mut stage, &flight(1.0));
        let settled = rig.settled(&mut stage, &flight(1.0));
        // Hysteresis may leave a tile one size from a fresh start's.
        rested.assert_near(&settled, 1, profile);
        oracle::assert_shadows(&rested, &stage, &flight(1.0), 3, profile);
    }
}

#[test]
fn a_settled_frame_is_identical_whatever_was_drawn_before() {
    for profile in PROFILES {
        let mut stage = avenue();
        stage.set_time(0.3);
        let mut fresh = Rig::fresh([128, 96], profile);
        let (first, first_picture) = (fresh.settled(&mut stage.clone(), &flight(0.3)), fresh.picture());

        let mut rig = Rig::new([64, 48], profile);
        let (post, lamp) = (stage.instances().nth(13).unwrap().0, stage.lights().nth(6).unwrap().0);
        let (post_was, lamp_was) = (stage.instance(post).unwrap().transform, *stage.lights().nth(6).unwrap().1);
        for time in [0.9, 0.1, 0.32, 0.31] {
            stage.set_time(time);
            stage.move_to(post, [50.0 + time, 0.5, 0.0]);
            stage.edit_light(lamp, |light| light.position.y += time).unwrap();
            let visitor = stage.ball([50.0, 1.0, time], 0.5);
            rig.step(&mut stage, &flight(time), 0.3);
            stage.remove_instance(visitor).unwrap();
        }
        stage.set_transform(post, post_was).unwrap();
        stage.edit_light(lamp, |light| *light = lamp_was).unwrap();
        stage.set_time(0.3);
        rig.viewport.resize(128, 96);
        for history in ["real-time frames", "itself"] {
            rig.settled(&mut stage, &flight(0.3)).assert_identical(&first, &format!("{profile}, after {history}"));
            assert!(rig.picture() == first_picture, "{profile}: the finished picture differs after {history}");
        }
    }
}

#[test]
fn a_small_budget_delays_shadows_and_starves_none() {
    let (mut stage, _) = Stage::lamp_row(6);
    let camera = camera([-4.0, 7.0, 4.0], [10.0, 0.0, 0.0]);
    let mut rig = Rig::new([160, 120], "shadows.budget=0.01 shadows.resolution=1");
    let settled = rig.settled(&mut stage.clone(), &camera);
    let mut pending = Vec::new();
    while pending.last() != Some(&0) {
        rig.step(&mut stage, &camera, DT);
        pending.push(rig.counters().shadow_views_pending);
        assert!(pending.is_sorted_by(|earlier, later| earlier > later), "every frame makes headway: {pending:?}");
    }
    assert!(pending.len() > 2, "{pending:?}");
    rig.frame(&mut stage, &camera).assert_identical(&settled, "once nothing is pending");
}
