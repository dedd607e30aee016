//! What every entry point shares.

use std::ffi::c_void;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use simulated_device::{Codes, Device, Handles, calls, complain};
pub use simulated_device::{breach, demand, padded};
use ze_sys::*;

pub type Outcome<T = ()> = Result<T, ze_result_t>;

/// What every breach of the rules gives. Its complaint says which rule that was.
pub const INVALID: ze_result_t = ZE_RESULT_ERROR_INVALID_ARGUMENT;

const CODES: Codes<ze_result_t> = Codes {
    success: ZE_RESULT_SUCCESS,
    shut_down: ZE_RESULT_ERROR_UNINITIALIZED,
    forked: ZE_RESULT_ERROR_UNINITIALIZED,
    illegal_address: ZE_RESULT_ERROR_DEVICE_LOST,
    numbered: ze_result_t,
};

/// Runs the body of an entry point, unless a test has asked that it fail.
pub fn call<F: FnOnce() -> Outcome>(body: F) -> ze_result_t {
    call_around::<F>(body)
}

/// Like [`call`], for an entry point that ends an object: see [`Codes::release`].
pub fn release<F: Fn() -> Outcome>(body: F) -> ze_result_t {
    CODES.release(calls::name_around::<F>(), body)
}

/// Like [`call`], for the entry point in which the closure `F` is written.
pub fn call_around<F>(body: impl FnOnce() -> Outcome) -> ze_result_t {
    CODES.call(calls::name_around::<F>(), body)
}

/// Fails if the device is dead.
pub fn health(device: &Device) -> Outcome {
    CODES.health(device)
}

/// Fails unless the simulated device accepted something. If it did not, it has complained.
pub fn accepted<T>(checked: Option<T>) -> Outcome<T> {
    checked.ok_or(INVALID)
}

pub fn find<T>(handles: &Handles<T>, handle: usize) -> Outcome<Arc<T>> {
    handles.get(handle).ok_or(ZE_RESULT_ERROR_INVALID_NULL_HANDLE)
}

/// Ends a handle, and complains if the object is still in use.
pub fn destroy<T>(handles: &Handles<T>, handle: usize, users: fn(&T) -> &Users) -> Outcome {
    let object = handles.remove(handle).ok_or(ZE_RESULT_ERROR_INVALID_NULL_HANDLE)?;
    demand!(users(&object).are_gone(), INVALID, "unfinished work or another object still uses it");
    Ok(())
}

/// Counts what depends on an object: each holds a clone.
#[derive(Clone, Default)]
pub struct Users(Arc<()>);

impl Users {
    /// Work that killed a device never ends, so from then on nothing counts.
    pub fn are_gone(&self) -> bool {
        Arc::strong_count(&self.0) == 1 || Device::all().iter().any(|it| it.fault().is_some())
    }
}

/// Locks an object that Level Zero lets only one thread use at a time.
pub fn alone<T>(object: &Mutex<T>) -> MutexGuard<'_, T> {
    object.try_lock().unwrap_or_else(|| {
        complain!("another thread is in a call on the same handle");
        object.lock()
    })
}

/// Answers a query for an array: with its length if `count` is 0, or else with its entries.
///
/// # Safety
/// `out` must be null or have room for `count` entries.
pub unsafe fn hand_out<T: Copy>(entries: &[T], count: &mut u32, out: *mut T) -> Outcome {
    if *count == 0 || out.is_null() {
        *count = entries.len() as u32;
        return Ok(());
    }
    *count = (*count).min(entries.len() as u32);
    // SAFETY: the caller has room for at least this many.
    unsafe { out.copy_from(entries.as_ptr(), *count as usize) };
    Ok(())
}

/// The extension of this type in a `pNext` chain, for a query to fill in.
///
/// # Safety
/// `next` must be null or a valid chain.
pub unsafe fn chained<T: Tagged>(mut next: *const c_void) -> Option<*mut T> {
    // SAFETY: every link starts with a tag and a pointer, as this descriptor does.
    unsafe {
        while !next.is_null() {
            let link = next.cast::<ze_context_desc_t>();
            if (*link).stype == T::TAG {
                return Some(next.cast_mut().cast());
            }
            next = (*link).pNext;
        }
    }
    None
}

/// A copy of the extension of this type in a `pNext` chain.
///
/// # Safety
/// As for [`chained`].
pub unsafe fn linked<T: Tagged>(next: *const c_void) -> Option<T> {
    // SAFETY: the caller vouches for the chain, in which a link's tag gives its type.
    unsafe { chained::<T>(next).map(|link| *link) }
}
