//! From radiance to the picture: exposure, anti-aliasing, bloom and the tone map, and what they remember.

use crate::frame::Radiance;
use crate::gpu::{Gpu, Texture};
use crate::passes::exposure::{self, Metering, White};
use crate::passes::{bloom, taa, tonemap};
use crate::settings::{AntiAliasing, DebugView, Exposure, Settings};
use crate::view::{Sample, View};

/// Whether frames are jittered and gathered. A debug view shows single samples.
pub fn is_anti_aliased(settings: &Settings) -> bool {
    settings.aa == AntiAliasing::Taa && settings.debug_view == DebugView::Off
}

/// One viewport's exposure, and its recent frames.
pub struct Film {
    pub white: White,
    /// `white` suits the scene, so a real-time frame adapts from it.
    is_exposed: bool,
    history: Option<taa::History>,
}

impl Film {
    pub fn new(gpu: &Gpu) -> Self {
        Self { white: White::new(gpu), is_exposed: false, history: None }
    }

    /// Makes the next frame owe nothing to earlier ones.
    pub fn forget(&mut self) {
        (self.is_exposed, self.history) = (false, None);
    }

    /// Gives shading a white to go by, since unlit surfaces need one before anything can be metered.
    pub fn begin_frame(&mut self, gpu: &mut Gpu, exposure: Exposure, metering: &Metering) {
        match exposure {
            Exposure::Ev100(ev100) => self.white.set(gpu, exposure::white_from_ev100(ev100)),
            Exposure::Auto if !self.is_exposed => self.white.set(gpu, metering.expected_white()),
            Exposure::Auto => {}
        }
    }

    /// Meters a frame. The first since [`Self::forget`] counts in full, and later ones by the share `blend`.
    pub fn meter(&mut self, gpu: &mut Gpu, view: &View, radiance: &Radiance, metering: Metering, blend: f32) {
        let metering = Metering { blend: if self.is_exposed { blend } else { 1.0 }, ..metering };
        self.white.meter(gpu, view, &radiance.gbuffer, &radiance.hdr, &metering);
        self.is_exposed = true;
    }

    /// Where in its pixels the next real-time frame looks.
    pub fn next_sample(&self, settings: &Settings) -> Sample {
        taa::next_sample(self.history.as_ref().filter(|_| is_anti_aliased(settings)))
    }

    /// Blends a real-time frame with those before it.
    pub fn anti_alias(&mut self, gpu: &mut Gpu, view: &View, radiance: &mut Radiance, settings: &Settings) {
        let old = self.history.take();
        if is_anti_aliased(settings) {
            let history = taa::run(gpu, view, &self.white, &radiance.gbuffer, &radiance.hdr, old);
            radiance.hdr = history.color.clone();
            self.history = Some(history);
        }
    }

    /// The finished picture of anti-aliased radiance.
    pub fn develop(&self, gpu: &mut Gpu, view: &View, hdr: &Texture, settings: &Settings) -> Texture {
        let bloom = settings.bloom.enable.then(|| bloom::run(gpu, view, &self.white, hdr));
        tonemap::run(gpu, view, &self.white, hdr, bloom.as_ref(), settings)
    }
}
