//! Why a setting was refused.

use std::path::PathBuf;

/// Why a setting, a preset or a settings file was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SettingsError {
    /// No setting has this name.
    #[error("there is no setting {name:?}; the nearest is {nearest}")]
    UnknownKey {
        /// The name as it was given.
        name: String,
        /// The most similar name that exists.
        nearest: &'static str,
    },
    /// The value has the wrong type or is out of range.
    #[error("{key} cannot be {value:?}; it takes {accepts}")]
    BadValue {
        /// The setting's name.
        key: &'static str,
        /// The value as it was given.
        value: String,
        /// What it takes, in words.
        accepts: String,
    },
    /// No preset has this name.
    #[error("there is no preset {0:?}; the presets are {names}", names = super::presets::names())]
    UnknownPreset(String),
    /// The text is not TOML.
    #[error("line {line}, {text:?}: {message}")]
    Syntax {
        /// The line's number, from 1.
        line: usize,
        /// The start of that line.
        text: String,
        /// What is wrong there.
        message: String,
    },
    /// The file cannot be read.
    #[error(transparent)]
    Unreadable(#[from] std::io::Error),
    /// Any of the above, in a file.
    #[error("{}: {cause}", path.display())]
    InFile {
        /// The settings file.
        path: PathBuf,
        /// What is wrong with it.
        cause: Box<SettingsError>,
    },
}
