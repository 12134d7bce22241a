//! Compressed geometry and images give what their plain twins give.

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{Vec3, Vec4};
use image::ImageFormat;
use serde_json::json;

use crate::file::*;

/// The square as Draco's reference encoder packs it, with each corner's colour (255 x, 255 y, 51).
const DRACO_SQUARE: &str = "RFJBQ08CAgEBAAAABAIBAgAAAR//ARH/AREC/wAAAAAAAQAJAwAAAgECAgMAAQEBAQEAAwMBMAEQAwAogpgAAAAAAP8DAAAAAAAAAAAAAAAAAAAAAIA/CgEBAQAIAwEgARAPARADAAyQAIB5AgAAAAAA/wAAAA==";

pub fn draco_square() -> File {
    let mut file = File::square();
    let view = file.view(&BASE64_STANDARD.decode(DRACO_SQUARE).unwrap());
    file.json["accessors"][0] = json!({"componentType": F32, "type": "VEC3", "count": 4});
    file.json["accessors"][1] = json!({"componentType": U16, "type": "SCALAR", "count": 6});
    let colors = json!({"componentType": U8, "normalized": true, "type": "VEC3", "count": 4});
    file.primitive()["attributes"]["COLOR_0"] = file.push("accessors", colors).into();
    let extension = json!({"bufferView": view, "attributes": {"POSITION": 0, "COLOR_0": 1}});
    file.primitive()["extensions"]["KHR_draco_mesh_compression"] = extension;
    file.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    file
}

pub fn meshopt_square(extension: &str) -> File {
    let mut file = File::square();
    let normals = meshopt::encode_filter_oct::<i8>(&[[0.0, 0.0, 1.0, 0.0]; 4], 8);
    file.attribute("NORMAL", I8, &[[0_i8; 3]; 4]);
    let streams = [
        (meshopt::encode_vertex_buffer(&CORNERS), "ATTRIBUTES", "NONE", 4, 12),
        (meshopt::encode_index_buffer(&[0, 1, 2, 0, 2, 3], 4), "TRIANGLES", "NONE", 6, 2),
        (meshopt::encode_vertex_buffer(&normals), "ATTRIBUTES", "OCTAHEDRAL", 4, 4),
    ];
    let fallback = file.push("buffers", json!({"byteLength": 48}));
    for (view, (bytes, mode, filter, count, stride)) in streams.into_iter().enumerate() {
        let stored = file.view(&bytes.unwrap());
        let mut packed = file.json["bufferViews"][stored].clone();
        for (key, value) in
            [("mode", json!(mode)), ("filter", json!(filter)), ("count", json!(count)), ("byteStride", json!(stride))]
        {
            packed[key] = value;
        }
        file.json["bufferViews"][view] =
            json!({"buffer": fallback, "byteStride": stride, "extensions": {extension: packed}});
    }
    file.json["extensionsRequired"] = json!([extension]);
    file
}

/// A 4x4 KTX2 image of one UASTC block in the mode for a single colour.
pub fn ktx2_swatch(color: [u8; 4]) -> Vec<u8> {
    let header = [0, 1, 4, 4, 0, 0, 1, 1, 0];
    let index = [104, 44, 0, 0, 0, 0, 0, 0];
    let level = [160, 0, 16, 0, 16, 0];
    let descriptor =
        [44, 0, 2 | 40 << 16, 166 | 1 << 8 | 2 << 16, 3 | 3 << 8, 16, 0, 127 << 16 | 3 << 24, 0, 0, u32::MAX];
    let words = [&header[..], &index, &level, &descriptor, &[0; 3]].concat();
    let block = 0x17 | u128::from(u32::from_le_bytes(color)) << 5;
    [b"\xABKTX 20\xBB\r\n\x1A\n", bytemuck::cast_slice(&words), &block.to_le_bytes()].concat()
}

#[test]
fn draco_gives_the_square() {
    let mesh = draco_square().mesh();
    assert_eq!(mesh.normals, [Vec3::Z; 6]);
    for (position, color) in mesh.positions.iter().zip(&mesh.colors) {
        assert!(CORNERS.iter().any(|&corner| position.abs_diff_eq(corner.into(), 1e-3)));
        assert!(color.abs_diff_eq(Vec4::new(position.x, position.y, 0.2, 1.0), 1e-3));
    }
}

#[test]
fn both_meshopt_extensions_give_the_square() {
    let mut plain = File::square();
    plain.attribute("NORMAL", F32, &[[0.0_f32, 0.0, 1.0]; 4]);
    for extension in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
        assert_eq!(meshopt_square(extension).mesh(), plain.mesh());
    }
}

#[test]
fn every_image_format_gives_its_colour() {
    let color = [200, 100, 50, 255];
    let images = [
        (swatch(color, ImageFormat::Png), None),
        (swatch(color, ImageFormat::Jpeg), None),
        (swatch(color, ImageFormat::WebP), Some("EXT_texture_webp")),
        (ktx2_swatch(color), Some("KHR_texture_basisu")),
    ];
    for (encoded, extension) in images {
        let mut file = File::square();
        file.json["materials"][0]["emissiveTexture"] = file.texture(&encoded);
        if let Some(extension) = extension {
            file.json["textures"][0] = json!({"extensions": {extension: {"source": 0}}});
        }
        let scene = file.load().scene;
        let pixel = scene.images().next().unwrap().1.pixels[(3, 3)];
        assert!(pixel.0.iter().zip(color).all(|(got, expected)| got.abs_diff(expected) <= 2), "{pixel:?}");
    }
}
