//! Every shader is valid, and translates for every platform. No GPU is needed.

use naga::back::{hlsl, msl, pipeline_constants, spv};

use crate::environment::bake;
use crate::gpu::Shader;
use crate::passes::*;

static SHADERS: &[&Shader] = &[
    &accumulate::SHADER,
    &bake::SHADER,
    &bin_lights::SHADER,
    &blend::SHADER,
    &bloom::SHADER,
    &bound_shadows::SHADER,
    &cull::SHADER,
    &cull_casters::SHADER,
    &debug_view::SHADER,
    &deform::SHADER,
    &depth_pyramid::SHADER,
    &draw_shadows::SHADER,
    &export::SHADER,
    &exposure::SHADER,
    &gbuffer::SHADER,
    &judge_tiles::SHADER,
    &mark_pages::SHADER,
    &overlay::SHADER,
    &prefix_sum::SHADER,
    &present::SHADER,
    &raster_small::SHADER,
    &schedule_shadows::SHADER,
    &shade::SHADER,
    &ssao::SHADER,
    &taa::SHADER,
    &tally::SHADER,
    &tonemap::SHADER,
];

#[test]
fn the_list_names_every_shader_file() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/passes")).unwrap();
    for name in
        files.map(|file| file.unwrap().file_name().into_string().unwrap()).filter(|name| name.ends_with(".wgsl"))
    {
        assert!(SHADERS.iter().any(|shader| shader.name == name), "{name} is not listed");
    }
}

#[test]
fn every_shader_translates_to_spirv_msl_and_hlsl() {
    let translates = |shader: &&'static Shader| std::panic::catch_unwind(|| translate(shader)).is_ok();
    let failed: Vec<_> = SHADERS.iter().filter(|shader| !translates(shader)).map(|shader| shader.name).collect();
    assert!(failed.is_empty(), "{failed:?}");
}

fn translate(shader: &'static Shader) {
    let reflection = shader.reflect();
    let (module, info) =
        pipeline_constants::process_overrides(&reflection.module, &reflection.info, None, &Default::default()).unwrap();
    spv::write_vec(&module, &info, &Default::default(), None).unwrap();

    let options = msl::Options { lang_version: (2, 4), ..Default::default() };
    let (_, translation) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
    translation.entry_point_names.into_iter().for_each(|name| drop(name.unwrap()));

    let (mut text, options, pipeline) = (
        String::new(),
        hlsl::Options { shader_model: hlsl::ShaderModel::V6_6, ..Default::default() },
        Default::default(),
    );
    let translation = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap();
    translation.entry_point_names.into_iter().for_each(|name| drop(name.unwrap()));
}
