//! Point and spot lights: tells the switchboard what changed, and writes the flags that it returns.

use bevy_camera::visibility::InheritedVisibility;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_ecs::system::SystemParam;
use bevy_light::{PointLight, SpotLight};
use bevy_time::{Real, Time};
use bevy_transform::components::GlobalTransform;
use lamplighter_significance::{Light, Mobility, Settings, Switchboard};

use crate::ShadowSignificance;
use crate::viewers::Viewers;

/// On a light: it never loses its shadow.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct AlwaysShadow;

/// On a light: only movable ones are managed, and a light without this is movable.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct LightMobility(pub Mobility);

/// On a light: multiplies its coverage. A light without this has 1.
#[derive(Component, Clone, Copy, Debug)]
pub struct ShadowPriority(pub f32);

/// The switchboard behind the plugin. Ask it for a light's coverage or authored flag, or tell it of a write.
#[derive(Resource, Debug)]
pub struct ShadowFlags(pub Switchboard<Entity>);

impl Default for ShadowFlags {
    fn default() -> Self {
        Self(Switchboard::new(Settings::recommended()))
    }
}

#[derive(QueryData)]
pub(crate) struct Lamp {
    entity: Entity,
    kind: AnyOf<(&'static PointLight, &'static SpotLight)>,
    transform: &'static GlobalTransform,
    visibility: &'static InheritedVisibility,
    always_shadow: Has<AlwaysShadow>,
    mobility: Option<&'static LightMobility>,
    priority: Option<&'static ShadowPriority>,
}

type Edited = Or<(
    Changed<PointLight>,
    Changed<SpotLight>,
    Changed<GlobalTransform>,
    Changed<InheritedVisibility>,
    Changed<AlwaysShadow>,
    Changed<LightMobility>,
    Changed<ShadowPriority>,
)>;

#[derive(SystemParam)]
pub(crate) struct Removals<'w, 's> {
    points: RemovedComponents<'w, 's, PointLight>,
    spots: RemovedComponents<'w, 's, SpotLight>,
    exemptions: RemovedComponents<'w, 's, AlwaysShadow>,
    mobilities: RemovedComponents<'w, 's, LightMobility>,
    priorities: RemovedComponents<'w, 's, ShadowPriority>,
}

impl LampItem<'_, '_> {
    fn light(&self) -> Light {
        let position = self.transform.translation().as_dvec3().into();
        let (light, cast_shadows) = match self.kind {
            (Some(point), _) => (Light::point(position, point.range), point.shadow_maps_enabled),
            (_, Some(spot)) => {
                let axis = self.transform.forward().to_array();
                (Light::spot(position, spot.range, axis, spot.outer_angle), spot.shadow_maps_enabled)
            }
            (None, None) => unreachable!("AnyOf matches at least one"),
        };
        let priority = self.priority.map_or(1.0, |priority| priority.0);
        Light {
            cast_shadows,
            always_shadow: self.always_shadow,
            mobility: self.mobility.map_or(Mobility::Movable, |mobility| mobility.0),
            // A hidden light must not take a place in the budget.
            priority: if self.visibility.get() { priority } else { 0.0 },
            ..light
        }
    }
}

pub(crate) fn observe(
    mut flags: ResMut<ShadowFlags>,
    mut removed: Removals,
    edited: Query<Lamp, (Edited, Allow<Disabled>)>,
    all: Query<Lamp, Allow<Disabled>>,
) {
    for entity in removed.points.read().chain(removed.spots.read()) {
        flags.0.forget(entity);
    }
    let unmarked = removed.exemptions.read().chain(removed.mobilities.read()).chain(removed.priorities.read());
    for lamp in edited.iter().chain(all.iter_many(unmarked)) {
        flags.0.observe(lamp.entity, lamp.light());
    }
}

type Flagged = AnyOf<(&'static mut PointLight, &'static mut SpotLight)>;

/// Runs on real time, since a paused game's camera may still move.
pub(crate) fn switch(
    mut flags: ResMut<ShadowFlags>,
    settings: Option<Res<ShadowSignificance>>,
    viewers: Res<Viewers>,
    time: Res<Time<Real>>,
    mut lights: Query<Flagged, Allow<Disabled>>,
) {
    flags
        .0
        .set_settings(settings.map_or(Settings { enable: false, ..Settings::default() }, |settings| settings.lights));
    for switch in flags.0.tick(&viewers.0, time.delta_secs()) {
        match lights.get_mut(switch.key) {
            Ok((Some(mut point), _)) => point.shadow_maps_enabled = switch.cast_shadows,
            Ok((_, Some(mut spot))) => spot.shadow_maps_enabled = switch.cast_shadows,
            _ => {}
        }
    }
}
