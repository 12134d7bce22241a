//! The command line's grammar and help.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueHint, value_parser};
use glam::UVec2;

/// The largest texture side that any GPU offers.
const MAX_SIDE: u32 = 16_384;
const MAX_FRAMES: i64 = 1_000_000;
/// The viewer's render scales.
pub const SCALES: RangeInclusive<f64> = 0.1..=2.0;

/// A real-time renderer for glTF scenes with thousands of shadow-casting lights.
#[derive(Parser)]
#[command(
    name = "lamplighter",
    version,
    after_help = "\
Examples:
  lamplighter view demo:street
  lamplighter render town.glb -o town.png
  lamplighter bench town.glb --ab shadows.cache=false
  lamplighter audit town.glb

Exit codes: 0 success, 1 a bad file or a failed device, 2 bad arguments or settings."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Open a scene in a window
    #[command(after_help = "\
Examples:
  lamplighter view
  lamplighter view town.glb --scale 0.5

F1 in the window lists the controls.")]
    View(ViewArguments),
    /// Draw settled frames to PNG or EXR files
    #[command(after_help = "\
Examples:
  lamplighter render demo:street -o street.png --size 1920x1080
  lamplighter render town.glb -o 'frames/####.png' --camera crane --frames 240 --fps 24
  lamplighter render town.glb -o light.exr --depth depth.exr --ids ids.png --id-names ids.json")]
    Render(RenderArguments),
    /// Time the real-time path, pass by pass
    #[command(after_help = "\
Examples:
  lamplighter bench demo:street
  lamplighter bench town.glb --ab shadows.cache=false --frames 60
  lamplighter bench town.glb --json --trace trace.json")]
    Bench(BenchArguments),
    /// List what makes a scene slow or wrong, with remedies; needs no GPU
    #[command(after_help = "Examples:\n  lamplighter audit town.glb\n  lamplighter audit town.glb --json")]
    Audit(AuditArguments),
    /// Show every setting with its value
    #[command(after_help = "\
Examples:
  lamplighter settings
  lamplighter settings --preset direct --set exposure=3 --toml > look.toml")]
    Settings(SettingsArguments),
    /// List the GPUs that --adapter can choose
    Adapters,
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(lamplighter completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct ViewArguments {
    /// A .gltf or .glb file, demo:street or demo:forest
    #[arg(default_value = "demo:street", value_hint = ValueHint::FilePath)]
    pub scene: PathBuf,
    /// Pixels drawn for each pixel of the window, along one side
    #[arg(long, default_value_t = 1.0, value_name = "S", value_parser = parse_scale)]
    pub scale: f32,
    /// Start with the animations paused
    #[arg(long)]
    pub paused: bool,
    /// Advance the animations by 1/F seconds a frame, as bench does, rather than by the clock
    #[arg(long, value_name = "F", value_parser = parse_fps)]
    pub fps: Option<f64>,
    /// Quit after drawing the scene this many times
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub frames: Option<u32>,
    /// On quitting, write the last frames' CPU spans and GPU passes for Perfetto
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    #[command(flatten)]
    pub shot: ShotOptions,
    #[command(flatten)]
    pub source: SourceOptions,
    #[command(flatten)]
    pub settings: SettingsOptions,
}

#[derive(Args)]
pub struct RenderArguments {
    /// A .gltf or .glb file, demo:street or demo:forest
    #[arg(value_hint = ValueHint::FilePath)]
    pub scene: PathBuf,
    /// A .png (the finished picture) or .exr (linear, in cd/m²); #### becomes the frame's number
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// How many frames to draw
    #[arg(long, default_value_t = 1, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_FRAMES))]
    pub frames: u32,
    /// The number of the first frame; frame k shows time T + k/F
    #[arg(long, default_value_t = 0, value_name = "K")]
    pub first: u32,
    /// Frames a second
    #[arg(long, default_value_t = 30.0, value_name = "F", value_parser = parse_fps)]
    pub fps: f64,
    /// Also write depth along the view axis, in metres
    #[arg(long, value_name = "OUT.exr")]
    pub depth: Option<PathBuf>,
    /// Also write world-space normals
    #[arg(long, value_name = "OUT.exr")]
    pub normals: Option<PathBuf>,
    /// Also write each pixel's instance number as R + 256 G + 65536 B, with 0 for none
    #[arg(long, value_name = "OUT.png")]
    pub ids: Option<PathBuf>,
    /// Also write the name of each instance number
    #[arg(long, value_name = "OUT.json")]
    pub id_names: Option<PathBuf>,
    #[command(flatten)]
    pub shot: ShotOptions,
    #[command(flatten)]
    pub source: SourceOptions,
    #[command(flatten)]
    pub settings: SettingsOptions,
}

#[derive(Args)]
pub struct BenchArguments {
    /// A .gltf or .glb file, demo:street or demo:forest
    #[arg(value_hint = ValueHint::FilePath)]
    pub scene: PathBuf,
    /// How many frames to time
    #[arg(long, default_value_t = 30, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_FRAMES))]
    pub frames: u32,
    /// Frames a second of scene time; frame k shows time T + k/F
    #[arg(long, default_value_t = 30.0, value_name = "F", value_parser = parse_fps)]
    pub fps: f64,
    /// Untimed frames of the first pose
    #[arg(long, default_value_t = 6, value_name = "N", value_parser = value_parser!(u32).range(..=MAX_FRAMES))]
    pub warmup: u32,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// Save the last frame as a .png or .exr, or every frame if the name has ####; side b goes to OUT.b.png
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Compare with a side b that has this setting changed (repeats)
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_assignment)]
    pub ab: Vec<Assignment>,
    /// Write CPU spans and GPU passes for Perfetto
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// When run under RenderDoc or Xcode, capture one more frame after the timed ones
    #[arg(long, conflicts_with = "ab")]
    pub capture: bool,
    #[command(flatten)]
    pub shot: ShotOptions,
    #[command(flatten)]
    pub source: SourceOptions,
    #[command(flatten)]
    pub settings: SettingsOptions,
}

