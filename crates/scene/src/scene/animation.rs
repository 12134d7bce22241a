//! Channels, which drive nodes and lights over time.

use std::f32::consts::FRAC_PI_2;
use std::mem::{replace, take};
use std::sync::Arc;

use glam::{DVec3, Vec3};

use crate::error::{finite, require};
use crate::light::BRIGHTEST;
use crate::{Curve, Light, LightId, LightKind, NodeId, Object, Scene, SceneError, Trs};

/// The property that a [`Channel`] drives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// Three numbers, in metres.
    Translation(NodeId),
    /// A quaternion: x, y, z, w.
    Rotation(NodeId),
    /// Three numbers.
    Scale(NodeId),
    /// One number, which hides the node while it is zero.
    Visibility(NodeId),
    /// One number for each morph target of the instances that are attached to the node. Attach them first.
    Weights(NodeId),
    /// Linear RGB.
    LightColor(LightId),
    /// One number, in candela or lux.
    LightIntensity(LightId),
    /// One number, in metres.
    LightRange(LightId),
    /// A spot's inner half-angle, in radians.
    InnerCone(LightId),
    /// A spot's outer half-angle, in radians.
    OuterCone(LightId),
}

/// What a target belongs to.
#[derive(Clone, Copy)]
enum Owner {
    Node(NodeId),
    Light(LightId),
}

impl Target {
    /// The same property of another node or light.
    pub(super) fn mapped(self, node: impl Fn(NodeId) -> NodeId, light: impl Fn(LightId) -> LightId) -> Self {
        match self {
            Self::Translation(id) => Self::Translation(node(id)),
            Self::Rotation(id) => Self::Rotation(node(id)),
            Self::Scale(id) => Self::Scale(node(id)),
            Self::Visibility(id) => Self::Visibility(node(id)),
            Self::Weights(id) => Self::Weights(node(id)),
            Self::LightColor(id) => Self::LightColor(light(id)),
            Self::LightIntensity(id) => Self::LightIntensity(light(id)),
            Self::LightRange(id) => Self::LightRange(light(id)),
            Self::InnerCone(id) => Self::InnerCone(light(id)),
            Self::OuterCone(id) => Self::OuterCone(light(id)),
        }
    }

    /// Its owner, its bit in the owner's [`Driven`], and how many numbers it takes, if that is fixed.
    fn describe(self) -> (Owner, u8, Option<usize>) {
        match self {
            Self::Translation(id) => (Owner::Node(id), 0, Some(3)),
            Self::Rotation(id) => (Owner::Node(id), 1, Some(4)),
            Self::Scale(id) => (Owner::Node(id), 2, Some(3)),
            Self::Visibility(id) => (Owner::Node(id), 3, Some(1)),
            Self::Weights(id) => (Owner::Node(id), 4, None),
            Self::LightColor(id) => (Owner::Light(id), 0, Some(3)),
            Self::LightIntensity(id) => (Owner::Light(id), 1, Some(1)),
            Self::LightRange(id) => (Owner::Light(id), 2, Some(1)),
            Self::InnerCone(id) => (Owner::Light(id), 3, Some(1)),
            Self::OuterCone(id) => (Owner::Light(id), 4, Some(1)),
        }
    }
}

/// Which properties of a node or light have a channel.
#[derive(Clone, Copy, Default)]
pub(super) struct Driven(u8);

impl Driven {
    pub fn any(self) -> bool {
        self.0 != 0
    }

    /// Takes a property, and returns whether it was free.
    fn claim(&mut self, bit: u8) -> bool {
        let before = self.0;
        self.0 |= 1 << bit;
        before != self.0
    }
}

/// A curve that drives a property. Many channels can share one curve.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    /// The property.
    pub target: Target,
    /// Its value over time.
    pub curve: Arc<Curve>,
    /// The scene's time, in seconds, at which the curve's time is zero.
    pub start: f64,
    /// Whether the curve repeats from zero to its end for ever, both ways, instead of holding still outside.
    pub looping: bool,
}

