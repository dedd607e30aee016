//! Virtual memory. Access is kept for all devices together: the widest that was last asked for.

use std::collections::BTreeSet;
use std::os::fd::{IntoRawFd, RawFd};
use std::os::unix::fs::FileExt;
use std::{fs, mem, slice};

use cuda_sys::*;
use parking_lot::Mutex;
use simulated_device::memory::{Access, Export, Kind, Physical, ranges};
use simulated_device::{Device, Handles, Out};

use crate::call::*;
use crate::context;
use crate::device::device;

const GRANULARITY: usize = 2 << 20;

static PHYSICAL: Handles<Physical> = Handles::new("physical-memory");
/// The handles that were made to be exported.
static SHAREABLE: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());
const DESCRIPTOR: CUmemAllocationHandleType = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;

fn device_at(location: CUmemLocation) -> Outcome<&'static Device> {
    let kind = location.r#type;
    demand!(kind == CU_MEM_LOCATION_TYPE_DEVICE, INVALID_VALUE, "the location is {kind:?}");
    device(location.id)
}

fn device_for(properties: &CUmemAllocationProp) -> Outcome<&'static Device> {
    let kind = properties.r#type;
    demand!(kind == CU_MEM_ALLOCATION_TYPE_PINNED, INVALID_VALUE, "the type is {kind:?}");
    device_at(properties.location)
}

fn check_granular(address: usize, size: usize) -> Outcome {
    let fits = size > 0 && (address | size).is_multiple_of(GRANULARITY);
    if fits { Ok(()) } else { Err(INVALID_VALUE) }
}

#[unsafe(no_mangle)]
extern "C" fn cuMemGetAllocationGranularity(
    granularity: Out<usize>,
    properties: &CUmemAllocationProp,
    _which: u32,
) -> CUresult {
    call(|| device_for(properties).map(|_| granularity.set(GRANULARITY)))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAddressReserve(
    at: Out<usize>,
    size: usize,
    alignment: usize,
    near: usize,
    flags: u64,
) -> CUresult {
    call(|| {
        demand!(flags == 0, INVALID_VALUE, "the flags must be 0");
        demand!(alignment.count_ones() <= 1, INVALID_VALUE, "the alignment is {alignment}");
        check_granular(near, size)?;
        at.set(ranges::reserve(size, alignment.max(GRANULARITY)).ok_or(OUT_OF_MEMORY)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAddressFree(at: usize, size: usize) -> CUresult {
    release(|| ranges::free(at, size).ok_or(INVALID_VALUE))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemCreate(
    handle: Out<usize>,
    size: usize,
    properties: &CUmemAllocationProp,
    flags: u64,
) -> CUresult {
    call(|| {
        demand!(flags == 0, INVALID_VALUE, "the flags must be 0");
        check_granular(0, size)?;
        let physical = Physical::new(Kind::Device, device_for(properties)?, size);
        let made = PHYSICAL.insert(physical.ok_or(OUT_OF_MEMORY)?);
        SHAREABLE.lock().extend((properties.requestedHandleTypes == DESCRIPTOR).then_some(made));
        handle.set(made);
        Ok(())
    })
}

/// The descriptor is that of a file which holds an [`Export`].
#[unsafe(no_mangle)]
extern "C" fn cuMemExportToShareableHandle(
    descriptor: Out<RawFd>,
    handle: usize,
    kind: CUmemAllocationHandleType,
    flags: u64,
) -> CUresult {
    call(|| {
        let is_allowed = kind == DESCRIPTOR && flags == 0 && SHAREABLE.lock().contains(&handle);
        demand!(is_allowed, INVALID_VALUE, "the memory was not made to be shared as {kind:?}");
        let export = PHYSICAL.get(handle).ok_or(INVALID_VALUE)?.export();
        // SAFETY: it is plain data with no padding.
        let bytes = unsafe { mem::transmute::<Export, [u8; 32]>(export) };
        let file = tempfile::tempfile().and_then(|it| it.write_all_at(&bytes, 0).map(|()| it));
        descriptor.set(file.or(Err(OUT_OF_MEMORY))?.into_raw_fd());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemImportFromShareableHandle(
    handle: Out<usize>,
    descriptor: usize,
    kind: CUmemAllocationHandleType,
) -> CUresult {
    call(|| {
        demand!(kind == DESCRIPTOR, NOT_SUPPORTED, "{kind:?} is not simulated");
        let bytes = fs::read(format!("/proc/self/fd/{descriptor}")).or(Err(INVALID_VALUE))?;
        let bytes = <[u8; 32]>::try_from(bytes).or(Err(INVALID_VALUE))?;
        // SAFETY: any bits are a valid one.
        let export = unsafe { mem::transmute::<[u8; 32], Export>(bytes) };
        handle.set(PHYSICAL.insert(export.open(context::current()?).ok_or(INVALID_VALUE)?));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemRelease(handle: usize) -> CUresult {
    release(|| PHYSICAL.remove(handle).map(drop).ok_or(INVALID_VALUE))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemMap(at: usize, size: usize, offset: usize, of: usize, flags: u64) -> CUresult {
    call(|| {
        demand!(flags == 0, INVALID_VALUE, "the flags must be 0");
        check_granular(at, size)?;
        let physical = PHYSICAL.get(of).ok_or(INVALID_VALUE)?;
        if offset != 0 {
            return Err(NOT_SUPPORTED);
        }
        ranges::map(at, size, physical).ok_or(INVALID_VALUE)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemUnmap(at: usize, size: usize) -> CUresult {
    release(|| ranges::unmap(at, size).ok_or(INVALID_VALUE))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemSetAccess(
    at: usize,
    size: usize,
    grants: *const CUmemAccessDesc,
    count: usize,
) -> CUresult {
    call(|| {
        demand!(count > 0, INVALID_VALUE, "no access is described");
        let mut widest = 0;
        // SAFETY: the caller passes `count` descriptions.
        for grant in unsafe { slice::from_raw_parts(grants, count) } {
            device_at(grant.location)?;
            widest |= grant.flags.0;
        }
        let access = match CUmemAccess_flags(widest) {
            CU_MEM_ACCESS_FLAGS_PROT_NONE => Access::None,
            CU_MEM_ACCESS_FLAGS_PROT_READ => Access::Read,
            CU_MEM_ACCESS_FLAGS_PROT_READWRITE => Access::ReadWrite,
            other => return Err(breach!(INVALID_VALUE, "the access is {other:?}")),
        };
        ranges::protect(at, size, access).ok_or(INVALID_VALUE)
    })
}
