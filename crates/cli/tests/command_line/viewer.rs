//! Drives the real window on a virtual display. It needs `Xvfb` and `xdotool`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use image::RgbImage;
use serde_json::json;

use crate::studio::{Run, Studio, yard};

/// Only ends a test that would otherwise hang.
const PATIENCE: Duration = Duration::from_secs(60);

/// A child process that does not outlive its test.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Session<'a> {
    studio: &'a Studio,
    viewer: Process,
    messages: Receiver<String>,
    window: String,
    display: String,
    _server: Process,
}

/// A server on a display number of its own choosing, and that display's name.
fn start_display() -> (Process, String) {
    let mut command = Command::new("Xvfb");
    command.args(["-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp", "-noreset", "-r"]);
    let mut server = Process(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is installed"));
    let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().expect("Xvfb starts").unwrap();
    (server, format!(":{number}"))
}

impl<'a> Session<'a> {
    fn open(studio: &'a Studio, arguments: &str) -> Self {
        let (_server, display) = start_display();
        let mut command = studio.command(arguments);
        command.env("DISPLAY", &display).env("WINIT_X11_SCALE_FACTOR", "1").env_remove("WAYLAND_DISPLAY");
        let mut viewer = Process(command.stderr(Stdio::piped()).spawn().unwrap());
        let (sender, messages) = mpsc::channel();
        let lines = BufReader::new(viewer.0.stderr.take().unwrap()).lines();
        thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));

        let mut session = Self { studio, viewer, messages, window: String::new(), display, _server };
        session.wait_for("opened");
        session.window = session.xdotool(&["search", "--sync", "--name", "lamplighter"]).trim().to_owned();
        session.act("windowfocus --sync WINDOW");
        session
    }

    fn xdotool(&self, arguments: &[&str]) -> String {
        let run = Run::of(Command::new("xdotool").args(arguments).env("DISPLAY", &self.display));
        assert_eq!(run.code, Some(0), "xdotool {arguments:?}: {}", run.stderr);
        run.stdout
    }

    fn act(&self, script: &str) {
        self.xdotool(&script.replace("WINDOW", &self.window).split(' ').collect::<Vec<_>>());
    }

    /// Types a line in the open console. A tab in it completes.
    fn enter(&self, line: &str) {
        self.xdotool(&["type", line]);
        self.act("key Return");
    }

    /// The rest of the next message that starts with `start`.
    #[track_caller]
    fn wait_for(&self, start: &str) -> String {
        let mut passed = Vec::new();
        while let Ok(message) = self.messages.recv_timeout(PATIENCE) {
            match message.strip_prefix(start) {
                Some(rest) => return rest.trim().to_owned(),
                None => passed.push(message),
            }
        }
        panic!("no message starts with {start:?}: {passed:#?}");
    }

    fn saved_file(&self) -> String {
        self.wait_for("saved").split(';').next().unwrap().to_owned()
    }

    fn screenshot(&self) -> RgbImage {
        self.act("key F12");
        self.studio.image(&self.saved_file()).to_rgb8()
    }

    /// Takes screenshots until one shows that an event has come through.
    fn screenshot_when(&self, is_ready: impl Fn(&RgbImage) -> bool) -> RgbImage {
        (0..20).map(|_| self.screenshot()).find(is_ready).expect("the picture changes as expected")
    }

    /// The saved pose's file, and its position.
    fn pose(&self) -> (String, [f64; 3]) {
        self.act("key p");
        let file = self.saved_file();
        let position = serde_json::from_value(self.studio.json(&file)["position"].clone()).unwrap();
        (file, position)
    }

    fn exit_code(mut self) -> Option<i32> {
        while self.messages.recv_timeout(PATIENCE).is_ok() {}
        self.viewer.0.wait().unwrap().code()
    }
}

fn brightness(picture: &RgbImage) -> f64 {
    picture.iter().map(|&level| f64::from(level)).sum::<f64>() / picture.len() as f64
}

