//! Copies the finished picture onto a host's target.

use wgpu::TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};

use crate::gpu::{Call, Draw, Gpu, Shader, Targets, Texture, shader};
use crate::shaders::FULLSCREEN;

pub static SHADER: Shader = shader!("present.wgsl", FULLSCREEN);

pub fn run(gpu: &mut Gpu, picture: &Texture, target: &wgpu::TextureView) {
    gpu.section("present");
    let format = target.texture().format();
    let is_linear = format.has_srgb_suffix() || matches!(format, Rgba16Float | Rgba32Float | Rg11b10Ufloat);
    let call = Call::new(&SHADER).bind("picture", picture).constant("DECODE", is_linear);
    gpu.render(
        &Targets { colors: &[Some(target)], clear: true, ..Targets::default() },
        &[Draw::fullscreen(call, "present")],
    );
}
