//! Named groups of values.

use super::{Settings, SettingsError};

/// Values that belong together. A preset leaves all other settings as they are.
#[derive(Debug)]
pub struct Preset {
    /// What it is called.
    pub name: &'static str,
    /// What it is for.
    pub help: &'static str,
    /// The keys that it sets, and their values.
    pub values: &'static [(&'static str, &'static str)],
}

/// Every preset.
pub static PRESETS: &[Preset] = &[
    Preset {
        name: "blender",
        help: "Shows a Blender export as bright as Blender does. Its exporter scales lights, but not emission.",
        values: &[
            // White is 683 cd/m², which Blender shows as 1.
            ("exposure", "9.15"),
            ("lights.cutoff", "2"),
            ("lights.emission_scale", "683"),
        ],
    },
    Preset {
        name: "direct",
        help: "Direct light only, for comparing with a ray tracer.",
        values: &[
            ("aa", "off"),
            ("bloom.enable", "false"),
            ("environment", "none"),
            ("exposure", "2"),
            ("shadows.filter", "hard"),
            ("ssao.enable", "false"),
            ("textures.anisotropy", "1"),
        ],
    },
    Preset {
        name: "reference-rule",
        help: "The significance rule that suits an engine with no shadow cache.",
        values: &[
            ("significance.keep_within", "0"),
            ("significance.metric", "range-over-distance"),
            ("significance.min_screen_coverage", "0.05"),
        ],
    },
];

pub(super) fn names() -> String {
    PRESETS.iter().map(|preset| preset.name).collect::<Vec<_>>().join(", ")
}

impl Settings {
    /// The defaults with one preset applied.
    ///
    /// ```
    /// assert!(!lamplighter::Settings::preset("direct").unwrap().bloom.enable);
    /// ```
    pub fn preset(name: &str) -> Result<Self, SettingsError> {
        let mut settings = Self::default();
        settings.apply_preset(name)?;
        Ok(settings)
    }

    /// Sets the values of the preset called `name`.
    pub fn apply_preset(&mut self, name: &str) -> Result<(), SettingsError> {
        let preset = PRESETS.iter().find(|preset| preset.name.eq_ignore_ascii_case(name));
        let preset = preset.ok_or_else(|| SettingsError::UnknownPreset(name.to_owned()))?;
        preset.values.iter().try_for_each(|(key, text)| self.set(key, text))
    }
}
