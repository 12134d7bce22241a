//! Marks the lights in the picture, and explains the shadow of the one that was clicked.

use egui::{Color32, Grid, Stroke, Ui, vec2};
use glam::{DVec3, Vec2};
use lamplighter::scene::{Bounds, Light, LightId, LightKind};
use lamplighter::significance::Rung;

use super::{Sights, settings};
use crate::viewer::action::Action;
use crate::viewer::navigation::project;
use crate::viewer::stage::Stage;

/// How far from a light a click may land, in half heights of the picture.
const PICK_RADIUS: f32 = 0.05;

const RUNGS: [(Rung, &str, Color32); 5] = [
    (Rung::Full, "full", Color32::from_rgb(80, 220, 100)),
    (Rung::ReducedResolution, "reduced resolution", Color32::from_rgb(80, 190, 250)),
    (Rung::ReducedRate, "reduced rate", Color32::from_rgb(250, 220, 70)),
    (Rung::Fading, "fading", Color32::from_rgb(250, 140, 50)),
    (Rung::Off, "off", Color32::from_rgb(240, 70, 70)),
];

/// The light that appears nearest to `place`, if any is near.
pub fn pick(stage: &Stage, place: Vec2, aspect: f32) -> Option<LightId> {
    let misses = in_picture(stage, aspect).map(|(id, at)| (id, ((at - place) * Vec2::new(aspect, 1.0)).length()));
    misses.filter(|&(_, miss)| miss <= PICK_RADIUS).min_by(|(_, a), (_, b)| a.total_cmp(b)).map(|(id, _)| id)
}

/// A dot on each light, in the colour of its rung and larger with its tile.
pub fn mark(ui: &Ui, sights: &Sights, selected: Option<LightId>) {
    let picture = ui.max_rect();
    for (id, place) in in_picture(sights.stage, picture.aspect_ratio()) {
        let centre = picture.center() + vec2(place.x, -place.y) * picture.size() / 2.0;
        let Some(report) = sights.renderer.light_report(id) else { continue };
        let radius = 1.5 + (report.tile_size as f32).sqrt() / 8.0;
        ui.painter().circle_filled(centre, radius, look_of(report.rung).1);
        if selected == Some(id) {
            ui.painter().circle_stroke(centre, radius + 5.0, Stroke::new(2.0, Color32::WHITE));
        }
    }
}

pub fn show(ui: &mut Ui, sights: &Sights, selected: Option<LightId>, actions: &mut Vec<Action>) {
    let counters = &sights.renderer.statistics().counters;
    ui.label(format!(
        "{} lights reach the picture, {} with a shadow. Of {} managed, {} are off.",
        counters.lights_visible, counters.lights_shadowed, counters.lights_managed, counters.lights_off
    ));
    ui.horizontal_wrapped(|ui| RUNGS.iter().for_each(|(_, name, color)| drop(ui.colored_label(*color, *name))));
    settings::row(ui, "significance.draw_debug", sights.renderer.settings(), actions);
    ui.separator();
    let Some((id, light)) = selected.and_then(|id| Some((id, sights.stage.scene.light(id)?))) else {
        ui.weak("Click a light's dot.");
        return;
    };
    ui.horizontal(|ui| {
        ui.strong(sights.stage.scene.light_name(id));
        actions.extend(ui.button("Fly to it").clicked().then(|| Action::FlyTo(surroundings(light))));
    });
    Grid::new("light").num_columns(2).striped(true).show(ui, |ui| {
        for (name, value) in facts(sights, id, light) {
            ui.label(name);
            ui.add(egui::Label::new(value).wrap());
            ui.end_row();
        }
    });
}

/// A box round a light that shows it with what it stands on.
pub fn surroundings(light: &Light) -> Bounds {
    let half = DVec3::splat(light.range.map_or(2.0, |range| f64::from(range / 4.0).min(4.0)));
    Bounds { min: light.position - half, max: light.position + half }
}

fn facts(sights: &Sights, id: LightId, light: &Light) -> Vec<(&'static str, String)> {
    let settings = sights.renderer.settings();
    let kind = if light.kind == LightKind::Point { "point" } else { "spot" };
    let range = light.range.map_or("no range".to_owned(), |range| format!("range {range:.1} m"));
    let mut facts = vec![
        ("Light", format!("{kind}, {:.0} cd, {range}", light.intensity)),
        ("Mobility", format!("{:?}", light.mobility).to_lowercase()),
        ("Distance", format!("{:.1} m", light.position.distance(sights.stage.camera().position))),
    ];
    if let Some(report) = sights.renderer.light_report(id) {
        let places: Vec<_> = report.tiles.iter().map(|[x, y]| format!("({x}, {y})")).collect();
        let tiles = format!("{0} × {0} at {1}", report.tile_size, places.join(" "));
        facts.extend([
            (
                "Coverage",
                format!("{:.4}; the threshold is {}", report.coverage, settings.significance.min_screen_coverage),
            ),
            ("Rung", look_of(report.rung).0.to_owned()),
            ("Tiles", if places.is_empty() { "none".to_owned() } else { tiles }),
            ("Why", report.reason.to_owned()),
        ]);
    }
    facts
}

fn look_of(rung: Rung) -> (&'static str, Color32) {
    let (_, name, color) = RUNGS.into_iter().find(|(listed, ..)| *listed == rung).expect("every rung is listed");
    (name, color)
}

fn in_picture(stage: &Stage, aspect: f32) -> impl Iterator<Item = (LightId, Vec2)> {
    let camera = stage.camera();
    let local = stage.scene.lights().filter(|(_, light)| light.visible && light.kind != LightKind::Directional);
    local.filter_map(move |(id, light)| Some((id, project(&camera, aspect, light.position)?)))
}
