//! The driver's version and extensions.

use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use simulated_device::{Device, calls};
use ze_sys::recent::*;
use ze_sys::*;

use crate::call::*;
use crate::commands::zeCommandListAppendHostFunction;

const DRIVER: usize = 0x51AD_D000;

/// The version that the caller was told. `answer zeDriverGetApiVersion 65542` makes it 1.6.
static API: AtomicU32 = AtomicU32::new(ZE_API_VERSION_1_17.0);

/// The build number that the caller was told. `answer zeDriverGetProperties 38646` makes it 26.22's.
static BUILD: AtomicU32 = AtomicU32::new(MAPS_AT_OFFSETS);

/// Intel's driver gains these by its build, long before it reports the API version that has them.
pub const IN_ORDER_LISTS: u32 = 32149;
pub const BINDLESS_HEAPS: u32 = 33276;
pub const HOST_FUNCTIONS: u32 = 36300;
pub const CUSTOM_PITCH: u32 = 38646;
pub const MAPS_AT_OFFSETS: u32 = 39122;

const EXTENSIONS: [&CStr; 10] = [
    ZE_GLOBAL_OFFSET_EXP_NAME,
    ZE_BINDLESS_IMAGE_EXP_NAME,
    ZE_EU_COUNT_EXT_NAME,
    ZE_DEVICE_IP_VERSION_EXT_NAME,
    ZE_DEVICE_USABLEMEM_SIZE_PROPERTIES_EXT_NAME,
    ZE_EXTERNAL_MEMORY_MAPPING_EXT_NAME,
    ZE_IMMEDIATE_COMMAND_LIST_APPEND_EXP_NAME,
    ZE_MODULE_PROGRAM_EXP_NAME,
    ZE_PCI_PROPERTIES_EXT_NAME,
    ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME,
];

/// An older driver has only the global offset.
fn extensions() -> &'static [&'static CStr] {
    if API.load(Relaxed) >= ZE_API_VERSION_1_17.0 { &EXTENSIONS } else { &EXTENSIONS[..1] }
}

pub fn needs_extension(name: &CStr) -> Outcome {
    demand!(extensions().contains(&name), INVALID, "the driver does not offer {name:?}");
    Ok(())
}

pub fn needs_version(version: ze_api_version_t) -> Outcome {
    demand!(
        API.load(Relaxed) >= version.0,
        INVALID,
        "the driver is older than API version {:#x}",
        version.0
    );
    Ok(())
}

pub fn has(build: u32) -> bool {
    BUILD.load(Relaxed) >= build
}

pub fn needs_build(build: u32) -> Outcome {
    demand!(has(build), INVALID, "the driver is older than build {build}");
    Ok(())
}

pub fn check(driver: usize) -> Outcome {
    demand!(driver == DRIVER, INVALID, "{driver:#x} is not the driver");
    Ok(())
}

pub extern "C" fn zeInit(_: ze_init_flags_t) -> ze_result_t {
    call(|| Device::all().first().map(drop).ok_or(ZE_RESULT_ERROR_UNINITIALIZED))
}

pub unsafe extern "C" fn zeDriverGet(count: &mut u32, out: *mut usize) -> ze_result_t {
    // SAFETY: the caller has room for `count` entries.
    call(|| unsafe { hand_out(&[DRIVER], count, out) })
}

pub extern "C" fn zeDriverGetApiVersion(driver: usize, out: &mut ze_api_version_t) -> ze_result_t {
    call(|| {
        *out =
            calls::answer().map_or(ZE_API_VERSION_1_17, |version| ze_api_version_t(version as u32));
        API.store(out.0, Relaxed);
        check(driver)
    })
}

pub extern "C" fn zeDriverGetProperties(
    driver: usize,
    out: &mut ze_driver_properties_t,
) -> ze_result_t {
    call(|| {
        let build = calls::answer().map_or(MAPS_AT_OFFSETS, |build| build as u32);
        BUILD.store(build, Relaxed);
        check(driver).map(|()| out.driverVersion = 0x0103_0000 + build)
    })
}

pub unsafe extern "C" fn zeDriverGetExtensionFunctionAddress(
    driver: usize,
    name: *const c_char,
    out: &mut *const (),
) -> ze_result_t {
    call(|| {
        check(driver)?;
        // SAFETY: the caller passes a C string.
        let name = unsafe { CStr::from_ptr(name) };
        if name != c"zeCommandListAppendHostFunction" || !has(HOST_FUNCTIONS) {
            return Err(ZE_RESULT_ERROR_INVALID_ARGUMENT);
        }
        *out = zeCommandListAppendHostFunction as *const ();
        Ok(())
    })
}

pub extern "C" fn zeDriverGetIpcProperties(
    driver: usize,
    out: &mut ze_driver_ipc_properties_t,
) -> ze_result_t {
    call(|| check(driver).map(|()| out.flags = ZE_IPC_PROPERTY_FLAG_MEMORY))
}

pub unsafe extern "C" fn zeDriverGetExtensionProperties(
    driver: usize,
    count: &mut u32,
    out: *mut ze_driver_extension_properties_t,
) -> ze_result_t {
    call(|| {
        check(driver)?;
        let describe = |name: &&CStr| ze_driver_extension_properties_t {
            name: padded(name.to_bytes()),
            version: 1 << 16,
        };
        let extensions: Vec<_> = extensions().iter().map(describe).collect();
        // SAFETY: the caller has room for `count` entries.
        unsafe { hand_out(&extensions, count, out) }
    })
}
