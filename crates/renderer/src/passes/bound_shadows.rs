//! Summarises the still shadows that were just drawn, for [`super::judge_tiles`].

use super::schedule_shadows::ShadowPlan;
use crate::gpu::{Call, Gpu, Shader, shader};
use crate::resident::Layer;
use crate::shaders::{SHADOW_MAPS, SLABS};
use crate::shadows::Shadows;

pub static SHADER: Shader = shader!("bound_shadows.wgsl", SHADOW_MAPS, SLABS);

pub fn run(gpu: &mut Gpu, shadows: &Shadows, plan: &ShadowPlan) {
    let Some(slabs) = &shadows.atlas.slabs else { return };
    gpu.section("bound shadows");
    let call = Call::new(&SHADER).with(shadows).bind("jobs", &plan.jobs).bind("slabs", slabs);
    gpu.dispatch_indirect(&call, "bound_shadows", &plan.plan, ShadowPlan::dispatch_offset(Layer::Still));
}
