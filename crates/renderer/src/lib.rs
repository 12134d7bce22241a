//! A real-time renderer for scenes with thousands of shadow-casting lights.

pub mod settings;

pub use settings::Settings;

#[allow(dead_code, unused_imports)]
mod prepare;
