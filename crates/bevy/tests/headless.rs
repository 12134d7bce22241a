//! The plugin in an `App` with no window and no GPU.

use std::time::Duration;

use bevy_app::App;
use bevy_camera::visibility::InheritedVisibility;
use bevy_camera::{Camera, Camera3d, RenderTargetInfo};
use bevy_diagnostic::{DiagnosticPath, DiagnosticsStore};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_light::{NotShadowCaster, PointLight, SpotLight};
use bevy_math::{Mat4, UVec2};
use bevy_mesh::Mesh3d;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::TransformPlugin;
use bevy_transform::components::Transform;
use lamplighter_bevy::*;

const FAR: f32 = 5000.0;

struct Game {
    app: App,
    camera: Entity,
}

impl Game {
    fn new() -> Self {
        let mut app = App::new();
        app.add_plugins((TimePlugin, TransformPlugin, SignificancePlugin));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)));
        let mut camera = Camera::default();
        camera.computed.clip_from_view = Mat4::perspective_infinite_reverse_rh(1.0, 16.0 / 9.0, 0.1);
        camera.computed.target_info =
            Some(RenderTargetInfo { physical_size: UVec2::new(1920, 1080), scale_factor: 1.0 });
        let camera = app.world_mut().spawn((Camera3d::default(), camera)).id();
        Self { app, camera }
    }

    fn spawn(&mut self, distance: f32, bundle: impl Bundle) -> Entity {
        self.app
            .world_mut()
            .spawn((Transform::from_xyz(0.0, 0.0, -distance), InheritedVisibility::VISIBLE, bundle))
            .id()
    }

    fn edit(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(entity)
    }

    fn settings(&mut self) -> Mut<'_, ShadowSignificance> {
        self.app.world_mut().resource_mut()
    }

    /// Long enough for a rescan and a sweep.
    fn play(&mut self) {
        (0..15).for_each(|_| self.app.update());
    }

    fn play_from(&mut self, distance: f32) {
        self.edit(self.camera).insert(Transform::from_xyz(0.0, 0.0, -distance));
        self.play();
    }

    fn shadows<const N: usize>(&self, entities: [Entity; N]) -> [bool; N] {
        entities.map(|entity| {
            let entity = self.app.world().entity(entity);
            let point = entity.get::<PointLight>().map(|light| light.shadow_maps_enabled);
            let spot = entity.get::<SpotLight>().map(|light| light.shadow_maps_enabled);
            point.or(spot).unwrap_or(!entity.contains::<NotShadowCaster>())
        })
    }

    fn diagnostic(&self, path: DiagnosticPath) -> f64 {
        self.app.world().resource::<DiagnosticsStore>().get_measurement(&path).unwrap().value
    }
}

fn point() -> PointLight {
    PointLight { shadow_maps_enabled: true, ..Default::default() }
}

fn spot() -> SpotLight {
    SpotLight { shadow_maps_enabled: true, ..Default::default() }
}

#[test]
fn shadows_follow_the_camera_and_are_counted() {
    let mut game = Game::new();
    let lights = [
        game.spawn(10.0, point()),
        game.spawn(10.0, spot()),
        game.spawn(FAR, spot()),
        game.spawn(FAR, PointLight::default()),
    ];
    game.app.update();
    assert_eq!(game.shadows(lights), [true, true, false, false]);
    game.play_from(FAR);
    assert_eq!(game.shadows(lights), [false, false, true, false]);
    assert_eq!(
        [SignificancePlugin::LIGHTS_MANAGED, SignificancePlugin::LIGHTS_OFF].map(|path| game.diagnostic(path)),
        [3.0, 2.0]
    );

    game.edit(lights[0]).despawn();
    game.edit(lights[1]).insert(Transform::from_xyz(0.0, 0.0, -FAR));
    game.play();
    assert_eq!(
        [SignificancePlugin::LIGHTS_MANAGED, SignificancePlugin::LIGHTS_OFF].map(|path| game.diagnostic(path)),
        [2.0, 0.0]
    );
}

#[test]
fn a_light_is_written_only_when_it_flips() {
    let mut game = Game::new();
    let lights = [game.spawn(10.0, point()), game.spawn(FAR, point())];
    game.play();
    let written =
        |game: &mut Game| lights.map(|light| game.edit(light).get_change_ticks::<PointLight>().unwrap().changed);
    let before = written(&mut game);
    game.play_from(30.0);
    assert_eq!(written(&mut game), before);
}

