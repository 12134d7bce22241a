//! Finds what in a scene wastes time or spoils the picture, and says what to do about it. No GPU is needed.
//!
//! ```
//! use lamplighter_scene::{Light, Scene, audit};
//!
//! let mut scene = Scene::default();
//! scene.add_light(Light::point(glam::DVec3::ZERO, 500.0))?;
//! let findings = audit::audit(&scene, &audit::Options::default());
//! assert_eq!(findings[0].kind, audit::Kind::NoRange);
//! # Ok::<(), lamplighter_scene::SceneError>(())
//! ```

mod enclosure;
mod finding;
mod geometry;
mod lights;
mod movers;
mod overlap;
mod survey;
mod tree;

pub use finding::{Cost, Finding, Kind, Severity, Subject};

use crate::{Light, Scene};

/// What the audit assumes of the renderer, and where it draws its lines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// The illuminance in lux below which light is not seen. A light without a range ends there.
    pub cutoff_lux: f32,
    /// What the intensity of every light is multiplied by.
    pub light_scale: f32,
    /// How many lights on one point are too many.
    pub crowded_lights: usize,
    /// The length in metres below which a caster is tiny.
    pub tiny_caster: f64,
}

impl Default for Options {
    fn default() -> Self {
        Self { cutoff_lux: 0.1, light_scale: 1.0, crowded_lights: 32, tiny_caster: 0.1 }
    }
}

impl Options {
    /// How far a light can be seen to shine, in metres, whatever its range.
    fn visible_reach(&self, light: &Light) -> f32 {
        let intensity = light.intensity * self.light_scale;
        Light { range: None, intensity, ..*light }.reach(self.cutoff_lux)
    }
}

/// The scene's faults as it stands now, one finding for each kind, worst first.
///
/// Only the search for movers plays the animation, and does so on a copy.
pub fn audit(scene: &Scene, options: &Options) -> Vec<Finding> {
    let survey = survey::Survey::of(scene, options);
    let (could_be_static, could_be_stationary) = movers::still_lights(&survey);
    let subjects = [
        (Kind::EnclosedLight, enclosure::enclosed_lights(&survey)),
        (Kind::CrowdedLights, overlap::crowded_places(&survey)),
        (Kind::NoRange, lights::without_range(&survey)),
        (Kind::ExcessRange, lights::with_excess_range(&survey)),
        (Kind::AlwaysShadowOveruse, lights::overused_tag(&survey)),
        (Kind::TinyCaster, geometry::tiny_casters(&survey)),
        (Kind::DuplicateMesh, geometry::duplicate_meshes(&survey)),
        (Kind::CouldBeStatic, could_be_static),
        (Kind::CouldBeStationary, could_be_stationary),
    ];
    let mut findings: Vec<_> =
        subjects.into_iter().filter_map(|(kind, subjects)| Finding::of(kind, subjects)).collect();
    findings.sort_by_key(|finding| std::cmp::Reverse((finding.severity, finding.subjects.len())));
    findings
}
