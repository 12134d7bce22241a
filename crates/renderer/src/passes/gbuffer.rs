//! Draws a phase's opaque and cut-out triangles into the G-buffer: at most four draws, whatever the scene.

use glam::UVec2;
use wgpu::TextureFormat;

use super::cull::DrawList;
use super::raster_small::SmallCoverage;
use crate::frame::Frame;
use crate::gpu::{Bindings, Call, Draw, Geometry, Gpu, Raster, Shader, Targets, Texture, shader};
use crate::resident::layout::{STREAM_MASKED, STREAM_PLAIN, STREAM_TEXTURED};
use crate::settings::Profile;
use crate::shaders::MATERIAL;

pub static SHADER: Shader = shader!("gbuffer.wgsl", MATERIAL);

static ENTRY_POINTS: [([u32; 1], &str, &str); 3] = [
    ([STREAM_PLAIN], "plain_vertex", "plain"),
    ([STREAM_TEXTURED], "vertex", "textured"),
    ([STREAM_MASKED], "vertex", "masked"),
];

/// What `shaders/gbuffer.wgsl` describes.
#[derive(Clone)]
pub struct GBuffer {
    pub depth: Texture,
    pub surface: Texture,
    /// One black texel unless `has_emission`.
    pub emission: Texture,
    pub has_emission: bool,
    pub motion: Option<Texture>,
    /// The index in each pixel's instance's handle, plus one.
    pub instances: Option<Texture>,
    /// See [`super::tally`].
    pub tally: Option<Texture>,
}

impl GBuffer {
    pub fn new(gpu: &mut Gpu, frame: &Frame) -> Self {
        let (size, settings) = (frame.view.size, frame.settings);
        let has_emission = frame.scene.instances.census.emitters > 0;
        let (emission_label, emission_size) =
            if has_emission { ("emission", size) } else { ("no emission", UVec2::ONE) };
        let resources = &mut gpu.resources;
        Self {
            depth: resources.texture("depth", size, TextureFormat::Depth32Float),
            surface: resources.texture("surface", size, TextureFormat::Rg32Uint),
            emission: resources.texture(emission_label, emission_size, TextureFormat::R32Uint),
            has_emission,
            tally: super::tally::is_wanted(settings).then(|| resources.texture("tally", size, TextureFormat::R16Float)),
            motion: frame.is_temporal().then(|| resources.texture("motion", size, TextureFormat::Rg16Float)),
            instances: settings
                .output
                .instances
                .then(|| resources.texture("instance ids", size, TextureFormat::R32Uint)),
        }
    }

    /// Of depth, surface and emission.
    pub fn bytes_per_pixel(&self) -> u64 {
        let textures = [Some(&self.depth), Some(&self.surface), self.has_emission.then_some(&self.emission)];
        textures
            .into_iter()
            .flatten()
            .filter_map(|texture| texture.raw().format().block_copy_size(None))
            .map(u64::from)
            .sum()
    }
}

impl Bindings for GBuffer {
    fn bind_to<'a>(&'a self, call: Call<'a>) -> Call<'a> {
        let call = call.bind("gbuffer_depth", &self.depth).bind("gbuffer_surface", &self.surface);
        self.motion
            .iter()
            .fold(call.bind("gbuffer_emission", &self.emission), |call, motion| call.bind("gbuffer_motion", motion))
    }
}

/// What `shaders/material.wgsl` needs to draw these streams of a list.
pub fn material_call<'a>(shader: &'static Shader, frame: &Frame<'a>, list: &'a DrawList, streams: &[u32]) -> Call<'a> {
    let detailed = &frame.scene.instances.census.detailed;
    Call::new(shader)
        .with(frame.scene)
        .with(frame.view)
        .with(list)
        .constant("ANISOTROPY", frame.settings.textures.anisotropy)
        .constant("ANY_LOOKUP", streams.iter().any(|&stream| detailed[stream as usize] > 0))
}

pub fn draw(
    gpu: &mut Gpu,
    frame: &Frame,
    list: &DrawList,
    small: Option<&SmallCoverage>,
    gbuffer: &GBuffer,
    clear: bool,
) {
    gpu.section("G-buffer");
    let call = |streams| {
        material_call(&SHADER, frame, list, streams)
            .uniform("motion_count", &frame.scene.instances.motion_count)
            .constant("MOTION", gbuffer.motion.is_some())
            .constant("INSTANCE_IDS", gbuffer.instances.is_some())
    };
    let present = ENTRY_POINTS.iter().filter(|([stream], ..)| frame.scene.has_stream(*stream));
    let large = present.map(|(stream, vertex, fragment)| Draw {
        call: call(stream),
        raster: Raster::new(vertex, Some(fragment)),
        geometry: list.geometry(stream[0]),
    });
    let any_textured = frame.scene.has_stream(STREAM_TEXTURED) || frame.scene.has_stream(STREAM_MASKED);
    let resolve = small.map(|small| Draw {
        call: call(&[STREAM_PLAIN, STREAM_TEXTURED, STREAM_MASKED]).with(small).constant("ANY_TEXTURED", any_textured),
        raster: Raster::new("resolve_tile", Some("resolve")),
        geometry: Geometry::Direct { vertices: 6 * small.tile_count, instances: 1 },
    });
    let mut draws: Vec<_> = large.chain(resolve).collect();
    let emission = gbuffer.has_emission.then_some(&gbuffer.emission);
    let colors = [Some(&gbuffer.surface), emission, gbuffer.motion.as_ref(), gbuffer.instances.as_ref()];
    let mut colors = colors.map(|texture| texture.map(|texture| &texture.view));
    // All four targets are 160 bits a pixel, more than a phone's tiles hold at full size. Motion then goes second.
    let is_too_wide = frame.settings.profile == Profile::Portable && colors.iter().all(Option::is_some);
    let motion = colors[2].take_if(|_| is_too_wide);
    let depth = Some(&gbuffer.depth.view);
    gpu.render(&Targets { colors: &colors, depth, clear, read_only_depth: false }, &draws);
    if motion.is_some() {
        draws.iter_mut().for_each(|draw| draw.raster.depth_compare = wgpu::CompareFunction::Equal);
        gpu.render(&Targets { colors: &[None, None, motion], depth, clear, read_only_depth: true }, &draws);
    }
}
