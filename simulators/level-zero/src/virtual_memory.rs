//! Virtual memory. As in Intel's driver, a reservation has one access for all of its mappings.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use simulated_device::Handles;
use simulated_device::audit::Live;
use simulated_device::memory::{self, Access, Kind, Origin, Physical, Region, Reservation};
use ze_sys::*;

use crate::call::*;
use crate::context::Member;
use crate::device;
use crate::driver::{self, MAPS_AT_OFFSETS};

const SMALL_PAGE: usize = 64 << 10;
const LARGE_PAGE: usize = 2 << 20;

static PHYSICAL: Handles<Physical> = Handles::new("physical-memory");
static RANGES: Mutex<BTreeMap<usize, Range>> = Mutex::new(BTreeMap::new());

struct Range {
    addresses: Reservation,
    /// The last that any mapping was given.
    access: ze_memory_access_attribute_t,
    /// The size and memory of each mapping, by its address.
    mappings: BTreeMap<usize, (usize, Arc<Physical>)>,
    _live: Live,
}

/// The page grows with the size.
fn page_for(size: usize) -> usize {
    if size < LARGE_PAGE { SMALL_PAGE } else { LARGE_PAGE }
}

fn check_pages(context: usize, address: usize, size: usize) -> Outcome {
    Member::of(context)?;
    let page = page_for(size);
    size.is_multiple_of(page).then_some(()).ok_or(ZE_RESULT_ERROR_UNSUPPORTED_SIZE)?;
    address.is_multiple_of(page).then_some(()).ok_or(ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT)
}

fn within(address: usize, size: usize, act: impl FnOnce(&mut Range) -> Outcome) -> Outcome {
    let mut ranges = RANGES.lock();
    let range = ranges.values_mut().find(|range| range.addresses.holds(address, size));
    act(range.ok_or_else(|| breach!(INVALID, "{size} bytes at {address:#x} are not reserved"))?)
}

impl Range {
    /// Backs a mapping with its memory from `offset`, with the reservation's access.
    fn back(&self, address: usize, offset: usize) {
        let access = match self.access {
            ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE => Access::ReadWrite,
            ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY => Access::Read,
            _ => Access::None,
        };
        let (size, physical) = &self.mappings[&address];
        self.addresses.map(address, *size, (physical, offset), access);
    }

    fn check_mapping(&self, address: usize, size: usize) -> Outcome {
        let is_one = self.mappings.get(&address).is_some_and(|it| it.0 == size);
        demand!(is_one, INVALID, "{size} bytes at {address:#x} are not one whole mapping");
        Ok(())
    }
}

pub extern "C" fn zeVirtualMemQueryPageSize(
    context: usize,
    device: usize,
    size: usize,
    out: &mut usize,
) -> ze_result_t {
    call(|| Member::of(context).and(device::open(device)).map(|_| *out = page_for(size)))
}

pub extern "C" fn zeVirtualMemReserve(
    context: usize,
    near: usize,
    size: usize,
    out: &mut usize,
) -> ze_result_t {
    call(|| {
        check_pages(context, near, size)?;
        let addresses =
            Reservation::new(size, LARGE_PAGE).ok_or(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY)?;
        *out = addresses.address();
        let (access, _live) = (ZE_MEMORY_ACCESS_ATTRIBUTE_NONE, Live::new("reservation"));
        RANGES.lock().insert(*out, Range { addresses, access, mappings: BTreeMap::new(), _live });
        Ok(())
    })
}

pub extern "C" fn zeVirtualMemFree(context: usize, address: usize, size: usize) -> ze_result_t {
    release(|| {
        Member::of(context)?;
        let range = RANGES.lock().remove(&address);
        demand!(
            range.is_some_and(|it| it.addresses.size() == size && it.mappings.is_empty()),
            INVALID,
            "{size} bytes at {address:#x} are not a reservation, or are still mapped"
        );
        Ok(())
    })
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
        let offset = if driver::has(MAPS_AT_OFFSETS) { offset } else { 0 };
        if !offset.is_multiple_of(page_for(offset)) {
            return Err(ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT);
        }
        // A newer one refuses a second mapping. The table and this function hold the first two.
        if driver::has(MAPS_AT_OFFSETS) && Arc::strong_count(&physical) > 2 {
            return Err(ZE_RESULT_ERROR_INVALID_ARGUMENT);
        }
        within(address, size, |range| {
            let (kind, origin, device) = (Kind::Device, Origin::Mapped, physical.device());
            demand!(
                offset + size <= physical.size()
                    && memory::adopt(Region { address, size, kind, origin, device }),
                INVALID,
                "{size} bytes at {address:#x} are already mapped, or reach past the memory"
            );
            range.access = access;
            range.mappings.insert(address, (size, physical));
            range.back(address, offset);
            Ok(())
        })
    })
}

pub extern "C" fn zeVirtualMemUnmap(context: usize, address: usize, size: usize) -> ze_result_t {
    let unmap = |range: &mut Range| {
        range.check_mapping(address, size)?;
        range.mappings.remove(&address);
        range.addresses.unmap(address, size);
        accepted(memory::release(address, Origin::Mapped)).map(drop)
    };
    release(|| Member::of(context).and_then(|_| within(address, size, unmap)))
}

/// If the reservation has this access already, Intel's driver does nothing. If not, it maps the
/// memory again, from its start.
pub extern "C" fn zeVirtualMemSetAccessAttribute(
    context: usize,
    address: usize,
    size: usize,
    access: ze_memory_access_attribute_t,
) -> ze_result_t {
    let set = |range: &mut Range| {
        range.check_mapping(address, size)?;
        if range.access != access {
            range.access = access;
            range.back(address, 0);
        }
        Ok(())
    };
    call(|| Member::of(context).and_then(|_| within(address, size, set)))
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
