//! Every kind of command waits for the events that it is given, and gives one of its own kind.
//!
//! In each case a slow kernel on another queue sets some memory to [`LATE`]. A command that reads
//! the memory too early finds zeros, and one that writes it too early is overwritten.

use super::prelude::*;

cases! {
    [SPIRV, USM];
    launch,
    markers,
    usm_copy,
    usm_copy_to_and_from_the_host,
    usm_fill,
    usm_copy_2d[COPY_2D],
    usm_fill_2d[FILL_2D],
    usm_prefetch[SHARED_USM],
    buffer_read_and_write,
    buffer_copy_and_fill,
    buffer_rectangles,
    map_and_unmap,
    timestamp[TIMESTAMPS],
    host_task[HOST_TASKS, HOST_USM],
    allocation_and_free[ASYNC_USM],
    command_buffer[COMMAND_BUFFERS],
}

const LATE: u32 = 7;
const OWN: u32 = 9;
const ORIGIN: ur_rect_offset_t = ur_rect_offset_t { x: 0, y: 0, z: 0 };
const SQUARE: ur_rect_region_t = ur_rect_region_t { width: 8, height: 2, depth: 1 };

/// Runs `command`, which names no queue, after a slow kernel that writes four words of `memory`.
#[track_caller]
fn check(rig: &Rig, memory: impl Into<Argument>, kind: ur_command_t, command: impl Enqueue) {
    let queue = rig.new_queue(0);
    let slow = rig.late_fill(memory, 4, LATE).on(&rig.queue);
    ok!(urQueueFlush(&rig.queue));
    let event = command.on(&queue).after(&[&slow]);
    event.wait();
    assert!(slow.is_complete(), "the command ended before the one that it waits for");
    if kind != event.info(UR_EVENT_INFO_COMMAND_TYPE) {
        complain(format!("the event's command is not {kind:?}"));
    }
    expect_refusal(command, "a null queue", &[UR_RESULT_ERROR_INVALID_NULL_HANDLE]);
    check_wait_list(command.on(&queue), &slow);
    queue.finish();
}

fn launch(rig: &Rig) {
    let data = rig.zeros(4);
    let add = rig.launch(c"add", &[4], args![&data, OWN]);
    let mut launch = add.call(&rig.queue);
    launch.hQueue = Null.convert();
    check(rig, &data, UR_COMMAND_KERNEL_LAUNCH, launch);
    assert_eq!(rig.read::<u32>(&data), [LATE + OWN; 4]);
}

fn markers(rig: &Rig) {
    let (data, barrier) = (rig.zeros(4), UR_COMMAND_EVENTS_WAIT_WITH_BARRIER);
    check(rig, &data, UR_COMMAND_EVENTS_WAIT, call!(urEnqueueEventsWait()));
    check(rig, &data, barrier, call!(urEnqueueEventsWaitWithBarrier()));
    check(rig, &data, barrier, call!(urEnqueueEventsWaitWithBarrierExt()));
}

fn usm_copy(rig: &Rig) {
    let (from, to) = (rig.zeros(4), rig.zeros(4));
    check(
        rig,
        &from,
        UR_COMMAND_USM_MEMCPY,
        call!(urEnqueueUSMMemcpy(Null, false, &to, &from, 16)),
    );
    assert_eq!(rig.read::<u32>(&to), [LATE; 4]);
}

fn usm_copy_to_and_from_the_host(rig: &Rig) {
    let (data, mut host, kind) = (rig.zeros(4), [0u32; 4], UR_COMMAND_USM_MEMCPY);
    check(rig, &data, kind, call!(urEnqueueUSMMemcpy(Null, false, &mut host, &data, 16)));
    assert_eq!(host, [LATE; 4]);
    check(rig, &data, kind, call!(urEnqueueUSMMemcpy(Null, true, &data, &[OWN; 4], 16)));
    assert_eq!(rig.read::<u32>(&data), [OWN; 4]);
}

fn usm_fill(rig: &Rig) {
    let data = rig.zeros(4);
    check(rig, &data, UR_COMMAND_USM_FILL, call!(urEnqueueUSMFill(Null, &data, 4, &OWN, 16)));
    assert_eq!(rig.read::<u32>(&data), [OWN; 4]);
}

fn usm_copy_2d(rig: &Rig) {
    let (from, to) = (rig.zeros(4), rig.zeros(4));
    let copy = call!(urEnqueueUSMMemcpy2D(Null, false, &to, 8, &from, 8, 8, 2));
    check(rig, &from, UR_COMMAND_USM_MEMCPY_2D, copy);
    assert_eq!(rig.read::<u32>(&to), [LATE; 4]);
}

fn usm_fill_2d(rig: &Rig) {
    let data = rig.zeros(4);
    let fill = call!(urEnqueueUSMFill2D(Null, &data, 8, 4, &OWN, 4, 2));
    check(rig, &data, UR_COMMAND_USM_FILL_2D, fill);
    assert_eq!(rig.read::<u32>(&data), [OWN, LATE, OWN, LATE]);
}

fn usm_prefetch(rig: &Rig) {
    let data = rig.allocate(UR_USM_TYPE_SHARED, 16);
    let prefetch =
        call!(urEnqueueUSMPrefetch(Null, &data, 16, UR_USM_MIGRATION_FLAG_HOST_TO_DEVICE));
    check(rig, &data, UR_COMMAND_USM_PREFETCH, prefetch);
    assert_eq!(data.peek::<u32>(), [LATE; 4]);
}

