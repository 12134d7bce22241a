//! What a host pays for moving, idling, streaming and reading back, as a Markdown table.
//!
//! `cargo bench -p lamplighter --bench library [-- NAME ...]` runs all the measurements, or the named ones.

use std::collections::VecDeque;
use std::error::Error;
use std::time::Instant;

use cpu_time::ThreadTime;
use lamplighter::glam::{DAffine3, DVec3, Vec2, Vec3, dvec3, uvec2};
use lamplighter::image::RgbaImage;
use lamplighter::scene::{Camera, Image, Instance, InstanceId, Light, Material, Mesh, Node, Scene, Texture, demo};
use lamplighter::{Renderer, Settings, Viewport};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;
type Measurement = fn() -> Result;

/// Memory comes first, while the heap holds nothing that the others have freed.
const MEASUREMENTS: [(&str, Measurement); 8] = [
    ("memory", memory),
    ("moving", moving),
    ("idle", idle),
    ("cell", || stream("a cell", |number| lit_cell(500, 40, 0.5 + 0.01 * f32::from(number)))),
    ("heavy-cell", || stream("a heavy cell", detailed_cell)),
    ("poses", poses),
    ("profiles", profiles),
    ("walkers", walkers),
];

const STEP_S: f32 = 1.0 / 60.0;
const WARM_UP_FRAMES: usize = 10;

fn main() -> Result {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let names = MEASUREMENTS.map(|(name, _)| name);
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        return Err(format!("there is no measurement {unknown}; there are {}", names.join(", ")).into());
    }
    println!("{}\n\n| Measurement | Result |\n|---|---|", Renderer::new(Settings::default())?.adapter_name());
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|other| other == name);
    MEASUREMENTS.iter().filter(|(name, _)| is_wanted(name)).try_for_each(|(_, measure)| measure())
}

/// Streams cells, each with a mesh of its own, through 10,000 small frames.
fn memory() -> Result {
    let mut rig = Rig::new(Scene::default(), Settings::preset("direct")?, 64, 36)?;
    let mut cells = VecDeque::new();
    for frame in 1..=10_000_u32 {
        let here = DVec3::NEG_Z * f64::from(frame);
        rig.camera = Camera::look_at(here + DVec3::Y * 8.0, here + DVec3::NEG_Z * 20.0);
        if frame % 10 == 0 {
            let prefab = rig.scene.add_prefab(lit_cell(50, 4, 1.0 + frame as f32 * 1e-4)?)?;
            cells.push_back((prefab, rig.scene.place(prefab, Node::new("cell", here + DVec3::NEG_Z * 50.0))?));
        }
        if let Some((prefab, root)) = (cells.len() > 6).then(|| cells.pop_front()).flatten() {
            rig.scene.remove_node(root)?;
            rig.scene.remove_prefab(prefab)?;
        }
        rig.frame(|_| Ok(()))?;
        if frame == 1_000 || frame == 10_000 {
            let process = memory_stats::memory_stats().ok_or("this system does not report memory")?.physical_mem;
            let gpu = rig.renderer.statistics().counters.gpu_memory_bytes;
            let [process, gpu] = [process as f64, gpu as f64].map(|bytes| bytes / f64::from(1 << 20));
            println!(
                "| Memory after {frame} frames of streaming | {process:.1} MiB resident, {gpu:.1} MiB of GPU resources |"
            );
        }
    }
    Ok(())
}

fn moving() -> Result {
    let mut rig = Rig::new(field(10_000)?, Settings::default(), 320, 180)?;
    let homes: Vec<(InstanceId, DAffine3)> = rig.scene.instances().map(|(id, one)| (id, one.transform)).collect();
    let still = rig.median(60, |_| Ok(()))?;
    let mut phase = 0.0_f64;
    let moving = rig.median(60, |scene| {
        phase += 0.1;
        let lift = DVec3::Y * phase.sin();
        for &(id, home) in &homes {
            scene.set_transform(id, DAffine3 { translation: home.translation + lift, ..home })?;
        }
        Ok(())
    })?;
    println!("| CPU a frame, 10,000 instances still | {:.2} ms |", still.cpu_ms);
    println!("| CPU a frame, all of them moved by `set_transform` | {:.2} ms |", moving.cpu_ms);
    Ok(())
}

