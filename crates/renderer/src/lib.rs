//! A real-time renderer for scenes with thousands of shadow-casting lights.

pub mod settings;

pub use settings::Settings;
