//! Significance through its public interface.

mod allocation;
mod casters;
mod coverage;
mod flags;
mod ladder;
mod rule;
mod shortage;

use lamplighter_significance::{Grant, Light, Metric, Mobility, Settings, Significance, Viewer};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const FRAME: f32 = 1.0 / 60.0;

fn seeded() -> ProptestConfig {
    ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

/// A viewer `metres` in front of the origin.
fn from(metres: f64) -> [Viewer; 1] {
    [Viewer::at([0.0, 0.0, metres])]
}

/// The reference rule switches it off beyond 222 m, and on within 182 m.
fn lamp() -> Light {
    Light::point([0.0; 3], 10.0)
}

fn projected() -> Settings {
    Settings { metric: Metric::Projected, ..Settings::default() }
}

/// Jumps are not taken for cuts, so tests can move the viewer freely.
fn uncut(settings: Settings) -> Settings {
    Settings { cut_distance: 1e9, ..settings }
}

fn with_lights(settings: Settings, lights: impl IntoIterator<Item = Light>) -> Significance {
    let mut significance = Significance::new(settings);
    (0..).zip(lights).for_each(|(id, light)| significance.set(id, light));
    significance
}

/// Ticks for `seconds` and returns the number of changes.
fn wait(significance: &mut Significance, viewers: &[Viewer], seconds: f32) -> usize {
    (0..(seconds / FRAME).round() as u32).map(|_| significance.tick(viewers, FRAME).len()).sum()
}

fn grants(significance: &Significance, lights: usize) -> Vec<Grant> {
    (0..lights as u32).map(|id| significance.grant(id)).collect()
}

/// Lamps every 4 m, leading away from the viewer.
fn avenue(lamps: u32) -> impl Iterator<Item = Light> {
    (0..lamps).map(|k| Light::point([3.0, 0.0, -4.0 * f64::from(k)], 10.0))
}

fn any_place() -> impl Strategy<Value = [f64; 3]> {
    [-300.0..300.0, 0.0..10.0, -300.0..300.0]
}

fn any_light() -> impl Strategy<Value = Light> {
    let flags = [0.85, 0.1, 0.1].map(prop::bool::weighted);
    (any_place(), 1.0..30f32, prop::option::of(0.1..1.5f32), flags, 0.5..2f32).prop_map(
        |(position, range, cone, [cast_shadows, always_shadow, stationary], priority)| Light {
            cast_shadows,
            always_shadow,
            mobility: if stationary { Mobility::Stationary } else { Mobility::Movable },
            priority,
            ..cone.map_or(Light::point(position, range), |cone| Light::spot(position, range, [0.0, -1.0, 0.0], cone))
        },
    )
}

fn any_settings() -> impl Strategy<Value = Settings> {
    let capacity = prop_oneof![Just(None), (0..40_000u64).prop_map(Some), (0..2_000_000u64).prop_map(Some)];
    (prop::bool::weighted(0.8), any::<bool>(), prop::option::of(0..12u32), capacity, 0.0..40f32).prop_map(
        |(enable, is_projected, max_lights, capacity, keep_within)| Settings {
            enable,
            max_lights,
            capacity,
            keep_within,
            ..uncut(if is_projected { projected() } else { Settings::default() })
        },
    )
}
