//! Copies and fills.

use std::sync::Arc;

use cuda_sys::*;
use simulated_device::memory::{self, Kind, Rows, Transfer};

use crate::array::Array;
use crate::call::*;
use crate::stream::{Stream, Work};

const MAX_PITCH: usize = i32::MAX as usize;

/// `None` is pageable memory.
fn kind_at(address: usize) -> Option<Kind> {
    memory::find(address).map(|region| region.kind)
}

fn submit(stream: &Stream, transfer: Transfer) {
    // SAFETY: the caller of the copy or fill vouched for its host memory.
    stream.submit(Work::Device(Arc::new(move || unsafe { transfer.run() })));
}

/// Copies as the real driver does. It reads pageable memory during the call, ahead of the stream's
/// earlier work, and a copy to pageable memory or within the host has finished when it returns.
///
/// # Safety
/// Pageable ranges must be valid.
unsafe fn copy(to: Rows, from: Rows, extent: [usize; 3], stream: usize) -> Outcome {
    let stream = Stream::for_work(stream)?;
    let mut transfer = Transfer::copy(to, from, extent).ok_or(INVALID_VALUE)?;
    let is_live = !stream.is_capturing() && !extent.contains(&0);
    let blocks = match (kind_at(to.address), kind_at(from.address)) {
        (None, _) | (Some(Kind::Host), None | Some(Kind::Host)) => is_live,
        (_, None) if is_live => {
            // SAFETY: the caller vouches for the source.
            unsafe { transfer.stage() };
            false
        }
        _ => false,
    };
    submit(&stream, transfer);
    if blocks { stream.synchronize() } else { Ok(()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemcpyAsync(to: usize, from: usize, size: usize, stream: usize) -> CUresult {
    // SAFETY: the caller vouches for its host memory.
    call(|| unsafe { copy(Rows::at(to), Rows::at(from), [size, 1, 1], stream) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemcpy2DAsync_v2(request: &CUDA_MEMCPY2D, stream: usize) -> CUresult {
    call(|| {
        let CUDA_MEMCPY2D { WidthInBytes: width, Height: height, .. } = *request;
        let rows = |side, (host, device), (x, y): (usize, usize), pitch: usize| {
            let base = match side {
                CU_MEMORYTYPE_HOST => host,
                CU_MEMORYTYPE_DEVICE | CU_MEMORYTYPE_UNIFIED => device as usize,
                _ => return Err(breach!(INVALID_VALUE, "the memory type is {side:?}")),
            };
            let is_wrong = matches!(
                (side, kind_at(base)),
                (CU_MEMORYTYPE_HOST, Some(Kind::Device)) | (CU_MEMORYTYPE_DEVICE, None)
            );
            demand!(!is_wrong, INVALID_VALUE, "{base:#x} is not {side:?}");
            let fits = (x + width..=MAX_PITCH).contains(&pitch);
            demand!(fits, INVALID_VALUE, "a pitch of {pitch} for {width} bytes from {x}");
            Ok(Rows::within(base, [x, y, 0], pitch, 0))
        };
        let to = rows(
            request.dstMemoryType,
            (request.dstHost as usize, request.dstDevice),
            (request.dstXInBytes, request.dstY),
            request.dstPitch,
        )?;
        let from = rows(
            request.srcMemoryType,
            (request.srcHost as usize, request.srcDevice),
            (request.srcXInBytes, request.srcY),
            request.srcPitch,
        )?;
        // SAFETY: the caller vouches for its host memory.
        unsafe { copy(to, from, [width, height, 1], stream) }
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemcpy3DAsync_v2(it: &CUDA_MEMCPY3D, stream: usize) -> CUresult {
    call(|| {
        let extent = [it.WidthInBytes, it.Height, it.Depth];
        let rows = |side, array: CUarray, at: CUdeviceptr, origin, [pitch, height]: [usize; 2]| {
            if side == CU_MEMORYTYPE_ARRAY {
                return Array::get(array.addr())?.rows(origin, extent);
            }
            let is_known = side == CU_MEMORYTYPE_UNIFIED && kind_at(at as usize).is_some();
            demand!(is_known, NOT_SUPPORTED, "only arrays and unified memory are simulated");
            let fits = pitch >= extent[0] && height >= extent[1];
            demand!(fits, INVALID_VALUE, "{extent:?} does not fit {height} rows of {pitch}");
            Ok(Rows::within(at as usize, origin, pitch, pitch * height))
        };
        let (origin, slice) = ([it.dstXInBytes, it.dstY, it.dstZ], [it.dstPitch, it.dstHeight]);
        let to = rows(it.dstMemoryType, it.dstArray, it.dstDevice, origin, slice)?;
        let (origin, slice) = ([it.srcXInBytes, it.srcY, it.srcZ], [it.srcPitch, it.srcHeight]);
        let from = rows(it.srcMemoryType, it.srcArray, it.srcDevice, origin, slice)?;
        // SAFETY: neither side is pageable.
        unsafe { copy(to, from, extent, stream) }
    })
}

fn fill(to: Rows, pattern: &[u8], [count, height]: [usize; 2], stream: usize) -> Outcome {
    let (stream, size) = (Stream::for_work(stream)?, pattern.len());
    demand!(kind_at(to.address).is_some(), INVALID_VALUE, "no device can reach {to:x?}");
    let is_aligned = to.address.is_multiple_of(size) && to.pitch.is_multiple_of(size);
    demand!(is_aligned, INVALID_VALUE, "{to:x?} is not aligned to {size} bytes");
    let transfer = Transfer::fill(to, pattern, [count.saturating_mul(size), height, 1]);
    transfer.map(|transfer| submit(&stream, transfer)).ok_or(INVALID_VALUE)
}

#[unsafe(no_mangle)]
extern "C" fn cuMemsetD8Async(to: usize, value: u8, count: usize, stream: usize) -> CUresult {
    call(|| fill(Rows::at(to), &[value], [count, 1], stream))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemsetD16Async(to: usize, value: u16, count: usize, stream: usize) -> CUresult {
    call(|| fill(Rows::at(to), &value.to_ne_bytes(), [count, 1], stream))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemsetD32Async(to: usize, value: u32, count: usize, stream: usize) -> CUresult {
    call(|| fill(Rows::at(to), &value.to_ne_bytes(), [count, 1], stream))
}
