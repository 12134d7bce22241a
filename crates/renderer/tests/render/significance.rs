//! Significance as the renderer applies it: the ladder, mobility, and moving casters' buckets.

use lamplighter::scene::{Camera, InstanceId, Light, LightId, LightKind, Mobility, demo};
use lamplighter::significance::Rung;

use crate::fixture::*;

/// Under this rule the lamp of [`lit_slab`] has a shadow within 10 m.
const STRICT: &str = "significance.metric=range-over-distance significance.min_screen_coverage=0.8";
/// In the slab's shadow, and its mirror image in the light.
const SHADED: [f64; 3] = [2.0, 0.0, 0.0];
const LIT: [f64; 3] = [-2.0, 0.0, 0.0];

/// A lamp of range 8 m, 4 m up, and a slab halfway to the floor.
fn lit_slab(edit: impl FnOnce(&mut Light)) -> (Stage, LightId, InstanceId) {
    let mut stage = Stage::with_floor(30.0);
    let mut light = lamp([0.0, 4.0, 0.0], 8.0);
    edit(&mut light);
    let (light, slab) = (stage.light(light), stage.block([1.0, 2.0, 0.0], [0.8, 0.05, 0.8]));
    (stage, light, slab)
}

/// This far from that lamp, level with it.
fn from(distance: f64) -> Camera {
    camera([0.0, 4.0, distance], [0.0; 3])
}

/// From 0 for no shadow to 1.
fn strength(picture: &Radiance) -> f32 {
    1.0 - picture.at(SHADED) / picture.at(LIT)
}

fn rung(rig: &mut Rig, light: LightId) -> Rung {
    rig.renderer().light_report(light).unwrap().rung
}

#[test]
fn switching_it_off_leaves_no_trace() {
    let (mut stage, _) = Stage::lamp_row(40);
    let walker = stage.block([40.0, 0.3, 1.0], [0.2; 3]);
    stage.animate(walker, [1.0, 0.0, 0.0]);
    let camera = camera([-4.0, 7.0, 4.0], [14.0, 0.0, 0.0]);
    let off = "significance.enable=false";
    let mut never = Rig::fresh([160, 120], &format!("{STRICT} {off}"));
    let expected = never.settled(&mut stage.clone(), &camera);
    assert_eq!(never.counters().lights_off, 0);

    let mut rig = Rig::new([160, 120], STRICT);
    let managed = rig.at_rest(&mut stage, &camera);
    assert!(rig.counters().lights_off > 30 && managed.mean() > expected.mean());
    rig.set(off);
    rig.at_rest(&mut stage, &camera).assert_near(&expected, 1, "real time");
    assert_eq!(rig.counters().lights_off, 0);
    rig.settled(&mut stage, &camera).assert_identical(&expected, "settled");
}

#[test]
fn the_reference_rule_switches_off_the_lights_that_its_formula_names() {
    let (mut stage, lights) = Stage::lamp_row(40);
    stage.edit_light(lights[30], |light| light.always_shadow = true).unwrap();
    stage.edit_light(lights[31], |light| light.cast_shadows = false).unwrap();
    let camera = camera([4.0, 2.2, 0.0], [20.0, 0.0, 0.0]);
    let mut rig = Rig::new([64, 48], "significance.metric=range-over-distance significance.min_screen_coverage=0.05");
    rig.settled(&mut stage, &camera);
    // A range of 4 m falls below 0.9 × 0.05 at 88.9 m, so lamps 0 to 11 keep their shadows.
    assert_eq!((rig.counters().lights_managed, rig.counters().lights_off), (38, 26));
}

#[test]
fn only_movable_untagged_lights_lose_their_shadows() {
    let mut rig = Rig::new([160, 120], STRICT);
    let cases = [
        (Mobility::Movable, false, 0.0),
        (Mobility::Movable, true, 1.0),
        (Mobility::Stationary, false, 1.0),
        (Mobility::Static, false, 1.0),
    ];
    for (mobility, tagged, expected) in cases {
        let (mut stage, ..) = lit_slab(|light| (light.mobility, light.always_shadow) = (mobility, tagged));
        for picture in [rig.at_rest(&mut stage, &from(12.0)), rig.settled(&mut stage, &from(12.0))] {
            assert!((strength(&picture) - expected).abs() < 0.05, "{mobility:?}, tagged: {tagged}");
        }
    }
}

