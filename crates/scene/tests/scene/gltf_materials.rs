//! Materials, textures and their conversions.

use glam::{Vec2, Vec3, Vec4};
use image::ImageFormat::Png;
use lamplighter_scene::gltf::{self, LoadOptions};
use lamplighter_scene::{Alpha, Material, Scene, Texture, Wrap};
use serde_json::json;

use crate::file::*;

fn texel(scene: &Scene, slot: impl Fn(&Material) -> Option<Texture>) -> [u8; 4] {
    let texture = slot(scene.materials().next().unwrap().1).unwrap();
    scene.image(texture.image).unwrap().pixels[(0, 0)].0
}

#[test]
fn factors_and_flags_are_read() {
    let mut file = File::square();
    assert_eq!(file.material(), Material { name: "materials[0]".into(), ..Material::default() });
    file.json["materials"][0] = json!({
        "name": "sign", "alphaMode": "MASK", "doubleSided": true, "emissiveFactor": [1, 0.5, 0],
        "pbrMetallicRoughness": {"baseColorFactor": [0.1, 0.2, 0.3, 0.4], "metallicFactor": 0, "roughnessFactor": 0.5},
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 40}, "KHR_materials_unlit": {}},
    });
    let expected = Material {
        name: "sign".into(),
        base_color: Vec4::new(0.1, 0.2, 0.3, 0.4),
        metallic: 0.0,
        roughness: 0.5,
        emission: Vec3::new(40.0, 20.0, 0.0),
        alpha: Alpha::Mask(0.5),
        double_sided: true,
        unlit: true,
        ..Material::default()
    };
    assert_eq!(file.material(), expected);
}

#[test]
fn a_texture_has_its_sampler_and_transform() {
    let mut file = File::square();
    let mut info = file.texture(&swatch([255; 4], Png));
    info["extensions"]["KHR_texture_transform"] =
        json!({"offset": [0, 1], "rotation": std::f32::consts::FRAC_PI_2, "scale": [0.5, 2], "texCoord": 1});
    file.json["materials"][0]["occlusionTexture"] = info;
    file.json["samplers"] = json!([{"magFilter": 9728, "minFilter": 9729, "wrapS": 33071, "wrapT": 33648}]);
    file.json["textures"][0]["sampler"] = json!(0);
    let Texture { uv_set, transform, wrap, nearest, mipmaps, .. } = file.material().occlusion_texture.unwrap();
    assert_eq!((uv_set, wrap, nearest, mipmaps), (1, [Wrap::Clamp, Wrap::Mirror], true, false));
    assert!(transform.transform_point2(Vec2::X).abs_diff_eq(Vec2::new(0.0, 0.5), 1e-6));
}

#[test]
fn a_later_uv_set_takes_a_free_slot() {
    let mut file = File::square();
    file.attribute("TEXCOORD_3", F32, &[[3.0_f32; 2]; 4]);
    file.json["materials"][0]["emissiveTexture"] = file.texture(&swatch([255; 4], Png));
    file.json["materials"][0]["emissiveTexture"]["texCoord"] = json!(3);
    let set = file.material().emission_texture.unwrap().uv_set;
    assert_eq!(file.mesh().uvs[usize::from(set)][0], Vec2::splat(3.0));
}

#[test]
fn a_missing_texture_is_named_and_replaced() {
    let (folder, mut file) = (tempfile::tempdir().unwrap(), File::square());
    let info = file.texture(&[]);
    file.json["materials"][0] = json!({
        "emissiveFactor": [1, 1, 1], "emissiveTexture": info,
        "pbrMetallicRoughness": {"baseColorTexture": info, "metallicRoughnessTexture": info},
    });
    let options = LoadOptions { root: Some(folder.path().into()), ..LoadOptions::default() };
    for (uri, cause) in [("maps/brick.png", "does not exist"), ("https://example.invalid/brick.png", "is a URL")] {
        file.json["images"][0] = json!({"name": "brick", "uri": uri});
        let loaded = gltf::load_bytes(&file.glb(), &options).unwrap();
        assert_note(&loaded, &["images[0] \"brick\"", "brick.png", cause]);
        let (_, material) = loaded.scene.materials().next().unwrap();
        assert_eq!((material.base_color.x, material.metallic, material.emission), (0.5, 0.0, Vec3::ZERO));
    }
}

#[test]
fn specular_glossiness_factors_become_plastic_or_metal() {
    let convert = |diffuse: [f32; 4], specular: [f32; 3]| {
        let mut file = File::square();
        file.json["materials"][0]["extensions"]["KHR_materials_pbrSpecularGlossiness"] =
            json!({"diffuseFactor": diffuse, "specularFactor": specular, "glossinessFactor": 0.75});
        file.material()
    };
    let (plastic, gold) = (convert([0.8, 0.1, 0.1, 1.0], [0.04; 3]), convert([0.0, 0.0, 0.0, 1.0], [1.0, 0.77, 0.34]));
    assert!(plastic.metallic < 1e-3 && plastic.base_color.abs_diff_eq(Vec4::new(0.8, 0.1, 0.1, 1.0), 1e-3));
    assert!(gold.metallic > 0.999 && gold.base_color.abs_diff_eq(Vec4::new(1.0, 0.77, 0.34, 1.0), 1e-3));
    assert_eq!(gold.roughness, 0.25);
}

#[test]
fn specular_glossiness_textures_are_converted_and_dropped() {
    let mut file = File::square();
    let [diffuse, specular] = [[0, 0, 0, 255], [255, 226, 155, 200]].map(|color| file.texture(&swatch(color, Png)));
    file.json["materials"][0]["extensions"]["KHR_materials_pbrSpecularGlossiness"] =
        json!({"diffuseTexture": diffuse, "specularGlossinessTexture": specular});
    let scene = file.load().scene;
    assert_eq!(texel(&scene, |material| material.base_color_texture), [255, 226, 155, 255]);
    assert_eq!(texel(&scene, |material| material.metallic_roughness_texture), [0, 55, 255, 255]);
    assert_eq!(scene.images().len(), 2);
}

#[test]
fn transmission_is_blended_where_its_texture_says() {
    let mut file = File::square();
    file.json["materials"][0] = json!({
        "pbrMetallicRoughness": {"metallicFactor": 0},
        "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}},
    });
    assert_note(&file.load(), &["materials[0]", "KHR_materials_transmission"]);
    assert!(file.material().alpha == Alpha::Blend && (file.material().base_color.w - 0.2).abs() < 1e-6);

    let solid = file.texture(&swatch([0, 255, 255, 255], Png));
    file.json["materials"][0]["extensions"]["KHR_materials_transmission"]["transmissionTexture"] = solid;
    assert_eq!(texel(&file.load().scene, |material| material.base_color_texture), [255; 4]);
}

#[test]
fn optional_extensions_get_one_line() {
    let mut file = File::square();
    file.json["extensionsUsed"] = json!(["KHR_materials_sheen", "KHR_materials_unlit", "KHR_materials_clearcoat"]);
    assert_eq!(file.load().notes, ["optional extensions are ignored: KHR_materials_sheen, KHR_materials_clearcoat"]);
}
