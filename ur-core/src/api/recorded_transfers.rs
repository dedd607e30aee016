//! Entry points that append work on memory to a command buffer.

use urus_maths::request::MAILBOX;

use super::command_buffer::{Append, Commands};
use super::prelude::*;
use super::requests;
use super::transfers::{Boxes, advise, prefetch};

impl<A: UrAdapter> Api<A> {
    pub(super) fn urCommandBufferAppendUSMMemcpyExp(
        commands: &Commands<A>,
        At(to): At,
        At(from): At,
        size: usize,
        append: Append<'_, A>,
    ) -> Result {
        require!(size > 0, UR_RESULT_ERROR_INVALID_SIZE, "the size is 0");
        if A::HAS_MATHS && to == MAILBOX {
            return append.command(
                commands,
                UR_COMMAND_USM_MEMCPY,
                requests::keep(&commands.device, from)?,
            );
        }
        append.command(
            commands,
            UR_COMMAND_USM_MEMCPY,
            Command::copy(&commands.device, Place::At(to), Place::At(from), size)?,
        )
    }

    pub(super) fn urCommandBufferAppendUSMFillExp(
        commands: &Commands<A>,
        At(to): At,
        pattern: &[u8],
        size: usize,
        append: Append<'_, A>,
    ) -> Result {
        append.command(
            commands,
            UR_COMMAND_USM_FILL,
            Command::fill(&commands.device, Place::At(to), pattern, size)?,
        )
    }

    pub(super) fn urCommandBufferAppendUSMPrefetchExp(
        commands: &Commands<A>,
        At(at): At,
        size: usize,
        flags: ur_usm_migration_flags_t,
        append: Append<'_, A>,
    ) -> Result {
        append.command(
            commands,
            UR_COMMAND_USM_PREFETCH,
            prefetch(&commands.device, at, size, flags)?,
        )
    }

    pub(super) fn urCommandBufferAppendUSMAdviseExp(
        commands: &Commands<A>,
        At(at): At,
        size: usize,
        advice: ur_usm_advice_flags_t,
        append: Append<'_, A>,
    ) -> Result {
        append.command(commands, UR_COMMAND_USM_ADVISE, advise(&commands.device, at, size, advice)?)
    }

    pub(super) fn urCommandBufferAppendMemBufferCopyExp(
        commands: &Commands<A>,
        from: &Handle<Buffer<A>>,
        to: &Handle<Buffer<A>>,
        from_offset: usize,
        to_offset: usize,
        size: usize,
        append: Append<'_, A>,
    ) -> Result {
        append.command(
            commands,
            UR_COMMAND_MEM_BUFFER_COPY,
            Command::copy(
                &commands.device,
                Place::Buffer(to, to_offset),
                Place::Buffer(from, from_offset),
                size,
            )?,
        )
    }

    pub(super) fn urCommandBufferAppendMemBufferWriteExp(
        commands: &Commands<A>,
        buffer: &Handle<Buffer<A>>,
        offset: usize,
        size: usize,
        At(from): At,
        append: Append<'_, A>,
    ) -> Result {
        append.command(
            commands,
            UR_COMMAND_MEM_BUFFER_WRITE,
            Command::copy(&commands.device, Place::Buffer(buffer, offset), Place::At(from), size)?,
        )
    }

    pub(super) fn urCommandBufferAppendMemBufferReadExp(
        commands: &Commands<A>,
        buffer: &Handle<Buffer<A>>,
        offset: usize,
        size: usize,
        At(to): At,
        append: Append<'_, A>,
    ) -> Result {
        append.command(
            commands,
            UR_COMMAND_MEM_BUFFER_READ,
            Command::copy(&commands.device, Place::At(to), Place::Buffer(buffer, offset), size)?,
        )
    }

    pub(super) fn urCommandBufferAppendMemBufferCopyRectExp(
        commands: &Commands<A>,
        from: &Handle<Buffer<A>>,
        to: &Handle<Buffer<A>>,
        boxes: Boxes,
        append: Append<'_, A>,
    ) -> Result {
        let (from, to) = boxes.at(Place::Buffer(from, 0), Place::Buffer(to, 0));
        append.command(
            commands,
            UR_COMMAND_MEM_BUFFER_COPY_RECT,
            Command::copy_box(&commands.device, to, from, boxes.region)?,
        )
    }

    pub(super) fn urCommandBufferAppendMemBufferWriteRectExp(
        commands: &Commands<A>,
        buffer: &Handle<Buffer<A>>,
        boxes: Boxes,
        At(host): At,
        append: Append<'_, A>,
    ) -> Result {
        let (to, from) = boxes.at(Place::Buffer(buffer, 0), Place::At(host));
        append.command(
            commands,
            UR_COMMAND_MEM_BUFFER_WRITE_RECT,
            Command::copy_box(&commands.device, to, from, boxes.region)?,
        )
    }

    pub(super) fn urCommandBufferAppendMemBufferReadRectExp(
        commands: &Commands<A>,
        buffer: &Handle<Buffer<A>>,
        boxes: Boxes,
        At(host): At,
        append: Append<'_, A>,
    ) -> Result {
        let (from, to) = boxes.at(Place::Buffer(buffer, 0), Place::At(host));
        append.command(
            commands,
            UR_COMMAND_MEM_BUFFER_READ_RECT,
            Command::copy_box(&commands.device, to, from, boxes.region)?,
        )
    }

    pub(super) fn urCommandBufferAppendMemBufferFillExp(
        commands: &Commands<A>,
        buffer: &Handle<Buffer<A>>,
        pattern: &[u8],
        offset: usize,
        size: usize,
        append: Append<'_, A>,
    ) -> Result {
        append.command(
            commands,
            UR_COMMAND_MEM_BUFFER_FILL,
            Command::fill_buffer(&commands.device, buffer, offset, pattern, size)?,
        )
    }
}
