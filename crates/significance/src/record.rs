//! What is remembered of one light, and the decisions that need no other light.

use std::f32::consts::SQRT_2;

use crate::coverage::{Appearance, Volume};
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

    pub appearance: Appearance,
    pub calm: Calm,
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

/// The appearances, from `low` to just below `high`, at which no decision about a light would change. Hysteresis makes
/// this wide, so nearly all lights are done with once measured. The default holds nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Calm {
    low: Appearance,
    high: Appearance,
}

impl Record {
    pub fn describe(&mut self, light: &Light) {
        self.volume = Volume::new(light);
        self.priority = if light.priority > 0.0 { light.priority.min(f32::MAX) } else { f32::MIN_POSITIVE };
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

    pub fn coverage(&self) -> f32 {
        self.appearance.coverage_squared.sqrt()
    }

    pub fn score(&self) -> f32 {
        self.coverage() * self.priority
    }

    #[inline(always)]
    pub fn measure(&mut self, eyes: &[Eye], settings: &Settings) {
        self.appearance = self.volume.appearance(eyes, settings.metric);
    }

    pub fn apply_threshold(&mut self, settings: &Settings) {
        self.near = self.appearance.distance_squared < self.near_edge(settings);
        self.significant =
            !self.managed || self.near || self.appearance.coverage_squared >= self.coverage_edge(settings);
        self.calm = Calm::default();
    }

    pub fn deserves_shadow(&self) -> bool {
        self.cast_shadows & self.significant & !self.outranked & !self.evicted
    }

    /// The tile's side when the atlas allows `share` of the ideal one, for a light that holds tiles of side `held`.
    pub fn tile_size(&self, share: f32, held: u32, settings: &Settings) -> u32 {
        let (texels_per_pixel, ceiling) = self.tile_scale(share, settings);
        let pixels = self.volume.face_width * self.appearance.pixel_density.sqrt();
        let evened =
            pixels * settings.even_tiles_about.map_or(1.0, |middle| within_an_octave((middle / pixels).sqrt()));
        let ideal = (texels_per_pixel * evened).min(ceiling).max(MIN_TILE_SIZE as f32);
        if held <= largest_tile(settings) && (held as f32 / TILE_BAND..=held as f32 * TILE_BAND).contains(&ideal) {
            held
        } else {
            1 << ((ideal * SQRT_2) as u32).ilog2()
        }
    }

    pub fn update_period(&self, settings: &Settings) -> f32 {
        if self.appearance.pixel_density < self.rate_edge(settings) { settings.reduced_period } else { 0.0 }
    }

    #[inline(always)]
    pub fn is_calm(&self) -> bool {
        let within = |field: fn(&Appearance) -> f32| {
            (field(&self.calm.low) <= field(&self.appearance)) & (field(&self.appearance) < field(&self.calm.high))
        };
        within(|a| a.coverage_squared) & within(|a| a.pixel_density) & within(|a| a.distance_squared)
    }

    /// Sets [`Calm`] to the nearest edges on either side of what has just been decided.
    pub fn calm_down(&mut self, share: f32, settings: &Settings) {
        let side = |below: bool, edge: f32| if below { (0.0, edge) } else { (edge, f32::INFINITY) };
        let anywhere = (0.0, f32::INFINITY);
        let distance = side(self.near, self.near_edge(settings));
        let coverage =
            if self.managed && !self.near { side(!self.significant, self.coverage_edge(settings)) } else { anywhere };
        let density = if self.grant.has_shadow() {
            let (rate, tile) =
                (side(self.grant.update_period > 0.0, self.rate_edge(settings)), self.tile_edges(share, settings));
            (rate.0.max(tile.0), rate.1.min(tile.1))
        } else {
            anywhere
        };
        self.calm = Calm {
            low: Appearance { coverage_squared: coverage.0, pixel_density: density.0, distance_squared: distance.0 },
            high: Appearance { coverage_squared: coverage.1, pixel_density: density.1, distance_squared: distance.1 },
        };
    }

    /// The squared distance within which it is near.
    fn near_edge(&self, settings: &Settings) -> f32 {
        (settings.keep_within * if self.near { 1.0 + settings.hysteresis } else { 1.0 }).powi(2)
    }

    /// The squared coverage from which it is significant.
    fn coverage_edge(&self, settings: &Settings) -> f32 {
        let margin = if self.significant { -settings.hysteresis } else { settings.hysteresis };
        (settings.min_screen_coverage * (1.0 + margin) / self.priority).powi(2)
    }

    /// The pixel density below which it is redrawn less often.
    fn rate_edge(&self, settings: &Settings) -> f32 {
        let margin = if self.grant.update_period > 0.0 { 2.0 * settings.hysteresis } else { 0.0 };
        let pixels = if self.managed { settings.reduced_rate_below * (1.0 + margin) } else { 0.0 };
        (pixels / (2.0 * self.volume.radius * self.priority)).powi(2)
    }

    /// The pixel densities between which its tiles keep their size.
    fn tile_edges(&self, share: f32, settings: &Settings) -> (f32, f32) {
        let (texels_per_pixel, ceiling) = self.tile_scale(share, settings);
        let (low, high) = (self.grant.tile_size as f32 / TILE_BAND, self.grant.tile_size as f32 * TILE_BAND);
        let density = |side: f32| {
            let evened = side / texels_per_pixel;
            let pixels = evened * settings.even_tiles_about.map_or(1.0, |middle| within_an_octave(evened / middle));
            (pixels / self.volume.face_width).powi(2)
        };
        (
            if low > MIN_TILE_SIZE as f32 { density(low) } else { 0.0 },
            if high < ceiling { density(high) } else { f32::INFINITY },
        )
    }

    /// The texels for each pixel across a face, and the largest side. Priority eases a shortage.
    fn tile_scale(&self, share: f32, settings: &Settings) -> (f32, f32) {
        let share = if share < 1.0 { (share * self.priority).min(1.0) } else { 1.0 };
        (settings.resolution * share, largest_tile(settings) as f32 * share)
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

fn within_an_octave(factor: f32) -> f32 {
    factor.clamp(0.5, 2.0)
}

fn largest_tile(settings: &Settings) -> u32 {
    1 << settings.max_tile_size.clamp(MIN_TILE_SIZE, MAX_TILE_SIZE).ilog2()
}