#[test]
fn a_static_light_shows_no_movers_shadow() {
    let mut rig = Rig::new([160, 120], "");
    for (mobility, expected) in [(Mobility::Movable, 1.0), (Mobility::Stationary, 1.0), (Mobility::Static, 0.0)] {
        let (mut stage, _, slab) = lit_slab(|light| light.mobility = mobility);
        stage.animate(slab, [0.1, 0.0, 0.0]);
        for time in [0.1, 0.2] {
            stage.set_time(time);
            assert!((strength(&rig.frame(&mut stage, &from(7.0))) - expected).abs() < 0.05, "{mobility:?}");
        }
        assert!((strength(&rig.settled(&mut stage, &from(7.0))) - expected).abs() < 0.05, "{mobility:?}, settled");
    }
}

#[test]
fn a_shadow_fades_out_and_in_over_a_quarter_of_a_second() {
    let (mut stage, light, _) = lit_slab(|_| {});
    let mut rig = Rig::new([160, 120], STRICT);
    rig.at_rest(&mut stage, &from(8.0));
    for (distance, start) in [(12.0, 1.0), (8.0, 0.0)] {
        let (mut progress, mut rungs) = (vec![0.0], Vec::new());
        for _ in 0..18 {
            progress.push((strength(&rig.frame(&mut stage, &from(distance))) - start).abs());
            rungs.push(rung(&mut rig, light));
        }
        let steps = || progress.array_windows().map(|[before, after]| after - before);
        assert!(steps().all(|step| (-0.02..0.25).contains(&step)) && progress[18] > 0.97, "{progress:?}");
        let fading = rungs.iter().filter(|&&rung| rung == Rung::Fading).count() as f32 * DT;
        assert!((0.2..0.3).contains(&fading), "{rungs:?}");
    }
}

#[test]
fn a_cut_is_right_in_its_first_frame() {
    let (mut stage, light, _) = lit_slab(|_| {});
    let mut rig = Rig::new([160, 120], STRICT);
    rig.at_rest(&mut stage, &from(40.0));
    assert_eq!(rung(&mut rig, light), Rung::Off);
    let cut = rig.frame(&mut stage, &from(7.0));
    assert!(strength(&cut) > 0.97);
    cut.assert_identical(&rig.settled(&mut stage, &from(7.0)), "after a cut");
}

#[test]
fn a_light_at_a_lowered_rate_catches_up_within_a_quarter_of_a_second() {
    let (mut stage, light, slab) = lit_slab(|_| {});
    let (mut rig, camera) = (Rig::new([64, 48], ""), camera([0.0, 60.0, 40.0], [0.0; 3]));
    stage.set_transform(slab, placed([1.5, 2.0, 0.0], [3.0, 0.05, 3.0])).unwrap();
    let before = rig.at_rest(&mut stage, &camera);
    assert_eq!(rung(&mut rig, light), Rung::ReducedRate);
    let point = [4.0, 0.0, 0.0];
    stage.remove_instance(slab).unwrap();
    (0..6).for_each(|_| rig.step(&mut stage, &camera, DT));
    let after = rig.frame(&mut stage, &camera);
    assert!(before.at(point) < 0.2 * after.at(point));
    after.assert_near(&rig.settled(&mut stage, &camera), 0, "seven frames later");
}

