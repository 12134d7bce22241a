//! Accessors, primitives and containers in the forms that exporters write.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{Vec2, Vec3, Vec4};
use image::ImageFormat;
use lamplighter_scene::gltf::{self, LoadOptions};
use serde_json::json;

use crate::file::*;

fn triangles(file: &File) -> Vec<[Vec3; 3]> {
    file.mesh().triangles().collect()
}

#[test]
fn interleaved_and_quantised_attributes_are_read() {
    let mut file = File::square();
    let vertices = CORNERS.map(|[x, y, _]| [x as i16 * 300, y as i16 * -300, 0, 77, i16::MIN, 0, 0, 77]);
    let view = file.view(bytemuck::cast_slice(&vertices));
    file.json["bufferViews"][view]["byteStride"] = json!(16);
    file.json["accessors"][0] = json!({"bufferView": view, "componentType": I16, "type": "VEC3", "count": 4.0});
    let normals = json!({"bufferView": view, "byteOffset": 8, "componentType": I16, "normalized": true, "type": "VEC3", "count": 4});
    file.primitive()["attributes"]["NORMAL"] = file.push("accessors", normals).into();
    file.attribute("COLOR_0", U8, &[[255_u8, 51, 0]; 4]);
    file.attribute("TEXCOORD_1", I8, &[[-128_i8, 127]; 4]);

    let mesh = file.mesh();
    assert_eq!((mesh.positions[2], mesh.normals[2]), (Vec3::new(300.0, -300.0, 0.0), Vec3::NEG_X));
    assert_eq!((mesh.colors[2], mesh.uvs[1][2]), (Vec4::new(1.0, 0.2, 0.0, 1.0), Vec2::new(-1.0, 1.0)));
}

#[test]
fn sparse_values_replace_those_of_a_view_or_zeros() {
    let mut file = File::square();
    let (indices, values) = (file.view(&[2]), file.view(bytemuck::cast_slice(&[5.0_f32, 6.0, 7.0])));
    let sparse =
        json!({"count": 1, "indices": {"bufferView": indices, "componentType": U8}, "values": {"bufferView": values}});
    file.json["accessors"][0]["sparse"] = sparse;
    assert_eq!(triangles(&file)[0], [Vec3::ZERO, Vec3::X, Vec3::new(5.0, 6.0, 7.0)]);
    file.json["accessors"][0].as_object_mut().unwrap().remove("bufferView");
    assert_eq!(triangles(&file)[0], [Vec3::ZERO, Vec3::ZERO, Vec3::new(5.0, 6.0, 7.0)]);
}

#[test]
fn strips_and_fans_keep_their_winding() {
    let mut strip = File::square();
    strip.primitive()["indices"] = strip.accessor(U8, &[[0_u8], [1], [3], [2]]).into();
    strip.primitive()["mode"] = json!(5);
    let mut fan = File::square();
    *fan.primitive() = json!({"attributes": {"POSITION": 0}, "mode": 6});
    for file in [strip, fan] {
        assert_eq!(file.mesh().normals, [Vec3::Z; 6]);
    }
}

#[test]
fn points_and_lines_get_one_line() {
    let mut file = File::square();
    let primitives = [0, 1, 3, 4].map(|mode| json!({"attributes": {"POSITION": 0}, "mode": mode}));
    file.json["meshes"][0]["primitives"] = json!(primitives);
    let loaded = file.load();
    assert_eq!(loaded.scene.instances().len(), 1);
    assert_note(&loaded, &["meshes[0] \"square\"", "points and lines are not drawn"]);
}

#[test]
fn a_primitive_takes_only_its_own_vertices_from_a_shared_accessor() {
    let mut file = File::square();
    file.attribute("POSITION", F32, &(0..1000).map(|index| [index as f32, 1.0, 0.0]).collect::<Vec<_>>());
    file.attribute("NORMAL", F32, &[[0.0_f32, 0.0, 1.0]; 1000]);
    file.primitive()["indices"] = file.accessor(U16, &[[900_u16], [3], [500]]).into();
    assert_eq!(file.mesh().positions.len(), 3);
    assert_eq!(triangles(&file)[0].map(|corner| corner.x), [900.0, 3.0, 500.0]);
}

#[test]
fn broken_normals_and_uvs_are_repaired() {
    let mut file = File::square();
    file.attribute("NORMAL", F32, &[[0.0_f32; 3], [f32::NAN; 3], [0.0, 0.0, 9.0], [0.0, 0.0, 1.0]]);
    file.attribute("TEXCOORD_0", F32, &[[f32::NAN; 2]; 4]);
    assert_eq!((file.mesh().normals, &file.mesh().uvs[0]), (vec![Vec3::Z; 4], &vec![Vec2::ZERO; 4]));
}

#[test]
fn generated_bitangents_point_up_the_image() {
    for mirror in [1.0_f32, -1.0] {
        let mut file = File::square();
        file.attribute("TEXCOORD_0", F32, &CORNERS.map(|[x, y, _]| [x * mirror, 1.0 - y]));
        assert!(file.mesh().tangents.is_empty());
        file.json["materials"][0]["normalTexture"] = file.texture(&swatch([128, 128, 255, 255], ImageFormat::Png));
        let mesh = file.mesh();
        assert_eq!(mesh.tangents, [Vec4::new(mirror, 0.0, 0.0, mirror); 6]);
        assert_eq!(mesh.normals[0].cross(mesh.tangents[0].truncate()) * mesh.tangents[0].w, Vec3::Y);
    }
}

