//! Light in physical units, from any number of lights.

use std::f32::consts::PI;

use lamplighter::Settings;
use lamplighter::glam::{DVec3, Vec3};
use lamplighter::scene::{Light, LightKind, Material};

use crate::fixture::*;
use crate::oracle;

/// The luminance for each lux of a grey floor that is lit and seen from straight above.
///
/// Fresnel's 4% is reflected by a fully rough lobe, for which D = 1/π and V = 1/4. The rest is diffuse.
const LUMINANCE_PER_LUX: f32 = (0.96 * ALBEDO + 0.04 / 4.0) / PI;

#[test]
fn a_lit_plane_has_the_analytic_luminance() {
    let above = DVec3::new(0.0, 2.0, 0.0);
    let cases = [
        (Light::point(above, 100.0), 25.0),
        (lamp(above.into(), 4.0), 25.0 * (1.0 - 0.5f32.powi(4))),
        (Light::spot(above, Vec3::NEG_Y, 100.0, 0.5), 25.0),
        (Light::sun(Vec3::NEG_Y, 0.01), 0.01),
        (Light::sun(Vec3::NEG_Y, 683_000.0), 683_000.0),
    ];
    for profile in PROFILES {
        let mut rig = Rig::new([33, 33], profile);
        for (light, lux) in cases {
            let mut stage = Stage::with_floor(10.0);
            stage.light(light);
            let ratio = rig.settled(&mut stage, &overhead(0.0, 0.0, 4.0)).at([0.0; 3]) / (lux * LUMINANCE_PER_LUX);
            assert!((ratio - 1.0).abs() < 0.01, "{profile}, {:?} at {lux} lux: {ratio}", light.kind);
        }
    }
}

#[test]
fn metals_and_dielectrics_follow_the_gltf_brdf() {
    let mut stage = Stage::with_floor(20.0);
    for (row, metallic) in [(-1.2, 0.0), (0.0, 0.5), (1.2, 1.0)] {
        for (column, roughness) in [(-1.2, 0.35), (0.0, 0.6), (1.2, 1.0)] {
            let paint = stage.paint(Material { metallic, roughness, ..Material::matte(Vec3::new(0.9, 0.6, 0.3)) });
            stage.put(stage.sphere, paint, placed([column, 0.5, row], [1.0; 3]));
        }
    }
    stage.light(Light { color: Vec3::new(0.4, 0.7, 1.0), ..lamp([3.0, 3.0, 1.0], 12.0) });
    stage.light(spot_down([-1.0, 3.0, 0.0], 8.0, 40.0));
    stage.light(sun([0.0, 0.4, -1.0]));
    let camera = camera([0.0, 3.5, 3.5], [0.0; 3]);
    let mut rig = Rig::new([160, 120], "shadows.enable=false lod.enable=false");
    let traced = oracle::trace_unshadowed(&stage, &camera, rig.viewport.size());
    rig.settled(&mut stage, &camera).assert_near(&traced, 1, "nine balls");
}

#[test]
fn thousands_of_lights_over_one_spot_add_up() {
    let camera = camera([0.0, 5.0, 5.0], [0.0; 3]);
    let mut rig = Rig::new([48, 32], "shadows.resolution=0.05");
    let mut lit_by = |count: u16| {
        let mut stage = Stage::with_floor(20.0);
        for _ in 0..count {
            stage.light(Light { intensity: 100.0 / f32::from(count), ..lamp([0.0, 2.0, 0.0], 5.0) });
        }
        (rig.settled(&mut stage, &camera), rig.counters().lights_visible)
    };
    let (one, _) = lit_by(1);
    for count in [31, 32, 300, 5000] {
        let (many, visible) = lit_by(count);
        many.assert_near(&one, 0, &format!("{count} lights"));
        assert!((many.mean() / one.mean() - 1.0).abs() < 0.003, "{count} lights");
        assert_eq!(visible, u64::from(count));
    }
}

#[test]
fn a_street_seen_end_on_loses_no_lamp() {
    let mut stage = Stage::with_floor(1000.0);
    for index in 0..400 {
        stage.light(lamp([f64::from(index % 2) * 4.0 - 2.0, 3.0, -f64::from(index)], 9.0));
    }
    let camera = camera([0.0, 1.7, 5.0], [0.0, 1.0, -20.0]);
    let mut rig = Rig::new([96, 64], "shadows.enable=false");
    let traced = oracle::trace_unshadowed(&stage, &camera, rig.viewport.size());
    rig.settled(&mut stage, &camera).assert_near(&traced, 0, "400 lamps");
}

#[test]
fn a_light_without_range_falls_off_by_inverse_square_and_casts_as_well() {
    let mut rig = Rig::new([160, 120], "");
    for light in [lamp([0.0, 2.5, -1.5], 1.0), spot_down([0.0, 2.5, -1.5], 1.0, 60.0)] {
        let (mut stage, camera) = Stage::still_life();
        stage.light(Light { range: None, ..light });
        let what = format!("{:?}", light.kind);
        oracle::assert_shadows(&rig.settled(&mut stage, &camera), &stage, &camera, 2, &what);
    }
}