fn buffer_read_and_write(rig: &Rig) {
    let (buffer, mut host) = (rig.buffer(&[0u32; 4]), [0u32; 4]);
    let read = call!(urEnqueueMemBufferRead(Null, &buffer, false, 0, 16, &mut host));
    check(rig, &buffer, UR_COMMAND_MEM_BUFFER_READ, read);
    assert_eq!(host, [LATE; 4]);
    let write = call!(urEnqueueMemBufferWrite(Null, &buffer, false, 0, 16, &[OWN; 4]));
    check(rig, &buffer, UR_COMMAND_MEM_BUFFER_WRITE, write);
    assert_eq!(rig.read_buffer::<u32>(&buffer), [OWN; 4]);
}

fn buffer_copy_and_fill(rig: &Rig) {
    let (from, to) = (rig.buffer(&[0u32; 4]), rig.buffer(&[0u32; 4]));
    let copy = call!(urEnqueueMemBufferCopy(Null, &from, &to, 0, 0, 16));
    check(rig, &from, UR_COMMAND_MEM_BUFFER_COPY, copy);
    assert_eq!(rig.read_buffer::<u32>(&to), [LATE; 4]);
    let fill = call!(urEnqueueMemBufferFill(Null, &to, &OWN, 4, 0, 16));
    check(rig, &to, UR_COMMAND_MEM_BUFFER_FILL, fill);
    assert_eq!(rig.read_buffer::<u32>(&to), [OWN; 4]);
}

fn buffer_rectangles(rig: &Rig) {
    let (from, to, mut host) = (rig.buffer(&[0u32; 4]), rig.buffer(&[0u32; 4]), [0u32; 4]);
    let copy = call!(urEnqueueMemBufferCopyRect(Null, &from, &to, ORIGIN, ORIGIN, SQUARE));
    check(rig, &from, UR_COMMAND_MEM_BUFFER_COPY_RECT, copy);
    assert_eq!(rig.read_buffer::<u32>(&to), [LATE; 4]);

    let mut write = call!(urEnqueueMemBufferWriteRect(Null, &to, false, ORIGIN, ORIGIN, SQUARE));
    let mut own = [OWN; 4];
    write.pSrc = own.as_mut_ptr().cast();
    check(rig, &to, UR_COMMAND_MEM_BUFFER_WRITE_RECT, write);
    assert_eq!(rig.read_buffer::<u32>(&to), [OWN; 4]);

    let mut read = call!(urEnqueueMemBufferReadRect(Null, &to, false, ORIGIN, ORIGIN, SQUARE));
    read.pDst = host.as_mut_ptr().cast();
    check(rig, &to, UR_COMMAND_MEM_BUFFER_READ_RECT, read);
    assert_eq!(host, [LATE; 4]);
}

fn map_and_unmap(rig: &Rig) {
    let (buffer, other) = (rig.buffer(&[0u32; 4]), rig.zeros(4));
    let mut mapped = std::ptr::null_mut();
    let flags = UR_MAP_FLAG_READ | UR_MAP_FLAG_WRITE;
    let mut map = call!(urEnqueueMemBufferMap(Null, &buffer, false, flags, 0, 16));
    map.ppRetMap = &mut mapped;
    check(rig, &buffer, UR_COMMAND_MEM_BUFFER_MAP, map);
    assert_eq!(peek::<u32>(mapped, 4), [LATE; 4]);
    poke(mapped, &[OWN; 4]);
    check(rig, &other, UR_COMMAND_MEM_UNMAP, call!(urEnqueueMemUnmap(Null, &buffer, mapped)));
    assert_eq!(rig.read_buffer::<u32>(&buffer), [OWN; 4]);
}

fn timestamp(rig: &Rig) {
    let record = call!(urEnqueueTimestampRecordingExp(Null, false, 0, Null, Unread));
    check(rig, &rig.zeros(4), UR_COMMAND_TIMESTAMP_RECORDING_EXP, record);
}

fn host_task(rig: &Rig) {
    unsafe extern "C" fn overwrite(data: *mut c_void) {
        poke(data, &[OWN; 4]);
    }
    let data = rig.allocate(UR_USM_TYPE_HOST, 16);
    let task = call!(urEnqueueHostTaskExp(Null, Some(overwrite as _), &data));
    check(rig, &data, UR_COMMAND_HOST_TASK_EXP, task);
    assert_eq!(data.peek::<u32>(), [OWN; 4]);
}

fn allocation_and_free(rig: &Rig) {
    let mut pointer = std::ptr::null_mut();
    let allocate = call!(urEnqueueUSMDeviceAllocExp(Null, Null, 16, Null, 0, Null, &mut pointer));
    check(rig, &rig.zeros(4), UR_COMMAND_ENQUEUE_USM_DEVICE_ALLOC_EXP, allocate);
    let free = call!(urEnqueueUSMFreeExp(Null, Null, pointer));
    check(rig, &rig.zeros(4), UR_COMMAND_ENQUEUE_USM_FREE_EXP, free);
}

fn command_buffer(rig: &Rig) {
    let (data, commands) = (rig.buffer(&[0u32; 4]), rig.command_buffer(false, false));
    ok!(urCommandBufferAppendMemBufferFillExp(&commands, &data, &OWN, 4, 0, 16));
    commands.finalize();
    let run = call!(urEnqueueCommandBufferExp(Null, &commands));
    check(rig, &data, UR_COMMAND_ENQUEUE_COMMAND_BUFFER_EXP, run);
    assert_eq!(rig.read_buffer::<u32>(&data), [OWN; 4]);
}
