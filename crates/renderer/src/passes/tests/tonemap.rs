use glam::{UVec2, Vec3, Vec4};

use super::{Rig, grey, settings};
use crate::settings::Settings;

fn curve(name: &str) -> Settings {
    settings(&[("tonemap", name), ("bloom.enable", "false")])
}

fn srgb_steps(linear: f32) -> f32 {
    255.0 * if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

#[test]
fn dither_carries_levels_between_steps() {
    let mut rig = Rig::new();
    for level in [0.0, 0.001, 0.02, 0.18, 0.5, 1.0] {
        let picture = rig.picture(&curve("none"), UVec2::splat(32), |_| grey(level));
        let mean = picture.iter().sum::<Vec4>().x / picture.len() as f32;
        assert!((mean - srgb_steps(level)).abs() < 0.1, "{level}: {mean}");
        assert!(picture.iter().all(|pixel| (pixel.x - srgb_steps(level)).abs() < 1.0));
    }
}

#[test]
fn every_curve_rises_from_black_to_white_and_keeps_grey_grey() {
    let mut rig = Rig::new();
    for name in ["agx", "neutral", "aces", "none"] {
        // Half a stop a pixel, with middle grey at 30.
        let ramp =
            rig.picture(&curve(name), UVec2::new(60, 1), |pixel| grey(0.18 * (pixel.x as f32 / 2.0 - 15.0).exp2()));
        assert!(ramp[0].x == 0.0 && ramp[59].x >= 254.0, "{name}: {} to {}", ramp[0], ramp[59]);
        assert!((100.0..=130.0).contains(&ramp[30].x), "{name}: middle grey is {}", ramp[30]);
        assert!(ramp.windows(2).all(|pair| pair[1].x >= pair[0].x - 1.0), "{name}");
        assert!(
            ramp.iter().all(|pixel| pixel.truncate().max_element() - pixel.truncate().min_element() <= 1.0),
            "{name}"
        );
    }
}

#[test]
fn neutral_shows_a_base_colour_under_white_light_as_authored() {
    let base = Vec3::new(0.7, 0.3, 0.1);
    let shown = Rig::new().picture(&curve("neutral"), UVec2::ONE, |_| (base + 0.04).extend(1.0))[0];
    assert!(shown.truncate().abs_diff_eq(base.map(srgb_steps), 1.0), "{shown}");
}

#[test]
fn agx_fades_a_bright_primary_to_white() {
    let shown = Rig::new().picture(&curve("agx"), UVec2::ONE, |_| Vec4::new(500.0, 0.0, 0.0, 1.0))[0];
    assert!(shown.min_element() > 240.0, "{shown}");
}

#[test]
fn a_transparent_picture_has_straight_alpha() {
    let settings = settings(&[("tonemap", "none"), ("background", "transparent")]);
    let picture = Rig::new().picture(&settings, UVec2::new(3, 1), |pixel| grey(0.2) * (pixel.x as f32 / 2.0));
    assert_eq!(picture[0], Vec4::ZERO);
    assert!(picture[1].abs_diff_eq(Vec3::splat(srgb_steps(0.2)).extend(127.5), 1.0), "{}", picture[1]);
    assert!(picture[2].abs_diff_eq(Vec3::splat(srgb_steps(0.2)).extend(255.0), 1.0), "{}", picture[2]);
}

#[test]
fn fringes_put_red_outside_and_blue_inside() {
    let settings = settings(&[("tonemap", "none"), ("bloom.enable", "false"), ("chromatic_aberration", "1")]);
    // 100 pixels from the centre, 2% is two pixels.
    let row = Rig::new().picture(&settings, UVec2::new(241, 1), |pixel| grey(f32::from([120, 220].contains(&pixel.x))));
    assert_eq!(row[120], Vec4::splat(255.0));
    let brightest = |channel: usize| (200..241).max_by(|&a, &b| row[a][channel].total_cmp(&row[b][channel]));
    assert_eq!([0, 1, 2].map(brightest), [Some(222), Some(220), Some(218)]);
}
