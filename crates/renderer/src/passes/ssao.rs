//! How much of the environment each pixel sees past its neighbours.

use wgpu::TextureFormat;

use super::gbuffer::GBuffer;
use crate::gpu::{Call, Gpu, Shader, Texture, shader};
use crate::shaders::{GBUFFER, OCCLUSION};
use crate::view::View;

pub static SHADER: Shader = shader!("ssao.wgsl", GBUFFER, OCCLUSION);

/// Returns the `occlusion_map` of [`OCCLUSION`]. Occluders count within `radius` metres.
pub fn run(gpu: &mut Gpu, view: &View, gbuffer: &GBuffer, radius: f32) -> Texture {
    gpu.section("ssao");
    let size = (view.size + 1) / 2;
    let noisy = gpu.resources.texture("noisy occlusion", size, TextureFormat::R32Uint);
    let blurred = gpu.resources.texture("occlusion", size, TextureFormat::Rgba16Float);
    let trace = Call::new(&SHADER).with(view).with(gbuffer).uniform("radius", &radius).bind("noisy_out", &noisy);
    gpu.dispatch_pixels(&trace, "trace", size);
    gpu.dispatch_pixels(&Call::new(&SHADER).bind("noisy", &noisy).bind("blurred", &blurred), "blur", size);
    blurred
}
