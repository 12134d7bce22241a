//! Loads scenes in the background, and again when their files change.

use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};

use lamplighter::scene::gltf::Loaded;

use crate::arguments::SourceOptions;
use crate::failure::{Failure, Result};

const WATCH_INTERVAL: Duration = Duration::from_millis(300);

pub struct Library {
    options: SourceOptions,
    loading: Option<Loading>,
    watch: Option<Watch>,
}

pub struct Opened {
    pub path: PathBuf,
    pub loaded: Loaded,
}

struct Loading {
    path: PathBuf,
    /// Taken before the file is read, so that a change during a long load is not missed.
    stamp: Stamp,
    percent: Arc<AtomicU32>,
    thread: JoinHandle<Result<Loaded>>,
}

impl Library {
    pub fn new(options: SourceOptions) -> Self {
        Self { options, loading: None, watch: None }
    }

    /// Starts to load `path`. A load that is under way is abandoned.
    pub fn open(&mut self, path: PathBuf) {
        let percent = Arc::new(AtomicU32::new(0));
        let (options, source, shared) = (self.options.clone(), path.clone(), percent.clone());
        let report = move |done: f32| shared.store((done * 100.0) as u32, Ordering::Relaxed);
        let stamp = stamp(&path);
        self.loading =
            Some(Loading { path, stamp, percent, thread: thread::spawn(move || options.load(&source, report)) });
    }

    pub fn reload(&mut self) {
        if let Some(watch) = &self.watch {
            self.open(watch.scene.clone());
        }
    }

    /// What is being loaded, and how much of it is done, from 0 to 1.
    pub fn progress(&self) -> Option<(&Path, f32)> {
        self.loading.as_ref().map(|load| (load.path.as_path(), load.percent.load(Ordering::Relaxed) as f32 / 100.0))
    }

    /// The outcome of a load that has just ended. Call it every frame.
    pub fn poll(&mut self) -> Option<Result<Opened>> {
        if self.loading.is_none() && self.watch.as_mut().is_some_and(Watch::is_due) {
            self.reload();
        }
        let Loading { path, stamp, thread, .. } = self.loading.take_if(|load| load.thread.is_finished())?;
        let outcome = thread.join().unwrap_or_else(|_| Err(Failure::in_file(&path, "the loader crashed")));
        Some(outcome.map(|loaded| {
            self.watch = Some(Watch::new(path.clone(), stamp, &loaded.files));
            Opened { path, loaded }
        }))
    }
}

/// A file's length and time of change, if it exists.
type Stamp = Option<(u64, SystemTime)>;

fn stamp(file: &Path) -> Stamp {
    let metadata = file.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// The files of the open scene. Polling sees editors that save by renaming, and network drives, alike.
struct Watch {
    scene: PathBuf,
    files: Vec<(PathBuf, Stamp)>,
    is_changing: bool,
    checked_at: Instant,
}

impl Watch {
    fn new(scene: PathBuf, scene_stamp: Stamp, files: &[PathBuf]) -> Self {
        let files =
            files.iter().map(|file| (file.clone(), stamp(file))).chain([(scene.clone(), scene_stamp)]).collect();
        Self { scene, files, is_changing: false, checked_at: Instant::now() }
    }

    fn is_due(&mut self) -> bool {
        self.checked_at.elapsed() >= WATCH_INTERVAL && self.check()
    }

    /// True once the files have changed and then rested, so that an export is not read half written.
    fn check(&mut self) -> bool {
        self.checked_at = Instant::now();
        let mut has_changed = false;
        for (file, known) in &mut self.files {
            has_changed |= mem::replace(known, stamp(file)) != *known;
        }
        mem::replace(&mut self.is_changing, has_changed) && !has_changed
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_change_counts_once_and_only_when_the_writing_has_stopped() {
        let folder = tempfile::tempdir().unwrap();
        let texture = folder.path().join("brick.png");
        let mut watch = Watch::new(folder.path().join("town.gltf"), None, std::slice::from_ref(&texture));
        assert!(!watch.check());
        for written in ["half", "half and the rest"] {
            fs::write(&texture, written).unwrap();
            assert!(!watch.check());
        }
        assert!(watch.check());
        assert!(!watch.check());
    }
}
