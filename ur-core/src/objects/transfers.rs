//! Commands on memory, checked and lowered to the backend's transfers.

use smallvec::SmallVec;
use ur_sys::*;

use super::command::Work;
use super::storage::{Claim, Effect};
use super::{Buffer, BufferUse, Command, ContextDevice, Handle};
use crate::runtime::Memory;
use crate::{Address, Error, Pitched, Result, Transfer, UrAdapter, require};

const INVALID_SIZE: ur_result_t = UR_RESULT_ERROR_INVALID_SIZE;

/// Where a command reads or writes.
pub enum Place<'a, A: UrAdapter> {
    /// USM, or the user's own memory.
    At(Address),
    /// An offset into a buffer.
    Buffer(&'a Handle<Buffer<A>>, usize),
}

/// One side of a copy of a box, as the user gives it. A pitch of 0 means "packed".
pub struct Rectangle<'a, A: UrAdapter> {
    pub place: Place<'a, A>,
    pub origin: ur_rect_offset_t,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

/// Transfers that run one after another.
pub(super) struct Transfers<A: UrAdapter> {
    /// It goes first. It is apart because it owns its pattern.
    pub fill: Option<(Address, SmallVec<[u8; 16]>, usize)>,
    pub rest: Vec<Transfer<'static>>,
    /// What some of them read.
    pub staging: Option<Memory<A>>,
}

impl<A: UrAdapter> Transfers<A> {
    pub fn new() -> Box<Self> {
        Box::new(Self { fill: None, rest: Vec::new(), staging: None })
    }

    pub fn iter(&self) -> impl Iterator<Item = Transfer<'_>> {
        let fill =
            self.fill.iter().map(|&(to, ref pattern, size)| Transfer::Fill { to, pattern, size });
        let rest: &[Transfer<'_>] = &self.rest;
        fill.chain(rest.iter().copied())
    }
}

