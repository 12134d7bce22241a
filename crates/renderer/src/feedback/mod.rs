//! What the GPU reports about finished frames: counters, timestamps, and lists that were too short.
//!
//! Reports arrive late and only advise. No real-time frame waits for its own.

mod lists;

use std::collections::VecDeque;

use bytemuck::pod_read_unaligned;

use lists::LISTS;
pub use lists::List;

use crate::error::{Error, Result};
use crate::gpu::timer::{TIMESTAMP_BYTES, pass_spans};
use crate::gpu::{Buffer, Download, Gpu, Work};
use crate::passes::cull::{CullTally, Draws};
use crate::passes::cull_casters::CasterHeader;
use crate::passes::queue::QueueHeader;
use crate::passes::schedule_shadows::ScheduleTally;
use crate::resident::GpuScene;
use crate::shadows::Shadows;
use crate::shadows::rounds::{MAX_ROUNDS, RoundForecast, Rounds};
use crate::statistics::{Counters, Statistics};

/// How many frames the CPU may be ahead of the GPU.
const FRAMES_IN_FLIGHT: usize = 2;
/// A sun's shadows seldom hold more triangles than this, however many the scene has.
const LIKELY_SUN_CASTERS: u64 = 1 << 22;
const MAX_REPORTS: u64 = 16 + 9 * MAX_ROUNDS as u64;
const REPORT_BYTES: u64 = 64;

/// What the first bytes of a buffer are.
#[derive(Clone, Copy)]
pub enum Report {
    Cull,
    Seen,
    Schedule,
    Queue(List),
    Casters,
}

struct InFlight {
    download: Download,
    submission: Option<wgpu::SubmissionIndex>,
    reports: Vec<Report>,
    passes: Vec<&'static str>,
    /// All that the CPU knew when it sent the frame.
    statistics: Statistics,
    capacities: [u32; LISTS.len()],
    shadow_rounds: Rounds,
}

pub struct Feedback {
    capacities: [u32; LISTS.len()],
    shadow_rounds: Rounds,
    forecast: RoundForecast,
    download: Download,
    reports: Vec<Report>,
    in_flight: VecDeque<InFlight>,
    spare: Vec<Download>,
    pub statistics: Statistics,
    /// A list overflowed and has grown, so a frame drawn again would be more complete.
    has_grown: bool,
    /// The first frame that cached shadows with casters missing.
    spoiled: Option<Rounds>,
    /// A list overflowed that can grow no more.
    is_exhausted: bool,
    /// What the earlier parts of a settled frame counted.
    carried: Counters,
}

fn new_download(gpu: &Gpu) -> Download {
    Download::new(&gpu.device, "feedback", TIMESTAMP_BYTES + MAX_REPORTS * REPORT_BYTES)
}

