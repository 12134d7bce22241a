//! Draws a yardstick scene with Bevy, without a window, and prints the frame times as JSON.
//!
//! versus-bevy SCENE.glb [key=value ...]
//!   camera=walk size=1280x720 start=1 fps=30 frames=30 warmup=6
//!   shadows=none | all | coverage:0.05 (range / distance, 10% hysteresis) | nearest:16
//!   shadows=plugin (lamplighter-bevy), optionally with lights=100 threshold=0.01 range_over_distance=1
//!   map=512 (texels a side) reach=300 (metres of sun shadow) soft=0 (Bevy's default 5x5 filter)
//!   deferred=0 occlusion=0 post=0 (bloom and tone mapping)
//!   dump=FILE.pfm (the last frame, in cd/m2)

mod animation;
mod shadows;
mod timing;

use std::{collections::HashMap, path::Path, str::FromStr, time::Instant};

use bevy::{
    camera::{Exposure, Hdr, RenderTarget},
    core_pipeline::{
        prepass::{DeferredPrepass, DepthPrepass},
        tonemapping::{DebandDither, Tonemapping},
    },
    light::{CascadeShadowConfigBuilder, DirectionalLightShadowMap, PointLightShadowMap, ShadowFilteringMethod},
    pbr::DefaultOpaqueRendererMethod,
    post_process::bloom::Bloom,
    prelude::*,
    render::{
        RenderPlugin,
        occlusion_culling::OcclusionCulling,
        pipelined_rendering::PipelinedRenderingPlugin,
        render_resource::TextureFormat,
        renderer::RenderAdapterInfo,
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
    window::ExitCondition,
};
use timing::{frame, summary};

struct Options(HashMap<String, String>);

impl Options {
    fn get<T: FromStr>(&self, key: &str, default: &str) -> T {
        let text = self.0.get(key).map_or(default, String::as_str);
        text.parse().unwrap_or_else(|_| panic!("bad value for {key}: {text}"))
    }

    fn on(&self, key: &str) -> bool {
        self.get::<u8>(key, "0") != 0
    }
}

fn main() {
    let mut args = std::env::args().skip(1);
    let scene = std::fs::canonicalize(args.next().expect("a .glb")).expect("the scene's path");
    let options = Options(args.filter_map(|a| a.split_once('=').map(|(k, v)| (k.into(), v.into()))).collect());
    let policy: String = options.get("shadows", "none");
    let (start, fps): (f32, f32) = (options.get("start", "1"), options.get("fps", "30"));
    let (frames, warmup): (usize, usize) = (options.get("frames", "30"), options.get("warmup", "6"));

    let began = Instant::now();
    let mut app = load(&scene, &options, &policy);
    let tracks = animation::tracks(&scene, app.world_mut());
    let (camera, target) = prepare(app.world_mut(), &options, &policy);

    let (mut cpu, mut whole, mut shadowed, mut ready) = (vec![], vec![], 0, 0.0);
    for index in 0..warmup + frames {
        animation::pose(&tracks, start + index.saturating_sub(warmup) as f32 / fps, app.world_mut());
        shadowed = shadows::choose(app.world_mut(), camera, &policy);
        let (cpu_ms, frame_ms) = frame(&mut app);
        if index < warmup {
            ready = began.elapsed().as_secs_f64();
        } else {
            cpu.push(cpu_ms);
            whole.push(frame_ms);
        }
    }
    if let Some(path) = options.0.get("dump").cloned() {
        let save = move |shot: On<ScreenshotCaptured>| write_pfm(&shot.image, &path);
        app.world_mut().spawn(Screenshot::image(target)).observe(save);
        for _ in 0..4 {
            frame(&mut app);
        }
    }
    let adapter = app.world().resource::<RenderAdapterInfo>();
    let report = serde_json::json!({
        "adapter": format!("{} {}", adapter.name, adapter.driver_info),
        "frame_ms": summary(whole), "cpu_ms": summary(cpu), "shadowed_lights": shadowed, "ready_s": ready,
    });
    println!("{report}");
    std::process::exit(0); // skips a slow tear-down
}

fn load(scene: &Path, options: &Options, policy: &str) -> App {
    let mut app = App::new();
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .set(AssetPlugin { file_path: scene.parent().unwrap().to_string_lossy().into(), ..default() })
        .disable::<PipelinedRenderingPlugin>();
    app.add_plugins(plugins)
        .insert_resource(GlobalAmbientLight::NONE)
        .insert_resource(ClearColor(Color::BLACK))
        .insert_resource(PointLightShadowMap { size: options.get("map", "512") })
        .insert_resource(DirectionalLightShadowMap { size: options.get("map", "512") });
    if options.on("deferred") {
        app.insert_resource(DefaultOpaqueRendererMethod::deferred());
    }
    if policy == "plugin" {
        shadows::add_plugin(&mut app, options);
    }
    app.finish();
    app.cleanup();
    let name = scene.file_name().unwrap().to_string_lossy().into_owned();
    let root = app.world().resource::<AssetServer>().load(GltfAssetLabel::Scene(0).from_asset(name));
    app.world_mut().spawn(WorldAssetRoot(root));
    while app.world_mut().query::<&Camera>().iter(app.world()).next().is_none() {
        app.update();
    }
    app
}

/// Points the chosen camera at an image and gives every light the glTF meaning.
fn prepare(world: &mut World, options: &Options, policy: &str) -> (Entity, Handle<Image>) {
    let size: String = options.get("size", "1280x720");
    let (width, height) = size.split_once('x').expect("WIDTHxHEIGHT");
    let image =
        Image::new_target_texture(width.parse().unwrap(), height.parse().unwrap(), TextureFormat::Rgba16Float, None);
    let target = world.resource_mut::<Assets<Image>>().add(image);

    let (wanted, mut chosen): (String, _) = (options.get("camera", "walk"), None);
    for (entity, name, mut camera) in world.query::<(Entity, &Name, &mut Camera)>().iter_mut(world) {
        camera.is_active = name.as_str() == wanted;
        chosen = if camera.is_active { Some(entity) } else { chosen };
    }
    let chosen = chosen.expect("a camera of that name");
    let mut camera = world.entity_mut(chosen);
    camera.insert((RenderTarget::from(target.clone()), Hdr, Msaa::Off, Exposure { ev100: -1.2f32.log2() }));
    if options.on("post") {
        camera.insert(Bloom::NATURAL);
    } else {
        camera.insert((Tonemapping::None, DebandDither::Disabled));
    }
    if options.on("deferred") {
        camera.insert((DepthPrepass, DeferredPrepass));
    }
    if options.on("occlusion") {
        camera.insert((DepthPrepass, OcclusionCulling));
    }
    if !options.on("soft") {
        camera.insert(ShadowFilteringMethod::Hardware2x2);
    }
    // The loader reads a light's linear colour as sRGB, and sets a spot's radius to its range.
    let linear = |colour: Color| LinearRgba::from_f32_array(colour.to_srgba().to_f32_array()).into();
    for mut spot in world.query::<&mut SpotLight>().iter_mut(world) {
        (spot.color, spot.radius, spot.shadow_maps_enabled) = (linear(spot.color), 0.0, policy == "plugin");
    }
    for mut point in world.query::<&mut PointLight>().iter_mut(world) {
        (point.color, point.shadow_maps_enabled) = (linear(point.color), policy == "plugin");
    }
    for sun in world.query_filtered::<Entity, With<DirectionalLight>>().iter(world).collect::<Vec<_>>() {
        let reach = options.get("reach", "300");
        let cascades =
            CascadeShadowConfigBuilder { first_cascade_far_bound: 15.0, maximum_distance: reach, ..default() };
        world.entity_mut(sun).insert(cascades.build()).get_mut::<DirectionalLight>().unwrap().shadow_maps_enabled =
            policy != "none";
    }
    (chosen, target)
}

fn write_pfm(image: &Image, path: &str) {
    let mut bytes = format!("PF\n{} {}\n-1.0\n", image.width(), image.height()).into_bytes();
    for y in (0..image.height()).rev() {
        for x in 0..image.width() {
            let pixel = image.get_color_at(x, y).unwrap().to_linear();
            bytes.extend([pixel.red, pixel.green, pixel.blue].map(f32::to_le_bytes).concat());
        }
    }
    std::fs::write(path, bytes).unwrap();
}
