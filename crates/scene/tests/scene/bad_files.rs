//! Damaged files get an error that names the element and the cause.

use std::fs;

use image::ImageFormat;
use lamplighter_scene::gltf::{self, LoadErrorKind, LoadOptions, limits};
use serde_json::{Value, json};

use crate::compression::{draco_square, ktx2_swatch, meshopt_square};
use crate::damage::{damage_json, load_and_exercise};
use crate::file::*;
use crate::gltf_nodes::stage;

#[track_caller]
fn assert_refused(mut file: File, pointer: &str, value: Value, parts: &[&str]) {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    file.json.pointer_mut(parent).unwrap()[key] = value;
    assert_mentions(&file.try_load().unwrap_err().to_string(), parts);
}

fn textured(encoded: &[u8]) -> File {
    let mut file = File::square();
    file.attribute("TEXCOORD_0", F32, &CORNERS.map(|[x, y, _]| [x, y]));
    file.json["materials"][0]["normalTexture"] = file.texture(encoded);
    file
}

#[test]
fn faults_in_the_structure_are_named() {
    let cases: [(_, _, &[_]); 14] = [
        ("/nodes/0/mesh", json!(7), &["nodes[0] \"tile\"", "meshes[7] does not exist"]),
        ("/nodes/0/mesh", json!(-1), &["nodes[0].mesh", "not a valid index"]),
        ("/nodes/0/children", json!([0]), &["nodes[0] \"tile\"", "cycle"]),
        ("/nodes/0/translation", json!([null, 0, 0]), &["nodes[0].translation[0]", "null"]),
        ("/nodes/0/scale", json!([1e200, 1, 1]), &["nodes[0] \"tile\"", "not finite"]),
        ("/accessors/0/count", json!(3), &["meshes[0] \"square\"", "index 3 is beyond its 3 vertices"]),
        ("/accessors/0/count", json!(4e18), &["POSITION: accessors[0]", "its view has 48"]),
        ("/accessors/0/byteOffset", json!(4), &["accessors[0]", "end at byte 52"]),
        ("/accessors/0/type", json!("VEC2"), &["accessors[0]", "VEC3 is needed"]),
        ("/bufferViews/0/byteStride", json!(4), &["accessors[0]", "stride of 4"]),
        ("/bufferViews/1/byteLength", json!(1e9), &["bufferViews[1]", "buffers[0] has only 60"]),
        ("/buffers/0/uri", json!("https://example.invalid/a.bin"), &["buffers[0]", "is a URL"]),
        ("/extensionsRequired", json!(["ACME_fog"]), &["requires ACME_fog"]),
        ("/asset/minVersion", json!("2.1"), &["needs glTF 2.1"]),
    ];
    for (pointer, value, parts) in cases {
        assert_refused(File::square(), pointer, value, parts);
    }
    assert_refused(stage(), "/animations/0/samplers/0/output", json!(0), &["animations[0]: channels[0]", "takes 3"]);
    assert_refused(stage(), "/skins/0/joints", json!([0, 1]), &["skins[0]", "only 1 inverse bind"]);
}

#[test]
fn numbers_that_are_not_finite_are_refused() {
    let mut file = File::square();
    file.binary[..4].copy_from_slice(&f32::NAN.to_le_bytes());
    assert_mentions(&file.try_load().unwrap_err().to_string(), &["meshes[0] \"square\"", "position is not finite"]);
    let text = br#"{"asset": {"version": "2.0"}, "nodes": [{"translation": [NaN, 0, 0]}]}"#;
    assert_eq!(gltf::load_bytes(text, &LoadOptions::default()).unwrap_err().element, "nodes[0].translation[0]");
}

#[test]
fn every_truncation_is_refused() {
    let file = File::square();
    for whole in [file.glb(), file.json.to_string().into_bytes()] {
        for length in 4..whole.len() {
            let error = gltf::load_bytes(&whole[..length], &LoadOptions::default()).unwrap_err();
            assert_mentions(&error.cause, &["cut short"]);
        }
    }
}

