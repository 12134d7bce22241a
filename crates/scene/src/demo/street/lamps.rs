//! Street lamps, and strings of bulbs across the avenue.

use glam::{Affine3A, Vec3, dvec3, vec3};

use super::{BLOCK_HALF, BLOCK_PITCH, KERB_HEIGHT, Town, blocks, mounted, sides, tower};
use crate::Light;
use crate::demo::shape::Shape;
use crate::demo::stage::offset;

/// Where a lamp's globe hangs, from the foot of its post.
const GLOBE: Vec3 = vec3(0.0, 4.95, 0.9);
const GLOBE_RADIUS: f32 = 0.17;
const SODIUM: u32 = 0xFFCE96;

pub fn hang(town: &mut Town) {
    put_up_posts(town);
    festoon_avenue(town);
}

/// Three along each kerb, and one in each courtyard.
fn put_up_posts(town: &mut Town) {
    let glow = town.glow("lamp globe", SODIUM, 400.0);
    let stage = &mut town.stage;
    let post = stage.part("lamp post", &post(), town.gloss);
    let globe = stage.part("lamp globe", Shape::new().ball(GLOBE, [GLOBE_RADIUS; 3], 5), glow);
    let below_globe = (GLOBE - Vec3::Y * (GLOBE_RADIUS + 0.03)).as_dvec3();
    for foot in blocks().flat_map(sides).flat_map(|side| [-16.0, 0.0, 16.0].map(|x| side * offset(x, 0.0, 3.55))) {
        stage.place(post.at(foot));
        stage.place(globe.shadowless(foot));
        let light = Light::spot(below_globe, Vec3::NEG_Y, stage.dice.between(600.0, 800.0), 1.14);
        stage.light("street lamp", mounted(foot, light, SODIUM, 14.0), None);
    }
    for courtyard in blocks().map(|block| Affine3A::from_translation(block) * offset(0.0, KERB_HEIGHT, 0.0)) {
        stage.place(post.at(courtyard));
        stage.place(globe.shadowless(courtyard));
        stage.light("courtyard lamp", mounted(courtyard, Light::point(below_globe, 150.0), 0xFFB878, 17.0), None);
    }
}

/// A cast-iron post with a swan neck and a shade.
fn post() -> Shape {
    let mut shape = Shape::new();
    let profile = [[0.17, 0.0], [0.14, 0.8], [0.08, 1.0], [0.1, 1.08], [0.065, 1.16], [0.045, 5.3]];
    shape.paint(0x1E2826).lathe([0.0; 3], &profile, 8);
    let neck = |step: u32| {
        let (sin, cos) = (step as f32 * std::f32::consts::PI / 5.0).sin_cos();
        vec3(0.0, 5.3 + sin * GLOBE.z / 2.0, (1.0 - cos) * GLOBE.z / 2.0)
    };
    for step in 0..5 {
        shape.tube(neck(step), neck(step + 1), [0.035; 2], 5);
    }
    shape.lathe(GLOBE.into(), &[[0.34, 0.07], [0.12, 0.22], [0.05, 0.38]], 10);
    shape
}

/// Strings zigzag between the house fronts. One point light under the middle of each pair stands for its bulbs.
fn festoon_avenue(town: &mut Town) {
    const SPAN_PITCH: f32 = 14.0;
    let glow = town.glow("bulb", 0xFFC480, 150.0);
    let stage = &mut town.stage;
    let (mut wire, mut bulbs) = (Shape::new(), Shape::new());
    let reach = BLOCK_PITCH / 2.0 - BLOCK_HALF;
    for slant in [-1.0, 1.0] {
        let point = |step: i32| {
            let across = step as f32 / 12.0;
            vec3(across * reach, 7.2 + 1.5 * across * across, (across + 1.0) * slant * SPAN_PITCH / 4.0)
        };
        for step in -12..12 {
            wire.paint(0x181818).tube(point(step), point(step + 1), [0.012; 2], 3);
            bulbs.ball(point(step) - Vec3::Y * 0.08, [0.06, 0.075, 0.06], 3);
        }
    }
    let (wire, bulbs) = (stage.part("festoon", &wire, town.matte), stage.part("bulbs", &bulbs, glow));
    let avenue = blocks().filter(|block| block.x == BLOCK_PITCH / 2.0);
    for z in avenue.flat_map(|block| [-1.0, 0.0, 1.0].map(|span| block.z + span * SPAN_PITCH)) {
        let place: Affine3A = offset(0.0, 0.0, z);
        if !tower::stands_on(place.translation.into()) {
            stage.place(wire.shadowless(place));
            stage.place(bulbs.shadowless(place));
            let light = Light::point(dvec3(0.0, 6.9, 3.5), 160.0);
            stage.light("festoon", mounted(place, light, 0xFFC890, 20.0), None);
        }
    }
}
