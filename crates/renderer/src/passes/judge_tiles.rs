//! Finds the screen tiles that a light's shadow misses or covers altogether, so that their pixels need not look it up.

use super::bin_lights::LightLists;
use super::gbuffer::GBuffer;
use crate::frame::Frame;
use crate::gpu::{Buffer, Call, Gpu, Shader, shader};
use crate::shaders::{GBUFFER, LIGHT_LISTS, SHADOWING, SLABS};
use crate::shadows::Shadows;

pub static SHADER: Shader = shader!("judge_tiles.wgsl", GBUFFER, LIGHT_LISTS, SHADOWING, SLABS);

/// Shorter lists for the opaque surfaces. Blended ones need the originals.
pub fn run(
    gpu: &mut Gpu,
    frame: &Frame,
    gbuffer: &GBuffer,
    lists: &LightLists,
    shadows: &Shadows,
    seen: &Buffer,
) -> LightLists {
    let Some(slabs) = &shadows.atlas.slabs else { return lists.clone() };
    gpu.section("judge tiles");
    let tile_lists = gpu.resources.buffer("judged tile lists", lists.tile_lists.raw.size());
    let call = shadows
        .bind_lookup(Call::new(&SHADER), frame.settings)
        .with(frame.view)
        .with(gbuffer)
        .with(lists)
        .bind("seen", seen)
        .bind("slabs", slabs)
        .bind("judged_lists", &tile_lists);
    gpu.dispatch_pixels(&call, "judge_tiles", frame.view.uniform.tiles);
    LightLists { tile_lists, ..lists.clone() }
}
