//! The description of one setting, and the macro that derives descriptions and structs from a declaration.

use std::ops::RangeInclusive;

use super::{KEYS, Kind, Settings, SettingsError, Value};

/// One setting: its name, its help, what it accepts, and the way to its field.
#[derive(Debug)]
pub struct Key {
    /// The dotted name, such as `shadows.enable`.
    pub name: &'static str,
    /// The type of its value.
    pub kind: Kind,
    /// The limits of a number.
    pub range: Option<RangeInclusive<f32>>,
    pub(super) doc: &'static str,
    pub(super) read: fn(&Settings) -> Value,
    pub(super) parse_into: fn(&mut Settings, &str) -> Option<()>,
}

impl Key {
    /// The setting called `name`, in any letter case and with `-` or `_`. The error suggests the nearest name.
    pub fn find(name: &str) -> Result<&'static Key, SettingsError> {
        let wanted = name.trim().to_lowercase().replace('-', "_");
        KEYS.iter()
            .find(|key| key.name == wanted)
            .ok_or_else(|| SettingsError::UnknownKey { name: name.to_owned(), nearest: nearest_name(&wanted) })
    }

    /// What the setting does, in a sentence or two.
    pub fn help(&self) -> &'static str {
        self.doc.trim()
    }

    /// The values that it takes, in words.
    pub fn accepts(&self) -> String {
        let limits = self.range.as_ref().map(|range| format!(" from {} to {}", range.start(), range.end()));
        match self.kind {
            Kind::Switch => "true or false".to_owned(),
            Kind::Integer => format!("a whole number{}", limits.unwrap_or_default()),
            Kind::Number => format!("a number{}", limits.unwrap_or_default()),
            Kind::Choice(words) => format!("one of {}", words.join(", ")),
            Kind::Open { words, otherwise } => format!("{} or {otherwise}", words.join(", ")),
        }
    }

    /// Its value in `settings`.
    pub fn get(&self, settings: &Settings) -> Value {
        (self.read)(settings)
    }

    /// Sets it from text. On an error nothing changes.
    pub fn set(&self, settings: &mut Settings, text: &str) -> Result<(), SettingsError> {
        let mut changed = settings.clone();
        (self.parse_into)(&mut changed, text.trim())
            .filter(|()| self.is_in_range(&changed))
            .ok_or_else(|| self.refuse(text))?;
        *settings = changed;
        Ok(())
    }

    /// A value is valid if it would be accepted as text, so the limits are written only once.
    pub(super) fn validate(&self, settings: &Settings) -> Result<(), SettingsError> {
        self.set(&mut Settings::default(), &self.get(settings).to_string())
    }

    fn is_in_range(&self, settings: &Settings) -> bool {
        self.range.as_ref().zip(self.get(settings).as_number()).is_none_or(|(range, number)| range.contains(&number))
    }

    pub(super) fn refuse(&self, value: &str) -> SettingsError {
        SettingsError::BadValue { key: self.name, value: value.to_owned(), accepts: self.accepts() }
    }
}

/// The name most like `wanted`, which may be misspelt or be only one part of a dotted name.
fn nearest_name(wanted: &str) -> &'static str {
    let likeness = |name: &str| {
        let part = name.split('.').map(|part| strsim::jaro_winkler(part, wanted)).fold(0.0, f64::max);
        strsim::normalized_damerau_levenshtein(name, wanted).max(if wanted.contains('.') { 0.0 } else { 0.9 * part })
    };
    let names = KEYS.iter().map(|key| key.name);
    names.min_by(|a, b| likeness(b).total_cmp(&likeness(a))).unwrap_or_default()
}

/// Turns lines of `name: Type = default, in range;` into `Settings`, a struct for each group, and `KEYS`.
macro_rules! declare_settings {
    (
        $( $(#[doc = $doc:literal])+ $name:ident: $type:ty = $default:expr $(, in $range:expr)?; )*
        groups:
        $(
            $(#[doc = $group_doc:literal])+ $group:ident: $Group:ident {
                $( $(#[doc = $f_doc:literal])+ $f_name:ident: $f_type:ty = $f_default:expr $(, in $f_range:expr)?; )*
            }
        )*
    ) => {
        /// Everything that can be set. Fill it in code, or by key with [`Settings::set`].
        #[derive(Clone, Debug, PartialEq)]
        pub struct Settings {
            $( $(#[doc = $doc])+ pub $name: $type, )*
            $( $(#[doc = $group_doc])+ pub $group: $Group, )*
        }

        $(
            $(#[doc = $group_doc])+
            #[derive(Clone, Copy, Debug, PartialEq)]
            pub struct $Group {
                $( $(#[doc = $f_doc])+ pub $f_name: $f_type, )*
            }
        )*

        impl Default for Settings {
            fn default() -> Self {
                Self { $( $name: $default, )* $( $group: $Group { $( $f_name: $f_default, )* }, )* }
            }
        }

        /// The description of every setting, in the order of the reference page.
        pub static KEYS: &[Key] = &[
            $( key::describe!([$name] $type, [$($doc)+] $($range)?), )*
            $($( key::describe!([$group $f_name] $f_type, [$($f_doc)+] $($f_range)?), )*)*
        ];
    };
}

macro_rules! describe {
    ([$first:ident $($second:ident)?] $type:ty, [$($doc:literal)+] $($range:expr)?) => {
        Key {
            name: concat!(stringify!($first) $(, ".", stringify!($second))?),
            kind: <$type as value::Field>::KIND,
            range: key::describe!(@range $($range)?),
            doc: concat!($($doc),+),
            read: |settings| value::Field::to_value(&settings.$first$(.$second)?),
            parse_into: |settings, text| value::Field::parse(text).map(|parsed| settings.$first$(.$second)? = parsed),
        }
    };
    (@range) => { None };
    (@range $range:expr) => { Some(*$range.start() as f32..=*$range.end() as f32) };
}

pub(super) use {declare_settings, describe};
