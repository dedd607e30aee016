//! Boxes of rows and slices in buffers.

use super::prelude::*;

cases! {
    is_read,
    is_written,
    is_copied,
    is_recorded[COMMAND_BUFFERS],
    mistakes,
}

const SIZE: usize = 4000;

/// Where a box lies in its memory. A pitch of zero means no padding.
#[derive(Clone, Copy)]
struct Place {
    origin: ur_rect_offset_t,
    row: usize,
    slice: usize,
}

const fn place([x, y, z]: [u64; 3], row: usize, slice: usize) -> Place {
    Place { origin: ur_rect_offset_t { x, y, z }, row, slice }
}

const fn extent(width: u64, height: u64, depth: u64) -> ur_rect_region_t {
    ur_rect_region_t { width, height, depth }
}

impl Place {
    /// The offset of each byte of the box.
    fn offsets(self, size: ur_rect_region_t) -> impl Iterator<Item = usize> {
        let row = if self.row == 0 { size.width } else { self.row as u64 };
        let slice = if self.slice == 0 { row * size.height } else { self.slice as u64 };
        let ur_rect_offset_t { x, y, z } = self.origin;
        (0..size.width * size.height * size.depth).map(move |i| {
            let (dx, dy, dz) =
                (i % size.width, i / size.width % size.height, i / size.width / size.height);
            ((z + dz) * slice + (y + dy) * row + x + dx) as usize
        })
    }
}

/// Has `transfer` copy boxes from a source to a target, and give the target back.
#[track_caller]
fn check(transfer: impl Fn(&mut [u8], Place, Vec<u8>, Place, ur_rect_region_t) -> Vec<u8>) {
    for (from, to, size) in [
        (place([0; 3], 0, 0), place([0; 3], 0, 0), extent(7, 5, 3)),
        (place([3, 2, 0], 50, 0), place([0; 3], 0, 0), extent(11, 6, 1)),
        (place([5, 1, 2], 32, 320), place([1, 3, 1], 21, 252), extent(13, 4, 5)),
        (place([0; 3], 0, 0), place([9, 9, 9], 10, 100), extent(1, 1, 1)),
    ] {
        let (mut source, target) = (noise(SIZE, 1), noise(SIZE, 2));
        let mut expected = target.clone();
        for (from, to) in from.offsets(size).zip(to.offsets(size)) {
            expected[to] = source[from];
        }
        let found = transfer(&mut source, from, target, to, size);
        assert_same(&format!("a box {} wide", size.width), &found, &expected);
    }
}

fn is_read(rig: &Rig) {
    check(|source, from, mut target, to, size| {
        let (buffer, queue) = (rig.buffer(source), &rig.queue);
        ok!(urEnqueueMemBufferReadRect(
            queue,
            &buffer,
            true,
            from.origin,
            to.origin,
            size,
            from.row,
            from.slice,
            to.row,
            to.slice,
            &mut target[..]
        ));
        target
    });
}

fn is_written(rig: &Rig) {
    check(|source, from, target, to, size| {
        let (buffer, queue) = (rig.buffer(&target), &rig.queue);
        ok!(urEnqueueMemBufferWriteRect(
            queue,
            &buffer,
            false,
            to.origin,
            from.origin,
            size,
            to.row,
            to.slice,
            from.row,
            from.slice,
            source
        ));
        rig.read_buffer(&buffer)
    });
}

fn is_copied(rig: &Rig) {
    check(|source, from, target, to, size| {
        let (source, target) = (rig.buffer(source), rig.buffer(&target));
        ok!(urEnqueueMemBufferCopyRect(
            &rig.queue,
            &source,
            &target,
            from.origin,
            to.origin,
            size,
            from.row,
            from.slice,
            to.row,
            to.slice
        ));
        rig.read_buffer(&target)
    });
}

/// Writes the box to one buffer, copies it to another and reads it back, all in a command buffer.
fn is_recorded(rig: &Rig) {
    check(|source, from, mut target, to, size| {
        let (first, second) = (rig.buffer(&[0u8; SIZE]), rig.buffer(&[0u8; SIZE]));
        let (commands, origin) = (rig.command_buffer(true, false), from.origin);
        ok!(urCommandBufferAppendMemBufferWriteRectExp(
            &commands, &first, origin, origin, size, from.row, from.slice, from.row, from.slice,
            source
        ));
        ok!(urCommandBufferAppendMemBufferCopyRectExp(
            &commands, &first, &second, origin, to.origin, size, from.row, from.slice, to.row,
            to.slice
        ));
        ok!(urCommandBufferAppendMemBufferReadRectExp(
            &commands,
            &second,
            to.origin,
            to.origin,
            size,
            to.row,
            to.slice,
            to.row,
            to.slice,
            &mut target[..]
        ));
        commands.finalize();
        commands.run(&rig.queue);
        target
    });
}

fn mistakes(rig: &Rig) {
    let (buffer, other, mut host) = (rig.buffer(&[0u8; 64]), rig.buffer(&[0u8; 64]), [0u8; SIZE]);
    let (queue, size) = (&rig.queue, extent(4, 4, 4));
    let (zero, beyond) = (place([0; 3], 0, 0).origin, place([1, 0, 0], 0, 0).origin);
    macro_rules! check {
        ($call:expr, $origin:ident, $($row:ident $slice:ident),+) => {
            refuses! { $call;
                UR_RESULT_ERROR_INVALID_SIZE:
                    (region = extent(0, 4, 4)), (region = extent(4, 0, 4)), (region = extent(4, 4, 0)),
                    (region = extent(4, 4, 5)), ($origin = beyond),
                    $(($row = 3), ($slice = 12), (region = extent(4, 1, 2), $slice = 6)),+;
            }
        };
    }
    let mut read = call!(urEnqueueMemBufferReadRect(queue, &buffer, true, zero, zero, size));
    refuses! { read; UR_RESULT_ERROR_INVALID_NULL_POINTER: pDst; }
    read.pDst = (&mut host).convert();
    refuses! { read; UR_RESULT_ERROR_INVALID_NULL_HANDLE: hBuffer; }
    check!(read, bufferOrigin, bufferRowPitch bufferSlicePitch, hostRowPitch hostSlicePitch);

    let mut write = call!(urEnqueueMemBufferWriteRect(queue, &buffer, true, zero, zero, size));
    refuses! { write; UR_RESULT_ERROR_INVALID_NULL_POINTER: pSrc; }
    write.pSrc = (&mut host).convert();
    refuses! { write; UR_RESULT_ERROR_INVALID_NULL_HANDLE: hBuffer; }
    check!(write, bufferOrigin, bufferRowPitch bufferSlicePitch, hostRowPitch hostSlicePitch);

    let copy = call!(urEnqueueMemBufferCopyRect(queue, &buffer, &other, zero, zero, size));
    refuses! { copy; UR_RESULT_ERROR_INVALID_NULL_HANDLE: hBufferSrc, hBufferDst; }
    check!(copy, srcOrigin, srcRowPitch srcSlicePitch);
    check!(copy, dstOrigin, dstRowPitch dstSlicePitch);
}
