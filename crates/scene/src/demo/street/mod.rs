//! An old town on a wet night: eight blocks by eight, with an avenue along Z that runs through a clock tower.

mod crowd;
mod furniture;
mod ground;
mod houses;
mod lamps;
mod pictures;
mod shops;
mod tower;
mod traffic;

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, DVec3, Vec3, vec3};

use super::paint::rgb;
use super::stage::{Dice, Stage, gaze, offset, standing};
use crate::{Instance, Light, LightKind, Material, MaterialId, Scene};

const STATIC_INSTANCES: usize = 30_518;
const SPOT_LIGHTS: usize = 1_765;
const POINT_LIGHTS: usize = 661;

const BLOCKS: i32 = 8;
// In metres. A block's houses are ringed by pavement, and that by half a road.
const BLOCK_PITCH: f32 = 60.0;
const BLOCK_HALF: f32 = 21.0;
const HOUSE_WIDTH: f32 = 10.5;
const PAVEMENT_WIDTH: f32 = 4.0;
const KERB_HEIGHT: f32 = 0.14;

/// A town at night: 30,518 static instances, 1,765 spot and 661 point lights that all cast shadows,
/// 600 skinned walkers and 24 cars.
pub fn street(seed: u64) -> Scene {
    let mut town = Town::new(seed);
    ground::pave(&mut town.stage);
    let facades = houses::build(&mut town);
    shops::open(&mut town, &facades);
    lamps::hang(&mut town);
    furniture::set_out(&mut town, &facades);
    tower::build(&mut town);
    traffic::drive(&mut town);
    crowd::walk(&mut town);
    let mut stage = town.finish();
    stage.fly("walk", |time| (vec3(0.5, 1.65, -8.0 - 1.4 * time), gaze(0.1 - 0.4 * (0.25 * time).sin(), 0.13)));
    stage.fly("aerial", |time| (vec3(14.0, 62.0, 40.0 - 2.2 * time), gaze(0.2 + 0.25 * (0.15 * time).sin(), -0.55)));
    stage.scene
}

/// The town under construction. What it could do without waits until the counts are known.
struct Town {
    stage: Stage,
    /// White and dull, for vertex colours and tints to colour.
    matte: MaterialId,
    /// White and shiny, likewise.
    gloss: MaterialId,
    spare_instances: Vec<Instance>,
    spare_spots: Vec<Light>,
    spare_points: Vec<Light>,
}

impl Town {
    fn new(seed: u64) -> Self {
        let mut stage = Stage::new(seed);
        let matte = stage.material("matte", Material { roughness: 0.8, ..Material::matte(Vec3::ONE) });
        let gloss = stage.material("gloss", Material { roughness: 0.35, ..Material::matte(Vec3::ONE) });
        Self { stage, matte, gloss, spare_instances: Vec::new(), spare_spots: Vec::new(), spare_points: Vec::new() }
    }

    /// A material that only glows, with a luminance in cd/m².
    fn glow(&mut self, name: &str, hex: u32, luminance: f32) -> MaterialId {
        self.stage.material(name, Material { emission: rgb(hex) * luminance, ..Material::matte(Vec3::ZERO) })
    }

    /// Makes up the counts from the spares.
    fn finish(self) -> Stage {
        let Self { mut stage, spare_instances, spare_spots, spare_points, .. } = self;
        let scene = &stage.scene;
        let still = scene.instances().filter(|(_, instance)| !instance.animated).count();
        let points = scene.lights().filter(|(_, light)| light.kind == LightKind::Point).count();
        let spots = scene.lights().len() - points;
        for instance in
            favour_avenue(&mut stage.dice, spare_instances, |i| i.transform.translation).take(STATIC_INSTANCES - still)
        {
            stage.place(instance);
        }
        let lights =
            [("floodlight", spare_spots, SPOT_LIGHTS - spots), ("door lantern", spare_points, POINT_LIGHTS - points)];
        for (name, spares, count) in lights {
            for light in favour_avenue(&mut stage.dice, spares, |light| light.position).take(count) {
                stage.light(name, light, None);
            }
        }
        stage
    }
}

/// Shuffles things so that those near the avenue tend to come first.
fn favour_avenue<T>(dice: &mut Dice, things: Vec<T>, place: fn(&T) -> DVec3) -> impl Iterator<Item = T> + use<T> {
    let rank = |thing: T| (dice.between(0.0, 1.0) * (place(&thing).x.abs() as f32).min(BLOCK_PITCH), thing);
    let mut ranked: Vec<(f32, T)> = things.into_iter().map(rank).collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    ranked.into_iter().map(|(_, thing)| thing)
}

/// The centre of each block, at the level of the road.
fn blocks() -> impl Iterator<Item = Vec3> {
    let coordinate = |index: i32| (index as f32 + 0.5 - BLOCKS as f32 / 2.0) * BLOCK_PITCH;
    (0..BLOCKS * BLOCKS).map(move |block| vec3(coordinate(block % BLOCKS), 0.0, coordinate(block / BLOCKS)))
}

/// A frame for each side of a block: its origin is on the pavement at the middle of the house fronts, and +Z leaves them.
fn sides(block: Vec3) -> [Affine3A; 4] {
    [0.0, 1.0, 2.0, 3.0].map(|turns| standing(block, turns * FRAC_PI_2, 1.0) * offset(0.0, KERB_HEIGHT, BLOCK_HALF))
}

/// A light that was described in a frame, moved into the world and given a colour and a range in metres.
fn mounted(frame: Affine3A, light: Light, hex: u32, range: f32) -> Light {
    let position = frame.transform_point3(light.position.as_vec3()).as_dvec3();
    let rotation = frame.to_scale_rotation_translation().1 * light.rotation;
    Light { position, rotation, color: rgb(hex), range: Some(range), ..light }
}
