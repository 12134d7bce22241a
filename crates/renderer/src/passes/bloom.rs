//! The glow round bright things: a sum of blurs whose widths are shares of the picture's height.

use glam::{UVec2, Vec2};

use super::exposure::White;
use crate::gpu::{Call, Gpu, STRIPS, Shader, Texture, shader};
use crate::shaders::{GLOW, SAMPLERS};
use crate::view::View;

pub static SHADER: Shader = shader!("bloom.wgsl", STRIPS, SAMPLERS, GLOW);

/// The narrowest and the widest blur, as the rows of a level that gives it. Each octave between has an equal share.
const FINEST_ROWS: f32 = 180.0;
const COARSEST_ROWS: f32 = 180.0 / 16.0;

/// The glowing light, spread out, in multiples of white.
pub struct Bloom {
    pub texture: Texture,
    /// From a position in the picture's pixels to one in the texture's UV.
    pub uv_per_pixel: Vec2,
}

/// The share of the glow that lies in levels `1..=level`, where level n has 1/2ⁿ of the picture's rows.
fn share_up_to(level: usize, height: u32) -> f32 {
    let octaves = (FINEST_ROWS / height as f32).log2() + level as f32 + 1.0;
    (octaves / ((FINEST_ROWS / COARSEST_ROWS).log2() + 1.0)).clamp(0.0, 1.0)
}

pub fn run(gpu: &mut Gpu, view: &View, white: &White, hdr: &Texture) -> Bloom {
    gpu.section("bloom");
    let share = |level| if level == 0 { 0.0 } else { share_up_to(level, view.size.y) };
    let halved = |texture: &Texture| (texture.size() + 1) / 2;

    let call = Call::new(&SHADER).with(view).with(white).bind("source", hdr);
    let mut levels = vec![hdr.clone(), filter(gpu, call, "threshold", halved(hdr))];
    while share(levels.len() - 1) < 1.0 {
        let finer = &levels[levels.len() - 1];
        levels.push(filter(gpu, Call::new(&SHADER).bind("source", finer), "downsample", halved(finer)));
    }

    // `texture` is the weighted mean of `level` and all that are coarser.
    let mut level = levels.len() - 1;
    let mut texture = levels[level].clone();
    while share(level - 1) > 0.0 {
        level -= 1;
        let wider = (1.0 - share(level)) / (1.0 - share(level - 1));
        let weights = Vec2::new(1.0 - wider, wider);
        let call = Call::new(&SHADER).bind("source", &levels[level]).bind("coarser", &texture);
        texture = filter(gpu, call.uniform("weights", &weights), "upsample", levels[level].size());
    }
    Bloom { uv_per_pixel: (texture.size() << level as u32).as_vec2().recip(), texture }
}

fn filter(gpu: &mut Gpu, call: Call, entry: &'static str, size: UVec2) -> Texture {
    let destination = gpu.resources.texture(entry, size, wgpu::TextureFormat::Rgba16Float);
    gpu.dispatch_strips(&call.bind("destination", &destination), entry, size);
    destination
}
