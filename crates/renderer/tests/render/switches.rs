//! Each optimisation, switched off, gives the same picture for more work.

use lamplighter::glam::{DAffine3, DQuat, DVec3, Vec3, Vec4};
use lamplighter::scene::{Alpha, Camera, Light, Material};
use lamplighter::{Counters, wgpu};

use crate::fixture::*;

/// The most that levels of detail may change a picture, as a mean FLIP error.
const LOD_FLIP: f32 = 0.03;

/// Props of every kind of material all round the camera, many of them behind a wall, under lamps and a moon.
fn yard() -> (Stage, Camera) {
    let mut stage = Stage::with_floor(80.0);
    let checks = stage.texture(8, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [90, 140, 40, 0] });
    let textured = Material { base_color_texture: Some(checks), ..Material::matte(Vec3::ONE) };
    let masked = Material { alpha: Alpha::Mask(0.5), double_sided: true, ..textured.clone() };
    let glass =
        Material { alpha: Alpha::Blend, base_color: Vec4::new(0.2, 0.4, 0.9, 0.4), ..Material::matte(Vec3::ONE) };
    let materials = [stage.grey, stage.paint(textured), stage.paint(masked), stage.paint(glass)];
    let meshes = [8, 8, 5].map(|rings| stage.add_mesh(shapes::ball(rings)).unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    let mut spot = |height: f64| DVec3::new(40.0 * random.f64() - 20.0, height, 40.0 * random.f64() - 28.0);
    for index in 0..400 {
        let turn = DQuat::from_rotation_y(index as f64);
        let transform = DAffine3::from_scale_rotation_translation(DVec3::splat(0.8), turn, spot(0.45));
        match index % 4 {
            3 => stage.put(stage.cube, stage.grey, transform),
            nth => stage.put(meshes[nth], materials[index / 4 % 4], transform),
        };
    }
    for index in 0..40 {
        let position = spot(2.5).into();
        stage.light(if index % 3 == 0 { lamp(position, 5.0) } else { spot_down(position, 6.0, 50.0) });
    }
    stage.block([-6.0, 3.0, -4.0], [12.0, 6.0, 0.3]);
    stage.light(Light { intensity: 3.0, ..sun([1.0, 1.0, 0.6]) });
    (stage, camera([0.0, 3.5, 6.0], [0.0, 0.0, -3.0]))
}

#[test]
fn culling_batching_binning_and_the_cache_change_no_pixel() {
    type Work = fn(&Counters) -> u64;
    let switches: [(&str, Option<Work>); 6] = [
        ("cull.frustum", Some(|counters| counters.instances_drawn)),
        ("cull.occlusion", Some(|counters| counters.instances_drawn)),
        ("cull.triangles", Some(|counters| counters.triangles_rasterized)),
        ("shadows.cache", Some(|counters| counters.shadow_views_drawn)),
        ("batching.enable", None),
        ("lights.binning", None),
    ];
    for profile in PROFILES {
        // Fleeting pages lie elsewhere in the atlas, where a filter's weights round otherwise.
        let mut rig = Rig::new([160, 96], &format!("{profile} cull.receivers=false"));
        let mut draw = |changes: &str| {
            rig.set(changes);
            let (mut stage, camera) = yard();
            // The first real-time frame learns what is hidden, and the second gains by it.
            rig.settled(&mut stage, &camera);
            rig.step(&mut stage, &camera, DT);
            (rig.frame(&mut stage, &camera), rig.counters())
        };
        let (expected, least) = draw("");
        for (key, work) in switches {
            let (picture, counters) =
                draw(&format!("{} {key}=false", switches.map(|(key, _)| format!("{key}=true")).join(" ")));
            if key == "cull.triangles" {
                // Closed casters then draw their back faces too, which fill in texels that the bias left on a silhouette.
                picture.assert_near(&expected, 1, &format!("{profile} {key}"));
            } else {
                picture.assert_identical(&expected, &format!("{profile} {key}"));
            }
            assert!(work.is_none_or(|work| work(&counters) > work(&least)), "{key}: {counters:?} against {least:?}");
        }
    }
}

