//! What the portable profile promises to phones and tile-based GPUs.

use lamplighter::glam::Vec3;
use lamplighter::scene::{Alpha, Material};
use lamplighter::settings::Profile;
use lamplighter::{Renderer, wgpu};

use crate::fixture::*;

#[test]
fn it_asks_for_no_feature_and_no_more_than_the_default_limits() {
    let adapter = pollster::block_on(lamplighter::instance().request_adapter(&Default::default())).unwrap();
    let descriptor = Renderer::device_descriptor(&adapter, &settings("profile=portable"));
    assert_eq!(descriptor.required_features, wgpu::Features::empty());
    assert!(descriptor.required_limits.check_limits(&wgpu::Limits::default()));
}

#[test]
fn it_is_chosen_on_a_device_with_only_the_default_limits() {
    let mut rig = Rig::hosted([8, 8], "profile=desktop", |limits| *limits = wgpu::Limits::default());
    assert_eq!(rig.renderer().settings().profile, Profile::Portable);
}

#[test]
fn every_output_together_fits_in_128_bits_a_pixel() {
    let everything = "aa=taa output.instances=true raster.compute=false";
    let narrow = |limits: &mut wgpu::Limits| limits.max_color_attachment_bytes_per_sample = 16;
    let rigs =
        [Rig::hosted([96, 64], &format!("{everything} profile=portable"), narrow), Rig::new([96, 64], everything)];
    let [(portable, portable_ids), (desktop, desktop_ids)] = rigs.map(|mut rig| {
        let (mut stage, camera) = Stage::still_life();
        stage.light(lamp([0.0, 3.0, 1.0], 12.0));
        let mover = stage.block([-2.0, 0.5, 2.0], [1.0; 3]);
        stage.edit_instance(mover, |block| block.emission = Vec3::splat(5.0)).unwrap();
        let glass = stage.paint(Material { alpha: Alpha::Blend, ..Material::matte(Vec3::ONE) });
        let cube = stage.cube;
        stage.put(cube, glass, placed([2.0, 0.3, -1.0], [0.6; 3]));
        // Anti-aliasing draws the same trail behind a mover only if its motion is the same.
        for frame in 0..6 {
            stage.move_to(mover, [0.2 * f64::from(frame) - 2.0, 0.5, 2.0]);
            rig.step(&mut stage, &camera, DT);
        }
        let picture = rig.radiance(&camera);
        let (renderer, viewport) = rig.parts();
        (picture, renderer.read_instances(viewport).unwrap().wait().unwrap())
    });
    portable.assert_identical(&desktop, "portable");
    assert!(portable_ids == desktop_ids);
}

#[test]
fn a_frame_counts_the_bytes_that_its_passes_move() {
    let (mut stage, camera) = Stage::still_life();
    let mut rig = Rig::new([64, 32], "profile=portable cull.occlusion=false");
    rig.step(&mut stage, &camera, DT);
    // One pass clears the G-buffer's 12 bytes a pixel and stores them. With occlusion culling, a second adds to them.
    let counters = rig.counters();
    assert_eq!((counters.render_passes, counters.attachment_bytes), (1, 64 * 32 * 12));
    // Lighting reads them and writes 8, which the tone map reads to write 4.
    assert!(counters.image_bytes >= 64 * 32 * (12 + 8 + 8 + 4), "{counters:?}");
    rig.set("cull.occlusion=true");
    rig.step(&mut stage, &camera, DT);
    assert_eq!(rig.counters().attachment_bytes, 3 * 64 * 32 * 12);
}
