//! The projected metric against geometry.

use std::f32::consts::PI;

use lamplighter_significance::Projection;

use crate::*;

fn coverage(light: Light, viewers: &[Viewer]) -> f32 {
    let mut significance = with_lights(projected(), [light]);
    significance.settle(viewers);
    significance.coverage(0).unwrap()
}

/// The metric, by casting a ray through each cell of a picture whose centre shows the origin.
fn traced(viewer: Viewer, yfov: f32, inside: impl Fn([f32; 3]) -> bool) -> f32 {
    const CELLS: i32 = 120;
    let half = (yfov / 2.0).tan();
    let across = |cell: i32| (2 * cell + 1 - CELLS) as f32 / CELLS as f32 * half;
    let distance = viewer.position[2] as f32;
    let hits = (0..CELLS * CELLS).filter(|cell| {
        let (x, y) = (across(cell % CELLS) * viewer.aspect, across(cell / CELLS));
        (-110..110).map(|step| distance + step as f32 / 10.0).any(|t| inside([x * t, y * t, distance - t]))
    });
    (hits.count() as f32).sqrt() / CELLS as f32
}

#[test]
fn it_matches_ray_casting() {
    let yfov = 0.15;
    let viewer = Viewer { projection: Projection::Perspective { yfov }, aspect: 1.3, ..from(200.0)[0] };
    let length = |p: [f32; 3]| p.iter().map(|x| x * x).sum::<f32>().sqrt();
    let sphere = coverage(lamp(), &[viewer]) / traced(viewer, yfov, |p| length(p) < 10.0);
    assert!((sphere - 1.0).abs() < 0.01, "{sphere}");

    for angle in [0.3, 0.7, 1.1] {
        for (axis, tolerance) in [([0.0, -1.0, 0.0], 0.02), ([0.0, 0.0, -1.0], 0.03), ([0.0, -0.8, 0.6], 0.1)] {
            let inside =
                |p: [f32; 3]| length(p) < 10.0 && p[1] * axis[1] + p[2] * axis[2] > length(p) * f32::cos(angle);
            let ratio = coverage(Light::spot([0.0; 3], 10.0, axis, angle), &[viewer]) / traced(viewer, yfov, inside);
            assert!((ratio - 1.0).abs() < tolerance, "{angle} along {axis:?}: {ratio}");
        }
    }
}

#[test]
fn zooming_in_brings_a_shadow_back_at_once() {
    let mut significance = with_lights(projected(), [lamp()]);
    significance.tick(&from(900.0), FRAME);
    assert_eq!(significance.grant(0), Grant::NONE);
    significance.tick(&[Viewer { projection: Projection::Perspective { yfov: 0.1 }, ..from(900.0)[0] }], FRAME);
    assert_eq!(significance.grant(0).strength, 1.0);
}

#[test]
fn an_orthographic_view_ignores_depth_and_discounts_what_is_beside_it() {
    let projection = Projection::Orthographic { half_height: 50.0 };
    let at = |position| coverage(lamp(), &[Viewer { projection, aspect: 1.0, ..Viewer::at(position) }]);
    let disc = (PI * 100.0).sqrt() / 100.0;
    for position in [[0.0, 0.0, 5.0], [0.0, 0.0, 5000.0], [55.0, 55.0, 100.0]] {
        assert!((at(position) - disc).abs() < 1e-5);
    }
    assert!(at([800.0, 0.0, 100.0]) < disc / 10.0);
}

#[test]
fn turning_changes_nothing() {
    let mut significance = with_lights(projected(), avenue(100));
    significance.tick(&from(0.0), FRAME);
    assert_eq!(wait(&mut significance, &[Viewer { forward: [0.0, 0.0, 1.0], ..from(0.0)[0] }], 1.0), 0);
}

#[test]
fn the_viewer_that_sees_a_light_best_decides() {
    assert_eq!(coverage(lamp(), &[from(900.0)[0], from(50.0)[0], from(300.0)[0]]), coverage(lamp(), &from(50.0)));
}

#[test]
fn far_from_the_origin_nothing_is_lost() {
    let far = coverage(Light::point([0.0, 0.0, 6.4e6], 0.1), &from(6.4e6 + 1.25));
    assert_eq!(far, coverage(Light::point([0.0; 3], 0.1), &from(1.25)));
}

#[test]
fn nearness_or_priority_saves_a_small_light() {
    let candle = Light::point([0.0; 3], 0.5);
    for (light, keep_within, on) in
        [(candle, 0.0, false), (candle, 25.0, true), (Light { priority: 3.0, ..candle }, 0.0, true)]
    {
        let mut significance = with_lights(Settings { keep_within, ..projected() }, [light]);
        significance.settle(&from(20.0));
        assert_eq!(significance.grant(0).has_shadow(), on);
    }
}
