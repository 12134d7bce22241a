//! A host that owns its window and its wgpu device, and has lamplighter draw the demo street into them.
//!
//! `cargo run --release -p lamplighter --example window`

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use lamplighter::scene::{Scene, demo};
use lamplighter::{Renderer, Settings, Viewport, wgpu};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result {
    let mut app = App { host: None, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}

/// All that a host needs of lamplighter.
struct Street {
    scene: Scene,
    renderer: Renderer,
    viewport: Viewport,
}

impl Street {
    fn new(adapter: &wgpu::Adapter) -> Result<Self> {
        let settings = Settings::default();
        // A host adds its own features and limits to the descriptor.
        let descriptor = Renderer::device_descriptor(adapter, &settings);
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        let renderer = Renderer::with_device(adapter, device, queue, settings)?;
        Ok(Self { scene: demo::street(1), renderer, viewport: Viewport::new(1, 1) })
    }

    fn draw(&mut self, target: &wgpu::Texture, step_s: f32) -> Result {
        self.scene.set_time(self.scene.time() + f64::from(step_s));
        let camera = self.scene.camera(self.scene.find_camera("walk")?).ok_or("the camera is gone")?;
        self.viewport.resize(target.width(), target.height());
        self.renderer.draw(&mut self.scene, &mut self.viewport, &camera, step_s)?;
        // The host's own passes can follow, testing against `self.viewport.depth()`.
        Ok(self.renderer.present(&self.viewport, &target.create_view(&Default::default()))?)
    }
}

struct Host {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    adapter: wgpu::Adapter,
    street: Street,
    last_frame: Instant,
}

impl Host {
    fn open(event_loop: &ActiveEventLoop) -> Result<Self> {
        let window = Arc::new(event_loop.create_window(Window::default_attributes().with_title("A host's window"))?);
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(lamplighter::instance_descriptor().with_display_handle(display));
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let host = Self { street: Street::new(&adapter)?, window, surface, adapter, last_frame: Instant::now() };
        host.fit_surface()?;
        Ok(host)
    }

    fn fit_surface(&self) -> Result {
        let size = self.window.inner_size();
        let configuration = self.surface.get_default_config(&self.adapter, size.width.max(1), size.height.max(1));
        self.surface.configure(self.street.renderer.device(), &configuration.ok_or("the adapter cannot draw here")?);
        Ok(())
    }

    fn redraw(&mut self) -> Result {
        self.window.request_redraw();
        let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else {
            return self.fit_surface();
        };
        let step = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.street.draw(&frame.texture, step.as_secs_f32())?;
        self.street.renderer.queue().present(frame);
        Ok(())
    }
}

struct App {
    host: Option<Host>,
    outcome: Result,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.outcome = Host::open(event_loop).map(|host| self.host = Some(host));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let (Some(host), Ok(())) = (&mut self.host, &self.outcome) else { return };
        match event {
            WindowEvent::Resized(_) => self.outcome = host.fit_surface(),
            WindowEvent::RedrawRequested => self.outcome = host.redraw(),
            WindowEvent::CloseRequested => event_loop.exit(),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.outcome.is_err() {
            event_loop.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // A surface must go before the connection to the display does.
        self.host = None;
    }
}

/// A texture stands in for the window, so that no display is needed.
#[test]
fn the_street_arrives_in_the_hosts_texture() {
    let adapter = pollster::block_on(lamplighter::instance().request_adapter(&Default::default())).unwrap();
    let mut street = Street::new(&adapter).unwrap();
    let (device, queue) = (street.renderer.device().clone(), street.renderer.queue().clone());
    let size = wgpu::Extent3d { width: 64, height: 36, depth_or_array_layers: 1 };
    let target = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    street.draw(&target, 0.1).unwrap();

    let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
    let buffer =
        device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 256 * 36, usage, mapped_at_creation: false });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(256), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(target.as_image_copy(), wgpu::TexelCopyBufferInfo { buffer: &buffer, layout }, size);
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., |mapped| mapped.unwrap());
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    let shown = buffer.get_mapped_range(..).unwrap();
    let drawn = street.renderer.read_picture(&street.viewport).unwrap().wait().unwrap();
    assert!(drawn.pixels().any(|pixel| pixel[0] > 100));
    assert!(shown.iter().zip(drawn.iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
}
