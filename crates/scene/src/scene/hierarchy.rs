//! The tree of nodes, and how a change runs down it.

use glam::DAffine3;

use super::animation::Driven;
use crate::error::{finite, require};
use crate::{InstanceId, NodeId, Object, Scene, SceneError, Transform, transform};

/// A named frame in the hierarchy, which carries other nodes and whatever is [attached](Scene::attach) to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// For finding it, and for messages.
    pub name: String,
    /// The node that carries it. It cannot be changed later.
    pub parent: Option<NodeId>,
    /// From its space to its parent's, or to the world.
    pub transform: Transform,
    /// False hides the instances and lights on it and below it.
    pub visible: bool,
}

impl Node {
    /// A visible node with no parent.
    pub fn new(name: impl Into<String>, transform: impl Into<Transform>) -> Self {
        Self { name: name.into(), parent: None, transform: transform.into(), visible: true }
    }

    /// The same node, carried by `parent`.
    pub fn under(self, parent: NodeId) -> Self {
        Self { parent: Some(parent), ..self }
    }

    fn check(&self) -> Result<(), SceneError> {
        finite(transform::is_finite(&self.transform.matrix()), "the transform")
    }
}

#[derive(Clone)]
pub(super) struct NodeEntry {
    pub node: Node,
    pub world: DAffine3,
    /// Whether it and all its ancestors are visible.
    pub shown: bool,
    /// Whether a channel moves or hides it or an ancestor.
    pub animated: bool,
    pub driven: Driven,
    /// Whether `world`, `shown` or `animated` may be out of date.
    dirty: bool,
    /// Its place among its parent's children.
    index: u32,
    pub children: Vec<NodeId>,
    pub objects: Vec<Object>,
    /// The skinned instances of which it is a joint.
    pub deforms: Vec<InstanceId>,
}

/// Work left for [`Scene::propagate`]. It is empty between calls, and kept only for its memory.
#[derive(Clone, Default)]
pub(super) struct Pending {
    nodes: Vec<NodeId>,
    stack: Vec<NodeId>,
    pub poses: Vec<InstanceId>,
}

impl Scene {
    /// Adds a node, whose parent must be in the scene.
    ///
    /// ```
    /// use glam::DVec3;
    /// use lamplighter_scene::{Light, Node, Scene};
    ///
    /// let mut scene = Scene::default();
    /// let post = scene.add_node(Node::new("post", DVec3::X))?;
    /// let lamp = scene.add_light(Light::point(DVec3::new(0.0, 4.0, 0.0), 200.0))?;
    /// scene.attach(post, lamp)?;
    /// scene.edit_node(post, |node| node.transform = DVec3::Z.into())?;
    /// assert_eq!(scene.light(lamp).unwrap().position, DVec3::new(0.0, 4.0, 1.0));
    /// # Ok::<(), lamplighter_scene::SceneError>(())
    /// ```
    pub fn add_node(&mut self, node: Node) -> Result<NodeId, SceneError> {
        node.check()?;
        let parent = node.parent;
        let index = match parent {
            Some(parent) => self.nodes.get(parent).ok_or(SceneError::Stale("parent node"))?.children.len() as u32,
            None => 0,
        };
        let id = self.nodes.insert(NodeEntry {
            node,
            world: DAffine3::IDENTITY,
            shown: true,
            animated: false,
            driven: Driven::default(),
            dirty: false,
            index,
            children: Vec::new(),
            objects: Vec::new(),
            deforms: Vec::new(),
        });
        if let Some(parent) = parent {
            self.nodes[parent].children.push(id);
        }
        self.refresh(id);
        Ok(id)
    }

    /// The node as it stands now, unless it was removed.
    pub fn node(&self, id: NodeId) -> Option<&Node> {
        self.nodes.get(id).map(|entry| &entry.node)
    }

