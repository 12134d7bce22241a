//! From a file's bytes to its JSON, and whether that is a glTF that can be read.

use super::error::{LoadError, LoadErrorKind, Result, ensure};
use super::json::{Asset, Header, Root};
use super::notes::Notes;

const SUPPORTED: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

/// The JSON of a `.gltf` or `.glb`, and a `.glb`'s binary chunk.
pub fn parse<'a>(bytes: &'a [u8], notes: &Notes) -> Result<(Root, Option<&'a [u8]>)> {
    let (text, binary) = if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
    let text = String::from_utf8_lossy(text);
    let root = parse_json(text.trim_start_matches('\u{feff}').trim_start())?;
    check_version(&root.asset)?;
    check_extensions(&root, notes)?;
    Ok((root, binary))
}

fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    ensure!(bytes.len() >= 20, "the file is cut short: its {} bytes do not hold a GLB header", bytes.len());
    let (version, length) = (word(&bytes[4..]), word(&bytes[8..]));
    if version != 2 {
        return Err(unsupported_version(version));
    }
    ensure!(length <= bytes.len(), "the file is cut short: it has {} of its {length} bytes", bytes.len());

    let (mut text, mut binary) = (None, None);
    let mut rest = bytes.get(12..length).unwrap_or_default();
    while let Some((header, body)) = rest.split_first_chunk::<8>() {
        let size = word(header);
        ensure!(size <= body.len(), "a chunk claims {size} bytes, but only {} are left", body.len());
        match &header[4..] {
            b"JSON" => text = text.or(Some(&body[..size])),
            b"BIN\0" => binary = binary.or(Some(&body[..size])),
            _ => {}
        }
        rest = &body[size..];
    }
    Ok((text.ok_or_else(|| LoadError::invalid("the GLB has no JSON chunk"))?, binary))
}

/// The little-endian number in the first four bytes.
fn word(bytes: &[u8]) -> usize {
    bytes.first_chunk().map_or(0, |&word| u32::from_le_bytes(word) as usize)
}

fn parse_json(text: &str) -> Result<Root> {
    if text.starts_with("version https://git-lfs") {
        return Err(LoadError::new(LoadErrorKind::Invalid, "this is only a Git LFS pointer", "run `git lfs pull`"));
    }
    if !text.starts_with('{') {
        let cause =
            if text.is_empty() { "the file is empty" } else { "this is neither a GLB nor glTF's JSON in UTF-8" };
        return Err(LoadError::new(LoadErrorKind::Invalid, cause, "export the scene as glTF 2.0 (.glb or .gltf)"));
    }
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text)).or_else(|error| {
        // Another version has another layout, and its number is the better explanation.
        if let Ok(Header { asset }) = serde_json::from_str(text) {
            check_version(&asset)?;
        }
        let (path, cause) = (error.path().to_string(), error.inner());
        let fault = LoadError::invalid(if cause.is_eof() {
            format!("the file is cut short: {cause}")
        } else {
            cause.to_string()
        });
        Err(if matches!(&*path, "." | "?") { fault } else { fault.at(path) })
    })
}

fn check_version(asset: &Asset) -> Result<()> {
    ensure!(!asset.version.is_empty(), "this JSON is not glTF: it has no asset.version");
    match &asset.min_version {
        Some(needed) if needed != "2.0" => Err(unsupported_version(needed).at("asset.minVersion")),
        _ if asset.version.split('.').next() != Some("2") => {
            Err(unsupported_version(&asset.version).at("asset.version"))
        }
        _ => Ok(()),
    }
}

fn unsupported_version(version: impl std::fmt::Display) -> LoadError {
    let cause = format!("the file needs glTF {version}, and only 2.0 is supported");
    LoadError::new(LoadErrorKind::Unsupported, cause, "export or convert it as glTF 2.0")
}

fn check_extensions(root: &Root, notes: &Notes) -> Result<()> {
    let unsupported = |names: &[String]| {
        let names: Vec<_> = names.iter().map(String::as_str).filter(|name| !SUPPORTED.contains(name)).collect();
        (!names.is_empty()).then(|| names.join(", "))
    };
    if let Some(names) = unsupported(&root.extensions_required) {
        let cause = format!("the file requires {names}, which is not supported");
        return Err(
            LoadError::new(LoadErrorKind::Unsupported, cause, "export it without that").at("extensionsRequired")
        );
    }
    if let Some(names) = unsupported(&root.extensions_used) {
        notes.add(format!("optional extensions are ignored: {names}"));
    }
    Ok(())
}
