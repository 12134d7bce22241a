//! What must not grow with the scene.

use lamplighter::Counters;
use lamplighter::glam::Vec3;
use lamplighter::scene::Material;

use crate::fixture::*;
use crate::oracle;

fn commands(counters: Counters) -> [u64; 3] {
    [counters.draw_calls, counters.draw_slots, counters.dispatches]
}

/// The centre of the nth square of a grid that is 32 wide, in metres.
fn grid(index: u32, pitch: f64, height: f64) -> [f64; 3] {
    [(f64::from(index % 32) - 15.5) * pitch, height, (f64::from(index / 32 % 32) - 15.5) * pitch]
}

#[test]
fn the_gbuffer_takes_at_most_sixteen_bytes_a_pixel() {
    let (mut stage, camera) = Stage::still_life();
    let grey = stage.grey;
    stage.edit_material(grey, |material| material.emission = Vec3::ONE).unwrap();
    for profile in PROFILES {
        let mut rig = Rig::new([32, 32], profile);
        rig.frame(&mut stage, &camera);
        assert!((8..=16).contains(&rig.counters().gbuffer_bytes_per_pixel));
    }
}

#[test]
fn commands_do_not_grow_with_instances_or_meshes() {
    for profile in PROFILES {
        let mut rig = Rig::new([96, 96], profile);
        let [few, many] = [2, 10_000].map(|count| {
            let mut stage = Stage::with_floor(40.0);
            stage.light(lamp([0.0, 8.0, -10.0], 40.0));
            stage.light(sun([0.3, 1.0, 0.2]));
            let meshes: Vec<_> = (0..count.min(20)).map(|n| stage.add_mesh(shapes::ball(2 + n)).unwrap()).collect();
            for (index, &mesh) in (0..count).zip(meshes.iter().cycle()) {
                stage.put(mesh, stage.grey, placed(grid(index, 1.0, f64::from(index / 1024)), [0.4; 3]));
            }
            rig.frame(&mut stage, &overhead(0.0, 0.0, 32.0));
            assert!(rig.counters().instances_drawn > u64::from(count / 2));
            commands(rig.counters())
        });
        assert!(few == many && many[0] <= 100, "{profile}: {few:?} and {many:?}");
    }
}

#[test]
fn commands_do_not_grow_with_shadowed_lights_and_still_ones_draw_nothing() {
    for profile in PROFILES {
        let mut rig = Rig::new([48, 48], &format!("{profile} shadows.budget=1024 shadows.resolution=1"));
        let work = [1, 10, 100, 1000].map(|count| {
            let mut stage = Stage::empty();
            stage.room([0.0, 20.0, 0.0], 40.0, 0.1);
            stage.block([0.0, 0.25, 0.0], [20.0, 0.5, 0.5]);
            let lights: Vec<_> = (0..count).map(|index| stage.light(lamp(grid(index, 1.0, 1.0), 2.5))).collect();
            let camera = overhead(0.0, 0.0, 32.0);
            rig.settled(&mut stage, &camera);
            (0..2).for_each(|_| rig.step(&mut stage, &camera, 0.25));
            let still = rig.counters();
            assert_eq!((still.lights_shadowed, still.shadow_views_drawn), (count.into(), 0));
            lights.iter().for_each(|&id| stage.edit_light(id, |light| light.position.y += 0.1).unwrap());
            rig.step(&mut stage, &camera, 0.25);
            let moving = rig.counters();
            assert!(
                moving.shadow_views_drawn + moving.shadow_views_pending >= count.into()
                    && moving.shadow_views_drawn > 0
            );
            [commands(still), commands(moving)]
        });
        assert!(work.iter().all(|commands| *commands == work[0]), "{profile}: {work:?}");
    }
}

#[test]
fn a_thousand_textured_materials_take_the_draws_of_one() {
    for profile in PROFILES {
        let mut rig = Rig::new([128, 128], profile);
        let [one, thousand] = [1, 1000].map(|count| {
            let mut stage = Stage::empty();
            stage.light(sun([0.0, 1.0, 0.0]));
            for index in 0..count {
                let [r, g, b] = [index % 10, index / 10 % 10, index / 100].map(|digit| 30 + 25 * digit as u8);
                let base_color_texture = Some(stage.texture(4 << (index % 4), |_, _| [r, g, b, 255]));
                let material = stage.paint(Material { base_color_texture, ..Material::matte(Vec3::ONE) });
                stage.put(stage.quad, material, placed(grid(index, 1.0, 0.0), [1.0; 3]));
            }
            let camera = overhead(0.0, 0.0, 32.0);
            let traced = oracle::trace_unshadowed(&stage, &camera, rig.viewport.size());
            rig.frame(&mut stage, &camera).assert_near(&traced, 0, profile);
            commands(rig.counters())
        });
        assert_eq!(one, thousand);
    }
}

#[test]
fn copies_of_a_mesh_are_stored_once() {
    let mut rig = Rig::new([64, 64], "");
    let [shared, copied] = [false, true].map(|is_copied| {
        let mut stage = Stage::empty();
        stage.light(sun([0.0, 1.0, 0.0]));
        for index in 0..64 {
            let mesh = if is_copied { stage.add_mesh(shapes::ball(24)).unwrap() } else { stage.sphere };
            stage.put(mesh, stage.grey, placed(grid(index, 1.0, 0.0), [1.0; 3]));
        }
        (rig.frame(&mut stage, &overhead(0.0, 0.0, 32.0)), rig.counters().upload_bytes)
    });
    copied.0.assert_identical(&shared.0, "copies");
    assert_eq!(copied.1, shared.1);
}

#[test]
fn one_instance_of_a_batch_can_be_moved_and_removed() {
    let mut stage = Stage::with_floor(40.0);
    stage.light(sun([0.5, 1.0, 0.3]));
    let props: Vec<_> = (0..1024).map(|index| stage.block(grid(index, 2.0, 0.5), [1.0; 3])).collect();
    let (mut rig, camera) = (Rig::new([128, 128], ""), overhead(0.0, 0.0, 8.0));
    rig.step(&mut stage, &camera, DT);
    let whole = rig.counters().upload_bytes;
    // From a far cell into view, and out of the middle of the view.
    stage.move_to(props[0], [-0.7, 0.5, -0.8]);
    stage.remove_instance(props[15 * 32 + 15]).unwrap();
    oracle::assert_shadows(&rig.frame(&mut stage, &camera), &stage, &camera, 2, "edited");
    assert!(8 * rig.counters().upload_bytes < whole, "{:?} after {whole} bytes", rig.counters());
    oracle::assert_shadows(&rig.at_rest(&mut stage, &camera), &stage, &camera, 2, "at rest");
}
