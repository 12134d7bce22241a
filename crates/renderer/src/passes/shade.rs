//! Lights the G-buffer.

use super::ambient::Ambient;
use super::bin_lights::LightLists;
use super::gbuffer::GBuffer;
use crate::frame::Frame;
use crate::gpu::{Bindings, Call, Gpu, Shader, Texture, shader};
use crate::shaders::{GBUFFER, LIGHTING};
use crate::shadows::Shadows;

pub static SHADER: Shader = shader!("shade.wgsl", GBUFFER, LIGHTING);

/// What `shaders/lighting.wgsl` reads. Each kind of light that the scene lacks is compiled out.
pub struct Lighting<'a> {
    pub frame: &'a Frame<'a>,
    pub lists: &'a LightLists,
    pub shadows: &'a Shadows,
    pub ambient: &'a Ambient<'a>,
}

impl Bindings for Lighting<'_> {
    fn bind_to<'a>(&'a self, call: Call<'a>) -> Call<'a> {
        let Frame { scene, view, settings, .. } = *self.frame;
        self.shadows
            .bind_lookup(call, settings)
            .with(view)
            .with(self.lists)
            .with(self.ambient)
            .constant("ANY_LOCAL_LIGHTS", scene.local_light_count() > 0)
            .constant("ANY_SUNS", !scene.suns().is_empty())
            .constant("SHADOWS", settings.shadows.enable)
            .constant("TEMPORAL", self.frame.is_temporal())
    }
}

/// Pre-exposed radiance, with coverage in alpha.
pub fn run(gpu: &mut Gpu, gbuffer: &GBuffer, lighting: &Lighting) -> Texture {
    gpu.section("lighting");
    let size = lighting.frame.view.size;
    let hdr = gpu.resources.texture("radiance", size, wgpu::TextureFormat::Rgba16Float);
    let call =
        Call::new(&SHADER).with(gbuffer).with(lighting).bind("hdr", &hdr).constant("EMISSION", gbuffer.has_emission);
    gpu.dispatch_pixels(&call, "shade", size);
    hdr
}
