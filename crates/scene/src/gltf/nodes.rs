//! Nodes, and the instances, lights, cameras and skins on them.

use std::collections::HashMap;

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};

use super::accessor::Accessor;
use super::error::{Context, Result, ensure};
use super::extras::Flags;
use super::json::{self, Element, Integer, find};
use super::limits::{INSTANCES, LIGHTS, check_count};
use super::meshes::Part;
use super::tree::Tree;
use super::{Document, lights};
use crate::{Instance, Light, LightId, Node, NodeId, Pose, Scene, Skin, Transform, Trs};

/// About what the scene holds for an instance on a node, and for each joint of a skinned one.
const INSTANCE_BYTES: usize = 320;
const JOINT_BYTES: usize = 80;

/// What the file's nodes and lights became, by index.
pub struct Handles {
    pub nodes: Vec<Option<NodeId>>,
    /// A light that several nodes share becomes one for each.
    pub lights: Vec<Vec<LightId>>,
}

pub fn load(document: &Document, tree: &Tree, meshes: &[Vec<Part>], scene: &mut Scene) -> Result<Handles> {
    let (json, notes) = (&document.json, &document.notes);
    let definitions = json.extensions.punctual.lights.iter().enumerate();
    let light = |(index, light): (usize, &json::Light)| {
        let label = light.label(index);
        Some((lights::light(light, label, notes)?, Flags::read(light.extras.as_deref(), label, notes)))
    };
    let mesh_flags =
        |(index, mesh): (usize, &json::Mesh)| Flags::read(mesh.extras.as_deref(), mesh.label(index), notes);
    let mut builder = Builder {
        document,
        tree,
        meshes,
        scene,
        handles: Handles { nodes: vec![None; json.nodes.len()], lights: vec![Vec::new(); definitions.len()] },
        lights: definitions.map(light).collect(),
        mesh_flags: json.meshes.iter().enumerate().map(mesh_flags).collect(),
        inherited: vec![Flags::default(); json.nodes.len()],
        skins: HashMap::new(),
    };
    builder.check_counts()?;
    for &index in &tree.order {
        let id = builder.node(index)?;
        builder.populate(index, id).at(json.nodes[index].label(index))?;
    }
    builder.add_cameras()?;
    Ok(builder.handles)
}

struct Builder<'a> {
    document: &'a Document<'a>,
    tree: &'a Tree,
    meshes: &'a [Vec<Part>],
    scene: &'a mut Scene,
    handles: Handles,
    lights: Vec<Option<(Light, Flags)>>,
    mesh_flags: Vec<Flags>,
    /// What each node passes on to its children.
    inherited: Vec<Flags>,
    skins: HashMap<usize, Skin>,
}

