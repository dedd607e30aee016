//! The thread's last failure, across the loader and the adapters, which each keep their own.

use std::any::Any;
use std::cell::Cell;
use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;

use ur_core::diagnostics::{self, LastResult};
use ur_core::{Error, Result};
use ur_sys::*;

use crate::adapter::{Reader, Readers};
use crate::handle::tables_of;
use crate::{bystander, outcomes};

thread_local! {
    /// The adapter that has this thread's latest failure, if the loader does not have it itself.
    /// There is no destructor, so it still works inside `atexit`.
    static LATEST: Cell<Option<Readers>> = const { Cell::new(None) };
}

/// Runs one of the loader's own entry points, and reports its failure.
pub fn answer(call: &'static str, body: impl FnOnce() -> Result) -> ur_result_t {
    diagnostics::start("LOADER");
    let result = diagnostics::guard(call, body);
    if result != UR_RESULT_SUCCESS && LastResult::get().result == result {
        LATEST.set(None);
    }
    result
}

/// Runs all of an export. A panic becomes its failure.
#[inline(always)]
pub fn contain(call: &'static str, body: impl FnOnce() -> ur_result_t) -> ur_result_t {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| panicked(call, panic))
}

/// Runs what follows a call that has been made. A panic is reported, and the call's result stands.
pub fn observe(call: &'static str, body: impl FnOnce()) {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| _ = panicked(call, panic));
}

#[cold]
#[inline(never)]
fn panicked(call: &'static str, panic: Box<dyn Any + Send>) -> ur_result_t {
    // It may be the reporting that is broken.
    catch_unwind(AssertUnwindSafe(|| fail(call, Error::from_panic(&*panic))))
        .unwrap_or(UR_RESULT_ERROR_ADAPTER_SPECIFIC)
}

/// Reports a failure that the loader found.
#[cold]
#[inline(never)]
pub fn fail(call: &'static str, error: Error) -> ur_result_t {
    answer(call, || Err(error))
}

/// Notes that the adapter with these tables gave `result`, and passes it on.
#[cold]
#[inline(never)]
pub fn adapter_failed(tables: &ur_dditable_t, call: &str, result: ur_result_t) -> ur_result_t {
    let Some(adapter) = outcomes::adapter_with(tables) else { return result };
    match adapter.last_result {
        Some(readers) => {
            let mut message = std::ptr::null();
            // SAFETY: an adapter takes a null platform, and `message` can be written.
            // A probe leaves an older result there, and then this is not the latest failure.
            if unsafe { (readers.get)(null_mut(), &mut message) } == result {
                LATEST.set(Some(readers));
            }
        }
        // An adapter from elsewhere keeps no last result, so the loader keeps what it saw.
        None if !is_probe(result) => {
            let message = format!("{call} gave {result:?} in {}", adapter.path.display());
            LastResult::set(result, 0, &message);
            LATEST.set(None);
        }
        None => {}
    }
    result
}

fn is_probe(result: ur_result_t) -> bool {
    matches!(result, UR_RESULT_ERROR_UNSUPPORTED_FEATURE | UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION)
}

/// `urGetLastResult`.
pub unsafe fn get(platform: ur_platform_handle_t, message: *mut *const c_char) -> ur_result_t {
    // SAFETY: the caller's arguments are null or live.
    unsafe { read(platform, message, LastResult::get(), |readers| readers.get) }
}

/// `urTakeLastResult`.
pub unsafe fn take(platform: ur_platform_handle_t, message: *mut *const c_char) -> ur_result_t {
    // SAFETY: the caller's arguments are null or live.
    unsafe { read(platform, message, LastResult::take(), |readers| readers.take) }
}

/// The loader's own failures belong to no platform, so one that is the latest answers for all.
unsafe fn read(
    platform: ur_platform_handle_t,
    message: *mut *const c_char,
    own: LastResult,
    reader: fn(Readers) -> Reader,
) -> ur_result_t {
    let is_bystander = outcomes::all().is_empty();
    if is_bystander {
        LATEST.set(bystander::latest_to_fail_after(LastResult::time()));
    }
    // SAFETY: the platform is null or live.
    let adapter = match unsafe { tables_of(platform, "hPlatform") } {
        Ok(tables) if is_bystander => bystander::adapter_with(tables),
        Ok(tables) => outcomes::adapter_with(tables).and_then(|adapter| adapter.last_result),
        Err(_) => LATEST.get(),
    };
    let own_is_latest = LATEST.get().is_none();
    let (mut result, mut text) = (UR_RESULT_SUCCESS, c"".as_ptr());
    if let Some(readers) = adapter {
        // SAFETY: the platform is null or this adapter's, and `text` can be written.
        result = unsafe { reader(readers)(platform, &mut text) };
    }
    if own_is_latest && own.result != UR_RESULT_SUCCESS {
        (result, text) = (own.result, own.message);
    }
    // SAFETY: `message` is null or can be written.
    if let Some(message) = unsafe { message.as_mut() } {
        *message = text;
    }
    result
}
