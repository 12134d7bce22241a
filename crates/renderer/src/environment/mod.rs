//! What surrounds the scene: a sky that suits its lights, a studio if it has none, or the user's panorama.

pub mod bake;
mod panorama;
pub mod sky;

use std::f32::consts::PI;

use glam::Vec3;

use crate::error::Result;
use crate::gpu::{Bindings, Call, Gpu, shared};
use crate::passes::exposure::Metering;
use crate::resident::GpuScene;
use crate::settings::{self, Settings};
use bake::Maps;
use panorama::Panorama;
use sky::Sky;

shared! {
    pub static TYPES;
    pub const ENVIRONMENT_NONE: u32 = 0;
    pub const ENVIRONMENT_SKY: u32 = 1;
    pub const ENVIRONMENT_STUDIO: u32 = 2;
    pub const ENVIRONMENT_IMAGE: u32 = 3;
    /// The environment's strength.
    pub struct Surroundings {
        /// The cd/m² that 1 stands for in the sky's colours and in the maps.
        luminance: f32,
        /// Extinction per metre.
        haze_density: f32,
    }
}

/// Stops by which the metered light is shown below white. The tone map leaves room above it.
const DAY_DARKENING: f32 = -0.25;
const NIGHT_DARKENING: f32 = 1.0;
/// Stops by which a dark view may be brightened: a room by day, or an unlit yard by night, which should stay dark.
const DAY_GAIN: f32 = 6.0;
const NIGHT_GAIN: f32 = 2.0;
/// Metres of the default haze that let 37% of the light through.
const HAZE_DISTANCE: f32 = 1500.0;

/// The scene's own light, as far as the environment depends on it.
#[derive(Clone, Copy, Default)]
struct SceneLight {
    /// The direction to the brightest directional light, and its illuminance in lux.
    sun: Option<(Vec3, Vec3)>,
    /// What a white surface typically shows under the point and spot lights, in cd/m².
    lamps: f32,
    /// The scene's diagonal in metres.
    extent: f32,
}

fn luminance_of(color: Vec3) -> f32 {
    color.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

impl SceneLight {
    fn of(scene: &GpuScene) -> Self {
        Self {
            sun: scene.suns().first().map(|sun| (sun.direction, sun.illuminance)),
            lamps: scene.lights.typical_illuminance(scene.bounds()) / PI,
            extent: scene.bounds().size().length() as f32,
        }
    }

    /// What a white surface that faces the sun shows, and one among the lamps, in cd/m².
    fn luminance(&self) -> f32 {
        self.lamps + self.sun.map_or(0.0, |(_, illuminance)| luminance_of(illuminance) / PI)
    }

    /// From 0 where the sun outshines the lamps to 1 where they outshine it.
    fn night(&self) -> f32 {
        self.lamps / self.luminance().max(f32::MIN_POSITIVE)
    }

    fn sky(&self) -> Sky {
        let Some((direction, illuminance)) = self.sun else { return Sky::night() };
        Sky::day(direction, illuminance / luminance_of(illuminance).max(f32::MIN_POSITIVE)).towards_night(self.night())
    }
}

/// What the maps hold.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    None,
    Sky(Sky),
    Studio,
    Image { unit: f32, mean_luminance: f32 },
}

/// The environment of the frame that is being drawn.
pub struct Environment {
    setting: settings::Environment,
    source: Source,
    maps: Maps,
    sky: Sky,
    surroundings: Surroundings,
    light: SceneLight,
}

impl Environment {
    pub fn new(gpu: &Gpu) -> Self {
        let (sky, surroundings, light) = Default::default();
        Self {
            setting: settings::Environment::None,
            source: Source::None,
            maps: Maps::black(gpu),
            sky,
            surroundings,
            light,
        }
    }

    /// Starts over if the setting has changed, reading the panorama that it names. On an error nothing changes.
    pub fn load(&mut self, gpu: &mut Gpu, setting: &settings::Environment) -> Result<()> {
        if *setting == self.setting {
            return Ok(());
        }
        (self.source, self.maps) = match setting {
            settings::Environment::File(path) => {
                let image = Panorama::read(path)?;
                let (maps, _) = gpu.untimed(|gpu| Maps::image(gpu, &image));
                (Source::Image { unit: image.unit, mean_luminance: image.mean_luminance }, maps)
            }
            _ => (Source::None, Maps::black(gpu)),
        };
        self.setting = setting.clone();
        Ok(())
    }

    /// Follows the scene's lights. The maps are baked again only if that changes the sky's colours.
    pub fn update(&mut self, gpu: &mut Gpu, scene: &GpuScene, settings: &Settings) {
        let light = SceneLight::of(scene);
        if settings.environment == settings::Environment::Auto {
            self.bake(gpu, if light.luminance() > 0.0 { Source::Sky(light.sky()) } else { Source::Studio });
        }
        let luminance = match self.source {
            Source::None => 0.0,
            Source::Sky(_) => light.luminance(),
            Source::Studio => 1.0,
            // Few panoramas are calibrated, so one takes the brightness of the sky that it stands in for.
            Source::Image { unit, mean_luminance } if light.luminance() > 0.0 && mean_luminance > 0.0 => {
                light.luminance() * light.sky().mean_luminance() * (unit / mean_luminance)
            }
            Source::Image { unit, .. } => unit,
        };
        // A scene that is larger than the haze's distance, perhaps for being in centimetres, is not lost in it.
        let haze_density = settings.ambient.haze / light.extent.max(HAZE_DISTANCE);
        self.surroundings = Surroundings { luminance: luminance * settings.ambient.scale, haze_density };
        self.light = light;
    }

    fn bake(&mut self, gpu: &mut Gpu, source: Source) {
        if source == self.source {
            return;
        }
        gpu.section("environment");
        if let Source::Sky(sky) = source {
            if self.source == Source::Studio {
                self.maps = Maps::black(gpu);
            }
            self.maps.paint_sky(gpu, &sky);
            self.sky = sky;
        } else {
            self.maps = Maps::studio(gpu);
        }
        self.source = source;
    }

    pub fn gives_light(&self) -> bool {
        self.surroundings.luminance > 0.0
    }

    /// What to expect of a picture under the scene's lights and this environment together.
    pub fn metering(&self) -> Metering {
        let ambient = match self.source {
            Source::None | Source::Sky(_) => 0.0,
            Source::Studio => self.surroundings.luminance,
            Source::Image { unit, mean_luminance } => mean_luminance * self.surroundings.luminance / unit,
        };
        let total = self.light.luminance() + ambient;
        let expected = if total.is_normal() { total } else { 1.0 };
        let night = (self.light.lamps / expected).powi(2);
        let by_night = |by_day: f32, at_night: f32| by_day + (at_night - by_day) * night;
        Metering {
            expected: expected.log2(),
            most_gain: if self.source == Source::Studio { 0.0 } else { by_night(DAY_GAIN, NIGHT_GAIN) },
            darkening: by_night(DAY_DARKENING, NIGHT_DARKENING),
            blend: 1.0,
        }
    }
}

impl Bindings for Environment {
    fn bind_to<'a>(&'a self, call: Call<'a>) -> Call<'a> {
        let kind = match self.source {
            Source::None => ENVIRONMENT_NONE,
            Source::Sky(_) => ENVIRONMENT_SKY,
            Source::Studio => ENVIRONMENT_STUDIO,
            Source::Image { .. } => ENVIRONMENT_IMAGE,
        };
        let call = call.constant("ENVIRONMENT", kind).with(&self.maps);
        call.uniform("sky", &self.sky).uniform("surroundings", &self.surroundings)
    }
}
