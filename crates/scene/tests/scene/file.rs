//! Builds small glTF files.

use std::io::Cursor;

use bytemuck::{NoUninit, cast_slice};
use image::{ImageFormat, Rgba, RgbaImage};
use lamplighter_scene::gltf::{self, LoadError, LoadOptions, Loaded};
use lamplighter_scene::{Material, Mesh};
use serde_json::{Value, json};

use crate::damage::glb;

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const F32: u32 = 5126;

/// A unit square that faces +Z.
pub const CORNERS: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];

#[derive(Clone)]
pub struct File {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl File {
    /// One node "tile" with the mesh "square", whose positions are accessor 0 and whose indices are accessor 1.
    pub fn square() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"name": "tile", "mesh": 0}],
            "meshes": [{"name": "square", "primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "material": 0}]}],
            "materials": [{}],
            "buffers": [{}],
        });
        let mut file = Self { json, binary: Vec::new() };
        file.accessor(F32, &CORNERS);
        file.accessor(U16, &[[0_u16], [1], [2], [0], [2], [3]]);
        file
    }

    pub fn push(&mut self, array: &str, element: Value) -> usize {
        let mut elements = self.json[array].as_array().cloned().unwrap_or_default();
        let index = elements.len();
        elements.push(element);
        self.json[array] = elements.into();
        index
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.binary.len();
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.binary.len().into();
        self.push("bufferViews", json!({"buffer": 0, "byteOffset": offset, "byteLength": bytes.len()}))
    }

    pub fn accessor<T: NoUninit, const N: usize>(&mut self, component: u32, elements: &[[T; N]]) -> usize {
        let kind = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let view = self.view(cast_slice(elements.as_flattened()));
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "type": kind, "count": elements.len()}),
        )
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Gives the square an attribute, normalised if it is of integers other than joints.
    pub fn attribute<T: NoUninit, const N: usize>(&mut self, name: &str, component: u32, elements: &[[T; N]]) {
        let accessor = self.accessor(component, elements);
        self.json["accessors"][accessor]["normalized"] = (component != F32 && !name.starts_with("JOINTS")).into();
        self.primitive()["attributes"][name] = accessor.into();
    }

    /// A reference to a new texture with these bytes as its image.
    pub fn texture(&mut self, encoded: &[u8]) -> Value {
        let view = self.view(encoded);
        let image = self.push("images", json!({"bufferView": view}));
        json!({"index": self.push("textures", json!({"source": image}))})
    }

    /// Adds a node to the scene.
    pub fn root(&mut self, node: Value) -> usize {
        let index = self.push("nodes", node);
        self.json["scenes"][0]["nodes"].as_array_mut().unwrap().push(index.into());
        index
    }

    /// Adds an animation with one channel, which goes through `values` a second apart.
    pub fn animate<const N: usize>(&mut self, target: Value, values: &[[f32; N]]) {
        let times: Vec<_> = (0..values.len()).map(|second| [second as f32]).collect();
        let sampler = json!({"input": self.accessor(F32, &times), "output": self.accessor(F32, values)});
        self.push("animations", json!({"samplers": [sampler], "channels": [{"sampler": 0, "target": target}]}));
    }

    pub fn glb(&self) -> Vec<u8> {
        glb(&self.json, &self.binary)
    }

    pub fn try_load(&self) -> Result<Loaded, LoadError> {
        gltf::load_bytes(&self.glb(), &LoadOptions::default())
    }

    pub fn load(&self) -> Loaded {
        self.try_load().unwrap_or_else(|error| panic!("{error}"))
    }

    pub fn mesh(&self) -> Mesh {
        self.load().scene.meshes().next().unwrap().1.clone()
    }

    pub fn material(&self) -> Material {
        self.load().scene.materials().next().unwrap().1.clone()
    }
}

/// A 4x4 image of one colour.
pub fn swatch(color: [u8; 4], format: ImageFormat) -> Vec<u8> {
    let mut bytes = Vec::new();
    let pixels = image::DynamicImage::from(RgbaImage::from_pixel(4, 4, Rgba(color)));
    let pixels = if format == ImageFormat::Jpeg { pixels.into_rgb8().into() } else { pixels };
    pixels.write_to(Cursor::new(&mut bytes), format).unwrap();
    bytes
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{text:?} does not mention all of {parts:?}");
}

/// Asserts that there is exactly one note, and what it mentions.
#[track_caller]
pub fn assert_note(loaded: &Loaded, parts: &[&str]) {
    assert_eq!(loaded.notes.len(), 1, "{:?}", loaded.notes);
    assert_mentions(&loaded.notes[0], parts);
}