impl Channel {
    /// A channel that plays once, from time zero.
    pub fn new(target: Target, curve: impl Into<Arc<Curve>>) -> Self {
        Self { target, curve: curve.into(), start: 0.0, looping: false }
    }

    pub(crate) fn check(&self) -> Result<(), SceneError> {
        let has = self.curve.width();
        let needs = self.target.describe().2.unwrap_or(has);
        require!(has == needs, "the curve has {has} numbers for each key, but its target takes {needs}");
        finite(self.start.is_finite(), "the channel's start")
    }

    #[inline]
    fn curve_time(&self, scene_time: f64) -> f64 {
        let (time, period) = (scene_time - self.start, self.curve.end());
        if self.looping && period > 0.0 { time - (time / period).floor() * period } else { time }
    }
}

impl Scene {
    /// Lets a channel drive its target from now on. If one drives it already, that wins and this is ignored.
    ///
    /// ```
    /// use glam::DVec3;
    /// use lamplighter_scene::{Channel, Curve, Interpolation, Node, Scene, Target};
    ///
    /// let mut scene = Scene::default();
    /// let car = scene.add_node(Node::new("car", DVec3::ZERO))?;
    /// let drive = Curve::from_keys(Interpolation::Linear, [(0.0, [0.0; 3]), (10.0, [80.0, 0.0, 0.0])])?;
    /// scene.add_channel(Channel { looping: true, ..Channel::new(Target::Translation(car), drive) })?;
    /// scene.set_time(12.5);
    /// assert_eq!(scene.world_transform(car).unwrap().translation.x, 20.0);
    /// # Ok::<(), lamplighter_scene::SceneError>(())
    /// ```
    pub fn add_channel(&mut self, channel: Channel) -> Result<(), SceneError> {
        self.add_channels([channel])
    }

    /// Adds channels in order, up to the first that is invalid. This is faster than one at a time.
    pub fn add_channels(&mut self, channels: impl IntoIterator<Item = Channel>) -> Result<(), SceneError> {
        let result = channels.into_iter().try_for_each(|channel| self.start_channel(channel));
        self.propagate();
        result
    }

    /// The channels whose values change, in the order in which they were added.
    pub fn channels(&self) -> &[Channel] {
        &self.channels
    }

    /// Shows the scene as it is at a time in seconds, whatever the time was before.
    ///
    /// Only what is animated is visited, and only what differs is logged. A time that is not finite is ignored.
    pub fn set_time(&mut self, seconds: f64) {
        if !seconds.is_finite() {
            return;
        }
        self.time = seconds;
        let channels = take(&mut self.channels);
        channels.iter().for_each(|channel| self.apply(channel));
        self.channels = channels;
        self.propagate();
    }

    /// The time shown, in seconds.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The time in seconds by which every channel has played once.
    pub fn duration(&self) -> f64 {
        let end = |channel: &Channel| channel.curve.end() + if channel.looping { 0.0 } else { channel.start };
        self.channels.iter().map(end).fold(0.0, f64::max)
    }

    pub(super) fn drop_orphaned_channels(&mut self) {
        self.channels.retain(|channel| match channel.target.describe().0 {
            Owner::Node(id) => self.nodes.contains_key(id),
            Owner::Light(id) => self.lights.contains_key(id),
        });
    }

    fn start_channel(&mut self, channel: Channel) -> Result<(), SceneError> {
        channel.check()?;
        let (owner, bit, _) = channel.target.describe();
        let driven = match owner {
            Owner::Node(id) => &mut self.nodes.get_mut(id).ok_or(SceneError::Stale("node"))?.driven,
            Owner::Light(id) => &mut self.lights.get_mut(id).ok_or(SceneError::Stale("light"))?.driven,
        };
        if !driven.claim(bit) {
            return Ok(());
        }
        self.apply(&channel);
        // What a constant curve holds still is not a mover.
        if !channel.curve.is_constant() {
            self.mark_animated(channel.target);
            self.channels.push(channel);
        }
        Ok(())
    }