impl Builder<'_> {
    /// Checks the numbers of instances and lights before any is made.
    fn check_counts(&self) -> Result<()> {
        let json = &self.document.json;
        let (mut instances, mut lights) = (0_usize, 0);
        for &index in &self.tree.order {
            let (node, label) = (&json.nodes[index], json.nodes[index].label(index));
            let copies = node.instancing().and_then(|attributes| attributes.values().next());
            let copies = copies.map_or(Ok(1), |&first| find(&json.accessors, first).map(|(first, _)| first.count.0));
            let added = copies.at(label)?.saturating_mul(node.mesh.map_or(0, |mesh| self.meshes[mesh.0].len()));
            instances = instances.saturating_add(added);
            lights += usize::from(node.light().is_some());
            check_count(instances, INSTANCES, "instances").at(label)?;
            check_count(lights, LIGHTS, "lights").at(label)?;
            self.document.geometry.spend(added, INSTANCE_BYTES, "instances").at(label)?;
        }
        Ok(())
    }

    /// The node, which is added with its ancestors if need be: a joint may come later, or lie outside the scene.
    fn node(&mut self, index: usize) -> Result<NodeId> {
        if let Some(id) = self.handles.nodes[index] {
            return Ok(id);
        }
        let ancestors = std::iter::successors(self.tree.parents[index], |&child| self.tree.parents[child]);
        let missing: Vec<_> = ancestors.take_while(|&ancestor| self.handles.nodes[ancestor].is_none()).collect();
        for ancestor in missing.into_iter().rev() {
            self.add_node(ancestor)?;
        }
        self.add_node(index)
    }

    fn add_node(&mut self, index: usize) -> Result<NodeId> {
        let json = &self.document.json.nodes[index];
        let node = Node {
            name: json.label(index).name_or_place(),
            parent: self.tree.parents[index].and_then(|parent| self.handles.nodes[parent]),
            transform: json.transform(),
            visible: json.extensions.as_ref().and_then(|extensions| extensions.visibility.visible).unwrap_or(true),
        };
        Ok(*self.handles.nodes[index].insert(self.scene.add_node(node).at(json.label(index))?))
    }

    /// Adds a node's instances and light. Its own flags beat those of its mesh or light, which beat its ancestors'.
    fn populate(&mut self, index: usize, id: NodeId) -> Result<()> {
        let node = &self.document.json.nodes[index];
        let own = Flags::read(node.extras.as_deref(), node.label(index), &self.document.notes);
        let inherited = self.tree.parents[index].map_or_else(Flags::default, |parent| self.inherited[parent]);
        self.inherited[index] = own.or(inherited);
        if let Some(Integer(mesh)) = node.mesh {
            self.add_instances(node, id, mesh, own.or(self.mesh_flags[mesh]).or(inherited))?;
        }
        let Some(light) = node.light() else { return Ok(()) };
        let (_, label) = find(&self.document.json.extensions.punctual.lights, light)?;
        let Some((light, flags)) = self.lights[label.index] else { return Ok(()) };
        let Flags { cast_shadows, mobility, always_shadow, .. } = own.or(flags).or(inherited);
        let (cast_shadows, mobility) = (cast_shadows.unwrap_or(true), mobility.unwrap_or_default());
        let light = self.scene.add_light(Light { cast_shadows, mobility, always_shadow, ..light }).at(label)?;
        self.handles.lights[label.index].push(light);
        Ok(self.scene.attach(id, light)?)
    }

    fn add_instances(&mut self, node: &json::Node, id: NodeId, mesh: usize, flags: Flags) -> Result<()> {
        let copies = Copies::read(self.document, node).at("EXT_mesh_gpu_instancing")?;
        let skin = node.skin.filter(|_| node.instancing().is_none()).map(|skin| self.skin(skin)).transpose()?;
        let weights = node.weights.as_deref().unwrap_or(&self.document.json.meshes[mesh].weights);
        for part in &self.meshes[mesh] {
            let shape = self.scene.mesh(part.mesh);
            let (skinned, targets) =
                shape.map_or((false, 0), |mesh| (!mesh.joints.is_empty(), mesh.morph_targets.len()));
            let skin = skin.as_ref().filter(|_| skinned);
            let pose_bytes = skin.map_or(0, |skin| skin.joints.len() * JOINT_BYTES) + targets * size_of::<f32>();
            self.document.geometry.spend(copies.count, pose_bytes, "poses")?;
            let weights = &weights[..targets.min(weights.len())];
            let is_morphed = weights.iter().any(|&weight| weight != 0.0);
            for copy in 0..copies.count {
                let instance = self.scene.add_instance(Instance {
                    cast_shadows: flags.cast_shadows.unwrap_or(true),
                    shadow_tier: flags.shadow_tier,
                    tint: copies.tint(copy),
                    pose: is_morphed.then(|| Box::new(Pose { weights: weights.to_vec(), ..Pose::default() })),
                    ..Instance::new(part.mesh, part.material, copies.transform(copy))
                })?;
                self.scene.attach(id, instance)?;
                if let Some(skin) = skin {
                    self.scene.set_skin(instance, skin.clone())?;
                }
            }
        }
        Ok(())
    }

    fn skin(&mut self, index: Integer) -> Result<Skin> {
        if let Some(skin) = self.skins.get(&index.0) {
            return Ok(skin.clone());
        }
        let (json, label) = find(&self.document.json.skins, index)?;
        let skin = self.read_skin(json).at(label)?;
        self.skins.insert(index.0, skin.clone());
        Ok(skin)
    }

    fn read_skin(&mut self, json: &json::Skin) -> Result<Skin> {
        let (document, count) = (self.document, json.joints.len());
        let matrices = json.inverse_bind_matrices.map(|index| document.accessor(index, 16..=16)).transpose()?;
        let available = matrices.as_ref().map_or(count, |matrices| matrices.count);
        ensure!(available >= count, "it has {count} joints, but only {available} inverse bind matrices");
        let inverse_bind =
            |joint| matrices.as_ref().map_or(DAffine3::IDENTITY, |matrices| affine(&matrices.get(joint)));
        let joints = json.joints.iter().map(|&joint| self.node(find(&document.json.nodes, joint)?.1.index));
        Ok(Skin { joints: joints.collect::<Result<_>>()?, inverse_binds: (0..count).map(inverse_bind).collect() })
    }

    /// Adds the cameras in the file's order, since the first is the default.
    fn add_cameras(&mut self) -> Result<()> {
        let json = &self.document.json;
        let holders = self.tree.order.iter().filter_map(|&index| Some((json.nodes[index].camera?.0, index)));
        for (camera, index) in holders.collect::<std::collections::BTreeSet<_>>() {
            let (camera, label) = find(&json.cameras, Integer(camera)).at(json.nodes[index].label(index))?;
            if let Some(camera) = lights::camera(camera, label, &self.document.notes) {
                let (node, camera) = (self.node(index)?, self.scene.add_camera(label.name, camera)?);
                self.scene.attach(node, camera)?;
            }
        }
        Ok(())
    }
}

