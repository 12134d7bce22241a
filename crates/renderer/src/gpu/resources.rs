//! Buffers and textures that count their bytes, and a pool that lends them to passes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::UVec2;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

/// Frames for which an unused pooled resource or bind group is kept.
pub(super) const IDLE_FRAMES: u64 = 8;

/// A number that no other resource has, for keying bind groups.
pub(super) fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

/// Bytes that stay counted until every clone of their resource is dropped.
struct Claim {
    bytes: u64,
    total: Arc<AtomicU64>,
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.total.fetch_sub(self.bytes, Relaxed);
    }
}

/// A buffer that any shader or draw may use.
#[derive(Clone)]
pub struct Buffer {
    pub raw: wgpu::Buffer,
    pub(super) id: u64,
    claim: Arc<Claim>,
}

/// A view of a texture. Clones share the texture.
#[derive(Clone)]
pub struct Texture {
    pub view: wgpu::TextureView,
    pub(super) id: u64,
    /// Its size if it is pooled, as the images are that one pass hands to the next; else 0.
    pub(super) pooled_bytes: u64,
    claim: Arc<Claim>,
}

impl Texture {
    pub fn raw(&self) -> &wgpu::Texture {
        self.view.texture()
    }

    pub fn size(&self) -> UVec2 {
        UVec2::new(self.raw().width(), self.raw().height())
    }

    /// Another view, such as of one mip level. Keep it: each view has bind groups of its own.
    pub fn with_view(&self, descriptor: &wgpu::TextureViewDescriptor) -> Self {
        Self { view: self.raw().create_view(descriptor), id: unique_id(), ..self.clone() }
    }
}

/// A plain 2D texture that can be drawn to, sampled and copied, and written by compute if its format allows.
pub fn texture_2d(label: &str, size: UVec2, format: TextureFormat) -> wgpu::TextureDescriptor<'_> {
    let wanted = TextureUsages::RENDER_ATTACHMENT
        | TextureUsages::TEXTURE_BINDING
        | TextureUsages::STORAGE_BINDING
        | TextureUsages::COPY_SRC
        | TextureUsages::COPY_DST;
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wanted & format.guaranteed_format_features(wgpu::Features::empty()).allowed_usages,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

struct Pooled<T> {
    label: &'static str,
    resource: T,
    last_frame: u64,
}

/// Makes resources. A pooled one is lent again, with its old contents, once nobody holds it.
pub struct Resources {
    device: wgpu::Device,
    total: Arc<AtomicU64>,
    frame: u64,
    textures: Vec<Pooled<Texture>>,
    buffers: Vec<Pooled<Buffer>>,
}

impl Resources {
    pub(super) fn new(device: wgpu::Device) -> Self {
        Self { device, total: Arc::default(), frame: 0, textures: Vec::new(), buffers: Vec::new() }
    }

    /// Bytes in all live buffers and textures.
    pub fn bytes(&self) -> u64 {
        self.total.load(Relaxed)
    }

    fn claim(&self, bytes: u64) -> Arc<Claim> {
        self.total.fetch_add(bytes, Relaxed);
        Arc::new(Claim { bytes, total: self.total.clone() })
    }

    /// A new buffer of zeros.
    pub fn new_buffer(&self, label: &str, bytes: u64) -> Buffer {
        let size = padded(bytes);
        let read = BufferUsages::UNIFORM | BufferUsages::INDIRECT | BufferUsages::INDEX | BufferUsages::VERTEX;
        let usage = read | BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        Buffer { raw: self.device.create_buffer(&descriptor), id: unique_id(), claim: self.claim(size) }
    }

    /// A new texture of zeros.
    pub fn new_texture(&self, descriptor: &wgpu::TextureDescriptor) -> Texture {
        let levels = (0..descriptor.mip_level_count).filter_map(|level| descriptor.mip_level_size(level));
        let bytes = levels.map(|size| descriptor.format.theoretical_memory_footprint(size)).sum();
        let view = self.device.create_texture(descriptor).create_view(&Default::default());
        Texture { view, id: unique_id(), pooled_bytes: 0, claim: self.claim(bytes) }
    }

    /// A pooled buffer.
    pub fn buffer(&mut self, label: &'static str, bytes: u64) -> Buffer {
        let fits = |buffer: &Buffer| Arc::strong_count(&buffer.claim) == 1 && buffer.raw.size() == padded(bytes);
        lend(&mut self.buffers, label, self.frame, fits).unwrap_or_else(|| {
            let resource = self.new_buffer(label, bytes);
            self.buffers.push(Pooled { label, resource: resource.clone(), last_frame: self.frame });
            resource
        })
    }

    /// A pooled [`texture_2d`].
    pub fn texture(&mut self, label: &'static str, size: UVec2, format: TextureFormat) -> Texture {
        let fits = |texture: &Texture| {
            Arc::strong_count(&texture.claim) == 1 && texture.size() == size && texture.raw().format() == format
        };
        lend(&mut self.textures, label, self.frame, fits).unwrap_or_else(|| {
            let mut resource = self.new_texture(&texture_2d(label, size, format));
            resource.pooled_bytes = resource.claim.bytes;
            self.textures.push(Pooled { label, resource: resource.clone(), last_frame: self.frame });
            resource
        })
    }

    pub(super) fn begin_frame(&mut self, frame: u64) {
        self.frame = frame;
        self.textures.retain(|pooled| pooled.last_frame + IDLE_FRAMES >= frame);
        self.buffers.retain(|pooled| pooled.last_frame + IDLE_FRAMES >= frame);
    }
}

/// A binding must hold at least one element of its array, even where the scene has none.
fn padded(bytes: u64) -> u64 {
    bytes.next_multiple_of(16).max(512)
}

fn lend<T: Clone>(pool: &mut [Pooled<T>], label: &str, frame: u64, fits: impl Fn(&T) -> bool) -> Option<T> {
    let pooled = pool.iter_mut().find(|pooled| pooled.label == label && fits(&pooled.resource))?;
    pooled.last_frame = frame;
    Some(pooled.resource.clone())
}
