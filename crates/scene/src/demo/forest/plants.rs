//! Spruces, birches, bushes, rocks, grass and flowers, in a few variants each.

use glam::{Quat, Vec3, Vec3Swizzles, vec2, vec3};
use image::RgbaImage;

use crate::Material;
use crate::demo::foliage;
use crate::demo::paint::{clouds, image, noise, ramp, rgb};
use crate::demo::shape::{Shape, ring};
use crate::demo::stage::{Dice, Part, Stage, standing};

const SPRUCE_TINTS: [u32; 3] = [0x608848, 0x507C4C, 0x709044];
const BIRCH_TINTS: [u32; 5] = [0xF0C038, 0xE8A830, 0xE08428, 0xC4BC40, 0xF0CC50];
const BUSH_TINTS: [u32; 5] = [0x6C9038, 0x809838, 0x588040, 0xB8602C, 0xB0A038];

pub struct Plants {
    /// Each tree is a trunk and its foliage.
    spruces: [[Part; 2]; 4],
    birches: [[Part; 2]; 4],
    bushes: [Part; 4],
    rocks: [Part; 5],
    grasses: [Part; 5],
    flowers: [Part; 3],
}

impl Plants {
    pub fn new(stage: &mut Stage) -> Self {
        let (leaves, needles) = (foliage::leaves(stage), foliage::cut_out(stage, "needles", frond()));
        let solid = stage.material("bark and stone", Material::matte(Vec3::ONE));
        let blades = stage.material("grass", Material { double_sided: true, ..Material::matte(Vec3::ONE) });
        let mut part = |name, material, grow: &dyn Fn(&mut Dice) -> Shape| {
            let shape = grow(&mut stage.dice);
            stage.part(name, &shape, material)
        };
        let bush = |dice: &mut Dice| foliage::crown(dice, Vec3::Y * 0.45, vec3(0.7, 0.45, 0.7), 20, 0.4);
        Self {
            spruces: [13.0, 15.0, 17.0, 19.0].map(|height| {
                [part("tree", solid, &|_| spruce_trunk(height)), part("boughs", needles, &|dice| boughs(dice, height))]
            }),
            birches: [9.0, 10.0, 11.0, 12.0].map(|height| {
                let crown = |dice: &mut Dice| {
                    foliage::crown(dice, Vec3::Y * height * 0.7, vec3(2.4, height * 0.33, 2.4), 80, 0.95)
                };
                [part("tree", solid, &|dice| birch_trunk(dice, height)), part("crown", leaves, &crown)]
            }),
            bushes: [(); 4].map(|()| part("bush", leaves, &bush)),
            rocks: [(); 5].map(|()| part("rock", solid, &rock)),
            grasses: [(); 5].map(|()| part("tuft", blades, &grass)),
            flowers: [0x9070E0, 0xF8F4E8, 0xF8C830].map(|hex| part("tuft", blades, &|dice| flowers(dice, hex))),
        }
    }

    pub fn tree(&self, stage: &mut Stage, foot: Vec3, is_spruce: bool, scale: f32) {
        let dice = &mut stage.dice;
        let (kinds, tints) =
            if is_spruce { (&self.spruces, &SPRUCE_TINTS[..]) } else { (&self.birches, &BIRCH_TINTS[..]) };
        let ([trunk, foliage], tint, place) =
            (dice.pick(kinds), rgb(dice.pick(tints)), standing(foot, dice.angle(), scale));
        stage.place(trunk.at(place));
        stage.place(foliage.tinted(place, tint));
    }

    pub fn bush(&self, stage: &mut Stage, foot: Vec3) {
        let dice = &mut stage.dice;
        let place = standing(foot, dice.angle(), dice.between(0.7, 1.6));
        let bush = dice.pick(&self.bushes).tinted(place, rgb(dice.pick(&BUSH_TINTS)));
        stage.place(bush);
    }

    pub fn rock(&self, stage: &mut Stage, foot: Vec3) {
        let dice = &mut stage.dice;
        let rock = dice.pick(&self.rocks).at(standing(foot, dice.angle(), 0.25 + dice.between(0.0, 1.05).powi(5)));
        stage.place(rock);
    }

    /// Grass as `dry` as its patch of the meadow, from zero to one. Flowers keep to the lush patches.
    pub fn tuft(&self, stage: &mut Stage, foot: Vec3, dry: f32) {
        let dice = &mut stage.dice;
        let place = standing(foot, dice.angle(), dice.between(0.7, 1.3));
        let tuft = if dice.chance(0.14 - 0.12 * dry) {
            dice.pick(&self.flowers).at(place)
        } else {
            dice.pick(&self.grasses).tinted(place, rgb(0x90B044).lerp(rgb(0xD0BC60), dry * dice.between(0.4, 1.0)))
        };
        stage.place(tuft);
    }
}

