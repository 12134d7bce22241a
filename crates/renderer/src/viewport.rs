//! Where one camera draws.

use std::sync::Arc;

use glam::UVec2;
use lamplighter_scene::{Camera, InstanceId};

use crate::film::Film;
use crate::frame::{History, Radiance};
use crate::gpu::Texture;
use crate::view::View;

/// The last frame of a viewport.
pub(crate) struct Drawn {
    pub view: View,
    pub radiance: Radiance,
    /// RGBA8, encoded as sRGB.
    pub picture: Texture,
    /// What the G-buffer's instance ids stood for, if it has them.
    pub handles: Option<Arc<Vec<InstanceId>>>,
}

/// What a viewport holds on one renderer's device.
pub(crate) struct Contents {
    /// That renderer's identity.
    pub renderer: Arc<()>,
    /// Which of that renderer's uploads of a whole scene the history is of.
    pub generation: u64,
    pub history: History,
    pub film: Film,
    pub previous_camera: Option<Camera>,
    pub drawn: Option<Drawn>,
}

/// A picture of some size, and what its camera remembers from frame to frame.
///
/// Keep one for each camera. All that a renderer draws share its scene and its cached shadows.
pub struct Viewport {
    size: UVec2,
    /// Renderers hold this weakly, to learn when the camera is gone.
    pub(crate) identity: Arc<()>,
    pub(crate) contents: Option<Contents>,
}

impl Viewport {
    /// A viewport of this many pixels. Nothing is allocated until it is drawn, and an empty one is never drawn.
    pub fn new(width: u32, height: u32) -> Self {
        Self { size: UVec2::new(width, height), identity: Arc::default(), contents: None }
    }

    /// Changes the size of the next frame.
    pub fn resize(&mut self, width: u32, height: u32) {
        self.size = UVec2::new(width, height);
    }

    /// Its width and height in pixels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The last frame's depth, for a host's own passes: `Depth32Float`, 1 at the near plane and 0 at the far one.
    pub fn depth(&self) -> Option<&wgpu::Texture> {
        self.drawn().map(|drawn| drawn.radiance.gbuffer.depth.raw())
    }

    /// The matrix that [`Self::depth`] was drawn with. It takes world positions less the camera's.
    pub fn clip_from_world(&self) -> Option<glam::Mat4> {
        self.drawn().map(|drawn| drawn.view.uniform.clip_from_world)
    }

    pub(crate) fn drawn(&self) -> Option<&Drawn> {
        self.contents.as_ref()?.drawn.as_ref()
    }
}
