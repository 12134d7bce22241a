//! The log, and a line for commands with completion and history.

use std::mem;

use egui::text::{CCursor, CCursorRange};
use egui::{Id, Key, Label, Modifiers, RichText, ScrollArea, TextEdit, TextStyle, Ui};

use super::Sights;
use crate::viewer::action::Action;
use crate::viewer::commands;

const LOG_HEIGHT: f32 = 180.0;

#[derive(Default)]
pub struct Console {
    pub wants_focus: bool,
    line: String,
    history: Vec<String>,
    /// How many lines back in the history the arrows have gone.
    recalled: usize,
}

impl Console {
    pub fn show(&mut self, ui: &mut Ui, sights: &Sights, actions: &mut Vec<Action>) {
        show_log(ui, sights);
        let id = Id::unique("command line");
        if mem::take(&mut self.wants_focus) {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let field = TextEdit::singleline(&mut self.line).id(id).font(TextStyle::Monospace).desired_width(f32::INFINITY);
        let response = ui.add(field.hint_text("KEY VALUE, or help").lock_focus(true).return_key(None));
        if response.has_focus() && self.read_keys(ui, sights, actions) {
            self.move_cursor_to_end(ui, id);
        }
        let options =
            if self.line.is_empty() { Vec::new() } else { commands::completions(&self.line, &sights.stage.scene) };
        ui.add(Label::new(RichText::new(options.join("   ")).monospace().weak()).truncate());
    }

    /// Returns whether the line was replaced.
    fn read_keys(&mut self, ui: &Ui, sights: &Sights, actions: &mut Vec<Action>) -> bool {
        let presses = |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
        let before = self.line.clone();
        if presses(Key::Tab) > 0 {
            self.line = commands::complete(&self.line, &sights.stage.scene);
        }
        // A slow frame may hold several presses.
        let (up, down) = (presses(Key::ArrowUp), presses(Key::ArrowDown));
        if up != down {
            self.recall((self.recalled + up).saturating_sub(down));
        }
        if presses(Key::Enter) > 0 && !self.line.trim().is_empty() {
            let line = mem::take(&mut self.line);
            actions.extend([Action::DismissError, Action::Say(format!("> {}", line.trim()))]);
            actions.push(commands::parse(&line, sights.renderer.settings()).unwrap_or_else(Action::Complain));
            self.history.retain(|earlier| *earlier != line);
            self.history.push(line);
            self.recalled = 0;
        }
        self.line != before
    }

    fn recall(&mut self, lines_back: usize) {
        self.recalled = lines_back.min(self.history.len());
        self.line = self.history.get(self.history.len() - self.recalled).cloned().unwrap_or_default();
    }

    fn move_cursor_to_end(&self, ui: &Ui, id: Id) {
        let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
        state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(self.line.chars().count()))));
        state.store(ui.ctx(), id);
    }
}

fn show_log(ui: &mut Ui, sights: &Sights) {
    let area = ScrollArea::vertical().min_scrolled_height(LOG_HEIGHT).max_height(LOG_HEIGHT);
    area.auto_shrink(false).stick_to_bottom(true).show(ui, |ui| {
        for line in sights.log.lines() {
            let color = if line.is_error { ui.visuals().error_fg_color } else { ui.visuals().text_color() };
            ui.label(RichText::new(&line.text).monospace().color(color));
        }
    });
}
