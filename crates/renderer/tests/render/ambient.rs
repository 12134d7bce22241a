//! The environment's light, its occlusion, the sky, haze and the transparent background.

use std::assert_matches;
use std::f32::consts::PI;

use lamplighter::glam::{IVec2, Vec2, Vec3};
use lamplighter::image::Rgb32FImage;
use lamplighter::scene::{Light, Material};
use lamplighter::settings::Environment;
use lamplighter::{Error, Settings};

use crate::fixture::*;

const SIZE: [u32; 2] = [128, 96];

/// A rig whose environment is a file of this kind, painted in cd/m² by a function of UV.
fn under_panorama(extension: &str, changes: &str, radiance: impl Fn(Vec2) -> Vec3) -> (Rig, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("panorama").with_extension(extension);
    let texel = |x, y| radiance((Vec2::new(x as f32, y as f32) + 0.5) / Vec2::new(64.0, 32.0)).to_array().into();
    Rgb32FImage::from_fn(64, 32, texel).save(&path).unwrap();
    (Rig::with_settings(SIZE, Settings { environment: Environment::File(path), ..settings(changes) }), folder)
}

fn white_ball(stage: &mut Stage, center: [f64; 3], metallic: f32, roughness: f32) {
    let paint = stage.paint(Material { metallic, roughness, ..Material::matte(Vec3::ONE) });
    stage.put(stage.sphere, paint, placed(center, [1.0; 3]));
}

#[test]
fn a_white_furnace_stays_white() {
    let mut stage = Stage::empty();
    for (y, metallic) in [(-0.6, 0.0), (0.6, 1.0)] {
        for (x, roughness) in [(-1.2, 0.0), (0.0, 0.5), (1.2, 1.0)] {
            white_ball(&mut stage, [x, y, 0.0], metallic, roughness);
        }
    }
    for (extension, luminance) in [("hdr", 4.0), ("exr", 100_000.0)] {
        let (mut rig, _file) = under_panorama(extension, "exposure=10", |_| Vec3::splat(luminance));
        let picture = rig.settled(&mut stage, &camera([0.0, 0.0, 3.5], [0.0; 3]));
        let worst = picture.levels().map(|level| (level / luminance - 1.0).abs()).fold(0.0, f32::max);
        assert!(rig.counters().triangles > 1000 && worst < 0.02, "{extension}: off by {worst}");
    }
}

#[test]
fn a_matte_ball_takes_the_share_of_the_sky_that_it_faces() {
    let mut stage = Stage::empty();
    white_ball(&mut stage, [0.0; 3], 0.0, 1.0);
    let (mut rig, _file) = under_panorama("exr", "", |uv| Vec3::splat(f32::from(uv.y < 0.5)));
    let picture = rig.settled(&mut stage, &camera([0.0, 0.0, 1.5], [0.0; 3]));
    for up in [-0.7, 0.0, 0.7_f64] {
        let shown = picture.at([0.0, up / 2.0, (1.0 - up * up).sqrt() / 2.0]);
        assert!((f64::from(shown) - (1.0 + up) / 2.0).abs() < 0.02, "{shown} where the normal rises by {up}");
    }
}

#[test]
fn a_panorama_faces_minus_z_and_a_mirror_shows_what_is_behind() {
    let mut stage = Stage::empty();
    white_ball(&mut stage, [0.0; 3], 1.0, 0.0);
    let quarters = [(Vec3::Z, Vec3::X), (Vec3::NEG_X, Vec3::Y), (Vec3::NEG_Z, Vec3::Z), (Vec3::X, Vec3::ONE)];
    let (mut rig, _file) = under_panorama("exr", "", |uv| quarters[(4.0 * uv.x).round() as usize % 4].1);
    for (index, (ahead, color)) in quarters.into_iter().enumerate() {
        let picture = rig.settled(&mut stage, &camera((-3.0 * ahead).as_dvec3().into(), [0.0; 3]));
        let (backdrop, mirrored) = (picture.get(IVec2::new(25, 48)), picture.color_at([0.0; 3]));
        assert!(backdrop.abs_diff_eq(color, 0.02), "{backdrop} towards {ahead}");
        assert!(mirrored.abs_diff_eq(quarters[(index + 2) % 4].1, 0.03), "{mirrored} away from {ahead}");
    }
}

