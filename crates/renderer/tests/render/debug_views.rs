//! The debug views, and significance's overlay.

use lamplighter::glam::{DVec3, Vec3};
use lamplighter::image::RgbaImage;
use lamplighter::scene::{Camera, Light, Material, Scene};

use crate::fixture::*;

const SIZE: [u32; 2] = [160, 120];

/// What a debug view shows at each of these points of the world, from 0 to 1.
fn shown<const N: usize>(changes: &str, scene: &mut Scene, camera: &Camera, points: [[f64; 3]; N]) -> [Vec3; N] {
    let mut rig = Rig::new(SIZE, changes);
    let (radiance, picture) = (rig.settled(scene, camera), rig.picture());
    points.map(|point| radiance.project(point).as_uvec2()).map(|pixel| color_of(&picture, pixel.x, pixel.y))
}

fn color_of(picture: &RgbaImage, x: u32, y: u32) -> Vec3 {
    Vec3::from_slice(&picture[(x, y)].0.map(f32::from)) / 255.0
}

/// Which of red, green, blue, yellow, magenta and cyan a shaded label is.
fn label(color: Vec3) -> usize {
    let strong = color.cmpgt(Vec3::splat(color.max_element() / 2.0)).bitmask();
    [0b001, 0b010, 0b100, 0b011, 0b101, 0b110].iter().position(|&channels| channels == strong).unwrap()
}

#[test]
fn each_channel_of_the_gbuffer_can_be_shown() {
    let mut stage = Stage::empty();
    let occlusion_texture = Some(stage.texture(1, |_, _| [51; 4]));
    // The preset's white is 4.8 cd/m², and sRGB encodes 0.214 as a half.
    let (emission, base) = (Vec3::new(0.0, 4.8, 4.8 * 0.214), Material::matte(Vec3::new(1.0, 0.214, 0.0)));
    let paint = stage.paint(Material { roughness: 0.3, metallic: 0.7, emission, occlusion_texture, ..base });
    stage.put(stage.quad, paint, placed([0.0, 10.0, 0.0], [2.0; 3]));
    let views = [
        ("base-color", Vec3::new(1.0, 0.5, 0.0)),
        ("normal", Vec3::new(0.5, 1.0, 0.5)),
        ("roughness", Vec3::splat(0.3)),
        ("metallic", Vec3::splat(0.7)),
        ("occlusion", Vec3::splat(0.2)),
        ("emission", Vec3::new(0.0, 1.0, 0.5)),
        ("depth", Vec3::splat(0.6)),
    ];
    for (view, expected) in views {
        let points = [[0.0; 3], [1.5, 0.0, 0.0]];
        let [surface, beside] = shown(&format!("debug_view={view}"), &mut stage, &overhead(0.0, 0.0, 4.0), points);
        assert!(surface.abs_diff_eq(expected, 0.01) && beside == Vec3::ZERO, "{view}: {surface} and {beside}");
    }
}

/// The colours of the counts 0, 1, 2 and 4.
const HEAT: [Vec3; 4] = [Vec3::ZERO, Vec3::new(0.1, 0.2, 0.8), Vec3::new(0.0, 0.8, 0.8), Vec3::new(0.0, 0.8, 0.0)];
const PILES: [([f64; 3], u32); 4] =
    [([-9.0, 0.0, 0.0], 0), ([-3.0, 0.0, 0.0], 1), ([3.0, 0.0, 0.0], 2), ([9.0, 0.0, 0.0], 4)];

fn assert_counts(view: &str, stage: &mut Stage) {
    let colors = shown(view, stage, &overhead(0.0, 0.0, 18.0), PILES.map(|(place, _)| place));
    assert!(colors.iter().zip(HEAT).all(|(color, heat)| color.abs_diff_eq(heat, 0.01)), "{colors:?}");
}

#[test]
fn the_lights_view_counts_the_lights_of_each_pixel() {
    let mut stage = Stage::with_floor(40.0);
    for ([x, ..], count) in PILES {
        (0..count).for_each(|_| _ = stage.light(lamp([x, 1.0, 0.0], 2.0)));
    }
    assert_counts("debug_view=lights", &mut stage);
}

