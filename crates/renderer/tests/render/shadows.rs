//! Shadows against the ray tracer, and the classic faults of shadow maps.

use lamplighter::glam::{DAffine3, DQuat, DVec3, Vec3};
use lamplighter::scene::{Camera, Light, LightId};

use crate::fixture::*;
use crate::oracle;

const FILTERS: [&str; 2] = ["shadows.filter=hard", "shadows.filter=soft"];
const SMALLEST_TILES: &str = "shadows.resolution=0.05";

/// A point light, a spot and a sun, each at `position` as seen from the origin.
fn each_kind(position: [f64; 3], range: f32) -> [Light; 3] {
    let towards = DVec3::from(position).as_vec3();
    let spot = Light { range: Some(range), ..Light::spot(position.into(), -towards, 100.0, 0.8) };
    [lamp(position, range), spot, sun(towards.into())]
}

fn tile_size(rig: &mut Rig, light: LightId) -> u32 {
    rig.renderer().light_report(light).unwrap().tile_size
}

#[test]
fn each_kind_of_light_agrees_with_the_ray_tracer() {
    for profile in PROFILES {
        let mut rig = Rig::new([192, 128], profile);
        for (filter, slack) in FILTERS.into_iter().zip([2, 3]) {
            rig.set(filter);
            for light in each_kind([-1.0, 3.0, -2.5], 12.0) {
                let (mut stage, camera) = Stage::still_life();
                stage.light(light);
                let what = format!("{profile} {filter} {:?}", light.kind);
                oracle::assert_shadows(&rig.settled(&mut stage, &camera), &stage, &camera, slack, &what);
            }
        }
    }
}

#[test]
fn at_the_usual_resolution_shadows_are_close_to_the_traced_ones_with_or_without_a_range() {
    let mut rig = Rig::new([320, 180], &usual_resolution());
    let kinds = each_kind([-1.0, 3.0, -2.5], 12.0);
    for light in kinds.into_iter().chain(kinds[..2].iter().map(|&light| Light { range: None, ..light })) {
        let (mut stage, camera) = Stage::still_life();
        stage.light(light);
        let error = oracle::shadow_error(&rig.settled(&mut stage, &camera), &stage, &camera);
        assert!(error < 0.16, "{:?}, range {:?}: {error}", light.kind, light.range);
    }
}

#[test]
fn lights_and_instances_can_be_told_not_to_cast() {
    let (mut stage, camera) = Stage::still_life();
    let ghost = stage.block([0.0, 1.5, 0.0], [1.0, 0.1, 1.0]);
    stage.edit_instance(ghost, |ghost| ghost.cast_shadows = false).unwrap();
    stage.light(lamp([-1.0, 3.0, -2.5], 12.0));
    for light in each_kind([3.0, 3.0, 0.0], 12.0) {
        stage.light(Light { cast_shadows: false, ..light });
    }
    let mut rig = Rig::new([160, 120], "");
    oracle::assert_shadows(&rig.settled(&mut stage, &camera), &stage, &camera, 2, "one of four lights casts");
    assert_eq!((rig.counters().lights_visible, rig.counters().lights_shadowed), (4, 1));
    rig.set("shadows.enable=false");
    let unshadowed = oracle::trace_unshadowed(&stage, &camera, rig.viewport.size());
    rig.frame(&mut stage, &camera).assert_near(&unshadowed, 1, "with shadows off");
    assert_eq!(rig.counters().lights_shadowed, 0);
}

#[test]
fn casters_out_of_sight_keep_their_shadows_when_the_camera_turns_round() {
    let mut stage = Stage::with_floor(60.0);
    stage.light(lamp([0.0, 8.0, 0.0], 30.0));
    stage.light(Light { intensity: 1.0, ..sun([0.0, 1.0, 0.001]) });
    for side in [-1.0, 1.0] {
        stage.block([0.0, 6.0, side], [0.4; 3]);
        stage.block([2.0, 200.0, 5.0 * side], [1.5; 3]);
    }
    let mut rig = Rig::new([160, 120], "");
    for (frame, side) in [-1.0, 1.0, -1.0].into_iter().enumerate() {
        let camera = camera([0.0, 3.0, 0.0], [0.0, 0.0, 4.5 * side]);
        oracle::assert_shadows(&rig.frame(&mut stage, &camera), &stage, &camera, 3, &format!("frame {frame}"));
    }
}

