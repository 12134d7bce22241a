//! What is drawn over the picture. A panel reads [`Sights`] and pushes actions; it changes nothing else.

mod audit;
mod console;
mod help;
mod lights;
mod notices;
mod settings;
mod statistics;
mod toolbar;

use std::collections::{HashSet, VecDeque};
use std::path::Path;

use egui::{Align2, Ui};
use lamplighter::Renderer;
use lamplighter::scene::LightId;

use super::action::Action;
use super::log::Log;
use super::stage::Stage;
use crate::trace;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Panel {
    Help,
    Statistics,
    Settings,
    Lights,
    Audit,
    Console,
    Toolbar,
}

/// What panels may look at.
pub struct Sights<'a> {
    pub stage: &'a Stage,
    pub renderer: &'a Renderer,
    pub history: &'a VecDeque<trace::Frame>,
    pub log: &'a Log,
    pub loading: Option<(&'a Path, f32)>,
    pub scale: f32,
}

pub struct Panels {
    open: HashSet<Panel>,
    console: console::Console,
    settings: settings::SettingsPanel,
    audit: audit::AuditPanel,
    selected_light: Option<LightId>,
}

impl Default for Panels {
    fn default() -> Self {
        Self {
            open: HashSet::from([Panel::Toolbar]),
            console: console::Console::default(),
            settings: settings::SettingsPanel::default(),
            audit: audit::AuditPanel::default(),
            selected_light: None,
        }
    }
}

impl Panels {
    pub fn is_open(&self, panel: Panel) -> bool {
        self.open.contains(&panel)
    }

    /// Whether letters are text for a field, rather than shortcuts.
    pub fn wants_keys(&self, ui: &Ui) -> bool {
        ui.ctx().egui_wants_keyboard_input() || (self.is_open(Panel::Console) && self.console.wants_focus)
    }

    pub fn toggle(&mut self, panel: Panel) {
        if !self.open.remove(&panel) {
            self.open.insert(panel);
            self.console.wants_focus |= panel == Panel::Console;
        }
    }

    /// Drops what was known about a scene that has been replaced.
    pub fn forget_scene(&mut self) {
        (self.audit, self.selected_light) = Default::default();
    }

    pub fn pick_light(&mut self, stage: &Stage, place: glam::Vec2, aspect: f32) {
        self.selected_light = lights::pick(stage, place, aspect);
        self.open.extend(self.selected_light.map(|_| Panel::Lights));
    }

    pub fn show(&mut self, ui: &mut Ui, sights: &Sights, actions: &mut Vec<Action>) {
        if self.is_open(Panel::Lights) {
            lights::mark(ui, sights, self.selected_light);
        }
        if self.is_open(Panel::Toolbar) {
            egui::Panel::bottom("toolbar").show(ui, |ui| toolbar::show(ui, sights, &self.open, actions));
        }
        if self.is_open(Panel::Console) {
            egui::Panel::top("console").show(ui, |ui| self.console.show(ui, sights, actions));
        }
        for (panel, corner) in [
            (Panel::Statistics, Align2::LEFT_TOP),
            (Panel::Settings, Align2::RIGHT_TOP),
            (Panel::Lights, Align2::CENTER_TOP),
            (Panel::Audit, Align2::CENTER_BOTTOM),
            (Panel::Help, Align2::CENTER_CENTER),
        ] {
            if self.is_open(panel) {
                self.show_window(ui, panel, corner, sights, actions);
            }
        }
        notices::show(ui, sights, self.is_open(Panel::Console), actions);
    }

    fn show_window(&mut self, ui: &Ui, panel: Panel, corner: Align2, sights: &Sights, actions: &mut Vec<Action>) {
        let room = ui.available_rect_before_wrap().shrink(8.0);
        let mut stays_open = true;
        let window = egui::Window::new(format!("{panel:?}")).open(&mut stays_open).collapsible(false);
        window.pivot(corner).default_pos(corner.pos_in_rect(&room)).default_size([340.0, room.height()]).show(
            ui.ctx(),
            |ui| {
                egui::ScrollArea::vertical().max_height((room.height() - 56.0).max(64.0)).show(ui, |ui| match panel {
                    Panel::Help => help::show(ui),
                    Panel::Statistics => statistics::show(ui, sights, actions),
                    Panel::Settings => self.settings.show(ui, sights.renderer.settings(), actions),
                    Panel::Lights => lights::show(ui, sights, self.selected_light, actions),
                    Panel::Audit => self.audit.show(ui, sights, actions),
                    Panel::Console | Panel::Toolbar => {}
                })
            },
        );
        if !stays_open {
            actions.push(Action::Toggle(panel));
        }
    }
}
