//! An atlas that is too small for its lights, and a camera that moves among them.

use lamplighter::glam::DVec3;
use lamplighter::scene::{Camera, LightId};

use crate::fixture::*;
use crate::oracle;

fn tile_sizes(rig: &mut Rig, lights: &[LightId]) -> Vec<u32> {
    lights.iter().map(|&light| rig.renderer().light_report(light).unwrap().tile_size).collect()
}

/// Looks down on a lamp row at `x`, a little ahead.
fn above(x: f64) -> Camera {
    camera([x - 1.0, 8.0, 2.0], [x, 0.0, 0.0])
}

#[test]
fn lights_beyond_the_atlas_lose_resolution_then_shadow_and_all_shine() {
    let camera = camera([-6.0, 8.0, 0.0], [8.0, 0.0, 0.0]);
    let mut rig = Rig::new([128, 96], "shadows.atlas_size=256 significance.min_screen_coverage=0");
    let mut nearest = Vec::new();
    // 230 of the smallest tiles are handed out. 65 lamps need 230, and 66 one more.
    for count in [2, 65, 66, 660] {
        let (mut stage, lights) = Stage::lamp_row(count);
        let picture = rig.settled(&mut stage, &camera);
        let sizes = tile_sizes(&mut rig, &lights);
        for kind in 0..2 {
            assert!(sizes.iter().skip(kind).step_by(2).is_sorted_by(|near, far| near >= far), "{sizes:?}");
        }
        assert_eq!(sizes.contains(&0), count > 65, "{sizes:?}");
        nearest.push(sizes[0]);
        // A texel of the smallest tile is up to five pixels wide.
        let traced = oracle::trace(&stage, &camera, rig.viewport.size());
        let [darker, _] = picture.outliers(&traced, 6);
        picture.check(darker == 0, &traced, &format!("{count} lights: {darker} pixels are too dark"));
    }
    assert!(nearest[0] > 16 && nearest[1..] == [16; 3], "{nearest:?}");
}

#[test]
fn near_lights_take_tiles_from_far_ones_on_a_walk_and_after_a_cut() {
    let (mut stage, lights) = Stage::lamp_row(200);
    let changes = "shadows.atlas_size=512 significance.min_screen_coverage=0";
    let (mut rig, mut fresh) = (Rig::new([128, 96], changes), Rig::new([128, 96], changes));
    let there = || (0..=40).map(|step| 4.0 * f64::from(step));
    for (name, path) in [("there", there().collect()), ("back", there().rev().collect()), ("cut", vec![8.0 * 198.0])] {
        path.iter().for_each(|&x| rig.step(&mut stage, &above(x), 0.1));
        let end = path[path.len() - 1];
        let rested = rig.at_rest(&mut stage, &above(end));
        let expected = fresh.settled(&mut stage.clone(), &above(end));
        let here = &lights[end as usize / 8..][..1];
        let (size, fresh_size) = (tile_sizes(&mut rig, here)[0], tile_sizes(&mut fresh, here)[0]);
        assert!(size >= 32 && 2 * size >= fresh_size, "{name}: {size} texels against {fresh_size}");
        rested.assert_near(&expected, if size == fresh_size { 1 } else { 3 }, name);
    }
}

#[test]
fn a_light_without_range_gets_tiles_by_the_bright_part_of_its_reach() {
    let (mut stage, lights) = Stage::lamp_row(24);
    let mut rig = Rig::new([128, 96], "shadows.resolution=1");
    // 1,000 cd reach 100 m.
    let [far_reaching, without_range] = [Some(100.0), None].map(|range| {
        for &id in &lights {
            stage.edit_light(id, |light| (light.range, light.intensity) = (range, 1000.0)).unwrap();
        }
        rig.settled(&mut stage, &above(0.0));
        tile_sizes(&mut rig, &[lights[0], lights[8]])
    });
    let is_thriftier = without_range[0] >= far_reaching[0] && without_range[1] < far_reaching[1];
    assert!(is_thriftier, "{without_range:?} texels against {far_reaching:?}");
}

#[test]
fn no_light_reads_a_tile_that_is_anothers_or_not_yet_drawn() {
    let (mut stage, mut lights) = Stage::lamp_row(12);
    let mut rig = Rig::new([160, 64], "shadows.atlas_size=256 shadows.budget=0.02");
    let mut random = fastrand::Rng::with_seed(7);
    let mut frames_behind = 0;
    for frame in 0..40 {
        // A light leaves and another takes its handle's index, and the tiles go round.
        let [a, b] = [(); 2].map(|()| random.usize(..lights.len()));
        if a != b {
            let [first, second] = [a, b].map(|index| stage.remove_light(lights[index]).unwrap());
            [lights[a], lights[b]] = [first, second].map(|light| stage.light(light));
        }
        let camera = above(44.0 + 40.0 * (f64::from(frame) * 0.2).sin());
        let picture = rig.frame(&mut stage, &camera);
        frames_behind += u32::from(rig.counters().shadow_views_pending > 0);
        // A shadow may be late, but none may be where it does not belong.
        let traced = oracle::trace(&stage, &camera, rig.viewport.size());
        let [darker, _] = picture.outliers(&traced, 4);
        picture.check(darker == 0, &traced, &format!("frame {frame}: {darker} pixels are too dark"));
    }
    assert!(frames_behind > 5, "the budget held back only {frames_behind} frames");
}

#[test]
fn tiles_do_not_flip_when_the_camera_sways_or_turns() {
    let (mut stage, lights) = Stage::lamp_row(101);
    for atlas_size in [256, 512, 1024] {
        let mut rig = Rig::new([96, 64], &format!("shadows.atlas_size={atlas_size}"));
        // Midway, so that lights rank equal in pairs, with the atlas's last tile between some pair.
        let middle = DVec3::new(400.0, 3.0, 2.0);
        rig.at_rest(&mut stage, &Camera::look_at(middle, middle - DVec3::ONE));
        let reports = |rig: &mut Rig| -> Vec<_> {
            let report = |&light| rig.renderer().light_report(light).map(|report| (report.tile_size, report.tiles));
            lights.iter().map(report).collect()
        };
        let before = reports(&mut rig);
        for frame in 0..16 {
            let eye = middle + DVec3::X * if frame % 2 == 0 { 0.05 } else { -0.05 };
            let (sin, cos) = (f64::from(frame) * 0.4).sin_cos();
            rig.step(&mut stage, &Camera::look_at(eye, eye + DVec3::new(sin, -0.5, cos)), 0.21);
            assert_eq!(rig.counters().significance_flips, 0);
            assert!(reports(&mut rig) == before, "atlas of {atlas_size}, frame {frame}");
        }
    }
}

#[test]
fn a_cut_is_right_within_a_few_frames_under_a_tight_budget() {
    let (mut stage, _) = Stage::lamp_row(60);
    let (mut rig, there) = (Rig::new([128, 96], "shadows.budget=0.12"), above(400.0));
    rig.at_rest(&mut stage, &above(0.0));
    rig.step(&mut stage, &there, DT);
    assert!(rig.counters().shadow_views_pending > 0, "{:?}", rig.counters());
    (0..3).for_each(|_| rig.step(&mut stage, &there, DT));
    oracle::assert_shadows(&rig.frame(&mut stage, &there), &stage, &there, 2, "five frames after a cut");
}
