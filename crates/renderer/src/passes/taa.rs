//! Anti-aliasing for real-time frames: one jittered sample a frame, gathered over time.

use wgpu::TextureFormat;

use super::accumulate;
use super::exposure::White;
use super::gbuffer::GBuffer;
use crate::gpu::{Call, Gpu, STRIPS, Shader, Texture, shader, shared};
use crate::shaders::{GBUFFER, HIGHLIGHTS};
use crate::view::{Sample, View};

pub static SHADER: Shader = shader!("taa.wgsl", STRIPS, TYPES, HIGHLIGHTS, GBUFFER);

shared! {
    static TYPES;
    /// Frames after which the jitter repeats.
    pub const JITTER_PERIOD: u32 = 8;
    /// How a frame joins the history.
    pub struct Blending {
        /// The new frame's least share.
        share: f32,
        /// From the history's pre-exposure to this frame's.
        history_scale: f32,
        /// How many frames the history has seen. The first leaves no records.
        history_frames: u32,
    }
}

/// The most frames that the history stands for.
const MEMORY: u32 = 12;

/// What earlier frames have left.
pub struct History {
    pub color: Texture,
    records: Texture,
    pre_exposure: f32,
    frames: u32,
}

/// The sample that the frame after `history` takes. The first is at the pixel's centre.
pub fn next_sample(history: Option<&History>) -> Sample {
    let index = history.map_or(0, |history| history.frames);
    // A stride of 5 puts successive samples far apart.
    Sample { index, ..accumulate::sample(index.wrapping_mul(5) % JITTER_PERIOD, JITTER_PERIOD) }
}

pub fn run(
    gpu: &mut Gpu,
    view: &View,
    white: &White,
    gbuffer: &GBuffer,
    hdr: &Texture,
    old: Option<History>,
) -> History {
    gpu.section("anti-aliasing");
    let (blocks, pre_exposure) = ((view.size + 1) / 2, view.uniform.pre_exposure);
    let records = gpu.resources.texture("history records", blocks, TextureFormat::Rg32Uint);
    let Some(old) = old.filter(|old| old.color.size() == view.size) else {
        return History { color: hdr.clone(), records, pre_exposure, frames: 1 };
    };

    let frames = old.frames.checked_add(1).unwrap_or(MEMORY);
    let share = 1.0 / frames.min(MEMORY) as f32;
    let blending = Blending { share, history_scale: pre_exposure / old.pre_exposure, history_frames: old.frames };
    let color = gpu.resources.texture("history", view.size, hdr.raw().format());
    let call = Call::new(&SHADER).with(view).with(white).with(gbuffer).uniform("blending", &blending);
    let call = call.bind("hdr", hdr).bind("history", &old.color).bind("resolved", &color);
    gpu.dispatch_strips(&call.bind("old_records", &old.records).bind("new_records", &records), "resolve", blocks);
    History { color, records, pre_exposure, frames }
}
