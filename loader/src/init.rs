//! The time from the first `urLoaderInit` to the last `urLoaderTearDown`, and its adapters.

use std::ffi::{CString, c_void};
use std::os::unix::ffi::OsStrExt;
use std::ptr::null_mut;
use std::sync::Arc;

use parking_lot::Mutex;
use ur_core::{Error, Result, require};
use ur_loader_sys::{urus_adapter_callback_t, urus_adapter_t};
use ur_sys::urus::{URUS_VERDICT_ABSENT, URUS_VERDICT_GOOD, URUS_VERDICT_PROBLEM};
use ur_sys::*;

use crate::adapter::Refusal;
use crate::config::Config;
use crate::last_result::answer;
use crate::outcomes::{self, Outcome};
use crate::{discovery, dispatch, layers, query, release};

/// How many `urLoaderInit` calls have not been torn down.
static USERS: Mutex<usize> = Mutex::new(0);

pub unsafe fn urLoaderInit(
    flags: ur_device_init_flags_t,
    config: ur_loader_config_handle_t,
) -> ur_result_t {
    answer("urLoaderInit", || {
        let unknown = flags & UR_DEVICE_INIT_FLAGS_MASK;
        require!(
            unknown == 0,
            UR_RESULT_ERROR_INVALID_ENUMERATION,
            "device_flags has the unknown bits {unknown:#x}"
        );
        let mut users = USERS.lock();
        if *users == 0 {
            release::find()?;
            outcomes::replace(discovery::discover());
            layers::enable(layers::Settings::from_environment());
        }
        // SAFETY: the handle is null or live.
        if let Ok(config) = unsafe { Config::from_handle(config) } {
            layers::enable(config.settings());
        }
        *users += 1;
        Ok(())
    })
}

pub fn urLoaderTearDown() -> ur_result_t {
    answer("urLoaderTearDown", || {
        let mut users = USERS.lock();
        // libsycl tears down at exit even if it has never started.
        *users = users.checked_sub(1).ok_or_else(|| uninitialised().probe())?;
        if *users == 0 {
            layers::finish();
        }
        Ok(())
    })
}

pub unsafe fn urAdapterGet(
    capacity: u32,
    handles: *mut ur_adapter_handle_t,
    count: *mut u32,
) -> ur_result_t {
    answer("urAdapterGet", || {
        require!(
            capacity > 0 || handles.is_null(),
            UR_RESULT_ERROR_INVALID_SIZE,
            "phAdapters is given, but NumEntries is 0"
        );
        // SAFETY: the caller gives room for `capacity` handles, or none.
        let mut room = unsafe { query::room(handles, capacity) }.iter_mut().peekable();
        let mut available = 0;
        for Outcome { name, adapter } in current_outcomes()?.iter() {
            let Ok(adapter) = adapter else { continue };
            match room.peek().map(|_| adapter.handle()) {
                Some(Ok(handle)) => _ = room.next().map(|slot| slot.write(handle)),
                Some(Err(why)) => {
                    tracing::warn!("adapter {name} is skipped: {why}");
                    continue;
                }
                None => {}
            }
            available += 1;
        }
        // A caller that trusts the count from its first call must find no junk.
        room.for_each(|slot| _ = slot.write(null_mut()));
        // SAFETY: `count` is null or can be written.
        unsafe { query::put(count, available) };
        Ok(())
    })
}

/// `urusListAdapters`.
pub unsafe fn list_adapters(
    each: Option<urus_adapter_callback_t>,
    data: *mut c_void,
) -> ur_result_t {
    answer("urusListAdapters", || {
        let each =
            each.ok_or_else(|| Error::new(UR_RESULT_ERROR_INVALID_NULL_POINTER, "each is null"))?;
        for Outcome { name, adapter } in current_outcomes()?.iter() {
            let path = adapter.as_ref().map_or(&[][..], |it| it.path.as_os_str().as_bytes());
            let skipped = |why: &Refusal| match why.is_absence() {
                true => (URUS_VERDICT_ABSENT, why.to_string(), null_mut()),
                false => (URUS_VERDICT_PROBLEM, why.to_string(), null_mut()),
            };
            let (verdict, reason, handle) = match adapter.as_ref().map(|it| it.handle()) {
                Ok(Ok(handle)) => (URUS_VERDICT_GOOD, String::new(), handle),
                Ok(Err(why)) => skipped(&why),
                Err(why) => skipped(why),
            };
            let texts = [name.as_bytes(), path, reason.as_bytes()]
                .map(|text| CString::new(text).unwrap_or_default());
            let [name, path, reason] = texts.each_ref().map(|text| text.as_ptr());
            // SAFETY: the caller vouches for the callback, and the handle is ours to release.
            unsafe {
                each(&urus_adapter_t { name, path, verdict, reason, handle }, data);
                if !handle.is_null() {
                    dispatch::urAdapterRelease(handle);
                }
            }
        }
        Ok(())
    })
}

fn current_outcomes() -> Result<Arc<[Outcome]>> {
    let users = USERS.lock();
    (*users > 0).then(outcomes::all).ok_or_else(uninitialised)
}

fn uninitialised() -> Error {
    Error::new(UR_RESULT_ERROR_UNINITIALIZED, "the loader is not initialised")
        .advise("call urLoaderInit first, and urLoaderTearDown once for each such call")
}
