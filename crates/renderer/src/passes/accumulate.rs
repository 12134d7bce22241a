//! Anti-aliasing for settled frames: the mean of several samples of one instant.

use std::f32::consts::GOLDEN_RATIO;

use glam::Vec2;

use super::exposure::White;
use crate::gpu::{Call, Gpu, STRIPS, Shader, Texture, shader};
use crate::shaders::HIGHLIGHTS;
use crate::view::{Sample, View};

pub static SHADER: Shader = shader!("accumulate.wgsl", STRIPS, HIGHLIGHTS);

/// One point of a Fibonacci lattice over the pixel. The first is at its centre.
pub fn sample(index: u32, count: u32) -> Sample {
    let place = Vec2::new(1.0 / count as f32, GOLDEN_RATIO) * index as f32;
    Sample { index, jitter: place - place.round() }
}

/// The mean of the samples so far.
pub struct Mean {
    /// The plain mean, which keeps energy.
    pub radiance: Texture,
    /// The mean with highlights compressed, whose bright edges are still smooth after the tone map.
    pub smooth: Texture,
    count: u32,
}

impl Mean {
    pub fn of_one(hdr: Texture) -> Self {
        Self { radiance: hdr.clone(), smooth: hdr, count: 1 }
    }

    pub fn with_sample(self, gpu: &mut Gpu, view: &View, white: &White, hdr: &Texture) -> Self {
        gpu.section("anti-aliasing");
        let [radiance, smooth] = [(); 2].map(|()| gpu.resources.texture("mean", view.size, hdr.raw().format()));
        let count = self.count + 1;
        let share = 1.0 / count as f32;
        let call = Call::new(&SHADER).with(view).with(white).bind("hdr", hdr).uniform("share", &share);
        let call = call.bind("old_radiance", &self.radiance).bind("old_smooth", &self.smooth);
        gpu.dispatch_strips(&call.bind("new_radiance", &radiance).bind("new_smooth", &smooth), "accumulate", view.size);
        Self { radiance, smooth, count }
    }
}
