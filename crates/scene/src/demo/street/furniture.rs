//! What stands on the pavements: trees and bollards by the kerb, tables and benches by the shops.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Affine3A, Vec3, Vec3Swizzles, vec3};

use super::{Town, blocks, sides, tower};
use crate::demo::foliage;
use crate::demo::paint::rgb;
use crate::demo::shape::{Shape, ring};
use crate::demo::stage::{Part, offset, standing};

const IRON: u32 = 0x23272A;
const WOOD: u32 = 0x8A5E38;
const LEAF_TINTS: [u32; 4] = [0x7FA044, 0x98A840, 0xC8A438, 0x6A9448];

pub fn set_out(town: &mut Town, facades: &[Affine3A]) {
    plant_trees(town);
    line_kerbs(town);
    furnish_fronts(town, facades);
}

fn plant_trees(town: &mut Town) {
    let stage = &mut town.stage;
    let leaves = foliage::leaves(stage);
    let trees = [(); 4].map(|()| {
        let mut trunk = foliage::trunk(&mut stage.dice, 5.0, 1.2);
        trunk.shade(|_, _| rgb(0x54463A)).paint(IRON).cuboid([0.0, 0.01, 0.0], [0.8, 0.02, 0.8]);
        let crown = foliage::crown(&mut stage.dice, Vec3::Y * 4.2, vec3(1.2, 1.4, 1.2), 70, 0.5);
        (stage.part("trunk", &trunk, town.matte), stage.part("crown", &crown, leaves))
    });
    for foot in kerb_places(&[-8.0, 8.0], 3.45) {
        let dice = &mut stage.dice;
        if dice.chance(0.7) {
            let ((trunk, crown), tint) = (dice.pick(&trees), rgb(dice.pick(&LEAF_TINTS)));
            let place = foot * standing(Vec3::ZERO, dice.pick(&[0.0, FRAC_PI_2, PI]), dice.between(0.85, 1.1));
            stage.place(trunk.at(place));
            stage.place(crown.tinted(place, tint));
        }
    }
}

/// Frames at some distances along every side of every block, `out` metres from the houses.
fn kerb_places(along: &[f32], out: f32) -> impl Iterator<Item = Affine3A> {
    let places = blocks().flat_map(sides).flat_map(move |side| along.iter().map(move |&x| side * offset(x, 0.0, out)));
    places.filter(|place| !tower::stands_on(place.translation.into()))
}

fn line_kerbs(town: &mut Town) {
    let bollard = town.stage.part("bollard", &bollard(), town.gloss);
    let places = [-20.5, -18.5, -13.5, -11.0, -5.5, 5.5, 11.0, 13.5, 18.5, 20.5];
    town.spare_instances.extend(kerb_places(&places, 3.7).map(|place| bollard.at(place)));
    let kinds = [("bin", bin()), ("hydrant", hydrant()), ("bicycle", bicycle()), ("bench", bench())];
    let kinds = kinds.map(|(name, shape)| town.stage.part(name, &shape, town.gloss));
    for place in kerb_places(&[-2.6, 2.6], 3.5) {
        town.spare_instances.push(town.stage.dice.pick(&kinds).at(place * standing(Vec3::ZERO, PI, 1.0)));
    }
}

fn furnish_fronts(town: &mut Town, facades: &[Affine3A]) {
    let mut part = |name, shape: Shape| town.stage.part(name, &shape, town.matte);
    let (table, chair, topiary) = (part("table", table()), part("chair", chair()), part("topiary", topiary()));
    let others = [part("bench", bench()), part("menu", menu()), part("crates", crates()), part("bicycle", bicycle())];
    for front in facades {
        let dice = &mut town.stage.dice;
        // Each is a part, how far along the front it stands, and which way it faces.
        let mut layout: Vec<(Part, f32, f32)> = vec![(topiary, 2.6, 0.0), (topiary, -4.6, 0.0)];
        let is_cafe = dice.chance(0.45);
        for x in [-2.8, 0.4] {
            if is_cafe {
                layout.extend([(table, x, 0.0), (chair, x - 0.7, FRAC_PI_2), (chair, x + 0.7, -FRAC_PI_2)]);
            } else {
                layout.push((dice.pick(&others), x, 0.0));
            }
        }
        for (part, x, yaw) in layout {
            let place = standing(vec3(x, 0.0, dice.between(0.8, 1.0)), yaw + dice.around(0.25), 1.0);
            town.spare_instances.push(part.at(front * place));
        }
    }
}

fn bollard() -> Shape {
    let mut shape = Shape::new();
    shape.paint(IRON).lathe([0.0; 3], &[[0.09, 0.0], [0.055, 0.75], [0.08, 0.78], [0.03, 0.84]], 8);
    shape.ball([0.0, 0.89, 0.0], [0.065; 3], 4);
    shape
}

