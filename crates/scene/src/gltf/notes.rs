//! What the user should know about a file that did load.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::Document;
use super::error::printable;
use super::json::Label;
use crate::Scene;

const MOST_LINES: usize = 40;

/// The elements that one message is about.
struct Subjects {
    /// The index and label of the first.
    first: Option<(usize, String)>,
    count: usize,
}

/// Messages, each once. Their order does not depend on which thread came first.
#[derive(Default)]
pub(super) struct Notes(Mutex<BTreeMap<String, Subjects>>);

impl Notes {
    /// Notes something about the file as a whole.
    pub fn add(&self, message: impl Into<String>) {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(message.into(), Subjects { first: None, count: 0 });
    }

    /// Notes something about an element.
    pub fn about(&self, element: Label, message: impl Into<String>) {
        let mut notes = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let subjects = notes.entry(message.into()).or_insert(Subjects { first: None, count: 0 });
        subjects.count += 1;
        if subjects.first.as_ref().is_none_or(|&(first, _)| element.index < first) {
            subjects.first = Some((element.index, element.to_string()));
        }
    }

    pub fn into_lines(self) -> Vec<String> {
        let notes = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        let line = |(message, subjects): (&String, &Subjects)| match (&subjects.first, subjects.count) {
            (None, _) => printable(message),
            (Some((_, first)), 1) => printable(&format!("{first}: {message}")),
            (Some((_, first)), count) => printable(&format!("{first} and {} more: {message}", count - 1)),
        };
        let rest = (notes.len() > MOST_LINES).then(|| format!("and {} more notes", notes.len() - MOST_LINES));
        notes.iter().take(MOST_LINES).map(line).chain(rest).collect()
    }
}

/// Explains a scene that will come out empty, unlit, or with its signs dark.
pub(super) fn note_what_is_missing(document: &Document, scene: &Scene) {
    if scene.instances().len() == 0 {
        document.notes.add("the scene has no triangles to draw");
    }
    if !document.json.asset.generator.as_deref().unwrap_or_default().contains("Blender") {
        return;
    }
    if scene.lights().len() == 0 {
        document.notes.add(
            "this Blender export has no lights. If the .blend has some, tick Punctual Lights, Cameras and Custom \
             Properties under Include in the glTF exporter; area lights are never exported, so make them spots",
        );
    } else if scene.materials().any(|(_, material)| material.emission.max_element() > 0.0) {
        document.notes.add("Blender scales lights by 683 but not emission, which looks dark without --preset blender");
    }
}