#[test]
fn a_sweeping_sun_spares_the_casters_that_shade_nothing_seen() {
    for profile in PROFILES.into_iter().chain(["shadows.cache=false"]) {
        let [on, off] = ["true", "false"].map(|switch| {
            let (mut stage, camera) = yard();
            let light = stage.light(sun([0.0, 0.3, 1.0]));
            let mut rig = Rig::new([160, 96], &format!("{profile} shadows.filter=soft cull.receivers={switch}"));
            // The sun stops while the camera goes on, so a page that was drawn for one frame must not be kept.
            [0.0, 0.2, 0.4, 0.6, 0.6, 0.6]
                .into_iter()
                .zip(0..)
                .map(|(x, frame)| {
                    stage.edit_light(light, |light| *light = sun([x, 0.3, 1.0])).unwrap();
                    let camera = Camera { position: camera.position + DVec3::X * f64::from(frame), ..camera };
                    (rig.frame(&mut stage, &camera), rig.counters().sun_shadow_triangles)
                })
                .collect::<Vec<_>>()
        });
        for (frame, (on, off)) in on.iter().zip(&off).enumerate() {
            // A filter's weights round by where a page lies in the atlas.
            let worst = on.0.levels().zip(off.0.levels()).map(|(on, off)| (on - off).abs()).fold(0.0, f32::max);
            on.0.check(worst < 0.01, &off.0, &format!("{profile}, frame {frame}: out by {worst}"));
        }
        assert!(4 * on[3].1 < 3 * off[3].1, "{profile}: {} against {}", on[3].1, off[3].1);
    }
}

#[test]
fn judging_shadows_by_the_tile_changes_no_shadow() {
    let (mut stage, camera) = yard();
    stage.light(lamp([2.0, 3.0, 1.0], 15.0));
    stage.light(spot_down([-2.0, 5.0, -1.0], 15.0, 60.0));
    stage.block([3.5, 1.0, 0.0], [0.2, 2.0, 3.0]);
    let walker = stage.block([-1.0, 1.0, 0.0], [0.4, 2.0, 0.4]);
    stage.animate(walker, [1.0, 0.0, 0.0]);
    for changes in ["profile=desktop shadows.filter=hard", "profile=portable shadows.filter=soft"] {
        let mut rig = Rig::new([320, 200], changes);
        let [(on, judged), (off, none)] = ["shadows.per_tile=true", "shadows.per_tile=false"].map(|switch| {
            rig.set(switch);
            (rig.settled(&mut stage, &camera), rig.counters().tile_shadows_judged)
        });
        on.assert_near(&off, 0, changes);
        assert!(judged > 100 && none == 0, "{changes}: {judged} and {none}");
    }
}

#[test]
fn culling_triangles_changes_no_surface() {
    let (mut stage, camera) = yard();
    for profile in PROFILES {
        let mut rig = Rig::new([160, 96], &format!("{profile} shadows.enable=false"));
        let culled = rig.settled(&mut stage, &camera);
        rig.set("cull.triangles=false");
        culled.assert_identical(&rig.settled(&mut stage, &camera), profile);
    }
}

#[test]
fn the_compute_rasteriser_draws_what_the_hardware_does() {
    let (mut stage, camera) = yard();
    let detail = stage.texture(16, |x, y| [128 + 4 * x as u8, 100 + 4 * y as u8, 230, 255]);
    let (emission_texture, metallic_roughness_texture) = (Some(detail), Some(detail));
    let ornate = Material { emission: Vec3::ONE, emission_texture, metallic_roughness_texture, ..Material::default() };
    let ornate = stage.paint(ornate);
    stage.put(stage.sphere, ornate, placed([1.5, 1.5, 2.0], [-1.5, 1.5, 1.5]));
    let mut rig = Rig::new([256, 160], "output.instances=true");
    let [on, off] = ["raster.compute=true", "raster.compute=false"].map(|changes| {
        rig.set(changes);
        let picture = rig.settled(&mut stage, &camera);
        let (dispatches, (renderer, viewport)) = (rig.counters().dispatches, rig.parts());
        (picture, renderer.read_instances(viewport).unwrap().wait().unwrap(), dispatches)
    });
    // The two round differently, so now and then a pixel on an edge goes to the other side.
    on.0.assert_near(&off.0, 1, "compute against hardware");
    let differing = on.1.iter().zip(&off.1).filter(|(on, off)| on != off).count();
    assert!(differing < on.1.len() / 500, "{differing} pixels show another instance");
    let has_atomics = rig.renderer().device().features().contains(wgpu::Features::SHADER_INT64_ATOMIC_MIN_MAX);
    assert_eq!(on.2 > off.2, has_atomics);
}

