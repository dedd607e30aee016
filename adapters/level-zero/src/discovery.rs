//! Finds the driver beneath Intel's loader, and its GPUs.

use std::ptr;

use ur_core::{DeviceProperties, Findings, Result};
use ze_sys::*;

use crate::api::{Api, LOADER, list, ze_call};
use crate::device::Device;
use crate::driver::Driver;
use crate::{doctor, properties};

/// The first version that can wait for an immediate command list.
const OLDEST_API: ze_api_version_t = ZE_API_VERSION_1_6;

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
            devices = gpus(driver)?;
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
    let drivers = match unsafe { ze_call!(zeInit(ZE_INIT_FLAG_GPU_ONLY)) } {
        // This is how the loader says that it has no driver, or a driver that it has no GPU.
        Err(error) if error.is_shutdown() => Vec::new(),
        Err(error) => return Err(error),
        // SAFETY: `list` passes room for `count` entries.
        Ok(()) => list(ptr::null_mut(), |count, out| unsafe { ze_call!(zeDriverGet(count, out)) })?,
    };
    if drivers.is_empty() {
        findings.absent("Level Zero finds no driver, or no GPU", doctor::INSTALL);
    }
    Ok(drivers)
}

fn gpus(driver: &'static Driver) -> Result<Vec<(Device, DeviceProperties)>> {
    // SAFETY: the driver is live, and `list` passes room for `count` entries.
    let handles = list(ptr::null_mut(), |count, out| unsafe {
        ze_call!(zeDeviceGet(driver.handle.0, count, out))
    })?;
    // SAFETY: the driver has just given these handles.
    let describe = |handle| unsafe { properties::describe(driver, handle) }.transpose();
    handles.into_iter().filter_map(describe).collect()
}

fn spell(version: ze_api_version_t) -> String {
    format!("{}.{}", version.0 >> 16, version.0 & 0xffff)
}
