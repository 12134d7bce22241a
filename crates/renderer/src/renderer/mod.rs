//! The renderer: its device, its settings, and the scene that it holds on the GPU.

mod draw;
mod read;
mod settled;

use std::sync::Arc;

use lamplighter_scene::{LightId, Revision};

pub use read::{DepthImage, Readback};

use crate::device::{self, Watch};
use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::feedback::Feedback;
use crate::gpu::timer::PassTimer;
use crate::gpu::{Buffer, Gpu};
use crate::passes::present;
use crate::resident::GpuScene;
use crate::settings::Settings;
use crate::shadows::{LightReport, Shadows};
use crate::statistics::Statistics;
use crate::viewers::Viewers;
use crate::viewport::{Drawn, Viewport};

/// Draws a [`Scene`](crate::scene::Scene) into [`Viewport`]s.
///
/// It keeps one scene on the GPU and follows its changes. Drawing another scene uploads that one whole.
pub struct Renderer {
    gpu: Gpu,
    watch: Watch,
    adapter_name: String,
    settings: Settings,
    /// What the resident scene was last synchronised with. The default makes the next frame start afresh.
    revision: Revision,
    /// Counts the times that it started afresh.
    generation: u64,
    resident: GpuScene,
    shadows: Shadows,
    environment: Environment,
    viewers: Viewers,
    feedback: Feedback,
    unused: Buffer,
    identity: Arc<()>,
}

impl Renderer {
    /// A renderer on the machine's fastest adapter.
    pub fn new(settings: Settings) -> Result<Self> {
        Self::on_adapter(&device::best_adapter()?, settings)
    }

    /// A renderer with a device of its own on this adapter.
    pub fn on_adapter(adapter: &wgpu::Adapter, settings: Settings) -> Result<Self> {
        let request = adapter.request_device(&Self::device_descriptor(adapter, &settings));
        let (device, queue) = pollster::block_on(request).map_err(|error| Error::Device(error.to_string()))?;
        Self::with_device(adapter, device, queue, settings)
    }

    /// The features and limits that a host should request for [`Self::with_device`]. It may ask for more.
    pub fn device_descriptor(adapter: &wgpu::Adapter, settings: &Settings) -> wgpu::DeviceDescriptor<'static> {
        device::descriptor(adapter, settings)
    }

    /// A renderer on a host's device. It sets the device-lost callback, and leaves the error handler alone.
    pub fn with_device(
        adapter: &wgpu::Adapter,
        device: wgpu::Device,
        queue: wgpu::Queue,
        settings: Settings,
    ) -> Result<Self> {
        let info = adapter.get_info();
        let watch = Watch::new(&device);
        watch.clone().guard(|| {
            let gpu = Gpu::new(device, queue);
            let mut renderer = Self {
                adapter_name: format!("{} ({} {}, {:?})", info.name, info.driver, info.driver_info, info.backend),
                settings: settings.clone(),
                revision: Revision::default(),
                generation: 0,
                resident: GpuScene::new(&gpu),
                shadows: Shadows::new(&gpu),
                environment: Environment::new(&gpu),
                viewers: Viewers::default(),
                feedback: Feedback::new(&gpu),
                unused: gpu.resources.new_buffer("unused", 0),
                identity: Arc::default(),
                watch,
                gpu,
            };
            renderer.set_settings(settings)?;
            Ok(renderer)
        })
    }

    /// The device that it draws with.
    pub fn device(&self) -> &wgpu::Device {
        &self.gpu.device
    }

    /// That device's queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.gpu.queue
    }

    /// The adapter's name and driver.
    pub fn adapter_name(&self) -> &str {
        &self.adapter_name
    }

    /// The settings in force. The profile is `portable` if the device needs that.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Changes the settings, from the next frame on.
    pub fn set_settings(&mut self, mut settings: Settings) -> Result<()> {
        settings.validate().map_err(|error| Error::Settings(error.to_string()))?;
        self.watch.guard(|| self.environment.load(&mut self.gpu, &settings.environment))?;
        settings.profile = device::profile_for(&self.gpu.device.limits(), &settings);
        self.gpu.limits = device::limits_for(&self.gpu.device.limits(), settings.profile);
        let in_scene = |s: &Settings| {
            (
                s.batching.enable,
                s.lights.cutoff,
                s.lights.scale,
                s.lights.emission_scale,
                s.textures.memory_mb,
                s.profile,
            )
        };
        if in_scene(&settings) != in_scene(&self.settings) {
            self.revision = Revision::default();
        }
        let in_shadows = |s: &Settings| (s.lod.enable, s.lod.error);
        if in_shadows(&settings) != in_shadows(&self.settings) {
            self.shadows.flush();
        }
        self.settings = settings;
        Ok(())
    }

    /// Starts or stops the timing of passes on the GPU, where the device can do that.
    pub fn time_passes(&mut self, enable: bool) {
        if enable != self.gpu.timer.is_some() {
            self.gpu.timer = enable.then(|| PassTimer::new(&self.gpu.device)).flatten();
        }
    }

    /// Waits until the GPU has finished every frame. [`Self::statistics`] is then of the last.
    pub fn wait(&mut self) -> Result<()> {
        self.watch.clone().guard(|| self.feedback.collect(&self.gpu, 0))
    }

    /// The cost of the latest frame that is known to have finished.
    pub fn statistics(&self) -> &Statistics {
        &self.feedback.statistics
    }

    /// What users should be told since the last call, one line each, such as that textures lost detail to fit.
    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.resident.notes)
    }

    /// What the last frame gave a point or spot light. None for a sun, or a light that does not shine.
    pub fn light_report(&self, light: LightId) -> Option<LightReport> {
        self.shadows.report(light)
    }

    /// Draws a viewport's last picture over the whole of `target`, which may have any size and colour format.
    ///
    /// The view must have its texture's own format.
    pub fn present(&mut self, viewport: &Viewport, target: &wgpu::TextureView) -> Result<()> {
        let drawn = self.drawn(viewport)?;
        self.watch.clone().guard(|| {
            self.gpu.untimed(|gpu| present::run(gpu, &drawn.picture, target));
            Ok(())
        })
    }

    fn drawn<'a>(&self, viewport: &'a Viewport) -> Result<&'a Drawn> {
        self.watch.check()?;
        let contents = viewport.contents.as_ref().filter(|contents| Arc::ptr_eq(&contents.renderer, &self.identity));
        contents.and_then(|contents| contents.drawn.as_ref()).ok_or(Error::NotDrawn("frame from this renderer"))
    }
}
