//! The commands other than launches.

use std::ffi::c_void;
use std::slice;
use std::sync::Arc;

use simulated_device::memory::{self, Rows, Transfer};
use ze_sys::*;

use crate::call::*;
use crate::device::{self, LONGEST_FILL_PATTERN};
use crate::driver::{HOST_FUNCTIONS, needs_build, needs_version};
use crate::list::{Events, List, Step, Work, append};
use crate::memory::{check_reach, check_usm};

pub fn work_of(transfer: Transfer) -> Work {
    // SAFETY: whoever adds a command vouches for the host memory in it.
    Arc::new(move || unsafe { transfer.run() })
}

fn copy(list: &List, to: Rows, from: Rows, extent: [usize; 3]) -> Outcome<Transfer> {
    check_reach(list.device, to.address).and(check_reach(list.device, from.address))?;
    accepted(Transfer::copy(to, from, extent))
}

pub unsafe extern "C" fn zeCommandListAppendBarrier(
    list: usize,
    signal: usize,
    count: u32,
    waits: *const usize,
) -> ze_result_t {
    // SAFETY: the caller passes `count` events.
    unsafe { append(list, Events(signal, count, waits), |_| Ok(Step::Barrier)) }
}

pub extern "C" fn zeCommandListAppendSignalEvent(list: usize, event: usize) -> ze_result_t {
    // SAFETY: there are no waits.
    unsafe { append(list, Events(event, 0, std::ptr::null()), |_| Ok(Step::Nothing)) }
}

pub unsafe extern "C" fn zeCommandListAppendWaitOnEvents(
    list: usize,
    count: u32,
    waits: *const usize,
) -> ze_result_t {
    // SAFETY: the caller passes `count` events.
    unsafe { append(list, Events(0, count, waits), |_| Ok(Step::Nothing)) }
}

pub unsafe extern "C" fn zeCommandListAppendWriteGlobalTimestamp(
    list: usize,
    at: usize,
    signal: usize,
    count: u32,
    waits: *const usize,
) -> ze_result_t {
    let write = |_: &List| {
        demand!(at.is_multiple_of(8), INVALID, "{at:#x} is not aligned for a timestamp");
        check_usm(at, 8)?;
        // SAFETY: the word is aligned USM; if it is freed meanwhile, the device faults.
        Ok(Step::Device(Arc::new(move || unsafe { (at as *mut u64).write(device::ticks()) })))
    };
    // SAFETY: the caller passes `count` events.
    unsafe { append(list, Events(signal, count, waits), write) }
}

pub unsafe extern "C" fn zeCommandListAppendMemoryCopy(
    list: usize,
    to: usize,
    from: usize,
    size: usize,
    signal: usize,
    count: u32,
    waits: *const usize,
) -> ze_result_t {
    let copy = |list: &List| {
        let transfer = copy(list, Rows::at(to), Rows::at(from), [size, 1, 1])?;
        Ok(match (memory::find(to), memory::find(from)) {
            (Some(_), None) => Step::FromPageable(transfer),
            (None, Some(_)) => Step::ToPageable(transfer),
            _ => Step::Device(work_of(transfer)),
        })
    };
    // SAFETY: the caller passes `count` events.
    unsafe { append(list, Events(signal, count, waits), copy) }
}

pub unsafe extern "C" fn zeCommandListAppendMemoryCopyRegion(
    list: usize,
    to: usize,
    to_region: &ze_copy_region_t,
    to_pitch: u32,
    to_slice_pitch: u32,
    from: usize,
    from_region: &ze_copy_region_t,
    from_pitch: u32,
    from_slice_pitch: u32,
    signal: usize,
    count: u32,
    waits: *const usize,
) -> ze_result_t {
    let side = |base: usize, region: &ze_copy_region_t, pitch: u32, slice_pitch: u32| {
        let origin = [region.originX, region.originY, region.originZ].map(|it| it as usize);
        let rows = Rows::within(base, origin, pitch as usize, slice_pitch as usize);
        (rows, [region.width, region.height, region.depth.max(1)].map(|it| it as usize))
    };
    let copy = |list: &List| {
        let (to, extent) = side(to, to_region, to_pitch, to_slice_pitch);
        let (from, from_extent) = side(from, from_region, from_pitch, from_slice_pitch);
        demand!(extent == from_extent, INVALID, "the regions are {extent:?} and {from_extent:?}");
        copy(list, to, from, extent).map(work_of).map(Step::Device)
    };
    // SAFETY: the caller passes `count` events.
    unsafe { append(list, Events(signal, count, waits), copy) }
}

pub unsafe extern "C" fn zeCommandListAppendMemoryFill(
    list: usize,
    to: usize,
    pattern: *const u8,
    length: usize,
    size: usize,
    signal: usize,
    count: u32,
    waits: *const usize,
) -> ze_result_t {
    let fill = |list: &List| {
        let is_short = length.is_power_of_two() && length <= LONGEST_FILL_PATTERN;
        demand!(
            is_short && to.is_multiple_of(length),
            INVALID,
            "{length} bytes cannot fill {to:#x}"
        );
        check_usm(to, size).and(check_reach(list.device, to))?;
        // SAFETY: the caller passes a pattern of this length.
        let pattern = unsafe { slice::from_raw_parts(pattern, length) };
        accepted(Transfer::fill(Rows::at(to), pattern, [size, 1, 1])).map(work_of).map(Step::Device)
    };
    // SAFETY: the caller passes `count` events.
    unsafe { append(list, Events(signal, count, waits), fill) }
}

pub extern "C" fn zeCommandListAppendMemoryPrefetch(
    list: usize,
    at: usize,
    size: usize,
) -> ze_result_t {
    let hint = |_: &List| check_usm(at, size).map(|()| Step::Hint);
    // SAFETY: there are no waits.
    unsafe { append(list, Events::NONE, hint) }
}

pub extern "C" fn zeCommandListAppendMemAdvise(
    list: usize,
    device: usize,
    at: usize,
    size: usize,
    advice: ze_memory_advice_t,
) -> ze_result_t {
    let hint = |_: &List| {
        if advice.0 > ZE_MEMORY_ADVICE_BIAS_UNCACHED.0 {
            needs_version(ZE_API_VERSION_1_7)?;
        }
        device::find(device).and(check_usm(at, size)).map(|()| Step::Hint)
    };
    // SAFETY: there are no waits.
    unsafe { append(list, Events::NONE, hint) }
}

pub unsafe extern "C" fn zeCommandListAppendHostFunction(
    list: usize,
    function: unsafe extern "C" fn(*mut c_void),
    data: usize,
    _: *const c_void,
    signal: usize,
    count: u32,
    waits: *const usize,
) -> ze_result_t {
    let task = |_: &List| {
        needs_build(HOST_FUNCTIONS)?;
        // SAFETY: the caller vouches for the function and its data.
        Ok(Step::Host(Box::new(move || unsafe { function(data as _) })))
    };
    // SAFETY: the caller passes `count` events.
    unsafe { append(list, Events(signal, count, waits), task) }
}
