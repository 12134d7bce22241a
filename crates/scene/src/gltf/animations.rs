//! Animations, with `KHR_animation_pointer`. All of a file's play together.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use super::Document;
use super::error::{Context, LoadError, Result};
use super::json::{self, Element, Integer, Label, find};
use super::nodes::Handles;
use crate::{Channel, Curve, Interpolation, LightId, NodeId, Scene, Target};

pub fn load(document: &Document, handles: &Handles, scene: &mut Scene) -> Result<()> {
    let mut reader = Reader { document, handles, curves: HashMap::new() };
    let mut channels = Vec::new();
    for (index, animation) in document.json.animations.iter().enumerate() {
        let label = animation.label(index);
        for (number, channel) in animation.channels.iter().enumerate() {
            channels
                .extend(reader.channels(animation, channel, label).at(format_args!("{label}: channels[{number}]"))?);
        }
    }
    Ok(scene.add_channels(channels)?)
}

struct Reader<'a> {
    document: &'a Document<'a>,
    handles: &'a Handles,
    /// By the accessors of their times and values.
    curves: HashMap<(usize, usize, Interpolation), Arc<Curve>>,
}

impl Reader<'_> {
    /// A channel for everything in the scene that one of the file's drives.
    fn channels(&mut self, animation: &json::Animation, json: &json::Channel, label: Label) -> Result<Vec<Channel>> {
        let targets = self.targets(&json.target, label)?;
        if targets.is_empty() {
            return Ok(Vec::new());
        }
        self.document.geometry.spend(targets.len(), 2 * size_of::<Channel>(), "channels")?;
        let Integer(index) = json.sampler;
        let sampler = animation.samplers.get(index);
        let sampler = sampler.ok_or_else(|| LoadError::invalid(format!("samplers[{index}] does not exist")))?;
        let curve = self.curve(sampler).at(format_args!("samplers[{index}]"))?;
        let channels: Vec<_> = targets.into_iter().map(|target| Channel::new(target, curve.clone())).collect();
        channels[0].check()?;
        Ok(channels)
    }

    fn targets(&self, json: &json::ChannelTarget, label: Label) -> Result<Vec<Target>> {
        let pointer = json.extensions.pointer.pointer.as_str();
        let element = |prefix: &str| {
            let (index, property) = pointer.strip_prefix(prefix)?.split_once('/')?;
            Some((Integer(index.parse().ok()?), property))
        };
        let of_node = json.node.map(|node| (node, json.path.as_str())).or_else(|| element("/nodes/"));
        if let Some((node, target)) = of_node.and_then(|(node, property)| Some((node, node_target(property)?))) {
            find(&self.document.json.nodes, node)?;
            return Ok(self.handles.nodes[node.0].into_iter().map(target).collect());
        }
        let of_light = element("/extensions/KHR_lights_punctual/lights/");
        if let Some((light, target)) = of_light.and_then(|(light, property)| Some((light, light_target(property)?))) {
            find(&self.document.json.extensions.punctual.lights, light)?;
            return Ok(self.handles.lights[light.0].iter().copied().map(target).collect());
        }
        // glTF says to ignore a channel without a target.
        if json.node.is_some() || !pointer.is_empty() {
            self.document
                .notes
                .about(label, "only nodes, morph weights and lights are animated, not materials or lenses");
        }
        Ok(Vec::new())
    }

    fn curve(&mut self, sampler: &json::AnimationSampler) -> Result<Arc<Curve>> {
        let interpolation = match sampler.interpolation.as_deref() {
            Some("STEP") => Interpolation::Step,
            Some("LINEAR") | None => Interpolation::Linear,
            Some("CUBICSPLINE") => Interpolation::Cubic,
            Some(other) => return Err(LoadError::invalid(format!("{other:?} is not an interpolation"))),
        };
        let numbers = |index, widths| -> Result<Vec<f64>> {
            let accessor = self.document.accessor(index, widths)?;
            self.document.geometry.spend(accessor.count, accessor.width * size_of::<f64>(), "keys")?;
            let mut numbers = Vec::with_capacity(accessor.count * accessor.width);
            numbers.extend(accessor.numbers());
            Ok(numbers)
        };
        Ok(match self.curves.entry((sampler.input.0, sampler.output.0, interpolation)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => {
                let (times, values) = (numbers(sampler.input, 1..=1)?, numbers(sampler.output, 1..=4)?);
                place.insert(Curve::new(interpolation, times, values)?.into()).clone()
            }
        })
    }
}

fn node_target(property: &str) -> Option<fn(NodeId) -> Target> {
    Some(match property {
        "translation" => Target::Translation,
        "rotation" => Target::Rotation,
        "scale" => Target::Scale,
        "weights" => Target::Weights,
        "extensions/KHR_node_visibility/visible" => Target::Visibility,
        _ => return None,
    })
}

fn light_target(property: &str) -> Option<fn(LightId) -> Target> {
    Some(match property {
        "color" => Target::LightColor,
        "intensity" => Target::LightIntensity,
        "range" => Target::LightRange,
        "spot/innerConeAngle" => Target::InnerCone,
        "spot/outerConeAngle" => Target::OuterCone,
        _ => return None,
    })
}
