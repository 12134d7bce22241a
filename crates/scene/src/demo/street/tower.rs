//! The floodlit gate tower that closes the view down the avenue.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, IVec2, Vec3, Vec3Swizzles, dvec3, vec3};

use super::{Town, houses, mounted};
use crate::Light;
use crate::demo::paint::rgb;
use crate::demo::shape::{Shape, ring};
use crate::demo::stage::standing;

const SITE: Vec3 = vec3(0.0, 0.0, -81.0);
// In metres.
const WIDTH: f32 = 10.0;
const ARCH_TOP: f32 = 8.0;
const CLOCK_HEIGHT: f32 = 19.5;
const BELFRY_FLOOR: f32 = 24.0;
const EAVES: f32 = 29.5;

/// Whether a point of the ground is under the tower or hard by it.
pub fn stands_on(point: Vec3) -> bool {
    (point - SITE).xz().abs().max_element() < WIDTH / 2.0 + 3.0
}

pub fn build(town: &mut Town) {
    let glow = town.glow("clock face", 0xFFE8B8, 14.0);
    let stage = &mut town.stage;
    let stone = houses::masonry(stage, "ashlar", IVec2::new(4, 8));
    let (walls, spire) = (stage.part("tower", &walls(), stone), stage.part("spire", &spire(), town.matte));
    let mut disc = Shape::new();
    disc.tube([0.0, CLOCK_HEIGHT, WIDTH / 2.0], [0.0, CLOCK_HEIGHT, WIDTH / 2.0 + 0.2], [2.4; 2], 32);
    let (face, dial) = (stage.part("clock face", &disc, glow), stage.part("clock", &dial(), town.matte));
    let site = Affine3A::from_translation(SITE);
    stage.place(walls.tinted(site, rgb(0xE4CCA4)));
    stage.place(spire.at(site));
    let mut lights = vec![mounted(site, Light::point(dvec3(0.0, f64::from(EAVES) - 2.0, 0.0), 500.0), 0xFF9848, 9.0)];
    for side in [0.0, 1.0, 2.0, 3.0].map(|turns| standing(SITE, turns * FRAC_PI_2, 1.0)) {
        stage.place(face.shadowless(side));
        stage.place(dial.at(side));
        let spire_flood = Light::spot(dvec3(0.0, f64::from(EAVES) + 0.5, 8.5), vec3(0.0, 1.0, -1.0), 1200.0, 0.7);
        lights.push(mounted(side, spire_flood, 0xD8F0FF, 22.0));
    }
    for side in [0.0, 2.0].map(|turns| standing(SITE, turns * FRAC_PI_2, 1.0)) {
        for x in [-7.5, 7.5] {
            let flood = Light::spot(dvec3(x, 9.0, 17.0), vec3(-x as f32, 10.0, -12.0), 4200.0, 0.75);
            lights.push(mounted(side, flood, 0xFFD098, 36.0));
        }
    }
    for light in lights {
        stage.light("tower light", light, None);
    }
}

fn walls() -> Shape {
    let mut shape = Shape::new();
    shape.tile(4.0).cuboid([0.0, (ARCH_TOP + BELFRY_FLOOR) / 2.0, 0.0], [WIDTH, BELFRY_FLOOR - ARCH_TOP, WIDTH]);
    for side in [-1.0, 1.0] {
        shape.cuboid([side * 4.75, ARCH_TOP / 2.0, 0.0], [1.3, ARCH_TOP, WIDTH + 0.4]);
        // A wing bridges the pavement.
        shape.cuboid([side * 7.0, 8.6, 0.0], [4.0, 8.0, WIDTH - 2.0]);
        // The arch is a quarter ellipse on each side, in straight pieces.
        let haunch = |step: u32| {
            let curve = ring(step as f32 / 24.0);
            ([side * (5.0 + 4.1 * curve.z) / 2.0, ARCH_TOP - 3.5 * (1.0 - curve.x), 0.0], [5.0 - 4.1 * curve.z, WIDTH])
        };
        for ((bottom, bottom_size), (top, top_size)) in (0..6).map(|step| (haunch(step), haunch(step + 1))) {
            shape.taper(bottom, bottom_size, top, top_size);
        }
    }
    for y in [ARCH_TOP + 1.5, 15.5, BELFRY_FLOOR, EAVES] {
        shape.taper([0.0, y - 0.6, 0.0], [WIDTH; 2], [0.0, y + 0.1, 0.0], [WIDTH + 1.1; 2]);
    }
    for (x, z) in [-4.2, -1.4, 1.4, 4.2_f32].into_iter().flat_map(|x| [-4.2, -1.4, 1.4, 4.2_f32].map(|z| (x, z))) {
        if x.abs().max(z.abs()) > 4.0 {
            shape.cuboid([x, (BELFRY_FLOOR + EAVES) / 2.0, z], [1.1, EAVES - BELFRY_FLOOR, 1.1]);
        }
    }
    shape
}

/// Green copper, with a pinnacle on each corner.
fn spire() -> Shape {
    let mut shape = Shape::new();
    let profile = [[5.2, 0.0], [3.0, 2.2], [1.5, 6.5], [1.8, 6.9], [0.9, 7.8], [0.08, 14.0]];
    shape.paint(0x68A890).lathe([0.0, EAVES, 0.0], &profile, 8);
    for (x, z) in [(-4.5, -4.5), (-4.5, 4.5), (4.5, -4.5), (4.5, 4.5)] {
        shape.lathe([x, EAVES, z], &[[0.6, 0.0], [0.6, 1.2], [0.85, 1.3], [0.03, 4.2]], 6);
    }
    shape.paint(0xE8C060).ball([0.0, EAVES + 14.2, 0.0], [0.4; 3], 5);
    shape
}

/// A clock's rim, hour marks and hands, at ten past ten, and the slit windows below it.
fn dial() -> Shape {
    let center = vec3(0.0, CLOCK_HEIGHT, WIDTH / 2.0 + 0.3);
    let at = |hours: f32, radius: f32| center + ring(hours / 12.0).xzy() * radius;
    let mut shape = Shape::new();
    shape.paint(0x1C1814).tube(center, at(10.17, 1.3), [0.16, 0.08], 4).tube(center, at(2.0, 2.0), [0.13, 0.06], 4);
    for hour in (0..12).map(|hour| hour as f32) {
        shape.tube(at(hour, 1.7), at(hour, 2.2), [0.09; 2], 4);
        for half in [hour, hour + 0.5] {
            shape.tube(at(half, 2.5), at(half + 0.5, 2.5), [0.18; 2], 4);
        }
    }
    for x in [-2.6, 0.0, 2.6] {
        shape.cuboid([x, 12.3, WIDTH / 2.0], [0.8, 2.6, 0.1]);
    }
    shape
}
