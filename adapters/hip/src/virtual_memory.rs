//! Virtual memory management.

use hip_sys::*;
use ur_core::{Purpose, Result, VirtualMemory};
use ur_gpu::{ask, driver_call, protection};

use crate::api::{check, status};
use crate::seams;

pub fn carry_out(id: i32, step: VirtualMemory) -> Result<usize> {
    let location = hipMemLocation { r#type: hipMemLocationTypeDevice, id };
    let physical =
        hipMemAllocationProp { r#type: hipMemAllocationTypePinned, location, ..Default::default() };
    let nothing = |()| 0;
    match step {
        VirtualMemory::Granularity { recommended, .. } => {
            let which = match recommended {
                true => hipMemAllocationGranularityRecommended,
                false => hipMemAllocationGranularityMinimum,
            };
            ask!(hipMemGetAllocationGranularity(_, &physical, which))
        }
        VirtualMemory::Reserve { near, size } => {
            Ok(ask!(hipMemAddressReserve(_, size, 0, near as _, 0))? as usize)
        }
        VirtualMemory::Unreserve { at, size } => {
            driver_call!(hipMemAddressFree(at as _, size)).map(nothing)
        }
        VirtualMemory::CreatePhysical { size } => {
            Ok(ask!(hipMemCreate(_, size, &physical, 0), Purpose::DeviceMemory)? as usize)
        }
        VirtualMemory::ReleasePhysical { handle } => {
            driver_call!(hipMemRelease(handle as _)).map(nothing)
        }
        VirtualMemory::Map { at, size, handle, offset } => {
            driver_call!(hipMemMap(at as _, size, offset, handle as _, 0))
                .map(|()| seams::add(at))
                .map(nothing)
        }
        VirtualMemory::Unmap { at, size } => {
            driver_call!(hipMemUnmap(at as _, size)).map(|()| seams::remove(at)).map(nothing)
        }
        VirtualMemory::SetAccess { at, size, access } => {
            let levels = [
                hipMemAccessFlagsProtNone,
                hipMemAccessFlagsProtRead,
                hipMemAccessFlagsProtReadWrite,
            ];
            let access = hipMemAccessDesc { location, flags: protection(access, levels) };
            driver_call!(hipMemSetAccess(at as _, size, &access, 1)).map(nothing)
        }
    }
}