#[test]
fn casters_behind_the_camera_and_behind_a_wall_cast() {
    let mut stage = Stage::with_floor(40.0);
    stage.block([-2.0, 1.5, -2.0], [4.0, 3.0, 0.2]);
    stage.block([-1.5, 0.75, -3.5], [0.6, 1.5, 0.6]);
    stage.light(lamp([-4.0, 2.0, -3.5], 20.0));
    stage.block([0.5, 3.0, 5.0], [0.5; 3]);
    stage.light(lamp([0.5, 4.5, 7.5], 20.0));
    let camera = camera([0.0, 2.5, 4.0], [0.5, 0.0, -1.0]);
    let mut rig = Rig::new([192, 128], "");
    oracle::assert_shadows(&rig.at_rest(&mut stage, &camera), &stage, &camera, 3, "hidden casters");
}

#[test]
fn an_empty_room_shows_no_seam_of_the_cube() {
    let mut stage = Stage::empty();
    stage.room([0.0; 3], 6.0, 0.1);
    let light = stage.light(lamp([0.3, 0.2, -0.4], 12.0));
    // Its maps are all shadow, and lie beside the others in the atlas.
    stage.light(lamp([-1.0, 1.0, 2.0], 12.0));
    stage.room([-1.0, 1.0, 2.0], 0.2, 0.05);
    let mut rig = Rig::new([96, 96], "");
    for filter in FILTERS {
        for (resolution, is_smallest) in [("shadows.resolution=1", false), (SMALLEST_TILES, true)] {
            rig.set(&format!("{filter} {resolution}"));
            for corner in [[3.0, 3.0, -3.0], [-3.0, -3.0, -3.0]] {
                let camera = camera([0.0, 0.0, 1.0], corner);
                let picture = rig.settled(&mut stage, &camera);
                assert_eq!(tile_size(&mut rig, light) == 16, is_smallest);
                let traced = oracle::trace(&stage, &camera, rig.viewport.size());
                picture.assert_near(&traced, 1, &format!("{filter} {resolution} {corner:?}"));
            }
        }
    }
}

#[test]
fn a_shadow_is_continuous_across_the_cubes_edges_and_corners() {
    let mut stage = Stage::with_floor(20.0);
    let light = stage.light(lamp([0.0, 2.0, 0.0], 10.0));
    // The floor's square from -2 to 2 is the bottom face's. One bar crosses its edge, and one its corner.
    let headings = [DVec3::NEG_X, DVec3::new(1.0, 0.0, 1.0)];
    for heading in headings {
        let turn = DQuat::from_rotation_arc(DVec3::X, heading.normalize());
        let bar = DAffine3::from_scale_rotation_translation(DVec3::new(1.6, 0.05, 0.7), turn, heading + DVec3::Y);
        stage.put(stage.cube, stage.grey, bar);
    }
    // From below the bars, so that they hide nothing.
    let mut camera = overhead(0.0, 0.0, 8.0);
    camera.position.y = 0.5;
    let mut rig = Rig::new([128, 128], "");
    // In the smallest tiles a bar is narrower than the soft filter, so only the hard one can show it whole.
    for (changes, limit) in [(FILTERS[1], 0.02), (FILTERS[0], 0.02), (SMALLEST_TILES, 0.1)] {
        rig.set(changes);
        let picture = rig.settled(&mut stage, &camera);
        for point in
            headings.into_iter().flat_map(|heading| (30..=50).map(move |step| heading * 0.05 * f64::from(step)))
        {
            let share = picture.at(point.into()) / picture.at((-point).into()).max(picture.at([point.x, 0.0, -2.0]));
            assert!(share < limit, "{changes}: {share} of the light reaches {point}");
        }
    }
    assert_eq!(tile_size(&mut rig, light), 16);
}

