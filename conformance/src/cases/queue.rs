//! Queues, and the order in which they run commands.

use super::prelude::*;
use crate::rig::queue_properties;

cases! {
    [USM, HOST_USM];
    describes_itself,
    counts_references,
    runs_work_with_each_flag[SPIRV],
    in_order_runs_commands_in_turn[SPIRV],
    out_of_order_follows_wait_lists[SPIRV, OUT_OF_ORDER],
    finish_waits_for_everything[SPIRV, OUT_OF_ORDER],
    first_command_after_a_finish_is_not_complete_early[SPIRV],
    is_empty_only_when_its_work_is_done[SPIRV],
    flushed_work_completes_without_a_wait[SPIRV],
    release_lets_its_work_complete[SPIRV],
    marker_waits_for_all_earlier_commands[SPIRV, OUT_OF_ORDER],
    barrier_holds_back_later_commands[SPIRV, OUT_OF_ORDER],
    barrier_passes_on_its_wait_list[SPIRV, OUT_OF_ORDER],
    mistakes,
}

fn describes_itself(rig: &Rig) {
    let flags = bits(rig, UR_DEVICE_INFO_QUEUE_PROPERTIES) & UR_QUEUE_FLAG_PROFILING_ENABLE;
    let queue = rig.new_queue(flags);
    assert_eq!(rig.context.raw, queue.info(UR_QUEUE_INFO_CONTEXT));
    assert_eq!(rig.device.raw, queue.info(UR_QUEUE_INFO_DEVICE));
    assert_eq!(queue.info::<u32>(UR_QUEUE_INFO_FLAGS), flags);
}

fn counts_references(rig: &Rig) {
    rig.new_queue(0).check_counting();
}

fn runs_work_with_each_flag(rig: &Rig) {
    for flag in [
        UR_QUEUE_FLAG_PRIORITY_LOW,
        UR_QUEUE_FLAG_PRIORITY_HIGH,
        UR_QUEUE_FLAG_SUBMISSION_BATCHED,
        UR_QUEUE_FLAG_SUBMISSION_IMMEDIATE,
        UR_QUEUE_FLAG_DISCARD_EVENTS,
    ] {
        let (queue, data) = (rig.new_queue(flag), rig.zeros(4));
        rig.launch(c"add", &[4], args![&data, flag]).call(&queue).succeed();
        queue.finish();
        assert_eq!(rig.read::<u32>(&data), [flag; 4]);
    }
}

fn in_order_runs_commands_in_turn(rig: &Rig) {
    let (first, second) = (rig.zeros(64), rig.zeros(64));
    rig.late_fill(&first, 64, 1).call(&rig.queue).succeed();
    ok!(urEnqueueUSMMemcpy(&rig.queue, false, &second, &first, 256));
    ok!(urEnqueueUSMFill(&rig.queue, &first, 4, &2u32, 256));
    rig.launch(c"combine", &[64], args![&second, &first]).call(&rig.queue).succeed();
    assert_eq!(rig.read::<u32>(&second), [31 + 2; 64]);
}

fn out_of_order_follows_wait_lists(rig: &Rig) {
    let (queue, left, right) = (rig.out_of_order_queue(), rig.zeros(64), rig.zeros(64));
    // A diamond: two commands wait for one, and the last waits for both.
    let top = rig.late_fill(&left, 64, 1).on(&queue);
    let copied = enqueue!(urEnqueueUSMMemcpy(&queue, false, &right, &left, 128), [&top]);
    let rest = rig.late_fill(right.at(128), 32, 1).call(&queue).after(&[&top]);
    let combine = rig.launch(c"combine", &[64], args![&left, &right]);
    combine.call(&queue).after(&[&copied, &rest]).wait();
    assert_eq!(rig.read::<u32>(&left), [31 + 1; 64]);
}

/// Zeroed host memory, and a slow kernel for each of its words that sets it to 7.
fn start_slow_work(rig: &Rig, queue: &Queue, count: usize) -> (Usm, Vec<Event>) {
    let data = rig.upload_to(UR_USM_TYPE_HOST, &vec![0u32; count]);
    let events = (0..count).map(|i| rig.late_fill(data.at(4 * i), 1, 7).on(queue)).collect();
    (data, events)
}

