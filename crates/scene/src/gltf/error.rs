//! Why a file was refused.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use crate::SceneError;

pub(super) type Result<T> = std::result::Result<T, LoadError>;

/// The kinds of [`LoadError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LoadErrorKind {
    /// A file does not exist, or is named by a URL.
    Missing,
    /// A file exists, but cannot be read.
    Unreadable,
    /// A file lies outside the folders that may be read.
    Forbidden,
    /// The content is damaged, or breaks glTF's rules.
    Invalid,
    /// It needs a version or extension that is not supported.
    Unsupported,
    /// It exceeds one of the [limits](super::limits).
    TooLarge,
}

/// Why a file was refused. It displays as the file, the element and the cause, with the fix on a second line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadError {
    /// What sort of fault it is.
    pub kind: LoadErrorKind,
    /// The `.gltf` or `.glb`; empty if it was loaded from memory.
    pub file: PathBuf,
    /// The way to the element at fault, such as `meshes[2] "door": accessors[7]`; empty for the file as a whole.
    pub element: String,
    /// What is wrong.
    pub cause: String,
    /// What the user can do about it.
    pub fix: &'static str,
}

impl LoadError {
    pub(super) fn new(kind: LoadErrorKind, cause: impl Display, fix: &'static str) -> Self {
        Self { kind, file: PathBuf::new(), element: String::new(), cause: cause.to_string(), fix }
    }

    pub(super) fn invalid(cause: impl Display) -> Self {
        Self::new(
            LoadErrorKind::Invalid,
            cause,
            "copy or export the file again; the Khronos glTF Validator lists faults",
        )
    }

    pub(super) fn too_large(cause: impl Display) -> Self {
        Self::new(LoadErrorKind::TooLarge, cause, "export it again if it is damaged, or else make it smaller")
    }

    pub(super) fn in_file(self, file: &Path) -> Self {
        Self { file: file.into(), ..self }
    }

    /// Puts an element in front of those that are named already.
    pub(super) fn at(self, outer: impl Display) -> Self {
        let separator = if self.element.is_empty() { "" } else { ": " };
        Self { element: format!("{outer}{separator}{}", self.element), ..self }
    }
}

impl Display for LoadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for place in [&*self.file.to_string_lossy(), &self.element].into_iter().filter(|place| !place.is_empty()) {
            write!(formatter, "{}: ", printable(place))?;
        }
        write!(formatter, "{}\n  fix: {}", printable(&self.cause), self.fix)
    }
}

impl std::error::Error for LoadError {}

impl From<SceneError> for LoadError {
    fn from(error: SceneError) -> Self {
        Self::invalid(error)
    }
}

/// Says where an error arose.
pub(super) trait Context<T> {
    fn at(self, element: impl Display) -> Result<T>;
}

impl<T, E: Into<LoadError>> Context<T> for std::result::Result<T, E> {
    fn at(self, element: impl Display) -> Result<T> {
        self.map_err(|error| error.into().at(element))
    }
}

/// Returns [`LoadError::invalid`] with the message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::gltf::LoadError::invalid(format_args!($($message)+)));
        }
    };
}
pub(super) use ensure;

/// Text from a file as one line of a message: control codes are escaped, and a very long middle is left out.
pub(super) fn printable(text: &str) -> String {
    const KEPT_AT_EACH_END: usize = 300;
    let omitted = KEPT_AT_EACH_END..text.chars().count().saturating_sub(KEPT_AT_EACH_END);
    let mut line = String::new();
    for (index, character) in text.chars().enumerate() {
        match character {
            _ if omitted.contains(&index) => line.extend((index == omitted.start).then_some('…')),
            _ if character.is_control() => line.extend(character.escape_debug()),
            _ => line.push(character),
        }
    }
    line
}