#[test]
fn a_distant_mover_casts_coarsely_and_then_not_at_all() {
    let mut stage = Stage::with_floor(10.0);
    stage.light(Light { mobility: Mobility::Stationary, ..spot_down([0.0, 2.0, 0.0], 100.0, 40.0) });
    let ball = stage.ball([0.0, 1.0, 0.0], 0.15);
    stage.animate(ball, [0.1, 0.0, 0.0]);
    let mut rig = Rig::new([96, 96], &usual_resolution());
    let mut triangles = |changes: &str| {
        rig.set(changes);
        // The ball's box is 0.5 m across: 13, 3.5 and 0.9 pixels.
        [4.0, 15.0, 60.0].map(|distance| {
            rig.settled(&mut stage, &camera([0.0, distance, 0.1], [0.0; 3]));
            rig.counters().local_shadow_triangles - 2
        })
    };
    let (bucketed, plain) = (triangles("significance.casters=true"), triangles("significance.casters=false"));
    assert!(bucketed[0] == plain[0] && (1..plain[1]).contains(&bucketed[1]), "{bucketed:?} against {plain:?}");
    assert!(bucketed[2] == 0 && plain[2] > 0, "{bucketed:?} against {plain:?}");
    assert_eq!(triangles("significance.casters=true significance.enable=false"), plain);
}

#[test]
fn a_mover_near_the_edge_of_its_bucket_stays_in_it() {
    let mut stage = Stage::with_floor(10.0);
    stage.light(Light { mobility: Mobility::Stationary, ..spot_down([0.0, 2.0, 0.0], 100.0, 40.0) });
    let ball = stage.ball([0.0, 1.0, 0.0], 0.15);
    let (mut rig, mut frame) = (Rig::new([96, 96], &usual_resolution()), 0);
    let mut casts_from = |distance: f64| {
        frame += 1;
        stage.move_to(ball, [0.01 * f64::from(frame % 2), 1.0, 0.0]);
        rig.step(&mut stage, &camera([0.0, distance, 0.1], [0.0; 3]), 0.21);
        rig.counters().local_shadow_triangles > 2
    };
    let distances = || (20..=50).map(f64::from);
    let lost_at = distances().find(|&distance| !casts_from(distance)).unwrap();
    let regained_at = distances().rev().find(|&distance| casts_from(distance)).unwrap();
    assert!(lost_at > 1.15 * regained_at, "lost at {lost_at} m and regained at {regained_at} m");
}

#[test]
fn a_receding_light_loses_resolution_then_rate_then_fades_and_goes_off() {
    let (mut stage, light, _) = lit_slab(|_| {});
    let mut rig = Rig::new([64, 64], "shadows.resolution=8 significance.min_screen_coverage=0.05");
    let (mut rungs, mut sizes) = (Vec::new(), Vec::new());
    // In steps too short to be cuts.
    for step in 0..80 {
        rig.step(&mut stage, &from(2.0 + 8.0 * f64::from(step)), 0.1);
        let report = rig.renderer().light_report(light).unwrap();
        rungs.push(report.rung);
        sizes.push(report.tile_size);
    }
    rungs.dedup();
    assert_eq!(rungs, [Rung::Full, Rung::ReducedResolution, Rung::ReducedRate, Rung::Fading, Rung::Off]);
    assert!(sizes.is_sorted_by(|near, far| near >= far), "{sizes:?}");
}

#[test]
fn on_the_street_the_reference_rule_switches_off_what_a_plain_count_says() {
    let mut street = demo::street(1);
    let camera = street.camera(street.cameras().next().unwrap().0).unwrap();
    let is_managed = |light: &&Light| {
        light.kind != LightKind::Directional
            && light.cast_shadows
            && light.mobility == Mobility::Movable
            && !light.always_shadow
    };
    let coverage = |light: &Light| f64::from(light.range.unwrap()) / light.position.distance(camera.position);
    let coverages: Vec<_> = street.lights().map(|(_, light)| light).filter(is_managed).map(coverage).collect();
    let off = coverages.iter().filter(|&&coverage| coverage < 0.9 * 0.05).count();
    assert!(off > 100 && coverages.len() - off > 100);

    let mut reference = settings(&usual_resolution());
    reference.apply_preset("reference-rule").unwrap();
    let mut rig = Rig::with_settings([32, 18], reference);
    rig.step(&mut street, &camera, DT);
    assert_eq!(
        [rig.counters().lights_managed, rig.counters().lights_off],
        [coverages.len(), off].map(|count| count as u64)
    );
}
