//! Which nodes are in the chosen scene, and whether they form a tree.

use super::Document;
use super::error::{Context, LoadError, LoadErrorKind, Result};
use super::json::{Element, Integer, Node, Root, find};
use super::limits::{NODE_DEPTH, check_count};

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Never,
    Once,
    Often,
}

pub struct Tree {
    /// Of every node of the file.
    pub parents: Vec<Option<usize>>,
    /// The scene's nodes, parents before children.
    pub order: Vec<usize>,
}

impl Tree {
    pub fn of(document: &Document, scene: Option<usize>) -> Result<Self> {
        let nodes = &document.json.nodes;
        let parents = parents(nodes)?;
        let mut listed = vec![false; nodes.len()];
        for index in scene_roots(&document.json, scene)?.unwrap_or_else(|| (0..nodes.len()).collect()) {
            listed[index] = true;
        }

        // Walking the whole file finds every cycle, and lets a scene list a node as well as its parent.
        let mut order = Vec::new();
        let mut reached = vec![false; nodes.len()];
        let roots = (0..nodes.len()).rev().filter(|&index| parents[index].is_none());
        let mut stack: Vec<_> = roots.map(|index| (index, 1, false)).collect();
        while let Some((index, depth, in_scene)) = stack.pop() {
            check_count(depth, NODE_DEPTH, "levels of nodes").at(nodes[index].label(index))?;
            let in_scene = in_scene || listed[index];
            reached[index] = true;
            order.extend(in_scene.then_some(index));
            stack.extend(nodes[index].children.iter().rev().map(|child| (child.0, depth + 1, in_scene)));
        }
        if let Some(unreached) = reached.iter().position(|reached| !reached) {
            let on_cycle = (0..nodes.len()).fold(unreached, |index, _| parents[index].unwrap_or(index));
            return Err(LoadError::invalid("it is its own ancestor, in a cycle").at(nodes[on_cycle].label(on_cycle)));
        }
        Ok(Self { parents, order })
    }

    /// How often the scene uses each of the file's meshes.
    pub fn mesh_uses(&self, document: &Document) -> Result<Vec<Use>> {
        let json = &document.json;
        let mut uses = vec![Use::Never; json.meshes.len()];
        for &index in &self.order {
            if let Some(mesh) = json.nodes[index].mesh {
                find(&json.meshes, mesh).at(json.nodes[index].label(index))?;
                let is_only_use = uses[mesh.0] == Use::Never && json.nodes[index].instancing().is_none();
                uses[mesh.0] = if is_only_use { Use::Once } else { Use::Often };
            }
        }
        Ok(uses)
    }
}

fn parents(nodes: &[Node]) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        for &child in &node.children {
            let (_, label) = find(nodes, child).at(node.label(index))?;
            if let Some(other) = parents[child.0].replace(index) {
                let cause =
                    format!("it is a child of both nodes[{other}] and nodes[{index}]: a cycle or a shared node");
                return Err(LoadError::invalid(cause).at(label));
            }
        }
    }
    Ok(parents)
}

/// The nodes that the chosen scene lists, unless the file has no scenes.
fn scene_roots(json: &Root, chosen: Option<usize>) -> Result<Option<Vec<usize>>> {
    let (scene, label) = match chosen {
        Some(index) => find(&json.scenes, Integer(index)).map_err(|error| {
            LoadError::new(LoadErrorKind::Missing, error.cause, "choose one of the file's scenes, counting from 0")
        })?,
        None if json.scenes.is_empty() => return Ok(None),
        None => find(&json.scenes, json.scene.unwrap_or_default()).at("scene")?,
    };
    scene.nodes.iter().map(|&node| find(&json.nodes, node).map(|_| node.0)).collect::<Result<_>>().map(Some).at(label)
}