#[test]
fn the_soft_filter_widens_an_edge_and_leaves_it_in_place() {
    let mut stage = Stage::with_floor(20.0);
    stage.light(spot_down([0.0, 30.0, 0.0], 60.0, 5.0));
    stage.block([-5.0, 25.0, 0.0], [10.0, 0.01, 10.0]);
    let mut rig = Rig::new([256, 16], "shadows.resolution=0.1");
    let [hard, soft] = FILTERS.map(|filter| {
        rig.set(filter);
        let levels: Vec<_> = rig.settled(&mut stage, &overhead(0.0, 0.0, 0.2)).levels().take(256).collect();
        let shares = || levels.iter().map(|level| level / levels[255]);
        (shares().filter(|share| (0.03..0.97).contains(share)).count() as f32, shares().sum::<f32>())
    });
    assert!(soft.0 > 1.5 * hard.0 && hard.0 > 0.0, "widths of {} and {} pixels", hard.0, soft.0);
    assert!((soft.1 - hard.1).abs() < 0.25 * hard.0, "edges at {} and {}", hard.1, soft.1);
}

#[test]
fn very_wide_spots_cast_at_their_centre_and_rim() {
    let mut rig = Rig::new([224, 160], "");
    for (degrees, rim) in [(60.0, 2.4), (65.0, 3.0), (85.0, 5.0), (90.0, 5.0)] {
        let mut stage = Stage::with_floor(40.0);
        stage.light(spot_down([0.0, 3.0, 0.0], 20.0, degrees));
        for x in [0.8, rim] {
            stage.block([x, 0.5, 0.0], [0.4, 1.0, 0.6]);
        }
        let camera = camera([3.0, 8.0, 2.0], [3.0, 0.0, 0.0]);
        let picture = rig.settled(&mut stage, &camera);
        oracle::assert_shadows(&picture, &stage, &camera, 2, &format!("{degrees}°"));
        for x in [1.35, rim * 1.35] {
            assert!(picture.at([x, 0.0, 0.0]) < 0.05 * picture.at([0.0, 0.0, x.min(3.0)]), "{degrees}° at {x} m");
        }
    }
}

#[test]
fn grazing_light_leaves_no_acne_on_a_floor() {
    let camera = camera([0.0, 2.0, 6.0], [0.0, 0.0, -2.0]);
    let mut rig = Rig::new([96, 64], "");
    for light in each_kind([-10.0, 10.0 * 5f64.to_radians().tan(), -3.0], 40.0) {
        let mut stage = Stage::with_floor(300.0);
        stage.light(light);
        let traced = oracle::trace(&stage, &camera, rig.viewport.size());
        for (filter, resolution) in FILTERS.into_iter().flat_map(|filter| [0.05, 0.3, 1.0, 4.0].map(|r| (filter, r))) {
            let changes = format!("{filter} shadows.resolution={resolution} sun.resolution={resolution}");
            rig.set(&changes);
            rig.settled(&mut stage, &camera).assert_near(&traced, 0, &format!("{:?} {changes}", light.kind));
        }
    }
}

#[test]
fn grazing_light_leaves_no_acne_however_a_plane_lies_on_the_texels() {
    let mut rig = Rig::new([64, 64], &usual_resolution());
    for (degrees, light) in (0..6).flat_map(|step| each_kind([0.0, 0.0, -6.0], 20.0).map(|light| (15 * step, light))) {
        let mut stage = Stage::empty();
        let turn = DQuat::from_rotation_z(f64::from(degrees).to_radians()) * DQuat::from_rotation_x(-5f64.to_radians());
        stage.put(stage.quad, stage.grey, DAffine3::from_quat(turn) * placed([0.0; 3], [8.0; 3]));
        stage.light(light);
        let camera = Camera::look_at(turn * DVec3::new(0.0, 3.0, 0.5), DVec3::ZERO);
        let traced = oracle::trace(&stage, &camera, rig.viewport.size());
        rig.settled(&mut stage, &camera).assert_near(&traced, 0, &format!("{:?} at {degrees}°", light.kind));
    }
}

