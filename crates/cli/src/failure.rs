//! How a command ends when it cannot finish.

use std::fmt::Display;
use std::path::Path;
use std::process::ExitCode;

use lamplighter::scene::gltf::LoadError;
use lamplighter::settings::SettingsError;

use crate::terminal;

pub type Result<T> = std::result::Result<T, Failure>;

/// The reasons to stop early, one for each exit code.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// Bad arguments or settings.
    #[error("{0}")]
    Usage(String),
    /// A bad file or a failed device.
    #[error("{0}")]
    Run(String),
    /// Whoever read stdout has all that they want, as `head` does.
    #[error("the pipe was closed")]
    PipeClosed,
}

impl Failure {
    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::Run(format!("{}: {cause}", path.display()))
    }

    /// Tells the user, and gives the exit code.
    pub fn report(&self) -> ExitCode {
        let code = match self {
            Self::PipeClosed => return ExitCode::SUCCESS,
            Self::Run(_) => 1,
            Self::Usage(_) => 2,
        };
        terminal::tell(&format!("error: {self}"));
        ExitCode::from(code)
    }
}

impl From<SettingsError> for Failure {
    fn from(error: SettingsError) -> Self {
        Self::Usage(error.to_string())
    }
}

impl From<LoadError> for Failure {
    fn from(error: LoadError) -> Self {
        Self::Run(error.to_string())
    }
}

impl From<lamplighter::Error> for Failure {
    fn from(error: lamplighter::Error) -> Self {
        match error {
            lamplighter::Error::Settings(message) => Self::Usage(message),
            other => Self::Run(other.to_string()),
        }
    }
}