#[test]
fn the_hub_of_a_huge_fan_gets_tangents_too() {
    let rim: Vec<_> = (0..20_000).map(|step| Vec2::from_angle(step as f32 * 3e-4)).collect();
    let uvs: Vec<_> = [Vec2::ZERO].iter().chain(&rim).map(|point| Vec2::new(point.x, -point.y)).collect();
    let mut fan = lamplighter_scene::Mesh {
        positions: uvs.iter().map(|uv| Vec3::new(uv.x, -uv.y, 0.0)).collect(),
        indices: (1..rim.len() as u32).flat_map(|index| [0, index, index + 1]).collect(),
        uvs: [uvs, Vec::new()],
        ..Default::default()
    };
    fan.generate_tangents(0).unwrap();
    assert!(fan.tangents.iter().all(|tangent| tangent.abs_diff_eq(Vec4::new(1.0, 0.0, 0.0, 1.0), 1e-2)));
}

#[test]
fn the_four_heaviest_joints_are_kept() {
    let mut file = File::square();
    file.attribute("JOINTS_0", U8, &[[0_u8, 1, 2, 3]; 4]);
    file.attribute("WEIGHTS_0", F32, &[[0.25_f32, 0.01, 0.125, 0.125]; 4]);
    file.attribute("JOINTS_1", U8, &[[4_u8, 99, 99, 99]; 4]);
    file.attribute("WEIGHTS_1", F32, &[[0.5_f32, 0.0, 0.0, 0.0]; 4]);
    assert_eq!((file.mesh().joints[0], file.mesh().weights[0]), ([4, 0, 2, 3], Vec4::new(0.5, 0.25, 0.125, 0.125)));
    assert_note(&file.load(), &["four heaviest"]);
}

#[test]
fn buffers_are_found_however_their_uris_are_spelt() {
    let (folder, mut file) = (tempfile::tempdir().unwrap(), File::square());
    let expected = file.mesh();
    let (path, data) = (folder.path().join("scene.gltf"), folder.path().join("my data/größe.bin"));
    fs::create_dir(data.parent().unwrap()).unwrap();
    fs::write(&data, &file.binary).unwrap();
    let embedded = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&file.binary));
    for uri in ["my data/größe.bin", "my%20data%2Fgr%C3%B6%C3%9Fe.bin", ".\\my data\\größe.bin", &embedded] {
        file.json["buffers"][0]["uri"] = json!(uri);
        fs::write(&path, format!("\u{feff}{:#}", file.json).replace('\n', "\r\n")).unwrap();
        let loaded = gltf::load(&path, &LoadOptions::default()).unwrap();
        assert_eq!(loaded.scene.meshes().next().unwrap().1, &expected);
        assert_eq!(loaded.files.contains(&data.canonicalize().unwrap()), uri != embedded);
    }
}

#[test]
fn progress_ends_at_one() {
    let (sender, shares) = std::sync::mpsc::channel();
    let progress = std::sync::Arc::new(move |share| sender.send(share).unwrap());
    gltf::load_bytes(&File::square().glb(), &LoadOptions { progress: Some(progress), ..LoadOptions::default() })
        .unwrap();
    let shares: Vec<f32> = shares.iter().collect();
    assert!(shares.is_sorted() && shares[0] >= 0.0 && shares.last() == Some(&1.0), "{shares:?}");
}

#[test]
fn a_town_joined_into_one_mesh_is_taken_apart_between_its_objects() {
    const U32: u32 = 5125;
    const SIDE: u32 = 363;
    // Squares two metres apart, whose two triangles share positions but no vertex.
    let origin = |square: u32| Vec3::new((square % SIDE) as f32, (square / SIDE) as f32, 0.0) * 2.0;
    let corners = |square| [0, 1, 2, 0, 2, 3].map(|corner| (origin(square) + Vec3::from(CORNERS[corner])).to_array());
    let positions: Vec<_> = (0..SIDE * SIDE).flat_map(corners).collect();
    let indices: Vec<_> = (0..positions.len() as u32).map(|index| [index]).collect();
    let mut file = File::square();
    file.attribute("POSITION", F32, &positions);
    file.primitive()["indices"] = file.accessor(U32, &indices).into();

    let split = file.load().scene;
    let mut triangles = Vec::new();
    for (_, piece) in split.instances() {
        assert!(split.world_bounds(piece).size().max_element() < 100.0);
        let own: Vec<_> = split.mesh(piece.mesh).unwrap().triangles().collect();
        assert!(own.chunks(2).all(|halves| halves[0][0] == halves[1][0]), "a square is cut");
        triangles.extend(own.iter().map(|corners| corners.map(|corner| corner.to_array())));
    }
    triangles.sort_by_key(|[first, ..]| (first[1] as u32, first[0] as u32));
    assert!(triangles.as_flattened() == positions);

    let options = LoadOptions { keep_meshes_whole: true, ..LoadOptions::default() };
    assert_eq!(gltf::load_bytes(&file.glb(), &options).unwrap().scene.instances().len(), 1);
    file.root(json!({"mesh": 0}));
    assert_eq!(file.load().scene.instances().len(), 2);
}
