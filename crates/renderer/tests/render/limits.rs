//! Small devices, lost devices and odd windows.

use std::assert_matches;

use lamplighter::glam::Vec3;
use lamplighter::scene::{Light, Material};
use lamplighter::settings::Profile;
use lamplighter::{Error, Settings, wgpu};

use crate::fixture::*;
use crate::oracle;

/// The largest binding of the small device: a 64th of WebGPU's default.
const SMALL_BINDING: u64 = 2 << 20;

fn small_device(size: [u32; 2], changes: &str) -> Rig {
    Rig::hosted(size, changes, |limits| limits.max_storage_buffer_binding_size = SMALL_BINDING)
}

#[test]
fn meshes_larger_than_one_binding_still_render() {
    let (mut stage, camera) = Stage::still_life();
    stage.light(lamp([-1.0, 3.0, -2.5], 12.0));
    let fine = shapes::ball(210);
    assert!(24 * fine.positions.len() as u64 > SMALL_BINDING);
    let fine = stage.add_mesh(fine).unwrap();
    stage.put(fine, stage.grey, placed([0.0, 0.6, 1.6], [1.2; 3]));
    let mut rig = small_device([128, 96], "");
    oracle::assert_shadows(&rig.settled(&mut stage, &camera), &stage, &camera, 2, "on a small device");
    let notes = rig.renderer().take_notes();
    assert_matches!(&notes[..], [note] if note.contains("meshes"));
}

#[test]
fn after_an_overflow_only_the_shadows_that_it_spoiled_are_drawn_again() {
    let mut stage = Stage::with_floor(30.0);
    (0..24).for_each(|index| {
        _ = stage.light(spot_down([f64::from(index % 8) - 3.5, 1.0, f64::from(index / 8) + 1.0], 1.5, 30.0))
    });
    (0..4).for_each(|index| _ = stage.light(spot_down([f64::from(index) * 0.4 - 0.6, 2.5, -3.5], 4.0, 45.0)));
    let camera = camera([0.0, 7.0, 4.0], [0.0; 3]);
    let mut rig = small_device([160, 120], "lod.enable=false cull.triangles=false shadows.budget=1024");
    rig.at_rest(&mut stage, &camera);
    (0..6).for_each(|index| {
        _ = stage.ball([f64::from(index % 3) * 0.9 - 0.9, 0.5, f64::from(index / 3) * 0.9 - 3.9], 0.45)
    });
    let frames = [(); 8].map(|()| {
        rig.step(&mut stage, &camera, 0.25);
        rig.counters()
    });
    assert!(frames[0].overflows > 0 && frames.iter().all(|frame| frame.shadow_views_drawn <= 4), "{frames:?}");
    rig.radiance(&camera).assert_near(&rig.settled(&mut stage, &camera), 1, "after the overflow");
}

#[test]
fn shadows_with_more_triangles_than_one_binding_holds_are_complete() {
    let mut stage = Stage::with_floor(30.0);
    for (x, z) in (-2..=2).flat_map(|x| (-1..=1).map(move |z| (1.5 * f64::from(x), 1.5 * f64::from(z)))) {
        stage.ball([x, 0.5, z], 0.4);
        stage.light(spot_down([x + 0.7, 2.0, z - 0.5], 3.0, 50.0));
    }
    let camera = camera([0.0, 6.0, 3.0], [0.0; 3]);
    let mut rig = small_device([160, 120], "lod.enable=false");
    let settled = rig.settled(&mut stage, &camera);
    assert!(36 * rig.counters().local_shadow_triangles > 2 * SMALL_BINDING, "{:?}", rig.counters());
    oracle::assert_shadows(&settled, &stage, &camera, 2, "settled");
    rig.at_rest(&mut stage.clone(), &camera).assert_near(&settled, 1, "in real time");
    assert_eq!(rig.renderer().take_notes(), [""; 0]);
}

#[test]
fn too_many_instances_is_an_error_after_which_fewer_draw() {
    let (mut stage, camera) = Stage::still_life();
    stage.light(lamp([-1.0, 3.0, -2.5], 12.0));
    let crowd: Vec<_> = (0..20_000).map(|index| stage.block([f64::from(index), 0.0, -50.0], [0.5; 3])).collect();
    let mut rig = small_device([128, 96], "");
    let (renderer, viewport) = rig.parts();
    let refusal = renderer.draw(&mut stage, viewport, &camera, DT);
    assert_matches!(refusal, Err(Error::Limit { what: "instances", .. }));
    crowd.into_iter().for_each(|id| drop(stage.remove_instance(id).unwrap()));
    oracle::assert_shadows(&rig.frame(&mut stage, &camera), &stage, &camera, 2, "afterwards");
}

