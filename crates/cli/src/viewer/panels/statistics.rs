//! Where the time goes: a graph of frames, CPU and GPU time by pass, and the counters.

use std::collections::VecDeque;

use egui::{Align2, CollapsingHeader, Color32, Grid, Rect, Sense, TextStyle, Ui, pos2, vec2};
use lamplighter::{Counters, Span};

use super::{Sights, settings};
use crate::table;
use crate::trace::{self, Frame};
use crate::viewer::action::Action;

/// Figures are means over this much of the past, so that they can be read.
const SMOOTHING_MS: f64 = 1000.0;
const GRAPHED_FRAMES: usize = 150;
const BAR: Color32 = Color32::from_rgb(232, 170, 70);
const GPU_BAR: Color32 = Color32::from_rgb(96, 160, 224);

pub fn show(ui: &mut Ui, sights: &Sights, actions: &mut Vec<Action>) {
    let Sights { renderer, history, .. } = sights;
    ui.weak(renderer.adapter_name());
    graph(ui, history);
    settings::row(ui, "debug_view", renderer.settings(), actions);
    settings::row(ui, "significance.draw_debug", renderer.settings(), actions);
    spans(ui, "GPU passes", GPU_BAR, history, |frame| &frame.statistics.passes);
    spans(ui, "Renderer's CPU", BAR, history, |frame| &frame.statistics.cpu);
    spans(ui, "Viewer's loop", BAR, history, |frame| &frame.steps);
    CollapsingHeader::new("Counters and memory").default_open(true).show(ui, |ui| {
        counters(ui, &renderer.statistics().counters);
    });
}

pub fn recent_frame_ms(history: &VecDeque<Frame>) -> f64 {
    recent(history).fold(0.0, |sum, frame| sum + frame.duration_ms) / recent(history).count().max(1) as f64
}

fn recent(history: &VecDeque<Frame>) -> impl Iterator<Item = &Frame> {
    let since_ms = history.back().map_or(0.0, |last| last.start_ms - SMOOTHING_MS);
    history.iter().rev().take_while(move |frame| frame.start_ms >= since_ms)
}

/// A bar for each frame, newest on the right, with the GPU's share in front.
fn graph(ui: &mut Ui, history: &VecDeque<Frame>) {
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), 72.0), Sense::hover());
    let area = response.rect;
    let frames = || history.iter().rev().take(GRAPHED_FRAMES);
    let worst_ms = frames().map(|frame| frame.duration_ms).fold(0.0, f64::max);
    // One stall would flatten every other bar, so it runs off the top instead.
    let scale_ms = worst_ms.min(2.0 * recent_frame_ms(history));
    let width = area.width() / GRAPHED_FRAMES as f32;
    painter.rect_filled(area, 2.0, ui.visuals().extreme_bg_color);
    for (age, frame) in frames().enumerate() {
        let right = area.right() - age as f32 * width;
        let gpu_ms = frame.statistics.passes.iter().map(|pass| pass.duration_ms).sum();
        for (ms, color) in [(frame.duration_ms, BAR), (gpu_ms, GPU_BAR)] {
            let top = area.bottom() - 0.75 * area.height() * (ms / scale_ms).min(1.0) as f32;
            painter.rect_filled(Rect::from_min_max(pos2(right - width, top), pos2(right, area.bottom())), 0.0, color);
        }
    }
    let caption = format!("frame {:.1} ms, worst {worst_ms:.1} ms", recent_frame_ms(history));
    let font = TextStyle::Monospace.resolve(ui.style());
    painter.text(area.left_top() + vec2(4.0, 2.0), Align2::LEFT_TOP, caption, font, ui.visuals().strong_text_color());
}

fn spans(ui: &mut Ui, title: &str, color: Color32, history: &VecDeque<Frame>, of: impl Fn(&Frame) -> &Vec<Span>) {
    let frames = recent(history).filter(|frame| !of(frame).is_empty()).count() as f64;
    let totals = trace::totals(recent(history).flat_map(&of));
    let sum_ms: f64 = totals.iter().map(|(_, total_ms)| total_ms).sum();
    if totals.is_empty() {
        ui.weak(format!("{title}: not timed"));
        return;
    }
    let header = CollapsingHeader::new(format!("{title}: {:.2} ms", sum_ms / frames)).id_salt(title);
    header.default_open(color == GPU_BAR).show(ui, |ui| {
        Grid::new(title).min_row_height(12.0).show(ui, |ui| {
            for (name, total_ms) in totals {
                ui.label(name);
                ui.monospace(format!("{:7.2}", total_ms / frames));
                let (room, _) = ui.allocate_exact_size(vec2(110.0, 8.0), Sense::hover());
                let share = (total_ms / sum_ms) as f32;
                ui.painter().rect_filled(room.with_max_x(room.left() + room.width() * share), 1.0, color);
                ui.end_row();
            }
        });
    });
}

fn counters(ui: &mut Ui, counters: &Counters) {
    Grid::new("counters").min_row_height(12.0).striped(true).show(ui, |ui| {
        for (name, value) in counters.named() {
            ui.label(name);
            ui.monospace(format!("{:>14}", table::count(value as f64)));
            ui.end_row();
        }
    });
}
