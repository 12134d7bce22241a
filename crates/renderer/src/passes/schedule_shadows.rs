//! Decides on the GPU which shadow faces to draw in this frame.

use crate::feedback::{Feedback, Report};
use crate::frame::Frame;
use crate::gpu::{Buffer, Call, Geometry, Gpu, Shader, shader, shared};
use crate::resident::{Layer, Step};
use crate::settings::Profile;
use crate::shaders::{GEOMETRY, SHADOW_MAPS, VISIBILITY};
use crate::shadows::{MAX_JOBS, ShadowJob, Shadows};

shared! {
    static TYPES;
    /// The classes into which out-of-date maps are sorted.
    pub const URGENCIES: u32 = 32;
    /// One round's parameters.
    pub struct Schedule {
        map_count: u32,
        disturbance_count: u32,
        /// Milliseconds, wrapping.
        now: u32,
        is_settled: u32,
        /// Forget everything that was drawn.
        flush: u32,
        /// What was drawn fewer than this many milliseconds ago lacks casters.
        spoiled_for: u32,
        /// For this round and those after it, in units of 1,024 texels.
        budget: u32,
        rounds_left: u32,
        any_movers: u32,
        mover_epoch: u32,
    }
    /// What a round did with still casters. It opens the shader's `Plan`.
    pub struct ScheduleTally {
        views: u32,
        smallest_tiles: u32,
        pending: u32,
        spent: u32,
    }
}

pub static SHADER: Shader = shader!("schedule_shadows.wgsl", TYPES, GEOMETRY, SHADOW_MAPS, VISIBILITY);

/// The size of the shader's `Launch`: a dispatch's arguments and a count, then a draw's.
const LAUNCH_BYTES: u64 = 32;

/// The portable profile redraws at most this many million texels in a real-time frame.
const PORTABLE_BUDGET: f32 = 4.0;

/// The faces to draw, for each layer.
pub struct ShadowPlan {
    pub plan: Buffer,
    pub jobs: Buffer,
}

impl ShadowPlan {
    /// Where in `plan` the dispatch with workgroups for each job is.
    pub fn dispatch_offset(layer: Layer) -> u64 {
        size_of::<ScheduleTally>() as u64 + layer as u64 * LAUNCH_BYTES
    }

    /// An instance for each job.
    pub fn clearing(&self, layer: Layer) -> Geometry<'_> {
        Geometry::Indirect { arguments: &self.plan, offset: Self::dispatch_offset(layer) + 16, vertices: None }
    }
}

/// A frame takes more than one round only if its triangles would not fit the device's largest buffer.
pub fn run(
    gpu: &mut Gpu,
    frame: &Frame,
    shadows: &Shadows,
    seen: &Buffer,
    round: u32,
    feedback: &mut Feedback,
) -> ShadowPlan {
    gpu.section("schedule shadows");
    let (settings, instances) = (&frame.settings.shadows, &frame.scene.instances);
    let is_unbounded = frame.step == Step::Settled || !settings.cache;
    let rounds_left = feedback.shadow_rounds() - round;
    let most = if frame.settings.profile == Profile::Portable { PORTABLE_BUDGET } else { f32::MAX };
    let budget = settings.budget.min(most) * 1024.0 * rounds_left as f32 / feedback.shadow_rounds() as f32;
    let spoiled_since = shadows.spoiled_since_ms.filter(|_| round == 0);
    let schedule = Schedule {
        map_count: shadows.map_count(),
        disturbance_count: if round == 0 { shadows.disturbances.rows().len() as u32 } else { 0 },
        now: shadows.now_ms(),
        is_settled: is_unbounded.into(),
        flush: (round == 0 && shadows.is_flushed).into(),
        spoiled_for: spoiled_since.map_or(0, |since| shadows.now_ms().wrapping_sub(since).saturating_add(1)),
        budget: if is_unbounded { 1 << 30 } else { budget as u32 },
        rounds_left,
        any_movers: (!instances.cells.range(Layer::Movers).is_empty()).into(),
        mover_epoch: instances.mover_epoch,
    };
    let plan = ShadowPlan {
        plan: gpu.resources.buffer(
            "shadow plan",
            ShadowPlan::dispatch_offset(Layer::Movers) + LAUNCH_BYTES + 4 * u64::from(URGENCIES),
        ),
        jobs: gpu.resources.buffer("shadow jobs", 2 * u64::from(MAX_JOBS) * size_of::<ShadowJob>() as u64),
    };
    gpu.clear(&plan.plan, None);
    let call = Call::new(&SHADER)
        .with(shadows)
        .uniform("schedule", &schedule)
        .bind("wanted_maps", shadows.atlas.maps.buffer())
        .bind("maps", &shadows.drawn_maps)
        .bind("disturbances", shadows.disturbances.buffer())
        .bind("seen", seen)
        .bind("plan", &plan.plan)
        .bind("new_jobs", &plan.jobs);
    let groups = [schedule.map_count.div_ceil(64), 1];
    gpu.dispatch(&call, "weigh", groups);
    gpu.dispatch(&call, "admit", groups);
    feedback.record(gpu, Report::Schedule, &plan.plan);
    plan
}
