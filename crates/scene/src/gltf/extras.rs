//! Shadow flags, which authors put in `extras`.

use serde_json::Value;

use super::json::Label;
use super::notes::Notes;
use crate::{Mobility, ShadowTier};

const ALWAYS_SHADOW: &str = "LightSig_AlwaysShadow";
const KEYS: [&str; 4] = ["cast_shadows", "mobility", "shadow_tier", "tags"];
const SWITCHES: &[(&str, bool)] = &[("true", true), ("false", false), ("1", true), ("0", false)];
const MOBILITIES: &[(&str, Mobility)] =
    &[("movable", Mobility::Movable), ("stationary", Mobility::Stationary), ("static", Mobility::Static)];
const TIERS: &[(&str, ShadowTier)] =
    &[("detail", ShadowTier::Detail), ("medium", ShadowTier::Medium), ("landmark", ShadowTier::Landmark)];

/// What one element says; `None` where it says nothing.
#[derive(Clone, Copy, Default)]
pub struct Flags {
    pub cast_shadows: Option<bool>,
    pub mobility: Option<Mobility>,
    pub shadow_tier: Option<ShadowTier>,
    pub always_shadow: bool,
}

impl Flags {
    /// Reads an element's extras. Other programs keep their own data there, so unknown keys pass.
    pub fn read(extras: Option<&Value>, label: Label, notes: &Notes) -> Self {
        let mut flags = Self::default();
        for (key, value) in extras.and_then(Value::as_object).into_iter().flatten() {
            let entry = Entry { key, value, label, notes };
            match KEYS.into_iter().find(|known| folded(known) == folded(key)) {
                Some("cast_shadows") => flags.cast_shadows = entry.choice(SWITCHES),
                Some("mobility") => flags.mobility = entry.choice(MOBILITIES),
                Some("shadow_tier") => flags.shadow_tier = entry.choice(TIERS),
                Some(_) => flags.always_shadow = entry.has_always_shadow_tag(),
                None => KEYS[..3].iter().for_each(|known| entry.note_if_misspelt(key, known)),
            }
        }
        flags
    }

    /// These flags, with the gaps filled from others. Tags add up.
    pub fn or(self, others: Self) -> Self {
        Self {
            cast_shadows: self.cast_shadows.or(others.cast_shadows),
            mobility: self.mobility.or(others.mobility),
            shadow_tier: self.shadow_tier.or(others.shadow_tier),
            always_shadow: self.always_shadow || others.always_shadow,
        }
    }
}

struct Entry<'a> {
    key: &'a str,
    value: &'a Value,
    label: Label<'a>,
    notes: &'a Notes,
}

impl Entry<'_> {
    fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Option<T> {
        let text = match self.value {
            Value::String(text) => text.clone(),
            // Blender's new properties are floats, and this writes 1.0 as "1".
            other => other.as_f64().map_or_else(|| other.to_string(), |number| number.to_string()),
        };
        let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
        if found.is_none() {
            let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
            let message = format!("extras.{} is {}, which is ignored; use {}", self.key, self.value, names.join(", "));
            self.notes.about(self.label, message);
        }
        found.map(|&(_, choice)| choice)
    }

    fn has_always_shadow_tag(&self) -> bool {
        let items = self.value.as_array().map_or(std::slice::from_ref(self.value), Vec::as_slice);
        if !items.iter().all(Value::is_string) {
            self.notes.about(self.label, "extras.tags is neither a list of texts nor a text with commas");
        }
        let mut tags = items.iter().filter_map(Value::as_str).flat_map(|text| text.split([',', ';'])).map(str::trim);
        tags.any(|tag| {
            self.note_if_misspelt(tag, ALWAYS_SHADOW);
            folded(tag) == folded(ALWAYS_SHADOW)
        })
    }

    fn note_if_misspelt(&self, word: &str, known: &str) {
        let (typed, meant) = (folded(word), folded(known));
        if typed.len().abs_diff(meant.len()) <= 1 && strsim::osa_distance(&typed, &meant) == 1 {
            self.notes.about(self.label, format!("{word:?} in extras is ignored; did you mean {known}?"));
        }
    }
}

/// Only the letters and digits, in lower case, so that `castShadows` and `Cast Shadows` match `cast_shadows`.
fn folded(text: &str) -> String {
    text.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
