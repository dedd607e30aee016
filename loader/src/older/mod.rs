//! Serves the SYCL runtimes of oneAPI 2025.3, 2026.0 and 2026.1 over the one adapter ABI.
//!
//! Each older call becomes a call of today's, which the layers then see.

pub mod arguments;
pub mod launch;

use std::ffi::{c_char, c_void};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use c_api::Library;
use ur_core::{Error, Result};
use ur_sys::*;

use crate::{entry, last_result};

pub const RELEASE_2025_3: u8 = 1;
/// 2026.0 too, which 2026.1 only adds to.
const RELEASE_2026_1: u8 = 2;
const RELEASE_2026_2: u8 = 3;

/// The ABI that this process speaks. Every release calls its own 0.12, so it has to be found out.
pub static RELEASE: AtomicU8 = AtomicU8::new(RELEASE_2026_2);

/// Takes the release from `URUS_ABI`, or else from the libsycl that links this loader.
pub fn find_release() -> Result {
    let release = match c_api::env::text("URUS_ABI").as_deref() {
        Some("2025.3") => RELEASE_2025_3,
        Some("2026.0" | "2026.1") => RELEASE_2026_1,
        Some("2026.2") => RELEASE_2026_2,
        Some(other) => {
            let mistake = format!("URUS_ABI={other} is not 2025.3, 2026.0, 2026.1 or 2026.2");
            return Err(Error::new(UR_RESULT_ERROR_UNSUPPORTED_VERSION, mistake));
        }
        None if ["libsycl.so.8", "libsycl-preview.so.8"].into_iter().any(links_us) => {
            RELEASE_2025_3
        }
        None if ["libsycl.so.9", "libsycl-preview.so.9"].into_iter().any(links_us) => {
            RELEASE_2026_1
        }
        None => RELEASE_2026_2,
    };
    RELEASE.store(release, Relaxed);
    Ok(())
}

/// Whether the library is loaded and depends on us. The libsycl of 2026.2 does not.
fn links_us(library: &str) -> bool {
    Library::loaded(library).is_some_and(|library| library.has("urusListAdapters"))
}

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

// 2025.3 has these three without their flags.

pub unsafe extern "C" fn build(
    program: ur_program_handle_t,
    device_count: u32,
    devices: *mut ur_device_handle_t,
    options: *const c_char,
) -> ur_result_t {
    // SAFETY: the same call.
    unsafe { entry::urProgramBuildExp(program, device_count, devices, 0, options) }
}

pub unsafe extern "C" fn compile(
    program: ur_program_handle_t,
    device_count: u32,
    devices: *mut ur_device_handle_t,
    options: *const c_char,
) -> ur_result_t {
    // SAFETY: the same call.
    unsafe { entry::urProgramCompileExp(program, device_count, devices, 0, options) }
}

pub unsafe extern "C" fn link(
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

/// 2025.3 does not say which side of the copy is an image, and today's call has to.
pub extern "C" fn copy_image() -> ur_result_t {
    let unsupported = Error::unsupported("copying bindless images with oneAPI 2025.3");
    last_result::fail("urBindlessImagesImageCopyExp", unsupported)
}
