//! Times frames.

use std::time::Instant;

use bevy::{
    prelude::*,
    render::{render_resource::PollType, renderer::RenderDevice},
};

/// Milliseconds of processor time on Bevy's own threads, and of wall time until the GPU has finished.
pub fn frame(app: &mut App) -> (f64, f64) {
    let (busy, began) = (engine_busy_ms(), Instant::now());
    app.update();
    app.world().resource::<RenderDevice>().wgpu_device().poll(PollType::wait_indefinitely()).unwrap();
    assert!(app.should_exit().is_none(), "Bevy gave up on a rendering error");
    let elapsed = began.elapsed().as_secs_f64() * 1e3;
    (engine_busy_ms() - busy, elapsed)
}

/// Counts the main thread and the task pools, and so leaves out a software driver's threads. Linux only.
fn engine_busy_ms() -> f64 {
    let busy = |task: std::fs::DirEntry| {
        let name = std::fs::read_to_string(task.path().join("comm")).ok()?;
        let ours = task.file_name().to_str()? == std::process::id().to_string() || name.starts_with("Compute Task");
        let times = std::fs::read_to_string(task.path().join("schedstat")).ok()?;
        times.split(' ').next()?.parse::<f64>().ok().filter(|_| ours)
    };
    std::fs::read_dir("/proc/self/task").into_iter().flatten().flatten().filter_map(busy).sum::<f64>() / 1e6
}

pub fn summary(mut samples: Vec<f64>) -> serde_json::Value {
    samples.sort_by(f64::total_cmp);
    let mean = samples.iter().sum::<f64>() / samples.len() as f64;
    let [mean, median, max] =
        [mean, samples[samples.len() / 2], samples[samples.len() - 1]].map(|ms| (ms * 100.0).round() / 100.0);
    serde_json::json!({ "mean": mean, "median": median, "max": max })
}
