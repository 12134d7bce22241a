//! Reading what URIs name, from the permitted folders only.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use percent_encoding::percent_decode_str;

use super::error::{LoadError, LoadErrorKind, Result};
use super::limits::FILE_BYTES;

const EMBED: &str = "put the file there, or export as .glb with everything embedded";

/// The folders that a scene may read, and the files that it has read.
pub struct Files {
    /// What URIs are relative to.
    base: Option<PathBuf>,
    /// Canonical, so that neither `..` nor a link leads out of them.
    permitted: Vec<PathBuf>,
    read: Mutex<BTreeSet<PathBuf>>,
}

/// The bytes that a URI names.
pub struct Resource {
    pub bytes: Vec<u8>,
    /// Whether they add to the size of the input, as a file does when it is first read.
    pub is_new: bool,
}

impl Files {
    /// For a scene in a file: its folder, and `root`.
    pub fn beside(scene: &Path, root: Option<&Path>) -> Result<Self> {
        let base = scene.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut files = Self::within(root)?;
        files.base = Some(base.into());
        files.permitted.push(canonical(base)?);
        files.read = Mutex::new([canonical(scene)?].into());
        Ok(files)
    }

    /// For a scene in memory: `root`, or nothing.
    pub fn within(root: Option<&Path>) -> Result<Self> {
        let permitted = root.map(canonical).transpose();
        let permitted = permitted.map_err(|error| LoadError { fix: "give a root folder that exists", ..error })?;
        Ok(Self { base: root.map(Into::into), permitted: Vec::from_iter(permitted), read: Mutex::default() })
    }

    pub fn fetch(&self, uri: &str) -> Result<Resource> {
        if let Some(data) = uri.strip_prefix("data:") {
            return Ok(Resource { bytes: decode_data_uri(data)?, is_new: false });
        }
        let path = self.resolve(uri)?;
        let bytes = read(&path).map_err(|error| error.at(path.display()))?;
        Ok(Resource { bytes, is_new: self.read.lock().unwrap_or_else(PoisonError::into_inner).insert(path) })
    }

    pub fn into_paths(self) -> Vec<PathBuf> {
        self.read.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().collect()
    }

    fn resolve(&self, uri: &str) -> Result<PathBuf> {
        // Exporters on Windows write backslashes.
        let relative = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        // A network share (`//host/file`) is refused unseen, since even looking for it makes a connection.
        if relative.contains("://") || relative.starts_with("//") {
            return Err(LoadError::new(LoadErrorKind::Missing, format!("{uri} is a URL, and none is read"), EMBED));
        }
        let forbidden = || {
            let fix = "allow a folder that holds it with --root FOLDER (LoadOptions::root in the library)";
            LoadError::new(LoadErrorKind::Forbidden, format!("{relative} is outside the scene's folder"), fix)
        };
        let path = canonical(&self.base.as_ref().ok_or_else(forbidden)?.join(&relative))?;
        if self.permitted.iter().any(|folder| path.starts_with(folder)) { Ok(path) } else { Err(forbidden()) }
    }
}

/// The whole of an ordinary file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let metadata = fs::metadata(path).map_err(|error| unreadable("the file", &error, "check the path"))?;
    // Reading a pipe or a device might never end.
    if !metadata.is_file() {
        let cause = if metadata.is_dir() { "this is a folder, not a file" } else { "this is not an ordinary file" };
        return Err(LoadError::new(LoadErrorKind::Unreadable, cause, "check the path"));
    }
    if metadata.len() > FILE_BYTES {
        return Err(LoadError::too_large(format!("its {} bytes exceed the limit of {FILE_BYTES}", metadata.len())));
    }
    fs::read(path).map_err(|error| unreadable("the file", &error, "check the path"))
}

fn canonical(path: &Path) -> Result<PathBuf> {
    path.canonicalize().map_err(|error| unreadable(path.display(), &error, EMBED))
}

fn unreadable(what: impl std::fmt::Display, error: &io::Error, fix_if_missing: &'static str) -> LoadError {
    if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) {
        return LoadError::new(LoadErrorKind::Missing, format!("{what} does not exist"), fix_if_missing);
    }
    LoadError::new(
        LoadErrorKind::Unreadable,
        format!("{what} cannot be read: {error}"),
        "check its name and permissions",
    )
}

fn decode_data_uri(data: &str) -> Result<Vec<u8>> {
    let (header, payload) = data.split_once(',').ok_or_else(|| LoadError::invalid("its data URI has no comma"))?;
    let payload = std::borrow::Cow::from(percent_decode_str(payload));
    if !header.ends_with(";base64") {
        return Ok(payload.into_owned());
    }
    STANDARD_PAD_INDIFFERENT
        .decode(payload)
        .map_err(|error| LoadError::invalid(format!("its base64 is damaged: {error}")))
}