#[test]
fn a_panorama_of_any_brightness_suits_the_scenes_own_sun() {
    let (mut stage, camera) = Stage::still_life();
    stage.light(Light { intensity: 100_000.0, ..sun([0.0, 1.0, -1.0]) });
    for luminance in [0.5, 1e6] {
        let (mut rig, _file) = under_panorama("exr", "exposure=15", |_| Vec3::splat(luminance));
        let picture = rig.settled(&mut stage, &camera);
        let shade = picture.at([-1.0, 0.0, 1.1]) / picture.at([-1.0, 0.0, 2.2]);
        assert!((0.15..0.45).contains(&shade), "the shade has {shade} of the light under {luminance}");
    }
}

#[test]
fn a_file_that_is_no_panorama_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    Rgb32FImage::new(8, 8).save(folder.path().join("square.exr")).unwrap();
    std::fs::write(folder.path().join("cut.hdr"), "#?RADIANCE\n").unwrap();
    let mut rig = Rig::new(SIZE, "");
    for name in ["square.exr", "cut.hdr", "missing.hdr"] {
        let environment = Environment::File(folder.path().join(name));
        let refusal = rig.renderer().set_settings(Settings { environment, ..settings("") });
        assert_matches!(&refusal, Err(Error::Settings(message)) if message.contains(name));
        assert_eq!(rig.renderer().settings().environment, Environment::None);
    }
}

#[test]
fn the_sky_follows_the_sun_and_lights_the_shade() {
    let mut stage = Stage::with_floor(4.0);
    stage.block([0.0, 0.5, 0.0], [1.0; 3]);
    let light = stage.light(sun([1.0, 0.5, 0.0]));
    let mut rig = Rig::new(SIZE, "environment=auto");
    let [towards, away] = [1.0, -1.0].map(|side| {
        stage.edit_light(light, |light| *light = sun([side as f32, 0.5, 0.0])).unwrap();
        let mut look = |target| rig.settled(&mut stage, &camera([0.0, 3.0, 0.0], target));
        let overhead: Vec3 = look([0.0, 9.0, 0.1]).pixels.pixels().map(|pixel| Vec3::from_slice(&pixel.0)).sum();
        assert!(overhead.z > 1.2 * overhead.x, "{overhead} is not blue");
        let floor = look([0.0, 0.0, 0.01]);
        let shade = floor.at([-side * 1.2, 0.0, 0.0]) / floor.at([side * 1.2, 0.0, 0.0]);
        assert!((0.15..0.55).contains(&shade), "the shade has {shade} of the light");
        look([1.0, 3.6, 0.0]).mean()
    });
    assert!(towards > 1.2 * away, "the sky shows {towards} with the sun ahead and {away} with it behind");
}

#[test]
fn a_scene_with_no_light_is_lit_by_a_grey_studio() {
    let (mut stage, camera) = Stage::still_life();
    let picture = Rig::new(SIZE, "environment=auto").settled(&mut stage, &camera);
    let (top, front) = (picture.color_at([-1.0, 1.0, 0.0]), picture.color_at([-1.0, 0.5, 0.5]));
    assert!(front.x > 0.2 && top.x > 1.1 * front.x, "{top} on top and {front} in front");
    assert!(top.max_element() < 1.01 * top.min_element(), "{top} is not grey");
}