    fn mark_animated(&mut self, target: Target) {
        match (target, target.describe().0) {
            (Target::Weights(node), _) => {
                for &object in &self.nodes[node].objects {
                    let Object::Instance(id) = object else { continue };
                    let instance = &mut self.instances[id].instance;
                    instance.animated |= instance.pose.is_some();
                    self.log.instances.mark(id);
                }
            }
            (_, Owner::Node(id)) => {
                self.nodes[id].animated = true;
                self.touch(id);
            }
            (_, Owner::Light(id)) => {
                self.lights[id].light.animated = true;
                self.log.lights.mark(id);
            }
        }
    }

    #[inline]
    fn apply(&mut self, channel: &Channel) {
        /// The least range in metres and cone in radians, since a light with none is invalid.
        const LEAST: f32 = 1e-3;
        let (curve, time) = (&*channel.curve, channel.curve_time(self.time));
        let vector = || DVec3::from_array(curve.sample_array(time));
        // A cubic curve can overshoot what is valid.
        let amount = || (curve.sample_array::<1>(time)[0] as f32).clamp(0.0, BRIGHTEST);
        match channel.target {
            Target::Translation(id) => self.drive_node(id, |parts| parts.translation = vector()),
            Target::Rotation(id) => self.drive_node(id, |parts| parts.rotation = curve.sample_rotation(time)),
            Target::Scale(id) => self.drive_node(id, |parts| parts.scale = vector()),
            Target::Visibility(id) => {
                let visible = amount() > 0.0;
                if replace(&mut self.nodes[id].node.visible, visible) != visible {
                    self.touch(id);
                }
            }
            Target::Weights(id) => self.drive_weights(id, curve, time),
            Target::LightColor(id) => {
                self.drive_light(id, |light| {
                    light.color = vector().as_vec3().clamp(Vec3::ZERO, Vec3::splat(BRIGHTEST))
                });
            }
            Target::LightIntensity(id) => self.drive_light(id, |light| light.intensity = amount()),
            Target::LightRange(id) => self.drive_light(id, |light| light.range = Some(amount().max(LEAST))),
            Target::InnerCone(id) => self.drive_light(id, |light| {
                if let LightKind::Spot { inner, .. } = &mut light.kind {
                    *inner = amount().min(FRAC_PI_2);
                }
            }),
            Target::OuterCone(id) => self.drive_light(id, |light| {
                if let LightKind::Spot { outer, .. } = &mut light.kind {
                    *outer = amount().clamp(LEAST, FRAC_PI_2);
                }
            }),
        }
    }

    #[inline]
    fn drive_node(&mut self, id: NodeId, drive: impl FnOnce(&mut Trs)) {
        let transform = &mut self.nodes[id].node.transform;
        let mut parts = transform.parts();
        drive(&mut parts);
        if *transform != parts.into() {
            *transform = parts.into();
            self.touch(id);
        }
    }

    fn drive_light(&mut self, id: LightId, drive: impl FnOnce(&mut Light)) {
        let light = &mut self.lights[id].light;
        let before = *light;
        drive(light);
        if *light != before {
            self.log.lights.mark(id);
        }
    }

    fn drive_weights(&mut self, node: NodeId, curve: &Curve, time: f64) {
        for &object in &self.nodes[node].objects {
            let Object::Instance(id) = object else { continue };
            let instance = &mut self.instances[id].instance;
            let extents = &self.meshes[instance.mesh].value.extents;
            if !extents.has_morphs() {
                continue;
            }
            let mut changed = instance.pose.is_none();
            let pose = instance.pose.get_or_insert_default();
            if changed {
                extents.fit(pose);
            }
            for (weight, sampled) in pose.weights.iter_mut().zip(curve.sample(time)) {
                let sampled = (sampled as f32).clamp(f32::MIN, f32::MAX);
                changed |= replace(weight, sampled) != sampled;
            }
            if changed {
                extents.fit(pose);
                self.log.instances.mark(id);
            }
        }
    }
}
