//! `UR_LAYER_BOUNDS_CHECKING`: a copy, fill or map must stay inside its buffer or allocation.

use std::ffi::c_void;
use std::ptr::null_mut;

use ur_core::{Result, require};
use ur_sys::*;

use super::call::Call;
use crate::{dispatch, query};

/// The parameters that are buffers, with the prefix of the parameters that describe each.
const BUFFERS: [(&str, &str); 5] = [
    ("hBuffer", "buffer"),
    ("hBufferSrc", "src"),
    ("hSrcMem", "src"),
    ("hBufferDst", "dst"),
    ("hDstMem", "dst"),
];

/// The parameters that may point into an allocation, with their pitches.
const POINTERS: [(&str, &str); 3] = [("pMem", "pitch"), ("pSrc", "srcPitch"), ("pDst", "dstPitch")];

pub fn check(call: &Call) -> Result {
    for (name, side) in BUFFERS {
        if let Some(buffer) = call.address(name)
            && let Some(end) = range_end(call, side).or_else(|| rectangle_end(call, side))
            && let Some(size) = buffer_size(buffer)
        {
            require!(
                end <= size,
                UR_RESULT_ERROR_INVALID_SIZE,
                "the call reaches byte {end} of {name}, which has {size} bytes"
            );
        }
    }
    for (name, pitch) in POINTERS {
        if let Some(pointer) = call.address(name)
            && let Some(length) = call.number("size").or_else(|| rows_end(call, pitch))
            && let Some(left) = bytes_left(call, pointer)
        {
            require!(
                length <= left,
                UR_RESULT_ERROR_INVALID_SIZE,
                "the call reaches {length} bytes past {name}, whose allocation ends after {left}"
            );
        }
    }
    Ok(())
}

fn range_end(call: &Call, side: &str) -> Option<u64> {
    let offset = call.number("offset").or_else(|| call.number(&format!("{side}Offset")))?;
    Some(offset.saturating_add(call.number("size")?))
}

fn rectangle_end(call: &Call, side: &str) -> Option<u64> {
    let triple = |suffix| call.triple(&format!("{side}{suffix}"));
    let pitch = |suffix| call.number(&format!("{side}{suffix}")).filter(|&pitch| pitch != 0);
    let [x, y, z] = triple("Origin").or_else(|| triple("Offset"))?;
    let [width, height, depth] = call.triple("region")?;
    let row = pitch("RowPitch").unwrap_or(width);
    let slice = pitch("SlicePitch").unwrap_or(row.saturating_mul(height));
    let last = |first: u64, count: u64| first.saturating_add(count.saturating_sub(1));
    let parts =
        [last(z, depth).saturating_mul(slice), last(y, height).saturating_mul(row), x, width];
    parts.into_iter().reduce(u64::saturating_add)
}

/// The spec wants room for the last row's padding too. The adapters ask only for what they touch.
fn rows_end(call: &Call, pitch: &str) -> Option<u64> {
    Some(call.number("height")?.saturating_mul(call.number(pitch)?))
}

fn buffer_size(buffer: ur_mem_handle_t) -> Option<u64> {
    // SAFETY: the buffer is live for the call, and `query` gives the room that it says.
    query::value(|size, place| unsafe {
        dispatch::urMemGetInfo(buffer, UR_MEM_INFO_SIZE, size, place, null_mut())
    })
}

/// The bytes from `pointer` to the end of its allocation, if the queue's context made one there.
fn bytes_left(call: &Call, pointer: *mut c_void) -> Option<u64> {
    let queue = call.address("hQueue")?;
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
