//! The scene's lights: points and spots in a table, suns in a short list.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use lamplighter_scene::{self as scene, Bounds, LightId, LightKind, Scene};
use lamplighter_significance::WIDEST_SINGLE_FACE;
use slotmap::SecondaryMap;

use super::layout::{Light, index_of};
use crate::gpu::{Gpu, Table};
use crate::settings::LightSettings;
use crate::shadows::{MAX_SHADOWED_SUNS, MAX_SUNS};
use crate::view::split;

/// However far a light reaches, what it lights is seldom more than this many metres off.
const USUAL_DISTANCE: f32 = 5.0;
/// Levels are whole numbers, so that their sum does not depend on the order of edits.
const LEVELS_PER_STOP: f32 = 64.0;

/// The logarithm of a light's illuminance at this distance, or at a nearer one that is usual for it.
fn level(light: &Light, distance: f32) -> i64 {
    let distance = distance.min(USUAL_DISTANCE).min(light.reach / 3.0);
    ((light.intensity.max_element() / distance.powi(2)).log2().clamp(-60.0, 60.0) * LEVELS_PER_STOP).round() as i64
}

/// A directional light.
#[derive(Clone, Copy, PartialEq)]
pub struct Sun {
    /// Towards the sun.
    pub direction: Vec3,
    /// In lux.
    pub illuminance: Vec3,
    pub cast_shadows: bool,
    /// Its shadow shows movers.
    pub shows_movers: bool,
}

pub struct Lights {
    /// At the index in each light's handle, so that they are summed in the same order whatever came before.
    pub rows: Table<Light>,
    /// The logarithm of the illuminance that each gives part of the way to its reach, and their sum.
    levels: SecondaryMap<LightId, i64>,
    level_sum: i64,
    suns_by_id: BTreeMap<LightId, Sun>,
    /// Brightest first.
    pub suns: Vec<Sun>,
}

impl Lights {
    pub fn new(gpu: &Gpu) -> Self {
        let (levels, suns_by_id, suns) = Default::default();
        Self { rows: Table::new(gpu, "lights"), levels, level_sum: 0, suns_by_id, suns }
    }

    pub fn local_count(&self) -> usize {
        self.levels.len()
    }

    /// The row of a point or spot light that shines.
    pub fn local(&self, id: LightId) -> Option<&Light> {
        self.levels.contains_key(id).then(|| &self.rows.rows()[index_of(id) as usize])
    }

    /// What the point and spot lights give the surfaces near them, in lux, good to a few stops. 0 without any.
    pub fn typical_illuminance(&self, scene: Bounds) -> f32 {
        if self.levels.is_empty() {
            return 0.0;
        }
        // In a scene the size of a room or less, nothing is as far from a light as usual.
        let spread = scene.size().length() as f32 / 4.0;
        let sum = if spread > 0.0 && spread < USUAL_DISTANCE {
            let distance = |light: &Light| scene.center().distance(light.whole.as_dvec3() + light.position.as_dvec3());
            let shining = self.rows.rows().iter().filter(|light| light.reach > 0.0);
            shining.map(|light| level(light, spread.max(distance(light) as f32))).sum()
        } else {
            self.level_sum
        };
        (sum as f32 / (LEVELS_PER_STOP * self.levels.len() as f32)).exp2()
    }

    pub fn sync(&mut self, scene: &Scene, changed: &[LightId], settings: &LightSettings, notes: &mut Vec<String>) {
        if changed.is_empty() {
            return;
        }
        // All go first, since a new light may have the index of one that was removed.
        for &id in changed {
            self.suns_by_id.remove(&id);
            if let Some(level) = self.levels.remove(id) {
                self.level_sum -= level;
                self.rows.edit(index_of(id)).reach = 0.0;
            }
        }
        for (id, light) in changed.iter().filter_map(|&id| Some((id, scene.light(id)?))) {
            let light = scene::Light { intensity: light.intensity * settings.scale, ..*light };
            let intensity = light.color * light.intensity;
            if light.visible && intensity.max_element() > 0.0 {
                self.insert(id, &light, intensity, settings.cutoff);
            }
        }
        let before = sun_counts(&self.suns);
        self.suns = self.suns_by_id.values().copied().collect();
        self.suns.sort_by(|a, b| b.illuminance.element_sum().total_cmp(&a.illuminance.element_sum()));
        let now = sun_counts(&self.suns);
        for (count, limit, what) in [(now.0, MAX_SUNS, "shine"), (now.1, MAX_SHADOWED_SUNS, "cast shadows")] {
            if now != before && count > limit as usize {
                notes.push(format!("only the {limit} brightest of {count} directional lights {what}"));
            }
        }
    }

    fn insert(&mut self, id: LightId, light: &scene::Light, intensity: Vec3, cutoff_lux: f32) {
        let (cone, outer) = match light.kind {
            LightKind::Directional => {
                let (cast_shadows, shows_movers) = (light.cast_shadows, light.mobility != scene::Mobility::Static);
                let sun = Sun { direction: -light.direction(), illuminance: intensity, cast_shadows, shows_movers };
                self.suns_by_id.insert(id, sun);
                return;
            }
            LightKind::Point => (Vec2::new(0.0, 1.0), std::f32::consts::PI),
            LightKind::Spot { inner, outer } => {
                let scale = 1.0 / (inner.cos() - outer.cos()).max(0.001);
                (Vec2::new(scale, -outer.cos() * scale), outer)
            }
        };
        let reach = light.reach(cutoff_lux).max(f32::MIN_POSITIVE.sqrt());
        let (whole, position) = split(light.position);
        *self.rows.edit(index_of(id)) = Light {
            whole,
            reach,
            position,
            inverse_reach_squared: reach.powi(-2),
            intensity,
            shadow: 0.0,
            direction: light.direction(),
            faces: if outer <= WIDEST_SINGLE_FACE { 1 } else { 6 },
            cone,
            edge: Vec2::from_angle(outer),
        };
        let level = level(&self.rows.rows()[index_of(id) as usize], USUAL_DISTANCE);
        self.levels.insert(id, level);
        self.level_sum += level;
    }
}

/// How many suns there are, and how many of them ask for a shadow.
fn sun_counts(suns: &[Sun]) -> (usize, usize) {
    (suns.len(), suns.iter().filter(|sun| sun.cast_shadows).count())
}
