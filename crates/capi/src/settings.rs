//! The rule's parameters.

use lamplighter_significance as significance;

use crate::boundary::{Checked, variant};

/// How a light's coverage is measured.
#[repr(u32)]
pub enum Metric {
    /// Its range divided by its distance.
    RangeOverDistance,
    /// The square root of the share of the picture that its sphere or cone fills when looked at.
    Projected,
}

const METRICS: [significance::Metric; 2] = [significance::Metric::RangeOverDistance, significance::Metric::Projected];

/// The rule's parameters. Start from `lamplighter_settings_reference` or `lamplighter_settings_recommended`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Settings {
    /// When false, every light has its authored shadow.
    pub enable: bool,
    /// A `LamplighterMetric`.
    pub metric: u32,
    /// The threshold for coverage times priority.
    pub min_screen_coverage: f32,
    /// A shadow goes off below 1 - this times the threshold, and on above 1 + this.
    pub hysteresis: f32,
    /// Nearer lights pass the threshold whatever their coverage.
    pub keep_within: f32,
    /// The most managed lights that may have a shadow. `UINT32_MAX` for no limit.
    pub max_lights: u32,
    /// How often new lights are adopted.
    pub rescan_interval: f32,
    /// How often each light is classified.
    pub update_interval: f32,
    /// A viewer that moves further in one tick has cut.
    pub cut_distance: f32,
    /// For an atlas: how long a shadow takes to go or come.
    pub fade_time: f32,
    /// For an atlas: shadow texels for each pixel across a typical receiver.
    pub resolution: f32,
    /// For an atlas: the largest tile's side in texels.
    pub max_tile_size: u32,
    /// For an atlas: the most texels that all tiles may hold. `UINT64_MAX` for no limit.
    pub capacity: u64,
    /// For an atlas: a light less than this many pixels across is redrawn only every `reduced_period`.
    pub reduced_rate_below: f32,
    /// For an atlas: the update period of such a light.
    pub reduced_period: f32,
}

/// The reference rule: range over distance, against 0.05.
#[unsafe(no_mangle)]
pub extern "C" fn lamplighter_settings_reference() -> Settings {
    Settings::from(significance::Settings::default())
}

/// What measures best on an engine that redraws every shadow in every frame.
#[unsafe(no_mangle)]
pub extern "C" fn lamplighter_settings_recommended() -> Settings {
    Settings::from(significance::Settings::recommended())
}

impl From<significance::Settings> for Settings {
    fn from(settings: significance::Settings) -> Self {
        let metric = match settings.metric {
            significance::Metric::RangeOverDistance => Metric::RangeOverDistance,
            significance::Metric::Projected => Metric::Projected,
        };
        Self {
            enable: settings.enable,
            metric: metric as u32,
            min_screen_coverage: settings.min_screen_coverage,
            hysteresis: settings.hysteresis,
            keep_within: settings.keep_within,
            max_lights: settings.max_lights.unwrap_or(u32::MAX),
            rescan_interval: settings.rescan_interval,
            update_interval: settings.update_interval,
            cut_distance: settings.cut_distance,
            fade_time: settings.fade_time,
            resolution: settings.resolution,
            max_tile_size: settings.max_tile_size,
            capacity: settings.capacity.unwrap_or(u64::MAX),
            reduced_rate_below: settings.reduced_rate_below,
            reduced_period: settings.reduced_period,
        }
    }
}

impl Settings {
    pub(crate) fn checked(&self) -> Checked<significance::Settings> {
        let settings = significance::Settings {
            enable: self.enable,
            metric: variant(self.metric, &METRICS, "metric")?,
            min_screen_coverage: self.min_screen_coverage,
            hysteresis: self.hysteresis,
            keep_within: self.keep_within,
            max_lights: (self.max_lights != u32::MAX).then_some(self.max_lights),
            rescan_interval: self.rescan_interval,
            update_interval: self.update_interval,
            cut_distance: self.cut_distance,
            fade_time: self.fade_time,
            resolution: self.resolution,
            even_tiles_about: None,
            max_tile_size: self.max_tile_size,
            capacity: (self.capacity != u64::MAX).then_some(self.capacity),
            reduced_rate_below: self.reduced_rate_below,
            reduced_period: self.reduced_period,
        };
        settings.validate().map_err(|error| error.to_string())?;
        Ok(settings)
    }
}
