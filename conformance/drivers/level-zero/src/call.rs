//! What every entry point shares.

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use simulated_device::calls::{self, Refusal};
use simulated_device::{Device, Fault, Handles, complain};
use ze_sys::*;

pub type Outcome<T = ()> = Result<T, ze_result_t>;

/// Runs the body of an entry point, unless a test has asked that it fail.
pub fn call<F: FnOnce() -> Outcome>(body: F) -> ze_result_t {
    call_around::<F>(body)
}

/// Like [`call`], for an entry point that ends an object. The object ends even if a test fails the
/// call, since its caller can do no more about it.
pub fn release<F: Fn() -> Outcome>(body: F) -> ze_result_t {
    let mut ran = false;
    let result = call_around::<F>(|| {
        ran = true;
        body()
    });
    if !ran && calls::is_open() {
        let _ = body();
    }
    result
}

/// Like [`call`], for the entry point in which the closure `F` is written.
pub fn call_around<F>(body: impl FnOnce() -> Outcome) -> ze_result_t {
    match calls::enter(calls::name_around::<F>()) {
        Ok(_call) => body().err().unwrap_or(ZE_RESULT_SUCCESS),
        Err(Refusal::Injected(code)) => ze_result_t(code as u32),
        Err(Refusal::ShutDown | Refusal::Forked) => ZE_RESULT_ERROR_UNINITIALIZED,
    }
}

/// Complains, with `format!`'s arguments, and gives the failure to return.
macro_rules! breach {
    ($($what:tt)+) => {{
        simulated_device::complain!($($what)+);
        Err(ze_sys::ZE_RESULT_ERROR_INVALID_ARGUMENT)
    }};
}

/// Complains and fails unless a rule holds: `insist!(rule, "format", …)`.
macro_rules! insist {
    ($rule:expr, $($breach:tt)+) => {
        if !$rule {
            return $crate::call::breach!($($breach)+);
        }
    };
}
pub(crate) use {breach, insist};

/// Fails unless the simulated device accepted something. If it did not, it has complained.
pub fn accepted<T>(checked: Option<T>) -> Outcome<T> {
    checked.ok_or(ZE_RESULT_ERROR_INVALID_ARGUMENT)
}

pub fn find<T>(handles: &Handles<T>, handle: usize) -> Outcome<Arc<T>> {
    handles.get(handle).ok_or(ZE_RESULT_ERROR_INVALID_NULL_HANDLE)
}

/// Ends a handle, and complains if the object is still in use.
pub fn destroy<T>(handles: &Handles<T>, handle: usize, users: fn(&T) -> &Users) -> Outcome {
    let object = handles.remove(handle).ok_or(ZE_RESULT_ERROR_INVALID_NULL_HANDLE)?;
    insist!(users(&object).are_gone(), "unfinished work or another object still uses it");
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

pub fn alive(device: &Device) -> Outcome {
    match device.fault() {
        None => Ok(()),
        Some(Fault::IllegalAddress(_)) => Err(ZE_RESULT_ERROR_DEVICE_LOST),
        Some(Fault::Injected(code)) => Err(ze_result_t(code as u32)),
    }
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

/// The extension with this tag in a `pNext` chain.
///
/// # Safety
/// `next` must be null or a valid chain, in which the tag means `T`.
pub unsafe fn chained<T>(mut next: *const c_void, tag: ze_structure_type_t) -> Option<*mut T> {
    // SAFETY: every link starts with a tag and a pointer, as this descriptor does.
    unsafe {
        while !next.is_null() {
            let link = next.cast::<ze_context_desc_t>();
            if (*link).stype == tag {
                return Some(next.cast_mut().cast());
            }
            next = (*link).pNext;
        }
    }
    None
}

/// Text in a character array, padded with NULs.
pub fn padded<const N: usize>(text: &[u8]) -> [c_char; N] {
    std::array::from_fn(|index| text.get(index).map_or(0, |&byte| byte as c_char))
}
