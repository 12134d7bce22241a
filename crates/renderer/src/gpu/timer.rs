//! How long each section of a frame takes, on the CPU and on the GPU.

use std::time::Instant;

use super::Download;
use crate::statistics::Span;

/// Passes beyond this many in one submission go untimed.
const MAX_PASSES: u32 = 128;
const QUERY_BYTES: u64 = wgpu::QUERY_SIZE as u64;
/// The size of a [`Download`] that holds any submission's timestamps.
pub const TIMESTAMP_BYTES: u64 = 2 * MAX_PASSES as u64 * QUERY_BYTES;

/// The CPU's time in each section.
pub struct CpuSpans {
    began: Instant,
    spans: Vec<Span>,
}

impl CpuSpans {
    pub fn new() -> Self {
        Self { began: Instant::now(), spans: Vec::new() }
    }

    /// Ends the open span and starts the next.
    pub fn enter(&mut self, name: &'static str) {
        let start_ms = self.began.elapsed().as_secs_f64() * 1e3;
        if let Some(open) = self.spans.last_mut() {
            open.duration_ms = start_ms - open.start_ms;
        }
        self.spans.push(Span { name, start_ms, duration_ms: 0.0 });
    }

    pub fn finish(&mut self) -> Vec<Span> {
        self.enter("");
        self.spans.pop();
        std::mem::take(&mut self.spans)
    }
}

/// Timestamps at both ends of each pass.
pub struct PassTimer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    names: Vec<&'static str>,
}

impl PassTimer {
    /// None where the device has no timestamps.
    pub fn new(device: &wgpu::Device) -> Option<Self> {
        let label = Some("timestamps");
        device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: device.create_query_set(&wgpu::QuerySetDescriptor {
                label,
                ty: wgpu::QueryType::Timestamp,
                count: 2 * MAX_PASSES,
            }),
            resolved: device.create_buffer(&wgpu::BufferDescriptor {
                label,
                size: TIMESTAMP_BYTES,
                usage: wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: false,
            }),
            names: Vec::new(),
        })
    }

    /// The query set and the first of the two queries for the next pass.
    pub fn next_pass(&mut self, name: &'static str) -> Option<(&wgpu::QuerySet, u32)> {
        let pass = self.names.len() as u32;
        (pass < MAX_PASSES).then(|| {
            self.names.push(name);
            (&self.queries, 2 * pass)
        })
    }

    /// Copies the timestamps to the start of `download`, and returns their passes' names.
    pub fn resolve(&mut self, encoder: &mut wgpu::CommandEncoder, download: &Download) -> Vec<&'static str> {
        let count = 2 * self.names.len() as u32;
        encoder.resolve_query_set(&self.queries, 0..count, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &download.buffer, 0, u64::from(count) * QUERY_BYTES);
        std::mem::take(&mut self.names)
    }
}

/// The passes' times, or none if the driver's timestamps cannot be true.
///
/// Some drivers give zeros. Others stamp both ends of a compute pass before it runs, which shows as
/// passes that account for little of the time from the first to the last, or that run out of order.
pub fn pass_spans(names: &[&'static str], ticks: &[u64], tick_ns: f32) -> Vec<Span> {
    let ticks = &ticks[..2 * names.len()];
    let (Some(&first), Some(&last)) = (ticks.first(), ticks.last()) else { return Vec::new() };
    let pairs = ticks.as_chunks::<2>().0;
    if first == 0 || last <= first || pairs.iter().any(|&[start, end]| start < first || end < start) {
        return Vec::new();
    }
    if pairs.iter().map(|[start, end]| end - start).sum::<u64>() < (last - first) / 2 {
        return Vec::new();
    }
    let ms = |ticks: u64| ticks as f64 * f64::from(tick_ns) * 1e-6;
    let named = names.iter().zip(pairs);
    named
        .map(|(&name, &[start, end])| Span { name, start_ms: ms(start - first), duration_ms: ms(end - start) })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn believable_timestamps_become_spans() {
        let spans = pass_spans(&["a", "b"], &[1000, 3000, 3000, 4000], 1000.0);
        assert_eq!(
            spans.iter().map(|span| (span.start_ms, span.duration_ms)).collect::<Vec<_>>(),
            [(0.0, 2.0), (2.0, 1.0)]
        );
    }

    #[test]
    fn impossible_timestamps_are_left_out() {
        for ticks in [[0, 0, 0, 0], [10, 5, 20, 30], [10, 11, 900, 901]] {
            assert!(pass_spans(&["a", "b"], &ticks, 1.0).is_empty(), "{ticks:?}");
        }
    }
}
