//! `bench`: its fields, its comparisons and its trace. No test depends on how long anything takes.

use lamplighter::scene::{LightKind, Mobility, demo};
use serde_json::Value;

use crate::studio::Studio;

const BENCH: &str = "bench yard.gltf --size 64x48 --frames 4 --warmup 2";

fn assert_is_summary(summary: &Value) {
    let [mean, median, p95, max] = ["mean", "median", "p95", "max"].map(|name| summary[name].as_f64().unwrap());
    assert!(0.0 <= median && median <= p95 && p95 <= max && mean <= max, "{summary}");
}

#[test]
fn the_json_has_every_promised_field() {
    let report = Studio::new().run_json(BENCH);
    assert!(!report["adapter"].as_str().unwrap().is_empty());
    assert!(report["ready_s"].as_f64().unwrap() > 0.0);
    let passes = report["passes"].as_object().unwrap().values();
    passes.chain([&report["frame_ms"], &report["cpu_ms"]]).for_each(assert_is_summary);
    let counters = "draw_calls draw_slots instances_drawn triangles local_shadow_triangles sun_shadow_triangles \
        shadow_views_drawn lights_visible lights_shadowed lights_managed lights_off significance_flips upload_bytes \
        gpu_memory_bytes gbuffer_bytes_per_pixel";
    for name in counters.split(' ') {
        assert!(report["counters"][name].is_number(), "{name}");
    }
    assert_eq!([&report["counters"]["instances_drawn"], &report["counters"]["lights_shadowed"]], [2.0, 1.0]);
}

#[test]
fn the_table_ends_by_naming_the_bottleneck() {
    let table = Studio::new().run(BENCH);
    for word in ["median", "p95", "worst", "main", "draw_calls"] {
        assert!(table.contains(word), "{word} is not in\n{table}");
    }
    assert!(table.lines().last().unwrap().contains("is the bottleneck"));
}

#[test]
fn the_saved_picture_is_the_last_frame() {
    let studio = Studio::new();
    studio.run(&format!("{BENCH} --preset direct --fps 4 -o all##.png"));
    studio.run(&format!("{BENCH} --preset direct --fps 4 -o last.png"));
    assert!(studio.read("last.png") == studio.read("all03.png"));
    assert!(studio.read("last.png") != studio.read("all02.png"));
}

#[test]
fn a_setting_against_itself_changes_nothing() {
    let report = Studio::new().run_json(&format!("{BENCH} --ab shadows.cache=true"));
    assert_eq!(report["a"]["counters"], report["b"]["counters"]);
    assert_eq!(report["picture"]["max"], 0);
    assert!(report["change"]["frame_ms"]["interval"].is_array());
}

#[test]
fn side_b_has_every_changed_setting() {
    let studio = Studio::new();
    let report =
        studio.run_json(&format!("{BENCH} --preset direct --ab shadows.enable=false --ab lod.enable=off -o s.png"));
    assert_eq!([&report["a"]["counters"]["lights_shadowed"], &report["b"]["counters"]["lights_shadowed"]], [1.0, 0.0]);
    assert_eq!(report["settings"].as_array().unwrap().len(), 2);
    assert!(report["picture"]["pixels"].as_f64().unwrap() > 0.0);
    assert!(studio.read("s.png") != studio.read("s.b.png"));
}

#[test]
fn the_trace_holds_each_frame_with_its_spans_inside() {
    let studio = Studio::new();
    studio.run(&format!("{BENCH} --trace trace.json"));
    let trace = studio.json("trace.json");
    let spans = trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == "X");
    let (frames, parts): (Vec<_>, Vec<_>) = spans.partition(|span| span["name"] == "frame");
    let start = |span: &Value| span["ts"].as_f64().unwrap();
    let end = |span: &Value| start(span) + span["dur"].as_f64().unwrap();
    assert_eq!(frames.len(), 4);
    assert!(parts.len() > 4 * 3, "the renderer's own spans are there");
    for part in parts.iter().filter(|part| part["tid"] == frames[0]["tid"]) {
        assert!(frames.iter().any(|frame| start(frame) <= start(part) && end(part) <= end(frame) + 1.0), "{part}");
    }
}

#[cfg(not(target_vendor = "apple"))]
#[test]
fn a_capture_with_no_debugger_is_refused() {
    Studio::new().refuses(&format!("{BENCH} --capture"), 2, &["renderdoccmd capture"]);
}

#[test]
fn the_reference_rule_switches_off_the_lights_that_an_independent_count_does() {
    let mut street = demo::street(1);
    street.set_time(0.0);
    let eye = street.camera(street.cameras().next().unwrap().0).unwrap().position;
    let lights = street.lights().map(|(_, light)| light);
    let local = lights.filter(|light| light.visible && light.kind != LightKind::Directional);
    let managed =
        local.filter(|light| light.cast_shadows && light.mobility == Mobility::Movable && !light.always_shadow);
    let coverages: Vec<f64> =
        managed.map(|light| f64::from(light.range.unwrap()) / light.position.distance(eye)).collect();
    // Every shadow starts on, so only the lower edge of the hysteresis band matters.
    let off = coverages.iter().filter(|&&coverage| coverage < 0.9 * 0.05).count();
    assert!(0 < off && off < coverages.len());

    let bench = "bench demo:street --size 64x36 --frames 1 --warmup 1 --preset direct --preset reference-rule";
    let counters = &Studio::new().run_json(bench)["counters"];
    assert_eq!([&counters["lights_managed"], &counters["lights_off"]], [coverages.len() as f64, off as f64]);
}
