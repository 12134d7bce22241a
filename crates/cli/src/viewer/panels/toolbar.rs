//! The strip along the bottom: panels, camera, render scale and the timeline.

use std::collections::HashSet;

use egui::{ComboBox, DragValue, Slider, SliderClamping, Ui};

use super::{Panel, Sights, statistics};
use crate::arguments::SCALES;
use crate::viewer::action::Action;
use crate::viewer::stage::Stage;

pub fn show(ui: &mut Ui, sights: &Sights, open: &HashSet<Panel>, actions: &mut Vec<Action>) {
    ui.horizontal(|ui| {
        for panel in [Panel::Help, Panel::Statistics, Panel::Settings, Panel::Lights, Panel::Audit, Panel::Console] {
            if ui.selectable_label(open.contains(&panel), format!("{panel:?}")).clicked() {
                actions.push(Action::Toggle(panel));
            }
        }
        ui.separator();
        camera_choice(ui, sights.stage, actions);
        let mut scale = sights.scale;
        let widget = DragValue::new(&mut scale)
            .range(SCALES)
            .speed(0.005)
            .fixed_decimals(2)
            .prefix("scale ")
            .update_while_editing(false);
        if ui.add(widget).on_hover_text("Pixels drawn for each pixel of the window").changed() {
            actions.push(Action::SetScale(scale));
        }
        ui.monospace(format!("{:6.1} ms", statistics::recent_frame_ms(sights.history)));
        if sights.stage.scene.duration() > 0.0 {
            ui.separator();
            timeline(ui, sights.stage, actions);
        }
    });
}

fn camera_choice(ui: &mut Ui, stage: &Stage, actions: &mut Vec<Action>) {
    ComboBox::from_id_salt("camera").selected_text(stage.camera_name().unwrap_or("free camera")).show_ui(ui, |ui| {
        if ui.selectable_label(false, "frame everything").clicked() {
            actions.push(Action::FrameAll);
        }
        for (number, (_, name)) in stage.scene.cameras().enumerate() {
            if ui.selectable_label(stage.camera_number() == Some(number), name).clicked() {
                actions.push(Action::UseCameraNumber(number));
            }
        }
    });
}

fn timeline(ui: &mut Ui, stage: &Stage, actions: &mut Vec<Action>) {
    const ROOM_FOR_THE_NUMBER: f32 = 76.0;
    let verb = if stage.playback.is_playing() { "Pause" } else { "Play" };
    if ui.add_sized([48.0, 18.0], egui::Button::new(verb)).clicked() {
        actions.push(Action::TogglePlay);
    }
    let mut time = stage.scene.time();
    ui.spacing_mut().slider_width = (ui.available_width() - ROOM_FOR_THE_NUMBER).max(40.0);
    let slider = Slider::new(&mut time, 0.0..=stage.scene.duration()).clamping(SliderClamping::Edits);
    if ui.add(slider.fixed_decimals(2).suffix(" s")).changed() {
        actions.push(Action::Seek(time));
    }
}
