//! The passes of a frame. Each is a `.rs` beside a `.wgsl` of the same name; `frame.rs` gives their order.

pub mod accumulate;
pub mod ambient;
pub mod bin_lights;
pub mod blend;
pub mod blend_order;
pub mod bloom;
pub mod bound_shadows;
pub mod cull;
pub mod cull_casters;
pub mod debug_view;
pub mod deform;
pub mod depth_pyramid;
pub mod draw_shadows;
pub mod export;
pub mod exposure;
pub mod gbuffer;
pub mod judge_tiles;
pub mod mark_pages;
pub mod overlay;
pub mod prefix_sum;
pub mod present;
pub mod queue;
pub mod raster_small;
pub mod schedule_shadows;
pub mod shade;
pub mod ssao;
pub mod taa;
pub mod tally;
#[cfg(test)]
mod tests;
pub mod tonemap;
