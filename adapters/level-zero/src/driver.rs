//! A driver beneath Intel's loader.

use std::ffi::CStr;

use ur_core::Result;
use ze_sys::*;

use crate::api::{Handle, list, text, ze_call};

/// A Level Zero driver, and what it can do.
pub struct Driver {
    pub handle: Handle<_ze_driver_handle_t>,
    /// Major, minor and build number.
    pub version: String,
    pub shares_memory_between_processes: bool,
    pub api: ze_api_version_t,
    extensions: Vec<String>,
}

impl Driver {
    /// # Safety
    /// `handle` must come from the loader.
    pub unsafe fn describe(handle: ze_driver_handle_t) -> Result<&'static Self> {
        let mut api = ze_api_version_t::default();
        let mut properties = ze_driver_properties_t::tagged();
        let mut ipc = ze_driver_ipc_properties_t::tagged();
        // SAFETY: the handle is a driver's, and each output is of the type that its query writes.
        let extensions = unsafe {
            ze_call!(zeDriverGetApiVersion(handle, &mut api))?;
            ze_call!(zeDriverGetProperties(handle, &mut properties))?;
            ze_call!(zeDriverGetIpcProperties(handle, &mut ipc))?;
            list(Default::default(), |count, out| {
                ze_call!(zeDriverGetExtensionProperties(handle, count, out))
            })?
        };
        let version = properties.driverVersion;
        Ok(Box::leak(Box::new(Self {
            handle: Handle(handle),
            version: format!("{}.{}.{}", version >> 24, (version >> 16) & 0xff, version & 0xffff),
            shares_memory_between_processes: ipc.flags & ZE_IPC_PROPERTY_FLAG_MEMORY != 0,
            api,
            extensions: extensions.iter().map(|extension| text(&extension.name)).collect(),
        })))
    }

    /// Whether it has this version of the API, or a later one.
    pub fn speaks(&self, version: ze_api_version_t) -> bool {
        self.api.0 >= version.0
    }

    pub fn has(&self, extension: &CStr) -> bool {
        self.extensions.iter().any(|name| name.as_bytes() == extension.to_bytes())
    }
}