#[test]
fn under_the_defaults_a_simplified_mesh_is_not_blotched_by_its_finer_shadow() {
    let mut rig = Rig::new([160, 120], &usual_resolution());
    for light in each_kind([-4.0, 3.0, 3.0], 12.0) {
        let mut stage = Stage::empty();
        stage.ball([0.0; 3], 1.0);
        stage.light(light);
        for distance in [4.0, 8.0, 16.0] {
            let camera = camera([0.0, 0.5, distance], [0.0; 3]);
            rig.set("shadows.enable=false");
            let unshadowed = rig.settled(&mut stage, &camera);
            rig.set("shadows.enable=true shadows.filter=soft");
            rig.settled(&mut stage, &camera).assert_near(
                &unshadowed,
                1,
                &format!("{:?} from {distance} m", light.kind),
            );
        }
    }
}

#[test]
fn a_ball_does_not_shadow_its_own_lit_side() {
    let camera = camera([0.0, 0.5, 3.0], [0.0; 3]);
    let mut rig = Rig::new([96, 96], "");
    for light in each_kind([-5.0, 0.5, 1.0], 20.0) {
        let mut stage = Stage::empty();
        stage.ball([0.0; 3], 1.0);
        stage.light(light);
        rig.set("shadows.enable=false");
        let unshadowed = rig.settled(&mut stage, &camera);
        for (filter, resolution) in FILTERS.into_iter().flat_map(|filter| [0.25, 1.0, 4.0].map(|r| (filter, r))) {
            let changes =
                format!("shadows.enable=true {filter} shadows.resolution={resolution} sun.resolution={resolution}");
            rig.set(&changes);
            rig.settled(&mut stage, &camera).assert_near(&unshadowed, 2, &format!("{:?} {changes}", light.kind));
        }
    }
}

#[test]
fn a_small_cubes_shadow_touches_it_whatever_the_range() {
    let camera = camera([0.1, 3.0, 0.5], [0.1, 0.0, 0.0]);
    let mut rig = Rig::new([256, 256], &usual_resolution());
    for light in [10.0, 1000.0].into_iter().flat_map(|range| each_kind([-4.0, 3.0, 0.0], range)) {
        let mut stage = Stage::with_floor(20.0);
        stage.block([0.0, 0.05, 0.0], [0.1; 3]);
        stage.light(light);
        let picture = rig.settled(&mut stage, &camera);
        // The cube ends at 5 cm and its shadow at 18 cm. A pixel is 1 cm.
        for x in [0.065, 0.09, 0.12] {
            let share = picture.at([x, 0.0, 0.0]) / picture.at([x, 0.0, 0.3]);
            let message = format!("{:?}, range {:?}: {share} of the light reaches {x} m", light.kind, light.range);
            picture.check(share < 0.1, &picture, &message);
        }
    }
}

/// For each filter and kind of light, the share of the light that leaves a room with 5 cm walls, and its tiles' size.
fn leaks(changes: &str) -> Vec<(f32, u32)> {
    let mut rig = Rig::new([128, 96], changes);
    let (position, camera) = ([1.8, 1.5, 1.0], camera([7.0, 3.0, 5.0], [0.0, 0.5, 0.0]));
    let spot = Light { range: Some(10.0), ..Light::spot(position.into(), Vec3::new(1.0, -1.0, 0.0), 100.0, 0.8) };
    let leak = |(filter, light)| {
        let mut stage = Stage::with_floor(30.0);
        stage.room([0.0, 1.95, 0.0], 4.0, 0.05);
        let id = stage.light(light);
        rig.set(filter);
        let picture = rig.settled(&mut stage, &camera);
        (
            picture.mean() / oracle::trace_unshadowed(&stage, &camera, rig.viewport.size()).mean(),
            tile_size(&mut rig, id),
        )
    };
    FILTERS.into_iter().flat_map(|filter| [(filter, lamp(position, 10.0)), (filter, spot)]).map(leak).collect()
}

#[test]
fn no_light_leaves_a_closed_room_even_at_the_foot_of_its_walls() {
    // The tiles that a picture 768 pixels high gets.
    let leaks = leaks("shadows.resolution=8");
    assert!(leaks.iter().all(|&(share, _)| share < 1e-4), "{leaks:?}");
}

/// A texel that spans the foot of a wall holds the floor inside, which cannot shade the same floor outside.
#[test]
fn with_texels_far_wider_than_its_walls_a_room_leaks_only_a_fringe() {
    let leaks = leaks(SMALLEST_TILES);
    assert!(leaks.iter().all(|&(share, size)| share < 0.15 && size == 16), "{leaks:?}");
}
