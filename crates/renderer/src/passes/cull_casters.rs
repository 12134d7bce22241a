//! Culls one layer's casters for all of a frame's shadow jobs at once, and clips what is left to its tile.

use glam::UVec2;

use super::queue;
use super::schedule_shadows::ShadowPlan;
use crate::feedback::{Feedback, List, Report};
use crate::frame::Frame;
use crate::gpu::{Buffer, Call, Geometry, Gpu, Shader, shader, shared};
use crate::resident::Layer;
use crate::shaders::{GEOMETRY, QUEUE, RECEIVERS, VISIBILITY};
use crate::shadows::Shadows;

shared! {
    static TYPES;
    /// Floats in a vertex: its texel and depth.
    pub const OPAQUE_WORDS: u32 = 3;
    /// Those, then w, the UV, the alpha and the material.
    pub const CUTOUT_WORDS: u32 = 8;
    /// One layer's parameters.
    pub struct Casting {
        layer: u32,
        first_cell: u32,
        end_cell: u32,
        cull_cells: u32,
        cull_triangles: u32,
        /// In texels.
        lod_error: f32,
        /// How many opaque and cut-out triangles fit.
        capacities: UVec2,
        cutout_start: u32,
        padding: u32,
    }
    /// What comes before the vertices in the shader's `CasterTriangles`.
    pub struct CasterHeader {
        draws: [u32; 8],
        wanted: [u32; 4],
    }
}

pub static SHADER: Shader = shader!("cull_casters.wgsl", TYPES, GEOMETRY, QUEUE, RECEIVERS, VISIBILITY);

/// Texels of error for each pixel that the camera allows. A shadow falls aslant, which stretches its errors.
const LOD_ERROR_SHARE: f32 = 0.6;
const HEADER_BYTES: u64 = size_of::<CasterHeader>() as u64;

/// Triangles that need only be rasterised.
pub struct CasterTriangles {
    buffer: Buffer,
    cutout_offset: u64,
}

impl CasterTriangles {
    pub fn opaque(&self) -> Geometry<'_> {
        Geometry::Indirect { arguments: &self.buffer, offset: 0, vertices: Some(self.buffer.raw.slice(HEADER_BYTES..)) }
    }

    pub fn cutout(&self) -> Geometry<'_> {
        Geometry::Indirect {
            arguments: &self.buffer,
            offset: 16,
            vertices: Some(self.buffer.raw.slice(self.cutout_offset..)),
        }
    }
}

pub fn run(
    gpu: &mut Gpu,
    frame: &Frame,
    shadows: &Shadows,
    plan: &ShadowPlan,
    layer: Layer,
    feedback: &mut Feedback,
) -> CasterTriangles {
    gpu.section("cull casters");
    let (settings, cells) = (frame.settings, frame.scene.instances.cells.range(layer));
    let capacities = UVec2::new(feedback.capacity(List::OpaqueCasters), feedback.capacity(List::CutoutCasters));
    let casting = Casting {
        layer: layer as u32,
        first_cell: cells.start,
        end_cell: cells.end,
        cull_cells: settings.batching.enable.into(),
        cull_triangles: settings.cull.triangles.into(),
        lod_error: if settings.lod.enable { settings.lod.error * LOD_ERROR_SHARE } else { 0.0 },
        capacities,
        cutout_start: 3 * OPAQUE_WORDS * capacities.x,
        padding: 0,
    };
    let pairs = queue::new(gpu, "caster cells", feedback.capacity(List::CasterCells));
    let clusters = queue::new(gpu, "caster clusters", feedback.capacity(List::CasterClusters));
    let awkward = queue::new(gpu, "casters to clip", feedback.capacity(List::CastersToClip));
    let cutout_offset = HEADER_BYTES + 4 * u64::from(casting.cutout_start);
    let buffer = gpu.resources.buffer("caster triangles", cutout_offset + 12 * u64::from(CUTOUT_WORDS * capacities.y));
    gpu.clear(&buffer, Some(HEADER_BYTES));

    let call = Call::new(&SHADER).with(frame.scene).with(shadows).uniform("casting", &casting);
    let call = call.bind("jobs", &plan.jobs).bind("finished", &buffer);
    gpu.dispatch_indirect(
        &call.clone().bind("output", &pairs),
        "cull_cells",
        &plan.plan,
        ShadowPlan::dispatch_offset(layer),
    );
    queue::drain(gpu, call.clone().bind("output", &clusters), "cull_instances", &pairs);
    queue::drain(gpu, call.clone().bind("output", &awkward), "cull_triangles", &clusters);
    queue::drain(gpu, call, "clip_triangles", &awkward);
    feedback.record(gpu, Report::Queue(List::CasterCells), &pairs);
    feedback.record(gpu, Report::Queue(List::CasterClusters), &clusters);
    feedback.record(gpu, Report::Queue(List::CastersToClip), &awkward);
    feedback.record(gpu, Report::Casters, &buffer);
    CasterTriangles { buffer, cutout_offset }
}
