//! The renderer as a host program calls it.

use std::assert_matches;

use lamplighter::glam::{IVec2, UVec2, Vec3};
use lamplighter::image::RgbaImage;
use lamplighter::scene::{Camera, Light, Projection, SceneError};
use lamplighter::{Error, Renderer, Viewport, wgpu};

use crate::fixture::*;
use crate::oracle;

fn lit_still_life() -> (Stage, Camera) {
    let (mut stage, camera) = Stage::still_life();
    stage.light(lamp([-1.0, 3.0, -2.5], 12.0));
    (stage, camera)
}

/// Presents a viewport onto a texture of the host's, and reads that back.
fn presented(rig: &mut Rig, format: wgpu::TextureFormat) -> RgbaImage {
    let (renderer, viewport) = rig.parts();
    let (device, queue, UVec2 { x: width, y: height }) =
        (renderer.device().clone(), renderer.queue().clone(), viewport.size());
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    renderer.present(viewport, &texture.create_view(&Default::default())).unwrap();
    let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
    let size = u64::from(4 * width * height);
    let buffer = device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    RgbaImage::from_raw(width, height, buffer.get_mapped_range(..).unwrap().to_vec()).unwrap()
}

#[test]
fn it_draws_on_a_hosts_device_into_a_hosts_texture() {
    let (mut stage, camera) = lit_still_life();
    let mut rig = Rig::hosted([128, 96], "", |_| {});
    oracle::assert_shadows(&rig.frame(&mut stage, &camera), &stage, &camera, 2, "on a host's device");
    let picture = rig.picture();
    for format in [wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureFormat::Rgba8UnormSrgb] {
        let worst = presented(&mut rig, format).iter().zip(picture.iter()).map(|(a, b)| a.abs_diff(*b)).max();
        assert!(worst <= Some(1), "{format:?} is off by {worst:?}");
    }
    let depth = rig.viewport.depth().unwrap();
    assert_eq!((depth.width(), depth.height(), depth.format()), (128, 96, wgpu::TextureFormat::Depth32Float));
}

#[test]
fn viewports_of_any_size_and_projection_share_one_cache() {
    let (mut stage, front) = lit_still_life();
    stage.light(Light { intensity: 4.0, ..sun([1.0, 1.0, 0.2]) });
    let mover = stage.block([0.0, 0.3, 1.5], [0.6; 3]);
    let cameras = [front, overhead(0.0, 0.0, 6.0), camera([-5.0, 3.0, 1.0], [0.0; 3])];
    let mut viewports = [[160, 90], [80, 80], [70, 110]].map(|[width, height]| Viewport::new(width, height));
    let mut rig = Rig::new([0, 0], "");
    for frame in 0..12 {
        stage.move_to(mover, [0.3 * f64::from(frame.min(3)), 0.3, 1.5]);
        for (index, (camera, viewport)) in cameras.iter().zip(&mut viewports).enumerate() {
            std::mem::swap(&mut rig.viewport, viewport);
            rig.step(&mut stage, camera, if index == 0 { 0.2 } else { 0.0 });
            let what = format!("frame {frame}, camera {index}");
            if frame < 4 {
                oracle::assert_shadows(&rig.radiance(camera), &stage, camera, 3, &what);
            }
            assert!(frame < 9 || rig.counters().shadow_views_drawn == 0, "{what}: {:?}", rig.counters());
            std::mem::swap(&mut rig.viewport, viewport);
        }
    }
}

