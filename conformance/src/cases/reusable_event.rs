//! Events that the user creates and signals again and again, here or in another process.

use super::prelude::*;

cases! {
    [SPIRV, USM, REUSABLE_EVENTS];
    starts_complete,
    stands_for_its_latest_signal,
    wait_keeps_the_signal_that_it_found[HOST_TASKS].alone(),
    is_profiled_on_any_queue[EVENT_PROFILING],
    opened_here_follows_the_original[IPC_EVENTS],
    another_process_waits_and_signals[IPC_EVENTS, IPC].child(wait_and_signal),
    mistakes,
    sharing_mistakes[IPC_EVENTS],
}

/// Drivers give a time as a `float` of milliseconds. A stale one would be off by a whole kernel.
const ROUNDING_NS: u64 = 10_000;

fn description(flags: ur_exp_event_flags_t) -> ur_exp_event_desc_t {
    ur_exp_event_desc_t { stype: UR_STRUCTURE_TYPE_EXP_EVENT_DESC, flags, ..Default::default() }
}

#[track_caller]
fn reusable(rig: &Rig, flags: ur_exp_event_flags_t) -> Event {
    create!(urEventCreateExp(&rig.context, rig.device, &description(flags)))
}

/// Makes the event stand for all that is on the queue.
#[track_caller]
fn signal(queue: &Queue, event: &Event) {
    let mut raw = event.raw;
    ok!(urEnqueueEventsWaitWithBarrierExt(queue, Null, 0, Null, &mut raw));
    assert_eq!(raw, event.raw, "the barrier made a new event");
}

/// The bytes by which an event is opened.
#[track_caller]
fn with_handle(rig: &Rig, event: &Event, body: impl FnOnce(&[u8])) {
    let mut handle = std::ptr::null_mut();
    let size = get!(urIPCGetEventHandleExp(event, Out(&mut handle)));
    body(&peek(handle, size));
    ok!(urIPCPutEventHandleExp(&rig.context, handle));
}

fn starts_complete(rig: &Rig) {
    let event = reusable(rig, 0);
    assert!(event.is_complete());
    enqueue!(urEnqueueEventsWait(&rig.queue), [&event]).wait();
    assert_eq!(rig.context.raw, event.info(UR_EVENT_INFO_CONTEXT));
    event.check_counting();
}

/// Checks that what waits for `awaited` comes after what `signalled` stands for, several times.
fn check_orders(rig: &Rig, signalled: &Event, awaited: &Event) {
    let data = rig.zeros(4);
    for value in 1..4 {
        let queue = rig.new_queue(0);
        rig.late_fill(&data, 4, value).on(&queue);
        signal(&queue, signalled);
        rig.launch(c"add", &[4], args![&data, 10u32]).call(&rig.queue).after(&[awaited]);
        queue.finish();
        assert_eq!(rig.read::<u32>(&data), [value + 10; 4]);
        assert!(awaited.is_complete());
    }
}

fn stands_for_its_latest_signal(rig: &Rig) {
    let event = reusable(rig, 0);
    check_orders(rig, &event, &event);
}

fn wait_keeps_the_signal_that_it_found(rig: &Rig) {
    let (event, [held, waiting]) = (reusable(rig, 0), [0; 2].map(|flags| rig.new_queue(flags)));
    let gate = Gate::on(&held);
    signal(&held, &event);
    assert!(!event.is_complete());
    let wait = enqueue!(urEnqueueEventsWait(&waiting), [&event]);
    signal(&rig.queue, &event);
    event.wait();
    assert!(!wait.is_complete(), "a later signal has ended an earlier wait");
    drop(gate);
    wait.wait();
}

fn is_profiled_on_any_queue(rig: &Rig) {
    let (data, [before, after]) =
        (rig.zeros(1), [(); 2].map(|()| reusable(rig, UR_EXP_EVENT_FLAG_ENABLE_PROFILING)));
    let mut last = 0;
    for _ in 0..2 {
        signal(&rig.queue, &before);
        rig.late_fill(&data, 1, 1).on(&rig.queue);
        signal(&rig.queue, &after);
        after.wait();
        let [start, end] = [&before, &after].map(|it| it.time(UR_PROFILING_INFO_COMMAND_END));
        let is_in_order = last <= start + ROUNDING_NS && start < end;
        assert!(is_in_order, "the times are {last}, {start} and {end}");
        last = end;
    }
}

fn opened_here_follows_the_original(rig: &Rig) {
    let event = reusable(rig, UR_EXP_EVENT_FLAG_IPC_EXP);
    with_handle(rig, &event, |handle| {
        let opened = create!(urIPCOpenEventHandleExp(&rig.context, handle, handle.len()));
        check_orders(rig, &event, &opened);
        check_orders(rig, &opened, &event);
    });
}

fn another_process_waits_and_signals(rig: &Rig) {
    let (event, data, mut memory) =
        (reusable(rig, UR_EXP_EVENT_FLAG_IPC_EXP), rig.zeros(4), Null.convert());
    let size: usize = get!(urIPCGetMemHandleExp(&rig.context, &data, Out(&mut memory)));
    rig.late_fill(&data, 4, 1).on(&rig.queue);
    signal(&rig.queue, &event);
    with_handle(rig, &event, |handle| {
        rig.run_child(&[], &[&size.to_ne_bytes()[..], &peek(memory, size), handle].concat());
    });
    event.wait();
    assert_eq!(rig.read::<u32>(&data), [3; 4]);
    ok!(urIPCPutMemHandleExp(&rig.context, memory));
}

fn wait_and_signal(client: &Client, input: &[u8]) {
    let (rig, (size, handles)) = (Rig::new(client), input.split_first_chunk().unwrap());
    let (context, (memory, event)) = (&rig.context, handles.split_at(usize::from_ne_bytes(*size)));
    let data: *mut c_void =
        get!(urIPCOpenMemHandleExp(context, rig.device, &mut memory.to_vec()[..], memory.len()));
    let event = create!(urIPCOpenEventHandleExp(context, event, event.len()));
    rig.launch(c"add", &[4], args![data, 2u32]).call(&rig.queue).after(&[&event]);
    signal(&rig.queue, &event);
    event.wait();
    assert_eq!(rig.read_at::<u32>(data, 4), [3; 4]);
    ok!(urIPCCloseMemHandleExp(context, data));
}

fn mistakes(rig: &Rig) {
    let (good, unknown) = (description(0), description(NO_SUCH_FLAG));
    refuses! { call!(urEventCreateExp(&rig.context, rig.device, &good, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext, hDevice;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pEventDesc, phEvent;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (pEventDesc = &unknown);
    }
}

fn sharing_mistakes(rig: &Rig) {
    let (event, private) = (reusable(rig, UR_EXP_EVENT_FLAG_IPC_EXP), reusable(rig, 0));
    refuses! { call!(urIPCGetEventHandleExp(&event, Unread, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hEvent;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: ppIPCEventHandleData, pIPCEventHandleDataSizeRet;
        UR_RESULT_ERROR_INVALID_EVENT: (hEvent = &private);
    }
    with_handle(rig, &event, |handle| {
        refuses! { call!(urIPCOpenEventHandleExp(&rig.context, handle, handle.len(), Unread));
            UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext;
            UR_RESULT_ERROR_INVALID_NULL_POINTER: pIPCEventHandleData, phEvent;
            UR_RESULT_ERROR_INVALID_VALUE: (ipcEventHandleDataSize = handle.len() - 1);
        }
    });
}
