//! What comes and goes by itself: the progress of a load, recent notes and the standing error.

use egui::{Align2, Area, Frame, Id, Order, ProgressBar, Ui};

use super::Sights;
use crate::viewer::action::Action;

const MAX_NOTES: usize = 4;

/// An open console shows the log itself, so then only progress is shown here.
pub fn show(ui: &Ui, sights: &Sights, console_is_open: bool, actions: &mut Vec<Action>) {
    if let Some((path, done)) = sights.loading {
        card(ui, "loading", Align2::CENTER_CENTER, |ui| {
            ui.label(format!("Loading {}", path.display()));
            ui.add(ProgressBar::new(done).desired_width(280.0).animate(true));
        });
    }
    let news: Vec<_> = sights.log.news().take(MAX_NOTES).collect();
    let error = sights.log.standing_error();
    if console_is_open || (news.is_empty() && error.is_none()) {
        return;
    }
    card(ui, "news", Align2::LEFT_BOTTOM, |ui| {
        news.into_iter().rev().for_each(|note| drop(ui.label(note)));
        if let Some(error) = error {
            ui.colored_label(ui.visuals().error_fg_color, error);
            actions.extend(ui.button("Dismiss").clicked().then_some(Action::DismissError));
        }
    });
}

fn card(ui: &Ui, name: &str, corner: Align2, contents: impl FnOnce(&mut Ui)) {
    let room = ui.available_rect_before_wrap().shrink(8.0);
    let area = Area::new(Id::unique(name)).order(Order::Foreground).pivot(corner).fixed_pos(corner.pos_in_rect(&room));
    area.show(ui.ctx(), |ui| {
        ui.set_max_width(room.width().clamp(120.0, 640.0));
        Frame::popup(ui.style()).show(ui, contents)
    });
}
