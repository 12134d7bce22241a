//! Small scenes with known answers, drawn on a real adapter with wgpu's validation on.
//!
//! A comparison that fails saves both pictures, and says where.

mod fixture;
mod oracle;

mod ambient;
mod anti_aliasing;
mod atlas;
mod cache;
mod debug_views;
mod demos;
mod edits;
mod exposure;
mod foliage;
mod geometry;
mod library;
mod lighting;
mod limits;
mod materials;
mod portable;
mod scale;
mod shadows;
mod significance;
mod streaming;
mod sun;
mod switches;
