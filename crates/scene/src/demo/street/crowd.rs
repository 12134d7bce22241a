//! Skinned people who walk round the blocks.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec3, Quat, Vec3, vec3};

use super::{BLOCK_HALF, BLOCK_PITCH, KERB_HEIGHT, Town, blocks};
use crate::demo::shape::{Shape, ring};
use crate::demo::stage::{Dice, Stage, VALID, sampled, standing};
use crate::{Curve, Node, NodeId, Skin, Target};

const WALKERS: usize = 600;
const LAP_SECONDS: f32 = 144.0;
/// The time for a step with each foot. A lap holds a whole number of them.
const STRIDE_SECONDS: f32 = 1.125;

// Heights in metres.
const HIP: f32 = 0.92;
const KNEE: f32 = 0.5;
const SHOULDER: f32 = 1.42;

/// A joint that swings forwards and back. Joint 0 is the body; these follow it, for one side and then the other.
struct Limb {
    pivot_height: f32,
    /// Whether it hangs from the limb before it, rather than from the body.
    is_lower: bool,
    /// Its backward swing in radians, at a phase of the stride.
    swing: fn(f32) -> f32,
}

const LIMBS: [Limb; 3] = [
    Limb { pivot_height: HIP, is_lower: false, swing: |phase| -0.1 - 0.38 * phase.sin() },
    Limb { pivot_height: KNEE, is_lower: true, swing: |phase| 0.1 + 0.9 * (phase + 0.5).cos().max(0.0).powi(2) },
    Limb { pivot_height: SHOULDER, is_lower: false, swing: |phase| 0.3 * phase.sin() },
];

pub fn walk(town: &mut Town) {
    let stage = &mut town.stage;
    let people = [(); 20].map(|()| {
        let shape = person(&mut stage.dice);
        stage.part("walker", &shape, town.matte)
    });
    let laps = [(1.65, 1.0), (2.0, 1.0), (2.45, -1.0), (2.8, -1.0)].map(|(out, way)| lap(BLOCK_HALF + out, way));
    let swings = LIMBS.map(|limb| {
        sampled(STRIDE_SECONDS, 16, |time| Quat::from_rotation_x((limb.swing)(time / STRIDE_SECONDS * TAU)).to_array())
    });
    let pivots = LIMBS.iter().chain(&LIMBS).map(|limb| f64::from(limb.pivot_height));
    let inverse_binds: Arc<[_]> =
        [0.0].into_iter().chain(pivots).map(|y| DAffine3::from_translation(DVec3::NEG_Y * y)).collect();
    let everywhere: Vec<Vec3> = blocks().collect();
    let downtown: Vec<Vec3> = blocks().filter(|block| block.distance(Vec3::NEG_Z * 60.0) < BLOCK_PITCH).collect();
    for index in 0..WALKERS {
        let dice = &mut stage.dice;
        let block = dice.pick(if index % 4 == 0 { &downtown } else { &everywhere });
        let (figure, (path, heading)) = (dice.pick(&people), dice.pick(&laps.each_ref()));
        let (stature, ahead) = (dice.between(0.92, 1.06), dice.between(0.0, LAP_SECONDS));
        let block = stage.scene.add_node(Node::new("block", block.as_dvec3())).expect(VALID);
        let body = Node::new("walker", standing(Vec3::ZERO, 0.0, stature).as_daffine3()).under(block);
        let body = stage.scene.add_node(body).expect(VALID);
        stage.repeat(Target::Translation(body), path, ahead);
        stage.repeat(Target::Rotation(body), heading, ahead);
        let skin = Skin { joints: skeleton(stage, body, &swings, ahead).into(), inverse_binds: inverse_binds.clone() };
        let instance = stage.place(figure.at(Affine3A::IDENTITY));
        stage.scene.set_skin(instance, skin).expect(VALID);
    }
}

