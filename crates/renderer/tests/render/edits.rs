//! After any sequence of edits and frames, the picture is that of a renderer that saw only the result.

use fastrand::Rng;
use lamplighter::glam::{Vec3, Vec4};
use lamplighter::scene::*;

use crate::fixture::*;

const SEEDS: std::ops::Range<u64> = 0..12;
const EDITS: u32 = 60;

/// A scene, and the dice that decide what becomes of it.
struct Editor {
    stage: Stage,
    random: Rng,
}

impl Editor {
    fn new(seed: u64) -> Self {
        let mut editor = Self { stage: Stage::with_floor(16.0), random: Rng::with_seed(seed) };
        editor.stage.light(Light { intensity: 2.0, cast_shadows: false, ..sun([0.0, 1.0, 0.5]) });
        for _ in 0..4 {
            editor.add_instance();
            editor.add_light();
        }
        editor
    }

    fn point(&mut self, low: f64, high: f64) -> [f64; 3] {
        [6.0 * self.random.f64() - 3.0, low + (high - low) * self.random.f64(), 6.0 * self.random.f64() - 3.0]
    }

    fn camera(&mut self) -> Camera {
        let [x, y, z] = self.point(6.0, 8.0);
        camera([x, y, z + 5.0], [0.0; 3])
    }

    fn mesh(&mut self) -> Mesh {
        let mut mesh = shapes::ball(self.random.u32(2..8));
        let positions = mesh.positions.iter().map(|position| *position * Vec3::X).collect();
        mesh.morph_targets.push(MorphTarget { positions, ..MorphTarget::default() });
        mesh
    }

    fn material(&mut self) -> Material {
        let (side, shade) = (8 << self.random.u32(0..4), self.random.u8(50..));
        let stripes = self.stage.texture(side, |x, _| [shade, 200, 100, if 2 * x < side { 255 } else { 0 }]);
        Material {
            base_color: Vec4::new(0.9, self.random.f32(), 0.5, if self.random.bool() { 1.0 } else { 0.4 }),
            base_color_texture: self.random.bool().then_some(stripes),
            alpha: self.random.choice([Alpha::Opaque, Alpha::Opaque, Alpha::Mask(0.3), Alpha::Blend]).unwrap(),
            emission: Vec3::X * f32::from(self.random.u8(..5) == 0),
            double_sided: self.random.bool(),
            ..Material::matte(Vec3::ONE)
        }
    }

    fn light(&mut self) -> Light {
        let position = self.point(2.5, 4.0);
        let kinds = [
            lamp(position, 8.0),
            spot_down(position, 7.0, 50.0),
            spot_down(position, 7.0, 80.0),
            Light { intensity: 3.0, ..sun(position.map(|value| value as f32)) },
        ];
        Light { cast_shadows: self.random.u8(..6) > 0, ..self.random.choice(kinds).unwrap() }
    }

    fn add_instance(&mut self) {
        let (mesh, material, center) = (self.mesh(), self.material(), self.point(0.5, 1.5));
        let (mesh, material) = (self.stage.add_mesh(mesh).unwrap(), self.stage.paint(material));
        self.stage.put(mesh, material, placed(center, [1.3; 3]));
    }

    fn add_light(&mut self) {
        let light = self.light();
        self.stage.light(light);
    }

    /// The floor and the first light are left alone.
    fn edit(&mut self) {
        let instances: Vec<_> = self.stage.instances().skip(1).map(|(id, _)| id).collect();
        let lights: Vec<_> = self.stage.lights().skip(1).map(|(id, _)| id).collect();
        match (self.random.u8(..16), self.random.choice(instances), self.random.choice(lights)) {
            (0..10, Some(id), _) => self.edit_instance(id),
            (10, _, Some(id)) => drop(self.stage.remove_light(id).unwrap()),
            (11, _, Some(id)) => self.stage.edit_light(id, |light| light.visible ^= true).unwrap(),
            (12, _, Some(id)) => {
                let other = self.light();
                self.stage.edit_light(id, |light| *light = other).unwrap();
            }
            (13, ..) => self.add_light(),
            _ => self.add_instance(),
        }
    }

    fn edit_instance(&mut self, id: InstanceId) {
        let mut instance = self.stage.instance(id).unwrap().clone();
        match self.random.u8(..10) {
            0 => {
                self.stage.remove_instance(id).unwrap();
                // These are refused while a twin uses them.
                let _ = (self.stage.remove_mesh(instance.mesh), self.stage.remove_material(instance.material));
                return;
            }
            1 => {
                let mesh = self.mesh();
                return self.stage.replace_mesh(instance.mesh, mesh).unwrap();
            }
            2 => {
                let other = self.material();
                return self.stage.edit_material(instance.material, |material| *material = other).unwrap();
            }
            3 => {
                let transform = placed(self.point(0.5, 1.5), [-1.0, 1.0, 1.0]);
                self.stage.add_instance(Instance { transform, ..instance }).unwrap();
                return;
            }
            4 => instance.visible ^= true,
            5 => instance.cast_shadows ^= true,
            6 => instance.tint = Vec3::new(1.0, self.random.f32(), 1.0),
            7 => {
                let pose = Pose { weights: vec![self.random.f32()], ..Pose::default() };
                instance.pose = (self.random.u8(..4) > 0).then(|| Box::new(pose));
            }
            _ => instance.transform.translation = self.point(0.5, 1.5).into(),
        }
        self.stage.edit_instance(id, |old| *old = instance).unwrap();
    }
}

#[test]
fn the_picture_at_rest_owes_nothing_to_the_edits_that_led_to_it() {
    for seed in SEEDS {
        let changes = ["", "shadows.budget=0.05 streaming.budget_mb=0.001", "profile=portable"][seed as usize % 3];
        let (mut editor, mut rig) = (Editor::new(seed), Rig::new([80, 60], changes));
        let mut camera = editor.camera();
        for _ in 0..EDITS {
            editor.edit();
            match editor.random.u8(..20) {
                0 => camera = editor.camera(),
                1 => drop(rig.settled(&mut editor.stage, &camera)),
                2..9 => rig.step(&mut editor.stage, &camera, 0.4 * editor.random.f32()),
                _ => {}
            }
        }
        let expected = Rig::new([80, 60], changes).settled(&mut editor.stage.clone(), &camera);
        // Hysteresis may leave a tile one size from a fresh start's.
        rig.at_rest(&mut editor.stage, &camera).assert_near(&expected, 1, &format!("seed {seed}, at rest"));
        rig.settled(&mut editor.stage, &camera).assert_identical(&expected, &format!("seed {seed}, settled"));
    }
}
