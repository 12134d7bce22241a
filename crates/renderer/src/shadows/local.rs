//! The shadows of point and spot lights: significance grants each its tiles, and the atlas places them.

use glam::Vec3;
use lamplighter_scene::{self as scene, LightId, LightKind, Scene};
use lamplighter_significance::{self as significance, Grant, MIN_TILE_SIZE, Significance, Viewer};

use super::atlas::ShadowAtlas;
use super::layout::{CUBE_MAP, SHOWS_MOVERS, SPOT_MAP, SUN_MAPS, ShadowMap};
use crate::resident::layout::{Light, flag, index_of};
use crate::resident::{Lights, Step};
use crate::settings::{Metric, Profile, Settings};

/// Texels between what a face must show and its tile's edge, for the filter and the lift along the normal.
const MARGIN: f32 = 2.0;
/// A face that spans this share of the picture's height gets a texel for each pixel. See `even_tiles_about`.
const EVEN_SHARE: f32 = 0.5;
/// In a small atlas, what thousands of far lights gain is taken from the few near ones.
const PORTABLE_EVEN_SHARE: f32 = 0.2;
/// The near plane in metres, and its largest share of a short reach.
const NEAR: f32 = 0.01;
const NEAR_SHARE: f32 = 0.002;
/// A light without a range is ranked by this share of its reach, which is about the range that an author would give
/// it. Ranked by its faint fringe, every lamp in a town would fill the screen, and take tiles from the near ones.
const BRIGHT_SHARE: f32 = 0.2;
/// But within this many metres it may be the main light, however faint, and its shadows must stay sharp.
const NEIGHBOURHOOD: f32 = 16.0;

/// What a light's maps depend on besides its row.
#[derive(Clone, Copy, Default)]
struct Tracked {
    owner: LightId,
    shows_movers: bool,
}

pub struct LocalShadows {
    pub significance: Significance,
    tracked: Vec<Tracked>,
    /// Lights whose maps must be brought up to date in this frame.
    changed: Vec<u32>,
    /// Shadows that were switched on or off in this frame.
    pub flips: u64,
}

impl LocalShadows {
    pub fn new() -> Self {
        Self { significance: Significance::new(Default::default()), tracked: Vec::new(), changed: Vec::new(), flips: 0 }
    }

    pub fn is_tracking(&self, id: LightId) -> bool {
        self.tracked.get(index_of(id) as usize).is_some_and(|tracked| tracked.owner == id)
    }

    /// Tells significance of the lights that changed.
    pub fn track(&mut self, scene: &Scene, lights: &Lights, changed: &[LightId], atlas: &mut ShadowAtlas) {
        for &id in changed {
            if lights.local(id).is_none() && self.is_tracking(id) {
                self.significance.remove(index_of(id));
                atlas.release(SUN_MAPS + index_of(id));
                self.tracked[index_of(id) as usize] = Tracked::default();
            }
        }
        for (id, light, row) in changed.iter().filter_map(|&id| Some((id, scene.light(id)?, lights.local(id)?))) {
            let index = index_of(id);
            self.tracked.resize(self.tracked.len().max(index as usize + 1), Tracked::default());
            self.tracked[index as usize] =
                Tracked { owner: id, shows_movers: light.mobility != scene::Mobility::Static };
            self.significance.set(index, describe(light, row.reach));
            self.changed.push(index);
        }
    }

    /// Has every light's map made again, after the atlas was reset.
    pub fn forget_tiles(&mut self) {
        self.changed = (0..self.tracked.len() as u32).collect();
    }

    /// For a frame without shadows. The atlas is reset when they return.
    pub fn idle(&mut self, lights: &mut Lights) {
        self.changed.drain(..).for_each(|index| lights.rows.edit(index).shadow = 0.0);
        self.flips = 0;
    }

    pub fn classify(&mut self, settings: &Settings, capacity: u64, viewers: &[Viewer], step: Step) {
        self.significance.set_settings(rule(settings, capacity, viewers));
        let changes = match step {
            Step::RealTime(dt) => self.significance.tick(viewers, dt),
            Step::Settled => self.significance.settle(viewers),
        };
        self.changed.extend(changes.iter().map(|change| change.id));
        self.flips = self.significance.counts().flips.into();
    }

