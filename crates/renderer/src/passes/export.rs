//! Converts a viewport's textures to floats in physical units, for reading back.

use crate::gpu::{Call, Gpu, Shader, Texture, shader};
use crate::shaders::GBUFFER;
use crate::viewport::Drawn;

pub static SHADER: Shader = shader!("export.wgsl", GBUFFER);

/// RGB in cd/m², and coverage.
pub fn radiance(gpu: &mut Gpu, drawn: &Drawn) -> Texture {
    run(gpu, drawn, "radiance")
}

/// The world's normal, and metres along the camera's axis.
pub fn geometry(gpu: &mut Gpu, drawn: &Drawn) -> Texture {
    run(gpu, drawn, "geometry")
}

fn run(gpu: &mut Gpu, drawn: &Drawn, entry: &'static str) -> Texture {
    gpu.section("export");
    let exported = gpu.resources.texture("export", drawn.view.size, wgpu::TextureFormat::Rgba32Float);
    let call = Call::new(&SHADER).with(&drawn.view).with(&drawn.radiance.gbuffer).bind("hdr", &drawn.radiance.hdr);
    gpu.dispatch_pixels(&call.bind("exported", &exported), entry, drawn.view.size);
    exported
}
