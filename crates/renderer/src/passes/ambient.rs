//! Everything that shading needs besides the lights: the environment, its occlusion, and the level of unlit surfaces.

use glam::UVec2;

use super::exposure::White;
use super::gbuffer::GBuffer;
use super::ssao;
use crate::environment::Environment;
use crate::frame::Frame;
use crate::gpu::{Bindings, Call, Gpu, Texture};
use crate::settings::Background;

/// The bindings of [`crate::shaders::AMBIENT`].
pub struct Ambient<'a> {
    environment: &'a Environment,
    white: &'a White,
    /// One texel, never read, without `has_occlusion`.
    occlusion: Texture,
    has_occlusion: bool,
    transparent: bool,
}

pub fn run<'a>(gpu: &mut Gpu, frame: &Frame<'a>, gbuffer: &GBuffer) -> Ambient<'a> {
    let Frame { settings, view, environment, white, .. } = *frame;
    let has_occlusion = settings.ssao.enable && environment.gives_light();
    let occlusion = if has_occlusion {
        ssao::run(gpu, view, gbuffer, settings.ssao.radius)
    } else {
        gpu.resources.texture("no occlusion", UVec2::ONE, wgpu::TextureFormat::R32Uint)
    };
    Ambient {
        environment,
        white,
        occlusion,
        has_occlusion,
        transparent: settings.background == Background::Transparent,
    }
}

impl Bindings for Ambient<'_> {
    fn bind_to<'a>(&'a self, call: Call<'a>) -> Call<'a> {
        call.constant("OCCLUSION", self.has_occlusion)
            .constant("TRANSPARENT", self.transparent)
            .bind("occlusion_map", &self.occlusion)
            .with(self.environment)
            .with(self.white)
    }
}
