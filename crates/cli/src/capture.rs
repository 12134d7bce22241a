//! Frame captures for RenderDoc and Xcode.

/// An attached graphics debugger records all GPU work while this lives. With none attached, it does nothing.
pub struct Capture(wgpu::Device);

impl Capture {
    pub fn start(device: &wgpu::Device) -> Self {
        // SAFETY: captures must not nest, and each caller holds one for one frame on the only thread that draws.
        unsafe { device.start_graphics_debugger_capture() };
        Self(device.clone())
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        // SAFETY: `start` began a capture on this device.
        unsafe { self.0.stop_graphics_debugger_capture() };
    }
}
