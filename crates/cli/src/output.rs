//! Output files: their names, the checks before any work starts, and writes that are whole or absent.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::failure::{Failure, Result};

/// A path whose file name may hold a run of `#` that stands for a frame's number.
pub struct Pattern(PathBuf);

impl Pattern {
    /// Accepts `path` if it ends in one of `extensions`. `flag` names the argument in the message.
    pub fn new(flag: &str, path: &Path, extensions: &[&str]) -> Result<Self> {
        if extensions.iter().any(|extension| has_extension(path, extension)) {
            return Ok(Self(path.to_owned()));
        }
        Err(Failure::Usage(format!("{flag} {}: the name must end in .{}", path.display(), extensions.join(" or ."))))
    }

    pub fn is_numbered(&self) -> bool {
        self.marks().is_some()
    }

    pub fn path(&self, frame: u64) -> PathBuf {
        let Some((name, marks)) = self.marks() else { return self.0.clone() };
        let (before, after, width) = (&name[..marks.start], &name[marks.end..], marks.len());
        self.0.with_file_name(format!("{before}{frame:0width$}{after}"))
    }

    /// The same pattern with `.tag` before its extension.
    pub fn tagged(&self, tag: &str) -> Self {
        Self(self.0.with_extension(tag).with_added_extension(self.0.extension().unwrap_or_default()))
    }

    /// The file name, and where its last run of two or more `#` is. A lone one is part of the name, as in `take#2.png`.
    fn marks(&self) -> Option<(&str, Range<usize>)> {
        let name = self.0.file_name()?.to_str()?;
        let end = name.rfind("##")? + 2;
        Some((name, name[..end].trim_end_matches('#').len()..end))
    }
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Fails unless every output can be written, and is neither an input nor another output.
pub fn check<'a>(
    outputs: impl IntoIterator<Item = PathBuf>,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let inputs: HashSet<PathBuf> = inputs.into_iter().filter_map(|input| input.canonicalize().ok()).collect();
    let (mut files, mut folders) = (HashSet::new(), HashSet::new());
    for output in outputs {
        let refuse = |reason| Err(Failure::Usage(format!("{}: {reason}; choose another name", output.display())));
        let file = resolve(&output).map_err(|error| unwritable(&output, error))?;
        if inputs.contains(&file) {
            return refuse("this is one of the inputs");
        }
        check_replaceable(&file).map_err(|error| unwritable(&output, error))?;
        if folders.insert(folder_of(&file).to_owned()) {
            draft_beside(&file).map_err(|error| unwritable(&output, error))?;
        }
        if !files.insert(file) {
            return refuse("two outputs have this name");
        }
    }
    Ok(())
}

/// Replaces `path` in one step, so that a failed or interrupted run leaves the earlier file as it was.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let replace = || -> io::Result<File> {
        let file = resolve(path)?;
        check_replaceable(&file)?;
        Ok(filled_draft(&file, bytes)?.persist(&file)?)
    };
    replace().map(drop).map_err(|error| unwritable(path, error))
}

/// Like [`write`], but never replaces a file.
pub fn write_new(path: &Path, bytes: &[u8]) -> Result<()> {
    let create = || -> io::Result<File> { Ok(filled_draft(path, bytes)?.persist_noclobber(path)?) };
    create().map(drop).map_err(|error| unwritable(path, error))
}

/// The first of `STEM-0001.EXTENSION`, `STEM-0002.EXTENSION`, … that is not in the working folder.
pub fn unused_name(stem: &str, extension: &str) -> PathBuf {
    let mut names = (1_u64..).map(|number| PathBuf::from(format!("{stem}-{number:04}.{extension}")));
    names.find(|name| name.symlink_metadata().is_err()).expect("a folder holds finitely many files")
}

/// Follows links, so that a link to a file is written through rather than replaced.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    match path.canonicalize() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Ok(folder_of(path).canonicalize()?.join(path.file_name().ok_or(error)?))
        }
        resolved => resolved,
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A rename would replace a device or a read-only file without complaint.
fn check_replaceable(file: &Path) -> io::Result<()> {
    match fs::metadata(file) {
        Ok(found) if !found.is_file() => Err(io::Error::other("it is not an ordinary file")),
        Ok(found) if found.permissions().readonly() => Err(io::Error::other("it is read-only")),
        _ => Ok(()),
    }
}

/// A hidden file in the same folder, with the permissions of any new file, which deletes itself unless persisted.
fn draft_beside(file: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(".lamplighter-").make_in(folder_of(file), |draft| File::create_new(draft))
}

fn filled_draft(file: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut draft = draft_beside(file)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_data()?;
    Ok(draft)
}

fn unwritable(path: &Path, error: io::Error) -> Failure {
    let cause = match error.kind() {
        io::ErrorKind::NotFound if !folder_of(path).exists() => "its folder does not exist; create it first".to_owned(),
        io::ErrorKind::AlreadyExists => "it exists already; choose another name".to_owned(),
        _ => error.to_string(),
    };
    Failure::Run(format!("cannot write {}: {cause}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_run_of_marks_in_the_file_name_becomes_the_number() {
        for (pattern, frame, expected) in [
            ("out/####.png", 7, "out/0007.png"),
            ("a##/take#2_###.PNG", 12345, "a##/take#2_12345.PNG"),
            ("take#2.png", 7, "take#2.png"),
        ] {
            assert_eq!(Pattern::new("-o", Path::new(pattern), &["png"]).unwrap().path(frame), Path::new(expected));
        }
    }

    #[test]
    fn a_tag_goes_before_the_extension() {
        assert_eq!(Pattern("v1.2_##.exr".into()).tagged("b").path(3), Path::new("v1.2_03.b.exr"));
    }

    #[test]
    fn write_replaces_and_write_new_does_not() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.txt");
        write_new(&path, b"first").unwrap();
        write(&path, b"second").unwrap();
        assert!(write_new(&path, b"third").is_err());
        assert_eq!(fs::read(&path).unwrap(), b"second");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1, "no draft is left behind");
    }
}
