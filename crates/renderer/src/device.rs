//! Finding and opening a device, and hearing of its failures.

use std::sync::{Arc, OnceLock};

use crate::error::{Error, Result};
use crate::passes::raster_small;
use crate::settings::{Profile, Settings};

/// The options with which lamplighter prefers wgpu to start. wgpu's environment variables override them.
///
/// Its indirect arguments are bounded by the shaders that write them, so release builds do not check them again.
pub fn instance_descriptor() -> wgpu::InstanceDescriptor {
    let mut flags = wgpu::InstanceFlags::from_build_config();
    flags.set(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL, cfg!(debug_assertions));
    wgpu::InstanceDescriptor { flags, ..wgpu::InstanceDescriptor::new_without_display_handle() }.with_env()
}

/// wgpu, started with [`instance_descriptor`].
pub fn instance() -> wgpu::Instance {
    wgpu::Instance::new(instance_descriptor())
}

pub(crate) fn best_adapter() -> Result<wgpu::Adapter> {
    let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
    let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
    pollster::block_on(instance().request_adapter(&options)).map_err(|_| Error::NoAdapter)
}

/// The profile to run under: the chosen one, or the portable one on a GPU with no more than WebGPU's limits.
pub(crate) fn profile_for(limits: &wgpu::Limits, settings: &Settings) -> Profile {
    let is_modest = limits.max_texture_dimension_2d <= wgpu::Limits::default().max_texture_dimension_2d;
    if is_modest { Profile::Portable } else { settings.profile }
}

/// WebGPU's defaults, with larger buffers and textures where the profile and the hardware allow.
pub(crate) fn limits_for(available: &wgpu::Limits, profile: Profile) -> wgpu::Limits {
    let defaults = wgpu::Limits::default().or_worse_values_from(available);
    match profile {
        Profile::Portable => defaults,
        Profile::Desktop => wgpu::Limits {
            max_buffer_size: available.max_buffer_size,
            max_storage_buffer_binding_size: available.max_storage_buffer_binding_size,
            max_texture_dimension_2d: available.max_texture_dimension_2d,
            max_texture_array_layers: available.max_texture_array_layers,
            ..defaults
        },
    }
}

pub(crate) fn descriptor(adapter: &wgpu::Adapter, settings: &Settings) -> wgpu::DeviceDescriptor<'static> {
    let profile = profile_for(&adapter.limits(), settings);
    let optional = if profile == Profile::Desktop {
        wgpu::Features::TIMESTAMP_QUERY | raster_small::FEATURES
    } else {
        wgpu::Features::empty()
    };
    wgpu::DeviceDescriptor {
        label: Some("lamplighter"),
        required_features: adapter.features() & optional,
        required_limits: limits_for(&adapter.limits(), profile),
        memory_hints: wgpu::MemoryHints::MemoryUsage,
        ..Default::default()
    }
}

/// Turns wgpu's errors, which would otherwise panic, into values. The first one ends the renderer's life.
#[derive(Clone)]
pub(crate) struct Watch {
    device: wgpu::Device,
    failure: Arc<OnceLock<Error>>,
}

impl Watch {
    pub fn new(device: &wgpu::Device) -> Self {
        let failure = Arc::new(OnceLock::new());
        let on_loss = failure.clone();
        device.set_device_lost_callback(move |reason, message| {
            on_loss.get_or_init(|| Error::DeviceLost(format!("{reason:?} {message}").trim().to_owned()));
        });
        Self { device: device.clone(), failure }
    }

    /// The failure, if there has been one.
    pub fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |failure| Err(failure.clone()))
    }

    /// Runs `work`, unless the device has failed. Scopes leave a host's own error handler alone.
    pub fn guard<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        self.check()?;
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let result = work();
        if let Err(symptom @ Error::DeviceLost(_)) = &result {
            // wgpu gives the cause only once the queue has drained.
            let _ = self.device.poll(wgpu::PollType::wait_indefinitely());
            self.failure.get_or_init(|| symptom.clone());
        }
        for error in scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())) {
            self.failure.get_or_init(|| error.into());
        }
        self.check().and(result)
    }
}
