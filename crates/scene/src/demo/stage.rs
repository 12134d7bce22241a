//! A scene under construction, and the random numbers that shape it.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Affine3A, DVec3, Quat, Vec3};
use image::RgbaImage;

use super::shape::Shape;
use crate::{
    Camera, Channel, Curve, Image, Instance, InstanceId, Interpolation, Light, Material, MaterialId, MeshId, Node,
    NodeId, Projection, Scene, Target, Texture,
};

/// Why adding to a demo's scene cannot fail.
pub const VALID: &str = "a demo's content is valid for every seed";

/// Seconds after which a camera's flight repeats.
const FLIGHT_SECONDS: u32 = 72;

/// A mesh with its material, ready to be placed.
#[derive(Clone, Copy)]
pub struct Part {
    mesh: MeshId,
    material: MaterialId,
}

impl Part {
    pub fn with(self, material: MaterialId) -> Self {
        Self { material, ..self }
    }

    pub fn at(self, place: Affine3A) -> Instance {
        Instance::new(self.mesh, self.material, place.as_daffine3())
    }

    pub fn tinted(self, place: Affine3A, tint: Vec3) -> Instance {
        Instance { tint, ..self.at(place) }
    }

    /// For bulbs, glass and paint, which block no light.
    pub fn shadowless(self, place: Affine3A) -> Instance {
        Instance { cast_shadows: false, ..self.at(place) }
    }
}

pub struct Stage {
    pub scene: Scene,
    pub dice: Dice,
}

impl Stage {
    pub fn new(seed: u64) -> Self {
        Self { scene: Scene::default(), dice: Dice(fastrand::Rng::with_seed(seed)) }
    }

    pub fn texture(&mut self, name: &str, pixels: RgbaImage) -> Option<Texture> {
        Some(Texture::new(self.scene.add_image(Image { name: name.into(), pixels }).expect(VALID)))
    }

    pub fn material(&mut self, name: &str, material: Material) -> MaterialId {
        self.scene.add_material(Material { name: name.into(), ..material }).expect(VALID)
    }

    pub fn part(&mut self, name: &str, shape: &Shape, material: MaterialId) -> Part {
        Part { mesh: self.scene.add_mesh(shape.to_mesh(name)).expect(VALID), material }
    }

    pub fn place(&mut self, instance: Instance) -> InstanceId {
        self.scene.add_instance(instance).expect(VALID)
    }

    /// Adds a light on a node of its own, whose name and number tell it apart in reports.
    pub fn light(&mut self, name: &str, light: Light, parent: Option<NodeId>) {
        let node = Node { parent, ..Node::new(format!("{name} {}", self.scene.lights().len()), light.position) };
        let node = self.scene.add_node(node).expect(VALID);
        let light = self.scene.add_light(Light { position: DVec3::ZERO, ..light }).expect(VALID);
        self.scene.attach(node, light).expect(VALID);
    }

    /// Repeats a curve for ever, beginning `ahead` seconds into it.
    pub fn repeat(&mut self, target: Target, curve: &Arc<Curve>, ahead: f32) {
        let channel = Channel { target, curve: curve.clone(), start: -f64::from(ahead), looping: true };
        self.scene.add_channel(channel).expect(VALID);
    }

    /// Adds a camera whose position and rotation are a function of the time in seconds.
    pub fn fly(&mut self, name: &str, pose: impl Fn(f32) -> (Vec3, Quat)) {
        let node = self.scene.add_node(Node::new(name, DVec3::ZERO)).expect(VALID);
        let projection = Projection::Perspective { yfov: 52_f32.to_radians(), near: 0.1, far: None };
        let camera = Camera { position: DVec3::ZERO, rotation: Quat::IDENTITY, projection };
        let camera = self.scene.add_camera(name, camera).expect(VALID);
        self.scene.attach(node, camera).expect(VALID);
        let (seconds, keys) = (FLIGHT_SECONDS as f32, 8 * FLIGHT_SECONDS);
        self.repeat(Target::Translation(node), &sampled(seconds, keys, |time| pose(time).0.to_array()), 0.0);
        self.repeat(Target::Rotation(node), &sampled(seconds, keys, |time| pose(time).1.to_array()), 0.0);
    }
}

/// A curve through evenly spaced values of a function of time.
pub fn sampled<const N: usize>(seconds: f32, steps: u32, value: impl Fn(f32) -> [f32; N]) -> Arc<Curve> {
    let times = (0..=steps).map(|step| step as f32 / steps as f32 * seconds);
    let keys = times.map(|time| (f64::from(time), value(time).map(f64::from)));
    Arc::new(Curve::from_keys(Interpolation::Linear, keys).expect(VALID))
}

/// A camera's rotation: radians to the left of -Z, and above the horizon.
pub fn gaze(left: f32, up: f32) -> Quat {
    Quat::from_rotation_y(left) * Quat::from_rotation_x(up)
}

/// Something upright, turned about the vertical by `yaw` radians.
pub fn standing(position: Vec3, yaw: f32, scale: f32) -> Affine3A {
    Affine3A::from_scale_rotation_translation(Vec3::splat(scale), Quat::from_rotation_y(yaw), position)
}

pub fn offset(x: f32, y: f32, z: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::new(x, y, z))
}

/// Seeded random choices, which are the same on 32-bit and 64-bit machines.
pub struct Dice(fastrand::Rng);

impl Dice {
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.f32()
    }

    /// Within `reach` of zero, and more often near it.
    pub fn around(&mut self, reach: f32) -> f32 {
        (self.0.f32() - self.0.f32()) * reach
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.0.f32() < probability
    }

    pub fn angle(&mut self) -> f32 {
        self.between(0.0, TAU)
    }

    pub fn direction(&mut self) -> Vec3 {
        Quat::from_rotation_y(self.angle()) * Quat::from_rotation_x(self.between(-1.0, 1.0).asin()) * Vec3::Z
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.0.u32(..options.len() as u32) as usize]
    }
}
