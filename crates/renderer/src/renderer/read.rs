//! Reading a viewport's last frame back to the CPU, without blocking.

use bytemuck::pod_collect_to_vec;
use glam::UVec2;
use image::{ImageBuffer, Luma, Pixel, Rgb32FImage, Rgba32FImage, RgbaImage};
use lamplighter_scene::InstanceId;

use super::Renderer;
use crate::device::Watch;
use crate::error::{Error, Result};
use crate::gpu::{Download, Gpu, Texture};
use crate::passes::export;
use crate::viewport::{Drawn, Viewport};

/// A float for each pixel.
pub type DepthImage = ImageBuffer<Luma<f32>, Vec<f32>>;

type Convert<T> = Box<dyn FnOnce(UVec2, Vec<u8>) -> T + Send>;

/// Pixels on their way from the GPU. Later frames may be drawn meanwhile, and do not change them.
pub struct Readback<T> {
    device: wgpu::Device,
    watch: Watch,
    submission: Option<wgpu::SubmissionIndex>,
    download: Download,
    size: UVec2,
    row_bytes: usize,
    convert: Convert<T>,
}

impl<T> Readback<T> {
    /// Whether [`Self::wait`] would return at once.
    pub fn is_ready(&self) -> bool {
        self.watch
            .guard(|| Ok(self.device.poll(wgpu::PollType::Poll).is_err() || self.download.has_arrived()))
            .unwrap_or(true)
    }

    /// Waits for the pixels.
    pub fn wait(self) -> Result<T> {
        let packed = self.watch.guard(|| {
            let poll = wgpu::PollType::Wait { submission_index: self.submission, timeout: None };
            self.device.poll(poll).map_err(|error| Error::DeviceLost(error.to_string()))?;
            self.download.read(|bytes| {
                bytes
                    .chunks(bytes.len() / self.size.y as usize)
                    .map(|row| &row[..self.row_bytes])
                    .collect::<Vec<_>>()
                    .concat()
            })
        })?;
        Ok((self.convert)(self.size, packed))
    }
}

impl Renderer {
    /// The finished picture, in sRGB.
    pub fn read_picture(&mut self, viewport: &Viewport) -> Result<Readback<RgbaImage>> {
        self.read(viewport, |_, drawn| drawn.picture.clone(), Box::new(image_from))
    }

    /// Scene-linear RGB in cd/m², before exposure and post-processing. Alpha is coverage, by which RGB is multiplied.
    pub fn read_radiance(&mut self, viewport: &Viewport) -> Result<Readback<Rgba32FImage>> {
        self.read(viewport, export::radiance, Box::new(|size, bytes| image_from(size, pod_collect_to_vec(&bytes))))
    }

    /// Metres along the camera's axis to the nearest opaque surface, or 0 where there is none.
    pub fn read_depth(&mut self, viewport: &Viewport) -> Result<Readback<DepthImage>> {
        self.read(viewport, export::geometry, Box::new(|size, bytes| image_from(size, channels(&bytes, 3..4))))
    }

    /// That surface's shading normal in world space, or zeros.
    pub fn read_normals(&mut self, viewport: &Viewport) -> Result<Readback<Rgb32FImage>> {
        self.read(viewport, export::geometry, Box::new(|size, bytes| image_from(size, channels(&bytes, 0..3))))
    }

    /// That surface's instance, row by row. The frame must have been drawn with `output.instances` on.
    pub fn read_instances(&mut self, viewport: &Viewport) -> Result<Readback<Vec<Option<InstanceId>>>> {
        let drawn = self.drawn(viewport)?;
        let kept = drawn.radiance.gbuffer.instances.clone().zip(drawn.handles.clone());
        let (ids, handles) = kept.ok_or(Error::NotDrawn("instance ids: set output.instances before drawing"))?;
        let look_up = move |_, bytes: Vec<u8>| {
            let handle = |id: u32| handles.get(id.checked_sub(1)? as usize).copied();
            pod_collect_to_vec(&bytes).into_iter().map(handle).collect()
        };
        self.read(viewport, |_, _| ids, Box::new(look_up))
    }

    fn read<T>(
        &mut self,
        viewport: &Viewport,
        source: impl FnOnce(&mut Gpu, &Drawn) -> Texture,
        convert: Convert<T>,
    ) -> Result<Readback<T>> {
        let drawn = self.drawn(viewport)?;
        let size = drawn.view.size;
        self.watch.guard(|| {
            let ((mut download, row_bytes), submission) = self.gpu.untimed(|gpu| {
                let texture = source(gpu, drawn);
                copy_out(gpu, &texture)
            });
            download.request();
            let (device, watch) = (self.gpu.device.clone(), self.watch.clone());
            Ok(Readback { device, watch, submission, download, size, row_bytes, convert })
        })
    }
}

/// Returns the download and the bytes in a row without its padding.
fn copy_out(gpu: &mut Gpu, texture: &Texture) -> (Download, usize) {
    let texture = texture.raw();
    let row_bytes = texture.width() * texture.format().block_copy_size(None).unwrap_or(0);
    let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let download = Download::new(&gpu.device, "readback", u64::from(stride) * u64::from(texture.height()));
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
    let destination = wgpu::TexelCopyBufferInfo { buffer: &download.buffer, layout };
    gpu.encoder().copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
    (download, row_bytes as usize)
}

fn image_from<P: Pixel>(size: UVec2, samples: Vec<P::Subpixel>) -> ImageBuffer<P, Vec<P::Subpixel>> {
    ImageBuffer::from_raw(size.x, size.y, samples).expect("a readback holds every pixel")
}

fn channels(bytes: &[u8], wanted: std::ops::Range<usize>) -> Vec<f32> {
    pod_collect_to_vec::<u8, [f32; 4]>(bytes).iter().flat_map(|pixel| &pixel[wanted.clone()]).copied().collect()
}
