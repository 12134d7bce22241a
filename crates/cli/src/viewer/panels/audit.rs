//! The audit's findings, with a way to fly to each.

use std::sync::{Arc, OnceLock};
use std::thread;

use egui::{CollapsingHeader, Ui};
use glam::DVec3;
use lamplighter::scene::audit::{Finding, Subject, audit};
use lamplighter::scene::{Bounds, Object, Scene};

use super::{Sights, lights};
use crate::viewer::action::Action;

/// How many subjects of each finding are listed.
const LISTED: usize = 20;

/// The audit runs in the background, from when the panel is first shown.
#[derive(Default)]
pub struct AuditPanel {
    findings: Option<Arc<OnceLock<Vec<Finding>>>>,
}

impl AuditPanel {
    pub fn show(&mut self, ui: &mut Ui, sights: &Sights, actions: &mut Vec<Action>) {
        match self.findings.get_or_insert_with(|| start(sights)).get().map(Vec::as_slice) {
            None => drop(ui.spinner()),
            Some([]) => drop(ui.label("No findings.")),
            Some(findings) => findings.iter().for_each(|finding| show(ui, finding, &sights.stage.scene, actions)),
        }
    }
}

fn start(sights: &Sights) -> Arc<OnceLock<Vec<Finding>>> {
    let findings = Arc::new(OnceLock::new());
    let (shared, scene) = (findings.clone(), sights.stage.scene.clone());
    let options = crate::audit::options(sights.renderer.settings());
    thread::spawn(move || shared.set(audit(&scene, &options)));
    findings
}

fn show(ui: &mut Ui, finding: &Finding, scene: &Scene, actions: &mut Vec<Action>) {
    let title = format!("{}: {} × {}", finding.severity, finding.subjects.len(), finding.kind.name());
    CollapsingHeader::new(title).show(ui, |ui| {
        ui.strong(&finding.summary);
        ui.label(format!("Cost: {}.\n{}", crate::audit::cost(finding), finding.remedy));
        for subject in finding.subjects.iter().take(LISTED) {
            ui.horizontal_wrapped(|ui| {
                let name = if subject.name.is_empty() { "unnamed" } else { &subject.name };
                actions.extend(ui.link(name).clicked().then(|| Action::FlyTo(surroundings(subject, scene))));
                ui.weak(&subject.detail);
            });
        }
        if finding.subjects.len() > LISTED {
            ui.weak("`lamplighter audit --json` lists the rest.");
        }
    });
}

/// Where the subject is now, since it may have moved since the audit.
fn surroundings(subject: &Subject, scene: &Scene) -> Bounds {
    let now = match subject.object {
        Object::Instance(id) => scene.instance(id).map(|instance| scene.world_bounds(instance)),
        Object::Light(id) => scene.light(id).map(lights::surroundings),
        _ => None,
    };
    now.unwrap_or_else(|| Bounds::from_points([DVec3::from(subject.position)]))
}
