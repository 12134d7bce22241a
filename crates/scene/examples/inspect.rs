//! Loads glTF files, and prints what each holds and how long it took.
//!
//! `cargo run --release -p lamplighter-scene --example inspect -- FILE...`

use std::process::ExitCode;
use std::time::Instant;

use lamplighter_scene::gltf::{self, LoadOptions, Loaded};

fn main() -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    for path in std::env::args_os().skip(1) {
        let start = Instant::now();
        match gltf::load(&path, &LoadOptions::default()) {
            Ok(loaded) => {
                eprintln!("{}: loaded in {:.1?}", path.display(), start.elapsed());
                describe(&loaded);
            }
            Err(error) => {
                eprintln!("error: {error}");
                status = ExitCode::FAILURE;
            }
        }
    }
    status
}

fn describe(Loaded { scene, notes, .. }: &Loaded) {
    let meshes = scene.instances().filter_map(|(_, instance)| scene.mesh(instance.mesh));
    let triangles: usize = meshes.map(|mesh| mesh.indices.len() / 3).sum();
    let bounds = scene.bounds();
    println!(
        "  {scene:?}\n  {triangles} triangles from {:.3} to {:.3}, {:.2} s",
        bounds.min,
        bounds.max,
        scene.duration()
    );
    notes.iter().for_each(|note| println!("  note: {note}"));
}
