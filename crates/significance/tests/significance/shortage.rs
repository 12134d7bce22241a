//! The budget of lights and the atlas's capacity.

use lamplighter_significance::Reason;

use crate::*;

fn everything() -> Settings {
    Settings { min_screen_coverage: 0.0, ..uncut(projected()) }
}

fn settled(settings: Settings) -> Vec<Grant> {
    let mut significance = with_lights(settings, avenue(100));
    significance.settle(&from(20.0));
    grants(&significance, 100)
}

#[test]
fn the_budget_goes_to_the_most_significant_and_follows_the_viewer() {
    let mut significance = with_lights(Settings { max_lights: Some(10), ..everything() }, avenue(100));
    for (distance, lit) in [(20.0, 0..10), (-420.0, 90..100)] {
        wait(&mut significance, &from(distance), 1.0);
        assert!((0..100).all(|id| significance.grant(id).has_shadow() == lit.contains(&id)));
        assert_eq!(significance.reason(50), Some(Reason::OverBudget));
    }
}

#[test]
fn near_equals_do_not_trade_places() {
    let pair = [-50.0, 50.0].map(|z| Light::point([0.0, 0.0, z], 10.0));
    let mut significance = with_lights(Settings { max_lights: Some(1), ..everything() }, pair);
    significance.tick(&from(1.0), FRAME);
    for distance in [-3.0, 3.0, -3.0] {
        wait(&mut significance, &from(distance), 1.0);
        assert!(significance.grant(1).has_shadow() && !significance.grant(0).has_shadow());
    }
}

#[test]
fn a_short_atlas_shrinks_all_tiles_before_any_is_lost() {
    let plenty = settled(everything());
    let capacity = plenty.iter().map(Grant::texels).sum::<u64>() / 5;
    let short = settled(Settings { capacity: Some(capacity), ..everything() });
    assert!((capacity / 2..=capacity).contains(&short.iter().map(Grant::texels).sum()));
    assert!(short.is_sorted_by(|near, far| near.tile_size >= far.tile_size));
    assert!(short.iter().zip(plenty).all(|(short, plenty)| short.tile_size >= (plenty.tile_size / 4).max(16)));
}

#[test]
fn the_least_significant_go_when_the_smallest_tiles_do_not_fit() {
    let short = settled(Settings { capacity: Some(30 * 6 * 16 * 16), ..everything() });
    assert!(short[..30].iter().all(|grant| grant.tile_size == 16));
    assert_eq!(short[30..], [Grant::NONE; 70]);
}

#[test]
fn tiles_grow_back_when_the_shortage_ends() {
    let mut significance = with_lights(Settings { capacity: Some(2_000_000), ..everything() }, avenue(100));
    significance.tick(&from(15.0), FRAME);
    assert!(significance.grant(0).tile_size < 512);
    (1..100).for_each(|id| _ = significance.remove(id));
    wait(&mut significance, &from(15.0), 0.5);
    assert_eq!(significance.grant(0).tile_size, 512);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn ids_do_not_matter(mut lights in prop::collection::vec(any_light(), 1..30), settings in any_settings()) {
        // A mirror image ties with its original.
        let mirror = |light: &Light| Light { position: [-light.position[0], light.position[1], light.position[2]], ..*light };
        lights.extend(lights.iter().map(mirror).collect::<Vec<_>>());
        let (mut forwards, mut backwards) = (with_lights(settings, lights.clone()), with_lights(settings, lights.iter().copied().rev()));
        forwards.settle(&from(0.0));
        backwards.settle(&from(0.0));
        prop_assert!(grants(&forwards, lights.len()).iter().eq(grants(&backwards, lights.len()).iter().rev()));
    }

    #[test]
    fn a_trembling_viewer_causes_no_flicker(lights in prop::collection::vec(any_light(), 1..60), settings in any_settings(), place in any_place()) {
        let mut significance = with_lights(settings, lights);
        let mut tremble = |times| -> usize {
            let sides = [0.02, -0.02].into_iter().cycle().take(times);
            sides.map(|dx| wait(&mut significance, &[Viewer::at([place[0] + dx, place[1], place[2]])], 0.3)).sum()
        };
        tremble(6);
        prop_assert_eq!(tremble(6), 0);
    }

    #[test]
    fn changes_counts_and_limits_hold_through_any_edits(
        settings in any_settings(),
        steps in prop::collection::vec((0..24u32, prop::option::weighted(0.8, any_light()), any_place(), 0.0..0.3f32), 1..150),
    ) {
        let (mut significance, mut host) = (Significance::new(settings), [Grant::NONE; 24]);
        for (id, light, place, dt) in steps {
            match light {
                Some(light) => significance.set(id, light),
                None => prop_assert_eq!(significance.remove(id), std::mem::take(&mut host[id as usize])),
            }
            for change in significance.tick(&[Viewer::at(place)], dt) {
                prop_assert_ne!(change.before, change.after);
                prop_assert_eq!(std::mem::replace(&mut host[change.id as usize], change.after), change.before);
            }
            let counts = significance.counts();
            prop_assert_eq!(grants(&significance, 24), host);
            prop_assert_eq!(counts.texels, host.iter().map(Grant::texels).sum::<u64>());
            prop_assert_eq!(counts.shadowed as usize, host.iter().filter(|grant| grant.has_shadow()).count());
            prop_assert!(counts.texels <= settings.capacity.unwrap_or(u64::MAX));
            prop_assert!(counts.managed - counts.off <= settings.max_lights.unwrap_or(u32::MAX));
        }
    }
}
