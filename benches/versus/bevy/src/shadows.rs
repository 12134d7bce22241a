//! Chooses which local lights cast shadows.

use std::time::Duration;

use bevy::{
    camera::primitives::{Frustum, Sphere},
    prelude::*,
    time::TimeUpdateStrategy,
};
use lamplighter_bevy::{Metric, Settings, ShadowSignificance, SignificancePlugin};

use crate::Options;

/// Adds lamplighter's plugin, on a clock that advances one frame with each update.
pub fn add_plugin(app: &mut App, options: &Options) {
    let usual = Settings::recommended();
    let lights = Settings {
        metric: if options.on("range_over_distance") { Metric::RangeOverDistance } else { usual.metric },
        min_screen_coverage: options.get("threshold", &usual.min_screen_coverage.to_string()),
        max_lights: Some(options.get("lights", &usual.max_lights.unwrap_or(u32::MAX).to_string())),
        ..usual
    };
    let frame = Duration::from_secs_f32(options.get::<f32>("fps", "30").recip());
    app.add_plugins(SignificancePlugin)
        .insert_resource(ShadowSignificance { lights, ..default() })
        .insert_resource(TimeUpdateStrategy::ManualDuration(frame));
}

/// Switches local shadows as a careful Bevy user would, and returns how many lights in view cast them.
pub fn choose(world: &mut World, camera: Entity, policy: &str) -> usize {
    let eye = world.get::<GlobalTransform>(camera).unwrap().translation();
    let frustum = *world.get::<Frustum>(camera).unwrap();
    let mut query = world.query::<(&GlobalTransform, AnyOf<(&mut PointLight, &mut SpotLight)>)>();
    let mut lights: Vec<_> = query
        .iter_mut(world)
        .map(|(at, (point, spot))| {
            let (range, switch) = match (point, spot) {
                (Some(light), _) => (light.range, light.map_unchanged(|l| &mut l.shadow_maps_enabled)),
                (_, Some(light)) => (light.range, light.map_unchanged(|l| &mut l.shadow_maps_enabled)),
                _ => unreachable!(),
            };
            let in_view = frustum.intersects_sphere(&Sphere { center: at.translation_vec3a(), radius: range }, true);
            (in_view, range / at.translation().distance(eye), switch)
        })
        .collect();
    lights.sort_by(|a, b| (b.0, b.1).partial_cmp(&(a.0, a.1)).unwrap());
    let (rule, amount) = policy.split_once(':').map_or((policy, 0.0), |(r, a)| (r, a.parse::<f32>().unwrap()));
    let mut shadowed = 0;
    for (rank, (in_view, coverage, mut switch)) in lights.into_iter().enumerate() {
        let wanted = match rule {
            "none" => false,
            "all" => in_view,
            "coverage" => in_view && coverage > amount * if *switch { 0.9 } else { 1.1 },
            "nearest" => in_view && (rank as f32) < amount,
            "plugin" => *switch,
            _ => panic!("unknown shadow policy {policy}"),
        };
        switch.set_if_neq(wanted);
        shadowed += usize::from(wanted && in_view);
    }
    shadowed
}
