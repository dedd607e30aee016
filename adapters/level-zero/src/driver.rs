//! Finds the driver beneath Intel's loader, and its GPUs.

use std::ffi::CStr;
use std::ptr;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use ur_core::{DeviceProperties, Findings, Result};
use ze_sys::*;

use crate::api::{Api, Handle, LOADER, call, list, text};
use crate::context::DriverContext;
use crate::device::Device;
use crate::doctor;

/// The first version that can wait for an immediate command list.
const OLDEST_API: ze_api_version_t = ZE_API_VERSION_1_6;

/// A Level Zero driver, and what it can do.
pub struct Driver {
    pub handle: Handle<_ze_driver_handle_t>,
    /// Major, minor and build number.
    pub version: String,
    pub shares_memory_between_processes: bool,
    /// The context that its open devices share.
    context: Mutex<Weak<DriverContext>>,
    api: ze_api_version_t,
    extensions: Vec<String>,
}

/// Lists the GPUs of the first driver that has any. Memory and events cannot pass from one driver
/// to another, so the GPUs of a second could not join the same platform.
pub fn discover(findings: &mut Findings) -> Result<Vec<(Device, DeviceProperties)>> {
    let mut devices = Vec::new();
    for handle in start(findings)? {
        // SAFETY: the loader has just given this handle.
        let driver = unsafe { Driver::describe(handle) }?;
        let name = format!("driver {} (Level Zero {})", driver.version, spell(driver.api));
        if !driver.speaks(OLDEST_API) {
            let needed = spell(OLDEST_API);
            findings.problem(format!("{name} is too old: {needed} is needed"), doctor::UPDATE);
        } else if devices.is_empty() {
            devices = driver.gpus()?;
            match devices.len() {
                0 => findings.absent(format!("{name} shows no GPU"), doctor::UNHIDE),
                count => findings.good(format!("{name} shows {count} GPU(s)")),
            }
        } else {
            let text = format!("{name} is left out: only one driver is used at a time");
            findings.absent(text, "to use this one, name its file in ZE_ENABLE_ALT_DRIVERS");
        }
    }
    Ok(devices)
}

/// Starts the loader, and lists its drivers.
fn start(findings: &mut Findings) -> Result<Vec<ze_driver_handle_t>> {
    if let Err(error) = Api::load() {
        findings.unusable("Intel's Level Zero loader", &error, doctor::INSTALL);
        return Ok(Vec::new());
    }
    findings.good(format!("{LOADER} loads"));
    // SAFETY: the call takes only flags.
    let drivers = match unsafe { call!(zeInit(ZE_INIT_FLAG_GPU_ONLY)) } {
        // This is how the loader says that it has no driver, or a driver that it has no GPU.
        Err(error) if error.is_shutdown() => Vec::new(),
        Err(error) => return Err(error),
        // SAFETY: `list` passes room for `count` entries.
        Ok(()) => list(ptr::null_mut(), |count, out| unsafe { call!(zeDriverGet(count, out)) })?,
    };
    if drivers.is_empty() {
        findings.absent("Level Zero finds no driver, or no GPU", doctor::INSTALL);
    }
    Ok(drivers)
}

fn spell(version: ze_api_version_t) -> String {
    format!("{}.{}", version.0 >> 16, version.0 & 0xffff)
}

impl Driver {
    /// # Safety
    /// `handle` must come from the loader.
    unsafe fn describe(handle: ze_driver_handle_t) -> Result<&'static Self> {
        let mut api = ze_api_version_t::default();
        let mut properties = ze_driver_properties_t::tagged();
        let mut ipc = ze_driver_ipc_properties_t::tagged();
        // SAFETY: the handle is a driver's, and each output is of the type that its query writes.
        let extensions = unsafe {
            call!(zeDriverGetApiVersion(handle, &mut api))?;
            call!(zeDriverGetProperties(handle, &mut properties))?;
            call!(zeDriverGetIpcProperties(handle, &mut ipc))?;
            list(Default::default(), |count, out| {
                call!(zeDriverGetExtensionProperties(handle, count, out))
            })?
        };
        let version = properties.driverVersion;
        Ok(Box::leak(Box::new(Self {
            handle: Handle(handle),
            version: format!("{}.{}.{}", version >> 24, (version >> 16) & 0xff, version & 0xffff),
            shares_memory_between_processes: ipc.flags & ZE_IPC_PROPERTY_FLAG_MEMORY != 0,
            context: Mutex::default(),
            api,
            extensions: extensions.iter().map(|extension| text(&extension.name)).collect(),
        })))
    }

    fn gpus(&'static self) -> Result<Vec<(Device, DeviceProperties)>> {
        // SAFETY: the driver is live, and `list` passes room for `count` entries.
        let handles = list(ptr::null_mut(), |count, out| unsafe {
            call!(zeDeviceGet(self.handle.0, count, out))
        })?;
        // SAFETY: the driver has just given these handles.
        let describe = |handle| unsafe { Device::describe(self, handle) }.transpose();
        handles.into_iter().filter_map(describe).collect()
    }

    /// Whether it has this version of the API, or a later one.
    pub fn speaks(&self, version: ze_api_version_t) -> bool {
        self.api.0 >= version.0
    }

    pub fn has(&self, extension: &CStr) -> bool {
        self.extensions.iter().any(|name| name.as_bytes() == extension.to_bytes())
    }

    /// The one context of this driver, which is made if no device has it open.
    pub fn open(&self) -> Result<Arc<DriverContext>> {
        let mut slot = self.context.lock();
        let context = slot.upgrade().map_or_else(|| DriverContext::new(self).map(Arc::new), Ok)?;
        *slot = Arc::downgrade(&context);
        Ok(context)
    }
}
