//! Loading `.gltf` and `.glb` files.
//!
//! A file that is wrong is refused with a [`LoadError`] that names the element and the cause. What is merely not
//! drawn as authored is reported in [`Loaded::notes`]. Loading needs no GPU, and may run on any thread.
//!
//! ```no_run
//! use lamplighter_scene::gltf;
//!
//! let loaded = gltf::load("town/street.glb", &gltf::LoadOptions::default())?;
//! for note in &loaded.notes {
//!     eprintln!("note: {note}");
//! }
//! println!("{} lights", loaded.scene.lights().len());
//! # Ok::<(), gltf::LoadError>(())
//! ```

mod accessor;
mod animations;
mod buffers;
mod container;
mod conversions;
mod document;
mod draco;
mod error;
mod extras;
mod files;
mod images;
mod json;
mod lights;
pub mod limits;
mod materials;
mod meshes;
mod meshopt;
mod nodes;
mod notes;
mod tree;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use error::{LoadError, LoadErrorKind};

use crate::Scene;
use document::Document;
use error::Result;
use files::Files;
use tree::{Tree, Use};

/// How to load a file.
#[derive(Clone, Default)]
pub struct LoadOptions {
    /// A folder under which buffers and images may be read, besides the file's own.
    pub root: Option<PathBuf>,
    /// Which of the file's scenes to load, instead of its default one.
    pub scene: Option<usize>,
    /// Leaves a huge mesh of many objects as one instance, though it is then culled and simplified as one.
    pub keep_meshes_whole: bool,
    /// Called, from any thread, with the share of the work that is done, from 0 to 1.
    pub progress: Option<Arc<dyn Fn(f32) + Send + Sync>>,
}

/// A loaded file.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The scene, at time zero.
    pub scene: Scene,
    /// One line for each kind of thing that was left out, replaced or approximated.
    pub notes: Vec<String>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
}

/// Loads a `.gltf` or `.glb` file, with the buffers and images that it names.
pub fn load(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Loaded> {
    let path = path.as_ref();
    let loaded =
        files::read(path).and_then(|bytes| build(&bytes, Files::beside(path, options.root.as_deref())?, options));
    loaded.map_err(|error| error.in_file(path))
}

/// Loads a `.gltf` or `.glb` from memory. It can name other files only if [`LoadOptions::root`] says where they are.
pub fn load_bytes(bytes: &[u8], options: &LoadOptions) -> Result<Loaded> {
    build(bytes, Files::within(options.root.as_deref())?, options)
}

fn build(bytes: &[u8], files: Files, options: &LoadOptions) -> Result<Loaded> {
    let report = |from: f32, to: f32| {
        move |share: f32| options.progress.iter().for_each(|progress| progress(from + (to - from) * share))
    };
    let document = Document::open(bytes, files)?;
    let tree = Tree::of(&document, options.scene)?;
    let uses = tree.mesh_uses(&document)?;
    let used: Vec<_> = (0..uses.len()).filter(|&mesh| uses[mesh] != Use::Never).collect();
    // Splitting a mesh that is used often would multiply its instances.
    let may_split = |mesh: usize| uses[mesh] == Use::Once && !options.keep_meshes_whole;

    let mut scene = Scene::default();
    let materials = materials::load(&document, &used, &mut scene, &report(0.15, 0.55))?;
    let meshes = meshes::load(&document, &used, may_split, &materials, &mut scene, &report(0.55, 0.85))?;
    let handles = nodes::load(&document, &tree, &meshes, &mut scene)?;
    animations::load(&document, &handles, &mut scene)?;
    notes::note_what_is_missing(&document, &scene);
    report(0.0, 1.0)(1.0);
    Ok(Loaded { scene, notes: document.notes.into_lines(), files: document.files.into_paths() })
}
