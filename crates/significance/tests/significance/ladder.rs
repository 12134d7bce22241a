//! Tile sizes, rates and fades.

use lamplighter_significance::Rung;

use crate::*;

fn tile_size(light: Light, settings: Settings, distance: f64) -> u32 {
    let mut significance = with_lights(Settings { enable: false, ..settings }, [light]);
    significance.settle(&from(distance));
    significance.grant(0).tile_size
}

#[test]
fn a_receding_light_descends_each_rung_once() {
    let mut significance = with_lights(Settings { min_screen_coverage: 0.005, ..projected() }, [lamp()]);
    let mut rungs: Vec<_> = (0..3000)
        .flat_map(|metres| significance.tick(&from(metres.into()), FRAME).to_vec())
        .map(|change| change.after.rung())
        .collect();
    rungs.dedup();
    assert_eq!(rungs, [Rung::Full, Rung::ReducedResolution, Rung::ReducedRate, Rung::Fading, Rung::Off]);
}

#[test]
fn a_texel_is_about_a_pixel() {
    // A face is 8 m wide at 4 m from the lamp. At 58 m the picture has 16 pixels a metre.
    assert_eq!(tile_size(lamp(), projected(), 58.0), 128);
    assert_eq!(tile_size(lamp(), projected(), 116.0), 64);
    assert_eq!(tile_size(lamp(), Settings { resolution: 2.0, ..projected() }, 58.0), 256);
    assert_eq!(tile_size(Light::spot([0.0; 3], 10.0, [0.0, -1.0, 0.0], 0.25), projected(), 58.0), 32);
    assert_eq!(tile_size(lamp(), projected(), 1e5), 16);
    assert_eq!(tile_size(lamp(), Settings { resolution: 100.0, ..projected() }, 0.0), 2048);
    assert_eq!(tile_size(lamp(), Settings { max_tile_size: 300, ..projected() }, 0.0), 256);
}

#[test]
fn wide_spots_get_a_cube() {
    let spot = |angle| Light::spot([0.0; 3], 10.0, [0.0, -1.0, 0.0], angle);
    let mut significance = with_lights(projected(), [spot(1.1), spot(1.2), lamp()]);
    let faces: Vec<_> = significance.settle(&from(20.0)).iter().map(|change| change.after.faces).collect();
    assert_eq!(faces, [1, 6, 6]);
}

#[test]
fn a_fade_takes_a_quarter_of_a_second_each_way() {
    let mut significance = with_lights(uncut(Settings::default()), [lamp()]);
    significance.tick(&from(100.0), FRAME);
    for (distance, end) in [(500.0, 0.0), (100.0, 1.0)] {
        let mut strengths = vec![1.0 - end];
        for _ in 0..40 {
            strengths.extend(significance.tick(&from(distance), FRAME).iter().map(|change| change.after.strength));
        }
        assert!((16..=17).contains(&strengths.len()), "{strengths:?}");
        assert!(strengths.array_windows().all(|[before, after]| (before - after).abs() < 0.07));
        assert_eq!(strengths.last(), Some(&end));
    }
}

#[test]
fn a_teleport_is_right_in_one_tick() {
    let mut significance = with_lights(Settings::default(), avenue(200));
    significance.tick(&from(0.0), FRAME);
    significance.tick(&from(-800.0), FRAME);
    assert_eq!((significance.grant(0).rung(), significance.grant(199).rung()), (Rung::Off, Rung::Full));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_swaying_viewer_resizes_a_tile_at_most_once(distance in 5.0..170.0) {
        let mut significance = with_lights(uncut(projected()), [lamp()]);
        significance.tick(&from(distance), FRAME);
        let sway = [0.86, 1.16].into_iter().cycle().take(20);
        prop_assert!(sway.map(|factor| significance.tick(&from(distance * factor), 0.2).len()).sum::<usize>() <= 1);
    }

    /// A sweep passes over lights that are calm, while an edited light is always decided in full.
    #[test]
    fn sweeping_agrees_with_deciding_in_full(
        lights in prop::collection::vec(any_light(), 1..40),
        settings in any_settings(),
        path in prop::collection::vec(any_place(), 1..20),
    ) {
        // Under a limit, who gets what is free depends on the order of the decisions.
        let settings = Settings { max_lights: None, capacity: None, ..settings };
        let settings = Settings { min_screen_coverage: 0.02, reduced_rate_below: 60.0, ..settings };
        let (mut swept, mut edited) = (with_lights(settings, lights.clone()), with_lights(settings, lights.clone()));
        for place in path {
            (0..).zip(&lights).for_each(|(id, light)| edited.set(id, *light));
            swept.tick(&[Viewer::at(place)], 0.2);
            edited.tick(&[Viewer::at(place)], 0.2);
            prop_assert_eq!(grants(&swept, lights.len()), grants(&edited, lights.len()));
        }
    }

    #[test]
    fn settling_forgets_history(
        lights in prop::collection::vec(any_light(), 1..40),
        (earlier, settings) in (any_settings(), any_settings()),
        path in prop::collection::vec(any_place(), 1..8),
    ) {
        let (mut fresh, mut used) = (with_lights(settings, lights.clone()), with_lights(earlier, lights.clone()));
        for place in path {
            wait(&mut used, &[Viewer::at(place)], 0.15);
        }
        used.set_settings(settings);
        used.settle(&from(0.0));
        fresh.settle(&from(0.0));
        prop_assert_eq!(grants(&used, lights.len()), grants(&fresh, lights.len()));
        prop_assert_eq!(used.settle(&from(0.0)), []);
        prop_assert_eq!(wait(&mut used, &from(0.0), 1.5), 0);
    }
}