    /// All nodes, in slot order.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = (NodeId, &Node)> {
        self.nodes.iter().map(|(id, entry)| (id, &entry.node))
    }

    /// From the node's space to the world, unless it was removed.
    pub fn world_transform(&self, id: NodeId) -> Option<DAffine3> {
        self.nodes.get(id).map(|entry| entry.world)
    }

    /// The node and all below it, parents before children.
    pub fn subtree(&self, root: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        let mut stack = Vec::from_iter(self.nodes.contains_key(root).then_some(root));
        std::iter::from_fn(move || {
            let id = stack.pop()?;
            stack.extend(self.nodes[id].children.iter().rev());
            Some(id)
        })
    }

    /// The first node with this name.
    pub fn find_node(&self, name: &str) -> Result<NodeId, SceneError> {
        self.find_among(self.nodes.keys(), name)
    }

    /// The first node with this name at or below `root`, such as a part of one placed prefab.
    pub fn find_node_under(&self, root: NodeId, name: &str) -> Result<NodeId, SceneError> {
        self.nodes.get(root).ok_or(SceneError::Stale("node"))?;
        self.find_among(self.subtree(root), name)
    }

    fn find_among(&self, ids: impl Iterator<Item = NodeId> + Clone, name: &str) -> Result<NodeId, SceneError> {
        let name_of = |id: NodeId| self.nodes[id].node.name.as_str();
        let found = ids.clone().find(|&id| name_of(id) == name);
        found.ok_or_else(|| SceneError::not_found("node", name, ids.map(name_of)))
    }

    /// Moves, hides or renames a node, unless the result is invalid. All that it carries follows.
    pub fn edit_node(&mut self, id: NodeId, edit: impl FnOnce(&mut Node)) -> Result<(), SceneError> {
        let entry = self.nodes.get_mut(id).ok_or(SceneError::Stale("node"))?;
        let mut node = entry.node.clone();
        edit(&mut node);
        node.check()?;
        require!(node.parent == entry.node.parent, "a node's parent cannot be changed");
        entry.node = node;
        self.touch(id);
        self.propagate();
        Ok(())
    }

    /// Removes a node, all nodes below it, everything attached to them, and their animation.
    pub fn remove_node(&mut self, root: NodeId) -> Result<(), SceneError> {
        let entry = self.nodes.get(root).ok_or(SceneError::Stale("node"))?;
        if let (Some(parent), index) = (entry.node.parent, entry.index) {
            let siblings = &mut self.nodes[parent].children;
            siblings.swap_remove(index as usize);
            if let Some(&moved) = siblings.get(index as usize) {
                self.nodes[moved].index = index;
            }
        }
        let mut had_channels = false;
        for id in self.subtree(root).collect::<Vec<_>>() {
            while let Some(&object) = self.nodes[id].objects.last() {
                match object {
                    Object::Instance(instance) => self.remove_instance(instance).map(drop)?,
                    Object::Light(light) => had_channels |= self.discard_light(light)?.animated,
                    Object::Camera(camera) => self.remove_camera(camera).map(drop)?,
                }
            }
            had_channels |= self.nodes.remove(id).is_some_and(|entry| entry.driven.any());
        }
        if had_channels {
            self.drop_orphaned_channels();
        }
        Ok(())
    }

    /// Notes that a node changed, for the next [`Self::propagate`].
    #[inline]
    pub(super) fn touch(&mut self, id: NodeId) {
        if !std::mem::replace(&mut self.nodes[id].dirty, true) {
            self.pending.nodes.push(id);
        }
    }

    /// Updates everything below the touched nodes, each node once.
    pub(super) fn propagate(&mut self) {
        while let Some(id) = self.pending.nodes.pop() {
            if !self.nodes[id].dirty {
                continue;
            }
            let ancestors = std::iter::successors(Some(id), |&id| self.nodes[id].node.parent);
            self.pending.stack.extend(ancestors.filter(|&id| self.nodes[id].dirty).last());
            while let Some(id) = self.pending.stack.pop() {
                self.refresh(id);
                self.pending.stack.extend_from_slice(&self.nodes[id].children);
            }
        }
        while let Some(instance) = self.pending.poses.pop() {
            self.update_pose(instance);
        }
    }

    /// Updates one node from its parent, and then what is attached to it.
    #[inline]
    fn refresh(&mut self, id: NodeId) {
        let node = &self.nodes[id].node;
        let (world, shown, animated) = match node.parent.map(|parent| &self.nodes[parent]) {
            Some(parent) => (&parent.world, parent.shown, parent.animated),
            None => (&DAffine3::IDENTITY, true, false),
        };
        let world = transform::compose(world, &node.transform.matrix());
        let entry = &mut self.nodes[id];
        entry.world = world;
        entry.shown = shown && entry.node.visible;
        entry.animated |= animated;
        entry.dirty = false;
        for &instance in &entry.deforms {
            if self.instances[instance].skin.as_mut().is_some_and(|binding| binding.invalidate()) {
                self.pending.poses.push(instance);
            }
        }
        for index in 0..entry.objects.len() {
            self.follow(self.nodes[id].objects[index]);
        }
    }
}
