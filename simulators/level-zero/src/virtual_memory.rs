//! Virtual memory.

use std::sync::Arc;

use simulated_device::Handles;
use simulated_device::memory::{Access, Kind, Physical, ranges};
use ze_sys::*;

use crate::call::*;
use crate::context::Member;
use crate::device;
use crate::driver::{self, MAPS_AT_OFFSETS};

const PAGE_SIZE: usize = 64 << 10;

static PHYSICAL: Handles<Physical> = Handles::new("physical-memory");

fn check_pages(context: usize, address: usize, size: usize) -> Outcome {
    Member::of(context)?;
    let are_whole = (address | size).is_multiple_of(PAGE_SIZE);
    are_whole.then_some(()).ok_or(ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT)
}

fn protect(address: usize, size: usize, attribute: ze_memory_access_attribute_t) -> Outcome {
    let access = match attribute {
        ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE => Access::ReadWrite,
        ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY => Access::Read,
        _ => Access::None,
    };
    accepted(ranges::protect(address, size, access))
}

pub extern "C" fn zeVirtualMemQueryPageSize(
    context: usize,
    device: usize,
    _: usize,
    out: &mut usize,
) -> ze_result_t {
    call(|| Member::of(context).and(device::open(device)).map(|_| *out = PAGE_SIZE))
}

pub extern "C" fn zeVirtualMemReserve(
    context: usize,
    near: usize,
    size: usize,
    out: &mut usize,
) -> ze_result_t {
    call(|| {
        check_pages(context, near, size)?;
        *out = ranges::reserve(size, PAGE_SIZE).ok_or(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY)?;
        Ok(())
    })
}

pub extern "C" fn zeVirtualMemFree(context: usize, address: usize, size: usize) -> ze_result_t {
    release(|| Member::of(context).and(accepted(ranges::free(address, size))))
}

pub extern "C" fn zeVirtualMemMap(
    context: usize,
    address: usize,
    size: usize,
    physical: usize,
    offset: usize,
    access: ze_memory_access_attribute_t,
) -> ze_result_t {
    call(|| {
        check_pages(context, address, size)?;
        let physical = find(&PHYSICAL, physical)?;
        // An older driver maps the start of the memory, whatever the offset.
        if driver::has(MAPS_AT_OFFSETS) {
            // The table of handles and this function hold the other two.
            if Arc::strong_count(&physical) > 2 {
                return Err(ZE_RESULT_ERROR_INVALID_ARGUMENT);
            }
            // The simulated device has no such mappings.
            if offset != 0 {
                return Err(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
            }
        }
        accepted(ranges::map(address, size, physical))?;
        protect(address, size, access)
    })
}

pub extern "C" fn zeVirtualMemUnmap(context: usize, address: usize, size: usize) -> ze_result_t {
    release(|| Member::of(context).and(accepted(ranges::unmap(address, size))))
}

pub extern "C" fn zeVirtualMemSetAccessAttribute(
    context: usize,
    address: usize,
    size: usize,
    access: ze_memory_access_attribute_t,
) -> ze_result_t {
    call(|| check_pages(context, address, size).and_then(|()| protect(address, size, access)))
}

pub extern "C" fn zePhysicalMemCreate(
    context: usize,
    device: usize,
    description: &ze_physical_mem_desc_t,
    out: &mut usize,
) -> ze_result_t {
    call(|| {
        check_pages(context, 0, description.size)?;
        let physical = Physical::new(Kind::Device, device::open(device)?, description.size);
        *out = PHYSICAL.insert(physical.ok_or(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY)?);
        Ok(())
    })
}

pub extern "C" fn zePhysicalMemDestroy(context: usize, physical: usize) -> ze_result_t {
    release(|| {
        Member::of(context)?;
        let physical = PHYSICAL.remove(physical).ok_or(ZE_RESULT_ERROR_INVALID_NULL_HANDLE)?;
        demand!(Arc::strong_count(&physical) == 1, INVALID, "the memory is still mapped");
        Ok(())
    })
}
