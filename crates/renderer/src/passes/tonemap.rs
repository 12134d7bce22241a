//! From pre-exposed radiance to the picture.

use crate::gpu::{Call, Draw, Gpu, Shader, Targets, Texture, shader};
use crate::shaders::FULLSCREEN;

pub static SHADER: Shader = shader!("tonemap.wgsl", FULLSCREEN);

pub fn run(gpu: &mut Gpu, hdr: &Texture) -> Texture {
    gpu.section("tone map");
    let picture = gpu.resources.texture("picture", hdr.size(), wgpu::TextureFormat::Rgba8Unorm);
    let draw = Draw::fullscreen(Call::new(&SHADER).bind("hdr", hdr), "tonemap");
    gpu.render(&Targets { colors: &[Some(&picture.view)], clear: true, ..Targets::default() }, &[draw]);
    picture
}