fn idle() -> Result {
    let cost = Rig::new(field(1_000_000)?, Settings::default(), 320, 180)?.median(30, |_| Ok(()))?;
    println!("| CPU a frame, a million instances still | {:.2} ms |", cost.cpu_ms);
    Ok(())
}

/// Places new cells in the street, in full view, and watches the frames until each has arrived and a few more.
fn stream(name: &str, make_cell: fn(u8) -> Result<Scene>) -> Result {
    let mut rig = Rig::street(Settings::default(), 1280, 720)?;
    let ahead = rig.camera.position.with_y(0.0) + DVec3::NEG_Z * 30.0;
    let (mut ratios, mut frames_to_arrive) = (Vec::new(), 0);
    for round in 0..3 {
        let before = rig.median(5, animate)?.wall_ms;
        let (cell, mut placed) = (make_cell(round)?, None);
        let mut costs = vec![rig.frame(|scene| {
            let prefab = scene.add_prefab(cell)?;
            placed = Some((prefab, scene.place(prefab, Node::new("cell", ahead))?));
            animate(scene)
        })?];
        while rig.renderer.statistics().counters.instances_pending > 0 {
            costs.push(rig.frame(animate)?);
        }
        frames_to_arrive = costs.len().max(frames_to_arrive);
        costs.extend((0..5).map(|_| rig.frame(animate)).collect::<Result<Vec<_>>>()?);
        ratios.push(costs.iter().map(|cost| cost.wall_ms / before).fold(0.0, f64::max));
        let (prefab, root) = placed.ok_or("the cell was not placed")?;
        rig.scene.remove_node(root)?;
        rig.scene.remove_prefab(prefab)?;
    }
    println!("| Slowest street frame as {name} arrives, three times over | {ratios:.2?} × the frame before |");
    println!("| Frames until it is whole | at most {frames_to_arrive} |");
    Ok(())
}

/// Settled pictures from random places on the roads, each read back while the next is drawn.
fn poses() -> Result {
    const POSES: u32 = 1_000;
    let Rig { mut scene, mut renderer, mut viewport, camera } = Rig::street(Settings::preset("direct")?, 320, 240)?;
    renderer.draw_settled(&mut scene, &mut viewport, &camera)?;
    renderer.wait()?;
    let (mut random, mut pending, start) = (fastrand::Rng::with_seed(1), None, Instant::now());
    for _ in 0..POSES {
        let eye = dvec3(60.0 * f64::from(random.i32(-3..=3)), 1.7, 400.0 * (random.f64() - 0.5));
        let (sin, cos) = (random.f64() * std::f64::consts::TAU).sin_cos();
        renderer.draw_settled(&mut scene, &mut viewport, &Camera::look_at(eye, eye + dvec3(sin, 0.0, cos)))?;
        pending.replace(renderer.read_picture(&viewport)?).map(|earlier| earlier.wait()).transpose()?;
    }
    pending.map(|last| last.wait()).transpose()?;
    let rate = f64::from(POSES) / start.elapsed().as_secs_f64();
    println!(
        "| Settled 320×240 pictures of the street from 1,000 unrelated poses, direct light | {rate:.1} a second |"
    );
    Ok(())
}

fn profiles() -> Result {
    let frame_ms = |profile| -> Result<f64> {
        let mut settings = Settings::default();
        settings.set("profile", profile)?;
        Ok(Rig::street(settings, 1280, 720)?.median(30, animate)?.wall_ms)
    };
    let (desktop, portable) = (frame_ms("desktop")?, frame_ms("portable")?);
    let ratio = portable / desktop;
    println!(
        "| Street frame, portable profile | {portable:.0} ms, {ratio:.2} × the desktop profile's {desktop:.0} ms |"
    );
    Ok(())
}

