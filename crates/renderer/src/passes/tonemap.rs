//! Turns radiance into the finished picture, in one pass.

use glam::Vec2;

use super::bloom::Bloom;
use super::exposure::White;
use crate::gpu::{Call, Gpu, STRIPS, Shader, Texture, shader, shared};
use crate::settings::{Background, Settings, Tonemap};
use crate::shaders::{GLOW, SAMPLERS, TONE_CURVES};
use crate::view::View;

pub static SHADER: Shader = shader!("tonemap.wgsl", STRIPS, TYPES, SAMPLERS, GLOW, TONE_CURVES);

shared! {
    static TYPES;
    pub const CURVE_AGX: u32 = Tonemap::Agx as u32;
    pub const CURVE_NEUTRAL: u32 = Tonemap::Neutral as u32;
    pub const CURVE_ACES: u32 = Tonemap::Aces as u32;
    /// The flaws of the lens.
    pub struct Lens {
        bloom_uv_per_pixel: Vec2,
        bloom_strength: f32,
        /// How much larger the red picture is than the green, as a share.
        fringes: f32,
    }
}

/// `Lens::fringes` at `chromatic_aberration = 1`.
const WIDEST_FRINGES: f32 = 0.02;

/// Returns sRGB-encoded `Rgba8Unorm` with straight alpha.
pub fn run(
    gpu: &mut Gpu,
    view: &View,
    white: &White,
    hdr: &Texture,
    bloom: Option<&Bloom>,
    settings: &Settings,
) -> Texture {
    gpu.section("tone map");
    let lens = Lens {
        bloom_uv_per_pixel: bloom.map_or(Vec2::ZERO, |bloom| bloom.uv_per_pixel),
        bloom_strength: settings.bloom.strength,
        fringes: settings.chromatic_aberration * WIDEST_FRINGES,
    };
    let call = Call::new(&SHADER)
        .constant("CURVE", settings.tonemap as u32)
        .constant("BLOOM", bloom.is_some())
        .constant("FRINGES", lens.fringes > 0.0)
        .constant("TRANSPARENT", settings.background == Background::Transparent)
        .with(view)
        .with(white)
        .uniform("lens", &lens)
        .bind("hdr", hdr)
        .bind("bloom", bloom.map_or(hdr, |bloom| &bloom.texture));
    let picture = gpu.resources.texture("picture", view.size, wgpu::TextureFormat::Rgba8Unorm);
    gpu.dispatch_strips(&call.bind("picture", &picture), "finish", view.size);
    picture
}
