//! Exit codes, messages, settings and behaviour in a shell.

use std::io;

use serde_json::json;

use crate::studio::{Run, Studio, yard};

#[test]
fn bad_arguments_and_settings_exit_with_2_and_say_what_would_work() {
    let studio = Studio::new();
    studio.write("typo.toml", "[shadows]\ncach = false\n");
    for (arguments, words) in [
        ("render yard.gltf -o a.png --camera side", &["side", "top", "front"][..]),
        ("render yard.gltf -o a.png --set shadow.enabled=false", &["shadows.enable"]),
        ("render yard.gltf -o a.png --set lod.error=-1", &["lod.error", "from 0"]),
        ("render yard.gltf -o a.png --set lod.error", &["KEY=VALUE"]),
        ("render yard.gltf -o a.png --preset fast", &["direct"]),
        ("render yard.gltf -o a.png --config typo.toml", &["typo.toml", "shadows.cache"]),
        ("render yard.gltf -o a.png --size 0x10", &["1920x1080"]),
        ("render yard.gltf -o a.png --fps 0", &["--fps"]),
        ("render yard.gltf -o a.png --time nan", &["--time"]),
        ("render yard.gltf -o a.png --frames 2", &["####"]),
        ("render yard.gltf -o a.png --adapter no-such-gpu", &["the adapters are 0"]),
        ("render yard.gltf -o a.jpg", &[".png or .exr"]),
        ("render demo:moon -o a.png", &["demo:street"]),
        ("bench yard.gltf --ab aa=msaa", &["taa"]),
        ("bench yard.gltf --frames 0", &["--frames"]),
    ] {
        studio.refuses(arguments, 2, words);
    }
}

#[test]
fn bad_files_exit_with_1_and_are_named() {
    let studio = Studio::new();
    studio.write("cut.gltf", &yard().to_string()[..200]);
    studio.refuses("render missing.glb -o a.png", 1, &["missing.glb"]);
    studio.refuses("bench cut.gltf", 1, &["cut.gltf"]);
    studio.refuses("audit cut.gltf", 1, &["cut.gltf"]);
    studio.refuses("render yard.gltf -o a.png --pose cut.gltf", 1, &["cut.gltf", "not a pose"]);
}

#[test]
fn later_sources_of_settings_win() {
    let studio = Studio::new();
    studio.write("look.toml", "\u{feff}exposure = 5\r\n[lod]\r\nerror = 3\r\n");
    let settings = studio.run_json("settings --set lod.error=0.05 --config look.toml --preset direct");
    assert_eq!(
        [&settings["aa"], &settings["exposure"], &settings["lod.error"]],
        [&json!("off"), &json!(5.0), &json!(0.05)]
    );
}

#[test]
fn printed_settings_can_be_read_back() {
    let studio = Studio::new();
    studio.write("saved.toml", studio.run("settings --preset direct --set sun.tiers=off --toml"));
    let expected = studio.run_json("settings --preset direct --set sun.tiers=off");
    assert_eq!(studio.run_json("settings --config saved.toml"), expected);
}

#[test]
fn the_fixed_keys_exist() {
    let settings = Studio::new().run_json("settings");
    for key in "shadows.enable shadows.cache cull.frustum cull.occlusion lod.enable batching.enable".split(' ') {
        assert_eq!(settings[key], true, "{key}");
    }
    let significance = "enable metric min_screen_coverage hysteresis rescan_interval update_interval keep_within \
        draw_debug casters";
    let others = "sun.tiers sun.tight_fit bloom.enable ssao.enable aa tonemap chromatic_aberration exposure \
        environment background profile";
    let keys = significance.split(' ').map(|key| format!("significance.{key}"));
    for key in keys.chain(others.split(' ').map(str::to_owned)) {
        assert!(!settings[&key].is_null(), "{key}");
    }
}

#[test]
fn help_version_adapters_and_completions_are_plain_text() {
    let studio = Studio::new();
    for (arguments, expected) in [
        ("--help", "Examples:"),
        ("bench --help", "--ab shadows.cache=false"),
        ("--version", env!("CARGO_PKG_VERSION")),
        ("adapters", "\n0 "),
        ("completions bash", "--warmup"),
    ] {
        let text = studio.run(arguments);
        assert!(text.contains(expected) && !text.contains('\u{1b}'), "{arguments}: {text}");
    }
}

#[test]
fn a_closed_pipe_is_a_quiet_end() {
    for arguments in ["settings", "completions zsh", "--help"] {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let run = Run::of(Studio::new().command(arguments).stdout(writer));
        assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""), "{arguments}");
    }
}

#[test]
fn names_from_a_file_cannot_steer_the_terminal() {
    let (studio, mut scene) = (Studio::new(), yard());
    let name = "evil\u{1b}[2J\u{9b}\"\r";
    scene["nodes"][2]["name"] = json!(name);
    scene["nodes"][3]["name"] = json!(name);
    scene["extensions"]["KHR_lights_punctual"]["lights"][0] = json!({"type": "point", "intensity": 200});
    studio.write("yard.gltf", scene.to_string());
    for arguments in ["render yard.gltf -o a.png --camera none", "audit yard.gltf", "audit yard.gltf --json"] {
        let run = Run::of(&mut studio.command(arguments));
        let text = run.stdout + &run.stderr;
        assert!(text.contains("evil") && !text.contains(['\u{1b}', '\u{9b}', '\r']), "{arguments}: {text:?}");
    }
    assert!(studio.run_json("audit yard.gltf").to_string().contains(&json!(name).to_string()));
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_driver_or_a_display_it_says_what_to_do() {
    let studio = Studio::new();
    let driverless = |arguments| {
        let none = studio.path("none.json");
        Run::of(studio.command(arguments).env("VK_DRIVER_FILES", &none).env("VK_ICD_FILENAMES", &none))
    };
    let run = driverless("render yard.gltf -o a.png");
    assert!(run.code == Some(1) && run.stderr.contains("mesa-vulkan-drivers"), "{}", run.stderr);
    assert_eq!(driverless("audit yard.gltf").code, Some(0));

    let run = Run::of(studio.command("view yard.gltf").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"));
    assert!(run.code == Some(1) && run.stderr.contains("lamplighter render yard.gltf"), "{}", run.stderr);
}