    /// Gives each changed light the tiles that it was granted.
    pub fn place(&mut self, lights: &mut Lights, atlas: &mut ShadowAtlas) {
        let mut grants: Vec<_> = self.changed.drain(..).map(|index| (index, self.significance.grant(index))).collect();
        // Large tiles go first, which packs without gaps.
        grants.sort_unstable_by_key(|&(index, grant)| (std::cmp::Reverse(grant.tile_size), index));
        grants.dedup_by_key(|(index, _)| *index);
        for &(index, grant) in &grants {
            if atlas.size_of(SUN_MAPS + index) != grant.tile_size
                || atlas.corners(SUN_MAPS + index).count() as u32 != grant.faces
            {
                atlas.release(SUN_MAPS + index);
            }
        }
        for (index, grant) in grants {
            let mut sizes = std::iter::successors(Some(grant.tile_size), |size| Some(size / 2))
                .take_while(|&size| size >= MIN_TILE_SIZE);
            let has_tiles = atlas.size_of(SUN_MAPS + index) > 0
                || sizes.any(|size| atlas.lease(SUN_MAPS + index, grant.faces, size));
            let row = lights.rows.edit(index);
            row.shadow = if has_tiles { grant.strength } else { 0.0 };
            if has_tiles {
                aim(atlas, SUN_MAPS + index, row, &grant, self.tracked[index as usize].shows_movers);
            }
        }
    }
}

/// Points a map as its light now is. A change of colour or brightness spoils nothing.
fn aim(atlas: &mut ShadowAtlas, index: u32, light: &Light, grant: &Grant, shows_movers: bool) {
    let old = atlas.maps.rows()[index as usize];
    let is_cube = light.faces == 6;
    let (forward, half_width) =
        if is_cube { (Vec3::NEG_Z, 1.0) } else { (light.direction, (light.edge.y / light.edge.x).max(1e-4)) };
    let right = forward.any_orthonormal_vector();
    let mut map = ShadowMap {
        whole: light.whole,
        kind: if is_cube { CUBE_MAP } else { SPOT_MAP },
        fraction: light.position,
        reach: light.reach,
        right,
        scale: (1.0 - 2.0 * MARGIN / old.size as f32) / half_width,
        up: right.cross(forward),
        depth_scale: NEAR.min(light.reach * NEAR_SHARE),
        forward,
        flags: flag(SHOWS_MOVERS, shows_movers),
        ..old
    };
    if map != old {
        map.version = atlas.stamp();
    }
    *atlas.maps.edit(index) = ShadowMap { period: (grant.update_period * 1000.0) as u32, ..map };
}

fn describe(light: &scene::Light, reach: f32) -> significance::Light {
    significance::Light {
        position: light.position.to_array(),
        range: if light.range.is_some() { reach } else { (reach * BRIGHT_SHARE).max(reach.min(NEIGHBOURHOOD)) },
        shape: match light.kind {
            LightKind::Spot { outer, .. } => {
                significance::Shape::Spot { direction: light.direction().to_array(), outer_angle: outer }
            }
            _ => significance::Shape::Point,
        },
        cast_shadows: light.cast_shadows,
        mobility: match light.mobility {
            scene::Mobility::Movable => significance::Mobility::Movable,
            scene::Mobility::Stationary => significance::Mobility::Stationary,
            scene::Mobility::Static => significance::Mobility::Static,
        },
        always_shadow: light.always_shadow,
        priority: light.priority,
    }
}

fn rule(settings: &Settings, capacity: u64, viewers: &[Viewer]) -> significance::Settings {
    let chosen = &settings.significance;
    let even_share = if settings.profile == Profile::Portable { PORTABLE_EVEN_SHARE } else { EVEN_SHARE };
    significance::Settings {
        enable: chosen.enable,
        metric: match chosen.metric {
            Metric::Projected => significance::Metric::Projected,
            Metric::RangeOverDistance => significance::Metric::RangeOverDistance,
        },
        min_screen_coverage: chosen.min_screen_coverage,
        hysteresis: chosen.hysteresis,
        keep_within: chosen.keep_within,
        rescan_interval: chosen.rescan_interval,
        update_interval: chosen.update_interval,
        resolution: settings.shadows.resolution,
        even_tiles_about: viewers.iter().map(|viewer| viewer.height).max().map(|height| height as f32 * even_share),
        max_tile_size: ((capacity as f64).sqrt() as u32 / 2).clamp(MIN_TILE_SIZE, significance::MAX_TILE_SIZE),
        capacity: Some(capacity),
        ..Default::default()
    }
}