/// The street's crowd, against the same figures gliding along the same paths. Direct light leaves least to hide behind.
fn walkers() -> Result {
    let street = || Rig::street(Settings::preset("direct")?, 1280, 720);
    let (mut skinned, mut rigid) = (street()?, street()?);
    let count = stiffen(&mut rigid.scene)?;
    // They take turns, so that noise falls on both.
    let pairs = (0..WARM_UP_FRAMES + 30).map(|_| Ok([skinned.frame(animate)?.wall_ms, rigid.frame(animate)?.wall_ms]));
    let pairs = &pairs.collect::<Result<Vec<_>>>()?[WARM_UP_FRAMES..];
    let [skinned, rigid] = [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).sum::<f64>() / pairs.len() as f64);
    let ratio = skinned / rigid;
    println!(
        "| Street frame with {count} skinned walkers, direct light | {skinned:.0} ms, {ratio:.2} × the {rigid:.0} ms with rigid ones |"
    );
    Ok(())
}

/// Replaces each skinned instance with a rigid one on its first joint, removes the other joints, and counts them.
fn stiffen(scene: &mut Scene) -> Result<usize> {
    let skins: Vec<_> = scene.instances().filter_map(|(id, _)| Some((id, scene.skin(id)?.joints.clone()))).collect();
    for (id, joints) in &skins {
        let Instance { mesh, material, .. } = scene.remove_instance(*id)?;
        let figure = scene.add_instance(Instance::new(mesh, material, DAffine3::IDENTITY))?;
        scene.attach(joints[0], figure)?;
        joints[1..].iter().rev().try_for_each(|&limb| scene.remove_node(limb))?;
    }
    Ok(skins.len())
}

/// One frame's cost, the host's edits included.
struct Cost {
    /// Of the calling thread. A software driver's threads are the GPU.
    cpu_ms: f64,
    /// Until the GPU has finished.
    wall_ms: f64,
}

struct Rig {
    scene: Scene,
    renderer: Renderer,
    viewport: Viewport,
    camera: Camera,
}

impl Rig {
    fn new(scene: Scene, settings: Settings, width: u32, height: u32) -> Result<Self> {
        let camera = Camera::look_at(dvec3(0.0, 30.0, 40.0), DVec3::ZERO);
        Ok(Self { scene, renderer: Renderer::new(settings)?, viewport: Viewport::new(width, height), camera })
    }

    fn street(settings: Settings, width: u32, height: u32) -> Result<Self> {
        let scene = demo::street(1);
        let camera = scene.camera(scene.find_camera("walk")?).ok_or("the camera is gone")?;
        Ok(Self { camera, ..Self::new(scene, settings, width, height)? })
    }

    fn frame(&mut self, edit: impl FnOnce(&mut Scene) -> Result) -> Result<Cost> {
        let (wall, cpu) = (Instant::now(), ThreadTime::now());
        edit(&mut self.scene)?;
        self.renderer.draw(&mut self.scene, &mut self.viewport, &self.camera, STEP_S)?;
        let cpu_ms = cpu.elapsed().as_secs_f64() * 1e3;
        self.renderer.wait()?;
        Ok(Cost { cpu_ms, wall_ms: wall.elapsed().as_secs_f64() * 1e3 })
    }

    /// The median of each cost over some frames, after a warm-up.
    fn median(&mut self, frames: usize, mut edit: impl FnMut(&mut Scene) -> Result) -> Result<Cost> {
        let costs: Vec<Cost> = (0..WARM_UP_FRAMES + frames).map(|_| self.frame(&mut edit)).collect::<Result<_>>()?;
        let median = |part: fn(&Cost) -> f64| {
            let mut values: Vec<f64> = costs[WARM_UP_FRAMES..].iter().map(part).collect();
            *values.select_nth_unstable_by(frames / 2, f64::total_cmp).1
        };
        Ok(Cost { cpu_ms: median(|cost| cost.cpu_ms), wall_ms: median(|cost| cost.wall_ms) })
    }
}

