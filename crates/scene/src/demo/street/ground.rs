//! Wet asphalt, flagstones and road paint.

use glam::{IVec2, Vec2, Vec3, Vec4, vec3};

use super::{BLOCK_HALF, BLOCK_PITCH, KERB_HEIGHT, PAVEMENT_WIDTH, blocks, sides};
use crate::demo::paint::{clouds, courses, image, noise, normal_map, ramp, srgb};
use crate::demo::shape::Shape;
use crate::demo::stage::{Stage, offset, standing};
use crate::{Material, MaterialId};

/// From a block's centre to its kerb, in metres.
const KERB: f32 = BLOCK_HALF + PAVEMENT_WIDTH;

pub fn pave(stage: &mut Stage) {
    let (asphalt, flagstones) = (asphalt(stage), flagstones(stage));
    let paint = stage.material("road paint", Material { roughness: 0.3, ..Material::matte(Vec3::splat(0.5)) });
    let half = BLOCK_PITCH / 2.0;
    let road =
        stage.part("road", Shape::new().tile(12.0).quad(Vec3::ZERO, Vec3::X * half, Vec3::NEG_Z * half), asphalt);
    let mut slab = Shape::new();
    slab.tile(3.0).cuboid([0.0; 3], [2.0 * KERB, 2.0 * KERB_HEIGHT, 2.0 * KERB]);
    let (pavement, markings) = (stage.part("pavement", &slab, flagstones), stage.part("markings", &markings(), paint));
    for block in blocks() {
        stage.place(road.at(standing(block, 0.0, 1.0)));
        stage.place(pavement.at(standing(block, 0.0, 1.0)));
        // Each road lies between two blocks, and one of them paints it.
        for side in &sides(block)[..2] {
            stage.place(markings.shadowless(side * offset(0.0, 0.006 - KERB_HEIGHT, half - BLOCK_HALF)));
        }
    }
}

/// A centre line along X, with a zebra crossing at each end.
fn markings() -> Shape {
    let mut shape = Shape::new();
    for step in -4..=4 {
        shape.quad(vec3(step as f32 * 4.4, 0.0, 0.0), Vec3::X, Vec3::NEG_Z * 0.06);
        for end in [-1.0, 1.0] {
            shape.quad(vec3(end * (KERB - 2.0), 0.0, step as f32 * 1.05), Vec3::X * 1.5, Vec3::NEG_Z * 0.26);
        }
    }
    shape
}

/// Water darkens the road, smooths it and fills its grain.
fn asphalt(stage: &mut Stage) -> MaterialId {
    let puddle = |uv| ramp(0.48, 0.6, clouds(uv, 4, 4));
    let color = image(256, 256, |uv| (srgb(0x4C4D52) * (0.9 + 0.2 * noise(uv, 128) - 0.25 * puddle(uv))).extend(1.0));
    let roughness = image(256, 256, |uv| Vec4::new(1.0, 0.36 - 0.2 * puddle(uv), 0.0, 1.0));
    let relief = normal_map(512, |uv| noise(uv, 256) * 0.0005 * (1.0 - 0.85 * ramp(0.4, 0.65, noise(uv, 4))));
    textured(stage, "asphalt", [color, roughness, relief])
}

fn flagstones(stage: &mut Stage) -> MaterialId {
    let stone = |uv: Vec2| courses(uv, IVec2::new(5, 8));
    let color = image(256, 256, |uv| {
        let (shade, edge) = stone(uv);
        let lightness = (0.7 + 0.2 * shade + 0.2 * clouds(uv, 8, 3)) * (0.5 + 0.5 * ramp(0.0, 0.005, edge));
        (srgb(0x86817C) * lightness).extend(1.0)
    });
    let roughness = image(256, 256, |uv| Vec4::new(1.0, 0.2 + 0.15 * stone(uv).0 + 0.25 * noise(uv, 4), 0.0, 1.0));
    let relief = normal_map(256, |uv| 0.002 * ramp(0.0, 0.008, stone(uv).1) + 0.002 * noise(uv, 16));
    textured(stage, "flagstones", [color, roughness, relief])
}

fn textured(stage: &mut Stage, name: &str, maps: [image::RgbaImage; 3]) -> MaterialId {
    let [base_color_texture, metallic_roughness_texture, normal_texture] = maps.map(|map| stage.texture(name, map));
    let plain = Material { roughness: 1.0, ..Material::matte(Vec3::ONE) };
    stage.material(name, Material { base_color_texture, metallic_roughness_texture, normal_texture, ..plain })
}