/// Hangs swinging limbs from a body, and returns all the joints.
fn skeleton(stage: &mut Stage, body: NodeId, swings: &[Arc<Curve>; 3], ahead: f32) -> Vec<NodeId> {
    let mut joints = vec![body];
    for lag in [0.0, STRIDE_SECONDS / 2.0] {
        for (limb, swing) in LIMBS.iter().zip(swings) {
            let (parent, base) = if limb.is_lower { (joints[joints.len() - 1], HIP) } else { (body, 0.0) };
            let node = Node::new("limb", DVec3::Y * f64::from(limb.pivot_height - base)).under(parent);
            let node = stage.scene.add_node(node).expect(VALID);
            stage.repeat(Target::Rotation(node), swing, ahead + lag);
            joints.push(node);
        }
    }
    joints
}

/// The position and heading of someone who walks a square, `half` metres from its centre, one `way` or the other.
fn lap(half: f32, way: f32) -> (Arc<Curve>, Arc<Curve>) {
    let position = |time: f32| {
        let sides = (way * time / LAP_SECONDS * 4.0).rem_euclid(4.0);
        let along = vec3((2.0 * sides.fract() - 1.0) * half, KERB_HEIGHT, half);
        Quat::from_rotation_y(sides.floor() * PI / 2.0) * along
    };
    let heading = |time: f32| {
        let step = position(time + 0.5) - position(time - 0.5);
        Quat::from_rotation_y(step.x.atan2(step.z)).to_array()
    };
    (sampled(LAP_SECONDS, 4, |time| position(time).to_array()), sampled(LAP_SECONDS, 288, heading))
}

/// Someone in a coat, facing +Z.
fn person(dice: &mut Dice) -> Shape {
    let coat = dice.pick(&[0xB08850, 0x9C2C2C, 0x2C4468, 0x3A3A40, 0xD8B030, 0x486048, 0xC8C0B0, 0x684060]);
    let trousers = dice.pick(&[0x24282E, 0x34445C, 0x4A4036]);
    let (skin, hair) =
        (dice.pick(&[0xE8B898, 0xC08860, 0x805030]), dice.pick(&[0x20160E, 0x5A3820, 0xB89050, 0x909090]));
    let mut shape = Shape::new();
    shape.paint(skin).ball([0.0, 1.63, 0.01], [0.085, 0.115, 0.095], 5).tube(
        [0.0, 1.45, 0.0],
        [0.0, 1.56, 0.0],
        [0.05; 2],
        6,
    );
    shape.paint(hair).ball([0.0, 1.665, -0.02], [0.095, 0.1, 0.1], 4);
    shape.paint(coat).pillow([0.0, 1.2, 0.0], [0.19, 0.3, 0.125], 0.7, 6);
    shape.lathe([0.0; 3], &[[0.2, dice.between(0.6, 0.85)], [0.135, 1.12]], 8);
    let has_umbrella = dice.chance(0.3);
    for (side, thigh) in [(-1.0, 1), (1.0, 4)] {
        let leg = |y: f32| [side * 0.085, y, 0.0];
        shape.paint(trousers).joint(thigh).tube(leg(KNEE - 0.02), leg(HIP), [0.06, 0.085], 6);
        shape.joint(thigh + 1).tube(leg(0.06), leg(KNEE + 0.03), [0.042, 0.06], 6);
        shape.paint(0x1A1614).ball([side * 0.085, 0.045, 0.05], [0.05, 0.045, 0.13], 3);
        let holds = has_umbrella && side > 0.0;
        let elbow = vec3(side * 0.25, 1.13, -0.01);
        let hand = if holds { vec3(0.14, 1.25, 0.24) } else { vec3(side * 0.25, 0.86, 0.08) };
        shape.paint(coat).joint(if holds { 0 } else { thigh + 2 }).tube(elbow, hand, [0.047, 0.036], 6);
        shape.tube([side * 0.19, SHOULDER + 0.02, 0.0], elbow, [0.058, 0.047], 6).paint(skin).ball(hand, [0.042; 3], 3);
        if holds {
            let canopy = hand + ring(0.6) * 0.12 + Vec3::Y * 0.62;
            shape
                .paint(0x202020)
                .tube(hand, canopy, [0.01; 2], 3)
                .paint(dice.pick(&[0xC02830, 0x202428, 0xE0B030, 0x286880]));
            shape.lathe(canopy.into(), &[[0.52, 0.0], [0.35, 0.15], [0.02, 0.24]], 8);
        }
    }
    shape
}
