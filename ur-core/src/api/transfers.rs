//! Entry points that enqueue work on memory.

use urus_maths::request::MAILBOX;

use super::prelude::*;
use super::requests;
use crate::Transfer;

impl<A: UrAdapter> Api<A> {
    pub(super) fn urEnqueueMemBufferRead(
        queue: &Handle<Queue<A>>,
        buffer: &Handle<Buffer<A>>,
        blocking: bool,
        offset: usize,
        size: usize,
        At(to): At,
        waits: Waits<'_, A>,
    ) -> Result {
        let copy =
            Command::copy(&queue.device, Place::At(to), Place::Buffer(buffer, offset), size)?;
        waits.blocking(blocking).submit(queue, UR_COMMAND_MEM_BUFFER_READ, copy)
    }

    pub(super) fn urEnqueueMemBufferWrite(
        queue: &Handle<Queue<A>>,
        buffer: &Handle<Buffer<A>>,
        blocking: bool,
        offset: usize,
        size: usize,
        At(from): At,
        waits: Waits<'_, A>,
    ) -> Result {
        let copy =
            Command::copy(&queue.device, Place::Buffer(buffer, offset), Place::At(from), size)?;
        waits.blocking(blocking).submit(queue, UR_COMMAND_MEM_BUFFER_WRITE, copy)
    }

    pub(super) fn urEnqueueMemBufferCopy(
        queue: &Handle<Queue<A>>,
        from: &Handle<Buffer<A>>,
        to: &Handle<Buffer<A>>,
        from_offset: usize,
        to_offset: usize,
        size: usize,
        waits: Waits<'_, A>,
    ) -> Result {
        let copy = Command::copy(
            &queue.device,
            Place::Buffer(to, to_offset),
            Place::Buffer(from, from_offset),
            size,
        )?;
        waits.submit(queue, UR_COMMAND_MEM_BUFFER_COPY, copy)
    }

    pub(super) fn urEnqueueMemBufferReadRect(
        queue: &Handle<Queue<A>>,
        buffer: &Handle<Buffer<A>>,
        blocking: bool,
        boxes: Boxes,
        At(host): At,
        waits: Waits<'_, A>,
    ) -> Result {
        let (from, to) = boxes.at(Place::Buffer(buffer, 0), Place::At(host));
        let copy = Command::copy_box(&queue.device, to, from, boxes.region)?;
        waits.blocking(blocking).submit(queue, UR_COMMAND_MEM_BUFFER_READ_RECT, copy)
    }

    pub(super) fn urEnqueueMemBufferWriteRect(
        queue: &Handle<Queue<A>>,
        buffer: &Handle<Buffer<A>>,
        blocking: bool,
        boxes: Boxes,
        At(host): At,
        waits: Waits<'_, A>,
    ) -> Result {
        let (to, from) = boxes.at(Place::Buffer(buffer, 0), Place::At(host));
        let copy = Command::copy_box(&queue.device, to, from, boxes.region)?;
        waits.blocking(blocking).submit(queue, UR_COMMAND_MEM_BUFFER_WRITE_RECT, copy)
    }

    pub(super) fn urEnqueueMemBufferCopyRect(
        queue: &Handle<Queue<A>>,
        from: &Handle<Buffer<A>>,
        to: &Handle<Buffer<A>>,
        boxes: Boxes,
        waits: Waits<'_, A>,
    ) -> Result {
        let (from, to) = boxes.at(Place::Buffer(from, 0), Place::Buffer(to, 0));
        waits.submit(
            queue,
            UR_COMMAND_MEM_BUFFER_COPY_RECT,
            Command::copy_box(&queue.device, to, from, boxes.region)?,
        )
    }

    pub(super) fn urEnqueueMemBufferFill(
        queue: &Handle<Queue<A>>,
        buffer: &Handle<Buffer<A>>,
        pattern: &[u8],
        offset: usize,
        size: usize,
        waits: Waits<'_, A>,
    ) -> Result {
        waits.submit(
            queue,
            UR_COMMAND_MEM_BUFFER_FILL,
            Command::fill_buffer(&queue.device, buffer, offset, pattern, size)?,
        )
    }

