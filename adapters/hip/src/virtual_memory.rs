//! Virtual memory management.

use std::collections::VecDeque;

use hip_sys::*;
use parking_lot::Mutex;
use ur_core::{Address, Error, Purpose, Result, VirtualMemory};
use ur_gpu::{ask, driver_call, protection};

use crate::api::{check, status};
use crate::seams;

/// Reservations that the user has freed, oldest first. HIP destroys its record of one only once its
/// last command has let go, and then forgets whatever is at that address by that time. So they
/// serve again, and go back to HIP only when they are long out of use, or a device closes.
static SPARES: Mutex<VecDeque<(Address, usize)>> = Mutex::new(VecDeque::new());
const MAX_SPARES: usize = 64;
const MAX_SPARE_BYTES: usize = 8 << 40;

fn reserve(near: Address, size: usize) -> Result<Address> {
    let mut spares = SPARES.lock();
    let fitting = spares.iter().position(|&(at, it)| it == size && [0, at].contains(&near));
    match fitting.and_then(|index| spares.remove(index)) {
        Some((at, _)) => Ok(at),
        None => Ok(ask!(hipMemAddressReserve(_, size, 0, near as _, 0))? as Address),
    }
}

fn unreserve(at: Address, size: usize) {
    let mut spares = SPARES.lock();
    spares.push_back((at, size));
    while spares.len() > MAX_SPARES || spares.iter().map(|it| it.1).sum::<usize>() > MAX_SPARE_BYTES
    {
        spares.pop_front().map_or(Ok(()), free).unwrap_or_else(Error::report);
    }
}

/// Gives all of the spare reservations back.
pub fn free_spares() {
    SPARES.lock().drain(..).for_each(|spare| free(spare).unwrap_or_else(Error::report));
}

fn free((at, size): (Address, usize)) -> Result {
    driver_call!(hipMemAddressFree(at as _, size))
}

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
        VirtualMemory::Reserve { near, size } => reserve(near, size),
        VirtualMemory::Unreserve { at, size } => {
            unreserve(at, size);
            Ok(0)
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