impl json::Node {
    fn transform(&self) -> Transform {
        match &self.matrix {
            // Some exporters write an identity matrix beside the parts.
            Some(matrix) if affine(matrix) != DAffine3::IDENTITY => affine(matrix).into(),
            _ => parts(self.translation, self.rotation, self.scale.unwrap_or([1.0; 3])),
        }
    }

    fn light(&self) -> Option<Integer> {
        self.extensions.as_ref()?.punctual.light
    }

    pub fn instancing(&self) -> Option<&json::Attributes> {
        Some(&self.extensions.as_ref()?.instancing.attributes).filter(|attributes| !attributes.is_empty())
    }
}

fn affine(columns: &[f64; 16]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(columns))
}

/// An absent rotation is all zeros. NaN is kept, so that the scene refuses it.
fn parts(translation: [f64; 3], rotation: [f64; 4], scale: [f64; 3]) -> Transform {
    let rotation = if rotation == [0.0; 4] { DVec4::W } else { DVec4::from(rotation).normalize() };
    Trs { translation: translation.into(), rotation: DQuat::from_vec4(rotation), scale: scale.into() }.into()
}

/// The copies of a node's mesh: one, unless it has `EXT_mesh_gpu_instancing`.
#[derive(Default)]
struct Copies<'a> {
    count: usize,
    translations: Option<Accessor<'a>>,
    rotations: Option<Accessor<'a>>,
    scales: Option<Accessor<'a>>,
    /// What three.js and gltfpack write for a colour of each instance.
    colors: Option<Accessor<'a>>,
}

impl<'a> Copies<'a> {
    fn read(document: &'a Document, node: &json::Node) -> Result<Self> {
        let Some(attributes) = node.instancing() else { return Ok(Self { count: 1, ..Self::default() }) };
        let count_of = |&index: &Integer| Ok(find(&document.json.accessors, index)?.0.count.0);
        let counts = attributes.values().map(count_of).collect::<Result<Vec<_>>>()?;
        ensure!(counts.iter().all(|&count| count == counts[0]), "its attributes have different counts: {counts:?}");
        let read = |name: &str, widths| {
            attributes.get(name).map(|&index| document.accessor(index, widths)).transpose().at(name)
        };
        Ok(Self {
            count: counts[0],
            translations: read("TRANSLATION", 3..=3)?,
            rotations: read("ROTATION", 4..=4)?,
            scales: read("SCALE", 3..=3)?,
            colors: read("_COLOR_0", 3..=4)?,
        })
    }

    fn transform(&self, copy: usize) -> DAffine3 {
        let translation = self.translations.as_ref().map_or([0.0; 3], |all| all.get(copy));
        let rotation = self.rotations.as_ref().map_or([0.0; 4], |all| all.get(copy));
        parts(translation, rotation, self.scales.as_ref().map_or([1.0; 3], |all| all.get(copy))).matrix()
    }

    fn tint(&self, copy: usize) -> glam::Vec3 {
        self.colors.as_ref().map_or(DVec3::ONE, |all| all.get(copy).into()).as_vec3()
    }
}
