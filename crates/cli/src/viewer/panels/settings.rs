//! A widget for every setting, made from its declaration.

use std::ops::RangeInclusive;

use egui::{ComboBox, DragValue, Grid, RichText, TextEdit, Ui};
use lamplighter::Settings;
use lamplighter::settings::{KEYS, Key, Kind, PRESETS, Value};

use crate::viewer::action::Action;
use crate::viewer::commands;

#[derive(Default)]
pub struct SettingsPanel {
    filter: String,
}

impl SettingsPanel {
    pub fn show(&mut self, ui: &mut Ui, settings: &Settings, actions: &mut Vec<Action>) {
        ui.horizontal(|ui| {
            ui.add(TextEdit::singleline(&mut self.filter).hint_text("Search").desired_width(140.0));
            ui.menu_button("Preset", |ui| {
                let clicked =
                    PRESETS.iter().filter(|preset| ui.button(preset.name).on_hover_text(preset.help).clicked());
                actions.extend(clicked.map(|preset| Action::ApplyPreset(preset.name.to_owned())));
            });
            actions.extend(ui.button("Reset").clicked().then_some(Action::ResetSettings));
            actions.extend(ui.button("Save").clicked().then_some(Action::SaveSettings(None)));
        });
        let (filter, defaults) = (self.filter.trim().to_lowercase(), Settings::default());
        let keys = KEYS.iter().filter(|key| key.name.contains(&filter) || key.help().to_lowercase().contains(&filter));
        Grid::new("settings").striped(true).show(ui, |ui| {
            for key in keys {
                let name = RichText::new(key.name);
                let name = if key.get(settings) == key.get(&defaults) { name } else { name.strong() };
                ui.label(name).on_hover_ui(|ui| drop(ui.label(commands::describe(key, settings))));
                actions.extend(edit(ui, key, settings));
                ui.end_row();
            }
        });
    }
}

/// One setting with its name, for another panel.
pub fn row(ui: &mut Ui, name: &str, settings: &Settings, actions: &mut Vec<Action>) {
    let key = Key::find(name).expect("panels name declared settings");
    ui.horizontal(|ui| {
        ui.label(key.name).on_hover_text(key.help());
        actions.extend(edit(ui, key, settings));
    });
}

fn edit(ui: &mut Ui, key: &Key, settings: &Settings) -> Option<Action> {
    let value = key.get(settings);
    let text = match key.kind {
        Kind::Switch => {
            let mut is_on = value == Value::Switch(true);
            ui.checkbox(&mut is_on, "").changed().then(|| is_on.to_string())
        }
        Kind::Integer => number(ui, value.as_number()? as u32, key.range.clone()),
        Kind::Number => number(ui, value.as_number()?, key.range.clone()),
        Kind::Choice(words) => choice(ui, key.name, &value.to_string(), words),
        Kind::Open { .. } => free_text(ui, key.name, value.to_string()),
    };
    text.map(|text| commands::set(key, text))
}

/// Dragging changes a value in proportion to itself, since ranges span many powers of ten.
fn number<T: egui::emath::Numeric + ToString>(
    ui: &mut Ui,
    mut value: T,
    range: Option<RangeInclusive<f32>>,
) -> Option<String> {
    let least_step = if T::INTEGRAL { 0.05 } else { 1e-4 };
    let speed = (value.to_f64().abs() * 0.01).max(least_step);
    let widget = DragValue::new(&mut value).speed(speed).range(range.unwrap_or(f32::MIN..=f32::MAX));
    ui.add(widget.update_while_editing(false)).changed().then(|| value.to_string())
}

fn choice(ui: &mut Ui, name: &str, current: &str, words: &[&str]) -> Option<String> {
    let mut chosen = current;
    ComboBox::from_id_salt(name).selected_text(current).show_ui(ui, |ui| {
        words.iter().for_each(|word| drop(ui.selectable_value(&mut chosen, word, *word)));
    });
    (chosen != current).then(|| chosen.to_owned())
}

/// Half a path or half a number is no value, so the text counts only once the field is left.
fn free_text(ui: &mut Ui, name: &str, current: String) -> Option<String> {
    let id = ui.scope_id().with(name);
    let mut draft = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| current.clone());
    let response = ui.add_sized([100.0, 18.0], TextEdit::singleline(&mut draft));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, draft.clone()));
    }
    (response.lost_focus() && draft != current).then_some(draft)
}