#[test]
fn depth_is_in_metres_normals_are_in_the_world_and_ids_survive_batching() {
    let mut stage = Stage::empty();
    let boxes: Vec<_> = (0..100u8)
        .map(|n| stage.block([f64::from(n % 10), 0.0, f64::from(n / 10)], [0.6, 0.1 * f64::from(n + 1), 0.6]))
        .collect();
    let ball = stage.ball([11.0, 0.0, 4.0], 1.0);
    let camera = overhead(6.0, 4.5, 12.0);
    let mut rig = Rig::new([168, 144], "output.instances=true");
    let picture = rig.settled(&mut stage, &camera);
    let (renderer, viewport) = rig.parts();
    let depth = renderer.read_depth(viewport).unwrap().wait().unwrap();
    let normals = renderer.read_normals(viewport).unwrap().wait().unwrap();
    let ids = renderer.read_instances(viewport).unwrap().wait().unwrap();
    let under = |x: f64, z: f64| {
        let UVec2 { x, y } = picture.project([x, 0.0, z]).as_uvec2();
        (ids[(y * 168 + x) as usize], depth[(x, y)][0], Vec3::from(normals[(x, y)].0))
    };
    for (n, &id) in (0..100u8).zip(&boxes) {
        let (seen, depth, normal) = under(f64::from(n % 10), f64::from(n / 10));
        assert!(seen == Some(id) && (depth - (20.0 - 0.05 * f32::from(n + 1))).abs() < 1e-3, "box {n}: {depth}");
        assert!(normal.abs_diff_eq(Vec3::Y, 1e-3));
    }
    let (seen, _, normal) = under(11.6, 4.0);
    assert!(seen == Some(ball) && normal.abs_diff_eq(Vec3::new(0.6, 0.8, 0.0), 0.08), "{normal}");
    assert_eq!(under(0.5, 0.5), (None, 0.0, Vec3::ZERO));
}

#[test]
fn perspective_depth_is_along_the_axis_however_far() {
    let mut rig = Rig::new([32, 32], "");
    for (distance, far) in [(0.5, None), (7.0, Some(10.0)), (20_000.0, None)] {
        let mut stage = Stage::with_floor(4.0 * distance);
        let projection = Projection::Perspective { yfov: 1.2, near: 0.1, far };
        let position = [0.0, distance, 0.0].into();
        rig.settled(&mut stage, &Camera { position, projection, ..overhead(0.0, 0.0, 1.0) });
        let (renderer, viewport) = rig.parts();
        let depth = renderer.read_depth(viewport).unwrap().wait().unwrap();
        assert!(depth.iter().all(|&depth| (f64::from(depth) / distance - 1.0).abs() < 1e-4), "{distance} m");
    }
}

#[test]
fn a_readback_keeps_its_frame_while_later_ones_are_drawn() {
    let (mut stage, camera) = lit_still_life();
    let mut rig = Rig::new([64, 48], "");
    let first = rig.frame(&mut stage, &camera);
    let (renderer, viewport) = rig.parts();
    let pending = renderer.read_radiance(viewport).unwrap();
    (0..3).for_each(|_| rig.step(&mut stage, &overhead(0.0, 0.0, 3.0), DT));
    rig.renderer().wait().unwrap();
    assert!(pending.is_ready() && pending.wait().unwrap() == first.pixels);
}

#[test]
fn tint_and_emission_change_one_instance_and_no_shadow() {
    let (mut stage, camera) = lit_still_life();
    let [tinted, glowing] = [-1.0, 0.0].map(|x| stage.block([x, 0.2, 2.0], [0.7, 0.4, 0.7]));
    let mut rig = Rig::new([128, 96], "");
    let before = rig.at_rest(&mut stage, &camera);
    stage.edit_instance(tinted, |instance| instance.tint = Vec3::new(1.0, 0.25, 0.5)).unwrap();
    stage.edit_instance(glowing, |instance| instance.emission = Vec3::new(5.0, 0.0, 0.0)).unwrap();
    let after = rig.frame(&mut stage, &camera);
    assert_eq!(rig.counters().shadow_views_drawn, 0);
    oracle::assert_shadows(&after, &stage, &camera, 3, "tinted and glowing");
    let glow = after.color_at([0.0, 0.4, 2.0]) - before.color_at([0.0, 0.4, 2.0]);
    assert!(glow.abs_diff_eq(Vec3::new(5.0, 0.0, 0.0), 0.03), "{glow}");
}

#[test]
fn a_stale_handle_never_names_what_took_its_place() {
    let mut stage = Stage::with_floor(10.0);
    let (old_box, old_light) = (stage.block([0.0, 0.5, 0.0], [1.0; 3]), stage.light(lamp([0.0, 3.0, 0.0], 8.0)));
    let (mut rig, camera) = (Rig::new([9, 9], "output.instances=true"), overhead(0.0, 0.0, 4.0));
    rig.frame(&mut stage, &camera);
    stage.remove_instance(old_box).unwrap();
    stage.remove_light(old_light).unwrap();
    let (new_box, new_light) = (stage.block([0.0, 0.5, 0.0], [1.0; 3]), stage.light(lamp([1.0, 3.0, 0.0], 8.0)));
    assert_matches!(stage.set_transform(old_box, placed([9.0; 3], [1.0; 3])), Err(SceneError::Stale(_)));
    rig.frame(&mut stage, &camera);
    let (renderer, viewport) = rig.parts();
    assert_eq!(renderer.read_instances(viewport).unwrap().wait().unwrap()[40], Some(new_box));
    assert!(renderer.light_report(old_light).is_none() && renderer.light_report(new_light).is_some());
}

