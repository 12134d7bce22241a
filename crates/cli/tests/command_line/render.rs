//! `render`: what it writes, and what it must never destroy.

use std::f32::consts::PI;

use image::{ColorType, GenericImageView};
use serde_json::json;

use crate::studio::{Run, Studio, yard};

/// An odd size, so that a pixel's centre lies on the camera's axis.
const RENDER: &str = "render yard.gltf --size 65X49";
const CENTRE: (u32, u32) = (32, 24);

#[test]
fn a_png_is_written_in_silence() {
    let studio = Studio::new();
    let run = Run::of(&mut studio.command(&format!("{RENDER} -o Yard.PNG")));
    assert_eq!((run.code, run.stdout.as_str()), (Some(0), ""), "{}", run.stderr);
    assert!(!run.stderr.contains(['\r', '\u{1b}']), "no bar is drawn into a pipe: {:?}", run.stderr);
    let picture = studio.image("Yard.PNG");
    assert_eq!((picture.dimensions(), picture.color()), ((65, 49), ColorType::Rgb8));
    assert!(picture.to_rgb8()[CENTRE][1] > 40, "the crate is lit");
}

#[test]
fn an_exr_holds_candela_per_square_metre_whatever_the_exposure() {
    let studio = Studio::new();
    // The crate's top is 2 m below the lamp and 2 m to its side. Fresnel and gloss move it a few percent off Lambert.
    let lambert = 0.5 / PI * 200.0 / 8.0 * 0.5_f32.sqrt();
    for ev100 in [0, 6] {
        studio.run(&format!("{RENDER} -o a.exr --preset direct --set exposure={ev100}"));
        let luminance = studio.image("a.exr").to_rgb32f()[CENTRE][1];
        assert!((luminance / lambert - 1.0).abs() < 0.05, "{luminance} against {lambert}");
    }
}

#[test]
fn a_transparent_background_puts_coverage_in_alpha() {
    let studio = Studio::new();
    for name in ["a.png", "a.exr"] {
        studio.run(&format!("{RENDER} -o {name} --set background=transparent"));
        let picture = studio.image(name).to_rgba8();
        assert_eq!((picture[CENTRE][3], picture[(0, 0)][3]), (255, 0), "{name}");
    }
}

#[test]
fn depth_normals_and_ids_describe_the_same_pixels() {
    let studio = Studio::new();
    studio.run(&format!("{RENDER} -o a.png --depth d.exr --normals n.exr --ids i.png --id-names i.json"));
    let (depth, normals) = (studio.image("d.exr").to_rgb32f(), studio.image("n.exr").to_rgb32f());
    let (ids, names) = (studio.image("i.png").to_rgb8(), studio.json("i.json"));
    for (pixel, metres, name) in [(CENTRE, 9.0, "crate"), ((42, 30), 10.0, "floor")] {
        assert!((depth[pixel][0] - metres).abs() < 1e-3, "{:?}", depth[pixel]);
        assert!(normals[pixel][1] > 0.999, "{:?}", normals[pixel]);
        assert_eq!(names[ids[pixel][0].to_string()], name);
    }
    assert_eq!(ids[(0, 0)].0, [0; 3]);
}

#[test]
fn separate_jobs_give_the_bytes_of_one_run() {
    let (studio, mut without_cameras) = (Studio::new(), yard());
    without_cameras["scenes"][0]["nodes"] = json!([1, 2]);
    studio.write("bare.gltf", without_cameras.to_string());
    for (scene, extension) in [("yard.gltf", "png"), ("bare.gltf", "exr")] {
        let render = format!("render {scene} --size 64x48 --time 0.1 --fps 5");
        studio.run(&format!("{render} -o whole####.{extension} --frames 4"));
        studio.run(&format!("{render} -o part####.{extension} --first 2 --frames 2"));
        let frame = |name| studio.read(&format!("{name}.{extension}"));
        assert!(frame("whole0002") == frame("part0002") && frame("whole0003") == frame("part0003"), "{scene}");
        assert!(frame("whole0002") != frame("whole0003"), "the crate moves");
    }
}

#[test]
fn an_unwritable_or_repeated_output_is_refused() {
    let studio = Studio::new();
    std::fs::create_dir(studio.path("folder.png")).unwrap();
    studio.refuses(&format!("{RENDER} -o nowhere/a.png"), 1, &["nowhere/a.png", "folder does not exist"]);
    studio.refuses(&format!("{RENDER} -o folder.png"), 1, &["folder.png"]);
    studio.refuses(&format!("{RENDER} -o a.png --depth nowhere/d.exr"), 1, &["d.exr"]);
    studio.refuses(&format!("{RENDER} -o a.exr --depth ./a.exr"), 2, &["two outputs"]);
}

#[test]
fn no_input_is_overwritten() {
    let (studio, mut scene) = (Studio::new(), yard());
    image::RgbImage::new(2, 2).save(studio.path("brick01.png")).unwrap();
    scene["images"] = json!([{"uri": "brick01.png"}]);
    scene["textures"] = json!([{"source": 0}]);
    scene["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
    studio.write("yard.gltf", scene.to_string());
    studio.write("look.toml", "environment = 'sky.exr'");
    studio.write("sky.exr", "never read");
    for arguments in [
        "render yard.gltf -o ./brick01.png",
        "render yard.gltf -o brick##.png --frames 3",
        "render yard.gltf -o a.png --id-names yard.bin",
        "render yard.gltf -o sky.exr --config look.toml",
        "bench yard.gltf --trace yard.gltf",
        "bench yard.gltf --trace look.toml --config look.toml",
    ] {
        studio.refuses(arguments, 2, &["one of the inputs"]);
    }
}

#[test]
fn a_failed_run_leaves_the_earlier_picture() {
    let studio = Studio::new();
    studio.write("a.png", "earlier");
    studio.refuses(&format!("{RENDER} -o a.png --camera side"), 2, &["side"]);
    studio.refuses("render missing.glb -o a.png", 1, &["missing.glb"]);
    assert_eq!(studio.read("a.png"), b"earlier");
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_ends_quietly_and_leaves_whole_frames() {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    let studio = Studio::new();
    let mut command = studio.command(&format!("{RENDER} -o f####.png --frames 9000 --preset direct"));
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    while !studio.path("f0002.png").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    // Test runners that start in the background ignore SIGINT, and their children with them. SIGTERM acts alike.
    Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.signal(), String::from_utf8_lossy(&output.stderr).as_ref()), (Some(15), ""));
    for name in studio.names().iter().filter(|name| name.ends_with(".png")) {
        assert_eq!(studio.image(name).dimensions(), (65, 49));
    }
}
