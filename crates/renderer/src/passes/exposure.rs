//! How much light makes white: set as EV100, or metered on the GPU from a histogram.

use super::gbuffer::GBuffer;
use crate::gpu::{Bindings, Buffer, Call, Gpu, Shader, Texture, shader, shared};
use crate::settings::Exposure;
use crate::shaders::{COLOR, GBUFFER};
use crate::view::View;

pub static SHADER: Shader = shader!("exposure.wgsl", TYPES, COLOR, GBUFFER);

shared! {
    static TYPES;
    /// What the meter knows before it looks. All but `blend` are in stops.
    pub struct Metering {
        /// log2 of the luminance in cd/m² that the scene's lights should give a white surface.
        expected: f32,
        /// How far a view that is darker than expected is brightened.
        most_gain: f32,
        /// How far below white the metered luminance is shown.
        darkening: f32,
        /// How much of the way to the new exposure this frame goes, from 0 to 1.
        blend: f32,
    }
}

/// Seconds in which real-time exposure goes 63% of the way to a new level.
const ADAPTATION_TIME: f32 = 0.5;

impl Metering {
    /// The white that goes with the expected luminance, in cd/m².
    pub fn expected_white(&self) -> f32 {
        (self.expected + self.darkening).exp2()
    }

    /// A power of two that brings the expected luminance near 1, unless a set white would then not fit a half float.
    pub fn pre_exposure(&self, exposure: Exposure) -> f32 {
        let stops = match exposure {
            Exposure::Auto => self.expected,
            Exposure::Ev100(ev100) => self.expected.clamp(ev100 - 14.0, ev100 + 10.0),
        };
        (-stops.round()).exp2()
    }
}

/// The [`Metering::blend`] of a real-time frame that comes `dt` seconds after the last.
pub fn adaptation(dt: f32) -> f32 {
    1.0 - (-dt / ADAPTATION_TIME).exp()
}

/// The luminance in cd/m² that saturates a sensor at this EV100: 78 / (0.65 × 100) × 2^EV, by ISO 12232.
pub fn white_from_ev100(ev100: f32) -> f32 {
    1.2 * ev100.exp2()
}

/// The luminance that a viewport shows as white. It stays on the GPU, so adapting waits for nothing.
pub struct White {
    pub buffer: Buffer,
}

impl White {
    pub fn new(gpu: &Gpu) -> Self {
        Self { buffer: gpu.resources.new_buffer("white", size_of::<f32>() as u64) }
    }

    /// Sets it, in cd/m², before any command of the next submission.
    pub fn set(&self, gpu: &mut Gpu, luminance: f32) {
        gpu.write(&self.buffer, 0, &[luminance]);
    }

    /// Moves it towards what suits this frame.
    pub fn meter(&self, gpu: &mut Gpu, view: &View, gbuffer: &GBuffer, hdr: &Texture, metering: &Metering) {
        gpu.section("exposure");
        let call = Call::new(&SHADER).with(view).with(gbuffer).with(self).bind("hdr", hdr);
        gpu.dispatch(&call.uniform("metering", metering), "meter", [1, 1]);
    }
}

impl Bindings for White {
    fn bind_to<'a>(&'a self, call: Call<'a>) -> Call<'a> {
        call.bind("white", &self.buffer)
    }
}
