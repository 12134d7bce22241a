//! The rule's parameters.

use std::fmt;

use crate::MAX_TILE_SIZE;

/// How a light's coverage is measured. The two agree to about 15% for a far point light in a 60° view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Metric {
    /// The light's range divided by its distance.
    #[default]
    RangeOverDistance,
    /// The square root of the share of the picture that the light's sphere or cone fills when looked at.
    Projected,
}

/// The rule's parameters. `Default` is the reference rule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// When false no light is managed: each has its authored shadow, with tiles that still follow its coverage.
    pub enable: bool,
    /// How coverage is measured.
    pub metric: Metric,
    /// The threshold for a light's score, which is its coverage times its priority.
    pub min_screen_coverage: f32,
    /// A shadow goes off below 1 − this times the threshold, and on above 1 + this. Ranks get the same margin.
    pub hysteresis: f32,
    /// Lights nearer than this pass the threshold whatever their score, and rank first.
    pub keep_within: f32,
    /// The most managed lights that may have a shadow, not counting those that are fading out.
    pub max_lights: Option<u32>,
    /// How often new lights are adopted. Until then they have their authored shadow.
    pub rescan_interval: f32,
    /// How often each light is classified.
    pub update_interval: f32,
    /// A viewer that moves further in one tick has cut.
    pub cut_distance: f32,
    /// How long a shadow takes to go or come.
    pub fade_time: f32,
    /// Shadow texels for each pixel across a typical receiver.
    pub resolution: f32,
    /// Faces fewer pixels across than this get up to twice the resolution, and larger ones down to half of it.
    /// Small tiles cost little and make most of the error; large ones cost most and make little.
    pub even_tiles_about: Option<f32>,
    /// The largest tile's side in texels. It is rounded down to a power of two.
    pub max_tile_size: u32,
    /// The most texels that all grants may hold together.
    pub capacity: Option<u64>,
    /// A managed light less than this many pixels across is redrawn only every `reduced_period`.
    pub reduced_rate_below: f32,
    /// The update period of such a light.
    pub reduced_period: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            enable: true,
            metric: Metric::RangeOverDistance,
            min_screen_coverage: 0.05,
            hysteresis: 0.1,
            keep_within: 0.0,
            max_lights: None,
            rescan_interval: 1.0,
            update_interval: 0.2,
            cut_distance: 10.0,
            fade_time: 0.25,
            resolution: 1.0,
            even_tiles_about: None,
            max_tile_size: MAX_TILE_SIZE,
            capacity: None,
            reduced_rate_below: 16.0,
            reduced_period: 0.2,
        }
    }
}

impl Settings {
    /// What measures best on a host that redraws every shadow in every frame.
    ///
    /// Such a host pays by the light, so a budget bounds its frame where a threshold cannot. The budget counts lights
    /// on all sides of the viewer, of which fewer than half are in view.
    pub fn recommended() -> Self {
        // A streamed light is adopted at once, or a whole district's shadows would be drawn for up to a second.
        Self {
            metric: Metric::Projected,
            max_lights: Some(100),
            min_screen_coverage: 0.01,
            rescan_interval: 0.0,
            ..Self::default()
        }
    }

    /// Names the first setting that makes no sense. Such settings never cause a panic, only odd shadows.
    ///
    /// ```
    /// # use lamplighter_significance::Settings;
    /// let error = Settings { hysteresis: 10.0, ..Settings::default() }.validate().unwrap_err();
    /// assert_eq!(error.to_string(), "hysteresis is 10, but must be at least 0 and below 1");
    /// ```
    pub fn validate(&self) -> Result<(), InvalidSetting> {
        let limits = [
            ("min_screen_coverage", self.min_screen_coverage, f32::INFINITY),
            ("hysteresis", self.hysteresis, 1.0),
            ("keep_within", self.keep_within, f32::INFINITY),
            ("rescan_interval", self.rescan_interval, f32::INFINITY),
            ("update_interval", self.update_interval, f32::INFINITY),
            ("cut_distance", self.cut_distance, f32::INFINITY),
            ("fade_time", self.fade_time, f32::INFINITY),
            ("resolution", self.resolution, f32::INFINITY),
            ("reduced_rate_below", self.reduced_rate_below, f32::INFINITY),
            ("reduced_period", self.reduced_period, f32::INFINITY),
        ];
        match limits.into_iter().find(|(_, value, limit)| !(0.0..*limit).contains(value)) {
            Some((name, value, limit)) => Err(InvalidSetting { name, value, limit }),
            None => Ok(()),
        }
    }
}

/// A setting outside its range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InvalidSetting {
    /// The field of [`Settings`].
    pub name: &'static str,
    value: f32,
    limit: f32,
}

impl fmt::Display for InvalidSetting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is {}, but must be at least 0 and ", self.name, self.value)?;
        if self.limit.is_finite() { write!(f, "below {}", self.limit) } else { write!(f, "finite") }
    }
}

impl std::error::Error for InvalidSetting {}