#[test]
fn significance_and_its_buckets_change_the_picture_unseen() {
    let (mut stage, camera) = yard();
    let props: Vec<_> = stage.instances().skip(1).step_by(5).map(|(id, _)| id).collect();
    props.into_iter().for_each(|id| stage.animate(id, [0.1, 0.0, 0.0]));
    for profile in PROFILES {
        let mut rig = Rig::new([160, 96], &format!("{profile} {}", usual_resolution()));
        let (picture, least) = (rig.settled(&mut stage, &camera), rig.counters());
        for off in ["significance.casters=false", "significance.casters=true significance.enable=false"] {
            rig.set(off);
            picture.assert_near(&rig.settled(&mut stage, &camera), 1, &format!("{profile} {off}"));
            assert!(rig.counters().local_shadow_triangles > least.local_shadow_triangles, "{off}");
        }
    }
}

#[test]
fn levels_of_detail_tiers_and_the_tight_fit_change_the_picture_unseen() {
    let (mut stage, camera) = yard();
    (0..8).for_each(|index| _ = stage.ball([1.0 + 0.5 * f64::from(index), 1.0, 2.0 - 2.0 * f64::from(index)], 0.7));
    for profile in PROFILES {
        let mut rig = Rig::new([192, 128], &format!("{profile} {} shadows.atlas_size=4096", usual_resolution()));
        let (picture, least) = (rig.settled(&mut stage, &camera), rig.counters());
        for off in ["lod.enable=false", "sun.tiers=off", "sun.tight_fit=false"] {
            rig.set(&format!("lod.enable=true sun.tiers=size {off}"));
            let (expected, counters) = (rig.settled(&mut stage, &camera), rig.counters());
            let error = picture.flip(&expected);
            picture.check(error < LOD_FLIP, &expected, &format!("{profile} {off}: FLIP {error}"));
            let work = |of: Counters| {
                if off == "sun.tight_fit=false" { of.shadow_texels_drawn } else { of.sun_shadow_triangles }
            };
            assert!(work(counters) > work(least), "{off}");
            assert_eq!(counters.triangles > least.triangles, off == "lod.enable=false");
        }
    }
}

#[test]
fn occlusion_culling_changes_no_pixel_of_any_frame_at_odd_sizes() {
    let mut stage = Stage::empty();
    // Two walls with a slit between them fall just short of the right and bottom edges.
    stage.block([-10.02, 4.63, -5.0], [20.0, 13.8, 0.01]);
    stage.block([2.02, 4.63, -5.0], [4.0, 13.8, 0.01]);
    let mover = stage.block([0.0, 0.0, -7.0], [0.3; 3]);
    for (x, y) in (-40..=40).flat_map(|x| (-20..=20).map(move |y| (x, y))) {
        stage.block([0.24 * f64::from(x), 0.235 * f64::from(y), -10.0], [0.1; 3]);
    }
    stage.light(sun([0.2, 0.3, 1.0]));
    let path = [[0.0, 0.0, 0.0], [0.0, 0.0, 0.0], [0.11, 0.02, 0.0], [0.0, 0.0, -6.0], [-0.13, 0.0, 0.0]];
    for size in [[1279, 719], [1025, 513], [67, 35]] {
        let [on, off] = ["true", "false"].map(|occlusion| {
            let mut rig = Rig::new(size, &format!("shadows.enable=false cull.occlusion={occlusion}"));
            let mut stage = stage.clone();
            path.map(|[x, y, z]| {
                stage.move_to(mover, [x, y, -7.0]);
                (rig.frame(&mut stage, &camera([x, y, z], [x, y, -20.0])), rig.counters().instances_drawn)
            })
        });
        for (frame, (on, off)) in on.iter().zip(&off).enumerate() {
            on.0.assert_identical(&off.0, &format!("{size:?}, frame {frame}"));
        }
        assert!(size[0] < 100 || 3 * on[2].1 < off[2].1, "{size:?}: {} of {} were drawn", on[2].1, off[2].1);
    }
}
