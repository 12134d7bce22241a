//! Shop fronts, with their glass, awnings, signs and lights.

use glam::{Affine3A, Vec3, Vec4, dvec3, vec3};

use super::houses::SHOP_HEIGHT;
use super::{BLOCK_HALF, BLOCK_PITCH, Town, mounted, pictures};
use crate::demo::paint::rgb;
use crate::demo::shape::Shape;
use crate::demo::stage::{Part, offset};
use crate::{Alpha, Light, Material};

const JOINERY: [u32; 7] = [0x1F4A3C, 0x6A1F24, 0x1E3552, 0x2A2A2E, 0x5A3A22, 0x2C6068, 0xC8BCA0];
const CANVAS: [u32; 5] = [0xA82830, 0x24604A, 0x284878, 0xD08A28, 0x702848];
const NEON: [u32; 6] = [0xFF4878, 0x40D8FF, 0xFFB040, 0xFF5030, 0x60FFB0, 0xC070FF];
const FASCIAS: [&str; 9] = ["CAFE", "BOOKS", "PIZZA", "BISTRO", "RAMEN", "CINEMA", "TAPAS", "VINO", "FLORA"];
const BLADES: [&str; 5] = ["HOTEL", "JAZZ", "BAR", "OPEN", "KINO"];

/// Luminance of a neon tube, in cd/m².
const NEON_LUMINANCE: f32 = 40.0;

struct Kit {
    joinery: Part,
    glass: Part,
    lantern: Part,
    interiors: Vec<Part>,
    awnings: Vec<Part>,
    /// Signs above the window, each with its colour.
    fascias: Vec<(Part, u32)>,
    /// Signs that stick out over the pavement, likewise.
    blades: Vec<(Part, u32)>,
}

pub fn open(town: &mut Town, facades: &[Affine3A]) {
    let kit = Kit::new(town);
    for &front in facades {
        let stage = &mut town.stage;
        let dice = &mut stage.dice;
        let (color, interior, (fascia, neon)) =
            (dice.pick(&JOINERY), dice.pick(&kit.interiors), dice.pick(&kit.fascias));
        stage.place(kit.joinery.tinted(front, rgb(color)));
        stage.place(interior.shadowless(front));
        stage.place(kit.glass.shadowless(front));
        stage.place(fascia.shadowless(front));
        if stage.dice.chance(0.55) {
            let awning = stage.dice.pick(&kit.awnings);
            stage.place(awning.at(front));
        } else if front.translation.x.abs() < BLOCK_PITCH / 2.0 - BLOCK_HALF + 1.0 {
            // On the avenue a bare sign also shines, and reaches far enough to be mirrored in the wet road.
            stage.light("neon", mounted(front, Light::point(dvec3(-0.8, 3.6, 1.0), 25.0), neon, 26.0), None);
        }
        light(town, &kit, front);
    }
}

/// A lantern by the door, a sign on some shops, and a floodlight on the cornice that grazes the storeys above.
fn light(town: &mut Town, kit: &Kit, front: Affine3A) {
    let stage = &mut town.stage;
    stage.place(kit.lantern.shadowless(front));
    let warmth = stage.dice.pick(&[0xFFC890, 0xFFB878, 0xFFDCB0]);
    town.spare_points.push(mounted(front, Light::point(dvec3(3.1, 2.3, 0.95), 55.0), warmth, 8.0));
    let mut wash = stage.dice.pick(&[0xFFC888, 0xFFD8A8, 0xFFB870]);
    let side = stage.dice.pick(&[-1.0, 1.0]);
    if stage.dice.chance(0.45) {
        let (blade, hex) = stage.dice.pick(&kit.blades);
        stage.place(blade.at(front * offset(side * 4.85, 0.0, 0.0)));
        wash = hex;
    }
    let flood =
        Light::spot(dvec3(f64::from(side) * 1.6, f64::from(SHOP_HEIGHT) + 0.2, 1.1), vec3(0.0, 1.0, -0.3), 380.0, 0.95);
    town.spare_spots.push(mounted(front, flood, wash, 13.0));
}

