//! How much of the environment each pixel sees past its neighbours.

use wgpu::TextureFormat;

use super::gbuffer::GBuffer;
use crate::gpu::{Call, Gpu, STRIPS, Shader, Texture, shader, shared};
use crate::shaders::{GBUFFER, OCCLUSION};
use crate::view::View;

pub static SHADER: Shader = shader!("ssao.wgsl", STRIPS, GBUFFER, OCCLUSION);

shared! {
    pub static TYPES;
    /// Pixels from one texel of the occlusion map to the next.
    pub const OCCLUSION_STRIDE: u32 = 3;
}

/// Returns the `occlusion_map` of [`OCCLUSION`]. Occluders count within `radius` metres.
pub fn run(gpu: &mut Gpu, view: &View, gbuffer: &GBuffer, radius: f32) -> Texture {
    gpu.section("ssao");
    let size = (view.size - 1) / OCCLUSION_STRIDE + 1;
    let [noisy, blurred] = [(); 2].map(|()| gpu.resources.texture("occlusion", size, TextureFormat::R32Uint));
    let call = Call::new(&SHADER).with(view);
    let trace = call.clone().with(gbuffer).uniform("radius", &radius).bind("destination", &noisy);
    gpu.dispatch_strips(&trace, "trace", size);
    gpu.dispatch_strips(&call.bind("occlusion_map", &noisy).bind("destination", &blurred), "blur", size);
    blurred
}
