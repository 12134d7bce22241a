//! What can go wrong while rendering.

/// Why the renderer could not do what it was asked.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The machine has no Vulkan, Metal or DirectX 12 driver.
    #[error(
        "no graphics adapter was found: install your GPU's Vulkan driver, or Mesa's software driver \
         (Debian and Ubuntu: apt install libvulkan1 mesa-vulkan-drivers)"
    )]
    NoAdapter,
    /// The adapter would not open, or the driver refused a command.
    #[error("the graphics device failed: {0}")]
    Device(String),
    /// The device is gone. A new renderer can draw the same scene.
    #[error("the graphics device was lost: {0}")]
    DeviceLost(String),
    /// The device has no memory left. A new renderer with smaller settings can draw the same scene.
    #[error("the graphics device is out of memory: lower the picture size, shadows.atlas_size or textures.memory_mb")]
    OutOfMemory,
    /// The scene or the picture is larger than this device can hold.
    #[error("{what}: {wanted} is more than this device's limit of {limit}")]
    Limit {
        /// What there is too much of.
        what: &'static str,
        /// How many were asked for.
        wanted: u64,
        /// How many fit.
        limit: u64,
    },
    /// A setting is out of range, or names a file that cannot be read.
    #[error("{0}")]
    Settings(String),
    /// The camera's numbers describe no view.
    #[error("the camera is unusable: {0}")]
    Camera(&'static str),
    /// A viewport was read before anything was drawn to it, or without the setting that keeps this output.
    #[error("the viewport holds no {0}")]
    NotDrawn(&'static str),
}

impl Error {
    /// Checks a count against its limit, before anything is allocated for it.
    pub(crate) fn unless_within(what: &'static str, wanted: u64, limit: u64) -> Result<()> {
        if wanted <= limit { Ok(()) } else { Err(Self::Limit { what, wanted, limit }) }
    }
}

impl From<wgpu::Error> for Error {
    fn from(error: wgpu::Error) -> Self {
        match error {
            wgpu::Error::OutOfMemory { .. } => Self::OutOfMemory,
            other => Self::Device(other.to_string()),
        }
    }
}

/// The result of a renderer's call.
pub type Result<T> = std::result::Result<T, Error>;
