//! A real-time renderer for scenes with thousands of shadow-casting lights.
//!
//! Put meshes and lights in a [`scene::Scene`], or load a glTF file, and have a [`Renderer`] draw it into a [`Viewport`].
//!
//! ```
//! use lamplighter::scene::{Camera, demo};
//! use lamplighter::{Renderer, Settings, Viewport};
//!
//! let mut scene = demo::street(1);
//! let camera = Camera::framing(scene.bounds(), 16.0 / 9.0);
//! let mut renderer = Renderer::new(Settings::default())?;
//! let mut viewport = Viewport::new(160, 90);
//! renderer.draw(&mut scene, &mut viewport, &camera, 1.0 / 60.0)?;
//! let picture = renderer.read_picture(&viewport)?.wait()?;
//! assert_eq!(picture.dimensions(), (160, 90));
//! # Ok::<(), lamplighter::Error>(())
//! ```

mod allocate;
mod device;
mod environment;
mod error;
mod feedback;
mod film;
mod frame;
mod gpu;
mod passes;
mod prepare;
mod renderer;
mod resident;
pub mod settings;
mod shaders;
mod shadows;
mod statistics;
mod view;
mod viewers;
mod viewport;

pub use {glam, image, lamplighter_scene as scene, lamplighter_significance as significance, wgpu};

pub use device::{instance, instance_descriptor};
pub use error::{Error, Result};
pub use renderer::{DepthImage, Readback, Renderer};
pub use settings::Settings;
pub use shadows::LightReport;
pub use statistics::{Counters, Span, Statistics};
pub use viewport::Viewport;
