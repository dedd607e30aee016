//! Events: their state, their callbacks and their times.

use super::prelude::*;

cases! {
    [USM, HOST_USM];
    describes_itself,
    counts_references,
    wait_covers_the_whole_list[SPIRV],
    released_early_leaves_its_command_running[SPIRV],
    outlives_its_queue[SPIRV],
    stays_complete_while_newer_ones_come_and_go[SPIRV],
    callback_runs_after_the_command[SPIRV],
    callback_runs_for_each_status_that_has_passed,
    times_are_in_order[SPIRV, PROFILING],
    times_are_its_own_after_recycling[SPIRV, PROFILING],
    times_follow_the_global_clock[SPIRV, PROFILING, CLOCK],
    times_need_a_profiling_queue,
    timestamps_enclose_a_kernel[SPIRV, TIMESTAMPS],
    mistakes,
    profiling_mistakes[PROFILING],
}

/// No processor gets through the millions of dependent instructions of `late_fill` faster.
const LEAST_IDLE_NS: u64 = 200_000;
const START: ur_profiling_info_t = UR_PROFILING_INFO_COMMAND_START;
const END: ur_profiling_info_t = UR_PROFILING_INFO_COMMAND_END;

fn describes_itself(rig: &Rig) {
    let event = rig.past_event();
    assert_eq!(rig.queue.raw, event.info(UR_EVENT_INFO_COMMAND_QUEUE));
    assert_eq!(rig.context.raw, event.info(UR_EVENT_INFO_CONTEXT));
    assert!(event.is_complete());
}

fn counts_references(rig: &Rig) {
    rig.past_event().check_counting();
}

fn wait_covers_the_whole_list(rig: &Rig) {
    let (data, queue) = (rig.upload_to(UR_USM_TYPE_HOST, &[0u32; 2]), rig.new_queue(0));
    let past = rig.past_event();
    let first = rig.late_fill(&data, 1, 1).on(&rig.queue);
    let second = rig.late_fill(data.at(4), 1, 2).call(&queue).after(&[&first]);
    ok!(urEventWait(4, &[past.raw, first.raw, second.raw, past.raw]));
    assert_eq!(data.peek::<u32>(), [1, 2]);
}

fn released_early_leaves_its_command_running(rig: &Rig) {
    let (data, queue) = (rig.zeros(4), rig.new_queue(0));
    let slow = rig.late_fill(&data, 4, 1).on(&rig.queue);
    let last = rig.launch(c"mix_in", &[4], args![&data, 2u32]).call(&queue).after(&[&slow]);
    drop(slow);
    // If its native event were reused now, the wait above must not end with the new use.
    enqueue!(urEnqueueEventsWait(&rig.new_queue(0))).wait();
    last.wait();
    assert_eq!(rig.read::<u32>(&data), [31 + 2; 4]);
}

fn outlives_its_queue(rig: &Rig) {
    let (data, queue) = (rig.upload_to(UR_USM_TYPE_HOST, &[0u32; 3]), rig.new_queue(0));
    let add = rig.launch(c"add", &[1], args![data.at(4), 10u32]);
    let [polled, listed, last] = [0, 4, 8].map(|at| rig.late_fill(data.at(at), 1, 7).on(&queue));
    drop(queue);
    polled.poll_until_complete();
    assert_eq!(peek::<u32>(data.at(0), 1), [7]);
    add.call(&rig.queue).after(&[&listed]).wait();
    assert_eq!(last.when(UR_EXECUTION_INFO_COMPLETE, || data.peek::<u32>()), [7, 17, 7]);
    assert_eq!(rig.context.raw, last.info(UR_EVENT_INFO_CONTEXT));
}

fn stays_complete_while_newer_ones_come_and_go(rig: &Rig) {
    let (old, data) = (rig.past_event(), rig.zeros(1));
    rig.late_fill(&data, 1, 1).on(&rig.queue);
    for _ in 0..100 {
        enqueue!(urEnqueueEventsWait(&rig.queue));
        assert!(old.is_complete());
    }
}

fn callback_runs_after_the_command(rig: &Rig) {
    let data = rig.upload_to(UR_USM_TYPE_HOST, &[0u32]);
    let event = rig.late_fill(&data, 1, 7).on(&rig.queue);
    ok!(urQueueFlush(&rig.queue));
    assert_eq!(event.when(UR_EXECUTION_INFO_COMPLETE, || data.peek::<u32>()), [7]);
}

fn callback_runs_for_each_status_that_has_passed(rig: &Rig) {
    let event = rig.past_event();
    for status in
        [UR_EXECUTION_INFO_SUBMITTED, UR_EXECUTION_INFO_RUNNING, UR_EXECUTION_INFO_COMPLETE]
    {
        assert!(event.when(status, || event.is_complete()));
    }
}

