//! Loader configs, which carry a choice of layers to `urLoaderInit`.

use std::sync::atomic::AtomicU32;

use parking_lot::Mutex;
use ur_core::{Error, Result};
use ur_sys::*;

use crate::layers::Settings;

pub struct Config {
    references: AtomicU32,
    settings: Mutex<Settings>,
}

impl Config {
    /// # Safety
    /// `handle` is null or live.
    pub unsafe fn from_handle<'a>(handle: ur_loader_config_handle_t) -> Result<&'a Self> {
        // SAFETY: a live handle came from `urLoaderConfigCreate`.
        unsafe { handle.cast::<Self>().as_ref() }
            .ok_or_else(|| Error::new(UR_RESULT_ERROR_INVALID_NULL_HANDLE, "hLoaderConfig is null"))
    }

    pub fn settings(&self) -> Settings {
        *self.settings.lock()
    }
}

pub mod entry_points {
    use std::ffi::{CStr, c_char, c_void};
    use std::sync::atomic::Ordering::{AcqRel, Relaxed};

    use ur_core::require;

    use super::*;
    use crate::last_result::answer;
    use crate::layers::{self, CodeLocation};
    use crate::query;

    const NULL_POINTER: ur_result_t = UR_RESULT_ERROR_INVALID_NULL_POINTER;

    pub unsafe fn urLoaderConfigCreate(place: *mut ur_loader_config_handle_t) -> ur_result_t {
        answer("urLoaderConfigCreate", || {
            require!(!place.is_null(), NULL_POINTER, "phLoaderConfig is null");
            let config = Config { references: AtomicU32::new(1), settings: Mutex::default() };
            // SAFETY: the caller gives a place for the handle.
            unsafe { place.write(Box::into_raw(Box::new(config)).cast()) };
            Ok(())
        })
    }

    pub unsafe fn urLoaderConfigRetain(handle: ur_loader_config_handle_t) -> ur_result_t {
        answer("urLoaderConfigRetain", || {
            // SAFETY: the handle is null or live.
            unsafe { Config::from_handle(handle) }?.references.fetch_add(1, Relaxed);
            Ok(())
        })
    }

    pub unsafe fn urLoaderConfigRelease(handle: ur_loader_config_handle_t) -> ur_result_t {
        // SAFETY: the handle is null or live, and with its last reference nothing else has it.
        answer("urLoaderConfigRelease", || unsafe {
            if Config::from_handle(handle)?.references.fetch_sub(1, AcqRel) == 1 {
                drop(Box::from_raw(handle.cast::<Config>()));
            }
            Ok(())
        })
    }

    pub unsafe fn urLoaderConfigGetInfo(
        handle: ur_loader_config_handle_t,
        name: ur_loader_config_info_t,
        size: usize,
        value: *mut c_void,
        size_needed: *mut usize,
    ) -> ur_result_t {
        answer("urLoaderConfigGetInfo", || {
            // SAFETY: the handle is null or live.
            let references = unsafe { Config::from_handle(handle) }?.references.load(Relaxed);
            let bytes = match name {
                UR_LOADER_CONFIG_INFO_AVAILABLE_LAYERS => (layers::names(";") + "\0").into_bytes(),
                UR_LOADER_CONFIG_INFO_REFERENCE_COUNT => references.to_ne_bytes().to_vec(),
                _ => {
                    let unknown = format!("{name:?} is not a query");
                    return Err(Error::new(UR_RESULT_ERROR_INVALID_ENUMERATION, unknown));
                }
            };
            if value.is_null() {
                require!(size == 0 && !size_needed.is_null(), NULL_POINTER, "pPropValue is null");
            } else {
                require!(
                    size >= bytes.len(),
                    UR_RESULT_ERROR_INVALID_SIZE,
                    "{name:?} takes {} bytes, and propSize is {size}",
                    bytes.len()
                );
                // SAFETY: the caller gives `size` bytes, which is enough.
                unsafe { value.cast::<u8>().copy_from(bytes.as_ptr(), bytes.len()) };
            }
            // SAFETY: it is null or can be written.
            unsafe { query::put(size_needed, bytes.len()) };
            Ok(())
        })
    }

    pub unsafe fn urLoaderConfigEnableLayer(
        handle: ur_loader_config_handle_t,
        name: *const c_char,
    ) -> ur_result_t {
        // SAFETY: the handle is null or live, and the name null or terminated.
        answer("urLoaderConfigEnableLayer", || unsafe {
            let config = Config::from_handle(handle)?;
            require!(!name.is_null(), NULL_POINTER, "pLayerName is null");
            config.settings.lock().add(&CStr::from_ptr(name).to_string_lossy())
        })
    }

    pub unsafe fn urLoaderConfigSetCodeLocationCallback(
        handle: ur_loader_config_handle_t,
        callback: ur_code_location_callback_t,
        data: *mut c_void,
    ) -> ur_result_t {
        // SAFETY: the handle is null or live, and the caller vouches for the callback.
        answer("urLoaderConfigSetCodeLocationCallback", || unsafe {
            let config = Config::from_handle(handle)?;
            let callback =
                callback.ok_or_else(|| Error::new(NULL_POINTER, "pfnCodeloc is null"))?;
            config.settings.lock().code_location = Some(CodeLocation::new(callback, data));
            Ok(())
        })
    }

    pub unsafe fn urLoaderConfigSetMockingEnabled(
        handle: ur_loader_config_handle_t,
        enable: ur_bool_t,
    ) -> ur_result_t {
        answer("urLoaderConfigSetMockingEnabled", || {
            // SAFETY: the handle is null or live.
            unsafe { Config::from_handle(handle) }?;
            if enable == 0 { Ok(()) } else { Err(Error::unsupported("upstream's mock adapter")) }
        })
    }
}