#[derive(Args)]
pub struct AuditArguments {
    /// A .gltf or .glb file, demo:street or demo:forest
    #[arg(value_hint = ValueHint::FilePath)]
    pub scene: PathBuf,
    /// Print JSON, with every node's name
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub source: SourceOptions,
    #[command(flatten)]
    pub settings: SettingsOptions,
}

#[derive(Args)]
pub struct SettingsArguments {
    /// Print an object from every key to its value
    #[arg(long)]
    pub json: bool,
    /// Print the settings that differ from their defaults, as a file for --config
    #[arg(long, conflicts_with = "json")]
    pub toml: bool,
    #[command(flatten)]
    pub settings: SettingsOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Shot")]
pub struct ShotOptions {
    /// A camera's or its node's name [default: the first camera, else one that frames the scene]
    #[arg(long, value_name = "NAME")]
    pub camera: Option<String>,
    /// A pose saved from the viewer, in place of a camera
    #[arg(long, value_name = "FILE", conflicts_with = "camera")]
    pub pose: Option<PathBuf>,
    /// Width and height in pixels
    #[arg(long, default_value = "1280x720", value_name = "WxH", value_parser = parse_size)]
    pub size: UVec2,
    /// The scene's time at frame 0, in seconds
    #[arg(long, default_value_t = 0.0, value_name = "T", value_parser = parse_time, allow_hyphen_values = true)]
    pub time: f64,
    /// The GPU, by its number or a part of its name in `lamplighter adapters` [default: the fastest]
    #[arg(long, value_name = "GPU")]
    pub adapter: Option<String>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Scene")]
pub struct SourceOptions {
    /// The folder within which the scene may read files [default: its own]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub root: Option<PathBuf>,
    /// Which of a file's scenes to open, from 0 [default: the one that the file names]
    #[arg(long = "scene", value_name = "INDEX")]
    pub scene_index: Option<usize>,
    /// The seed of a demo scene
    #[arg(long, default_value_t = 1, value_name = "N")]
    pub seed: u64,
}

#[derive(Args)]
#[command(next_help_heading = "Settings")]
pub struct SettingsOptions {
    /// Start from a preset: blender, direct or reference-rule (repeats)
    #[arg(long, value_name = "NAME")]
    pub preset: Vec<String>,
    /// Then read settings from a file (repeats)
    #[arg(long, value_name = "FILE.toml")]
    pub config: Vec<PathBuf>,
    /// Then change one setting; `lamplighter settings` lists them (repeats)
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_assignment)]
    pub set: Vec<Assignment>,
}

/// `KEY=VALUE`, split.
pub type Assignment = (String, String);

fn parse_assignment(text: &str) -> Result<Assignment, &'static str> {
    let (key, value) = text.split_once('=').ok_or("write KEY=VALUE, as in shadows.enable=false")?;
    Ok((key.to_owned(), value.to_owned()))
}

fn parse_size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    text.split_once(['x', 'X', '×', '*', ','])
        .and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)))
        .ok_or(format!("write a width and a height from 1 to {MAX_SIDE}, as in 1920x1080"))
}

pub fn parse_time(text: &str) -> Result<f64, String> {
    parse_between(text, -1e9..=1e9)
}

pub fn parse_scale(text: &str) -> Result<f32, String> {
    parse_between(text, SCALES).map(|scale| scale as f32)
}

fn parse_fps(text: &str) -> Result<f64, String> {
    parse_between(text, 0.001..=1e6)
}

fn parse_between(text: &str, range: RangeInclusive<f64>) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|number| range.contains(number));
    number.ok_or(format!("write a number from {} to {}", range.start(), range.end()))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn the_grammar_is_consistent() {
        Arguments::command().debug_assert();
    }

    #[test]
    fn sizes_are_read_as_people_type_them() {
        for text in ["1920x1080", "1920X1080", "1920 × 1080", "1920*1080"] {
            assert_eq!(parse_size(text), Ok(UVec2::new(1920, 1080)));
        }
        for text in ["1920", "0x10", "-1x10", "99999x10", "1x2x3", ""] {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }
}
