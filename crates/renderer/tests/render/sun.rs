//! The cascades of directional lights.

use lamplighter::glam::{DVec3, Quat, Vec3};
use lamplighter::scene::{Camera, Light, Projection, ShadowTier};

use crate::fixture::*;
use crate::oracle;

/// Posts that grow with their distance, from 2 m to 500 m along -Z, so that each cascade has a shadow.
fn colonnade() -> (Stage, Camera) {
    let mut stage = Stage::with_floor(2000.0);
    for distance in (0..9).map(|step| 2.0 * 2f64.powi(step)) {
        stage.block([-0.3 * distance, 0.1 * distance, -distance], [0.08, 0.2, 0.3].map(|share| share * distance));
    }
    (stage, camera([0.0, 2.0, 2.0], [0.0, 0.0, -6.0]))
}

#[test]
fn cascades_agree_with_the_ray_tracer_from_near_to_far() {
    let (mut stage, camera) = colonnade();
    stage.light(sun([-1.0, 0.45, -0.1]));
    let mut rig = Rig::new([192, 144], "");
    for changes in ["", "shadows.filter=soft", "shadows.filter=hard sun.tight_fit=false"] {
        rig.set(changes);
        oracle::assert_shadows(&rig.settled(&mut stage, &camera), &stage, &camera, 3, changes);
    }
}

#[test]
fn in_a_small_atlas_a_sun_loses_detail_and_not_its_shadow() {
    let (mut stage, camera) = colonnade();
    stage.light(sun([-1.0, 0.45, -0.1]));
    let mut rig = Rig::new([96, 72], "");
    for (atlas_size, limit) in [(2048, 0.2), (1024, 0.95)] {
        rig.set(&format!("shadows.atlas_size={atlas_size}"));
        let error = oracle::shadow_error(&rig.settled(&mut stage, &camera), &stage, &camera);
        assert!(error < limit && rig.counters().lights_shadowed == 1, "{atlas_size}: {error}");
    }
}

#[test]
fn a_roof_over_everything_leaves_no_gap_between_cascades_or_pages() {
    let mut stage = Stage::with_floor(2000.0);
    stage.block([0.0, 300.0, 0.0], [4000.0, 1.0, 4000.0]);
    stage.light(sun([0.3, 1.0, 0.2]));
    let mut rig = Rig::new([192, 144], "shadows.filter=soft sun.resolution=1.5");
    for (yfov, heading) in [(0.1, 0.0), (0.9, 1.0), (0.9, 2.5), (2.4, 4.0f64)] {
        let mut camera = camera([0.0, 2.0, 0.0], [30.0 * heading.sin(), 0.0, 30.0 * heading.cos()]);
        camera.projection = Projection::Perspective { yfov, near: 0.1, far: None };
        let lit = rig.frame(&mut stage, &camera).levels().filter(|&level| level > 0.0).count();
        assert_eq!(lit, 0, "field of view {yfov}, heading {heading}");
        assert!(rig.counters().sun_shadow_triangles > 0);
    }
}

/// Where a shadow's edge crosses the floor near the origin, in metres along X, to a small part of a pixel.
fn edge(picture: &Radiance) -> f32 {
    const REACH: f64 = 0.4;
    let level = |x: f64| {
        let place = picture.project([x, 0.0, 0.0]) - 0.5;
        let (corner, share) = (place.floor().as_ivec2(), place - place.floor());
        let row = |y| {
            picture.get(corner.with_y(y)).x * (1.0 - share.x)
                + picture.get(corner.with_y(y) + lamplighter::glam::IVec2::X).x * share.x
        };
        row(corner.y) * (1.0 - share.y) + row(corner.y + 1) * share.y
    };
    let lit_share =
        (0..400).map(|step| level(REACH * ((f64::from(step) + 0.5) / 200.0 - 1.0))).sum::<f32>() / 400.0 / level(REACH);
    REACH as f32 * (1.0 - 2.0 * lit_share)
}

#[test]
fn a_fixed_edge_stays_put_when_the_camera_creeps_and_turns() {
    let mut stage = Stage::with_floor(2000.0);
    stage.block([-6.0, 3.0, 0.0], [6.0, 0.02, 20.0]);
    stage.light(sun([-1.0, 1.0, 0.3]));
    for fit in ["sun.tight_fit=true", "sun.tight_fit=false shadows.atlas_size=1024"] {
        // A texel is some 12 cm, or ten pixels, so a grid that followed the camera would move the edge by centimetres.
        let mut rig = Rig::new([128, 128], &format!("{fit} sun.resolution=0.05"));
        let start = camera([0.0, 1.5, 0.3], [0.0; 3]);
        let edges: Vec<_> = (0..24u8)
            .map(|frame| {
                let creep = if frame < 8 { 0.001 } else { 0.006 } * f64::from(frame);
                let turn = Quat::from_rotation_y(0.1 * f32::from(frame.saturating_sub(15)));
                let position = start.position + DVec3::new(creep, 0.0, creep / 2.0);
                edge(&rig.frame(&mut stage, &Camera { position, rotation: turn * start.rotation, ..start }))
            })
            .collect();
        assert!(edges[0].abs() < 0.2 && edges.iter().all(|edge| (edge - edges[0]).abs() < 0.003), "{fit}: {edges:?}");
    }
}