#[test]
fn the_ids_of_an_older_frame_never_name_a_newer_instance() {
    let mut stage = Stage::empty();
    let old = stage.block([0.0; 3], [1.0; 3]);
    let (mut rig, camera) = (Rig::new([9, 9], "output.instances=true"), overhead(0.0, 0.0, 4.0));
    rig.frame(&mut stage, &camera);
    stage.remove_instance(old).unwrap();
    stage.block([50.0; 3], [1.0; 3]);
    let (renderer, viewport) = rig.parts();
    renderer.draw(&mut stage, &mut Viewport::new(4, 4), &camera, 0.0).unwrap();
    let seen = renderer.read_instances(viewport).unwrap().wait().unwrap()[40];
    assert!(seen.is_none_or(|seen| seen == old));
}

#[test]
fn misuse_is_an_error_after_which_it_draws_on() {
    let (mut stage, camera) = lit_still_life();
    let mut rig = Rig::new([64, 48], "");
    let expected = rig.settled(&mut stage, &camera);
    let (renderer, viewport) = rig.parts();
    assert_matches!(renderer.read_picture(&Viewport::new(8, 8)).err(), Some(Error::NotDrawn(_)));
    assert_matches!(renderer.read_instances(viewport).err(), Some(Error::NotDrawn(_)));
    let lenses = [(0.0, 0.1, None), (4.0, 0.1, None), (1.0, 0.0, None), (1.0, 2.0, Some(1.0)), (f32::NAN, 0.1, None)];
    let lenses =
        lenses.map(|(yfov, near, far)| Camera { projection: Projection::Perspective { yfov, near, far }, ..camera });
    for camera in lenses.into_iter().chain([Camera { position: [f64::NAN; 3].into(), ..camera }]) {
        assert_matches!(renderer.draw(&mut stage, viewport, &camera, DT), Err(Error::Camera(_)), "{camera:?}");
    }
    let huge = renderer.draw(&mut stage, &mut Viewport::new(1 << 20, 1 << 20), &camera, DT);
    assert_matches!(huge, Err(Error::Limit { .. }));
    let mut unreasonable = settings("");
    unreasonable.shadows.atlas_size = 0;
    assert_matches!(renderer.set_settings(unreasonable.clone()), Err(Error::Settings(_)));
    assert_matches!(Renderer::new(unreasonable).err(), Some(Error::Settings(_)));
    [f32::NAN, -1.0, f32::INFINITY, 1e30].into_iter().for_each(|dt| rig.step(&mut stage, &camera, dt));
    rig.settled(&mut stage, &camera).assert_identical(&expected, "afterwards");

    // Its clock still runs: what moves comes to rest, and rejoins the cache.
    let (mover, _) = stage.instances().last().unwrap();
    stage.move_to(mover, [1.0, 0.8, 0.0]);
    rig.step(&mut stage, &camera, DT);
    rig.step(&mut stage, &camera, 1.0);
    assert!(rig.counters().shadow_texels_drawn > 0);
}

#[test]
fn a_scene_with_no_surface_or_no_light_is_black() {
    let mut only_lights = Stage::empty();
    only_lights.light(lamp([0.0; 3], 5.0));
    only_lights.light(sun([0.0, 1.0, 0.0]));
    let (only_surfaces, camera) = Stage::still_life();
    let mut rig = Rig::new([32, 24], "");
    for mut stage in [Stage::empty(), only_lights, only_surfaces] {
        for picture in [rig.frame(&mut stage, &camera), rig.settled(&mut stage, &camera)] {
            assert_eq!((picture.mean(), picture.get(IVec2::ZERO)), (0.0, Vec3::ZERO));
        }
    }
}