impl Feedback {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            capacities: [0; LISTS.len()],
            shadow_rounds: Rounds::ONE,
            forecast: RoundForecast::default(),
            download: new_download(gpu),
            reports: Vec::new(),
            in_flight: VecDeque::new(),
            spare: Vec::new(),
            statistics: Statistics::default(),
            has_grown: false,
            spoiled: None,
            is_exhausted: false,
            carried: Counters::default(),
        }
    }

    pub fn capacity(&self, list: List) -> u32 {
        self.capacities[list as usize]
    }

    pub fn shadow_rounds(&self) -> u32 {
        self.shadow_rounds.count
    }

    /// Decides [`Self::shadow_rounds`] for the frame that is being recorded.
    pub fn plan_shadow_rounds(&mut self, scene: &GpuScene, shadows: &Shadows) {
        let triangles = 32 * scene.instances.census.clusters.iter().sum::<u64>();
        let likely = (triangles * u64::from(shadows.sun.uniform.shadowed)).min(LIKELY_SUN_CASTERS);
        let likely_load = likely as f32 / self.capacity(List::OpaqueCasters) as f32;
        self.shadow_rounds = self.forecast.plan(shadows.fresh_share(), likely_load);
        self.shadow_rounds.time_ms = shadows.now_ms();
    }

    pub fn size_lists_for(&mut self, gpu: &Gpu, scene: &GpuScene) {
        LISTS.into_iter().for_each(|list| self.reserve(gpu, list, list.first_guess(scene)));
    }

    fn reserve(&mut self, gpu: &Gpu, list: List, entries: u64) {
        let capacity = &mut self.capacities[list as usize];
        *capacity = entries.max((*capacity).into()).max(64).next_power_of_two().min(list.limit(gpu).into()) as u32;
    }

    /// Has the start of `buffer`, as it is at this point of the frame, sent back.
    pub fn record(&mut self, gpu: &mut Gpu, report: Report, buffer: &Buffer) {
        let offset = TIMESTAMP_BYTES + self.reports.len() as u64 * REPORT_BYTES;
        gpu.encoder().copy_buffer_to_buffer(&buffer.raw, 0, &self.download.buffer, offset, REPORT_BYTES);
        self.reports.push(report);
    }

    /// Submits the frame. `counters` holds what the CPU counted.
    pub fn submit(&mut self, gpu: &mut Gpu, counters: Counters) {
        gpu.section("submit");
        let passes = gpu.resolve_timestamps(&self.download);
        let submission = gpu.submit();
        let mut download = std::mem::replace(&mut self.download, self.spare.pop().unwrap_or_else(|| new_download(gpu)));
        download.request();
        let counters = Counters {
            draw_calls: gpu.work.draws,
            draw_slots: gpu.work.indirect_draws,
            dispatches: gpu.work.dispatches,
            render_passes: gpu.work.render_passes,
            upload_bytes: gpu.work.upload_bytes,
            attachment_bytes: gpu.work.attachment_bytes,
            image_bytes: gpu.work.image_bytes,
            gpu_memory_bytes: gpu.resources.bytes(),
            ..counters
        };
        let counters = counters + std::mem::take(&mut self.carried);
        let statistics = Statistics { counters, passes: Vec::new(), cpu: gpu.cpu_spans.finish() };
        let (reports, capacities, shadow_rounds) = (
            std::mem::take(&mut self.reports),
            self.capacities,
            std::mem::replace(&mut self.shadow_rounds, Rounds::ONE),
        );
        self.in_flight.push_back(InFlight {
            download,
            submission,
            reports,
            passes,
            statistics,
            capacities,
            shadow_rounds,
        });
    }

    /// Submits one of a settled frame's several pictures and waits for it. Its counters join the frame's.
    pub fn submit_part(&mut self, gpu: &mut Gpu) -> Result<()> {
        // The camera's work is counted for one picture; the shadows' adds up, since later pictures reuse them.
        let Counters {
            local_shadow_triangles,
            sun_shadow_triangles,
            shadow_views_drawn,
            shadow_texels_drawn,
            overflows,
            ..
        } = self.carried;
        self.carried = Counters {
            local_shadow_triangles,
            sun_shadow_triangles,
            shadow_views_drawn,
            shadow_texels_drawn,
            overflows,
            ..Counters::default()
        };
        self.submit(gpu, Counters::default());
        self.collect(gpu, 0)?;
        self.carried = Counters { gpu_memory_bytes: 0, upload_bytes: 0, ..self.statistics.counters };
        gpu.work = Work { upload_bytes: gpu.work.upload_bytes, ..Work::default() };
        Ok(())
    }

    /// Acts on the overflows reported since the last call. Returns whether a frame drawn again would be more complete.
    pub fn take_advice(&mut self, shadows: &mut Shadows, notes: &mut Vec<String>) -> bool {
        let spoiled = self.spoiled.take();
        shadows.spoiled_since_ms = spoiled.map(|rounds| rounds.time_ms);
        if spoiled.is_some_and(|rounds| rounds.is_redraw()) {
            shadows.flush();
        }
        let note = "more triangles are in view than this device can list, and some are left out: raise lod.error";
        if std::mem::take(&mut self.is_exhausted) && !notes.iter().any(|known| known == note) {
            notes.push(note.to_owned());
        }
        std::mem::take(&mut self.has_grown)
    }

    /// Reads what has arrived. It waits only if the GPU is more than [`FRAMES_IN_FLIGHT`] behind with the next frame.
    pub fn keep_pace(&mut self, gpu: &Gpu) -> Result<()> {
        self.collect(gpu, FRAMES_IN_FLIGHT - 1)
    }

    /// Waits until at most `unfinished` frames are in flight, and reads the reports of all that are done.
    pub fn collect(&mut self, gpu: &Gpu, unfinished: usize) -> Result<()> {
        let poll = match self.in_flight.iter().rev().nth(unfinished) {
            Some(frame) => wgpu::PollType::Wait { submission_index: frame.submission.clone(), timeout: None },
            None if self.in_flight.is_empty() => return Ok(()),
            None => wgpu::PollType::Poll,
        };
        gpu.device.poll(poll).map_err(|error| Error::DeviceLost(error.to_string()))?;
        while let Some(frame) = self.in_flight.pop_front_if(|frame| frame.download.has_arrived()) {
            frame.download.read(|bytes| self.digest(gpu, &frame, bytes))?;
            self.spare.push(frame.download);
        }
        Ok(())
    }

    fn digest(&mut self, gpu: &Gpu, frame: &InFlight, bytes: &[u8]) {
        let (ticks, reports) = bytes.split_at(TIMESTAMP_BYTES as usize);
        let mut statistics = frame.statistics.clone();
        statistics.passes = pass_spans(&frame.passes, bytemuck::cast_slice(ticks), gpu.queue.get_timestamp_period());
        let mut wanted = [0; LISTS.len()];
        for (&report, bytes) in frame.reports.iter().zip(reports.chunks(REPORT_BYTES as usize)) {
            tally(report, bytes, &mut statistics.counters, |list, entries| {
                wanted[list as usize] = wanted[list as usize].max(entries)
            });
        }
        for (list, wanted) in LISTS.into_iter().zip(wanted) {
            // Lists grow while there is still room, so that most never overflow.
            self.reserve(gpu, list, u64::from(wanted) * 5 / 4);
            if wanted > frame.capacities[list as usize] {
                statistics.counters.overflows += 1;
                self.recover(list, frame);
            }
        }
        let load = |list: List| wanted[list as usize] as f32 / self.capacity(list) as f32;
        let fullest = LISTS.into_iter().filter(|list| list.is_for_shadows()).map(load).fold(0.0, f32::max);
        self.forecast.learn(frame.shadow_rounds, fullest);
        self.statistics = statistics;
    }

    fn recover(&mut self, list: List, frame: &InFlight) {
        let gains_rounds = list.is_for_shadows() && frame.shadow_rounds.count < MAX_ROUNDS;
        let has_grown = gains_rounds || self.capacity(list) > frame.capacities[list as usize];
        self.has_grown |= has_grown;
        if has_grown && list.is_for_shadows() {
            self.spoiled.get_or_insert(frame.shadow_rounds);
        }
        self.is_exhausted |= !has_grown;
    }
}

