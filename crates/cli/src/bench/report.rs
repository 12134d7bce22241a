//! What one side's frames cost, as JSON and as a table.

use std::fmt;

use lamplighter::Span;
use serde::{Serialize, Serializer};

use super::estimate::{Summary, mean};
use super::side::{Sample, Side, WAIT};
use crate::table::{self, Table};
use crate::trace::{self, DRAW};

#[derive(Serialize)]
pub struct Report {
    adapter: String,
    size: [u32; 2],
    frames: usize,
    ready_s: f64,
    pub frame_ms: Series,
    pub cpu_ms: Series,
    /// The sum of the passes; absent where the driver's timestamps cannot be trusted.
    pub gpu_ms: Option<Series>,
    threads: Named<Series>,
    cpu_spans: Named<Series>,
    pub passes: Named<Series>,
    pub counters: Named<f64>,
    bottleneck: String,
}

/// Milliseconds in each frame. JSON gets their summary.
pub struct Series(pub Vec<f64>);

/// Values that keep their order as a JSON object.
pub struct Named<T>(pub Vec<(String, T)>);

impl Report {
    pub fn new(side: &Side, ready_s: f64) -> Self {
        let samples: &[_] = &side.samples.iter().collect::<Vec<_>>();
        let timed: &[_] = &side.samples.iter().filter(|sample| sample.has_timestamps).collect::<Vec<_>>();
        let passes = span_series(timed, |sample| sample.frame.statistics.passes.iter().collect());
        let cpu_spans = span_series(samples, |sample| {
            let own_steps = sample.frame.steps.iter().filter(|step| ![DRAW, WAIT].contains(&step.name));
            own_steps.chain(&sample.frame.statistics.cpu).collect()
        });
        let gpu_ms = |sample: &Sample| sample.frame.statistics.passes.iter().map(|pass| pass.duration_ms).sum();
        // A driver whose timestamps are wrong in any frame is not trusted in the others.
        let is_timed = timed.iter().all(|sample| !sample.frame.statistics.passes.is_empty());
        let mut report = Self {
            adapter: side.renderer.adapter_name().to_owned(),
            size: side.viewport.size().into(),
            frames: samples.len(),
            ready_s,
            frame_ms: Series::of(samples, |sample| sample.frame.duration_ms),
            cpu_ms: Series::of(samples, |sample| sample.busy.engine_ms()),
            gpu_ms: is_timed.then(|| Series::of(timed, gpu_ms)),
            threads: thread_series(samples),
            cpu_spans,
            passes: if is_timed { passes } else { Named(Vec::new()) },
            counters: counter_means(samples),
            bottleneck: String::new(),
        };
        report.bottleneck = report.name_bottleneck(if is_timed { timed } else { samples });
        report
    }

    /// The adapter, the size and the number of frames.
    pub fn heading(&self) -> String {
        let Self { adapter, size: [width, height], frames, ready_s, .. } = self;
        format!("{adapter}\n{frames} frames at {width}x{height}, ready after {ready_s:.1} s")
    }

    /// Whichever of the CPU and the GPU has the longer share of the frame, and its largest part.
    fn name_bottleneck(&self, samples: &[&Sample]) -> String {
        let wait = |sample: &Sample| sample.frame.steps.iter().filter(|s| s.name == WAIT).map(|s| s.duration_ms).sum();
        let frame_ms = Series::of(samples, |sample| sample.frame.duration_ms).mean();
        let gpu_ms = self.gpu_ms.as_ref().map_or_else(|| Series::of(samples, wait).mean(), Series::mean);
        let (processor, busy_ms, parts) = if gpu_ms >= self.cpu_ms.mean() {
            ("GPU", gpu_ms, &self.passes)
        } else {
            ("CPU", self.cpu_ms.mean(), &self.cpu_spans)
        };
        let largest = parts.0.iter().max_by(|(_, a), (_, b)| a.mean().total_cmp(&b.mean()));
        let detail = largest.map_or("this driver cannot time its passes".to_owned(), |(name, series)| {
            format!("its largest part is \"{name}\", {:.0}% of the frame", 100.0 * series.mean() / frame_ms)
        });
        format!("The {processor} is the bottleneck, busy for {busy_ms:.1} of {frame_ms:.1} ms; {detail}.")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(1);
        let mut section = |title: &str, rows: Vec<(&str, &Series)>| {
            if !rows.is_empty() {
                table.section(&[title, "mean", "median", "p95", "worst"]);
            }
            for (name, series) in rows {
                let Summary { mean, median, p95, max } = Summary::of(&series.0);
                let times = [mean, median, p95, max].map(|ms| format!("{ms:.2}"));
                table.row([format!("  {name}")].into_iter().chain(times));
            }
        };
        let gpu = self.gpu_ms.iter().map(|series| ("GPU busy", series));
        section(
            "frame, ms",
            [("wall time", &self.frame_ms), ("CPU busy", &self.cpu_ms)].into_iter().chain(gpu).collect(),
        );
        section("threads, ms busy", self.threads.iter().collect());
        section("CPU spans, ms", self.cpu_spans.iter().collect());
        section("GPU passes, ms", self.passes.iter().collect());
        table.section(&["counters", "mean"]);
        self.counters.iter().for_each(|(name, &mean)| table.row([format!("  {name}"), table::count(mean)]));
        write!(formatter, "{}\n\n{table}\n{}", self.heading(), self.bottleneck)
    }
}

impl Series {
    fn of(samples: &[&Sample], value: impl Fn(&Sample) -> f64) -> Self {
        Self(samples.iter().copied().map(value).collect())
    }

    pub fn mean(&self) -> f64 {
        mean(&self.0)
    }
}

impl Serialize for Series {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Summary::of(&self.0).serialize(serializer)
    }
}

impl<T> Named<T> {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    pub fn get(&self, wanted: &str) -> Option<&T> {
        self.iter().find_map(|(name, value)| (name == wanted).then_some(value))
    }
}

impl<T: Serialize> Serialize for Named<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

/// A series for each name among the spans. A span that a frame lacks took no time in it.
fn span_series(samples: &[&Sample], spans: impl Fn(&Sample) -> Vec<&Span>) -> Named<Series> {
    let names = trace::totals(samples.iter().copied().flat_map(&spans)).into_iter().map(|(name, _)| name);
    let total = |sample: &Sample, name| {
        spans(sample).iter().filter(|span| span.name == name).fold(0.0, |total, span| total + span.duration_ms)
    };
    Named(names.map(|name| (name.to_owned(), Series::of(samples, |sample| total(sample, name)))).collect())
}

fn thread_series(samples: &[&Sample]) -> Named<Series> {
    let workers = 0..samples[0].busy.workers_ms.len();
    let workers = workers.map(|index| (format!("worker {index}"), Series::of(samples, |s| s.busy.workers_ms[index])));
    let main = ("main".to_owned(), Series::of(samples, |sample| sample.busy.main_ms));
    let driver = ("driver".to_owned(), Series::of(samples, |sample| sample.busy.driver_ms));
    Named([main].into_iter().chain(workers).chain([driver]).collect())
}

fn counter_means(samples: &[&Sample]) -> Named<f64> {
    let frames: Vec<_> = samples.iter().map(|sample| sample.frame.statistics.counters.named()).collect();
    let mean = |index: usize| frames.iter().map(|counters| counters[index].1 as f64).sum::<f64>() / frames.len() as f64;
    Named(frames[0].iter().enumerate().map(|(index, (name, _))| (name.to_string(), mean(index))).collect())
}
