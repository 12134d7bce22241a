//! Log cabins with lit windows.

use glam::{Affine3A, Vec3, vec3};

use crate::Material;
use crate::demo::paint::rgb;
use crate::demo::shape::Shape;
use crate::demo::stage::Stage;

// In metres. The gable with the door faces +Z.
const HALF_WIDTH: f32 = 2.6;
const HALF_DEPTH: f32 = 3.2;
const FLOOR: f32 = 0.5;
const EAVES: f32 = 3.1;
const RIDGE: f32 = 5.2;
const LOG: f32 = 0.26;

/// The middle of each window, and the way that it faces.
const WINDOWS: [(Vec3, Vec3); 5] = [
    (vec3(-1.2, 2.0, HALF_DEPTH), Vec3::Z),
    (vec3(-HALF_WIDTH, 2.0, -1.4), Vec3::NEG_X),
    (vec3(-HALF_WIDTH, 2.0, 1.4), Vec3::NEG_X),
    (vec3(HALF_WIDTH, 2.0, -1.4), Vec3::X),
    (vec3(HALF_WIDTH, 2.0, 1.4), Vec3::X),
];

pub fn build(stage: &mut Stage, places: impl IntoIterator<Item = Affine3A>) {
    let timber = stage.material("timber", Material::matte(Vec3::ONE));
    let lamplight = Material { emission: rgb(0xFFB060) * 2500.0, roughness: 0.2, ..Material::matte(Vec3::ZERO) };
    let lamplight = stage.material("cabin window", lamplight);
    let (mut cabin, mut panes) = (Shape::new(), Shape::new());
    stack_logs(&mut cabin);
    add_roof(&mut cabin);
    add_porch(&mut cabin);
    for (center, outward) in WINDOWS {
        let (center, right) = (center + outward * 0.15, Vec3::Y.cross(outward));
        panes.quad(center + outward * 0.03, right * 0.45, Vec3::Y * 0.45);
        let size =
            |wide: f32, high: f32, deep: f32| (right.abs() * wide + Vec3::Y * high + outward.abs() * deep).into();
        cabin.paint(0xE8E0D0).cuboid(center.into(), size(1.15, 1.15, 0.04));
        cabin.cuboid(center.into(), size(0.06, 1.0, 0.1)).cuboid(center.into(), size(1.0, 0.06, 0.1));
    }
    let parts = [stage.part("cabin", &cabin, timber), stage.part("cabin windows", &panes, lamplight)];
    for instance in places.into_iter().flat_map(|place| parts.map(|part| part.at(place))) {
        stage.place(instance);
    }
}

fn stack_logs(shape: &mut Shape) {
    shape.paint(0x827C74).cuboid([0.0, FLOOR - 1.5, 0.0], [2.0 * HALF_WIDTH + 0.3, 3.0, 2.0 * HALF_DEPTH + 0.3]);
    for course in 0..((RIDGE - FLOOR) / LOG) as usize - 1 {
        let (y, radii) = (FLOOR + LOG * (course as f32 + 0.5), [LOG * 0.56; 2]);
        // Above the eaves the logs shorten into the gables.
        let half = (HALF_WIDTH + 0.35).min(HALF_WIDTH * (RIDGE - y) / (RIDGE - EAVES));
        shape.paint([0x9A6238, 0x8A5430, 0xA46C40][course % 3]);
        for side in [-1.0, 1.0] {
            shape.tube([-half, y, side * HALF_DEPTH], [half, y, side * HALF_DEPTH], radii, 8);
            if y < EAVES {
                let end = |z: f32| [side * HALF_WIDTH, y - LOG / 2.0, z * (HALF_DEPTH + 0.35)];
                shape.tube(end(-1.0), end(1.0), radii, 8);
            }
        }
    }
}

fn add_roof(shape: &mut Shape) {
    const ROWS: u32 = 7;
    let size = [0.3, 2.0 * HALF_DEPTH + 1.6];
    for (side, row) in [-1.0, 1.0].into_iter().flat_map(|side| (0..ROWS).map(move |row| (side, row))) {
        // Each row of shingles laps over the one below.
        let edge = |row: u32, lift: f32| {
            let down = 1.25 * (1.0 - row as f32 / ROWS as f32);
            [side * HALF_WIDTH * down, RIDGE + lift - (RIDGE - EAVES) * down, 0.0]
        };
        shape.paint([0x8C4030, 0x7C382C][row as usize % 2]).taper(edge(row, 0.2), size, edge(row + 1, 0.15), size);
    }
    shape
        .paint(0x827C74)
        .cuboid([1.1, RIDGE - 0.3, -1.2], [0.7, 2.4, 0.7])
        .cuboid([1.1, RIDGE + 0.95, -1.2], [0.9, 0.12, 0.9]);
}

fn add_porch(shape: &mut Shape) {
    let front = HALF_DEPTH + 1.6;
    shape.paint(0x35544C).cuboid([1.0, FLOOR + 1.0, HALF_DEPTH + 0.12], [0.95, 2.0, 0.12]);
    shape.paint(0x9C7C54).cuboid([0.0, FLOOR - 0.08, HALF_DEPTH + 0.85], [2.0 * HALF_WIDTH, 0.14, 1.7]);
    shape.cuboid([-1.1, FLOOR + 0.9, front], [2.9, 0.08, 0.1]);
    for x in [-2.5, -1.8, -1.1, -0.4, 0.3, 2.5] {
        shape.tube([x, -1.5, front], [x, FLOOR + 0.9, front], [0.05; 2], 6);
    }
}
