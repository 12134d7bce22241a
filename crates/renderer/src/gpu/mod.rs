//! A thin layer over wgpu: resources bound by name, pipelines compiled once, and work that counts itself.

mod call;
mod download;
mod pipelines;
mod resources;
mod shader;
mod shared;
mod table;
pub mod timer;
mod uniforms;

use glam::UVec2;

pub use call::{Bindings, Call, Draw, Geometry, Raster, Targets};
pub use download::Download;
use pipelines::Pipelines;
use resources::Resources;
pub use resources::{Buffer, Texture, texture_2d};
pub use shader::Shader;
pub(crate) use shader::shader;
pub use shared::WgslType;
pub(crate) use shared::shared;
pub use table::Table;
use timer::{CpuSpans, PassTimer};
use uniforms::UniformArena;

shared! {
    pub static STRIPS;
    /// The workgroup of a pass that streams through whole pictures. A CPU prefetches along rows, and not down them.
    pub const STRIP_WIDTH: u32 = 32;
    pub const STRIP_HEIGHT: u32 = 2;
}

/// What the CPU has asked of the GPU since the frame began.
#[derive(Default)]
pub struct Work {
    pub draws: u64,
    pub indirect_draws: u64,
    pub dispatches: u64,
    pub render_passes: u64,
    pub upload_bytes: u64,
    pub attachment_bytes: u64,
    pub image_bytes: u64,
}

/// The device, and the commands that are being recorded for it.
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub resources: Resources,
    pub work: Work,
    pub cpu_spans: CpuSpans,
    pub timer: Option<PassTimer>,
    /// The limits that the profile allows, which may be lower than the device's.
    pub limits: wgpu::Limits,
    pipelines: Pipelines,
    uniforms: UniformArena,
    /// Dispatches of one section share this pass.
    compute_pass: Option<wgpu::ComputePass<'static>>,
    encoder: wgpu::CommandEncoder,
    section: &'static str,
    frame: u64,
}

fn new_encoder(device: &wgpu::Device) -> wgpu::CommandEncoder {
    device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("lamplighter") })
}

