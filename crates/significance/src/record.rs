//! What is remembered of one light, and the decisions that need no other light.

use std::f32::consts::SQRT_2;

use crate::coverage::Volume;
use crate::viewer::Eye;
use crate::{Grant, Light, MAX_TILE_SIZE, MIN_TILE_SIZE, Reason, Settings};

/// A tile keeps its size while the ideal one is within this factor: rounding's √2, and a fifth more for hysteresis.
const TILE_BAND: f32 = SQRT_2 * 1.2;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Record {
    pub volume: Volume,
    pub priority: f32,
    pub faces: u8,
    /// False for an id that names no light.
    pub alive: bool,
    pub cast_shadows: bool,
    pub exempt: bool,

    pub coverage: f32,
    pub pixels_per_metre: f32,
    pub near: bool,

    /// A rescan has found it.
    pub adopted: bool,
    /// It may lose its shadow for want of significance.
    pub managed: bool,
    /// It passes the threshold.
    pub significant: bool,
    /// It ranks below the budget of lights.
    pub outranked: bool,
    /// It ranks below what the capacity holds.
    pub evicted: bool,
    /// Its shadow is there to stay, or fading in.
    pub on: bool,
    /// It has been given a grant, so a change can be seen and must fade.
    pub classified: bool,
    pub grant: Grant,

    /// Which lists of ids hold it.
    pub queued: Queued,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Queued {
    pub edited: bool,
    pub unadopted: bool,
    pub fading: bool,
    pub changed: bool,
}

impl Record {
    pub fn describe(&mut self, light: &Light) {
        self.volume = Volume::new(light);
        self.priority = light.priority.max(0.0);
        self.faces = light.faces() as u8;
        self.exempt = light.is_exempt();
        self.alive = true;
        if light.cast_shadows != self.cast_shadows {
            self.cast_shadows = light.cast_shadows;
            self.forget_history();
        }
    }

    /// Returns every hysteresis but the tile's to the authored state.
    pub fn forget_history(&mut self) {
        (self.significant, self.outranked, self.evicted, self.classified) = (true, false, false, false);
    }

    pub fn score(&self) -> f32 {
        self.coverage * self.priority
    }

    /// Applies the threshold.
    #[inline]
    pub fn measure(&mut self, eyes: &[Eye], settings: &Settings) {
        let appearance = self.volume.appearance(eyes, settings.metric);
        let favour = if self.significant { settings.hysteresis } else { -settings.hysteresis };
        self.coverage = appearance.coverage;
        self.pixels_per_metre = appearance.pixels_per_metre;
        let keep_within = settings.keep_within * if self.near { 1.0 + settings.hysteresis } else { 1.0 };
        self.near = appearance.distance_squared < keep_within * keep_within;
        self.significant = !self.managed | self.near | (self.score() >= settings.min_screen_coverage * (1.0 - favour));
    }

    #[inline]
    pub fn deserves_shadow(&self) -> bool {
        self.cast_shadows & self.significant & !self.outranked & !self.evicted
    }

    /// The tile's side when the atlas allows `share` of the ideal one. Priority buys a light out of a shortage.
    #[inline]
    pub fn tile_size(&self, share: f32, settings: &Settings) -> u32 {
        let largest = 1 << settings.max_tile_size.clamp(MIN_TILE_SIZE, MAX_TILE_SIZE).ilog2();
        let share = if share < 1.0 { (share * self.priority).min(1.0) } else { 1.0 };
        let ideal = (self.volume.face_width * self.pixels_per_metre * settings.resolution).min(largest as f32) * share;
        let ideal = ideal.max(MIN_TILE_SIZE as f32);
        let held = self.grant.tile_size;
        if held <= largest && (held as f32 / TILE_BAND..=held as f32 * TILE_BAND).contains(&ideal) {
            held
        } else {
            1 << ((ideal * SQRT_2) as u32).ilog2()
        }
    }

    #[inline]
    pub fn update_period(&self, settings: &Settings) -> f32 {
        let margin = if self.grant.update_period > 0.0 { 1.0 + 2.0 * settings.hysteresis } else { 1.0 };
        let pixels = 2.0 * self.volume.radius * self.pixels_per_metre * self.priority;
        if self.managed & (pixels < settings.reduced_rate_below * margin) { settings.reduced_period } else { 0.0 }
    }

    pub fn texels(&self, tile_size: u32) -> u64 {
        u64::from(self.faces) * u64::from(tile_size).pow(2)
    }

    pub fn reason(&self) -> Reason {
        match self {
            Self { cast_shadows: false, .. } => Reason::AuthoredOff,
            Self { significant: false, .. } => Reason::BelowThreshold,
            Self { outranked: true, .. } => Reason::OverBudget,
            Self { evicted: true, .. } => Reason::NoRoom,
            Self { exempt: true, .. } => Reason::Exempt,
            Self { managed: false, .. } => Reason::Unmanaged,
            _ => Reason::Significant,
        }
    }
}
