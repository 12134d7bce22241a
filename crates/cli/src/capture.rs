//! Frame captures for RenderDoc and Xcode.
//!
//! wgpu talks to RenderDoc only in debug builds, and never says whether anyone listened, so this calls RenderDoc itself.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use renderdoc_sys::{RENDERDOC_API_1_4_1, eRENDERDOC_API_Version_1_4_1};

use crate::failure::{Failure, Result};

/// A graphics debugger that watches this process.
pub enum Debugger {
    RenderDoc(&'static RENDERDOC_API_1_4_1),
    /// Assumed on Apple's systems, where it cannot be asked.
    Xcode,
}

impl Debugger {
    pub fn attached() -> Result<Self> {
        let xcode = cfg!(target_vendor = "apple").then_some(Self::Xcode);
        renderdoc().map(Self::RenderDoc).or(xcode).ok_or_else(|| {
            let fix = "renderdoccmd capture --wait-for-exit --capture-file FILE lamplighter ...";
            Failure::Usage(format!("a capture needs RenderDoc to start the program: {fix}"))
        })
    }

    /// Has the debugger record what `draw` submits. `device` must be the only one.
    pub fn capture<T>(&self, device: &wgpu::Device, draw: impl FnOnce() -> T) -> (T, Result<()>) {
        // SAFETY: each start is followed by its end, on the only thread that draws. Null means any device and window.
        let (result, is_saved) = unsafe {
            match self {
                Self::RenderDoc(api) => {
                    api.StartFrameCapture.inspect(|start| start(null_mut(), null_mut()));
                    (draw(), api.EndFrameCapture.is_some_and(|end| end(null_mut(), null_mut()) == 1))
                }
                Self::Xcode => {
                    device.start_graphics_debugger_capture();
                    let result = draw();
                    device.stop_graphics_debugger_capture();
                    (result, true)
                }
            }
        };
        (result, if is_saved { Ok(()) } else { Err(Failure::Run("RenderDoc could not capture the frame".into())) })
    }
}

/// The library's options, and under RenderDoc also the labels of passes and resources.
pub fn instance_descriptor() -> wgpu::InstanceDescriptor {
    let mut descriptor = lamplighter::instance_descriptor();
    if renderdoc().is_some() {
        descriptor.flags |= wgpu::InstanceFlags::DEBUG;
    }
    descriptor
}

/// RenderDoc's functions, if it has put itself into this process. It never leaves.
fn renderdoc() -> Option<&'static RENDERDOC_API_1_4_1> {
    let library = cfg_select! {
        unix => libloading::os::unix::Library::this(),
        windows => libloading::os::windows::Library::open_already_loaded("renderdoc.dll").ok()?,
    };
    let mut api = null_mut();
    // SAFETY: this is the signature in renderdoc_app.h. On success it points `api` at a table of that version.
    unsafe {
        let get_api = library.get::<unsafe extern "C" fn(u32, *mut *mut c_void) -> c_int>(b"RENDERDOC_GetAPI").ok()?;
        get_api(eRENDERDOC_API_Version_1_4_1, &mut api);
        api.cast::<RENDERDOC_API_1_4_1>().as_ref()
    }
}
