//! Virtual memory management.

use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};

use cuda_sys::*;
use ur_core::{Error, Purpose, Result, VirtualMemory};
use ur_gpu::{ask, driver_call, protection};

use crate::api::{check, status};
use crate::driver::location;

const SHARED: CUmemAllocationHandleType = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;

fn physical_on(device: CUdevice) -> CUmemAllocationProp {
    let (kind, location) = (CU_MEM_ALLOCATION_TYPE_PINNED, location(Some(device)));
    CUmemAllocationProp { r#type: kind, location, ..Default::default() }
}

pub fn create_shared(device: CUdevice, size: usize) -> Result<(usize, OwnedFd)> {
    let physical = CUmemAllocationProp { requestedHandleTypes: SHARED, ..physical_on(device) };
    let handle = ask!(cuMemCreate(_, size, &physical, 0), Purpose::DeviceMemory)?;
    let mut descriptor: RawFd = -1;
    driver_call!(cuMemExportToShareableHandle((&raw mut descriptor).cast(), handle, SHARED, 0))
        .inspect_err(|_| driver_call!(cuMemRelease(handle)).unwrap_or_else(Error::report))?;
    // SAFETY: the driver has opened it for us.
    Ok((handle as usize, unsafe { OwnedFd::from_raw_fd(descriptor) }))
}

pub fn open_shared(descriptor: BorrowedFd<'_>) -> Result<usize> {
    Ok(ask!(cuMemImportFromShareableHandle(_, descriptor.as_raw_fd() as _, SHARED))? as usize)
}

pub fn carry_out(device: CUdevice, step: VirtualMemory) -> Result<usize> {
    let (physical, location) = (physical_on(device), location(Some(device)));
    let nothing = |()| 0;
    match step {
        VirtualMemory::Granularity { recommended, .. } => {
            let which = match recommended {
                true => CU_MEM_ALLOC_GRANULARITY_RECOMMENDED,
                false => CU_MEM_ALLOC_GRANULARITY_MINIMUM,
            };
            ask!(cuMemGetAllocationGranularity(_, &physical, which))
        }
        VirtualMemory::Reserve { near, size } => {
            ask!(cuMemAddressReserve(_, size, 0, near as _, 0)).map(|at| at as usize)
        }
        VirtualMemory::Unreserve { at, size } => {
            driver_call!(cuMemAddressFree(at as _, size)).map(nothing)
        }
        VirtualMemory::CreatePhysical { size } => {
            ask!(cuMemCreate(_, size, &physical, 0), Purpose::DeviceMemory).map(|it| it as usize)
        }
        VirtualMemory::ReleasePhysical { handle } => {
            driver_call!(cuMemRelease(handle as _)).map(nothing)
        }
        VirtualMemory::Map { at, size, handle, offset } => {
            driver_call!(cuMemMap(at as _, size, offset, handle as _, 0)).map(nothing)
        }
        VirtualMemory::Unmap { at, size } => driver_call!(cuMemUnmap(at as _, size)).map(nothing),
        VirtualMemory::SetAccess { at, size, access } => {
            let levels = [
                CU_MEM_ACCESS_FLAGS_PROT_NONE,
                CU_MEM_ACCESS_FLAGS_PROT_READ,
                CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
            ];
            let flags = protection(access, levels);
            driver_call!(cuMemSetAccess(at as _, size, &CUmemAccessDesc { location, flags }, 1))
                .map(nothing)
        }
    }
}
