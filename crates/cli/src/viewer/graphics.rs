//! The renderer and the window that it draws to, which are made anew together when the device fails.

use std::sync::Arc;

use glam::UVec2;
use lamplighter::scene::{Camera, Scene};
use lamplighter::{Renderer, Settings, Viewport};
use winit::window::Window;

use super::screen::Screen;
use super::window_failure;
use crate::adapters;
use crate::failure::{Failure, Result};

pub struct Graphics {
    pub renderer: Renderer,
    pub viewport: Viewport,
    pub screen: Screen,
    adapter: wgpu::Adapter,
    /// The settings of the last frame that was shown; absent until a new renderer has shown one.
    proven_settings: Option<Settings>,
}

impl Graphics {
    pub fn new(
        instance: wgpu::Instance,
        window: Arc<Window>,
        wanted: Option<&str>,
        settings: Settings,
    ) -> Result<Self> {
        let surface = instance.create_surface(window.clone()).map_err(window_failure)?;
        let adapter = adapters::choose(&instance, wanted, Some(&surface))?;
        let renderer = Renderer::on_adapter(&adapter, settings)?;
        let screen = Screen::new(instance, window, surface, &adapter, &renderer)?;
        Ok(Self { renderer, viewport: Viewport::new(1, 1), screen, adapter, proven_settings: None })
    }

    /// A profile decides what the device is opened with, so a new one needs a new renderer.
    pub fn set_settings(&mut self, settings: Settings) -> Result<()> {
        if settings.profile == self.renderer.settings().profile {
            return Ok(self.renderer.set_settings(settings)?);
        }
        self.restart(settings)
    }

    /// Draws a real-time frame at `scale` times the window's size.
    pub fn draw(&mut self, scene: &mut Scene, camera: &Camera, scale: f32, step_s: f32) -> Result<()> {
        let largest = UVec2::splat(self.renderer.device().limits().max_texture_dimension_2d);
        let size = (self.screen.size().as_vec2() * scale).round().as_uvec2().clamp(UVec2::ONE, largest);
        if size != self.viewport.size() {
            self.viewport.resize(size.x, size.y);
        }
        Ok(self.renderer.draw(scene, &mut self.viewport, camera, step_s)?)
    }

    pub fn present(&mut self) -> Result<()> {
        self.screen.present(Some(|target: &_| Ok(self.renderer.present(&self.viewport, target)?)))?;
        self.proven_settings = Some(self.renderer.settings().clone());
        Ok(())
    }

    /// Shows the panels alone, which needs none of the renderer's shaders.
    pub fn present_panels(&mut self) -> Result<()> {
        self.screen.present(None::<fn(&_) -> _>)
    }

    /// Starts again with the settings that last worked, and hands `failure` back to be shown.
    /// If the new renderer fails before it has shown a frame, that is the end.
    pub fn recover(&mut self, failure: Failure) -> Result<Failure> {
        let Some(settings) = self.proven_settings.take() else { return Err(failure) };
        self.restart(settings).map(|()| failure)
    }

    /// Metres to the surface in the middle of the last frame. This waits for the GPU, so it is not for every frame.
    pub fn depth_at_centre(&mut self) -> Option<f64> {
        let depth = self.renderer.read_depth(&self.viewport).ok()?.wait().ok()?;
        let metres = depth[(depth.width() / 2, depth.height() / 2)][0];
        (metres.is_finite() && metres > 0.0).then_some(metres.into())
    }

    fn restart(&mut self, settings: Settings) -> Result<()> {
        let renderer = Renderer::on_adapter(&self.adapter, settings)?;
        self.screen.move_to(&renderer);
        (self.renderer, self.viewport) = (renderer, Viewport::new(1, 1));
        Ok(())
    }
}
