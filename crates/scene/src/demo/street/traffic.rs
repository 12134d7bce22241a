//! Cars that drive the length of the town, with their headlights on.

use std::f32::consts::PI;

use glam::{Affine3A, DVec3, Vec3, dvec3, vec3};

use super::{BLOCK_PITCH, BLOCKS, Town, mounted};
use crate::demo::paint::rgb;
use crate::demo::shape::Shape;
use crate::demo::stage::{VALID, sampled, standing};
use crate::{Light, Material, Node, Target};

const CARS: usize = 24;
/// Where the avenue's cars are at time zero: which way they head along Z, and how far along it they stand.
const AVENUE: [(f32, f32); 8] = [
    (1.0, -27.0),
    (-1.0, -22.0),
    (1.0, -58.0),
    (-1.0, -49.0),
    (1.0, -120.0),
    (-1.0, 25.0),
    (1.0, -190.0),
    (-1.0, 110.0),
];
const PAINTS: [u32; 6] = [0xF0C030, 0xC82828, 0x205878, 0xD8D8D0, 0x28483A, 0x586878];
const HEADLIGHT: u32 = 0xF0F4FF;
/// The time that a car takes from one edge of the town to the other.
const CROSSING_SECONDS: f32 = 72.0;

pub fn drive(town: &mut Town) {
    let (white, red) = (town.glow("headlight", HEADLIGHT, 500.0), town.glow("tail light", 0xFF2010, 60.0));
    let stage = &mut town.stage;
    let lacquer = stage.material("car paint", Material { roughness: 0.22, metallic: 0.2, ..Material::default() });
    let body = stage.part("car", &body(), lacquer);
    let lamps = [stage.part("headlights", &lamps(1.97), white), stage.part("tail lights", &lamps(-1.97), red)];
    let length = BLOCKS as f32 * BLOCK_PITCH;
    let route = sampled(CROSSING_SECONDS, 1, |time| [-2.3, 0.0, (time / CROSSING_SECONDS - 0.5) * length]);
    for index in 0..CARS {
        let (x, (heading, z)) = match AVENUE.get(index) {
            Some(&start) => (0.0, start),
            None => {
                let road = [-3.0, -2.0, -1.0, 1.0, 2.0, 3.0][index / 2 % 6];
                // Cars that share a lane start in different halves of it.
                let half = if index < AVENUE.len() + 12 { 1.0 } else { -1.0 };
                (road * BLOCK_PITCH, ([1.0, -1.0][index % 2], half * stage.dice.between(10.0, 150.0)))
            }
        };
        let lane = standing(Vec3::X * x, if heading > 0.0 { 0.0 } else { PI }, 1.0);
        let lane = stage.scene.add_node(Node::new("lane", lane.as_daffine3())).expect(VALID);
        let car = stage.scene.add_node(Node::new("car", DVec3::ZERO).under(lane)).expect(VALID);
        let (here, paint) = (Affine3A::IDENTITY, rgb(PAINTS[index % PAINTS.len()]));
        for instance in [body.tinted(here, paint), lamps[0].shadowless(here), lamps[1].shadowless(here)] {
            let instance = stage.place(instance);
            stage.scene.attach(car, instance).expect(VALID);
        }
        for x in [-0.55, 0.55] {
            let beam = Light::spot(dvec3(x, 0.68, 2.14), vec3(0.0, -0.14, 1.0), 1500.0, 0.5);
            stage.light("headlight", mounted(here, beam, HEADLIGHT, 24.0), Some(car));
        }
        stage.repeat(Target::Translation(car), &route, (heading * z / length + 0.5) * CROSSING_SECONDS);
    }
}

/// A rounded saloon that faces +Z. What is white takes the paint's tint.
fn body() -> Shape {
    let mut shape = Shape::new();
    shape.pillow([0.0, 0.57, 0.0], [0.85, 0.36, 2.02], 0.3, 10).pillow([0.0, 1.4, -0.25], [0.64, 0.06, 0.72], 0.4, 6);
    for (x, (foot, top)) in
        [-1.0, 1.0].into_iter().flat_map(|x| [(0.92, 0.38), (-0.2, -0.25), (-1.35, -0.88)].map(|z| (x, z)))
    {
        shape.tube([x * 0.73, 0.88, foot], [x * 0.59, 1.4, top], [0.045; 2], 5);
    }
    shape.paint(0x14181C).taper([0.0, 0.88, -0.22], [1.46, 2.3], [0.0, 1.4, -0.25], [1.18, 1.26]);
    for end in [-1.0, 1.0] {
        shape.paint(0x202020).pillow([0.0, 0.36, end * 1.93], [0.8, 0.08, 0.15], 0.5, 4);
        shape.cuboid([0.0, 0.62, end * 2.0], [0.6, 0.17, 0.06]);
        for side in [-1.0, 1.0] {
            let axle = |x: f32| [side * x, 0.32, end * 1.25];
            shape.paint(0x161616).tube(axle(0.62), axle(0.86), [0.32; 2], 14);
            shape.paint(0xB0B0B0).tube(axle(0.86), axle(0.88), [0.19, 0.15], 10);
        }
    }
    shape
}

fn lamps(z: f32) -> Shape {
    let mut shape = Shape::new();
    for x in [-0.55, 0.55] {
        shape.ball([x, 0.68, z], [0.15, 0.075, 0.1], 4);
    }
    shape
}
