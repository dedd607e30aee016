//! Finds the adapter that owns a call. Every handle starts with a pointer to its adapter's tables,
//! so nothing is wrapped, locked or looked up.

use ur_core::{Error, Result};
use ur_sys::*;

type Tables = &'static ur_dditable_t;

/// The tables of the adapter that made `handle`, which is the parameter `name`.
///
/// # Safety
/// `handle` is null or live.
#[inline(always)]
pub unsafe fn tables_of<T>(handle: *mut T, name: &str) -> Result<Tables> {
    // SAFETY: a live handle starts with this pointer, and adapters are never unloaded.
    let tables = unsafe { handle.cast::<Option<Tables>>().as_ref() };
    tables.copied().flatten().ok_or_else(|| refuse(UR_RESULT_ERROR_INVALID_NULL_HANDLE, name, NULL))
}

/// The first two arguments of a call. Their types say where its first handle is.
pub trait Leading {
    /// # Safety
    /// Handles and lists are null or live.
    unsafe fn tables(self, first: &str, second: &str) -> Result<Tables>;
}

impl<T, U> Leading for (*mut T, U) {
    #[inline(always)]
    unsafe fn tables(self, first: &str, _: &str) -> Result<Tables> {
        // SAFETY: the same contract.
        unsafe { tables_of(self.0, first) }
    }
}

impl<T> Leading for (ur_native_handle_t, *mut T) {
    #[inline(always)]
    unsafe fn tables(self, _: &str, second: &str) -> Result<Tables> {
        // SAFETY: the same contract.
        unsafe { tables_of(self.1, second) }
    }
}

impl<T: Listed> Leading for (u32, *const *mut T) {
    #[inline(always)]
    unsafe fn tables(self, count: &str, list: &str) -> Result<Tables> {
        if self.1.is_null() {
            return Err(refuse(UR_RESULT_ERROR_INVALID_NULL_POINTER, list, NULL));
        }
        if self.0 == 0 {
            return Err(refuse(T::EMPTY, count, "is 0"));
        }
        // SAFETY: the list has an entry, which is null or live.
        unsafe { tables_of(*self.1, list) }
            .map_err(|_| refuse(T::NULL_ENTRY, list, "starts with a null handle"))
    }
}

/// An object that a call takes a list of, with the spec's results for a bad list.
pub trait Listed {
    const EMPTY: ur_result_t;
    const NULL_ENTRY: ur_result_t;
}

impl Listed for ur_device_handle_t_ {
    const EMPTY: ur_result_t = UR_RESULT_ERROR_INVALID_SIZE;
    const NULL_ENTRY: ur_result_t = UR_RESULT_ERROR_INVALID_NULL_HANDLE;
}

impl Listed for ur_event_handle_t_ {
    const EMPTY: ur_result_t = UR_RESULT_ERROR_INVALID_VALUE;
    const NULL_ENTRY: ur_result_t = UR_RESULT_ERROR_INVALID_EVENT;
}

const NULL: &str = "is null";

#[cold]
#[inline(never)]
#[track_caller]
fn refuse(result: ur_result_t, parameter: &str, fault: &str) -> Error {
    Error::new(result, format_args!("{parameter} {fault}"))
}
