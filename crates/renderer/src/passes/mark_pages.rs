//! Fits the suns' shadows to what is seen: only pages in which a pixel lies are drawn.

use super::gbuffer::GBuffer;
use crate::frame::Frame;
use crate::gpu::{Buffer, Call, Gpu, Shader, shader};
use crate::shaders::{GBUFFER, RECEIVERS};
use crate::shadows::Shadows;

pub static SHADER: Shader = shader!("mark_pages.wgsl", GBUFFER, RECEIVERS);

pub fn run(gpu: &mut Gpu, frame: &Frame, gbuffer: &GBuffer, shadows: &Shadows, seen: &Buffer) {
    if shadows.sun.uniform.shadowed == 0 {
        return;
    }
    gpu.section("mark pages");
    let call = Call::new(&SHADER).with(frame.view).with(gbuffer).with(shadows).bind("seen", seen);
    gpu.dispatch_pixels(&call, "mark_pages", (frame.view.size + 1) / 2);
}
