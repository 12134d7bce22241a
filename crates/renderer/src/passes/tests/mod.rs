//! Feeds made-up radiance to the passes that follow shading, and checks what comes out.

mod bloom;
mod tonemap;
mod translation;

use glam::{DVec3, UVec2, Vec4};
use half::f16;
use lamplighter_scene::Camera;

use super::exposure::White;
use crate::gpu::{Download, Gpu, Texture};
use crate::settings::Settings;
use crate::view::{Sample, View};

/// A device on which a stored 1 is white.
struct Rig {
    gpu: Gpu,
    white: White,
}

impl Rig {
    fn new() -> Self {
        let adapter = pollster::block_on(crate::instance().request_adapter(&Default::default())).unwrap();
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
        let mut gpu = Gpu::new(device, queue);
        let white = White::new(&gpu);
        white.set(&mut gpu, 1.0);
        Self { gpu, white }
    }

    fn frame(&mut self, size: UVec2, color: impl Fn(UVec2) -> Vec4) -> (View, Texture) {
        let hdr = self.gpu.resources.texture("hdr", size, wgpu::TextureFormat::Rgba16Float);
        let texels: Vec<_> = pixels(size).map(|pixel| color(pixel).to_array().map(f16::from_f32)).collect();
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(size.x * 8), ..Default::default() };
        self.gpu.queue.write_texture(
            hdr.raw().as_image_copy(),
            bytemuck::cast_slice(&texels),
            layout,
            hdr.raw().size(),
        );
        let camera = Camera::look_at(DVec3::Z, DVec3::ZERO);
        (View::new(&mut self.gpu, &camera, &camera, size, Sample::default(), 1.0), hdr)
    }

    /// The finished picture of this radiance, in steps from 0 to 255.
    fn picture(&mut self, settings: &Settings, size: UVec2, color: impl Fn(UVec2) -> Vec4) -> Vec<Vec4> {
        let (view, hdr) = self.frame(size, color);
        let bloom = settings.bloom.enable.then(|| super::bloom::run(&mut self.gpu, &view, &self.white, &hdr));
        let picture = super::tonemap::run(&mut self.gpu, &view, &self.white, &hdr, bloom.as_ref(), settings);
        self.read(&picture).into_iter().map(|texel: [u8; 4]| Vec4::from(texel.map(f32::from))).collect()
    }

    fn read<T: bytemuck::Pod>(&mut self, texture: &Texture) -> Vec<T> {
        let row = texture.size().x as usize * size_of::<T>();
        let stride = row.next_multiple_of(256);
        let mut download = Download::new(&self.gpu.device, "test", stride as u64 * u64::from(texture.size().y));
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride as u32), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &download.buffer, layout };
        self.gpu.encoder().copy_texture_to_buffer(texture.raw().as_image_copy(), destination, texture.raw().size());
        self.gpu.submit();
        download.request();
        self.gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        let texels =
            |bytes: &[u8]| bytes.chunks(stride).flat_map(|line| bytemuck::cast_slice(&line[..row]).to_vec()).collect();
        download.read(texels).unwrap()
    }
}

/// Row by row.
fn pixels(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| UVec2::new(x, y)))
}

fn grey(level: f32) -> Vec4 {
    Vec4::new(level, level, level, 1.0)
}

fn settings(values: &[(&str, &str)]) -> Settings {
    let mut settings = Settings::default();
    values.iter().for_each(|(key, value)| settings.set(key, value).unwrap());
    settings
}
