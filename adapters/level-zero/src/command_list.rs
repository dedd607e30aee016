//! Turns commands into calls on a command list, which is a stream's or a graph's.

use std::ptr::null_mut;

use ur_core::sys::*;
use ur_core::{Address, Command, Pitched, Result, Transfer};
use ze_sys::*;

use crate::LevelZero;
use crate::api::{NO_EVENT, Owned, ze_call};
use crate::context::Context;

/// The advice that Level Zero has a counterpart for. The last two came with version 1.7.
const ADVICE: [(ur_usm_advice_flags_t, ze_memory_advice_t); 10] = [
    (UR_USM_ADVICE_FLAG_SET_READ_MOSTLY, ZE_MEMORY_ADVICE_SET_READ_MOSTLY),
    (UR_USM_ADVICE_FLAG_CLEAR_READ_MOSTLY, ZE_MEMORY_ADVICE_CLEAR_READ_MOSTLY),
    (UR_USM_ADVICE_FLAG_SET_PREFERRED_LOCATION, ZE_MEMORY_ADVICE_SET_PREFERRED_LOCATION),
    (UR_USM_ADVICE_FLAG_CLEAR_PREFERRED_LOCATION, ZE_MEMORY_ADVICE_CLEAR_PREFERRED_LOCATION),
    (UR_USM_ADVICE_FLAG_SET_NON_ATOMIC_MOSTLY, ZE_MEMORY_ADVICE_SET_NON_ATOMIC_MOSTLY),
    (UR_USM_ADVICE_FLAG_CLEAR_NON_ATOMIC_MOSTLY, ZE_MEMORY_ADVICE_CLEAR_NON_ATOMIC_MOSTLY),
    (UR_USM_ADVICE_FLAG_BIAS_CACHED, ZE_MEMORY_ADVICE_BIAS_CACHED),
    (UR_USM_ADVICE_FLAG_BIAS_UNCACHED, ZE_MEMORY_ADVICE_BIAS_UNCACHED),
    (
        UR_USM_ADVICE_FLAG_SET_PREFERRED_LOCATION_HOST,
        ZE_MEMORY_ADVICE_SET_SYSTEM_MEMORY_PREFERRED_LOCATION,
    ),
    (
        UR_USM_ADVICE_FLAG_CLEAR_PREFERRED_LOCATION_HOST,
        ZE_MEMORY_ADVICE_CLEAR_SYSTEM_MEMORY_PREFERRED_LOCATION,
    ),
];

/// Adding to a list takes `&mut self`, since two threads must never do so at once.
pub struct CommandList {
    handle: Owned<_ze_command_list_handle_t>,
    context: Context,
}

impl CommandList {
    pub fn new(handle: Owned<_ze_command_list_handle_t>, context: &Context) -> Self {
        Self { handle, context: context.clone() }
    }

