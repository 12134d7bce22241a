//! Turns a SCENE argument into a scene.

use std::path::Path;
use std::sync::Arc;

use lamplighter::scene::demo;
use lamplighter::scene::gltf::{self, LoadOptions, Loaded};

use crate::arguments::SourceOptions;
use crate::failure::{Failure, Result};
use crate::terminal;

impl SourceOptions {
    /// Makes a demo or loads a file, reporting progress from 0 to 1.
    pub fn load(&self, scene: &Path, progress: impl Fn(f32) + Send + Sync + 'static) -> Result<Loaded> {
        let make = match scene.to_str().and_then(|name| name.strip_prefix("demo:")) {
            Some("street") => demo::street,
            Some("forest") => demo::forest,
            Some(other) => {
                return Err(Failure::Usage(format!("there is no demo {other:?}; try demo:street or demo:forest")));
            }
            None => {
                let progress = Arc::new(progress);
                let options = LoadOptions {
                    root: self.root.clone(),
                    scene: self.scene_index,
                    progress: Some(progress),
                    ..LoadOptions::default()
                };
                return Ok(gltf::load(scene, &options)?);
            }
        };
        Ok(Loaded { scene: make(self.seed), notes: Vec::new(), files: Vec::new() })
    }

    /// Loads with a progress bar, and passes on the loader's notes.
    pub fn load_in_terminal(&self, scene: &Path) -> Result<Loaded> {
        const STEPS: u64 = 1000;
        let bar = terminal::progress_bar("loading", STEPS);
        let loaded = self.load(scene, move |done| bar.set_position((done * STEPS as f32) as u64))?;
        terminal::tell_notes(&loaded.notes);
        Ok(loaded)
    }
}