    pub(super) fn urEnqueueMemBufferMap(
        queue: &Handle<Queue<A>>,
        buffer: &Handle<Buffer<A>>,
        blocking: bool,
        flags: ur_map_flags_t,
        offset: usize,
        size: usize,
        waits: Waits<'_, A>,
        out: Out<*mut c_void>,
    ) -> Result {
        waits.blocking(blocking).run(|order| {
            let (at, event) =
                buffer.map(queue, check_flags(flags, UR_MAP_FLAGS_MASK)?, (offset, size), order)?;
            out.set_address(at).map(|()| event)
        })
    }

    pub(super) fn urEnqueueMemUnmap(
        queue: &Handle<Queue<A>>,
        buffer: &Handle<Buffer<A>>,
        At(at): At,
        waits: Waits<'_, A>,
    ) -> Result {
        waits.run(|order| buffer.unmap(queue, at, order))
    }

    pub(super) fn urEnqueueUSMMemcpy(
        queue: &Handle<Queue<A>>,
        blocking: bool,
        At(to): At,
        At(from): At,
        size: usize,
        waits: Waits<'_, A>,
    ) -> Result {
        require!(size > 0, UR_RESULT_ERROR_INVALID_SIZE, "the size is 0");
        const KIND: ur_command_t = UR_COMMAND_USM_MEMCPY;
        if A::HAS_MATHS && to == MAILBOX {
            return waits.blocking(blocking).run(|order| requests::submit(queue, from, order));
        }
        let Some(copy) = Command::check_copy(&queue.device, to, from, size)? else {
            return waits.blocking(blocking).submit(queue, KIND, Command::nothing());
        };
        waits.blocking(blocking).run(
            #[inline(always)]
            |order| queue.submit_inline(KIND, Command::transfer(copy), order),
        )
    }

    pub(super) fn urEnqueueUSMMemcpy2D(
        queue: &Handle<Queue<A>>,
        blocking: bool,
        At(to): At,
        to_pitch: usize,
        At(from): At,
        from_pitch: usize,
        width: usize,
        height: usize,
        waits: Waits<'_, A>,
    ) -> Result {
        require!(to_pitch > 0 && from_pitch > 0, UR_RESULT_ERROR_INVALID_SIZE, "a pitch is 0");
        let rows = |at, row_pitch| Rectangle {
            place: Place::At(at),
            origin: Default::default(),
            row_pitch,
            slice_pitch: 0,
        };
        let region = ur_rect_region_t { width: width as u64, height: height as u64, depth: 1 };
        let copy =
            Command::copy_box(&queue.device, rows(to, to_pitch), rows(from, from_pitch), region)?;
        waits.blocking(blocking).submit(queue, UR_COMMAND_USM_MEMCPY_2D, copy)
    }

    pub(super) fn urEnqueueUSMFill(
        queue: &Handle<Queue<A>>,
        At(to): At,
        pattern: &[u8],
        size: usize,
        waits: Waits<'_, A>,
    ) -> Result {
        waits.submit(
            queue,
            UR_COMMAND_USM_FILL,
            Command::fill(&queue.device, Place::At(to), pattern, size)?,
        )
    }

    pub(super) fn urEnqueueUSMFill2D(
        queue: &Handle<Queue<A>>,
        At(to): At,
        pitch: usize,
        pattern: &[u8],
        width: usize,
        height: usize,
        waits: Waits<'_, A>,
    ) -> Result {
        let length = pattern.len();
        require!(
            length.is_power_of_two(),
            UR_RESULT_ERROR_INVALID_SIZE,
            "the pattern's size, {length}, is no power of two"
        );
        let fill =
            Command::fill_rows(&queue.device, Place::At(to), pattern, pitch, [width, height])?;
        waits.submit(queue, UR_COMMAND_USM_FILL_2D, fill)
    }

    pub(super) fn urEnqueueUSMPrefetch(
        queue: &Handle<Queue<A>>,
        At(at): At,
        size: usize,
        flags: ur_usm_migration_flags_t,
        waits: Waits<'_, A>,
    ) -> Result {
        waits.submit(queue, UR_COMMAND_USM_PREFETCH, prefetch(&queue.device, at, size, flags)?)
    }