#[test]
fn a_zoom_keeps_every_frame_right() {
    let mut stage = Stage::with_floor(100.0);
    for x in -8..=8 {
        stage.block([f64::from(x), 0.75, -1.0], [0.45, 1.5, 0.1]);
    }
    stage.light(sun([0.2, 0.6, -1.0]));
    let mut rig = Rig::new([128, 96], "");
    for yfov in (0..10).map(|step| 0.9 * 0.85f32.powi(step)) {
        let projection = Projection::Perspective { yfov, near: 0.1, far: None };
        let camera = Camera { projection, ..camera([0.0, 3.0, 3.0], [0.0; 3]) };
        oracle::assert_shadows(&rig.frame(&mut stage, &camera), &stage, &camera, 2, &format!("field of view {yfov}"));
    }
}

#[test]
fn several_suns_and_local_lights_cast_together() {
    let (mut stage, camera) = Stage::still_life();
    for (towards, color) in [([1.0, 1.0, -1.0], Vec3::X), ([-1.0, 0.7, -0.5], Vec3::Y), ([0.0, 0.8, -1.0], Vec3::Z)] {
        stage.light(Light { color, ..sun(towards) });
    }
    stage.light(lamp([0.0, 3.0, 1.5], 8.0));
    stage.light(spot_down([-2.0, 3.0, 0.0], 8.0, 50.0));
    for profile in PROFILES {
        let mut rig = Rig::new([192, 128], profile);
        oracle::assert_shadows(&rig.at_rest(&mut stage, &camera), &stage, &camera, 2, profile);
        assert_eq!(rig.counters().lights_shadowed, 5);
    }
}

#[test]
fn a_moving_sun_and_a_moving_caster_are_right_in_every_frame() {
    let (mut stage, camera) = Stage::still_life();
    let (light, mover) = (stage.light(sun([1.0, 1.0, -1.0])), stage.block([0.0, 0.5, 1.5], [0.5; 3]));
    let mut rig = Rig::new([128, 96], "");
    for frame in 0..8u8 {
        if frame < 5 {
            stage.edit_light(light, |light| *light = sun([1.0 - 0.4 * f32::from(frame), 1.0, -1.0])).unwrap();
        }
        stage.move_to(mover, [0.3 * f64::from(frame) - 1.0, 0.5, 1.5]);
        oracle::assert_shadows(&rig.frame(&mut stage, &camera), &stage, &camera, 2, &format!("frame {frame}"));
        // The first frame of rest draws the pages that are kept.
        assert_eq!(rig.counters().shadow_texels_drawn > 0, frame <= 5, "a sun that stands still is cached");
    }
}

#[test]
fn a_camera_that_turns_back_or_creeps_finds_its_pages_cached() {
    let (mut stage, start) = colonnade();
    stage.light(sun([-1.0, 0.45, -0.1]));
    let mut rig = Rig::new([128, 96], "");
    let mut views = |camera: Camera| {
        rig.step(&mut stage, &camera, DT);
        rig.counters().shadow_views_drawn
    };
    let first = views(start);
    views(Camera { rotation: Quat::from_rotation_y(0.5) * start.rotation, ..start });
    assert!(first > 4 && views(start) == 0);
    assert!(views(Camera { position: start.position + DVec3::splat(0.02), ..start }) <= 1);
}

#[test]
fn distance_tiers_go_by_size_unless_the_caster_names_one() {
    let mut rig = Rig::new([64, 64], "sun.tiers=distance");
    let cases = [
        (1.5, None, [true, false, false]),
        (8.0, None, [true, true, false]),
        (60.0, None, [true, true, true]),
        (1.5, Some(ShadowTier::Landmark), [true, true, true]),
        (60.0, Some(ShadowTier::Detail), [true, false, false]),
    ];
    for (side, tier, expected) in cases {
        let mut stage = Stage::with_floor(400.0);
        let slab = stage.block([0.0, 200.0, 0.0], [side, 0.1, side]);
        stage.edit_instance(slab, |slab| slab.shadow_tier = tier).unwrap();
        stage.light(sun([0.0, 1.0, 0.0]));
        let is_shadowed = [7.0, 35.0, 120.0].map(|distance| {
            let projection = Projection::Perspective { yfov: 0.2, near: 0.1, far: None };
            let camera = Camera { projection, ..camera([0.0, distance, 1.0], [0.0; 3]) };
            rig.settled(&mut stage, &camera).at([0.0; 3]) < 0.1
        });
        assert_eq!(is_shadowed, expected, "{side} m, {tier:?}");
    }
}

#[test]
fn size_tiers_spare_the_triangles_of_shadows_too_small_to_see() {
    let (mut stage, camera) = colonnade();
    stage.light(sun([-1.0, 0.45, -0.1]));
    for index in 0..400 {
        stage.ball([f64::from(index % 20) - 10.0, 0.03, -3.0 * f64::from(index / 20)], 0.03);
    }
    let mut rig = Rig::new([128, 96], &usual_resolution());
    let (tiered, triangles) = (rig.settled(&mut stage, &camera), rig.counters().sun_shadow_triangles);
    rig.set("sun.tiers=off");
    tiered.assert_near(&rig.settled(&mut stage, &camera), 1, "tiers by size");
    assert!(20 * triangles < rig.counters().sun_shadow_triangles, "{triangles} against {:?}", rig.counters());
}
