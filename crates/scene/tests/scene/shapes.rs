//! Small scenes built in code.

use glam::{DAffine3, DVec3, Vec3, Vec4};
use lamplighter_scene::{Channel, Curve, Instance, InstanceId, Interpolation, Material, Mesh, Node, NodeId, Scene};
use lamplighter_scene::{Skin, Target};

/// A closed cube with edges of one metre, round the origin.
pub fn cube() -> Mesh {
    let corner = |index: u32| Vec3::from([1, 2, 4].map(|bit| if index & bit == 0 { -0.5 } else { 0.5 }));
    let faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let indices = faces.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).collect();
    Mesh { name: "cube".into(), positions: (0..8).map(corner).collect(), indices, ..Mesh::default() }
}

/// An instance of a mesh and a material of its own.
pub fn add(scene: &mut Scene, mesh: Mesh, transform: DAffine3) -> InstanceId {
    let (mesh, material) = (scene.add_mesh(mesh).unwrap(), scene.add_material(Material::default()).unwrap());
    scene.add_instance(Instance::new(mesh, material, transform)).unwrap()
}

/// A cube on a node of its own.
pub fn add_cube(scene: &mut Scene, node: Node) -> (NodeId, InstanceId) {
    let (node, instance) = (scene.add_node(node).unwrap(), add(scene, cube(), DAffine3::IDENTITY));
    scene.attach(node, instance).unwrap();
    (node, instance)
}

/// A cube whose top follows the node "elbow", which is carried by the node "shoulder".
pub fn add_arm(scene: &mut Scene, at: DVec3) -> ([NodeId; 2], InstanceId) {
    let shoulder = scene.add_node(Node::new("shoulder", at)).unwrap();
    let elbow = scene.add_node(Node::new("elbow", DVec3::Y).under(shoulder)).unwrap();
    let weights = cube().positions.iter().map(|corner| if corner.y > 0.0 { Vec4::Y } else { Vec4::X }).collect();
    let arm = add(scene, Mesh { joints: vec![[0, 1, 0, 0]; 8], weights, ..cube() }, DAffine3::IDENTITY);
    let inverse_binds = [DAffine3::IDENTITY, DAffine3::from_translation(-DVec3::Y)].into();
    scene.attach(shoulder, arm).unwrap();
    scene.set_skin(arm, Skin { joints: [shoulder, elbow].into(), inverse_binds }).unwrap();
    ([shoulder, elbow], arm)
}

/// A straight change over the first `seconds`.
pub fn ramp<const N: usize>(target: Target, from: [f64; N], to: [f64; N], seconds: f64) -> Channel {
    Channel::new(target, Curve::from_keys(Interpolation::Linear, [(0.0, from), (seconds, to)]).unwrap())
}

pub fn position(scene: &Scene, instance: InstanceId) -> DVec3 {
    scene.instance(instance).unwrap().transform.translation
}
