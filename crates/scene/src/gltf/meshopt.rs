//! `EXT_meshopt_compression` and `KHR_meshopt_compression`.

use std::ffi::{c_int, c_void};

use meshopt::ffi;

use super::error::{LoadError, Result, ensure};
use super::json::{Integer, Meshopt};
use super::limits::Allowance;

// The crate's safe wrappers need the stride at compile time.
type Decoder = unsafe extern "C" fn(*mut c_void, usize, usize, *const u8, usize) -> c_int;
type Filter = unsafe extern "C" fn(*mut c_void, usize, usize);

/// Unpacks a buffer view.
pub fn decode(stored: &[u8], view: &Meshopt, allowance: &Allowance) -> Result<Vec<u8>> {
    let (Integer(count), Integer(stride)) = (view.count, view.byte_stride);
    let (decoder, filter) = (decoder(&view.mode, count, stride)?, filter(view.filter.as_deref(), stride)?);
    allowance.spend(count, stride, "compressed elements")?;
    // Words, because indices and filters are written through aligned pointers.
    let mut words = vec![0_u32; (count * stride).div_ceil(4)];
    // SAFETY: the output holds `count * stride` bytes, the stride and count are ones that this decoder accepts, and
    // meshoptimizer's decoders check their input.
    let status = unsafe { decoder(words.as_mut_ptr().cast(), count, stride, stored.as_ptr(), stored.len()) };
    ensure!(status == 0, "its meshopt data is damaged, or does not hold {count} elements");
    if let Some(filter) = filter {
        // SAFETY: the same buffer, with a stride that this filter accepts.
        unsafe { filter(words.as_mut_ptr().cast(), count, stride) };
    }
    Ok(bytemuck::cast_slice(&words)[..count * stride].to_vec())
}

fn decoder(mode: &str, count: usize, stride: usize) -> Result<Decoder> {
    match (mode, stride) {
        ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => Ok(ffi::meshopt_decodeVertexBuffer),
        ("TRIANGLES", 2 | 4) if count.is_multiple_of(3) => Ok(ffi::meshopt_decodeIndexBuffer),
        ("INDICES", 2 | 4) => Ok(ffi::meshopt_decodeIndexSequence),
        _ => Err(LoadError::invalid(format!("meshopt has no mode {mode:?} for {count} elements of {stride} bytes"))),
    }
}

fn filter(name: Option<&str>, stride: usize) -> Result<Option<Filter>> {
    match (name.unwrap_or("NONE"), stride) {
        ("NONE", _) => Ok(None),
        ("OCTAHEDRAL", 4 | 8) => Ok(Some(ffi::meshopt_decodeFilterOct)),
        ("QUATERNION", 8) => Ok(Some(ffi::meshopt_decodeFilterQuat)),
        ("EXPONENTIAL", 4..) if stride.is_multiple_of(4) => Ok(Some(ffi::meshopt_decodeFilterExp)),
        ("COLOR", 4 | 8) => Ok(Some(ffi::meshopt_decodeFilterColor)),
        (name, _) => Err(LoadError::invalid(format!("meshopt has no filter {name:?} for elements of {stride} bytes"))),
    }
}
