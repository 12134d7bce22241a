use glam::{UVec2, Vec2};
use half::f16;

use super::{Rig, grey, pixels, settings};
use crate::passes::bloom;

/// The glow of a square of brightness 10, measured in the picture's pixels.
struct Glow {
    energy: f32,
    centre: Vec2,
    mean_radius: f32,
}

/// `glowing_part` of 10.
const GLOWING: f32 = 9.0 * 9.0 / 10.0;

fn glow_of_square(rig: &mut Rig, size: UVec2, corner: UVec2, side: u32) -> Glow {
    let inside = |pixel: UVec2| pixel.cmpge(corner).all() && pixel.cmplt(corner + side).all();
    let (view, hdr) = rig.frame(size, |pixel| grey(if inside(pixel) { 10.0 } else { 0.0 }));
    let bloom = bloom::run(&mut rig.gpu, &view, &rig.white, &hdr);
    let texel_size = (bloom.uv_per_pixel * bloom.texture.size().as_vec2()).recip();
    let places = pixels(bloom.texture.size()).map(|texel| (texel.as_vec2() + 0.5) * texel_size);
    let energies =
        rig.read(&bloom.texture).into_iter().map(|[red, ..]: [f16; 4]| red.to_f32() * texel_size.element_product());
    let texels: Vec<(Vec2, f32)> = places.zip(energies).collect();
    let energy: f32 = texels.iter().map(|(_, energy)| energy).sum();
    let centre = texels.iter().map(|&(place, part)| place * part).sum::<Vec2>() / energy;
    let mean_radius = texels.iter().map(|(place, part)| place.distance(centre) * part).sum::<f32>() / energy;
    Glow { energy, centre, mean_radius }
}

#[test]
fn keeps_energy_and_place_at_even_and_odd_sizes() {
    let mut rig = Rig::new();
    for size in [UVec2::new(320, 180), UVec2::new(321, 181), UVec2::new(257, 193), UVec2::new(319, 179)] {
        let glow = glow_of_square(&mut rig, size, UVec2::new(140, 84), 8);
        assert!((glow.energy / (64.0 * GLOWING) - 1.0).abs() < 0.02, "{size}: {}", glow.energy);
        assert!(glow.centre.distance(Vec2::new(144.0, 88.0)) < 0.25, "{size}: {}", glow.centre);
    }
}

#[test]
fn is_as_wide_at_any_resolution() {
    let mut rig = Rig::new();
    let widths = [360, 540, 720, 1080].map(|rows| {
        glow_of_square(&mut rig, UVec2::splat(rows), UVec2::splat(rows / 2), rows / 90).mean_radius / rows as f32
    });
    assert!(widths.iter().all(|width| (width / widths[0] - 1.0).abs() < 0.1), "{widths:?}");
}

#[test]
fn leaves_dim_and_even_pictures_alone() {
    let (mut rig, size) = (Rig::new(), UVec2::new(65, 37));
    let [on, off] = ["true", "false"].map(|enable| settings(&[("bloom.enable", enable)]));
    let dim = |pixel: UVec2| grey(if pixel.x < 30 { 0.95 } else { 0.0 });
    assert_eq!(rig.picture(&on, size, dim), rig.picture(&off, size, dim));
    let [with, without] = [on, off].map(|settings| rig.picture(&settings, size, |_| grey(2.0)));
    assert!(with.iter().zip(without).all(|(with, without)| with.abs_diff_eq(without, 1.0)));
}

#[test]
fn one_wild_pixel_darkens_nothing_and_hardly_glows() {
    let (mut rig, size, wild) = (Rig::new(), UVec2::new(320, 180), UVec2::new(161, 90));
    let plain = rig.picture(&settings(&[]), size, |_| grey(0.18));
    for value in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -5.0, 65_000.0] {
        let picture = rig.picture(&settings(&[]), size, |pixel| grey(if pixel == wild { value } else { 0.18 }));
        for (pixel, (shown, plain)) in pixels(size).zip(picture.iter().zip(&plain)).filter(|(pixel, _)| *pixel != wild)
        {
            assert!(shown.x >= plain.x, "{value} darkens {pixel}");
            assert!(pixel.chebyshev_distance(wild) < 24 || shown.x <= plain.x + 2.0, "{value} reaches {pixel}");
        }
    }
}

#[test]
fn a_drifting_speck_does_not_flicker() {
    let mut rig = Rig::new();
    let glows: Vec<_> =
        (0..9).map(|step| glow_of_square(&mut rig, UVec2::new(320, 180), UVec2::new(150 + step, 88), 1)).collect();
    for glow in &glows {
        assert!((glow.energy / glows[0].energy - 1.0).abs() < 0.02);
        assert!((glow.mean_radius / glows[0].mean_radius - 1.0).abs() < 0.1);
    }
}
