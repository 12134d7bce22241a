//! Gives shadows to the lights and characters that deserve them, in Bevy.
//!
//! Add [`SignificancePlugin`], and every `PointLight` and `SpotLight` with `shadow_maps_enabled` is managed.
//!
//! ```
//! use bevy_app::App;
//! use lamplighter_bevy::{ShadowSignificance, SignificancePlugin};
//!
//! let mut app = App::new();
//! app.add_plugins(SignificancePlugin);
//! app.world_mut().resource_mut::<ShadowSignificance>().lights.max_lights = Some(200);
//! ```

mod characters;
mod lights;
mod viewers;

use bevy_app::{App, Plugin, PostUpdate};
use bevy_camera::CameraUpdateSystems;
use bevy_camera::visibility::VisibilitySystems;
use bevy_diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic};
use bevy_ecs::prelude::*;
use bevy_light::SimulationLightSystems;
use bevy_transform::TransformSystems;
pub use characters::{Character, ShadowBucket};
pub use lamplighter_significance::{Bucket, CasterMeasure, CasterRule, Metric, Mobility, Settings, Switchboard};
pub use lights::{AlwaysShadow, LightMobility, ShadowFlags, ShadowPriority};

/// Manages the shadows of point lights, spot lights and [`Character`]s.
#[derive(Clone, Copy, Debug, Default)]
pub struct SignificancePlugin;

/// The plugin's settings. Setting `lights.enable` to false, or removing this resource, restores every shadow.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub struct ShadowSignificance {
    /// The rule for lights. [`Settings::recommended`] by default.
    pub lights: Settings,
    /// The rule for [`Character`]s.
    pub characters: CasterRule,
}

/// The plugin's systems, in `PostUpdate`, after transforms have propagated and before lights are culled.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct SignificanceSystems;

impl Default for ShadowSignificance {
    fn default() -> Self {
        Self { lights: Settings::recommended(), characters: CasterRule::default() }
    }
}

impl SignificancePlugin {
    /// Lights that may lose their shadow.
    pub const LIGHTS_MANAGED: DiagnosticPath = DiagnosticPath::const_new("lamplighter/lights_managed");
    /// Those whose shadow is off.
    pub const LIGHTS_OFF: DiagnosticPath = DiagnosticPath::const_new("lamplighter/lights_off");
    /// Those that turned off or on in the frame.
    pub const FLIPS: DiagnosticPath = DiagnosticPath::const_new("lamplighter/flips");
    /// Characters with no shadow.
    pub const CHARACTERS_OFF: DiagnosticPath = DiagnosticPath::const_new("lamplighter/characters_off");
}

impl Plugin for SignificancePlugin {
    fn build(&self, app: &mut App) {
        for path in [Self::LIGHTS_MANAGED, Self::LIGHTS_OFF, Self::FLIPS, Self::CHARACTERS_OFF] {
            app.register_diagnostic(Diagnostic::new(path));
        }
        let lights = (lights::observe, lights::switch).chain();
        let characters = (characters::classify, characters::apply).chain();
        app.init_resource::<ShadowSignificance>()
            .init_resource::<ShadowFlags>()
            .init_resource::<viewers::Viewers>()
            .add_systems(
                PostUpdate,
                (viewers::gather, (lights, characters), report).chain().in_set(SignificanceSystems),
            )
            .configure_sets(
                PostUpdate,
                SignificanceSystems
                    .after(TransformSystems::Propagate)
                    .after(CameraUpdateSystems)
                    .after(VisibilitySystems::VisibilityPropagate)
                    .before(SimulationLightSystems::AssignLightsToClusters)
                    .before(SimulationLightSystems::UpdateLightFrusta),
            );
    }
}

fn report(mut diagnostics: Diagnostics, flags: Res<ShadowFlags>, buckets: Query<&ShadowBucket>) {
    let counts = flags.0.counts();
    diagnostics.add_measurement(&SignificancePlugin::LIGHTS_MANAGED, || counts.managed.into());
    diagnostics.add_measurement(&SignificancePlugin::LIGHTS_OFF, || counts.off.into());
    diagnostics.add_measurement(&SignificancePlugin::FLIPS, || counts.flips.into());
    let characters_off = || buckets.iter().filter(|bucket| bucket.0 == Bucket::None).count() as f64;
    diagnostics.add_measurement(&SignificancePlugin::CHARACTERS_OFF, characters_off);
}