fn times_are_in_order(rig: &Rig) {
    let (queue, data) = (rig.new_queue(UR_QUEUE_FLAG_PROFILING_ENABLE), rig.zeros(1));
    let launch = rig.late_fill(&data, 1, 1);
    let clock = std::time::Instant::now();
    let event = launch.on(&queue);
    event.wait();
    let waited = clock.elapsed().as_nanos() as u64;
    let moments = [UR_PROFILING_INFO_COMMAND_QUEUED, UR_PROFILING_INFO_COMMAND_SUBMIT, START, END];
    let times = moments.map(|moment| event.time(moment));
    assert!(times.is_sorted(), "queued, submitted, started and ended at {times:?}");
    let ran = times[3] - times[2];
    assert!((LEAST_IDLE_NS..2 * waited).contains(&ran), "it ran {ran} ns of the {waited} waited");
}

fn times_are_its_own_after_recycling(rig: &Rig) {
    let (queue, data) = (rig.new_queue(UR_QUEUE_FLAG_PROFILING_ENABLE), rig.zeros(64));
    let launch = rig.launch(c"add", &[64], args![&data, 1u32]);
    let mut previous_end = 1;
    for round in 0..200 {
        let event = launch.on(&queue);
        event.wait();
        let times = [previous_end, event.time(START), event.time(END)];
        assert!(times.is_sorted(), "round {round}: the last end, start and end are {times:?}");
        previous_end = times[2];
    }
}

fn times_follow_the_global_clock(rig: &Rig) {
    let (queue, data) = (rig.new_queue(UR_QUEUE_FLAG_PROFILING_ENABLE), rig.zeros(64));
    let launch = rig.launch(c"add", &[64], args![&data, 1u32]);
    let device_time = || {
        let mut time = 0u64;
        ok!(urDeviceGetGlobalTimestamps(rig.device, &mut time, Unread));
        time
    };
    for round in 0..100 {
        let before = device_time();
        ok!(urDeviceGetGlobalTimestamps(rig.device, Null, Unread));
        let event = launch.on(&queue);
        event.wait();
        let times = [before, event.time(START), event.time(END), device_time()];
        assert!(times.is_sorted(), "round {round}: before, start, end and after are {times:?}");
    }
}

fn times_need_a_profiling_queue(rig: &Rig) {
    let event = rig.past_event();
    let result = result!(urEventGetProfilingInfo(&event, START, 8, &mut 0u64));
    assert_eq!(result, UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE);
}

fn timestamps_enclose_a_kernel(rig: &Rig) {
    let data = rig.zeros(1);
    let before = enqueue!(urEnqueueTimestampRecordingExp(&rig.queue, false));
    rig.late_fill(&data, 1, 1).on(&rig.queue);
    let after = enqueue!(urEnqueueTimestampRecordingExp(&rig.queue, true));
    assert!(after.is_complete());
    assert_eq!(after.time(START), after.time(END));
    assert!(after.time(END) > before.time(END) + LEAST_IDLE_NS);
    refuses! { call!(urEnqueueTimestampRecordingExp(&rig.queue, true, 0, Null, Unread));
        UR_RESULT_ERROR_INVALID_NULL_POINTER: phEvent;
    }
}

fn mistakes(rig: &Rig) {
    unsafe extern "C" fn ignore(_: ur_event_handle_t, _: ur_execution_info_t, _: *mut c_void) {}
    let event = rig.past_event();
    refuses! { call!(urEventWait(1, &[event.raw]));
        UR_RESULT_ERROR_INVALID_NULL_POINTER: phEventWaitList;
        UR_RESULT_ERROR_INVALID_VALUE: numEvents;
    }
    refuses! { call!(urEventSetCallback(&event, UR_EXECUTION_INFO_COMPLETE, Some(ignore as _)));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hEvent;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pfnNotify;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (execStatus = ur_execution_info_t(99));
        UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION: (execStatus = UR_EXECUTION_INFO_QUEUED);
    }
    check_query_buffers(check_query!(urEventGetInfo(&event, UR_EVENT_INFO_CONTEXT), hEvent));
}

fn profiling_mistakes(rig: &Rig) {
    let event = enqueue!(urEnqueueEventsWait(&rig.new_queue(UR_QUEUE_FLAG_PROFILING_ENABLE)));
    event.wait();
    refuses! { check_query!(urEventGetProfilingInfo(&event, START), hEvent);
        UR_RESULT_ERROR_INVALID_VALUE: (pPropValue = Unread);
    }
}
