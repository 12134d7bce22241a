//! Compiles each pipeline once, and matches its resources to a call's by name.

use std::num::NonZeroU64;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use wgpu::TextureFormat;

use super::Work;
use super::call::{Binding, Call, Raster, Targets};
use super::resources::{IDLE_FRAMES, unique_id};
use super::shader::Reflection;
use super::uniforms::UniformArena;

/// The samplers that any shader may declare. All clamp to the edge.
pub fn samplers(device: &wgpu::Device) -> [(&'static str, wgpu::Sampler); 3] {
    let linear = wgpu::SamplerDescriptor {
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        ..Default::default()
    };
    let trilinear = wgpu::SamplerDescriptor { mipmap_filter: wgpu::MipmapFilterMode::Linear, ..linear.clone() };
    let shadow = wgpu::SamplerDescriptor { compare: Some(wgpu::CompareFunction::GreaterEqual), ..linear };
    [("nearest_sampler", Default::default()), ("linear_sampler", trilinear), ("shadow_sampler", shadow)].map(
        |(name, descriptor)| {
            (name, device.create_sampler(&wgpu::SamplerDescriptor { label: Some(name), ..descriptor }))
        },
    )
}

pub struct Pipeline<P> {
    pub raw: P,
    id: u64,
    layout: Option<wgpu::BindGroupLayout>,
    resources: Vec<(String, u32)>,
}

/// A shader's address and the values of its constants.
type Variant = (usize, Vec<(&'static str, u32)>);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Formats {
    colors: Vec<Option<TextureFormat>>,
    depth: Option<TextureFormat>,
    write_depth: bool,
}

pub struct Pipelines {
    device: wgpu::Device,
    samplers: [(&'static str, wgpu::Sampler); 3],
    modules: FxHashMap<usize, Arc<(wgpu::ShaderModule, Reflection)>>,
    compute: FxHashMap<(Variant, &'static str), Arc<Pipeline<wgpu::ComputePipeline>>>,
    render: FxHashMap<(Variant, Raster, Formats), Arc<Pipeline<wgpu::RenderPipeline>>>,
    /// By the ids of a pipeline and its resources, with the frame that last used each.
    groups: FxHashMap<Vec<u64>, (wgpu::BindGroup, u64)>,
    frame: u64,
}

fn variant(call: &Call) -> Variant {
    (std::ptr::from_ref(call.shader).addr(), call.constants.clone())
}

fn constants(call: &Call) -> Vec<(&'static str, f64)> {
    call.constants.iter().map(|&(name, value)| (name, value.into())).collect()
}

impl Pipelines {
    pub fn new(device: wgpu::Device) -> Self {
        let (modules, compute, render, groups) = Default::default();
        Self { samplers: samplers(&device), device, modules, compute, render, groups, frame: 0 }
    }

    pub fn begin_frame(&mut self, frame: u64) {
        self.frame = frame;
        self.groups.retain(|_, (_, last_frame)| *last_frame + IDLE_FRAMES >= frame);
    }

    fn module(&mut self, call: &Call) -> Arc<(wgpu::ShaderModule, Reflection)> {
        let compile = || {
            let reflection = call.shader.reflect();
            let source = wgpu::ShaderSource::Wgsl(reflection.text.as_str().into());
            let descriptor = wgpu::ShaderModuleDescriptor { label: Some(call.shader.name), source };
            let checks =
                wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
            // SAFETY: only the guard against endless loops is off, and every loop here runs to a count.
            Arc::new((unsafe { self.device.create_shader_module_trusted(descriptor, checks) }, reflection))
        };
        self.modules.entry(variant(call).0).or_insert_with(compile).clone()
    }

    pub fn compute(&mut self, call: &Call, entry: &'static str) -> Arc<Pipeline<wgpu::ComputePipeline>> {
        let key = (variant(call), entry);
        if let Some(pipeline) = self.compute.get(&key) {
            return pipeline.clone();
        }
        let (module, reflection) = &*self.module(call);
        let raw = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout: None,
            module,
            entry_point: Some(entry),
            compilation_options: wgpu::PipelineCompilationOptions { constants: &constants(call), ..Default::default() },
            cache: None,
        });
        let resources = reflection.resources(&[entry]);
        let layout = Some(raw.get_bind_group_layout(0));
        self.compute.entry(key).or_insert(Arc::new(Pipeline { raw, id: unique_id(), layout, resources })).clone()
    }

    pub fn render(&mut self, call: &Call, raster: &Raster, targets: &Targets) -> Arc<Pipeline<wgpu::RenderPipeline>> {
        let format = |view: &wgpu::TextureView| view.texture().format();
        let formats = Formats {
            colors: targets.colors.iter().map(|color| color.map(format)).collect(),
            depth: targets.depth.map(format),
            write_depth: !targets.read_only_depth,
        };
        let key = (variant(call), raster.clone(), formats);
        if let Some(pipeline) = self.render.get(&key) {
            return pipeline.clone();
        }
        let (module, reflection) = &*self.module(call);
        let raw = render_pipeline(&self.device, module, &constants(call), raster, &key.2);
        let resources = reflection.resources(&[raster.vertex, raster.fragment.unwrap_or_default()]);
        let layout = (!resources.is_empty()).then(|| raw.get_bind_group_layout(0));
        self.render.entry(key).or_insert(Arc::new(Pipeline { raw, id: unique_id(), layout, resources })).clone()
    }

    /// The bind group for this call, or none if the pipeline uses no resource.
    pub fn group<P>(
        &mut self,
        pipeline: &Pipeline<P>,
        call: &Call,
        uniforms: &mut UniformArena,
        work: &mut Work,
    ) -> Option<wgpu::BindGroup> {
        let layout = pipeline.layout.as_ref()?;
        let arena = uniforms.buffer().clone();
        let mut key = vec![pipeline.id];
        let mut entries = Vec::with_capacity(pipeline.resources.len());
        for (name, binding) in &pipeline.resources {
            let (id, resource) = match call.bindings.iter().rfind(|(bound, _)| bound == name) {
                Some((_, Binding::Buffer(buffer))) => (buffer.id, buffer.raw.as_entire_binding()),
                Some((_, Binding::Texture(texture))) => {
                    work.image_bytes += texture.pooled_bytes;
                    (texture.id, wgpu::BindingResource::TextureView(&texture.view))
                }
                Some((_, Binding::Bytes(bytes))) => {
                    let (offset, size) = (uniforms.push(bytes), NonZeroU64::new(bytes.len() as u64));
                    (!offset, wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &arena.raw, offset, size }))
                }
                None => match self.samplers.iter().find(|(sampler, _)| sampler == name) {
                    Some((_, sampler)) => (0, wgpu::BindingResource::Sampler(sampler)),
                    None => panic!("{} uses `{name}`, which is not bound", call.shader.name),
                },
            };
            key.push(id);
            entries.push(wgpu::BindGroupEntry { binding: *binding, resource });
        }
        let descriptor = wgpu::BindGroupDescriptor { label: Some(call.shader.name), layout, entries: &entries };
        let (group, last_frame) =
            self.groups.entry(key).or_insert_with(|| (self.device.create_bind_group(&descriptor), 0));
        *last_frame = self.frame;
        Some(group.clone())
    }
}

fn render_pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    constants: &[(&str, f64)],
    raster: &Raster,
    formats: &Formats,
) -> wgpu::RenderPipeline {
    let options = || wgpu::PipelineCompilationOptions { constants, ..Default::default() };
    let vertices = raster.attributes.last().map(|last| wgpu::VertexBufferLayout {
        array_stride: last.offset + last.format.size(),
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: raster.attributes,
    });
    let target = |format| wgpu::ColorTargetState { format, blend: raster.blend, write_mask: wgpu::ColorWrites::ALL };
    let targets: Vec<_> = formats.colors.iter().map(|format| format.map(target)).collect();
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(raster.fragment.unwrap_or(raster.vertex)),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(raster.vertex),
            compilation_options: options(),
            buffers: &Vec::from_iter(vertices.map(Some)),
        },
        fragment: raster.fragment.map(|entry| wgpu::FragmentState {
            module,
            entry_point: Some(entry),
            compilation_options: options(),
            targets: &targets,
        }),
        primitive: Default::default(),
        depth_stencil: formats.depth.map(|format| wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(formats.write_depth),
            depth_compare: Some(raster.depth_compare),
            stencil: Default::default(),
            bias: raster.depth_bias,
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
