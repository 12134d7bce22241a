//! Terraced houses: walls, roofs, windows and balconies.

use std::f32::consts::PI;

use glam::{Affine3A, IVec2, Vec3, vec3};

use super::{HOUSE_WIDTH, Town, blocks, pictures, sides};
use crate::demo::paint::{clouds, courses, image, ramp, rgb};
use crate::demo::shape::{Shape, ring};
use crate::demo::stage::{Part, Stage, offset, standing};
use crate::{Material, MaterialId};

/// The height of the ground floor and of each storey above it, in metres.
pub const SHOP_HEIGHT: f32 = 4.3;
const STOREY_HEIGHT: f32 = 3.1;

const PLASTERS: [u32; 8] = [0xE3C9A0, 0xD99A6C, 0xC9786A, 0xE8DCC8, 0x9DB4A8, 0x8FA6BF, 0xE0B458, 0xD4A5A0];
const BRICKS: [u32; 3] = [0xB5654A, 0x94513F, 0xC49A72];
const STONE: u32 = 0xD6CEC0;
const IRON: u32 = 0x24262A;

#[derive(Clone, Copy, PartialEq)]
enum Roof {
    Mansard,
    Gable,
    Stepped,
}

/// One kind of house, modelled about the middle of its plan and facing +Z.
#[derive(Clone, Copy)]
struct Design {
    storeys: u32,
    roof: Roof,
    plaster: Part,
    brick: Part,
    trim: Part,
}

/// What goes on a front. Each row of `windows` is one style, with various rooms behind it.
struct Fittings {
    windows: [[Part; 10]; 3],
    balcony: Part,
    flowers: Part,
}

/// Builds every house, and returns a frame at the foot of each front, with +Z towards the street.
pub fn build(town: &mut Town) -> Vec<Affine3A> {
    let (designs, fittings) = (designs(town), fittings(town));
    let corners: Vec<Design> = designs.iter().filter(|design| design.roof == Roof::Mansard).copied().collect();
    let mut facades = Vec::new();
    for sides in blocks().map(sides) {
        for (index, side) in sides.iter().enumerate() {
            let front = |side: &Affine3A, plot: f32| side * offset(plot * HOUSE_WIDTH, 0.0, 0.0);
            // The house on a side's right-hand corner also fronts the next side.
            let corner = vec![front(side, 1.5), front(&sides[(index + 1) % 4], -1.5)];
            for fronts in [vec![front(side, -0.5)], vec![front(side, 0.5)], corner] {
                let design = town.stage.dice.pick(if fronts.len() > 1 { &corners } else { &designs });
                raise(town, design, &fittings, &fronts);
                facades.extend(fronts);
            }
        }
    }
    facades
}

fn raise(town: &mut Town, design: Design, fittings: &Fittings, fronts: &[Affine3A]) {
    let stage = &mut town.stage;
    let plan = fronts[0] * offset(0.0, 0.0, -HOUSE_WIDTH / 2.0);
    let (walls, colors) =
        if stage.dice.chance(0.3) { (design.brick, &BRICKS[..]) } else { (design.plaster, &PLASTERS[..]) };
    let tint = rgb(stage.dice.pick(colors));
    stage.place(walls.tinted(plan, tint));
    stage.place(design.trim.at(plan));
    let windows = stage.dice.pick(&fittings.windows);
    let (ornament, share) =
        stage.dice.pick(&[(fittings.balcony, 0.6), (fittings.flowers, 0.6), (fittings.balcony, 0.3)]);
    if let [front] = fronts {
        // Only a house between two others has a back on the courtyard.
        let back = front * standing(Vec3::NEG_Z * HOUSE_WIDTH, PI, 1.0);
        for (storey, x) in (0..design.storeys).flat_map(|storey| [-2.4, 2.4].map(|x| (storey, x))) {
            let window = stage.dice.pick(&fittings.windows[0]);
            stage.place(window.at(back * offset(x, height(storey) + 1.6, 0.0)));
        }
    }
    for front in fronts {
        for (storey, x) in (0..design.storeys).flat_map(|storey| [-3.2, 0.0, 3.2].map(|x| (storey, x))) {
            let place = front * offset(x, height(storey) + 1.6, 0.0);
            let window = stage.dice.pick(&windows);
            stage.place(window.at(place));
            if stage.dice.chance(share) {
                town.spare_instances.push(ornament.at(place));
            }
        }
        let attic: &[(f32, f32)] =
            if design.roof == Roof::Mansard { &[(-2.2, -0.3), (2.2, -0.3)] } else { &[(0.0, 0.0)] };
        for &(x, z) in attic {
            let window = stage.dice.pick(&fittings.windows[0]);
            stage.place(window.at(front * standing(vec3(x, height(design.storeys) + 1.45, z), 0.0, 0.7)));
        }
    }
}

