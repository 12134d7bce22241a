//! Skins and morphs the instances whose pose changed, once for the camera and every shadow.

use super::queue::{self, MAX_GROUPS};
use crate::gpu::{Call, Gpu, Shader, shader};
use crate::resident::{GpuScene, layout, poses};
use crate::shaders::PACKING;

pub static SHADER: Shader = shader!("deform.wgsl", layout::TYPES, poses::TYPES, queue::TYPES, PACKING);

pub fn run(gpu: &mut Gpu, scene: &GpuScene) {
    let poses = &scene.instances.poses;
    let count = poses.deformations.rows().len() as u32;
    if count == 0 {
        return;
    }
    gpu.section("skin");
    let call = Call::new(&SHADER)
        .with(scene)
        .bind("deformations", poses.deformations.buffer())
        .bind("palette", poses.palette.buffer())
        .bind("deformers", &scene.meshes.deformers.buffer)
        .uniform("deformation_count", &count);
    gpu.dispatch(&call, "deform", [count.min(MAX_GROUPS), 1]);
}