impl Kit {
    fn new(town: &mut Town) -> Self {
        let bulb = town.glow("door lantern", 0xFFC890, 120.0);
        let (matte, stage) = (town.matte, &mut town.stage);
        let clear =
            Material { base_color: Vec4::new(0.3, 0.4, 0.45, 0.12), alpha: Alpha::Blend, ..Material::matte(Vec3::ONE) };
        let clear = stage.material("shop glass", Material { roughness: 0.1, ..clear });
        let pane = |shape: &mut Shape, z: f32| _ = shape.picture(vec3(-0.8, 1.85, z), Vec3::X * 3.7, Vec3::Y * 1.25);
        let [mut window, mut interior] = [Shape::new(), Shape::new()];
        pane(&mut window, 0.26);
        pane(&mut interior, 0.02);
        let mut glowing = |name: &str, shape: &Shape, picture, emission| {
            let emission_texture = stage.texture(name, picture);
            let material =
                stage.material(name, Material { emission, emission_texture, ..Material::matte(Vec3::splat(0.02)) });
            stage.part(name, shape, material)
        };
        let interiors =
            (0..).zip([(0xFFD8A0, 18.0), (0xFFC880, 14.0), (0xFFECD0, 14.0), (0xFFB868, 10.0), (0xD8ECFF, 8.0)]);
        let interiors = interiors
            .map(|(index, (hex, luminance))| glowing("shop", &interior, pictures::shelves(index), rgb(hex) * luminance))
            .collect();
        let mut sign = |shape: &Shape, word, downwards, hex| {
            glowing(word, shape, pictures::neon(word, downwards), rgb(hex) * NEON_LUMINANCE)
        };
        let fascias = FASCIAS
            .iter()
            .zip(NEON.iter().cycle())
            .map(|(word, &hex)| (sign(&fascia(), word, false, hex), hex))
            .collect();
        let blades = BLADES.iter().zip(NEON).map(|(word, hex)| (sign(&blade(), word, true, hex), hex)).collect();
        Self {
            joinery: stage.part("shop front", &joinery(), town.gloss),
            glass: stage.part("shop glass", &window, clear),
            lantern: stage.part("door lantern", Shape::new().ball([3.1, 2.5, 0.62], [0.11; 3], 4), bulb),
            awnings: CANVAS.iter().map(|&hex| stage.part("awning", &awning(hex), matte)).collect(),
            interiors,
            fascias,
            blades,
        }
    }
}

/// The woodwork round a shop's window and door.
fn joinery() -> Shape {
    let mut shape = Shape::new();
    shape.cuboid([-0.8, 0.3, 0.16], [7.4, 0.6, 0.32]).cuboid([0.0, 3.6, 0.18], [9.8, 1.0, 0.36]);
    shape.taper([0.0, 4.0, 0.2], [9.8, 0.4], [0.0, 4.2, 0.3], [10.1, 0.6]);
    for x in [-4.7, 3.1, 4.7] {
        shape.cuboid([x, 1.55, 0.2], [0.4, 3.1, 0.4]);
    }
    for x in [-2.65, -0.8, 1.05] {
        shape.cuboid([x, 1.85, 0.26], [0.08, 2.5, 0.1]);
    }
    shape.cuboid([-0.8, 2.55, 0.25], [7.4, 0.06, 0.08]).cuboid([3.1, 2.64, 0.55], [0.05, 0.05, 0.3]);
    shape.paint(0xA0A0A0).cuboid([3.9, 1.55, 0.04], [1.2, 3.1, 0.08]);
    shape
}

fn awning(hex: u32) -> Shape {
    let mut shape = Shape::new();
    for stripe in 0..13 {
        let (x, size) = (stripe as f32 * 0.56 - 4.16, [0.56, 0.06]);
        shape.paint([hex, 0xE4DCC8][stripe % 2]).taper([x, 2.62, 1.9], size, [x, 3.2, 0.38], size);
        shape.cuboid([x, 2.52, 1.9], [0.56, 0.2, 0.02]);
    }
    shape
}

fn fascia() -> Shape {
    let mut shape = Shape::new();
    shape.picture(vec3(-0.8, 3.62, 0.38), Vec3::X * 1.6, Vec3::Y * 0.4);
    shape
}

/// A board that reads from both directions along the street.
fn blade() -> Shape {
    let (y, z) = (SHOP_HEIGHT + 2.4, 0.8);
    let mut shape = Shape::new();
    shape.cuboid([0.0, y, z], [0.14, 3.5, 0.95]);
    for side in [-1.0, 1.0] {
        shape.picture(vec3(side * 0.08, y, z), Vec3::NEG_Z * side * 0.42, Vec3::Y * 1.68);
        shape.cuboid([0.0, y + side * 1.4, 0.17], [0.05, 0.05, 0.34]);
    }
    shape
}
