use std::fmt::Write;
use std::fs;
use std::path::Path;

use super::*;

fn refusal(key: &str, text: &str) -> String {
    let mut settings = Settings::default();
    let message = settings.set(key, text).unwrap_err().to_string();
    assert_eq!(settings, Settings::default());
    message
}

#[test]
fn defaults_and_presets_are_valid() {
    Settings::default().validate().unwrap();
    for preset in PRESETS {
        assert_ne!(Settings::preset(preset.name).unwrap(), Settings::default());
    }
}

#[test]
fn text_is_read_as_people_type_it() {
    let mut settings = Settings::default();
    for (key, text) in [("Shadows.Enable", " Off "), ("debug-view", "BASE_COLOR"), ("exposure", "-1.5")] {
        settings.set(key, text).unwrap();
    }
    assert!(!settings.shadows.enable);
    assert_eq!((settings.debug_view, settings.exposure), (DebugView::BaseColor, Exposure::Ev100(-1.5)));
}

#[test]
fn a_wrong_name_gets_the_nearest() {
    for (typed, meant) in [
        ("shadow.enabled", "shadows.enable"),
        ("shadows", "shadows.enable"),
        ("anisotropy", "textures.anisotropy"),
        ("tone_map", "tonemap"),
    ] {
        assert!(refusal(typed, "1").ends_with(meant), "{}", refusal(typed, "1"));
    }
}

#[test]
fn a_wrong_value_is_told_what_is_accepted() {
    assert!(refusal("textures.anisotropy", "17").ends_with("a whole number from 1 to 16"));
    assert!(refusal("lod.error", "NaN").contains("lod.error"));
    assert!(refusal("aa", "msaa").contains("taa, off"));
    assert!(refusal("environment", "nome").contains("auto, none"));
}

#[test]
fn validation_finds_what_code_got_wrong() {
    let mut settings = Settings::default();
    settings.lights.cutoff = 0.0;
    assert!(settings.validate().unwrap_err().to_string().starts_with("lights.cutoff"));
    assert!(Settings { exposure: Exposure::Ev100(f32::NAN), ..Settings::default() }.validate().is_err());
}

#[test]
fn every_key_survives_a_trip_through_toml() {
    for key in KEYS {
        let limits = key.range.iter().flat_map(|range| [range.start().to_string(), range.end().to_string()]);
        for text in key.kind.words().iter().map(|&word| word.to_owned()).chain(limits) {
            let (mut written, mut read) = (Settings::default(), Settings::default());
            key.set(&mut written, &text).unwrap();
            read.apply_toml(&written.to_toml()).unwrap();
            assert_eq!(key.get(&read).to_string(), text, "{}", key.name);
        }
    }
}

#[test]
fn files_are_read_as_editors_save_them() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("look.toml");
    let text = "\u{feff}environment = 'sky.hdr'\r\n\"lod.error\" = 2\r\n[shadows]\r\natlas_size = 1024.0\r\n";
    fs::write(&path, text).unwrap();
    let mut settings = Settings::default();
    settings.apply_file(&path).unwrap();
    assert_eq!((settings.lod.error, settings.shadows.atlas_size), (2.0, 1024));
    assert_eq!(settings.environment, Environment::File(folder.path().join("sky.hdr")));
}

#[test]
fn a_broken_file_names_the_line_and_changes_nothing() {
    let mut settings = Settings::default();
    let message = settings.apply_toml("lod.error = 2\naa = off\n").unwrap_err().to_string();
    assert!(message.starts_with("line 2, \"aa = off\""), "{message}");
    assert!(settings.apply_toml("aa = 'off'\nlod.error = -1").is_err());
    assert_eq!(settings, Settings::default());
}

fn reference_tables() -> Result<String, std::fmt::Error> {
    let mut page = String::from("## Keys\n\n| Key | Default | Takes | Meaning |\n|---|---|---|---|\n");
    for key in KEYS {
        let default = key.get(&Settings::default());
        writeln!(page, "| `{}` | `{default}` | {} | {} |", key.name, key.accepts(), key.help())?;
    }
    page.push_str("\n## Presets\n\n| Preset | Purpose | Sets |\n|---|---|---|\n");
    for preset in PRESETS {
        let values: Vec<_> = preset.values.iter().map(|(key, text)| format!("`{key}={text}`")).collect();
        writeln!(page, "| `{}` | {} | {} |", preset.name, preset.help, values.join(", "))?;
    }
    Ok(page)
}

#[test]
fn the_reference_page_matches_the_declaration() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/settings.md");
    let page = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let introduction = page.split("## Keys").next().unwrap();
    let expected = introduction.to_owned() + &reference_tables().unwrap();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &expected).unwrap();
    } else {
        assert!(page == expected, "docs/settings.md is out of date: run this test with UPDATE_DOCS=1");
    }
}
