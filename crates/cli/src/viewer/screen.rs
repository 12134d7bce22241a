//! The window's surface, and egui's way onto it.

use std::mem;
use std::sync::Arc;

use glam::UVec2;
use lamplighter::Renderer;
use wgpu::CurrentSurfaceTexture;
use winit::event::WindowEvent;
use winit::window::Window;

use super::painter::Painter;
use super::window_failure;
use crate::failure::Result;

pub struct Screen {
    pub window: Arc<Window>,
    instance: wgpu::Instance,
    /// Absent from its loss until the next frame makes another.
    surface: Option<wgpu::Surface<'static>>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    size: UVec2,
    overlay: Overlay,
}

/// egui's input and its painter. Both belong to one device, which holds the font atlas.
struct Overlay {
    device: wgpu::Device,
    queue: wgpu::Queue,
    input: egui_winit::State,
    painter: Painter,
    triangles: Vec<egui::ClippedPrimitive>,
    expired_textures: Vec<egui::TextureId>,
}

impl Screen {
    pub fn new(
        instance: wgpu::Instance,
        window: Arc<Window>,
        surface: wgpu::Surface<'static>,
        adapter: &wgpu::Adapter,
        renderer: &Renderer,
    ) -> Result<Self> {
        let configuration = surface.get_default_config(adapter, 1, 1);
        let mut configuration = configuration.ok_or_else(|| window_failure("this adapter cannot draw to it"))?;
        configuration.present_mode = wgpu::PresentMode::AutoVsync;
        // egui blends in gamma space, so it wants a format that does no conversion.
        let plain = configuration.format.remove_srgb_suffix();
        if surface.get_capabilities(adapter).formats.contains(&plain) {
            configuration.format = plain;
        }
        let overlay = Overlay::new(&window, renderer, configuration.format);
        let size = UVec2::new(window.inner_size().width, window.inner_size().height);
        Ok(Self { window, instance, surface: Some(surface), configuration, is_configured: false, size, overlay })
    }

    /// Carries on with another renderer's device.
    pub fn move_to(&mut self, renderer: &Renderer) {
        self.surface = None;
        let old =
            mem::replace(&mut self.overlay, Overlay::new(&self.window, renderer, self.configuration.format)).input;
        // Panels keep their places, and the console its focus.
        let remembered = old.egui_ctx().memory(Clone::clone);
        self.overlay.input.egui_ctx().memory_mut(|memory| *memory = remembered);
        *self.overlay.input.egui_input_mut() = old.egui_input().clone();
    }

    /// In pixels; zero while minimised.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    pub fn aspect(&self) -> f32 {
        self.size.x as f32 / self.size.y.max(1) as f32
    }

    pub fn observe(&mut self, event: &WindowEvent) {
        if let WindowEvent::Resized(size) = event {
            self.size = UVec2::new(size.width, size.height);
            self.is_configured = false;
        }
        // The viewer draws continuously and reads all input through egui, so the response holds nothing new.
        let _ = self.overlay.input.on_window_event(&self.window, event);
    }

    /// Lays out the panels for the next [`Self::present`].
    pub fn run_interface(&mut self, interface: impl FnMut(&mut egui::Ui)) {
        self.overlay.run(&self.window, interface);
    }

    /// Shows the panels over what `draw` puts on the surface, or over black. A surface that is not ready drops the frame.
    pub fn present(&mut self, draw: Option<impl FnOnce(&wgpu::TextureView) -> Result<()>>) -> Result<()> {
        let Some(frame) = self.acquire()? else { return Ok(()) };
        let target =
            frame.texture.create_view(&wgpu::TextureViewDescriptor { label: Some("window"), ..<_>::default() });
        let load = match draw {
            Some(draw) => draw(&target).map(|()| wgpu::LoadOp::Load)?,
            None => wgpu::LoadOp::Clear(wgpu::Color::BLACK),
        };
        self.overlay.paint(&target, load);
        self.window.pre_present_notify();
        self.overlay.queue.present(frame);
        Ok(())
    }

    fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let surface = match &mut self.surface {
            Some(surface) => surface,
            lost => {
                self.is_configured = false;
                lost.insert(self.instance.create_surface(self.window.clone()).map_err(window_failure)?)
            }
        };
        if !mem::replace(&mut self.is_configured, true) {
            let size = self.size.min(UVec2::splat(self.overlay.device.limits().max_texture_dimension_2d));
            (self.configuration.width, self.configuration.height) = size.into();
            surface.configure(&self.overlay.device, &self.configuration);
        }
        match surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) => return Ok(Some(frame)),
            CurrentSurfaceTexture::Suboptimal(frame) => {
                self.is_configured = false;
                return Ok(Some(frame));
            }
            CurrentSurfaceTexture::Outdated => self.is_configured = false,
            CurrentSurfaceTexture::Lost => self.surface = None,
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
            CurrentSurfaceTexture::Validation => return Err(window_failure("its surface was refused")),
        }
        Ok(None)
    }
}

impl Overlay {
    fn new(window: &Window, renderer: &Renderer, format: wgpu::TextureFormat) -> Self {
        let (device, queue) = (renderer.device().clone(), renderer.queue().clone());
        let context = egui::Context::default();
        context.set_theme(egui::Theme::Dark);
        context.all_styles_mut(|style| {
            style.visuals.widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(190);
            style.spacing.scroll = egui::style::ScrollStyle::solid();
            style.visuals.error_fg_color = egui::Color32::LIGHT_RED;
        });
        let largest_texture = Some(device.limits().max_texture_dimension_2d as usize);
        let pixels_per_point = Some(window.scale_factor() as f32);
        let input =
            egui_winit::State::new(context, egui::ViewportId::ROOT, window, pixels_per_point, None, largest_texture);
        let painter = Painter::new(device.clone(), queue.clone(), format);
        Self { device, queue, input, painter, triangles: Vec::new(), expired_textures: Vec::new() }
    }

    fn run(&mut self, window: &Window, interface: impl FnMut(&mut egui::Ui)) {
        self.expired_textures.drain(..).for_each(|id| self.painter.free_image(id));
        let context = self.input.egui_ctx().clone();
        let mut input = self.input.take_egui_input(window);
        self.input.egui_input_mut().events = defer_later_typing(&mut input.events);
        let mut output = context.run_ui(input, interface);
        self.input.handle_platform_output(window, output.platform_output);
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.painter.update_image(id, delta));
        }
        self.expired_textures.extend(output.textures_delta.free.drain());
        self.triangles = context.tessellate(output.shapes, output.pixels_per_point);
    }

    fn paint(&self, target: &wgpu::TextureView, load: wgpu::LoadOp<wgpu::Color>) {
        if !self.triangles.is_empty() || load != wgpu::LoadOp::Load {
            self.painter.paint(target, load, &self.triangles, self.input.egui_ctx().pixels_per_point());
        }
    }
}

/// Splits off what follows a key that changes where typing goes, for the next frame.
/// egui handles a frame's events as one batch, and a slow frame can span several words.
fn defer_later_typing(events: &mut Vec<egui::Event>) -> Vec<egui::Event> {
    use egui::Key::{Backtick, Enter, Escape, F6, Tab};
    let is_barrier =
        |event: &_| matches!(event, egui::Event::Key { key: Tab | Enter | Escape | Backtick | F6, pressed: true, .. });
    events.split_off(events.iter().position(is_barrier).map_or(events.len(), |index| index + 1))
}