fn bin() -> Shape {
    let mut shape = Shape::new();
    shape.paint(0x244434).lathe([0.0; 3], &[[0.2, 0.0], [0.26, 0.75], [0.29, 0.78], [0.22, 0.92], [0.06, 0.98]], 12);
    shape
}

fn hydrant() -> Shape {
    let mut shape = Shape::new();
    shape.paint(0xB02820).lathe([0.0; 3], &[[0.15, 0.0], [0.1, 0.08], [0.1, 0.55], [0.14, 0.58], [0.03, 0.74]], 10);
    shape.tube([-0.19, 0.42, 0.0], [0.19, 0.42, 0.0], [0.055; 2], 8);
    shape
}

fn bicycle() -> Shape {
    let mut shape = Shape::new();
    let [rear, crank, saddle, head, front] =
        [[-0.52, 0.34], [-0.08, 0.3], [-0.22, 0.88], [0.36, 0.95], [0.52, 0.34]].map(|[x, y]| vec3(x, y, 0.0));
    for (from, to) in [(rear, crank), (rear, saddle), (crank, saddle), (crank, head), (saddle, head), (head, front)] {
        shape.paint(0x3888A0).tube(from, to, [0.018; 2], 4);
    }
    shape.paint(IRON).ball(saddle, [0.13, 0.04, 0.07], 3).cuboid(head.into(), [0.03, 0.03, 0.5]);
    for (hub, step) in [rear, front].into_iter().flat_map(|hub| (0..12).map(move |step| (hub, step))) {
        let rim = |step: i32| hub + ring(step as f32 / 12.0).xzy() * 0.32;
        shape.tube(rim(step), rim(step + 1), [0.022; 2], 3);
    }
    shape
}

fn bench() -> Shape {
    let mut shape = Shape::new();
    for slat in [0.0, 1.0, 2.0] {
        shape.paint(WOOD).cuboid([0.0, 0.45, 0.14 * slat - 0.12], [1.6, 0.04, 0.11]);
        shape.cuboid([0.0, 0.6 + 0.13 * slat, -0.22], [1.6, 0.1, 0.03]);
    }
    for x in [-0.7, 0.7] {
        shape.paint(IRON).cuboid([x, 0.215, 0.0], [0.05, 0.43, 0.42]).cuboid([x, 0.65, -0.25], [0.05, 0.5, 0.04]);
    }
    shape
}

fn table() -> Shape {
    let mut shape = Shape::new();
    shape.paint(IRON).lathe([0.0; 3], &[[0.22, 0.0], [0.03, 0.06], [0.03, 0.72]], 6);
    shape.paint(0xE0DACC).lathe([0.0; 3], &[[0.36, 0.72], [0.36, 0.75]], 14);
    shape
}

fn chair() -> Shape {
    let mut shape = Shape::new();
    shape.paint(0xB07840).cuboid([0.0, 0.45, 0.0], [0.4, 0.04, 0.4]).cuboid([0.0, 0.78, -0.2], [0.4, 0.2, 0.03]);
    for x in [-0.18, 0.18] {
        shape.paint(IRON).tube([x, 0.0, 0.2], [x, 0.45, 0.17], [0.016; 2], 4);
        shape.tube([x, 0.0, -0.2], [x, 0.85, -0.21], [0.016; 2], 4);
    }
    shape
}

fn topiary() -> Shape {
    let mut shape = Shape::new();
    shape.paint(0xA05C3C).lathe([0.0; 3], &[[0.17, 0.0], [0.25, 0.42], [0.27, 0.46]], 10);
    shape.paint(0x35582C).ball([0.0, 0.74, 0.0], [0.32; 3], 5).ball([0.0, 1.2, 0.0], [0.21; 3], 5);
    shape
}

fn menu() -> Shape {
    let mut shape = Shape::new();
    shape.paint(WOOD).taper([0.0; 3], [0.62, 0.5], [0.0, 1.0, 0.0], [0.62, 0.05]);
    shape.paint(0x202624).taper([0.0, 0.15, 0.0], [0.52, 0.45], [0.0, 0.94, 0.0], [0.52, 0.095]);
    shape
}

fn crates() -> Shape {
    let mut shape = Shape::new();
    for (x, fruit) in [(-0.62, 0xE08020), (0.0, 0x88B038), (0.62, 0xC03028)] {
        shape.paint(WOOD).cuboid([x, 0.3, 0.0], [0.56, 0.6, 0.5]);
        shape.paint(fruit).pillow([x, 0.6, 0.0], [0.25, 0.12, 0.22], 0.7, 4);
    }
    shape
}
