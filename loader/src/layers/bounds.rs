//! `UR_LAYER_BOUNDS_CHECKING`: a copy, fill or map must stay inside its buffer or allocation.

use std::ffi::c_void;
use std::ptr::null_mut;

use ur_core::{Result, require};
use ur_sys::role::Reach;
use ur_sys::*;

use super::call::{Argument, Call};
use crate::{dispatch, query};

pub fn check(call: &Call) -> Result {
    let number = |name| call.number(name);
    for argument in call.arguments() {
        match argument.role.reach {
            None => {}
            Some(Reach::Bounds { offset, size }) => {
                check_buffer(&argument, number(offset).saturating_add(number(size)))?;
            }
            Some(Reach::Rect { origin, region, row_pitch, slice_pitch }) => {
                let pitches = [row_pitch, slice_pitch].map(number);
                let end = box_end(call.triple(origin), call.triple(region), pitches);
                check_buffer(&argument, end)?;
            }
            Some(Reach::Bytes { size }) => check_pointer(call, &argument, number(size))?,
            // The spec wants room for the last row's padding too. The adapters ask for less.
            Some(Reach::Rows { pitch, height }) => {
                check_pointer(call, &argument, number(height).saturating_mul(number(pitch)))?;
            }
        }
    }
    Ok(())
}

fn check_buffer(buffer: &Argument, end: u64) -> Result {
    let Some(size) = buffer.address().and_then(buffer_size) else { return Ok(()) };
    require!(
        end <= size,
        UR_RESULT_ERROR_INVALID_SIZE,
        "the call reaches byte {end} of {}, which has {size} bytes",
        buffer.name
    );
    Ok(())
}

fn check_pointer(call: &Call, pointer: &Argument, length: u64) -> Result {
    let Some(left) = pointer.address().and_then(|it| bytes_left(call, it)) else { return Ok(()) };
    require!(
        length <= left,
        UR_RESULT_ERROR_INVALID_SIZE,
        "the call reaches {length} bytes past {}, whose allocation ends after {left}",
        pointer.name
    );
    Ok(())
}

/// A pitch of 0 means that there is no padding.
fn box_end([x, y, z]: [u64; 3], [width, height, depth]: [u64; 3], [row, slice]: [u64; 2]) -> u64 {
    let row = if row == 0 { width } else { row };
    let slice = if slice == 0 { row.saturating_mul(height) } else { slice };
    let last = |first: u64, count: u64| first.saturating_add(count.saturating_sub(1));
    let parts =
        [last(z, depth).saturating_mul(slice), last(y, height).saturating_mul(row), x, width];
    parts.into_iter().fold(0, u64::saturating_add)
}

fn buffer_size(buffer: ur_mem_handle_t) -> Option<u64> {
    // SAFETY: the buffer is live for the call, and `query` gives the room that it says.
    query::value(|size, place| unsafe {
        dispatch::urMemGetInfo(buffer, UR_MEM_INFO_SIZE, size, place, null_mut())
    })
}

/// The bytes from `pointer` to the end of its allocation, if the queue's context made one there.
fn bytes_left(call: &Call, pointer: *mut c_void) -> Option<u64> {
    let queue = call.handle::<ur_queue_handle_t_>()?;
    // SAFETY: the queue is live for the call, and `query` gives the room that it says.
    let context = query::value(|size, place| unsafe {
        dispatch::urQueueGetInfo(queue, UR_QUEUE_INFO_CONTEXT, size, place, null_mut())
    })?;
    let info = |name| {
        // SAFETY: the queue keeps its context alive, and `query` gives the room that it says.
        move |size, place| unsafe {
            dispatch::urUSMGetMemAllocInfo(context, pointer, name, size, place, null_mut())
        }
    };
    let usm_type: ur_usm_type_t = query::value(info(UR_USM_ALLOC_INFO_TYPE))?;
    if usm_type == UR_USM_TYPE_UNKNOWN {
        return None;
    }
    let start: u64 = query::value(info(UR_USM_ALLOC_INFO_BASE_PTR))?;
    let size: u64 = query::value(info(UR_USM_ALLOC_INFO_SIZE))?;
    size.checked_sub((pointer as u64).checked_sub(start)?)
}