fn tally(report: Report, bytes: &[u8], counters: &mut Counters, mut want: impl FnMut(List, u32)) {
    fn read<T: bytemuck::Pod>(bytes: &[u8]) -> T {
        pod_read_unaligned(&bytes[..size_of::<T>()])
    }
    match report {
        Report::Cull => {
            let tally: CullTally = read(&bytes[std::mem::offset_of!(Draws, tally)..]);
            counters.instances_drawn += u64::from(tally.instances);
            counters.triangles += u64::from(tally.triangles);
            counters.triangles_rasterized += u64::from(tally.surviving_triangles);
            want(List::Clusters, tally.clusters);
            want(List::Triangles, tally.surviving_triangles);
        }
        Report::Seen => {
            let [lights, shadowed, judged]: [u32; 3] = read(bytes);
            counters.tile_shadows_judged += u64::from(judged);
            counters.lights_visible += u64::from(lights);
            counters.lights_shadowed += u64::from(shadowed);
        }
        Report::Schedule => {
            let tally: ScheduleTally = read(bytes);
            counters.shadow_views_drawn += u64::from(tally.views);
            counters.shadow_texels_drawn += u64::from(tally.smallest_tiles) * 256;
            counters.shadow_views_pending = tally.pending.into();
        }
        Report::Queue(list) => {
            // Only the queue of clusters keeps tallies.
            let header: QueueHeader = read(bytes);
            counters.local_shadow_triangles += u64::from(header.tallies.x);
            counters.sun_shadow_triangles += u64::from(header.tallies.y);
            counters.shadow_views_drawn += u64::from(header.tallies.z);
            want(list, header.wanted);
        }
        Report::Casters => {
            let header: CasterHeader = read(bytes);
            want(List::OpaqueCasters, header.wanted[0]);
            want(List::CutoutCasters, header.wanted[1]);
        }
    }
}