#[test]
fn the_overdraw_view_counts_the_triangles_on_each_pixel() {
    let mut stage = Stage::empty();
    for ([x, ..], count) in PILES {
        (0..count).for_each(|y| _ = stage.put(stage.quad, stage.grey, placed([x, y.into(), 0.3], [3.0; 3])));
    }
    assert_counts("debug_view=overdraw cull.occlusion=false", &mut stage);
}

#[test]
fn the_lod_view_shows_a_coarser_level_further_off() {
    let mut stage = Stage::empty();
    let places = [[-0.5, 0.0, -1.5], [2.0, 0.0, -12.0]];
    places.into_iter().for_each(|place| _ = stage.ball(place, 0.5));
    let camera = camera([0.0; 3], [0.0, 0.0, -1.0]);
    let [near, far] = shown("debug_view=lod", &mut stage, &camera, places).map(label);
    assert!(near < far, "levels {near} and {far}");
    assert_eq!(shown("debug_view=lod lod.enable=false", &mut stage, &camera, places).map(label), [0, 0]);
}

#[test]
fn the_cascades_view_changes_colour_with_distance() {
    let mut stage = Stage::with_floor(400.0);
    stage.light(sun([1.0, 1.0, 0.0]));
    let points = [[0.0, 0.0, -3.0], [0.1, 0.0, -3.0], [0.0, 0.0, -15.0]];
    let camera = camera([0.0, 2.0, 0.0], [0.0, 0.0, -8.0]);
    let [near, beside, far] = shown("debug_view=cascades", &mut stage, &camera, points).map(label);
    assert!(near == beside && near != far, "cascades {near}, {beside} and {far}");
}

/// The last digit in a row of the overlay's table, as five rows of three cells, an octal digit each.
fn last_digit(picture: &RgbaImage, row: u32) -> u32 {
    let is_lit = |cell: u32| color_of(picture, 54 + cell % 3, 2 + 7 * row + cell / 3).max_element() > 0.9;
    (0..15).fold(0, |pattern, cell| pattern << 1 | u32::from(is_lit(cell)))
}

#[test]
fn the_overlay_marks_each_light_by_its_rung_and_shows_the_counts_and_the_atlas() {
    let mut stage = Stage::with_floor(400.0);
    stage.block([0.0, 0.3, -4.0], [0.6; 3]);
    let places = [[0.0, 2.0, -4.0], [0.0, 9.0, -100.0], [20.0, 9.0, -100.0]];
    places.into_iter().for_each(|place| _ = stage.light(lamp(place, 4.0)));
    stage.light(Light { cast_shadows: false, ..Light::point(DVec3::Z * 50.0, 1.0) });
    let camera = camera([0.0, 3.0, 0.0], [0.0, 3.0, -1.0]);
    let mut rig = Rig::new(SIZE, "significance.metric=range-over-distance significance.min_screen_coverage=0.1");
    let (radiance, plain) = (rig.settled(&mut stage, &camera), rig.picture());
    rig.set("significance.draw_debug=true");
    rig.settled(&mut stage, &camera).assert_identical(&radiance, "the overlay is only on the picture");
    let picture = rig.picture();

    let marks = places.map(|place| radiance.project(place).as_uvec2()).map(|at| color_of(&picture, at.x, at.y));
    assert_eq!(marks, [Vec3::new(0.0, 192.0 / 255.0, 1.0), Vec3::X, Vec3::X], "small, off and off");
    let (three, two) = (0o71317, 0o71747);
    assert_eq!([0, 1].map(|row| last_digit(&picture, row)), [three, two], "managed and off");
    let inset = (112..160).flat_map(|x| (72..120).map(move |y| (x, y)));
    assert!(
        inset.clone().any(|at| picture[at][0] > 100) && inset.filter(|&at| picture[at] != plain[at]).count() > 1000
    );
}