    pub(super) fn urEnqueueUSMAdvise(
        queue: &Handle<Queue<A>>,
        At(at): At,
        size: usize,
        advice: ur_usm_advice_flags_t,
        event: MaybeOut<ur_event_handle_t>,
    ) -> Result {
        Waits::new(&[], event).submit(
            queue,
            UR_COMMAND_USM_ADVISE,
            advise(&queue.device, at, size, advice)?,
        )
    }

    pub(super) fn urEnqueueDeviceGlobalVariableWrite(
        queue: &Handle<Queue<A>>,
        program: &Handle<Program<A>>,
        name: &CStr,
        blocking: bool,
        size: usize,
        offset: usize,
        At(from): At,
        waits: Waits<'_, A>,
    ) -> Result {
        let copy = Command::copy(
            &queue.device,
            global(&queue.device, program, name, offset, size)?,
            Place::At(from),
            size,
        )?;
        waits.blocking(blocking).submit(queue, UR_COMMAND_DEVICE_GLOBAL_VARIABLE_WRITE, copy)
    }

    pub(super) fn urEnqueueDeviceGlobalVariableRead(
        queue: &Handle<Queue<A>>,
        program: &Handle<Program<A>>,
        name: &CStr,
        blocking: bool,
        size: usize,
        offset: usize,
        At(to): At,
        waits: Waits<'_, A>,
    ) -> Result {
        let copy = Command::copy(
            &queue.device,
            Place::At(to),
            global(&queue.device, program, name, offset, size)?,
            size,
        )?;
        waits.blocking(blocking).submit(queue, UR_COMMAND_DEVICE_GLOBAL_VARIABLE_READ, copy)
    }
}

pub(super) fn prefetch<A: UrAdapter>(
    device: &ContextDevice<A>,
    at: Address,
    size: usize,
    flags: ur_usm_migration_flags_t,
) -> Result<Command<'static, A>> {
    let to_host = check_flags(flags, UR_USM_MIGRATION_FLAGS_MASK)?
        & UR_USM_MIGRATION_FLAG_DEVICE_TO_HOST
        != 0;
    Command::hint(device, at, size, Transfer::Prefetch { at, size, to_host })
}

pub(super) fn advise<A: UrAdapter>(
    device: &ContextDevice<A>,
    at: Address,
    size: usize,
    advice: ur_usm_advice_flags_t,
) -> Result<Command<'static, A>> {
    let advice = check_flags(advice, UR_USM_ADVICE_FLAGS_MASK)?;
    Command::hint(device, at, size, Transfer::Advise { at, size, advice })
}

/// Where a part of a device global is.
fn global<'a, A: UrAdapter>(
    device: &ContextDevice<A>,
    program: &Handle<Program<A>>,
    name: &CStr,
    offset: usize,
    size: usize,
) -> Result<Place<'a, A>> {
    device.require_context(&program.context, "program")?;
    let (at, length) = program.global(device.index, name)?;
    let fits = offset.checked_add(size).is_some_and(|end| end <= length);
    require!(
        fits,
        UR_RESULT_ERROR_INVALID_VALUE,
        "{size} bytes from offset {offset} reach past the {length} of {name:?}"
    );
    Ok(Place::At(at + offset))
}

/// The two boxes of a rectangular copy, in the order of the entry point's arguments.
#[derive(Clone, Copy)]
pub(super) struct Boxes {
    pub origins: [ur_rect_offset_t; 2],
    pub region: ur_rect_region_t,
    /// Of rows, and of slices.
    pub pitches: [(usize, usize); 2],
}

impl Boxes {
    pub fn at<'a, A: UrAdapter>(
        &self,
        first: Place<'a, A>,
        second: Place<'a, A>,
    ) -> (Rectangle<'a, A>, Rectangle<'a, A>) {
        let side = |place, index: usize| {
            let (row_pitch, slice_pitch) = self.pitches[index];
            Rectangle { place, origin: self.origins[index], row_pitch, slice_pitch }
        };
        (side(first, 0), side(second, 1))
    }
}