/// The height of the top of so many storeys above the shop.
fn height(storeys: u32) -> f32 {
    SHOP_HEIGHT + storeys as f32 * STOREY_HEIGHT
}

fn designs(town: &mut Town) -> Vec<Design> {
    let stage = &mut town.stage;
    let stains = stage.texture("plaster", image(128, 128, |uv| Vec3::splat(0.8 + 0.2 * clouds(uv, 4, 5)).extend(1.0)));
    let plaster = stage.material("plaster", Material { base_color_texture: stains, ..Material::matte(Vec3::ONE) });
    let brick = masonry(stage, "brick", IVec2::new(12, 32));
    let mut designs = Vec::new();
    for (storeys, roof) in (2..=4).flat_map(|storeys| [Roof::Mansard, Roof::Gable, Roof::Stepped].map(|r| (storeys, r)))
    {
        let walls = walls(storeys, roof);
        let (plaster, brick) = (stage.part("walls", &walls, plaster), stage.part("walls", &walls, brick));
        designs.push(Design {
            storeys,
            roof,
            plaster,
            brick,
            trim: stage.part("roof", &trim(storeys, roof), town.matte),
        });
    }
    designs
}

/// Pale blocks, so many across and down the texture, for a tint to colour.
pub fn masonry(stage: &mut Stage, name: &str, blocks: IVec2) -> MaterialId {
    let picture = image(256, 256, |uv| {
        let (shade, edge) = courses(uv, blocks);
        Vec3::splat(0.55 + (0.15 + 0.2 * shade) * ramp(0.0, 0.005, edge) + 0.1 * clouds(uv, 4, 2)).extend(1.0)
    });
    let base_color_texture = stage.texture(name, picture);
    stage.material(name, Material { base_color_texture, ..Material::matte(Vec3::ONE) })
}

/// The width and the height above the eaves of each step of a stepped gable.
fn gable_steps() -> impl Iterator<Item = (f32, f32)> {
    (0..5).map(|step| (HOUSE_WIDTH - 2.1 * step as f32, 1.1 * (step + 1) as f32))
}

fn walls(storeys: u32, roof: Roof) -> Shape {
    let (eaves, front) = (height(storeys), HOUSE_WIDTH / 2.0);
    let mut shape = Shape::new();
    shape.tile(3.5).cuboid([0.0, eaves / 2.0, 0.0], [HOUSE_WIDTH, eaves, HOUSE_WIDTH]);
    if roof == Roof::Gable {
        shape.taper([0.0, eaves, 0.0], [HOUSE_WIDTH; 2], [0.0, eaves + 4.4, 0.0], [0.1, HOUSE_WIDTH]);
    } else if roof == Roof::Stepped {
        for (width, top) in gable_steps() {
            shape.cuboid([0.0, eaves + top - 0.55, front - 0.25], [width, 1.1, 0.5]);
        }
    }
    shape
}

/// Everything of a house that keeps its own colour: stone bands, the roof and chimneys.
fn trim(storeys: u32, roof: Roof) -> Shape {
    let (eaves, front, width) = (height(storeys), HOUSE_WIDTH / 2.0, HOUSE_WIDTH);
    // Neighbours' bands overlap, so each design has its own depth, lest two faces coincide.
    let proud = 0.02 * (storeys * 3 + roof as u32) as f32;
    let mut shape = Shape::new();
    shape.paint(STONE).taper([0.0, eaves - 0.45, 0.0], [width; 2], [0.0, eaves + 0.05, 0.0], [width + 0.5 + proud; 2]);
    for storey in 0..storeys {
        shape.cuboid([0.0, height(storey), 0.0], [width + proud, 0.18, width + proud]);
    }
    shape.paint(0x7A4A3C).cuboid([3.6, eaves + 2.6, -1.0], [0.8, 5.0, 1.6]);
    for z in [-1.4, -0.6] {
        shape.tube([3.6, eaves + 5.1, z], [3.6, eaves + 5.7, z], [0.16, 0.12], 6);
    }
    match roof {
        Roof::Mansard => mansard(&mut shape, eaves),
        Roof::Gable => {
            shape.paint(0xA86048);
            for side in [-1.0, 1.0] {
                let size = [0.6, width + 0.7];
                shape.taper([side * (front + 0.1), eaves, 0.0], size, [side * 0.2, eaves + 4.55, 0.0], size);
            }
        }
        Roof::Stepped => {
            shape.paint(0x8C5A48).taper([0.0, eaves, -0.25], [width, 10.0], [0.0, eaves + 4.8, -0.25], [0.1, 10.0]);
            for (width, top) in gable_steps() {
                shape.paint(STONE).cuboid([0.0, eaves + top, front - 0.3], [width + 0.2, 0.12, 0.56]);
            }
        }
    }
    shape
}

