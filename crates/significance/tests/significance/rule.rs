//! Each row of the reference rule.

use lamplighter_significance::{Projection, Reason, Rung};

use crate::*;

#[test]
fn coverage_is_range_over_distance() {
    let mut significance = with_lights(Settings::default(), [lamp()]);
    for (distance, coverage) in [(100.0, 0.1), (40.0, 0.25), (0.0, 1.0)] {
        significance.settle(&from(distance));
        assert!((significance.coverage(0).unwrap() - coverage).abs() < 1e-6);
    }
}

#[test]
fn a_shadow_goes_off_below_the_band_and_on_above_it() {
    let mut significance = with_lights(uncut(Settings::default()), [lamp()]);
    for (distance, on) in [(221.0, true), (223.0, false), (183.0, false), (181.0, true), (221.0, true)] {
        wait(&mut significance, &from(distance), 0.6);
        assert_eq!(significance.grant(0).has_shadow(), on, "at {distance} m");
    }
}

#[test]
fn the_first_tick_classifies_every_light() {
    let mut significance = with_lights(Settings::default(), avenue(100));
    significance.tick(&from(0.0), 0.0);
    let counts = significance.counts();
    assert_eq!((counts.managed, counts.off, counts.shadowed, counts.flips), (100, 44, 56, 44));
}

#[test]
fn a_new_light_keeps_its_shadow_until_the_rescan() {
    let mut significance = with_lights(Settings::default(), [lamp()]);
    significance.tick(&from(500.0), FRAME);
    significance.set(1, lamp());
    wait(&mut significance, &from(500.0), 0.9);
    assert_eq!((significance.reason(1), significance.counts().managed), (Some(Reason::Unmanaged), 1));
    assert!(significance.grant(1).has_shadow());
    wait(&mut significance, &from(500.0), 0.5);
    assert_eq!((significance.grant(1), significance.counts().managed), (Grant::NONE, 2));
}

#[test]
fn classification_is_spread_over_the_interval() {
    let mut significance = with_lights(uncut(Settings::default()), vec![lamp(); 1200]);
    significance.tick(&from(100.0), FRAME);
    for _ in 0..12 {
        significance.tick(&from(500.0), FRAME);
        assert!((99..=101).contains(&significance.counts().flips));
    }
    assert_eq!(significance.counts().off, 1200);
}

#[test]
fn only_movable_untagged_casters_are_managed() {
    let lights = [
        Light { mobility: Mobility::Stationary, ..lamp() },
        Light { mobility: Mobility::Static, ..lamp() },
        Light { always_shadow: true, ..lamp() },
        Light { cast_shadows: false, ..lamp() },
    ];
    let mut significance = with_lights(Settings::default(), lights);
    for (distance, rung) in [(5000.0, Rung::ReducedResolution), (1.0, Rung::Full)] {
        significance.tick(&from(distance), FRAME);
        let rungs: Vec<_> = grants(&significance, 4).iter().map(Grant::rung).collect();
        assert_eq!(rungs, [rung, rung, rung, Rung::Off]);
        assert_eq!(significance.counts().managed, 0);
    }
}

#[test]
fn disabling_is_the_same_as_never_having_run() {
    let disabled = Settings { enable: false, ..Settings::default() };
    let (mut never, mut once) = (with_lights(disabled, avenue(100)), with_lights(Settings::default(), avenue(100)));
    wait(&mut once, &from(0.0), 1.0);
    once.set_settings(disabled);
    once.tick(&from(0.0), FRAME);
    never.tick(&from(0.0), FRAME);
    assert_eq!(grants(&once, 100), grants(&never, 100));
    assert_eq!((once.counts().shadowed, once.counts().managed), (100, 0));
    assert!(once.grant(0).tile_size > once.grant(99).tile_size);
}

#[test]
fn it_idles_without_a_viewer_that_can_see() {
    let mut significance = with_lights(Settings::default(), [lamp()]);
    significance.tick(&from(10.0), FRAME);
    let far = from(900.0)[0];
    let blind = [
        Viewer { height: 0, ..far },
        Viewer { aspect: f32::NAN, ..far },
        Viewer { projection: Projection::Perspective { yfov: 0.0 }, ..far },
        Viewer::at([f64::NAN; 3]),
    ];
    assert_eq!(wait(&mut significance, &[], 2.0) + wait(&mut significance, &blind, 2.0), 0);
    assert!(significance.grant(0).has_shadow());
}

#[test]
fn a_reused_id_inherits_nothing() {
    let mut significance = with_lights(Settings::default(), [lamp()]);
    significance.tick(&from(10.0), FRAME);
    assert!(significance.remove(0).has_shadow());
    assert_eq!((significance.counts().texels, significance.reason(0)), (0, None));
    significance.set(0, lamp());
    assert_eq!(significance.tick(&from(10.0), FRAME)[0].before, Grant::NONE);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn jitter_inside_the_band_never_flips(start in 100.0..400.0, path in prop::collection::vec(182.0..222.0, 1..60)) {
        let mut significance = with_lights(Settings::default(), [lamp()]);
        significance.tick(&from(start), FRAME);
        let on = significance.grant(0).has_shadow();
        for distance in path {
            significance.tick(&from(distance), 0.2);
            prop_assert_eq!((significance.counts().flips, significance.grant(0).has_shadow()), (0, on));
        }
    }

    #[test]
    fn nonsense_never_panics(numbers in any::<[u32; 12]>(), special in any::<[u8; 12]>()) {
        let odd = [0.0, -1.0, f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX];
        let x: [f32; 12] = std::array::from_fn(|i| *odd.get(special[i] as usize % 12).unwrap_or(&f32::from_bits(numbers[i])));
        let settings = Settings {
            hysteresis: x[0], update_interval: x[1], fade_time: x[2], resolution: x[3], max_tile_size: numbers[4],
            capacity: Some(100_000), max_lights: Some(2), ..projected()
        };
        let light = Light { priority: x[5], ..Light::spot([x[6].into(), 0.0, 0.0], x[7], [x[8], 0.0, 0.0], x[9]) };
        let mut significance = with_lights(settings, [light, light, lamp(), light]);
        for dt in [FRAME, x[10], FRAME, 1.0] {
            significance.tick(&from(20.0), dt);
            prop_assert!(significance.counts().texels <= 100_000);
        }
        significance.settle(&from(x[11].into()));
    }
}
