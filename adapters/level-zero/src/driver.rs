//! A driver beneath Intel's loader.

use std::ffi::{CStr, c_void};
use std::ptr::null_mut;

use ur_core::{HostTask, Purpose, Result};
use ze_sys::recent::*;
use ze_sys::*;

use crate::api::{Api, Handle, NO_EVENT, check, list, text, ze_call};

/// Intel's driver reports this, plus its build number, as its version.
const BEFORE_ALL_BUILDS: u32 = 0x0103_0000;
/// The first build whose in-order lists Intel's own adapter trusts. It reports Level Zero 1.6.
const IN_ORDER_LISTS: u32 = 32149;
/// Before release 25.13, the driver names the extension even if no GPU has the heaps for it.
const BINDLESS_IMAGES: u32 = 33276;
/// The build of release 26.22.
const CUSTOM_PITCH: u32 = 38646;
/// The build of release 26.27.
const MAPS_AT_OFFSETS: u32 = 39122;

type AppendHostFunction = unsafe extern "C" fn(
    ze_command_list_handle_t,
    ze_host_function_callback_t,
    *mut c_void,
    *const c_void,
    ze_event_handle_t,
    u32,
    *mut ze_event_handle_t,
) -> ze_result_t;

/// The way to `zeCommandListAppendHostFunction`.
#[derive(Clone, Copy)]
enum HostFunctions {
    Loader(AppendHostFunction),
    /// Drivers hand it out by name long before they report the API version that has it.
    Driver(AppendHostFunction),
}

/// A Level Zero driver, and what it can do.
pub struct Driver {
    pub handle: Handle<_ze_driver_handle_t>,
    /// Major, minor and build number.
    pub version: String,
    pub shares_memory_between_processes: bool,
    pub api: ze_api_version_t,
    build: u32,
    extensions: Vec<String>,
    host_functions: Option<HostFunctions>,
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
        let mut driver = Self {
            handle: Handle(handle),
            version: format!("{}.{}.{}", version >> 24, (version >> 16) & 0xff, version & 0xffff),
            shares_memory_between_processes: ipc.flags & ZE_IPC_PROPERTY_FLAG_MEMORY != 0,
            api,
            extensions: extensions.iter().map(|extension| text(&extension.name)).collect(),
            build: version.saturating_sub(BEFORE_ALL_BUILDS),
            host_functions: None,
        };
        driver.host_functions = driver.find_host_functions()?;
        Ok(Box::leak(Box::new(driver)))
    }

    fn find_host_functions(&self) -> Result<Option<HostFunctions>> {
        if self.speaks(ZE_API_VERSION_1_17)
            && let Some(append) = Api::get().recent.zeCommandListAppendHostFunction
        {
            return Ok(Some(HostFunctions::Loader(append)));
        }
        let (name, mut found) = (c"zeCommandListAppendHostFunction", None::<AppendHostFunction>);
        let find = Api::get().ze.zeDriverGetExtensionFunctionAddress;
        // SAFETY: the driver is live, and writes null or the function of this name, of this type.
        match unsafe { find(self.handle.0, name.as_ptr(), (&raw mut found).cast()) } {
            ZE_RESULT_ERROR_INVALID_ARGUMENT | ZE_RESULT_ERROR_UNSUPPORTED_FEATURE => Ok(None),
            status => check(status, "zeDriverGetExtensionFunctionAddress", Purpose::General)
                .map(|()| found.map(HostFunctions::Driver)),
        }
    }

    pub fn has_host_functions(&self) -> bool {
        self.host_functions.is_some()
    }

    /// # Safety
    /// No other thread may use `list`, and the task's function must take its data.
    pub unsafe fn append_host_task(
        &self,
        list: ze_command_list_handle_t,
        task: HostTask,
    ) -> Result {
        let (append, list) = match self.host_functions {
            None => return Err(ur_core::Error::unsupported("host tasks on this driver")),
            Some(HostFunctions::Loader(append)) => (append, list),
            // This call goes around the loader, which may have wrapped the driver's handle.
            Some(HostFunctions::Driver(append)) => {
                let (kind, mut own) = (ZEL_HANDLE_COMMAND_LIST, null_mut());
                // SAFETY: the list is a live one from the loader.
                unsafe { ze_call!(zelLoaderTranslateHandle(kind, list.cast(), &mut own)) }?;
                (append, own.cast())
            }
        };
        let HostTask { function, data } = task;
        // SAFETY: the caller vouches for the list and the task.
        let status =
            unsafe { append(list, Some(function), data as _, null_mut(), NO_EVENT, 0, null_mut()) };
        check(status, "zeCommandListAppendHostFunction", Purpose::General)
    }

    pub fn keeps_lists_in_order(&self) -> bool {
        self.speaks(ZE_API_VERSION_1_7) || self.build >= IN_ORDER_LISTS
    }

    pub fn has_bindless_images(&self) -> bool {
        let ze = &Api::get().ze;
        self.has(ZE_BINDLESS_IMAGE_EXP_NAME)
            && self.build >= BINDLESS_IMAGES
            && ze.zeImageViewCreateExt.is_some()
            && ze.zeImageGetDeviceOffsetExp.is_some()
    }

    /// Older ones choose the pitch of an image in USM themselves.
    pub fn has_images_in_usm(&self) -> bool {
        self.has_bindless_images() && self.build >= CUSTOM_PITCH
    }

    /// Older ones map the start of physical memory, whatever offset they are given.
    pub fn maps_at_offsets(&self) -> bool {
        self.build >= MAPS_AT_OFFSETS
    }

    /// Whether it has this version of the API, or a later one.
    pub fn speaks(&self, version: ze_api_version_t) -> bool {
        self.api.0 >= version.0
    }

    pub fn has(&self, extension: &CStr) -> bool {
        self.extensions.iter().any(|name| name.as_bytes() == extension.to_bytes())
    }
}
