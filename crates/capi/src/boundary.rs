//! What every call goes through: pointers are checked, and errors and panics become a status.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// How a call went. After any but OK, `lamplighter_last_error` says why.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It worked.
    Ok,
    /// An argument was null, out of range or named no light. Nothing changed.
    InvalidArgument,
    /// The library has a bug. Destroy the object.
    InternalError,
}

/// The error names the argument at fault.
pub(crate) type Checked<T = ()> = Result<T, String>;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// The message of this thread's last failed call, valid until its next one. Never null.
#[unsafe(no_mangle)]
pub extern "C" fn lamplighter_last_error() -> *const c_char {
    LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

pub(crate) fn guard(call: impl FnOnce() -> Checked) -> Status {
    let (status, message) = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => return Status::Ok,
        Ok(Err(message)) => (Status::InvalidArgument, message),
        Err(_) => (Status::InternalError, "lamplighter panicked, which is a bug".to_owned()),
    };
    // This fails only while the thread is exiting, when nobody is left to read the message.
    let _ = LAST_ERROR.try_with(|last| last.replace(CString::new(message).unwrap_or_default()));
    status
}

pub(crate) fn required<T>(pointer: Option<T>, name: &str) -> Checked<T> {
    pointer.ok_or_else(|| format!("{name} is null"))
}

/// Unless it is null, `first` must point to `count` items.
pub(crate) unsafe fn array<'a, T>(first: *const T, count: usize, name: &str) -> Checked<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if first.is_null() => Err(format!("{name} is null, but its count is {count}")),
        // SAFETY: the caller's promise.
        _ => Ok(unsafe { std::slice::from_raw_parts(first, count) }),
    }
}

/// The value that a C enumeration's number stands for.
pub(crate) fn variant<T: Copy>(number: u32, variants: &[T], name: &str) -> Checked<T> {
    let found = variants.get(number as usize).copied();
    found.ok_or_else(|| format!("{name} is {number}, but must be below {}", variants.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(guard(|| panic!("on purpose")), Status::InternalError);
        LAST_ERROR.with_borrow(|message| assert!(message.to_string_lossy().contains("panicked")));
    }
}
