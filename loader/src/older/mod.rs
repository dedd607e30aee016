//! Serves the SYCL runtimes of oneAPI 2025.3, 2026.0 and 2026.1 over the one adapter ABI.
//!
//! Each older call becomes a call of today's, which the layers then see.

pub mod image;
pub mod launch;

use std::ffi::{c_char, c_void};
use std::sync::atomic::Ordering::Relaxed;

use ur_sys::*;

use crate::release::{RELEASE, RELEASE_2026_1};
use crate::{arguments, entry};

/// 2026.2 put a query in at 133, and the six that 2026.1 had from there on moved up.
#[inline(always)]
pub unsafe fn urDeviceGetInfo(
    device: ur_device_handle_t,
    mut name: ur_device_info_t,
    size: usize,
    value: *mut c_void,
    size_needed: *mut usize,
) -> ur_result_t {
    if (133..=138).contains(&name.0) && RELEASE.load(Relaxed) == RELEASE_2026_1 {
        name.0 += 1;
    }
    // SAFETY: the same call.
    unsafe { entry::urDeviceGetInfo(device, name, size, value, size_needed) }
}

/// It also ends the arguments that an older release has set.
pub unsafe fn urKernelRelease(kernel: ur_kernel_handle_t) -> ur_result_t {
    // SAFETY: the same call.
    unsafe { arguments::release_kernel(kernel, || entry::urKernelRelease(kernel)) }
}

// 2025.3 has these three without their flags.

pub unsafe fn build(
    program: ur_program_handle_t,
    device_count: u32,
    devices: *mut ur_device_handle_t,
    options: *const c_char,
) -> ur_result_t {
    // SAFETY: the same call.
    unsafe { entry::urProgramBuildExp(program, device_count, devices, 0, options) }
}

pub unsafe fn compile(
    program: ur_program_handle_t,
    device_count: u32,
    devices: *mut ur_device_handle_t,
    options: *const c_char,
) -> ur_result_t {
    // SAFETY: the same call.
    unsafe { entry::urProgramCompileExp(program, device_count, devices, 0, options) }
}

pub unsafe fn link(
    context: ur_context_handle_t,
    device_count: u32,
    devices: *mut ur_device_handle_t,
    count: u32,
    programs: *const ur_program_handle_t,
    options: *const c_char,
    linked: *mut ur_program_handle_t,
) -> ur_result_t {
    // SAFETY: the same call.
    unsafe {
        entry::urProgramLinkExp(context, device_count, devices, 0, count, programs, options, linked)
    }
}
