//! Culls cells, instances, clusters and triangles for the camera, and builds one index buffer from what is left.

use glam::{UVec2, UVec4};

use super::queue::{self, ENTRIES_PER_GROUP};
use super::{depth_pyramid::DepthPyramid, prefix_sum, raster_small};
use crate::feedback::{Feedback, List, Report};
use crate::frame::Frame;
use crate::gpu::{Bindings, Buffer, Call, Geometry, Gpu, Shader, shader, shared};
use crate::resident::layout::{CELL_SIZE, flag};
use crate::shaders::{GEOMETRY, QUEUE, VISIBILITY};

use super::blend_order::BlendOrder;

shared! {
    pub static TYPES;
    pub const EARLY_PHASE: u32 = 0;
    pub const LATE_PHASE: u32 = 1;
    pub const BLENDED_PHASE: u32 = 2;
    pub const CULL_FRUSTUM: u32 = 1;
    pub const CULL_OCCLUDED: u32 = 2;
    pub const CULL_CELLS: u32 = 4;
    pub const CULL_TRIANGLES: u32 = 8;
    pub const SPLIT_SMALL: u32 = 16;
    /// Cells are drawn in this many bands, near ones first, so that the depth test spares shading.
    pub const DISTANCE_BANDS: u32 = 8;
    /// Plain, textured and masked.
    pub const DRAW_STREAMS: u32 = 3;
    /// One more stream follows those, of triangles whose box has at most this many pixels and sides.
    pub const SMALL_AREA: f32 = 512.0;
    pub const SMALL_SIDE: f32 = 32.0;
    /// Small triangles are shaded in squares of this many pixels a side. One touches at most four.
    pub const RESOLVE_TILE: u32 = 32;
    /// One phase's parameters.
    pub struct Culling {
        phase: u32,
        options: u32,
        cell_count: u32,
        /// In pixels.
        lod_error: f32,
        blended_count: u32,
        blended_slices: u32,
    }
    /// WebGPU's arguments of an indexed indirect draw.
    pub struct DrawCommand {
        index_count: u32,
        instance_count: u32,
        first_index: u32,
        base_vertex: u32,
        first_instance: u32,
    }
    /// What a phase kept, or would have with room for all.
    pub struct CullTally {
        instances: u32,
        triangles: u32,
        clusters: u32,
        surviving_triangles: u32,
    }
    /// The dispatch that rasterises the small triangles, and their range of the index buffer.
    pub struct SmallTriangles {
        groups: UVec4,
        first: u32,
        count: u32,
        padding: UVec2,
    }
    /// A phase's result.
    pub struct Draws {
        small: SmallTriangles,
        tally: CullTally,
        commands: [DrawCommand; DRAW_STREAMS as usize],
        padding: u32,
    }
}

pub static SHADER: Shader = shader!("cull.wgsl", TYPES, GEOMETRY, QUEUE, VISIBILITY);

/// Which instances to look at.
#[derive(Clone, Copy)]
pub enum Phase<'a> {
    /// The opaque ones that were visible in the last frame.
    Early,
    /// The other opaque ones, unless the early phase's depth hides them.
    Late(Option<&'a DepthPyramid>),
    /// The blended ones, far to near.
    Blended(Option<&'a DepthPyramid>, &'a BlendOrder),
}

/// A bit for each instance that a viewport saw in its last frame. Wrong bits cost time and change no pixel.
pub struct VisibilityHistory {
    bits: Buffer,
}

impl VisibilityHistory {
    pub fn new(gpu: &Gpu) -> Self {
        Self { bits: gpu.resources.new_buffer("visibility history", 0) }
    }

    pub fn fit(&mut self, gpu: &mut Gpu, frame: &Frame) {
        gpu.grow(&mut self.bits, "visibility history", 4 * frame.scene.instances.cells.cells.rows().len() as u64);
    }

    pub fn forget(&self, gpu: &mut Gpu) {
        gpu.clear(&self.bits, None);
    }
}

/// The triangles of one phase.
pub struct DrawList {
    clusters: Buffer,
    indices: Buffer,
    pub draws: Buffer,
}

impl DrawList {
    pub fn geometry(&self, stream: u32) -> Geometry<'_> {
        let command = (stream % DRAW_STREAMS) as usize * size_of::<DrawCommand>();
        let offset = (std::mem::offset_of!(Draws, commands) + command) as u64;
        Geometry::IndexedIndirect { arguments: &self.draws, offset, indices: &self.indices }
    }
}