/// A slate roof with two dormers on each side that a street may see.
fn mansard(shape: &mut Shape, eaves: f32) {
    let (knee, width) = (eaves + 2.9, HOUSE_WIDTH);
    shape.paint(0x68748A).taper([0.0, eaves, 0.0], [width; 2], [0.0, knee, 0.0], [width - 2.6; 2]);
    shape.taper([0.0, knee, 0.0], [width - 2.4; 2], [0.0, knee + 1.0, 0.0], [2.0; 2]).paint(STONE);
    for (outward, along) in [(Vec3::Z, Vec3::X), (Vec3::X, Vec3::Z)] {
        for x in [-2.2, 2.2] {
            let center = outward * (width / 2.0 - 1.0) + along * x + Vec3::Y * (eaves + 1.3);
            shape.cuboid(center.into(), [1.4, 2.2, 1.4]);
        }
    }
}

fn fittings(town: &mut Town) -> Fittings {
    let stage = &mut town.stage;
    let dark = stage.material("dark window", Material { roughness: 0.4, ..Material::matte(Vec3::ONE) });
    let mut rooms = [dark; 10];
    let lamps = [(0xFFC27A, 12.0), (0xFFB060, 6.0), (0xFFDCA8, 9.0), (0xFF9C50, 3.0), (0xFFCC88, 7.0), (0xA8C8FF, 1.5)];
    for (index, (hex, luminance)) in lamps.into_iter().enumerate() {
        let emission_texture = stage.texture("room", pictures::room(index));
        let lit = Material { emission: rgb(hex) * luminance, emission_texture, ..Material::matte(Vec3::ONE) };
        rooms[index] = stage.material("lit window", Material { roughness: 0.4, ..lit });
    }
    let windows = [plain_window(), shuttered_window(), pedimented_window()];
    Fittings {
        windows: windows.map(|shape| stage.part("window", &shape, dark)).map(|part| rooms.map(|room| part.with(room))),
        balcony: stage.part("balcony", &balcony(), town.gloss),
        flowers: stage.part("window box", &window_box(), town.matte),
    }
}

/// Only the pane has UVs. The frame's are zero, where the picture of a room is black.
fn plain_window() -> Shape {
    let mut shape = Shape::new();
    shape.paint(0x1A2028).picture(vec3(0.0, 0.0, 0.03), Vec3::X * 0.62, Vec3::Y * 0.95).paint(STONE);
    shape.cuboid([0.0, -1.0, 0.11], [1.6, 0.1, 0.26]).cuboid([0.0, 1.03, 0.07], [1.55, 0.16, 0.18]);
    for x in [-0.67, 0.67] {
        shape.cuboid([x, 0.0, 0.05], [0.12, 1.92, 0.12]);
    }
    shape
}

fn shuttered_window() -> Shape {
    let mut shape = plain_window();
    for x in [-1.03, 1.03] {
        shape.paint(0x3F5F58).cuboid([x, 0.0, 0.04], [0.56, 1.9, 0.07]);
    }
    shape
}

fn pedimented_window() -> Shape {
    let mut shape = plain_window();
    shape.taper([0.0, 1.1, 0.13], [1.9, 0.3], [0.0, 1.42, 0.13], [0.05, 0.3]);
    shape
}

fn balcony() -> Shape {
    let mut shape = Shape::new();
    shape.paint(STONE).taper([0.0, -1.4, 0.2], [1.8, 0.4], [0.0, -1.15, 0.38], [2.2, 0.76]).paint(IRON);
    shape.cuboid([0.0, -0.25, 0.72], [2.15, 0.05, 0.05]);
    for x in [-1.05, 1.05] {
        shape.cuboid([x, -0.25, 0.35], [0.05, 0.05, 0.7]);
    }
    for x in (0..11).map(|bar| bar as f32 * 0.21 - 1.05) {
        shape.tube([x, -1.15, 0.72], [x, -0.25, 0.72], [0.018; 2], 4);
    }
    shape
}

fn window_box() -> Shape {
    let mut shape = Shape::new();
    shape.paint(0x5A3A2A).cuboid([0.0, -0.98, 0.36], [1.3, 0.2, 0.24]);
    for clump in 0..7 {
        let center = vec3(clump as f32 * 0.19 - 0.57, -0.82, 0.36) + ring(clump as f32 * 0.38) * 0.05;
        shape.paint([0x3C6630, 0xC8384A][clump % 2]).ball(center, [0.15, 0.13, 0.15], 3);
    }
    shape
}
