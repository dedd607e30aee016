//! A memory command, checked and lowered to the backend's transfers. A queue runs it at once, and
//! a command buffer keeps it.

use smallvec::SmallVec;
use ur_sys::*;

use super::{Buffer, ContextDevice, Event, Handle, Order, Queue, Shared};
use crate::runtime::{Memory, StreamGuard};
use crate::{Address, Error, MemoryKind, Pitched, Result, Transfer, UrAdapter, require};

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
pub struct Transfers<A: UrAdapter> {
    /// It goes first. It is apart because it owns its pattern.
    pub(super) fill: Option<(Address, SmallVec<[u8; 16]>, usize)>,
    pub(super) rest: SmallVec<[Transfer<'static>; 1]>,
    pub(super) staging: Option<Memory<A>>,
    pub buffers: SmallVec<[Shared<Buffer<A>>; 2]>,
}

impl<A: UrAdapter> Transfers<A> {
    pub fn none() -> Self {
        Self { fill: None, rest: SmallVec::new(), staging: None, buffers: SmallVec::new() }
    }

    pub fn copy(
        device: &ContextDevice<A>,
        to: Place<'_, A>,
        from: Place<'_, A>,
        size: usize,
    ) -> Result<Self> {
        let mut this = Self::none();
        let (to, from) = (this.locate(device, to, 0, size)?, this.locate(device, from, 0, size)?);
        this.rest.extend(copy_between(to, from, size)?);
        Ok(this)
    }

    pub fn copy_box(
        device: &ContextDevice<A>,
        to: Rectangle<'_, A>,
        from: Rectangle<'_, A>,
        region: ur_rect_region_t,
    ) -> Result<Self> {
        let extent = [region.width, region.height, region.depth].map(|length| length as usize);
        require!(!extent.contains(&0), INVALID_SIZE, "the region {extent:?} is empty");
        let mut this = Self::none();
        let (to, from) =
            (this.locate_box(device, to, extent)?, this.locate_box(device, from, extent)?);
        this.rest.push(Transfer::CopyBox { to, from, extent });
        Ok(this)
    }

    /// A hint about shared memory. For any other memory there is nothing to do.
    pub fn hint(
        device: &ContextDevice<A>,
        at: Address,
        size: usize,
        hint: Transfer<'static>,
    ) -> Result<Self> {
        require!(size > 0, INVALID_SIZE, "the size is 0");
        let mut this = Self::none();
        device.context.check_room([at], size)?;
        let is_shared = device.context.find(at).is_some_and(|it| it.kind == MemoryKind::Shared);
        this.rest.extend(is_shared.then_some(hint));
        Ok(this)
    }

    /// The address of `size` bytes that start `skip` bytes into a place.
    pub(super) fn locate(
        &mut self,
        device: &ContextDevice<A>,
        place: Place<'_, A>,
        skip: usize,
        size: usize,
    ) -> Result<Address> {
        match place {
            Place::At(at) => {
                let start = at.saturating_add(skip);
                device.context.check_room([start], size).map(|()| start)
            }
            Place::Buffer(buffer, offset) => {
                buffer.check_range(offset.saturating_add(skip), size)?;
                self.buffers.push(buffer.share());
                Ok(buffer.address_at(device)? + offset + skip)
            }
        }
    }

    fn locate_box(
        &mut self,
        device: &ContextDevice<A>,
        side: Rectangle<'_, A>,
        extent: [usize; 3],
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
        let at = self.locate(device, side.place, skip, offset_of(width, height - 1, depth - 1)?)?;
        Ok(Pitched { at, row_pitch, slice_pitch })
    }

    pub fn iter(&self) -> impl Iterator<Item = Transfer<'_>> {
        let fill =
            self.fill.iter().map(|&(to, ref pattern, size)| Transfer::Fill { to, pattern, size });
        let rest: &[Transfer<'_>] = &self.rest;
        fill.chain(rest.iter().copied())
    }

    pub fn record(&self, guard: &mut StreamGuard<'_, A>) -> Result {
        self.iter().try_for_each(|transfer| guard.transfer(transfer))
    }

    pub fn enqueue(
        &self,
        queue: &Handle<Queue<A>>,
        command: ur_command_t,
        order: Order<'_, A>,
    ) -> Result<Option<Shared<Event<A>>>> {
        let fences = &Buffer::bring_all(&self.buffers, &queue.device)?;
        queue.enqueue(command, Order { fences, ..order }, |guard| self.record(guard))
    }

    /// Runs them on no queue, and waits. Any buffer must be new, so that nothing comes before.
    pub fn run_now(&self, device: &ContextDevice<A>) -> Result {
        Buffer::bring_all(&self.buffers, device)?;
        let stream = device.opened().service_stream()?;
        let recorded = self.record(&mut stream.lock());
        stream.finish().and(recorded)
    }
}

/// The copy between two ranges, unless there is nothing to do.
#[inline]
fn copy_between(to: Address, from: Address, size: usize) -> Result<Option<Transfer<'static>>> {
    require!(
        to == from || to.abs_diff(from) >= size,
        UR_RESULT_ERROR_OVERLAPPING_REGIONS,
        "the {size} bytes at {from:#x} overlap their destination, {to:#x}"
    );
    Ok((size > 0 && to != from).then_some(Transfer::Copy { to, from, size }))
}

impl<A: UrAdapter> Handle<Queue<A>> {
    /// [`Transfers::copy`] with no buffer. It is the commonest transfer, so it takes a short way.
    #[inline(always)]
    pub fn copy(
        &self,
        to: Address,
        from: Address,
        size: usize,
        order: Order<'_, A>,
    ) -> Result<Option<Shared<Event<A>>>> {
        self.device.context.check_room([to, from], size)?;
        let copy = copy_between(to, from, size)?;
        self.enqueue(UR_COMMAND_USM_MEMCPY, order, |guard| {
            copy.map_or(Ok(()), |copy| guard.transfer(copy))
        })
    }
}
