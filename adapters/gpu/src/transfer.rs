//! Copies, fills and hints.

use ur_core::sys::*;
use ur_core::{Address, OrderedCopies, Pitched, Result, Transfer};

use crate::staging::Direction;
use crate::stream::Stream;
use crate::{Advice, Driver, Pattern, Place};

/// The longest row pitch that both vendors' two-dimensional copies take.
const MAX_PITCH: usize = i32::MAX as usize;

/// Each flag that drivers know, with what it says and whether it is about the host.
const ADVICE: [(ur_usm_advice_flags_t, Advice, bool); 14] = {
    use Advice::*;
    [
        (UR_USM_ADVICE_FLAG_DEFAULT, ReadMostly(false), false),
        (UR_USM_ADVICE_FLAG_DEFAULT, PreferredLocation(false), false),
        (UR_USM_ADVICE_FLAG_DEFAULT, AccessedBy(false), false),
        (UR_USM_ADVICE_FLAG_DEFAULT, AccessedBy(false), true),
        (UR_USM_ADVICE_FLAG_SET_READ_MOSTLY, ReadMostly(true), false),
        (UR_USM_ADVICE_FLAG_CLEAR_READ_MOSTLY, ReadMostly(false), false),
        (UR_USM_ADVICE_FLAG_SET_PREFERRED_LOCATION, PreferredLocation(true), false),
        (UR_USM_ADVICE_FLAG_CLEAR_PREFERRED_LOCATION, PreferredLocation(false), false),
        (UR_USM_ADVICE_FLAG_SET_PREFERRED_LOCATION_HOST, PreferredLocation(true), true),
        (UR_USM_ADVICE_FLAG_CLEAR_PREFERRED_LOCATION_HOST, PreferredLocation(false), true),
        (UR_USM_ADVICE_FLAG_SET_ACCESSED_BY_DEVICE, AccessedBy(true), false),
        (UR_USM_ADVICE_FLAG_CLEAR_ACCESSED_BY_DEVICE, AccessedBy(false), false),
        (UR_USM_ADVICE_FLAG_SET_ACCESSED_BY_HOST, AccessedBy(true), true),
        (UR_USM_ADVICE_FLAG_CLEAR_ACCESSED_BY_HOST, AccessedBy(false), true),
    ]
};

/// Adds a transfer to a stream whose context is current.
///
/// # Safety
/// Its addresses must be valid until it has run.
pub unsafe fn submit<D: Driver>(stream: &Stream<D>, transfer: Transfer<'_>) -> Result {
    let (native, device) = (stream.native.handle, stream.context.device);
    let side = |is_host: bool| (!is_host).then_some(device.id);
    let takes_hints =
        |at| Result::Ok(device.facts.concurrent_shared_access && D::locate(at)? == Place::Shared);
    // SAFETY: every call gets the transfer's own ranges.
    unsafe {
        match transfer {
            Transfer::Copy { to, from, size } => copy(stream, to, from, size),
            Transfer::CopyBox { to, from, extent } => copy_box(stream, to, from, extent),
            Transfer::Fill { to, pattern, size } => {
                let value = match *pattern {
                    [a] => Pattern::U8(a),
                    [a, b] => Pattern::U16(u16::from_ne_bytes([a, b])),
                    [a, b, c, d] => Pattern::U32(u32::from_ne_bytes([a, b, c, d])),
                    _ => unreachable!("the core builds wider fills from copies"),
                };
                D::fill(native, to, value, size)
            }
            Transfer::Prefetch { at, size, to_host } if takes_hints(at)? => {
                D::prefetch(native, at, size, side(to_host))
            }
            Transfer::Advise { at, size, advice } if takes_hints(at)? => ADVICE
                .iter()
                .filter(|(flag, ..)| advice & flag != 0)
                .try_for_each(|&(_, advice, is_host)| D::advise(at, size, advice, side(is_host))),
            Transfer::Prefetch { .. } | Transfer::Advise { .. } => Ok(()),
        }
    }
}

/// Whether the device makes this copy on its own, with no part for the CPU.
pub fn is_asynchronous<D: Driver>(to: Address, from: Address) -> Result<bool> {
    let places = [D::locate(to)?, D::locate(from)?];
    Ok(!places.contains(&Place::Pageable) && places != [Place::Pinned; 2])
}

/// Asks where the memory is only if that can matter, so that a small copy is one driver call.
///
/// # Safety
/// As for [`submit`].
pub unsafe fn copy<D: Driver>(
    stream: &Stream<D>,
    to: Address,
    from: Address,
    size: usize,
) -> Result {
    let (native, staging) = (stream.native.handle, &stream.context.staging);
    // SAFETY: each way copies the caller's ranges.
    unsafe {
        if stream.behind.is_waiting() && !is_asynchronous::<D>(to, from)? {
            return stream.copy_in_order(to, from, size);
        }
        if staging.pays_for(size) {
            let direction = match (D::locate(to)?, D::locate(from)?) {
                (Place::Device, Place::Pageable) => Some(Direction::ToDevice),
                (Place::Pageable, Place::Device) => Some(Direction::ToHost),
                _ => None,
            };
            if let Some(direction) = direction {
                return staging.copy(native, direction, to, from, size);
            }
        }
        D::copy(native, to, from, size)
    }
}

/// # Safety
/// As for [`submit`].
unsafe fn copy_box<D: Driver>(
    stream: &Stream<D>,
    to: Pitched,
    from: Pitched,
    [width, rows, slices]: [usize; 3],
) -> Result {
    // Slices with no gap between them are just more rows.
    let is_gapless = |side: Pitched| side.slice_pitch == side.row_pitch * rows;
    let (rows, slices) =
        if is_gapless(to) && is_gapless(from) { (rows * slices, 1) } else { (rows, slices) };
    let is_one_run = rows == 1 || (to.row_pitch == width && from.row_pitch == width);
    let needs_single_rows = to.row_pitch.max(from.row_pitch) > MAX_PITCH
        || (stream.behind.is_waiting() && !is_asynchronous::<D>(to.at, from.at)?);

    for slice in 0..slices {
        let [to, from] =
            [to, from].map(|side| Pitched { at: side.at + slice * side.slice_pitch, ..side });
        // SAFETY: these are the rows of one slice of the caller's boxes.
        unsafe {
            if is_one_run {
                copy(stream, to.at, from.at, width * rows)?;
            } else if needs_single_rows {
                for row in 0..rows {
                    let [to, from] = [to, from].map(|side| side.at + row * side.row_pitch);
                    copy(stream, to, from, width)?;
                }
            } else {
                D::copy_rows(stream.native.handle, to, from, width, rows)?;
            }
        }
    }
    Ok(())
}
