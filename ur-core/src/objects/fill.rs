//! Fills with any pattern, from the few that a driver can do.
//!
//! What the driver cannot fill is written once and then doubled by copies, which takes a number
//! of commands that grows with the logarithm of the size.

use ur_sys::*;

use super::command::Work;
use super::transfers::Transfers;
use super::{Buffer, Command, ContextDevice, Handle, Place};
use crate::{Address, MemoryKind, Pitched, Result, Transfer, UrAdapter, require};

const INVALID_SIZE: ur_result_t = UR_RESULT_ERROR_INVALID_SIZE;

impl<A: UrAdapter> Command<'static, A> {
    pub fn fill(
        device: &ContextDevice<A>,
        place: Place<'_, A>,
        pattern: &[u8],
        size: usize,
    ) -> Result<Self> {
        Self::fill_rows(device, place, pattern, size, [size, 1])
    }

    /// The spec is stricter about buffers than about USM.
    pub fn fill_buffer(
        device: &ContextDevice<A>,
        buffer: &Handle<Buffer<A>>,
        offset: usize,
        pattern: &[u8],
        size: usize,
    ) -> Result<Self> {
        let length = pattern.len();
        require!(
            length.is_power_of_two() && offset.is_multiple_of(length),
            INVALID_SIZE,
            "the pattern's size, {length}, is not a power of two that divides the offset, {offset}"
        );
        Self::fill(device, Place::Buffer(buffer, offset), pattern, size)
    }

    /// Fills `height` rows of `width` bytes. The pattern runs on from each row into the next.
    pub fn fill_rows(
        device: &ContextDevice<A>,
        place: Place<'_, A>,
        pattern: &[u8],
        pitch: usize,
        [width, height]: [usize; 2],
    ) -> Result<Self> {
        require!(width <= pitch, INVALID_SIZE, "the pitch {pitch} is less than the width {width}");
        let size = width.saturating_mul(height);
        require!(
            size > 0 && size.is_multiple_of(pattern.len()),
            INVALID_SIZE,
            "{size} bytes are not one or more whole patterns of {}",
            pattern.len()
        );
        let (mut command, mut transfers) = (Self::nothing(), Transfers::new());
        let to = command.locate(
            device,
            place,
            0,
            pitch.saturating_mul(height - 1).saturating_add(width),
            true,
        )?;
        let (width, height) = if pitch == width { (size, 1) } else { (width, height) };

        let pattern = shortest_period(pattern);
        let length = pattern.len();
        let distinct_rows =
            (1..=length).find(|rows| (rows * width).is_multiple_of(length)).unwrap_or(length);
        let is_native = length.is_power_of_two() && length <= device.properties.max_fill_pattern;
        if is_native && distinct_rows == 1 && to.is_multiple_of(length) {
            transfers.fill = Some((to, pattern.into(), width));
        } else {
            let twice = transfers.stage(device, &pattern.repeat(2))?;
            for row in 0..distinct_rows {
                let (to, from) = (to + row * pitch, twice + row * width % length);
                transfers.rest.push(Transfer::Copy { to, from, size: length.min(width) });
                let copy = |(done, size)| Transfer::Copy { to: to + done, from: to, size };
                transfers.rest.extend(doublings(length, width).map(copy));
            }
        }
        let from = Pitched { at: to, row_pitch: pitch, slice_pitch: pitch.saturating_mul(height) };
        transfers.rest.extend(doublings(distinct_rows, height).map(|(done, rows)| {
            Transfer::CopyBox {
                to: Pitched { at: to + done * pitch, ..from },
                from,
                extent: [width, rows, 1],
            }
        }));
        Ok(Self { work: Work::Transfers(transfers), ..command })
    }
}

impl<A: UrAdapter> Transfers<A> {
    /// Puts bytes where the device can read them after the user's have gone.
    fn stage(&mut self, device: &ContextDevice<A>, bytes: &[u8]) -> Result<Address> {
        let at = self.staging.insert(device.allocate(MemoryKind::Host, bytes.len())?).address;
        // SAFETY: this is host memory of at least that size, and no work has it yet.
        unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), at as *mut u8, bytes.len()) };
        Ok(at)
    }
}

/// Halves a pattern while its halves are equal, so that a wide zero is one byte.
fn shortest_period(mut pattern: &[u8]) -> &[u8] {
    while let (first, second) = pattern.split_at(pattern.len() / 2)
        && first == second
    {
        pattern = first;
    }
    pattern
}

/// The steps that grow `done` units to `total`: how many are done, and how many to copy next.
fn doublings(done: usize, total: usize) -> impl Iterator<Item = (usize, usize)> {
    let starts = std::iter::successors(Some(done), |done| done.checked_mul(2));
    starts.take_while(move |&done| done < total).map(move |done| (done, done.min(total - done)))
}