#[test]
fn marked_lights_keep_their_shadow_while_they_are_marked() {
    let mut game = Game::new();
    let lights = [
        game.spawn(FAR, (point(), AlwaysShadow)),
        game.spawn(FAR, (spot(), LightMobility(Mobility::Stationary))),
        game.spawn(FAR, (point(), ShadowPriority(1000.0))),
    ];
    game.play();
    assert_eq!(game.shadows(lights), [true; 3]);
    for light in lights {
        game.edit(light).remove::<(AlwaysShadow, LightMobility, ShadowPriority)>();
    }
    game.play();
    assert_eq!(game.shadows(lights), [false; 3]);
}

#[test]
fn a_hidden_light_gives_up_its_place_in_the_budget() {
    let mut game = Game::new();
    game.settings().lights.max_lights = Some(1);
    let lights = [game.spawn(30.0, point()), game.spawn(60.0, point())];
    game.play();
    assert_eq!(game.shadows(lights), [true, false]);
    game.edit(lights[0]).insert(InheritedVisibility::HIDDEN);
    game.play();
    assert_eq!(game.shadows(lights), [false, true]);
}

#[test]
fn what_the_game_writes_becomes_the_authored_value() {
    let mut game = Game::new();
    let lights = [game.spawn(10.0, point()), game.spawn(FAR, PointLight::default()), game.spawn(FAR, point())];
    game.play();
    game.edit(lights[0]).get_mut::<PointLight>().unwrap().shadow_maps_enabled = false;
    game.edit(lights[1]).get_mut::<PointLight>().unwrap().shadow_maps_enabled = true;
    game.edit(lights[2]).get_mut::<PointLight>().unwrap().intensity = 5.0;
    game.play();
    assert_eq!(game.shadows(lights), [false; 3]);
    game.settings().lights.enable = false;
    game.app.update();
    assert_eq!(game.shadows(lights), [false, true, true]);
}

#[test]
fn removing_the_settings_restores_everything_even_with_no_camera() {
    let mut game = Game::new();
    let all =
        [game.spawn(FAR, point()), game.spawn(FAR, spot()), game.spawn(FAR, (Character::default(), Mesh3d::default()))];
    game.play();
    game.edit(game.camera).despawn();
    game.edit(all[0]).insert(Disabled);
    game.play();
    assert_eq!(game.shadows(all), [false; 3]);
    game.app.world_mut().remove_resource::<ShadowSignificance>();
    game.app.update();
    assert_eq!(game.shadows(all), [true; 3]);
}

#[test]
fn a_narrow_lens_brings_a_shadow_back() {
    let mut game = Game::new();
    let light = game.spawn(FAR, point());
    for (lens, shadow) in [
        (Mat4::perspective_infinite_reverse_rh(0.02, 1.0, 0.1), true),
        (Mat4::orthographic_rh(-4e3, 4e3, -4e3, 4e3, 1e4, 0.0), false),
        (Mat4::orthographic_rh(-40.0, 40.0, -40.0, 40.0, 1e4, 0.0), true),
    ] {
        game.edit(game.camera).get_mut::<Camera>().unwrap().computed.clip_from_view = lens;
        game.app.update();
        assert_eq!(game.shadows([light]), [shadow]);
    }
}

#[test]
fn a_far_characters_meshes_stop_casting_and_come_back_as_authored() {
    let mut game = Game::new();
    let walker = game.spawn(300.0, Character::default());
    let part = || (Mesh3d::default(), ChildOf(walker));
    let (body, halo, hat) =
        (game.spawn(0.0, part()), game.spawn(0.0, (part(), NotShadowCaster)), game.spawn(0.0, part()));
    game.play();
    let late = game.spawn(0.0, part());
    game.edit(hat).insert(NotShadowCaster);
    game.play();
    assert_eq!(game.shadows([body, halo, hat, late]), [false; 4]);
    assert_eq!(game.diagnostic(SignificancePlugin::CHARACTERS_OFF), 1.0);

    game.play_from(240.0);
    assert_eq!(game.edit(walker).get::<ShadowBucket>(), Some(&ShadowBucket(Bucket::Coarse)));
    assert_eq!(game.shadows([body, halo, hat, late]), [true, false, false, true]);
}