fn animate(scene: &mut Scene) -> Result {
    scene.set_time(scene.time() + f64::from(STEP_S));
    Ok(())
}

/// A square of pyramids a metre apart, under a sun.
fn field(count: u32) -> Result<Scene> {
    let mut scene = pyramids(count, 1.0)?;
    scene.add_light(Light::sun(Vec3::new(1.0, -2.0, 0.5), 10_000.0))?;
    Ok(scene)
}

/// 500 instances and 40 lights, with four meshes of 20,000 triangles and four 1024² textures that no other cell has.
fn detailed_cell(number: u8) -> Result<Scene> {
    let mut scene = lit_cell(500, 40, 1.0)?;
    let ids: Vec<InstanceId> = scene.instances().map(|(id, _)| id).collect();
    for (ids, kind) in ids.chunks(125).zip(4 * number..) {
        let mesh = scene.add_mesh(dome(100, 0.5 + 0.01 * f32::from(kind)))?;
        let pixels = RgbaImage::from_fn(1024, 1024, |x, y| [x as u8, y as u8, kind, 255].into());
        let base_color_texture = Some(Texture::new(scene.add_image(Image { pixels, ..Image::default() })?));
        let material = scene.add_material(Material { base_color_texture, ..Material::matte(Vec3::ONE) })?;
        for &id in ids {
            scene.edit_instance(id, |instance| (instance.mesh, instance.material) = (mesh, material))?;
        }
    }
    Ok(scene)
}

/// A smooth mound 0.8 m across, as a grid of `side` by `side` quads.
fn dome(side: u32, height: f32) -> Mesh {
    let row = side + 1;
    let uvs: Vec<Vec2> = (0..row * row).map(|index| uvec2(index % row, index / row).as_vec2() / side as f32).collect();
    let level = || uvs.iter().map(|uv| (uv - 0.5) * 2.0);
    let corners = (0..side * row).filter(|corner| corner % row < side);
    Mesh {
        positions: level()
            .map(|at| Vec3::new(0.4 * at.x, height * (1.0 - at.length_squared() / 2.0), 0.4 * at.y))
            .collect(),
        normals: level().map(|at| Vec3::new(height * at.x, 0.4, height * at.y).normalize()).collect(),
        indices: corners.flat_map(|corner| [0, row, 1, 1, row, row + 1].map(|step| corner + step)).collect(),
        uvs: [uvs, Vec::new()],
        ..Mesh::default()
    }
}

/// A square of pyramids a metre apart, with lamps spread evenly over it.
fn lit_cell(instances: u32, lights: u32, height: f32) -> Result<Scene> {
    let mut scene = pyramids(instances, height)?;
    for index in 0..lights {
        let position = grid_point(index, lights) * f64::from(instances / lights).sqrt() + DVec3::Y * 3.0;
        scene.add_light(Light { range: Some(7.0), ..Light::spot(position, Vec3::NEG_Y, 100.0, 1.0) })?;
    }
    Ok(scene)
}

fn pyramids(count: u32, height: f32) -> Result<Scene> {
    let mut scene = Scene::default();
    let positions = [Vec3::Z, Vec3::X, Vec3::NEG_Z, Vec3::NEG_X].map(|corner| corner * 0.4);
    let positions = positions.into_iter().chain([Vec3::Y * height]).collect();
    let mesh =
        scene.add_mesh(Mesh { positions, indices: vec![0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4], ..Mesh::default() })?;
    let material = scene.add_material(Material::matte(Vec3::splat(0.5)))?;
    for index in 0..count {
        scene.add_instance(Instance::new(mesh, material, DAffine3::from_translation(grid_point(index, count))))?;
    }
    Ok(scene)
}

/// One of `count` points a metre apart, in a level square round the origin.
fn grid_point(index: u32, count: u32) -> DVec3 {
    let side = count.isqrt();
    dvec3(f64::from(index % side), 0.0, f64::from(index / side)) - dvec3(0.5, 0.0, 0.5) * f64::from(side)
}
