//! The lights and casters that the checks look at, indexed by place.

use glam::DVec3;

use super::tree::{Ball, Tree};
use super::{Options, Subject};
use crate::{Instance, InstanceId, Light, LightId, LightKind, Scene};

pub struct Survey<'a> {
    pub scene: &'a Scene,
    pub options: &'a Options,
    pub lamps: Vec<Lamp<'a>>,
    /// Indices into `lamps`.
    pub lamps_by_reach: Tree<usize>,
    pub casters: Tree<(InstanceId, &'a Instance)>,
}

/// A point or spot light that shines.
pub struct Lamp<'a> {
    pub id: LightId,
    pub light: &'a Light,
    pub reach: Ball,
}

impl<'a> Survey<'a> {
    pub fn of(scene: &'a Scene, options: &'a Options) -> Self {
        let shines = |light: &Light| light.visible && light.intensity > 0.0 && light.kind != LightKind::Directional;
        let lamp = |(id, light): (LightId, &'a Light)| Lamp {
            id,
            light,
            reach: Ball { center: light.position, radius: light.range.unwrap_or(options.visible_reach(light)).into() },
        };
        let lamps: Vec<_> = scene.lights().filter(|(_, light)| shines(light)).map(lamp).collect();
        let lamps_by_reach = lamps.iter().map(|lamp| lamp.reach.bounds()).zip(0..).collect();
        let casters = scene.instances().filter(|(_, instance)| instance.visible && instance.cast_shadows);
        let casters = casters.map(|(id, instance)| (scene.world_bounds(instance), (id, instance))).collect();
        Self { scene, options, lamps, lamps_by_reach, casters }
    }

    /// The lamps that light a point.
    pub fn lamps_on(&self, point: DVec3) -> impl Iterator<Item = usize> {
        let near = self.lamps_by_reach.search(move |bounds| bounds.contains(point)).copied();
        near.filter(move |&index| self.lamps[index].lights(point))
    }

    pub fn about_lamp(&self, lamp: &Lamp, cost: usize) -> Subject {
        Subject::new(lamp.id.into(), self.scene.light_name(lamp.id), lamp.light.position, cost as u64)
    }

    pub fn about_instance(&self, id: InstanceId, instance: &Instance, cost: usize) -> Subject {
        Subject::new(id.into(), self.scene.instance_name(id), self.scene.world_bounds(instance).center(), cost as u64)
    }
}

impl Lamp<'_> {
    /// The cosine of the widest angle from its axis at which it shines.
    pub fn cone_cosine(&self) -> f64 {
        if let LightKind::Spot { outer, .. } = self.light.kind { outer.cos().into() } else { -1.0 }
    }

    /// How many shadow maps it needs: one perspective view serves a cone of up to about 130°.
    pub fn shadow_views(&self) -> usize {
        match self.light.kind {
            LightKind::Spot { outer, .. } if outer <= 1.15 => 1,
            LightKind::Spot { .. } => 5,
            _ => 6,
        }
    }

    fn lights(&self, point: DVec3) -> bool {
        let offset = point - self.light.position;
        let (distance, ahead) = (offset.length(), offset.dot(self.light.direction().as_dvec3()));
        distance <= self.reach.radius && (self.light.kind == LightKind::Point || ahead >= distance * self.cone_cosine())
    }
}
