//! Draws egui's triangles. egui-wgpu would hold the whole project to an older wgpu.

use std::collections::HashMap;

use egui::epaint::{ClippedPrimitive, ImageDelta, Primitive, Vertex};
use egui::{ImageData, Pos2, Rect, TextureId};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BindingResource, BufferUsages};

const LABEL: Option<&str> = Some("panels");

pub struct Painter {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::RenderPipeline,
    points_to_clip: wgpu::Buffer,
    images: HashMap<TextureId, (wgpu::Texture, wgpu::BindGroup)>,
}

impl Painter {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue, format: wgpu::TextureFormat) -> Self {
        let module = &device.create_shader_module(wgpu::include_wgsl!("painter.wgsl"));
        let vertices = wgpu::VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4],
        };
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: LABEL,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[Some(vertices)],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(if format.has_srgb_suffix() { "decoded" } else { "encoded" }),
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState { blend, ..format.into() })],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let points_to_clip = buffer(&device, &[0_f32; 2], BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        Self { device, queue, pipeline, points_to_clip, images: HashMap::new() }
    }

    pub fn update_image(&mut self, id: TextureId, delta: &ImageDelta) {
        let ImageData::Color(image) = &delta.image;
        let [width, height] = image.resolution().map(|side| side as u32);
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        if delta.is_whole() {
            self.images.insert(id, self.new_image(size));
        }
        let [x, y] = delta.pos.unwrap_or_default().map(|side| side as u32);
        let origin = wgpu::Origin3d { x, y, z: 0 };
        let patch = wgpu::TexelCopyTextureInfo { origin, ..self.images[&id].0.as_image_copy() };
        let rows = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() };
        self.queue.write_texture(patch, image.as_raw(), rows, size);
    }

    pub fn free_image(&mut self, id: TextureId) {
        self.images.remove(&id);
    }

    fn new_image(&self, size: wgpu::Extent3d) -> (wgpu::Texture, wgpu::BindGroup) {
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: LABEL,
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let view = texture.create_view(&Default::default());
        let (mag_filter, min_filter) = (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear);
        let sampler = self.device.create_sampler(&wgpu::SamplerDescriptor { mag_filter, min_filter, ..<_>::default() });
        let entries = &[
            wgpu::BindGroupEntry { binding: 0, resource: self.points_to_clip.as_entire_binding() },
            wgpu::BindGroupEntry { binding: 1, resource: BindingResource::TextureView(&view) },
            wgpu::BindGroupEntry { binding: 2, resource: BindingResource::Sampler(&sampler) },
        ];
        let layout = &self.pipeline.get_bind_group_layout(0);
        (texture, self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: LABEL, layout, entries }))
    }

    pub fn paint(
        &self,
        target: &wgpu::TextureView,
        load: wgpu::LoadOp<wgpu::Color>,
        shapes: &[ClippedPrimitive],
        pixels_per_point: f32,
    ) {
        let size = egui::vec2(target.texture().width() as f32, target.texture().height() as f32);
        let points_to_clip = egui::vec2(2.0, -2.0) * pixels_per_point / size;
        self.queue.write_buffer(&self.points_to_clip, 0, bytemuck::bytes_of(&points_to_clip));

        let mut encoder = self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: LABEL });
        let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
        let attachment = wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
        let color_attachments = &[Some(attachment)];
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: LABEL,
            color_attachments,
            ..<_>::default()
        });
        pass.set_pipeline(&self.pipeline);
        for ClippedPrimitive { clip_rect, primitive } in shapes {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let clip = (*clip_rect * pixels_per_point).intersect(Rect::from_min_size(Pos2::ZERO, size));
            let [left, top, right, bottom] = [clip.min.x, clip.min.y, clip.max.x, clip.max.y].map(|x| x.round() as u32);
            if mesh.is_empty() || left >= right || top >= bottom {
                continue;
            }
            pass.set_scissor_rect(left, top, right - left, bottom - top);
            pass.set_bind_group(0, &self.images[&mesh.texture_id].1, &[]);
            pass.set_vertex_buffer(0, buffer(&self.device, &mesh.vertices, BufferUsages::VERTEX).slice(..));
            let indices = buffer(&self.device, &mesh.indices, BufferUsages::INDEX);
            pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..mesh.indices.len() as u32, 0, 0..1);
        }
        drop(pass);
        self.queue.submit([encoder.finish()]);
    }
}

fn buffer(device: &wgpu::Device, values: &[impl bytemuck::Pod], usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer_init(&BufferInitDescriptor { label: LABEL, contents: bytemuck::cast_slice(values), usage })
}