#[test]
fn a_user_moves_types_resizes_and_quits() {
    let studio = Studio::new();
    let session = Session::open(&studio, "view yard.gltf --size 320x240 --paused --preset direct --camera front");
    let first = session.screenshot_when(|picture| brightness(picture) > 1.0);
    assert_eq!((first.dimensions(), session.pose().1), ((320, 240), [0.0, 2.0, 9.0]));

    session.act("key w");
    let (_, [x, y, z]) = session.pose();
    assert!(x.abs() < 1e-6 && (y - 2.0).abs() < 1e-6 && z < 9.0, "W flies ahead: {x} {y} {z}");

    // Each pose waits for a frame, so that the press and the movement are seen apart.
    session.act("mousemove --window WINDOW 160 60 mousedown 1");
    session.pose();
    session.act("mousemove --window WINDOW 200 80");
    session.pose();
    session.act("mouseup 1");
    let (pose_file, [x, y, _]) = session.pose();
    assert!(x < 0.0 && y > 2.0, "dragging right and down orbits left and up: {x} {y}");

    let moved = session.screenshot();
    studio.run(&format!("render yard.gltf --size 320x240 --preset direct --pose {pose_file} -o again.png"));
    let again = studio.image("again.png").to_rgb8();
    let differing = |a: &RgbImage, b: &RgbImage| a.iter().zip(b.iter()).filter(|(a, b)| a.abs_diff(**b) > 8).count();
    assert!(differing(&moved, &again) * 10 < differing(&moved, &first), "render draws the saved pose");

    session.act("key grave");
    session.enter("shadows.en\tf\t");
    session.enter("shadows.enable");
    assert_eq!(session.wait_for("shadows.enable ="), "false");
    assert!(brightness(&session.screenshot()) > brightness(&moved), "the shadow is gone");
    session.enter("shadows.enabel true");
    assert!(session.wait_for("error:").contains("shadows.enable"));
    session.act("key Up Up Return");
    assert_eq!(session.wait_for("shadows.enable ="), "false");
    session.enter("save look.toml");
    assert_eq!(studio.run_json(&format!("settings --config {}", session.saved_file()))["shadows.enable"], false);

    let before = session.screenshot();
    for (key, on, off) in [("debug_view", "normal", "off"), ("significance.draw_debug", "true", "false")] {
        session.enter(&format!("{key} {on}"));
        session.screenshot_when(|picture| *picture != before);
        session.enter(&format!("{key} {off}"));
        session.screenshot_when(|picture| *picture == before);
    }

    session.act("key F1 F2 F3 F4 F5 windowsize --sync WINDOW 1 1");
    session.screenshot_when(|picture| picture.dimensions() == (1, 1));
    session.act("windowunmap --sync WINDOW windowmap --sync WINDOW windowsize --sync WINDOW 320 240");
    session.act("windowfocus --sync WINDOW");
    assert!(session.screenshot_when(|picture| picture.dimensions() == (320, 240)) == before);

    session.act("key ctrl+q");
    assert_eq!(session.exit_code(), Some(0));
}

#[test]
fn a_changed_file_is_reloaded_and_a_broken_one_leaves_the_scene() {
    let (studio, mut dimmed) = (Studio::new(), yard());
    let session =
        Session::open(&studio, "view yard.gltf --size 320x240 --scale 0.5 --paused --preset direct --trace t.json");
    let first = session.screenshot_when(|picture| brightness(picture) > 1.0);
    assert_eq!(first.dimensions(), (160, 120));

    studio.write("yard.gltf", "{");
    assert!(session.wait_for("error:").contains("yard.gltf"));
    assert!(session.screenshot() == first);

    // This one loads, but no frame of it can be drawn.
    let mut blind = yard();
    blind["cameras"][0]["perspective"]["yfov"] = json!(1e-40);
    studio.write("yard.gltf", blind.to_string());
    session.wait_for("opened");
    assert!(session.wait_for("error:").contains("yard.gltf: the camera is unusable"));
    assert!(session.screenshot() == first);

    dimmed["extensions"]["KHR_lights_punctual"]["lights"][0]["intensity"] = json!(20);
    studio.write("yard.gltf", dimmed.to_string());
    session.wait_for("opened");
    let dim = session.screenshot();
    assert!(0.0 < brightness(&dim) && brightness(&dim) < brightness(&first));

    // A new profile takes a new device and a new surface, as a lost one does.
    session.act("key grave");
    session.enter("profile portable");
    session.enter("profile");
    assert_eq!(session.wait_for("profile ="), "portable");
    assert!((brightness(&session.screenshot()) - brightness(&dim)).abs() < 0.5);

    session.act("key Escape");
    session.pose();
    session.act("key grave");
    session.enter("quit");
    assert_eq!(session.exit_code(), Some(0));
    assert!(studio.json("t.json").to_string().contains("present"));
}

#[test]
fn a_first_scene_that_cannot_load_ends_with_1() {
    let (_server, display) = start_display();
    let run = Run::of(Studio::new().command("view missing.glb").env("DISPLAY", display).env_remove("WAYLAND_DISPLAY"));
    assert!(run.code == Some(1) && run.stderr.contains("missing.glb"), "{}", run.stderr);
}
