//! Memory from the C library and from Linux.

use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::os::fd::{BorrowedFd, FromRawFd, IntoRawFd, OwnedFd, RawFd};

use libc::{
    MAP_ANONYMOUS, MAP_FIXED, MAP_NORESERVE, MAP_PRIVATE, MAP_SHARED, PROT_NONE, PROT_READ,
    PROT_WRITE,
};
use ur_core::sys::*;
use ur_core::{ALLOCATION_ALIGNMENT, Address, Error, Result, VirtualMemory};

const HUGE_PAGE: usize = 2 << 20;
/// Addresses that are taken and hold nothing.
const RESERVED: i32 = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

pub fn allocate(size: usize) -> Result<Address> {
    let is_large = size >= 2 * HUGE_PAGE;
    let mut at = std::ptr::null_mut();
    // SAFETY: `at` is writable, and the alignment is a power of two.
    let code = unsafe {
        libc::posix_memalign(&mut at, if is_large { HUGE_PAGE } else { ALLOCATION_ALIGNMENT }, size)
    };
    if code != 0 {
        return Err(failure("posix_memalign", io::Error::from_raw_os_error(code)));
    }
    if is_large {
        // SAFETY: this is our own range, and the advice does not change its contents.
        unsafe { libc::madvise(at, size, libc::MADV_HUGEPAGE) };
    }
    Ok(at as Address)
}

/// # Safety
/// `at` must come from [`allocate`], and be used no more.
pub unsafe fn free(at: Address) {
    // SAFETY: our caller's promise.
    unsafe { libc::free(at as *mut c_void) };
}

/// Physical memory is an anonymous file, and its handle is a descriptor.
pub fn create_physical(size: usize) -> Result<OwnedFd> {
    // SAFETY: the name is a C string.
    let file = unsafe { libc::memfd_create(c"urus".as_ptr(), libc::MFD_CLOEXEC) };
    check("memfd_create", file as isize)?;
    // SAFETY: the descriptor is new, so nothing else owns it.
    let file = unsafe { File::from_raw_fd(file) };
    file.set_len(size as u64).map_err(|error| failure("ftruncate", error))?;
    Ok(file.into())
}

/// Another handle for the same physical memory.
pub fn open_physical(file: BorrowedFd<'_>) -> Result<usize> {
    let copy = file.try_clone_to_owned().map_err(|error| failure("dup", error))?;
    Ok(copy.into_raw_fd() as usize)
}

/// # Safety
/// Ranges and handles must come from earlier steps, and nothing may use what is taken away.
pub unsafe fn virtual_step(step: VirtualMemory) -> Result<usize> {
    // SAFETY: each call touches only a new range or file, or one that our caller vouches for.
    unsafe {
        let map = |at, size, flags, file, offset| {
            check(
                "mmap",
                libc::mmap(at as *mut c_void, size, PROT_NONE, flags, file, offset) as isize,
            )
        };
        match step {
            VirtualMemory::Granularity { .. } => {
                check("sysconf", libc::sysconf(libc::_SC_PAGESIZE) as isize)
            }
            VirtualMemory::Reserve { near, size } => map(near, size, RESERVED, -1, 0),
            VirtualMemory::Unreserve { at, size } => {
                check("munmap", libc::munmap(at as *mut c_void, size) as isize)
            }
            VirtualMemory::CreatePhysical { size } => {
                Ok(create_physical(size)?.into_raw_fd() as usize)
            }
            VirtualMemory::ReleasePhysical { handle } => {
                check("close", libc::close(handle as RawFd) as isize)
            }
            VirtualMemory::Map { at, size, handle, offset } => {
                map(at, size, MAP_SHARED | MAP_FIXED, handle as RawFd, offset as libc::off_t)
                    .map(|_| 0)
            }
            VirtualMemory::Unmap { at, size } => {
                map(at, size, RESERVED | MAP_FIXED, -1, 0).map(|_| 0)
            }
            VirtualMemory::SetAccess { at, size, access } => check(
                "mprotect",
                libc::mprotect(at as *mut c_void, size, protection(access)) as isize,
            ),
        }
    }
}

fn protection(access: ur_virtual_mem_access_flags_t) -> i32 {
    match access {
        _ if access & UR_VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE != 0 => PROT_READ | PROT_WRITE,
        _ if access & UR_VIRTUAL_MEM_ACCESS_FLAG_READ_ONLY != 0 => PROT_READ,
        _ => PROT_NONE,
    }
}

#[track_caller]
fn check(function: &str, returned: isize) -> Result<usize> {
    if returned == -1 {
        Err(failure(function, io::Error::last_os_error()))
    } else {
        Ok(returned as usize)
    }
}

#[track_caller]
fn failure(function: &str, error: io::Error) -> Error {
    let result = match error.kind() {
        io::ErrorKind::OutOfMemory => UR_RESULT_ERROR_OUT_OF_HOST_MEMORY,
        _ => UR_RESULT_ERROR_OUT_OF_RESOURCES,
    };
    Error::new(result, format_args!("{function} failed: {error}"))
}