#[test]
fn haze_hides_half_of_what_is_a_kilometre_away() {
    let mut stage = Stage::empty();
    stage.block([0.0, 0.0, -1000.5], [200.0, 200.0, 1.0]);
    stage.light(sun([0.0, 1.0, -1.0]));
    let camera = camera([0.0; 3], [0.0, 0.0, -1.0]);
    let [clear, hazy, hidden] = ["0", "1", "1000"].map(|haze| {
        let mut rig = Rig::new(SIZE, &format!("environment=auto ambient.haze={haze}"));
        rig.settled(&mut stage, &camera).at([0.0, 0.0, -1000.0])
    });
    let share = (hazy - clear) / (hidden - clear);
    assert!((share - 0.5).abs() < 0.02, "{share}");
}

#[test]
fn a_transparent_background_puts_coverage_in_alpha() {
    let mut stage = Stage::empty();
    stage.ball([0.0; 3], 1.0);
    let mut rig = Rig::new(SIZE, "environment=auto background=transparent aa=taa lod.enable=false");
    rig.settled(&mut stage, &overhead(0.0, 0.0, 4.0));
    let alphas: Vec<u8> = rig.picture().pixels().map(|pixel| pixel[3]).collect();
    let area = alphas.iter().map(|&alpha| f32::from(alpha) / 255.0).sum::<f32>();
    assert!((area / (PI * 24.0 * 24.0) - 1.0).abs() < 0.01, "{area} pixels are covered");
    assert!(alphas.iter().filter(|alpha| (1..255).contains(*alpha)).count() > 100, "the rim is not soft");
}

/// Under even light, a dark floor with a wall along z = -1, and a ball that floats 3 m up.
fn corner_and_ball() -> Stage {
    let mut stage = Stage::empty();
    let dark = stage.paint(Material::matte(Vec3::splat(0.05)));
    stage.put(stage.quad, dark, placed([0.0; 3], [40.0, 1.0, 40.0]));
    stage.put(stage.cube, dark, placed([0.0, 3.0, -1.5], [40.0, 6.0, 1.0]));
    stage.ball([0.0, 3.0, 4.0], 0.25);
    stage
}

#[test]
fn ssao_darkens_a_crease_and_leaves_no_mark_on_a_floor_or_round_a_floating_ball() {
    let (mut stage, camera) = (corner_and_ball(), camera([0.0, 5.0, 6.0], [0.0, 0.0, 1.0]));
    let (mut rig, _file) = under_panorama("exr", "", |_| Vec3::ONE);
    let open = rig.settled(&mut stage, &camera);
    rig.set("ssao.enable=true");
    let occluded = rig.settled(&mut stage, &camera);
    let kept: Vec<f32> = occluded.levels().zip(open.levels()).map(|(occluded, open)| occluded / open).collect();
    let row = |z| &kept[open.project([0.0, 0.0, z]).y as usize * SIZE[0] as usize..];

    // Right in the crease, the wall hides half of the sky.
    let crease = row(-0.9)[..SIZE[0] as usize].iter().sum::<f32>() / SIZE[0] as f32;
    assert!((0.45..0.8).contains(&crease), "the crease keeps {crease}");
    let darkest = row(0.3).iter().copied().fold(1.0, f32::min);
    assert!(darkest > 0.97, "the open floor keeps {darkest}");
}

#[test]
fn ssao_takes_nothing_from_direct_light() {
    let (mut stage, camera) = (corner_and_ball(), camera([0.0, 5.0, 6.0], [0.0, 0.0, 1.0]));
    stage.light(sun([0.0, 1.0, 1.0]));
    let [once, twice, direct] =
        ["ssao.enable=true", "ssao.enable=true ambient.scale=2", "ambient.scale=0"].map(|changes| {
            under_panorama("exr", changes, |_| Vec3::ONE).0.settled(&mut stage, &camera).at([2.0, 0.0, -0.9])
        });
    assert!(once > 1.05 * direct && ((2.0 * once - twice) / direct - 1.0).abs() < 0.01, "{once}, {twice}, {direct}");
}
