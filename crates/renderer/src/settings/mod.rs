//! Every setting of the renderer, declared once.
//!
//! The declaration below gives the [`Settings`] struct and the [`KEYS`] table, which feeds settings files, the
//! command line, the viewer's console and panel, and the reference page.
//!
//! ```
//! let mut settings = lamplighter::Settings::default();
//! settings.shadows.cache = false;
//! settings.set("significance.min_screen_coverage", "0.05")?;
//! assert_eq!(settings.get("shadows.cache")?.to_string(), "false");
//! # Ok::<(), lamplighter::settings::SettingsError>(())
//! ```

mod choices;
mod error;
mod file;
mod key;
mod presets;
#[cfg(test)]
mod tests;
mod value;

pub use choices::*;
pub use error::SettingsError;
pub use key::Key;
pub use presets::{PRESETS, Preset};
pub use value::{Kind, Value};

// After a change here, run the tests with UPDATE_DOCS=1 to rewrite docs/settings.md.
key::declare_settings! {
    /// Anti-aliasing.
    aa: AntiAliasing = AntiAliasing::Taa;
    /// What shows where there is no surface. `transparent` puts coverage in alpha.
    background: Background = Background::Sky;
    /// Strength of the colour fringes towards the picture's corners.
    chromatic_aberration: f32 = 0.0, in 0.0..=1.0;
    /// Shows one ingredient of the frame in place of the picture.
    debug_view: DebugView = DebugView::Off;
    /// The source of the sky and of ambient light: `auto` derives it from the scene, or give an equirectangular image.
    environment: Environment = Environment::Auto;
    /// `auto` meters the picture. A number is a fixed EV100: about 2 for a lit street, 15 for sunlight.
    exposure: Exposure = Exposure::Auto;
    /// `portable` asks for no optional GPU feature and only WebGPU's default limits.
    profile: Profile = Profile::Desktop;
    /// Samples that anti-aliasing takes for each pixel of a settled frame.
    samples: u32 = 8, in 1..=64;
    /// The curve that maps scene luminance to the display.
    tonemap: Tonemap = Tonemap::Agx;

    groups:

    /// Light and haze from the environment.
    ambient: AmbientSettings {
        /// Density of the haze under a sky. At 1, things 1 km away are half hidden.
        haze: f32 = 1.0, in 0.0..=1000.0;
        /// Multiplies the environment's brightness, as light and as background.
        scale: f32 = 1.0, in 0.0..=1_000_000.0;
    }

    /// How instances are gathered into draws.
    batching: BatchingSettings {
        /// Draws many instances with one command.
        enable: bool = true;
    }

    /// The glow round bright things.
    bloom: BloomSettings {
        /// Spreads a little of each pixel's light over its neighbours, as a lens does.
        enable: bool = true;
        /// The share of a bright pixel's light that is spread.
        strength: f32 = 0.15, in 0.0..=1.0;
    }

    /// What is left out because it cannot be seen.
    cull: CullSettings {
        /// Skips instances outside the view.
        frustum: bool = true;
        /// Skips instances hidden behind others.
        occlusion: bool = true;
        /// Skips triangles that face away or cover no pixel, before they are rasterised.
        triangles: bool = true;
        /// While a sun turns, or the cache is off, skips the casters whose shadows fall on nothing in view.
        receivers: bool = true;
    }

    /// Point and spot lights, and emission.
    lights: LightSettings {
        /// Shades each pixel with only the lights that can reach it.
        binning: bool = true;
        /// Illuminance in lux at which a light with no range ends. Lower reaches further and costs more.
        cutoff: f32 = 0.1, in 0.000_01..=1000.0;
        /// Multiplies the emission of every material.
        emission_scale: f32 = 1.0, in 0.0..=1_000_000.0;
        /// Multiplies the intensity of every light.
        scale: f32 = 1.0, in 0.0..=1_000_000.0;
    }

    /// Levels of detail.
    lod: LodSettings {
        /// Draws a simpler mesh where the difference is too small to see.
        enable: bool = true;
        /// The largest error that a simpler mesh may show, in pixels.
        error: f32 = 1.0, in 0.0..=64.0;
    }

    /// What a frame yields besides the picture.
    output: OutputSettings {
        /// Records which instance each pixel shows.
        instances: bool = false;
    }

    /// How triangles become pixels.
    raster: RasterSettings {
        /// Rasterises triangles of a few pixels in a compute shader, on devices that have 64-bit atomics.
        compute: bool = true;
    }

    /// The shadow atlas.
    shadows: ShadowSettings {
        /// Draws shadows.
        enable: bool = true;
        /// The side of the shadow atlas, in texels.
        atlas_size: u32 = 8192, in 256..=16384;
        /// The most that a real-time frame redraws, in millions of texels.
        budget: f32 = 8.0, in 0.01..=1024.0;
        /// Keeps each shadow until something in it changes.
        cache: bool = true;
        /// `hard` is one 2×2 hardware comparison; `soft` blends several.
        filter: ShadowFilter = ShadowFilter::Soft;
        /// Spares a tile of 8×8 pixels its lookups where a lamp's shadow misses or covers all of it.
        per_tile: bool = true;
        /// Shadow texels for each pixel that a point or spot light covers.
        resolution: f32 = 1.14, in 0.05..=8.0;
    }

    /// Which lights and casters deserve shadows.
    significance: SignificanceSettings {
        /// Lowers the update rate of small lights' shadows, then fades them and switches them off.
        enable: bool = true;
        /// Gives distant moving casters a coarser shadow, or none.
        casters: bool = true;
        /// Marks each light with its rung, and shows the counts and the atlas.
        draw_debug: bool = false;
        /// Half the width of the band round the threshold in which nothing flips, as a share of the threshold.
        hysteresis: f32 = 0.1, in 0.0..=0.9;
        /// Lights within this many metres of the camera keep their shadows whatever their coverage.
        keep_within: f32 = 0.0, in 0.0..=1_000_000.0;
        /// How a light's coverage of the screen is measured.
        metric: Metric = Metric::Projected;
        /// The coverage below which a movable light loses its shadow.
        min_screen_coverage: f32 = 0.002, in 0.0..=10.0;
        /// Seconds between searches for lights that came or went.
        rescan_interval: f32 = 1.0, in 0.0..=3600.0;
        /// Seconds between classifications of each light.
        update_interval: f32 = 0.2, in 0.0..=3600.0;
    }

    /// Screen-space ambient occlusion.
    ssao: SsaoSettings {
        /// Darkens ambient light in creases and corners.
        enable: bool = true;
        /// How far away an occluder counts, in metres. On screen it stays between 3% and 12% of the picture's height.
        radius: f32 = 1.5, in 0.001..=1000.0;
    }

    /// What is added to a scene while it is being drawn.
    streaming: StreamingSettings {
        /// Prepares large new meshes and textures on another thread, so that no frame stalls for them.
        background: bool = true;
        /// MiB of new meshes and textures that a real-time frame takes in. The rest wait, and so do their instances.
        budget_mb: f32 = 2.0, in 0.001..=1_048_576.0;
    }

    /// Shadows of directional lights.
    sun: SunSettings {
        /// With `sun.tiers=distance`, how far from the camera detail casters have shadows, in metres.
        detail_distance: f32 = 15.0, in 0.0..=1_000_000.0;
        /// With `sun.tiers=distance`, how far from the camera medium casters have shadows, in metres.
        medium_distance: f32 = 50.0, in 0.0..=1_000_000.0;
        /// Shadow texels for each pixel. A picture of fewer than 720 rows gets up to twice as many.
        resolution: f32 = 1.0, in 0.05..=8.0;
        /// Leaves small casters out of far cascades, by their size in texels or by their distance.
        tiers: SunTiers = SunTiers::Size;
        /// Draws only the parts of each cascade that a visible surface needs.
        tight_fit: bool = true;
    }

    /// Materials' textures.
    textures: TextureSettings {
        /// The most samples taken along a texture seen at a grazing angle.
        anisotropy: u32 = 4, in 1..=16;
        /// GPU memory for textures, in MiB. When they do not fit, they lose their top mip levels.
        memory_mb: u32 = 2048, in 1..=1_048_576;
    }
}

impl Settings {
    /// The value of the setting called `key`.
    pub fn get(&self, key: &str) -> Result<Value, SettingsError> {
        Ok(Key::find(key)?.get(self))
    }

    /// Sets `key` from text as a person types it. On an error nothing changes.
    pub fn set(&mut self, key: &str, text: &str) -> Result<(), SettingsError> {
        Key::find(key)?.set(self, text)
    }

    /// Checks that every value is in its range, for a struct that was filled in code.
    pub fn validate(&self) -> Result<(), SettingsError> {
        KEYS.iter().try_for_each(|key| key.validate(self))
    }
}
