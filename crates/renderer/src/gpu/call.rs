//! One run of a shader: its entry points, constants, and resources by name.

use super::{Buffer, Shader, Texture};

/// Something that a shader's resource can be bound to.
#[derive(Clone, Copy)]
pub enum Binding<'a> {
    Buffer(&'a Buffer),
    Texture(&'a Texture),
    /// A uniform that lives for this call alone.
    Bytes(&'a [u8]),
}

impl<'a> From<&'a Buffer> for Binding<'a> {
    fn from(buffer: &'a Buffer) -> Self {
        Self::Buffer(buffer)
    }
}

impl<'a> From<&'a Texture> for Binding<'a> {
    fn from(texture: &'a Texture) -> Self {
        Self::Texture(texture)
    }
}

/// The resources and constants that one shared WGSL file declares.
pub trait Bindings {
    fn bind_to<'a>(&'a self, call: Call<'a>) -> Call<'a>;
}

/// A shader and its arguments. Resources that the entry points do not use are ignored.
///
/// Samplers need no binding: a shader asks for one of [`super::pipelines::samplers`] by its name.
#[derive(Clone)]
pub struct Call<'a> {
    pub(super) shader: &'static Shader,
    pub(super) constants: Vec<(&'static str, u32)>,
    pub(super) bindings: Vec<(&'static str, Binding<'a>)>,
}

impl<'a> Call<'a> {
    pub fn new(shader: &'static Shader) -> Self {
        Self { shader, constants: Vec::new(), bindings: Vec::with_capacity(24) }
    }

    /// Binds a resource. The last binding of a name counts.
    pub fn bind(mut self, name: &'static str, resource: impl Into<Binding<'a>>) -> Self {
        self.bindings.push((name, resource.into()));
        self
    }

    pub fn uniform(self, name: &'static str, value: &'a impl bytemuck::Pod) -> Self {
        self.bind(name, Binding::Bytes(bytemuck::bytes_of(value)))
    }

    /// Sets a `bool` or `u32` `override`, which the shader must declare. Each value compiles its own pipeline.
    pub fn constant(mut self, name: &'static str, value: impl Into<u32>) -> Self {
        self.constants.retain(|(known, _)| *known != name);
        self.constants.push((name, value.into()));
        self
    }

    pub fn with(self, bindings: &'a impl Bindings) -> Self {
        bindings.bind_to(self)
    }
}

/// The fixed-function state of a draw. Nothing is culled by facing: compute has done that.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Raster {
    pub vertex: &'static str,
    pub fragment: Option<&'static str>,
    /// The attributes of the one vertex buffer, packed, if there is one.
    pub attributes: &'static [wgpu::VertexAttribute],
    pub blend: Option<wgpu::BlendState>,
    pub depth_compare: wgpu::CompareFunction,
    pub depth_bias: wgpu::DepthBiasState,
}

impl Raster {
    /// Opaque drawing with a reversed depth test.
    pub fn new(vertex: &'static str, fragment: Option<&'static str>) -> Self {
        let depth_compare = wgpu::CompareFunction::Greater;
        Self { vertex, fragment, attributes: &[], blend: None, depth_compare, depth_bias: Default::default() }
    }
}

/// Where a draw's triangles come from. Offsets are in bytes.
pub enum Geometry<'a> {
    Direct { vertices: u32, instances: u32 },
    Indirect { arguments: &'a Buffer, offset: u64, vertices: Option<wgpu::BufferSlice<'a>> },
    IndexedIndirect { arguments: &'a Buffer, offset: u64, indices: &'a Buffer },
}

/// One draw command.
pub struct Draw<'a> {
    pub call: Call<'a>,
    pub raster: Raster,
    pub geometry: Geometry<'a>,
}

impl<'a> Draw<'a> {
    /// One triangle over the whole target. The shader imports [`crate::shaders::FULLSCREEN`].
    pub fn fullscreen(call: Call<'a>, fragment: &'static str) -> Self {
        let geometry = Geometry::Direct { vertices: 3, instances: 1 };
        Self { call, raster: Raster::new("fullscreen", Some(fragment)), geometry }
    }
}

/// What a render pass draws into.
#[derive(Default)]
pub struct Targets<'a> {
    pub colors: &'a [Option<&'a wgpu::TextureView>],
    pub depth: Option<&'a wgpu::TextureView>,
    /// Start from zeros, which is also the far plane, instead of from what is there.
    pub clear: bool,
    /// Test depth without writing it, so that the pass may sample it too.
    pub read_only_depth: bool,
}

impl Targets<'_> {
    /// What a tile-based GPU loads from memory before the pass, plus what it stores after.
    pub(super) fn bytes_moved(&self) -> u64 {
        let bytes =
            |view: &wgpu::TextureView| view.texture().format().theoretical_memory_footprint(view.texture().size());
        let transfers = if self.clear { 1 } else { 2 };
        let colors: u64 = self.colors.iter().flatten().copied().map(bytes).sum();
        colors * transfers + self.depth.map_or(0, bytes) * if self.read_only_depth { 1 } else { transfers }
    }
}
