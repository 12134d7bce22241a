//! The maps that shading reads an environment from, and the passes that fill them.

use glam::{Mat4, UVec2, Vec4};

use super::panorama::Panorama;
use super::sky::{SKY, Sky};
use crate::gpu::{Bindings, Buffer, Call, Gpu, Shader, Texture, shader, shared, texture_2d};
use crate::shaders::{PACKING, SAMPLERS};

pub static SHADER: Shader = shader!("bake.wgsl", MAPS, SKY, STUDIO);
pub static MAPS: Shader = shader!("maps.wgsl", TYPES, PACKING, SAMPLERS);
pub static STUDIO: Shader = shader!("studio.wgsl");

shared! {
    static TYPES;
    /// Mip levels of the reflection map, from a mirror to the roughest surface.
    pub const REFLECTION_LEVELS: u32 = 5;
    /// Nine colours that give the light on a matte surface. The matrices' columns go with `harmonic_basis`.
    pub struct Harmonics {
        constant: Vec4,
        first: Mat4,
        second: Mat4,
    }
}

/// A sky is smooth, and is baked again whenever the sun moves, so its maps are small.
const SKY_ROWS: u32 = 64;
const STUDIO_ROWS: u32 = 128;
const IMAGE_REFLECTION_ROWS: u32 = 256;

/// A texture with a view of each mip level.
struct Pyramid {
    whole: Texture,
    levels: Vec<Texture>,
}

impl Pyramid {
    fn new(gpu: &Gpu, label: &str, size: UVec2, mip_level_count: u32) -> Self {
        let plain = texture_2d(label, size, wgpu::TextureFormat::Rgba16Float);
        let whole = gpu.resources.new_texture(&wgpu::TextureDescriptor { mip_level_count, ..plain });
        let level = |base_mip_level| {
            whole.with_view(&wgpu::TextureViewDescriptor {
                base_mip_level,
                mip_level_count: Some(1),
                ..Default::default()
            })
        };
        Self { levels: (0..mip_level_count).map(level).collect(), whole }
    }

    fn fill(&self, gpu: &mut Gpu, call: Call, entry: &'static str, level: usize) {
        gpu.dispatch_pixels(&call.bind("destination", &self.levels[level]), entry, self.whole.size() >> level as u32);
    }
}

/// One environment, ready for shading.
pub struct Maps {
    panorama: Pyramid,
    reflections: Pyramid,
    irradiance: Buffer,
}

impl Maps {
    fn new(gpu: &Gpu, panorama_rows: u32, reflection_rows: u32) -> Self {
        Self {
            panorama: Pyramid::new(gpu, "panorama", UVec2::new(2, 1) * panorama_rows, panorama_rows.ilog2() + 1),
            reflections: Pyramid::new(gpu, "reflections", UVec2::splat(reflection_rows), REFLECTION_LEVELS),
            irradiance: gpu.resources.new_buffer("irradiance", size_of::<Harmonics>() as u64),
        }
    }

    /// Black, and of the size for [`Self::paint_sky`].
    pub fn black(gpu: &Gpu) -> Self {
        Self::new(gpu, SKY_ROWS, SKY_ROWS)
    }

    pub fn paint_sky(&self, gpu: &mut Gpu, sky: &Sky) {
        self.panorama.fill(gpu, Call::new(&SHADER).uniform("sky", sky), "paint_sky", 0);
        self.filter(gpu);
    }

    pub fn studio(gpu: &mut Gpu) -> Self {
        let maps = Self::new(gpu, STUDIO_ROWS, STUDIO_ROWS);
        maps.panorama.fill(gpu, Call::new(&SHADER), "paint_studio", 0);
        maps.filter(gpu);
        maps
    }

    pub fn image(gpu: &mut Gpu, image: &Panorama) -> Self {
        let maps = Self::new(gpu, image.rows, IMAGE_REFLECTION_ROWS);
        let (texture, bytes) = (maps.panorama.whole.raw(), bytemuck::cast_slice(&image.texels));
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(bytes.len() as u32 / image.rows), ..Default::default() };
        gpu.queue.write_texture(texture.as_image_copy(), bytes, layout, texture.size());
        gpu.work.upload_bytes += bytes.len() as u64;
        maps.filter(gpu);
        maps
    }

    /// Derives everything else from the panorama's first level.
    fn filter(&self, gpu: &mut Gpu) {
        for level in 1..self.panorama.levels.len() {
            self.panorama.fill(
                gpu,
                Call::new(&SHADER).bind("panorama", &self.panorama.levels[level - 1]),
                "halve",
                level,
            );
        }
        let call = Call::new(&SHADER).bind("panorama", &self.panorama.whole);
        for level in 0..REFLECTION_LEVELS {
            self.reflections.fill(gpu, call.clone().uniform("level", &level), "reflections", level as usize);
        }
        gpu.dispatch(&call.bind("harmonics", &self.irradiance), "irradiance", [1, 1]);
    }
}

impl Bindings for Maps {
    fn bind_to<'a>(&'a self, call: Call<'a>) -> Call<'a> {
        call.bind("panorama", &self.panorama.whole)
            .bind("reflection_map", &self.reflections.whole)
            .bind("irradiance", &self.irradiance)
    }
}