    pub fn handle(&self) -> ze_command_list_handle_t {
        self.handle.get()
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Makes later commands wait for all earlier ones.
    pub fn barrier(&mut self) -> Result {
        // SAFETY: the list is live, and ours alone.
        unsafe { ze_call!(zeCommandListAppendBarrier(self.handle(), NO_EVENT, 0, null_mut())) }
    }

    /// # Safety
    /// Every address in the command must be valid for it until it has run.
    pub unsafe fn append(&mut self, command: &Command<'_, LevelZero>) -> Result {
        let list = self.handle();
        // SAFETY: the list is ours alone, and the caller vouches for the command.
        unsafe {
            match *command {
                Command::Transfer(transfer) => self.transfer(transfer),
                Command::Launch(ref launch) => launch.function.launch(list, launch),
                Command::HostTask(task) => self.context.device.driver.append_host_task(list, task),
                Command::Graph(graph) => ze_call!(ze.zeCommandListImmediateAppendCommandListsExp(
                    list,
                    1,
                    &mut graph.handle(),
                    NO_EVENT,
                    0,
                    null_mut(),
                )),
            }
        }
    }

    unsafe fn transfer(&mut self, transfer: Transfer<'_>) -> Result {
        let (list, device) = (self.handle(), self.context.device_handle());
        // SAFETY: as for `append`. The driver copies a fill's pattern before it returns.
        unsafe {
            match transfer {
                Transfer::Copy { to, from, size } => self.copy(to, from, size),
                Transfer::CopyBox { to, from, extent } => self.copy_box(to, from, extent),
                Transfer::Fill { to, pattern, size } => ze_call!(zeCommandListAppendMemoryFill(
                    list,
                    to as _,
                    pattern.as_ptr().cast(),
                    pattern.len(),
                    size,
                    NO_EVENT,
                    0,
                    null_mut(),
                )),
                // Level Zero moves shared memory to the host only when the host touches it.
                Transfer::Prefetch { to_host: true, .. } => Ok(()),
                Transfer::Prefetch { at, size, .. } => {
                    ze_call!(zeCommandListAppendMemoryPrefetch(list, at as _, size))
                }
                Transfer::Advise { at, size, advice } => {
                    let is_recent = self.context.device.driver.speaks(ZE_API_VERSION_1_7);
                    let known = if is_recent { &ADVICE[..] } else { &ADVICE[..ADVICE.len() - 2] };
                    for (_, hint) in known.iter().filter(|(flag, _)| advice & flag != 0) {
                        ze_call!(zeCommandListAppendMemAdvise(list, device, at as _, size, *hint))?;
                    }
                    Ok(())
                }
            }
        }
    }

    unsafe fn copy(&mut self, to: Address, from: Address, size: usize) -> Result {
        let (list, to, from) = (self.handle(), to as _, from as _);
        // SAFETY: as for `append`.
        unsafe {
            ze_call!(zeCommandListAppendMemoryCopy(list, to, from, size, NO_EVENT, 0, null_mut()))
        }
    }

    /// Level Zero takes a box in 32-bit numbers. A larger one is halved until its parts fit. Not
    /// even one row becomes a plain copy, since only a box of pageable memory keeps its place.
    unsafe fn copy_box(&mut self, to: Pitched, from: Pitched, extent: [usize; 3]) -> Result {
        let [width, height, depth] = extent;
        let row_pitch = |side: Pitched| if height * depth > 1 { side.row_pitch } else { width };
        let slice_pitch = |side: Pitched| if depth > 1 { side.slice_pitch } else { 0 };
        let numbers = [
            width,
            height,
            depth,
            row_pitch(to),
            slice_pitch(to),
            row_pitch(from),
            slice_pitch(from),
        ];
        if numbers.iter().any(|&number| u32::try_from(number).is_err()) {
            let axis = extent.iter().rposition(|&side| side > 1).unwrap_or(0);
            let (mut first, mut second) = (extent, extent);
            first[axis] /= 2;
            second[axis] -= first[axis];
            let beyond = |side: Pitched| {
                let pitch = [1, side.row_pitch, side.slice_pitch][axis];
                Pitched { at: side.at + first[axis] * pitch, ..side }
            };
            // SAFETY: both parts are inside the box.
            return unsafe {
                self.copy_box(to, from, first)?;
                self.copy_box(beyond(to), beyond(from), second)
            };
        }
        let [width, height, depth, to_row, to_slice, from_row, from_slice] =
            numbers.map(|number| number as u32);
        // A depth of 0 asks for a flat copy.
        let depth = if depth > 1 { depth } else { 0 };
        let region = ze_copy_region_t { width, height, depth, ..Default::default() };
        // SAFETY: as for `append`.
        unsafe {
            ze_call!(zeCommandListAppendMemoryCopyRegion(
                self.handle(),
                to.at as _,
                &region,
                to_row,
                to_slice,
                from.at as _,
                &region,
                from_row,
                from_slice,
                NO_EVENT,
                0,
                null_mut(),
            ))
        }
    }
}
