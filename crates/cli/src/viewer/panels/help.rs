//! The list of controls.

use egui::{Grid, Ui};

use crate::viewer::controls::{GESTURES, SHORTCUTS};

pub fn show(ui: &mut Ui) {
    let gestures = GESTURES.iter().map(|(gesture, meaning)| (gesture.to_string(), meaning));
    let shortcuts = SHORTCUTS.iter().map(|(keys, _, meaning)| {
        let names: Vec<_> = keys.iter().map(|key| key.name()).collect();
        (names.join(", "), meaning)
    });
    Grid::new("controls").striped(true).show(ui, |ui| {
        for (input, meaning) in gestures.chain(shortcuts) {
            ui.strong(input);
            ui.label(*meaning);
            ui.end_row();
        }
    });
}
