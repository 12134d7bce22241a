//! A scratch folder with a small scene in it, in which the binary is run.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use image::DynamicImage;
use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Studio(TempDir);

/// How a run ended.
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A grey floor at y = 0, a one-metre crate that slides along x in a second, and a lamp above them.
/// The camera "top" looks straight down from 10 m, and "front" from the side.
pub fn yard() -> Value {
    let half_turn = 0.5_f32.sqrt();
    json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_lights_punctual"],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 200, "range": 20}]}},
        "scene": 0,
        "scenes": [{"nodes": [0, 1, 2, 3, 4]}],
        "nodes": [
            {"name": "floor", "mesh": 0, "translation": [0, -0.5, 0], "scale": [8, 1, 8]},
            {"name": "crate", "mesh": 0, "translation": [0, 0.5, 0]},
            {"name": "lamp", "translation": [-2, 3, 0], "extensions": {"KHR_lights_punctual": {"light": 0}}},
            {"name": "top", "camera": 0, "translation": [0, 10, 0], "rotation": [-half_turn, 0, 0, half_turn]},
            {"name": "front", "camera": 0, "translation": [0, 2, 9]}
        ],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 0.9, "znear": 0.1}}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.5, 0.5, 1], "metallicFactor": 0}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "animations": [{
            "samplers": [{"input": 1, "output": 2}],
            "channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}]
        }],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 36,
             "min": [-0.5, -0.5, -0.5], "max": [0.5, 0.5, 0.5]},
            {"bufferView": 1, "componentType": 5126, "type": "SCALAR", "count": 2, "min": [0], "max": [1]},
            {"bufferView": 1, "byteOffset": 8, "componentType": 5126, "type": "VEC3", "count": 2}
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 432}, {"buffer": 0, "byteOffset": 432, "byteLength": 32}],
        "buffers": [{"uri": "yard.bin", "byteLength": 464}]
    })
}

/// The triangles of a one-metre cube about the origin.
pub fn cube() -> Vec<[f32; 3]> {
    let square = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];
    let face = |axis: usize, sign: f32| {
        square.map(|[u, v]| {
            let mut corner = [0.5 * sign, u * sign, v];
            corner.rotate_right(axis);
            corner
        })
    };
    (0..3).flat_map(|axis| [face(axis, 1.0), face(axis, -1.0)]).flatten().collect()
}

impl Studio {
    /// A folder that holds [`yard`] as `yard.gltf`.
    pub fn new() -> Self {
        let studio = Self(tempfile::tempdir().unwrap());
        let keyframes = [0.0, 1.0, 0.0, 0.5, 0.0, 2.0, 0.5, 0.0];
        let numbers = cube().into_iter().flatten().chain(keyframes);
        studio.write("yard.bin", numbers.flat_map(f32::to_le_bytes).collect::<Vec<_>>());
        studio.write("yard.gltf", yard().to_string());
        studio
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn image(&self, name: &str) -> DynamicImage {
        image::load_from_memory(&self.read(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    pub fn names(&self) -> BTreeSet<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }

    /// The binary with `arguments`, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lamplighter"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// The stdout of a run that must succeed.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> String {
        let run = Run::of(&mut self.command(arguments));
        assert_eq!(run.code, Some(0), "{arguments}: {}", run.stderr);
        run.stdout
    }

    #[track_caller]
    pub fn run_json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json"))).unwrap()
    }

    /// Checks that a run ends with `code`, says each of `words`, and prints and writes nothing.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, code: i32, words: &[&str]) {
        let before = self.names();
        let run = Run::of(&mut self.command(arguments));
        assert_eq!(run.code, Some(code), "{arguments}: {}", run.stderr);
        assert!(words.iter().all(|word| run.stderr.contains(word)), "{arguments}: {}", run.stderr);
        assert_eq!((run.stdout.as_str(), self.names()), ("", before), "{arguments}");
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}
