//! Settings' values apart from their Rust types, and the conversions between the two.

use std::fmt;

/// The type of a setting, as a panel or a console needs to know it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// On or off.
    Switch,
    /// A whole number.
    Integer,
    /// A finite number.
    Number,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// One of some words, or something else.
    Open {
        /// The words with a meaning of their own.
        words: &'static [&'static str],
        /// What else is accepted, in words.
        otherwise: &'static str,
    },
}

impl Kind {
    /// The values that can be listed, for completion.
    pub fn words(self) -> &'static [&'static str] {
        match self {
            Self::Switch => &["true", "false"],
            Self::Integer | Self::Number => &[],
            Self::Choice(words) | Self::Open { words, .. } => words,
        }
    }
}

/// The value of a setting. It displays as the text that [`Settings::set`](super::Settings::set) reads.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub enum Value {
    /// On or off.
    Switch(bool),
    /// A whole number.
    Integer(u32),
    /// A number.
    Number(f32),
    /// A choice or a path.
    Text(String),
}

impl Value {
    /// The value, if it is a number of either kind.
    pub fn as_number(&self) -> Option<f32> {
        match *self {
            Self::Integer(integer) => Some(integer as f32),
            Self::Number(number) => Some(number),
            Self::Switch(_) | Self::Text(_) => None,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Switch(switch) => switch.fmt(formatter),
            Self::Integer(integer) => integer.fmt(formatter),
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
        }
    }
}

/// A Rust type that a setting can have.
pub(super) trait Field: Sized {
    const KIND: Kind;
    fn parse(text: &str) -> Option<Self>;
    fn to_value(&self) -> Value;
}

impl Field for bool {
    const KIND: Kind = Kind::Switch;

    fn parse(text: &str) -> Option<Self> {
        match text.to_lowercase().as_str() {
            "true" | "on" | "yes" | "1" => Some(true),
            "false" | "off" | "no" | "0" => Some(false),
            _ => None,
        }
    }

    fn to_value(&self) -> Value {
        Value::Switch(*self)
    }
}

impl Field for u32 {
    const KIND: Kind = Kind::Integer;

    fn parse(text: &str) -> Option<Self> {
        text.parse().ok()
    }

    fn to_value(&self) -> Value {
        Value::Integer(*self)
    }
}

impl Field for f32 {
    const KIND: Kind = Kind::Number;

    fn parse(text: &str) -> Option<Self> {
        text.parse().ok().filter(|number: &f32| number.is_finite())
    }

    fn to_value(&self) -> Value {
        Value::Number(*self)
    }
}
