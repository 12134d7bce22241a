//! Exposure, set and metered.

use lamplighter::glam::{DVec3, Vec3};
use lamplighter::image::RgbaImage;
use lamplighter::scene::{Light, Material};

use crate::fixture::*;

const SIZE: [u32; 2] = [96, 64];
const AUTO: &str = "exposure=auto environment=auto";

/// The mean of the green channel, from 0 to 255.
fn brightness(picture: &RgbaImage) -> f32 {
    picture.pixels().map(|pixel| f32::from(pixel[1])).sum::<f32>() / (picture.width() * picture.height()) as f32
}

fn still_life_under(light: Light) -> RgbaImage {
    let ((mut stage, camera), mut rig) = (Stage::still_life(), Rig::new(SIZE, AUTO));
    stage.light(light);
    rig.settled(&mut stage, &camera);
    rig.picture()
}

fn sun_of(lux: f32) -> Light {
    Light { intensity: lux, ..sun([1.0, 2.0, 1.0]) }
}

#[test]
fn a_set_ev100_saturates_at_the_standard_luminance() {
    for ev100 in [-4, 2, 15] {
        let mut stage = Stage::empty();
        let emission = Vec3::splat(0.18 * 1.2 * 2_f32.powi(ev100));
        let grey_card = stage.paint(Material { emission, ..Material::matte(Vec3::ZERO) });
        stage.put(stage.quad, grey_card, placed([0.0; 3], [9.0; 3]));
        let mut rig = Rig::new(SIZE, &format!("exposure={ev100} tonemap=none"));
        rig.settled(&mut stage, &overhead(0.0, 0.0, 4.0));
        let shown = brightness(&rig.picture());
        assert!((shown - 117.6).abs() < 1.0, "EV100 {ev100} shows middle grey as {shown}");
    }
}

#[test]
fn one_lux_and_683_000_give_the_same_well_exposed_picture() {
    let [dim, blazing] = [1.0, 683_000.0].map(|lux| still_life_under(sun_of(lux)));
    assert!((110.0..200.0).contains(&brightness(&dim)), "{}", brightness(&dim));
    let steps = dim.iter().zip(blazing.iter()).map(|(dim, &blazing)| dim.abs_diff(blazing)).max();
    assert!(steps <= Some(2), "they differ by {steps:?} of 255");
}

#[test]
fn lamplight_looks_like_night_whatever_its_strength() {
    let day = brightness(&still_life_under(sun_of(100.0)));
    for candela in [1.0, 50_000.0] {
        let night =
            brightness(&still_life_under(Light { intensity: candela, ..spot_down([0.0, 4.0, 0.0], 12.0, 40.0) }));
        assert!((0.2..0.6).contains(&(night / day)), "{night} under {candela} cd, and {day} by day");
    }
}

#[test]
fn a_sequence_eases_through_a_sudden_change_and_each_frame_stands_alone() {
    let mut stage = Stage::with_floor(60.0);
    stage.light(Light { cast_shadows: false, ..sun_of(1000.0) });
    let screen = stage.paint(Material { emission: Vec3::splat(3000.0), ..Material::matte(Vec3::ZERO) });
    // A bright screen rushes in and fills the right half of the view, between two frames.
    let screen = stage.put(stage.quad, screen, placed([-50.0, 1.0, 0.0], [3.0, 1.0, 9.0]));
    stage.animate(screen, [51.5, 0.0, 0.0]);
    let floor_at = |rig: &mut Rig, stage: &mut Stage, time| {
        let (renderer, viewport) = rig.parts();
        renderer.draw_settled_at(stage, viewport, time, |_| overhead(0.0, 0.0, 4.0)).unwrap();
        rig.picture()
    };
    let mut rig = Rig::new(SIZE, AUTO);
    let frames: Vec<_> = (0..=8).map(|frame| floor_at(&mut rig, &mut stage, f64::from(frame) / 8.0)).collect();
    let floor: Vec<_> = frames.iter().map(|frame| i32::from(frame[(10, 32)][1])).collect();
    let fall = floor[0] - floor[8];
    assert!(fall > 60 && floor.windows(2).all(|pair| (0..fall / 5).contains(&(pair[0] - pair[1]))), "{floor:?}");
    assert!(floor_at(&mut Rig::new(SIZE, AUTO), &mut stage, 3.0 / 8.0) == frames[3]);
}

#[test]
fn real_time_exposure_adapts_gradually_to_what_a_settled_frame_has() {
    let mut stage = Stage::with_floor(60.0);
    let light = stage.light(Light::point(DVec3::Y * 5.0, 100.0));
    let (mut rig, camera) = (Rig::new(SIZE, AUTO), overhead(0.0, 0.0, 4.0));
    rig.step(&mut stage, &camera, DT);
    let before = brightness(&rig.picture());
    stage.edit_light(light, |light| light.intensity *= 8.0).unwrap();
    let mut after = |seconds| {
        rig.step(&mut stage, &camera, seconds);
        brightness(&rig.picture())
    };
    let levels = [DT, 0.25, 0.5, 4.0].map(&mut after);
    assert!(levels[0] > before + 50.0 && levels.is_sorted_by(|a, b| a > b), "{before}, then {levels:?}");
    rig.settled(&mut stage, &camera);
    assert!((levels[3] - brightness(&rig.picture())).abs() < 2.0 && (levels[3] - before).abs() < 2.0, "{levels:?}");
}
