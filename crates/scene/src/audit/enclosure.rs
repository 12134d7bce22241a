//! Lights that their own bulb or fixture shuts in.

use std::collections::HashMap;
use std::f64::consts::TAU;

use glam::{DVec3, Vec3};

use super::Subject;
use super::survey::{Lamp, Survey};
use super::tree::{Ball, Tree};
use crate::{Alpha, Bounds, Instance, InstanceId, Material, Mesh, MeshId, transform};

/// What blocks a light within this many metres is its fixture; farther off, it is a room.
const FIXTURE_RADIUS: f64 = 0.6;
const RAYS: usize = 64;
/// A light is shut in if no more rays than this get out, as through a gap round its cable.
const MOST_ESCAPES: usize = 3;

type Triangles = Tree<[Vec3; 3]>;

pub fn enclosed_lights(survey: &Survey) -> Vec<Subject> {
    let mut triangles = HashMap::new();
    let subject = |lamp: &Lamp| {
        let fixture = fixture_round(lamp, survey, &mut triangles)?;
        let detail = format!("it is inside {:?}", survey.scene.instance_name(fixture));
        let candela = (lamp.light.intensity * lamp.light.color.max_element()).ceil() as usize;
        Some(Subject { detail, related: Some(fixture.into()), ..survey.about_lamp(lamp, candela) })
    };
    survey.lamps.iter().filter(|lamp| lamp.light.cast_shadows).filter_map(subject).collect()
}

/// The instance that blocks most of a lamp's light, if next to none gets out.
fn fixture_round(lamp: &Lamp, survey: &Survey, triangles: &mut HashMap<MeshId, Triangles>) -> Option<InstanceId> {
    let scene = survey.scene;
    let near = Ball { radius: FIXTURE_RADIUS.min(lamp.reach.radius / 4.0), ..lamp.reach };
    let is_solid =
        |instance: &Instance| instance.pose.is_none() && scene.material(instance.material).is_some_and(blocks_light);
    let (mut blockers, mut escapes) = (Vec::new(), 0);
    for direction in beam(lamp) {
        let ray = Segment { from: near.center, along: direction * near.radius };
        let mut crossed = survey.casters.search(|bounds| ray.crosses(bounds));
        let blocker = crossed.find(|(_, instance)| {
            let Some(mesh) = scene.mesh(instance.mesh).filter(|_| is_solid(instance)) else { return false };
            ray.hits_instance(instance, triangles.entry(instance.mesh).or_insert_with(|| index_triangles(mesh)))
        });
        blockers.extend(blocker.map(|&(id, _)| id));
        escapes += usize::from(blocker.is_none());
        if escapes > MOST_ESCAPES {
            return None;
        }
    }
    blockers.sort_unstable();
    blockers.chunk_by(PartialEq::eq).max_by_key(|run| run.len()).map(|run| run[0])
}

/// Whether all of a surface casts a shadow, as a blended one does where it is at least half opaque.
fn blocks_light(material: &Material) -> bool {
    let cutoff = match material.alpha {
        Alpha::Opaque => return true,
        Alpha::Mask(cutoff) => cutoff,
        Alpha::Blend => 0.5,
    };
    material.base_color_texture.is_none() && material.base_color.w >= cutoff
}

fn index_triangles(mesh: &Mesh) -> Triangles {
    mesh.triangles().map(|corners| (Bounds::from_points(corners.map(Vec3::as_dvec3)), corners)).collect()
}

/// Directions spread evenly over a lamp's cone, on a golden-angle spiral.
fn beam(lamp: &Lamp) -> impl Iterator<Item = DVec3> {
    const GOLDEN_TURN: f64 = 0.381_966;
    let (rotation, widest) = (lamp.light.rotation.as_dquat(), lamp.cone_cosine());
    (0..RAYS).map(move |ray| {
        let cosine = 1.0 - (1.0 - widest) * (ray as f64 + 0.5) / RAYS as f64;
        let across = glam::DVec2::from_angle(TAU * GOLDEN_TURN * ray as f64) * (1.0 - cosine * cosine).sqrt();
        rotation * across.extend(-cosine)
    })
}

struct Segment {
    from: DVec3,
    /// From its start to its end.
    along: DVec3,
}

impl Segment {
    fn crosses(&self, bounds: &Bounds) -> bool {
        let (a, b) = ((bounds.min - self.from) / self.along, (bounds.max - self.from) / self.along);
        a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(1.0)
    }

    fn hits_instance(&self, instance: &Instance, triangles: &Triangles) -> bool {
        transform::inverse(&instance.transform).is_some_and(|to_local| {
            let local =
                Self { from: to_local.transform_point3(self.from), along: to_local.transform_vector3(self.along) };
            triangles.search(|bounds| local.crosses(bounds)).any(|corners| local.hits(corners.map(Vec3::as_dvec3)))
        })
    }

    /// Whether it passes through either side of a triangle. One that it starts on, such as a ceiling, does not count.
    fn hits(&self, [a, b, c]: [DVec3; 3]) -> bool {
        let (ab, ac, offset) = (b - a, c - a, self.from - a);
        let (p, q) = (self.along.cross(ac), offset.cross(ab));
        let [u, v, t] = [offset.dot(p), self.along.dot(q), ac.dot(q)].map(|product| product / ab.dot(p));
        u >= 0.0 && v >= 0.0 && u + v <= 1.0 && (1e-3..=1.0).contains(&t)
    }
}
