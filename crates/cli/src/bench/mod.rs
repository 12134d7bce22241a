//! The `bench` command: times the real-time path, alone or against a changed setting.

mod comparison;
mod estimate;
mod report;
mod side;
mod thread_clocks;

use std::ops::Range;
use std::time::Instant;

use lamplighter::Settings;

use self::comparison::Comparison;
use self::report::Report;
use self::side::Side;
use crate::arguments::BenchArguments;
use crate::capture::Debugger;
use crate::failure::Result;
use crate::output::{self, Pattern};
use crate::trace::Trace;
use crate::{pictures, settings, terminal};

/// What sets one side apart from the other.
struct Plan {
    name: &'static str,
    settings: Settings,
    output: Option<Pattern>,
}

pub fn run(arguments: &BenchArguments, process_start: Instant) -> Result<()> {
    let debugger = arguments.capture.then(Debugger::attached).transpose()?;
    let mut sides = set_up(arguments, process_start)?;
    let bar = terminal::progress_bar("timing", u64::from(arguments.warmup + arguments.frames));
    for _ in 0..arguments.warmup {
        sides.iter_mut().try_for_each(|side| side.draw(0).map(drop))?;
        bar.inc(1);
    }
    let ready_s = process_start.elapsed().as_secs_f64();
    for frame in 0..u64::from(arguments.frames) {
        // The sides take turns to go first (ab, ba, ab, …), so that drift and warm caches favour neither.
        for turn in 0..sides.len() {
            let index = (turn + frame as usize) % sides.len();
            sides[index].measure(frame)?;
        }
        bar.inc(1);
    }
    drop(bar);

    sides.iter_mut().for_each(|side| terminal::tell_notes(side.renderer.take_notes()));
    if let Some(path) = &arguments.trace {
        let mut trace = Trace::default();
        sides.iter().for_each(|side| trace.add(side.name(), side.samples.iter().map(|sample| &sample.frame)));
        trace.save(path)?;
    }
    let results = describe(&mut sides, arguments, ready_s)?;
    if let Some(debugger) = debugger {
        sides[0].capture(&debugger)?;
    }
    terminal::print(&results)
}

fn set_up(arguments: &BenchArguments, process_start: Instant) -> Result<Vec<Side<'_>>> {
    let plans = plans(arguments)?;
    let loaded = arguments.source.load_in_terminal(&arguments.scene)?;
    let patterns = plans.iter().flat_map(|plan| &plan.output);
    let outputs = patterns.flat_map(|pattern| saved_frames(pattern, arguments).map(|frame| pattern.path(frame)));
    let environments = plans.iter().flat_map(|plan| settings::environment_file(&plan.settings));
    let inputs = loaded.files.iter().chain(&arguments.settings.config).chain(&arguments.shot.pose);
    output::check(outputs.chain(arguments.trace.clone()), inputs.chain(environments))?;

    // Each side has its own scene, since a renderer consumes the scene's change log.
    let scenes = vec![loaded.scene; plans.len()];
    plans.into_iter().zip(scenes).map(|(plan, scene)| Side::new(plan, scene, arguments, process_start)).collect()
}

fn plans(arguments: &BenchArguments) -> Result<Vec<Plan>> {
    let output = arguments.output.as_ref().map(|path| Pattern::new("-o", path, pictures::EXTENSIONS)).transpose()?;
    let a = Plan { name: "a", settings: arguments.settings.resolve()?, output };
    if arguments.ab.is_empty() {
        return Ok(vec![Plan { name: "lamplighter", ..a }]);
    }
    let settings = settings::with_changes(a.settings.clone(), &arguments.ab)?;
    let b = Plan { name: "b", settings, output: a.output.as_ref().map(|pattern| pattern.tagged("b")) };
    Ok(vec![a, b])
}

/// Every frame if the name is numbered, else the last.
fn saved_frames(pattern: &Pattern, arguments: &BenchArguments) -> Range<u64> {
    let frames = u64::from(arguments.frames);
    if pattern.is_numbered() { 0..frames } else { frames - 1..frames }
}

fn describe(sides: &mut [Side], arguments: &BenchArguments, ready_s: f64) -> Result<String> {
    Ok(if let [a, b] = sides {
        let comparison = Comparison::new(a, b, &arguments.ab, ready_s)?;
        if arguments.json { terminal::to_json(&comparison) } else { comparison.to_string() }
    } else {
        let report = Report::new(&sides[0], ready_s);
        if arguments.json { terminal::to_json(&report) } else { report.to_string() }
    })
}
