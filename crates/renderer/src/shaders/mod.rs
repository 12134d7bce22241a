//! WGSL that several passes import.

use crate::environment::{self, bake, sky};
use crate::gpu::{Shader, shader};
use crate::resident::layout;
use crate::{shadows, view};

pub static FULLSCREEN: Shader = shader!("fullscreen.wgsl");
pub static ROUNDING: Shader = shader!("rounding.wgsl");
pub static VECTORS: Shader = shader!("vectors.wgsl");
pub static PACKING: Shader = shader!("packing.wgsl", ROUNDING);
pub static QUEUE: Shader = shader!("queue.wgsl", crate::passes::queue::TYPES);
pub static SAMPLERS: Shader = shader!("samplers.wgsl");
pub static COLOR: Shader = shader!("color.wgsl");
pub static VIEW: Shader = shader!("view.wgsl", view::TYPES, ROUNDING, VECTORS);
pub static TEMPORAL: Shader = shader!("temporal.wgsl", VIEW);
pub static SURFACE: Shader = shader!("surface.wgsl", PACKING, VECTORS);
pub static GBUFFER: Shader = shader!("gbuffer.wgsl", VIEW, SURFACE);
pub static GEOMETRY: Shader = shader!("geometry.wgsl", layout::TYPES, VIEW);
pub static VISIBILITY: Shader = shader!("visibility.wgsl", VIEW);
pub static TEXTURES: Shader = shader!("textures.wgsl", layout::TYPES, ROUNDING, SAMPLERS);
pub static MATERIAL: Shader = shader!("material.wgsl", crate::passes::cull::TYPES, GEOMETRY, QUEUE, SURFACE, TEXTURES);
pub static LIGHT_LISTS: Shader = shader!("light_lists.wgsl", layout::TYPES, crate::passes::bin_lights::TYPES, VIEW);
pub static SHADOW_MAPS: Shader = shader!("shadow_maps.wgsl", shadows::TYPES, VIEW);
pub static RECEIVERS: Shader = shader!("receivers.wgsl", SHADOW_MAPS);
pub static SHADOWING: Shader = shader!("shadowing.wgsl", SHADOW_MAPS, TEMPORAL);
pub static SLABS: Shader = shader!("slabs.wgsl", shadows::TYPES, VECTORS);
pub static EXPOSURE: Shader = shader!("exposure.wgsl", VIEW);
pub static HIGHLIGHTS: Shader = shader!("highlights.wgsl", COLOR, EXPOSURE);
pub static GLOW: Shader = shader!("glow.wgsl", COLOR, EXPOSURE);
pub static TONE_CURVES: Shader = shader!("tone_curves.wgsl", COLOR);
pub static OCCLUSION: Shader = shader!("occlusion.wgsl", crate::passes::ssao::TYPES, TEMPORAL);
pub static AMBIENT: Shader =
    shader!("ambient.wgsl", SURFACE, EXPOSURE, OCCLUSION, environment::TYPES, bake::MAPS, bake::STUDIO, sky::SKY);
pub static LIGHTING: Shader = shader!("lighting.wgsl", LIGHT_LISTS, SHADOWING, AMBIENT);
