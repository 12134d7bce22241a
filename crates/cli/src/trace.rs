//! Timelines in the Trace Event format, which Perfetto opens.

use std::path::Path;
use std::time::Instant;

use lamplighter::{Span, Statistics};
use serde_json::{Value, json};

use crate::failure::Result;
use crate::output;

/// One frame's place in time, and what the renderer reported of it.
#[derive(Clone)]
pub struct Frame {
    /// From the start of the process.
    pub start_ms: f64,
    pub duration_ms: f64,
    /// The caller's own steps, from the start of the frame. The renderer's spans begin with the one called [`DRAW`].
    pub steps: Vec<Span>,
    pub statistics: Statistics,
}

/// The name of the step in which the renderer records its frame.
pub const DRAW: &str = "draw";

/// Cuts a frame into consecutive named steps.
pub struct Stopwatch {
    start: Instant,
    steps: Vec<Span>,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { start: Instant::now(), steps: Vec::with_capacity(8) }
    }

    /// Ends a step, which began when the last one ended.
    pub fn lap(&mut self, name: &'static str) {
        let start_ms = self.lapped_ms();
        self.steps.push(Span { name, start_ms, duration_ms: self.start.elapsed().as_secs_f64() * 1e3 - start_ms });
    }

    /// A frame that ends with the last lap.
    pub fn finish(self, origin: Instant, statistics: Statistics) -> Frame {
        let start_ms = (self.start - origin).as_secs_f64() * 1e3;
        Frame { start_ms, duration_ms: self.lapped_ms(), steps: self.steps, statistics }
    }

    fn lapped_ms(&self) -> f64 {
        self.steps.last().map_or(0.0, |step| step.start_ms + step.duration_ms)
    }
}

/// Each name once, in order of first appearance, with the sum of its spans in milliseconds.
pub fn totals<'a>(spans: impl IntoIterator<Item = &'a Span>) -> Vec<(&'static str, f64)> {
    let mut totals: Vec<(&'static str, f64)> = Vec::new();
    for span in spans {
        match totals.iter_mut().find(|(name, _)| *name == span.name) {
            Some((_, total)) => *total += span.duration_ms,
            None => totals.push((span.name, span.duration_ms)),
        }
    }
    totals
}

#[derive(Default)]
pub struct Trace {
    events: Vec<Value>,
    processes: u32,
}

#[derive(Clone, Copy)]
enum Track {
    Cpu = 1,
    Gpu = 2,
}

impl Trace {
    /// Adds a run of frames as a process with a CPU track, a GPU track and the counters.
    pub fn add<'a>(&mut self, name: &str, frames: impl IntoIterator<Item = &'a Frame>) {
        self.processes += 1;
        let pid = self.processes;
        self.events.push(json!({"ph": "M", "name": "process_name", "pid": pid, "args": {"name": name}}));
        for (track, name) in [(Track::Cpu, "CPU"), (Track::Gpu, "GPU")] {
            let tid = self.thread(track);
            self.events.push(json!({"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": {"name": name}}));
        }
        frames.into_iter().for_each(|frame| self.add_frame(frame));
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        output::write(path, json!({"displayTimeUnit": "ms", "traceEvents": self.events}).to_string().as_bytes())
    }

    fn add_frame(&mut self, frame: &Frame) {
        let whole = Span { name: "frame", start_ms: 0.0, duration_ms: frame.duration_ms };
        let draw_ms = frame.start_ms + frame.steps.iter().find(|step| step.name == DRAW).map_or(0.0, |s| s.start_ms);
        self.add_spans(Track::Cpu, frame.start_ms, &[whole]);
        self.add_spans(Track::Cpu, frame.start_ms, &frame.steps);
        self.add_spans(Track::Cpu, draw_ms, &frame.statistics.cpu);
        self.add_spans(Track::Gpu, draw_ms, &frame.statistics.passes);
        for (name, value) in frame.statistics.counters.named() {
            let (pid, ts) = (self.processes, frame.start_ms * 1e3);
            self.events.push(json!({"ph": "C", "name": name, "pid": pid, "ts": ts, "args": {"value": value}}));
        }
    }

    fn add_spans(&mut self, track: Track, origin_ms: f64, spans: &[Span]) {
        let (pid, tid) = (self.processes, self.thread(track));
        self.events.extend(spans.iter().map(|span| {
            let (ts, dur) = ((origin_ms + span.start_ms) * 1e3, span.duration_ms * 1e3);
            json!({"ph": "X", "name": span.name, "pid": pid, "tid": tid, "ts": ts, "dur": dur})
        }));
    }

    /// Thread ids are unique across processes, as an operating system's are.
    fn thread(&self, track: Track) -> u32 {
        10 * self.processes + track as u32
    }
}