#[test]
fn a_light_without_range_ends_with_no_visible_edge() {
    let mut stage = Stage::with_floor(200.0);
    stage.light(Light::point(DVec3::new(0.0, 10.0, 0.0), 200.0));
    let mut rig = Rig::new([201, 1], "");
    let cutoff = rig.renderer().settings().lights.cutoff * LUMINANCE_PER_LUX;
    let levels: Vec<_> = rig.settled(&mut stage, &overhead(0.0, 0.0, 0.5)).levels().collect();
    let last_lit = levels.iter().rposition(|&level| level > 0.0).unwrap();
    assert!((180..200).contains(&last_lit), "200 cd gives 0.1 lux at 45 m, but ends at pixel {last_lit}");
    assert!(levels[last_lit] < 0.02 * cutoff);
}

#[test]
fn a_dim_light_without_range_still_lights_its_scene() {
    let mut stage = Stage::with_floor(20.0);
    stage.light(Light::point(DVec3::new(0.0, 5.0, 0.0), 1.0));
    let below = Rig::new([33, 33], "").settled(&mut stage, &overhead(0.0, 0.0, 1.0)).at([0.0; 3]);
    assert!((below / (LUMINANCE_PER_LUX / 25.0) - 1.0).abs() < 0.02, "{below} cd/m²");
}

#[test]
fn a_thousand_lights_without_range_cost_only_those_that_reach() {
    let mut stage = Stage::with_floor(400.0);
    for index in 0..1000 {
        let position = DVec3::new(f64::from(index % 32) * 10.0 - 160.0, 2.0, f64::from(index / 32) * 10.0 - 160.0);
        let kind = if index % 2 == 0 { LightKind::Point } else { LightKind::Spot { inner: 0.0, outer: 1.0 } };
        stage.light(Light { kind, ..Light::spot(position, Vec3::NEG_Y, 5.0, 1.0) });
    }
    let mut rig = Rig::new([64, 64], "lights.cutoff=0.4");
    assert!(rig.settled(&mut stage, &overhead(0.0, 0.0, 10.0)).at([0.0; 3]) > LUMINANCE_PER_LUX);
    // Each reaches 10 m.
    assert!((1..=16).contains(&rig.counters().lights_visible), "{:?}", rig.counters());
}

#[test]
fn mirrors_close_lights_and_specks_leave_no_black_block_and_no_flash() {
    let mut stage = Stage::with_floor(30.0);
    stage.block([0.0, 2.0, -2.1], [30.0, 4.0, 0.2]);
    stage.light(lamp([-1.0, 3.0, 1.0], 12.0));
    stage.light(Light { intensity: 100_000.0, ..lamp([1.5, 1.5, -1.99], 0.5) });
    let mirror = stage.paint(Material { metallic: 1.0, roughness: 0.0, ..Material::matte(Vec3::ONE) });
    stage.put(stage.sphere, mirror, placed([-1.0, 0.6, 0.0], [1.2; 3]));
    // A pixel is 4 cm there.
    let speck = stage.paint(Material { emission: Vec3::splat(1e7), ..Material::matte(Vec3::ONE) });
    stage.put(stage.cube, speck, placed([0.5, 0.5, 0.0], [0.02; 3]));

    let mut rig = Rig::with_settings([128, 96], Settings::default());
    let view = |frame: u32| camera([0.011 * f64::from(frame), 1.5, 4.0], [0.011 * f64::from(frame), 1.0, -2.0]);
    rig.at_rest(&mut stage, &view(0));
    let pictures: Vec<_> = (0..12)
        .map(|frame| {
            // This asserts that every pixel is finite.
            rig.frame(&mut stage, &view(frame));
            rig.picture()
        })
        .collect();
    for (frame, [before, after]) in pictures.array_windows().enumerate() {
        let steps = || before.pixels().zip(after.pixels()).map(|(before, after)| before[1].abs_diff(after[1]));
        let (jumps, mean) =
            (steps().filter(|&step| step > 64).count(), steps().map(f32::from).sum::<f32>() / (128.0 * 96.0));
        assert!(
            jumps <= 12 && mean < 2.0,
            "frame {frame}: {jumps} pixels jump, and all move by {mean}: {:?}",
            save(after)
        );
    }
    let beside_the_light = rig.radiance(&view(11)).project([1.5, 1.5, -2.0]).as_uvec2();
    assert!(pictures[11][(beside_the_light.x, beside_the_light.y)][1] > 240);
}

#[test]
fn lights_as_exporters_write_them_shine_as_the_specification_says() {
    let (mut rig, spot) = (Rig::new([128, 96], ""), spot_down([0.0, 4.0, -1.0], 12.0, 45.0));
    let cone = |inner, outer| Light { kind: LightKind::Spot { inner, outer }, ..spot };
    let cases = [
        ("equal cones", cone(0.7, 0.7)),
        ("an empty spot", cone(0.0, PI / 4.0)),
        ("a needle", cone(0.0, 0.001)),
        ("no intensity", Light { intensity: 0.0, range: None, ..spot }),
        ("a vast range", Light { range: Some(1e30), ..spot }),
        ("at the eye", lamp(Stage::still_life().1.position.into(), 12.0)),
        ("inside a box", lamp([-1.0, 0.5, 0.0], 12.0)),
    ];
    for (name, light) in cases {
        let (mut stage, camera) = Stage::still_life();
        stage.light(lamp([2.0, 4.0, -1.0], 12.0));
        stage.light(light);
        rig.settled(&mut stage, &camera).assert_near(&oracle::trace(&stage, &camera, rig.viewport.size()), 2, name);
    }
}