#[test]
fn other_kinds_of_file_are_recognised() {
    let cases: [(&[u8], _); 5] = [
        (b"", "empty"),
        (b"Kaydara FBX Binary", "neither a GLB nor"),
        (b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        (br#"{"name": "package"}"#, "no asset.version"),
        (br#"{"nodes": {"a": {}}, "asset": {"version": "1.0"}}"#, "needs glTF 1.0"),
    ];
    for (bytes, cause) in cases {
        assert_mentions(&gltf::load_bytes(bytes, &LoadOptions::default()).unwrap_err().to_string(), &[cause]);
    }
}

#[test]
fn a_small_file_cannot_ask_for_much_memory() {
    let zeros = |count: f64| json!({"componentType": F32, "type": "VEC3", "count": count});
    let mut positions = File::square();
    positions.json["accessors"][0] = zeros(1e9);
    let mut packed = meshopt_square("EXT_meshopt_compression");
    packed.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"]["count"] = json!(1e9);
    let instanced = |count: f64| {
        let mut file = File::square();
        let attributes = json!({"SCALE": file.push("accessors", zeros(count))});
        file.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
        file
    };
    for file in [positions, packed, instanced(1e7), instanced(1e12)] {
        assert_eq!(file.try_load().unwrap_err().kind, LoadErrorKind::TooLarge);
    }
}

#[test]
fn nodes_nest_up_to_the_limit() {
    let chain = |depth: usize| {
        let mut file = File::square();
        file.json["nodes"] = (1..depth).map(|child| json!({"children": [child]})).chain([json!({"mesh": 0})]).collect();
        file.try_load().map(|loaded| loaded.scene.instances().len()).map_err(|error| error.kind)
    };
    assert_eq!([limits::NODE_DEPTH, limits::NODE_DEPTH + 1].map(chain), [Ok(1), Err(LoadErrorKind::TooLarge)]);
}

/// A tiny JPEG whose header claims a square of this side.
fn boastful_jpeg(side: u16) -> Vec<u8> {
    let mut jpeg = swatch([9; 4], ImageFormat::Jpeg);
    let frame = jpeg.windows(2).position(|marker| marker == [0xFF, 0xC0]).unwrap();
    jpeg[frame + 5..frame + 9].copy_from_slice([side.to_be_bytes(); 2].as_flattened());
    jpeg
}

#[test]
fn tiny_images_cannot_add_up_to_much_memory() {
    let (mut file, jpeg) = (File::square(), boastful_jpeg(4096));
    for slot in ["normalTexture", "occlusionTexture", "emissiveTexture"] {
        file.json["materials"][0][slot] = file.texture(&jpeg);
    }
    for slot in ["baseColorTexture", "metallicRoughnessTexture"] {
        file.json["materials"][0]["pbrMetallicRoughness"][slot] = file.texture(&jpeg);
    }
    let error = file.try_load().unwrap_err();
    assert_eq!((error.kind, error.element.as_str()), (LoadErrorKind::TooLarge, "images[4]"));
}

#[test]
fn a_tiny_image_cannot_claim_a_huge_size() {
    for (side, cause) in [(16_000, "claims 16000x16000 pixels"), (60_000, "images[0]")] {
        assert_mentions(&textured(&boastful_jpeg(side)).try_load().unwrap_err().to_string(), &["images[0]", cause]);
    }
    let png = swatch([9; 4], ImageFormat::Png);
    assert_mentions(&textured(&png[..50]).try_load().unwrap_err().to_string(), &["images[0]", "damaged"]);
}

#[test]
fn files_outside_the_scenes_folder_need_a_root() {
    let (project, mut file) = (tempfile::tempdir().unwrap(), File::square());
    let (path, data) = (project.path().join("scenes/a.gltf"), project.path().join("a.bin"));
    fs::create_dir(path.parent().unwrap()).unwrap();
    fs::write(&data, &file.binary).unwrap();
    let mut uris = vec!["../a.bin", "%2E%2E%2Fa.bin", data.to_str().unwrap()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&data, path.with_file_name("link.bin")).unwrap();
        uris.push("link.bin");
    }
    for uri in uris {
        file.json["buffers"][0]["uri"] = json!(uri);
        fs::write(&path, file.json.to_string()).unwrap();
        let error = gltf::load(&path, &LoadOptions::default()).unwrap_err();
        assert_eq!((error.kind, &error.file), (LoadErrorKind::Forbidden, &path));
        assert_mentions(&error.to_string(), &["a.gltf: buffers[0]", "outside", "--root"]);
        assert!(
            gltf::load(&path, &LoadOptions { root: Some(project.path().into()), ..LoadOptions::default() }).is_ok()
        );
    }
}

#[test]
fn names_cannot_reach_a_terminal_as_control_codes() {
    let mut file = File::square();
    file.json["nodes"][0]["name"] = json!("\x1b[2J\nok");
    file.json["nodes"][0]["mesh"] = json!(9);
    assert_mentions(&file.try_load().unwrap_err().to_string(), &[r#""\u{1b}[2J\nok""#]);
    assert_refused(File::square(), "/extensionsRequired", json!(["\x1b]0;title\x07"]), &[r"\u{1b}]0;title\u{7}"]);
}

/// The quick, seeded version of the fuzzer.
#[test]
fn random_damage_is_refused_or_harmless() {
    let images = [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP].map(|format| swatch([9; 4], format));
    let mut files =
        vec![stage(), draco_square(), meshopt_square("KHR_meshopt_compression"), textured(&ktx2_swatch([9; 4]))];
    files.extend(images.iter().map(|image| textured(image)));
    let mut random = fastrand::Rng::with_seed(1);
    let mut survives = |file: &File| {
        let mut file = file.clone();
        for _ in 0..random.u8(1..4) {
            if random.bool() {
                damage_json(&mut file.json, &mut random);
            } else {
                let place = random.usize(..file.binary.len());
                file.binary[place] = random.u8(..);
            }
        }
        load_and_exercise(&file.glb())
    };
    let survivors = files.iter().cycle().take(2000).filter(|file| survives(file)).count();
    assert!((200..1800).contains(&survivors), "{survivors} of 2000 loaded, so the damage tests too little");
}

#[test]
fn a_ktx2_image_with_impossible_blocks_is_refused() {
    let mut image = ktx2_swatch([9; 4]);
    // The descriptor starts at 104, and its block's width is 16 bytes in.
    image[120] = 255;
    assert_mentions(&textured(&image).try_load().unwrap_err().to_string(), &["256 texels"]);
}
