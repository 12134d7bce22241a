//! Broad-leaved trees and bushes, made of cut-out cards. The leaves are pale, for each instance to tint.

use glam::{Quat, Vec2, Vec3, Vec4};
use image::RgbaImage;

use super::paint::image;
use super::shape::{Shape, ring};
use super::stage::{Dice, Stage};
use crate::{Alpha, Material, MaterialId};

/// A two-sided material that is cut out by a picture's alpha.
pub fn cut_out(stage: &mut Stage, name: &str, picture: RgbaImage) -> MaterialId {
    let base_color_texture = stage.texture(name, picture);
    let matte = Material::matte(Vec3::ONE);
    stage.material(name, Material { base_color_texture, alpha: Alpha::Mask(0.5), double_sided: true, ..matte })
}

pub fn leaves(stage: &mut Stage) -> MaterialId {
    let dice = &mut stage.dice;
    let mut leaf = || {
        let center = 0.5 + Vec2::from_angle(dice.angle()) * dice.between(0.0, 1.0).sqrt() * 0.42;
        (center, Vec2::from_angle(dice.angle()) / dice.between(0.045, 0.07), dice.between(0.7, 1.0))
    };
    let leaves: Vec<_> = (0..90).map(|_| leaf()).collect();
    let picture = image(128, 128, |uv| {
        let color = |&(center, turn, shade): &(Vec2, Vec2, f32)| {
            let local = turn.rotate(uv - center);
            (local.y.abs() < 0.65 * (1.0 - local.x * local.x)).then(|| Vec3::splat(shade + 0.1 * local.y).extend(1.0))
        };
        leaves.iter().find_map(color).unwrap_or(Vec4::new(0.85, 0.85, 0.85, 0.0))
    });
    cut_out(stage, "leaves", picture)
}

/// Cards in an ellipsoid. Their normals lean outwards, so that the crown is shaded as one mass.
pub fn crown(dice: &mut Dice, center: Vec3, radii: Vec3, cards: usize, half_side: f32) -> Shape {
    let mut shape = Shape::new();
    for _ in 0..cards {
        let (outward, depth) = (dice.direction(), dice.between(0.45, 1.0));
        let facing = (outward + dice.direction() * 0.9).normalize();
        let turn = Quat::from_rotation_arc(Vec3::Z, facing) * Quat::from_rotation_z(dice.angle());
        shape
            .color(Vec3::new(dice.between(0.75, 1.0), 1.0, 1.0) * (0.35 + 0.65 * depth))
            .picture(center + outward * radii * depth, turn * Vec3::X * half_side, turn * Vec3::Y * half_side)
            .bend_normals(4, |position, normal| normal * 0.6 + (position - center).normalize_or_zero());
    }
    shape
}

/// A trunk whose branches fill a crown of radius `spread` in its upper half.
pub fn trunk(dice: &mut Dice, height: f32, spread: f32) -> Shape {
    let mut shape = Shape::new();
    shape.tube([0.0, -0.4, 0.0], [0.0, height, 0.0], [0.018 * height, 0.02], 8);
    for branch in 0..6 {
        let fork = Vec3::Y * height * dice.between(0.4, 0.75);
        let tip = fork + (ring(branch as f32 * 0.38) * 0.8 + Vec3::Y * 0.9) * spread;
        shape.tube(fork, tip, [0.007 * height, 0.01], 4);
    }
    shape
}