impl Bindings for DrawList {
    fn bind_to<'a>(&'a self, call: Call<'a>) -> Call<'a> {
        call.bind("input", &self.clusters).bind("indices", &self.indices).bind("small", &self.draws)
    }
}

pub fn run(
    gpu: &mut Gpu,
    frame: &Frame,
    phase: Phase,
    history: &VisibilityHistory,
    feedback: &mut Feedback,
) -> DrawList {
    gpu.section("cull");
    let (culling, pyramid, order) = parameters(gpu, frame, phase);
    let cell_room = culling.cell_count.next_power_of_two();
    let cluster_room = feedback.capacity(List::Clusters);
    let cluster_groups = cluster_room.div_ceil(ENTRIES_PER_GROUP);

    let cells = queue::new(gpu, "visible cells", cell_room);
    let choices = gpu.resources.buffer("chosen levels", 16 * u64::from(cell_room * CELL_SIZE));
    let cluster_sums = prefix_sum::zeros(gpu, "cluster sums", DISTANCE_BANDS * cell_room);
    let survivors = gpu.resources.buffer("surviving triangles", 16 * u64::from(cluster_groups * ENTRIES_PER_GROUP));
    let triangle_sums = prefix_sum::zeros(gpu, "triangle sums", (DRAW_STREAMS + 1) * cluster_groups);
    let list = DrawList {
        clusters: queue::new(gpu, "visible clusters", cluster_room),
        indices: gpu.resources.buffer("indices", 12 * u64::from(feedback.capacity(List::Triangles))),
        draws: gpu.resources.buffer("draws", size_of::<Draws>() as u64),
    };
    gpu.clear(&list.draws, None);

    let call = Call::new(&SHADER)
        .with(frame.scene)
        .with(frame.view)
        .uniform("culling", &culling)
        .bind("pyramid", pyramid.map_or(frame.unused, |pyramid| &pyramid.levels))
        .bind("blend_order", order.map_or(frame.unused, BlendOrder::slots))
        .bind("history", &history.bits)
        .bind("choices", &choices)
        .bind("cluster_sums", &cluster_sums)
        .bind("survivors", &survivors)
        .bind("triangle_sums", &triangle_sums)
        .bind("indices", &list.indices)
        .bind("draws", &list.draws);
    gpu.dispatch(
        &call.clone().bind("output", &cells),
        "cull_cells",
        [culling.cell_count.div_ceil(ENTRIES_PER_GROUP), 1],
    );
    queue::drain(gpu, call.clone(), "cull_instances", &cells);
    prefix_sum::run(gpu, &cluster_sums);
    queue::drain(gpu, call.clone().bind("output", &list.clusters), "list_clusters", &cells);
    queue::drain(gpu, call.clone(), "cull_triangles", &list.clusters);
    prefix_sum::run(gpu, &triangle_sums);
    queue::drain(gpu, call, "write_indices", &list.clusters);
    feedback.record(gpu, Report::Cull, &list.draws);
    list
}

fn parameters<'a>(
    gpu: &Gpu,
    frame: &Frame,
    phase: Phase<'a>,
) -> (Culling, Option<&'a DepthPyramid>, Option<&'a BlendOrder>) {
    let (phase, pyramid, order) = match phase {
        Phase::Early => (EARLY_PHASE, None, None),
        Phase::Late(pyramid) => (LATE_PHASE, pyramid, None),
        Phase::Blended(pyramid, order) => (BLENDED_PHASE, pyramid, Some(order)),
    };
    let settings = frame.settings;
    let all_cells = frame.scene.instances.cells.cells.rows().len() as u32;
    let culling = Culling {
        phase,
        options: flag(CULL_FRUSTUM, settings.cull.frustum)
            | flag(CULL_OCCLUDED, pyramid.is_some())
            | flag(CULL_CELLS, settings.batching.enable)
            | flag(SPLIT_SMALL, order.is_none() && raster_small::is_available(gpu, frame))
            | flag(CULL_TRIANGLES, settings.cull.triangles),
        cell_count: order.map_or(all_cells, |order| order.count().div_ceil(CELL_SIZE)),
        lod_error: if settings.lod.enable { settings.lod.error } else { 0.0 },
        blended_count: order.map_or(0, BlendOrder::count),
        blended_slices: order.map_or(0, |order| order.slices),
    };
    (culling, pyramid, order)
}