#[test]
fn textures_that_do_not_fit_lose_their_top_levels_and_say_so() {
    let mut stage = Stage::empty();
    stage.light(sun([0.0, 1.0, 0.0]));
    for index in 0..4u8 {
        let texture = stage.texture(512, |x, y| [(x / 2) as u8, (y / 2) as u8, 60 * index, 255]);
        let material = stage.paint(Material { base_color_texture: Some(texture), ..Material::matte(Vec3::ONE) });
        stage.put(stage.quad, material, placed([f64::from(index) - 1.5, 0.0, 0.0], [1.0; 3]));
    }
    let (mut rig, camera) = (Rig::new([128, 32], ""), overhead(0.0, 0.0, 1.0));
    let (whole, bytes) = (rig.frame(&mut stage, &camera), rig.counters().upload_bytes);
    assert_eq!(rig.renderer().take_notes(), [""; 0]);
    rig.set("textures.memory_mb=1");
    rig.frame(&mut stage, &camera).assert_near(&whole, 0, "from afar");
    assert!(bytes > 4 << 20 && rig.counters().upload_bytes < 1 << 20);
    let notes = rig.renderer().take_notes();
    assert_matches!(&notes[..], [note] if note.contains("textures.memory_mb"));
}

#[test]
fn a_lost_device_is_an_error_and_a_new_renderer_draws_the_same_scene() {
    let (mut stage, camera) = Stage::still_life();
    stage.light(lamp([-1.0, 3.0, -2.5], 12.0));
    let mut rig = Rig::fresh([64, 48], "");
    let expected = rig.settled(&mut stage, &camera);
    rig.step(&mut stage, &camera, DT);
    let (renderer, viewport) = rig.parts();
    renderer.device().destroy();
    // A real-time frame does not wait, so the news may come a frame late.
    let results = [
        (0..2).try_for_each(|_| renderer.draw(&mut stage, viewport, &camera, DT)),
        renderer.draw_settled(&mut stage, viewport, &camera),
        renderer.read_picture(viewport).and_then(|pixels| pixels.wait()).map(drop),
        renderer.wait(),
    ];
    assert!(results.iter().all(|result| matches!(result, Err(Error::DeviceLost(_)))), "{results:?}");
    let mut successor = Rig::new([0, 0], "");
    std::mem::swap(&mut successor.viewport, &mut rig.viewport);
    successor.settled(&mut stage, &camera).assert_identical(&expected, "a new renderer");
}

#[test]
fn empty_and_thin_windows_are_drawn_or_skipped_and_resizing_leaks_nothing() {
    let (mut stage, camera) = Stage::still_life();
    stage.light(lamp([-1.0, 3.0, -2.5], 12.0));
    stage.light(Light { intensity: 4.0, ..sun([1.0, 1.0, 0.2]) });
    // With every effect, since each has buffers of its own size.
    let mut rig = Rig::with_settings([64, 48], Settings::default());
    let expected = rig.settled(&mut stage, &camera);
    for (width, height) in [(0, 0), (800, 0), (1, 1), (4096, 1), (1, 4096), (0, 5), (3, 2)] {
        rig.viewport.resize(width, height);
        rig.step(&mut stage, &camera, DT);
        if width * height > 0 {
            assert!(rig.radiance(&camera).mean() > 0.0 && rig.picture().dimensions() == (width, height));
        }
    }
    rig.viewport.resize(64, 48);
    rig.settled(&mut stage, &camera).assert_identical(&expected, "back at its first size");
    let peaks = [0, 1, 2].map(|round| {
        let bytes = (0..12).map(|frame| {
            rig.viewport.resize(100 - frame - 12 * round, 64 + frame);
            rig.step(&mut stage, &camera, DT);
            rig.counters().gpu_memory_bytes
        });
        bytes.max()
    });
    assert!(peaks[2] <= peaks[1], "{peaks:?}");
}

#[test]
fn a_device_with_only_webgpus_limits_gets_the_portable_profile() {
    let mut rig = Rig::hosted([1, 1], "profile=desktop", |limits| *limits = wgpu::Limits::default());
    assert_eq!(rig.renderer().settings().profile, Profile::Portable);
}

#[test]
fn the_portable_profile_asks_for_no_feature_and_no_more_than_webgpus_limits() {
    let device = Rig::new([1, 1], "profile=portable").renderer().device().clone();
    assert_eq!(device.features(), wgpu::Features::CORE_FEATURES_AND_LIMITS);
    assert!(device.limits().check_limits(&wgpu::Limits::default()));
}

#[test]
fn suns_beyond_the_limits_are_reported_once() {
    let (mut stage, camera) = Stage::still_life();
    let mut rig = Rig::new([16, 16], "");
    for (count, notes, shadowed) in [(4, 0, 4), (5, 1, 4), (17, 2, 4)] {
        while stage.lights().len() < count {
            stage.light(sun([1.0, 1.0, 0.2]));
        }
        rig.step(&mut stage, &camera, DT);
        let (first, _) = stage.lights().next().unwrap();
        assert_eq!(rig.renderer().take_notes().len(), notes, "{count} suns");
        stage.edit_light(first, |light| light.intensity += 1.0).unwrap();
        rig.step(&mut stage, &camera, DT);
        assert_eq!((rig.renderer().take_notes().len(), rig.counters().lights_shadowed), (0, shadowed));
    }
}