impl<A: UrAdapter> Command<'static, A> {
    pub fn copy(
        device: &ContextDevice<A>,
        to: Place<'_, A>,
        from: Place<'_, A>,
        size: usize,
    ) -> Result<Self> {
        let mut this = Self::nothing();
        let to = this.locate(device, to, 0, size, true)?;
        let from = this.locate(device, from, 0, size, false)?;
        if let Some(copy) = copy_between(to, from, size)?
            && this.is_needed(to, from, true)
        {
            this.work = Work::Transfer(copy);
        }
        Ok(this)
    }

    /// Checks a copy with no buffer, which is the commonest, and gives it unless it does nothing.
    #[inline(always)]
    pub fn check_copy(
        device: &ContextDevice<A>,
        to: Address,
        from: Address,
        size: usize,
    ) -> Result<Option<Transfer<'static>>> {
        device.context.check_use([to, from], size)?;
        copy_between(to, from, size)
    }

    pub fn copy_box(
        device: &ContextDevice<A>,
        to: Rectangle<'_, A>,
        from: Rectangle<'_, A>,
        region: ur_rect_region_t,
    ) -> Result<Self> {
        let extent = [region.width, region.height, region.depth].map(|length| length as usize);
        require!(!extent.contains(&0), INVALID_SIZE, "the region {extent:?} is empty");
        let mut this = Self::nothing();
        let to = this.locate_box(device, to, extent, true)?;
        let from = this.locate_box(device, from, extent, false)?;
        let is_packed = |side: Pitched| {
            (side.row_pitch, side.slice_pitch) == (extent[0], extent[0] * extent[1])
        };
        let is_alike = Pitched { at: from.at, ..to } == from;
        if to != from && (!is_alike || this.is_needed(to.at, from.at, is_packed(to))) {
            this.work = Work::Transfer(Transfer::CopyBox { to, from, extent });
        }
        Ok(this)
    }

    /// For a copy whose sides are laid out alike: notes where a buffer's bytes come from, and says
    /// false if they would only go back, unchanged, to where nothing can have changed either.
    ///
    /// libsycl uploads a buffer over a constant table, and reads it back for a host accessor.
    fn is_needed(&mut self, to: Address, from: Address, has_no_gaps: bool) -> bool {
        let [BufferUse { storage, bytes, effect }] = &mut self.uses[..] else { return true };
        if *effect == Effect::Reads {
            let is_unchanged = storage.changed_from(to.wrapping_sub(bytes.start), bytes).is_empty();
            return !(is_unchanged && storage.context.find(to).is_none() && is_read_only(to));
        }
        if has_no_gaps {
            *effect = Effect::CopiesFrom(from.wrapping_sub(bytes.start));
        }
        true
    }

    /// A hint about shared memory. For any other memory, or for none, there is nothing to do.
    pub fn hint(
        device: &ContextDevice<A>,
        at: Address,
        size: usize,
        hint: Transfer<'static>,
    ) -> Result<Self> {
        if size == 0 {
            return Ok(Self::nothing());
        }
        device.context.check_use([at], size)?;
        let is_heeded = device.context.take_hint(at, matches!(hint, Transfer::Advise { .. }));
        Ok(Self::of(if is_heeded { Work::Transfer(hint) } else { Work::Nothing }))
    }

    /// The address of `size` bytes that start `skip` bytes into a place.
    pub(super) fn locate(
        &mut self,
        device: &ContextDevice<A>,
        place: Place<'_, A>,
        skip: usize,
        size: usize,
        is_written: bool,
    ) -> Result<Address> {
        match place {
            Place::At(at) => {
                let start = at.saturating_add(skip);
                device.context.check_use([start], size).map(|()| start)
            }
            Place::Buffer(buffer, offset) => {
                buffer.check_range(offset.saturating_add(skip), size)?;
                self.uses.extend((size > 0).then(|| buffer.part(offset + skip, size, is_written)));
                Ok(buffer.address_at(device)? + offset + skip)
            }
        }
    }

    pub(super) fn locate_box(
        &mut self,
        device: &ContextDevice<A>,
        side: Rectangle<'_, A>,
        extent: [usize; 3],
        is_written: bool,
    ) -> Result<Pitched> {
        let [width, height, depth] = extent;
        let or_packed = |pitch, packed| if pitch == 0 { packed } else { pitch };
        let row_pitch = or_packed(side.row_pitch, width);
        require!(
            row_pitch >= width,
            INVALID_SIZE,
            "the row pitch {row_pitch} is less than the width {width}"
        );
        let slice = row_pitch.saturating_mul(height);
        let slice_pitch = or_packed(side.slice_pitch, slice);
        require!(
            slice_pitch >= slice && slice_pitch.is_multiple_of(row_pitch),
            INVALID_SIZE,
            "the slice pitch {slice_pitch} is not a whole number of at least {height} rows of {row_pitch}"
        );
        let offset_of = |x: usize, y: usize, z: usize| {
            let offset = || {
                z.checked_mul(slice_pitch)?.checked_add(y.checked_mul(row_pitch)?)?.checked_add(x)
            };
            offset().ok_or_else(|| {
                Error::new(INVALID_SIZE, "the region reaches past the end of memory")
            })
        };
        let ur_rect_offset_t { x, y, z } = side.origin;
        let skip = offset_of(x as usize, y as usize, z as usize)?;
        let at = self.locate(
            device,
            side.place,
            skip,
            offset_of(width, height - 1, depth - 1)?,
            is_written,
        )?;
        Ok(Pitched { at, row_pitch, slice_pitch })
    }

    /// Runs it on no queue, and waits. Any buffer must be new, so that nothing comes before.
    pub fn run_now(&self, device: &ContextDevice<A>) -> Result {
        let _claim = Claim::new(&self.uses, device)?;
        device.opened().run_now(|stream| self.add_to(stream)).map(drop)
    }
}

#[inline(always)]
fn copy_between(to: Address, from: Address, size: usize) -> Result<Option<Transfer<'static>>> {
    require!(
        to == from || to.abs_diff(from) >= size,
        UR_RESULT_ERROR_OVERLAPPING_REGIONS,
        "the {size} bytes at {from:#x} overlap their destination, {to:#x}"
    );
    Ok((size > 0 && to != from).then_some(Transfer::Copy { to, from, size }))
}

/// Whether the host's page at this address can be read and not written.
fn is_read_only(at: Address) -> bool {
    use libc::*;
    // These look at a word and wake nobody. The second also ORs it with 0, atomically.
    let faults = |operation: c_int, value: c_int| {
        let (word, operation) = (at & !3, operation | FUTEX_PRIVATE_FLAG);
        // SAFETY: the kernel checks the address, and the word keeps its value.
        let failed = unsafe { syscall(SYS_futex, word, operation, 0, 0usize, word, value) } < 0;
        failed && std::io::Error::last_os_error().raw_os_error() == Some(EFAULT)
    };
    !faults(FUTEX_CMP_REQUEUE, 0) && faults(FUTEX_WAKE_OP, FUTEX_OP_OR << 28)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_page_that_can_be_read_and_not_written_is_read_only() {
        static CONSTANT: [u8; 8] = [7; 8];
        let variable = Box::new([7u8; 8]);
        let places = [CONSTANT.as_ptr().addr() + 1, variable.as_ptr().addr() + 1, 4096];
        assert_eq!((places.map(is_read_only), *variable), ([true, false, false], [7; 8]));
    }
}