impl Gpu {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let resources = Resources::new(device.clone());
        Self {
            uniforms: UniformArena::new(&resources),
            pipelines: Pipelines::new(device.clone()),
            encoder: new_encoder(&device),
            limits: device.limits(),
            cpu_spans: CpuSpans::new(),
            work: Work::default(),
            timer: None,
            compute_pass: None,
            section: "",
            frame: 0,
            resources,
            device,
            queue,
        }
    }

    /// Restarts the counts, and frees what recent frames have not used.
    pub fn begin_frame(&mut self) {
        self.frame += 1;
        self.work = Work::default();
        self.cpu_spans = CpuSpans::new();
        self.resources.begin_frame(self.frame);
        self.pipelines.begin_frame(self.frame);
    }

    /// Names the work that follows, in statistics, traces and captures.
    pub fn section(&mut self, name: &'static str) {
        if self.section != name {
            self.compute_pass = None;
            self.section = name;
        }
        self.cpu_spans.enter(name);
    }

    /// The most bytes that one storage binding holds.
    pub fn binding_limit(&self) -> u64 {
        self.limits.max_storage_buffer_binding_size.min(self.limits.max_buffer_size).min(1 << 31)
    }

    /// For copies and clears, which end the open compute pass.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.compute_pass = None;
        &mut self.encoder
    }

    /// Writes before any command of the next submission runs, whenever it was recorded.
    pub fn write<T: bytemuck::Pod>(&mut self, buffer: &Buffer, offset: u64, values: &[T]) {
        self.work.upload_bytes += size_of_val(values) as u64;
        self.queue.write_buffer(&buffer.raw, offset, bytemuck::cast_slice(values));
    }

    /// Zeroes a buffer, or its first `bytes`, in order with the other commands.
    pub fn clear(&mut self, buffer: &Buffer, bytes: Option<u64>) {
        self.encoder().clear_buffer(&buffer.raw, 0, bytes);
    }

    /// Makes room for `bytes`, with some to spare, keeping the contents. Call before recording any use of it.
    pub fn grow(&mut self, buffer: &mut Buffer, label: &str, bytes: u64) {
        if bytes > buffer.raw.size() {
            let larger = self.resources.new_buffer(label, (bytes + bytes / 4).min(self.binding_limit()));
            self.copy_now(|encoder| encoder.copy_buffer_to_buffer(&buffer.raw, 0, &larger.raw, 0, buffer.raw.size()));
            *buffer = larger;
        }
    }

    /// Submits copies ahead of the frame's commands, so that later writes land on top of them.
    pub fn copy_now(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = new_encoder(&self.device);
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }

    fn bind_compute(&mut self, call: &Call, entry: &'static str) -> &mut wgpu::ComputePass<'static> {
        let pipeline = self.pipelines.compute(call, entry);
        let group = self.pipelines.group(&pipeline, call, &mut self.uniforms, &mut self.work);
        let pass = self.compute_pass.get_or_insert_with(|| {
            let queries = self.timer.as_mut().and_then(|timer| timer.next_pass(self.section));
            let timestamp_writes = queries.map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(first),
                end_of_pass_write_index: Some(first + 1),
            });
            let descriptor = wgpu::ComputePassDescriptor { label: Some(self.section), timestamp_writes };
            self.encoder.begin_compute_pass(&descriptor).forget_lifetime()
        });
        pass.set_pipeline(&pipeline.raw);
        pass.set_bind_group(0, group.as_ref(), &[]);
        self.work.dispatches += 1;
        pass
    }

    pub fn dispatch(&mut self, call: &Call, entry: &'static str, groups: impl Into<UVec2>) {
        let groups = groups.into();
        self.bind_compute(call, entry).dispatch_workgroups(groups.x, groups.y, 1);
    }

    /// A thread for each pixel, in workgroups of 8×8.
    pub fn dispatch_pixels(&mut self, call: &Call, entry: &'static str, size: UVec2) {
        self.dispatch(call, entry, (size + 7) / 8);
    }

    /// A thread for each pixel, in workgroups of [`STRIPS`].
    pub fn dispatch_strips(&mut self, call: &Call, entry: &'static str, size: UVec2) {
        let strip = UVec2::new(STRIP_WIDTH, STRIP_HEIGHT);
        self.dispatch(call, entry, (size + strip - 1) / strip);
    }

    /// As many workgroups as the three words at `offset` say.
    pub fn dispatch_indirect(&mut self, call: &Call, entry: &'static str, arguments: &Buffer, offset: u64) {
        self.bind_compute(call, entry).dispatch_workgroups_indirect(&arguments.raw, offset);
    }

    /// One render pass.
    pub fn render(&mut self, targets: &Targets, draws: &[Draw]) {
        self.compute_pass = None;
        self.work.render_passes += 1;
        self.work.attachment_bytes += targets.bytes_moved();
        let queries = self.timer.as_mut().and_then(|timer| timer.next_pass(self.section));
        let mut pass = begin_render_pass(&mut self.encoder, self.section, targets, queries);
        for Draw { call, raster, geometry } in draws {
            let pipeline = self.pipelines.render(call, raster, targets);
            pass.set_pipeline(&pipeline.raw);
            let group = self.pipelines.group(&pipeline, call, &mut self.uniforms, &mut self.work);
            pass.set_bind_group(0, group.as_ref(), &[]);
            match *geometry {
                Geometry::Direct { vertices, instances } => pass.draw(0..vertices, 0..instances),
                Geometry::Indirect { arguments, offset, vertices } => {
                    vertices.into_iter().for_each(|vertices| pass.set_vertex_buffer(0, vertices));
                    pass.draw_indirect(&arguments.raw, offset);
                }
                Geometry::IndexedIndirect { arguments, offset, indices } => {
                    pass.set_index_buffer(indices.raw.slice(..), wgpu::IndexFormat::Uint32);
                    pass.draw_indexed_indirect(&arguments.raw, offset);
                }
            }
            self.work.draws += 1;
            self.work.indirect_draws += u64::from(!matches!(geometry, Geometry::Direct { .. }));
        }
    }

    /// Ends the timing of passes, copies their timestamps to `download`, and returns their names.
    pub fn resolve_timestamps(&mut self, download: &Download) -> Vec<&'static str> {
        self.compute_pass = None;
        self.timer.as_mut().map_or(Vec::new(), |timer| timer.resolve(&mut self.encoder, download))
    }

    /// Records and submits work that is no part of a frame.
    pub fn untimed<T>(&mut self, record: impl FnOnce(&mut Self) -> T) -> (T, Option<wgpu::SubmissionIndex>) {
        let timer = self.timer.take();
        let result = record(self);
        self.timer = timer;
        (result, self.submit())
    }

    /// Sends what has been recorded, without waiting for it.
    pub fn submit(&mut self) -> Option<wgpu::SubmissionIndex> {
        self.compute_pass = None;
        self.work.upload_bytes += self.uniforms.flush(&self.queue);
        let encoder = std::mem::replace(&mut self.encoder, new_encoder(&self.device));
        self.queue.submit([encoder.finish()])
    }
}

fn begin_render_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
    targets: &Targets,
    queries: Option<(&wgpu::QuerySet, u32)>,
) -> wgpu::RenderPass<'a> {
    fn operations<T: Default>(clear: bool) -> wgpu::Operations<T> {
        let load = if clear { wgpu::LoadOp::Clear(T::default()) } else { wgpu::LoadOp::Load };
        wgpu::Operations { load, store: wgpu::StoreOp::Store }
    }
    let ops = operations(targets.clear);
    let color = |view| wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: &targets.colors.iter().map(|view| view.map(color)).collect::<Vec<_>>(),
        depth_stencil_attachment: targets.depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: (!targets.read_only_depth).then(|| operations(targets.clear)),
            stencil_ops: None,
        }),
        timestamp_writes: queries.map(|(query_set, first)| wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        }),
        ..Default::default()
    })
}