fn finish_waits_for_everything(rig: &Rig) {
    for queue in [rig.new_queue(0), rig.out_of_order_queue()] {
        let (data, events) = start_slow_work(rig, &queue, 3);
        queue.finish();
        assert_eq!(data.peek::<u32>(), [7; 3]);
        assert!(events.iter().all(Event::is_complete));
    }
}

fn first_command_after_a_finish_is_not_complete_early(rig: &Rig) {
    let (data, queue) = (rig.upload_to(UR_USM_TYPE_HOST, &[0u32]), rig.new_queue(0));
    for value in 1..=2 {
        queue.finish();
        let event = rig.late_fill(&data, 1, value).on(&queue);
        if !event.is_complete() {
            event.wait();
        }
        assert_eq!(data.peek::<u32>(), [value]);
    }
}

fn is_empty_only_when_its_work_is_done(rig: &Rig) {
    let queue = rig.new_queue(0);
    let is_empty = || queue.optional_info::<bool>(UR_QUEUE_INFO_EMPTY);
    assert_ne!(is_empty(), Some(false));
    let (data, _) = start_slow_work(rig, &queue, 1);
    if is_empty() != Some(true) {
        queue.finish();
    }
    assert_eq!(data.peek::<u32>(), [7]);
    assert_ne!(is_empty(), Some(false));
}

fn flushed_work_completes_without_a_wait(rig: &Rig) {
    let (data, events) = start_slow_work(rig, &rig.queue, 1);
    ok!(urQueueFlush(&rig.queue));
    events[0].poll_until_complete();
    assert_eq!(data.peek::<u32>(), [7]);
}

fn release_lets_its_work_complete(rig: &Rig) {
    let (data, events) = start_slow_work(rig, &rig.new_queue(0), 1);
    events[0].wait();
    assert_eq!(data.peek::<u32>(), [7]);
}

fn marker_waits_for_all_earlier_commands(rig: &Rig) {
    let queue = rig.out_of_order_queue();
    let (data, _) = start_slow_work(rig, &queue, 3);
    enqueue!(urEnqueueEventsWait(&queue)).wait();
    assert_eq!(data.peek::<u32>(), [7; 3]);
}

fn barrier_holds_back_later_commands(rig: &Rig) {
    let queue = rig.out_of_order_queue();
    let barriers: [&dyn Fn(); 2] = [&|| ok!(urEnqueueEventsWaitWithBarrier(&queue)), &|| {
        ok!(urEnqueueEventsWaitWithBarrierExt(&queue));
    }];
    for barrier in barriers {
        let (data, _) = start_slow_work(rig, &queue, 2);
        barrier();
        for word in [data.at(0), data.at(4)] {
            rig.launch(c"add", &[1], args![word, 1u32]).on(&queue);
        }
        queue.finish();
        assert_eq!(data.peek::<u32>(), [8; 2]);
    }
}

fn barrier_passes_on_its_wait_list(rig: &Rig) {
    let queue = rig.out_of_order_queue();
    let (data, events) = start_slow_work(rig, &rig.queue, 1);
    enqueue!(urEnqueueEventsWaitWithBarrier(&queue), [&events[0]]);
    rig.launch(c"add", &[1], args![&data, 1u32]).on(&queue).wait();
    rig.queue.finish();
    assert_eq!(data.peek::<u32>(), [8]);
}

fn mistakes(rig: &Rig) {
    let priorities = UR_QUEUE_FLAG_PRIORITY_HIGH | UR_QUEUE_FLAG_PRIORITY_LOW;
    let submissions = UR_QUEUE_FLAG_SUBMISSION_BATCHED | UR_QUEUE_FLAG_SUBMISSION_IMMEDIATE;
    refuses! { call!(urQueueCreate(&rig.context, rig.device, Null, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext, hDevice;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: phQueue;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (pProperties = &queue_properties(NO_SUCH_FLAG));
        UR_RESULT_ERROR_INVALID_QUEUE_PROPERTIES:
            (pProperties = &queue_properties(priorities)),
            (pProperties = &queue_properties(submissions));
    }
    refuses! { call!(urQueueFinish(&rig.queue)); UR_RESULT_ERROR_INVALID_NULL_HANDLE: hQueue; }
    refuses! { call!(urQueueFlush(&rig.queue)); UR_RESULT_ERROR_INVALID_NULL_HANDLE: hQueue; }
    check_query_buffers(check_query!(urQueueGetInfo(&rig.queue, UR_QUEUE_INFO_CONTEXT), hQueue));
}
