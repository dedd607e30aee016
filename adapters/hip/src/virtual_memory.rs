//! Virtual memory management.

use std::collections::VecDeque;

use hip_sys::*;
use parking_lot::Mutex;
use ur_core::{Address, Purpose, Result, VirtualMemory};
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

fn unreserve(at: Address, size: usize) -> Result {
    let mut spares = SPARES.lock();
    while let Some(&(oldest, its_size)) = spares.front()
        && (spares.len() >= MAX_SPARES
            || spares.iter().map(|it| it.1).sum::<usize>() + size > MAX_SPARE_BYTES)
    {
        driver_call!(hipMemAddressFree(oldest as _, its_size))?;
        spares.pop_front();
    }
    spares.push_back((at, size));
    Ok(())
}

/// Gives all of the spare reservations back.
pub fn free_spares() -> Result {
    let free = |(at, size)| driver_call!(hipMemAddressFree(at as _, size));
    // Each is tried, whatever became of the others.
    SPARES.lock().drain(..).map(free).fold(Ok(()), Result::and)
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
        VirtualMemory::Unreserve { at, size } => unreserve(at, size).map(nothing),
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