/// A spruce bough seen from above, with its tip at the top: twigs that sweep forwards from a stem.
fn frond() -> RgbaImage {
    image(128, 128, |uv| {
        let (across, along) = ((2.0 * uv.x - 1.0).abs(), 1.0 - uv.y);
        let outline = ramp(-0.25, 0.35, along) * (1.0 - along).powf(0.6) * (0.9 + 0.5 * noise(uv, 16));
        let twig = (((along - 0.3 * across) * 11.0).rem_euclid(1.0) - 0.5).abs();
        let covered = across < outline && twig < 0.5 - 0.3 * across / outline + 0.2 * (noise(uv, 64) - 0.5);
        Vec3::splat(0.62 + 0.25 * along.max(across) + 0.15 * noise(uv, 32)).extend(f32::from(covered))
    })
}

/// Drooping cards in a spiral up a cone.
fn boughs(dice: &mut Dice, height: f32) -> Shape {
    const BOUGHS: u32 = 72;
    let mut shape = Shape::new();
    for index in 0..BOUGHS {
        let up = index as f32 / BOUGHS as f32;
        let (outward, length) = (ring(index as f32 * 0.382), height * (0.25 - 0.2 * up) * dice.between(0.8, 1.1));
        let along = (outward - Vec3::Y * dice.between(0.45, 0.9 + up)).normalize();
        let across = Quat::from_axis_angle(along, dice.around(0.7)) * outward.cross(Vec3::Y);
        let root = Vec3::Y * height * (0.2 + 0.82 * up.powf(0.85));
        shape.color(Vec3::splat(dice.between(0.7, 1.0)));
        shape.picture(root + along * length / 2.0, across * length * 0.46, along * length / 2.0);
        shape.bend_normals(4, |_, normal| normal + outward * 0.7);
    }
    shape
}

fn spruce_trunk(height: f32) -> Shape {
    let mut shape = Shape::new();
    shape.paint(0x5A4434).tube([0.0, -1.0, 0.0], [0.0, height, 0.0], [0.018 * height, 0.02], 8);
    shape
}

fn birch_trunk(dice: &mut Dice, height: f32) -> Shape {
    let mut shape = foliage::trunk(dice, height, 2.0);
    shape.shade(|_, _| rgb(0xDCD6C8));
    shape
}

/// A ball pared down by random planes, with moss on top.
fn rock(dice: &mut Dice) -> Shape {
    let cuts = [(); 18].map(|()| (dice.direction(), dice.between(0.45, 0.8)));
    let size = vec3(dice.between(1.0, 1.4), dice.between(0.8, 1.1), 1.0);
    let mut shape = Shape::new();
    shape.sheet(glam::UVec2::new(18, 9), |at| {
        let latitude = (at.y - 0.5) * std::f32::consts::PI;
        let ray = ring(at.x) * latitude.cos().max(0.0) + Vec3::Y * latitude.sin();
        let nearer = |(reach, normal): (f32, Vec3), &(facing, depth): &(Vec3, f32)| {
            if ray.dot(facing) * reach > depth { (depth / ray.dot(facing), facing) } else { (reach, normal) }
        };
        let (reach, normal) = cuts.iter().fold((1.0, ray), nearer);
        (ray * reach * size, normal / size)
    });
    shape.shade(|position, normal| {
        let mottle = clouds(position.xz() * 0.2 + vec2(position.y * 0.1, 0.0), 8, 2);
        (rgb(0x8A8680) * (0.6 + 0.6 * mottle)).lerp(rgb(0x66763A), ramp(1.2, 1.5, normal.y + mottle))
    });
    shape
}

/// Adds a blade of one triangle that leans away from the middle of its tuft, and returns its tip.
fn blade(shape: &mut Shape, dice: &mut Dice, height: f32) -> Vec3 {
    let (root, across) = (vec3(dice.around(0.4), -0.03, dice.around(0.4)), ring(dice.between(0.0, 1.0)) * 0.02);
    let tip = root * 1.3 + vec3(dice.around(0.2), height, dice.around(0.2));
    shape.face(&[root - across, root + across, tip]);
    tip
}

fn grass(dice: &mut Dice) -> Shape {
    let mut shape = Shape::new();
    for _ in 0..16 {
        let height = dice.between(0.16, 0.42);
        blade(&mut shape, dice, height);
    }
    shape.shade(|position, _| Vec3::splat(0.5 + 0.5 * ramp(0.0, 0.3, position.y)));
    shape
}

fn flowers(dice: &mut Dice, hex: u32) -> Shape {
    let mut shape = Shape::new();
    for _ in 0..6 {
        let height = dice.between(0.35, 0.6);
        let tip = blade(shape.paint(0x6C9038), dice, height);
        let tilt = Quat::from_rotation_arc(Vec3::Y, (vec3(-0.5, 0.6, 0.5) + dice.direction() * 0.6).normalize());
        shape.paint(hex).face(&[0.0, 0.2, 0.4, 0.6, 0.8].map(|turns| tip + tilt * ring(turns) * 0.028));
    }
    shape
}
