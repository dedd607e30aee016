//! A failure belongs to the command that failed: its event and its queue's next finish report it.

use std::thread;
use std::time::Duration;

use super::prelude::*;

cases! {
    [SPIRV, USM, TRANSLATOR];
    event_and_next_finish_name_the_assertion,
    no_other_call_reports_it[OUT_OF_ORDER],
    second_is_not_lost_behind_the_first[OUT_OF_ORDER],
    wait_for_several_ends_when_all_have[HOST_TASKS],
    command_buffer_fails_as_one_command[COMMAND_BUFFERS],
    release_of_the_queue_reports_what_nothing_else_has,
}

/// A launch whose assertion fails in one work-item, and the memory that it halves.
pub fn failing(rig: &Rig, item: usize) -> (Launch, Usm) {
    let data = rig.upload(&Vec::from_iter((0..4).map(|at| if at == item { 7u32 } else { 4 })));
    let kernel = rig.kernel_of(language_module!("assertion"), "halve");
    (Launch::new(&kernel, &[4], args![&data]).group(&[2]), data)
}

#[track_caller]
fn check(call: impl Call, items: &[usize]) {
    let message = expect_refusal(call, "a failed assertion", &[UR_RESULT_ERROR_ADAPTER_SPECIFIC]);
    assert_mentions(&message, &["halve.cpp:42", "void halve()", "data[i] % 2 == 0"]);
    for item in 0..4 {
        let is_named =
            message.contains(&format!("work-item [{item}, 0, 0], local id [{}, 0, 0]", item % 2));
        assert_eq!(is_named, items.contains(&item), "work-item {item} in:\n{message}");
    }
}

fn event_and_next_finish_name_the_assertion(rig: &Rig) {
    let (launch, data) = failing(rig, 2);
    let event = launch.on(&rig.queue);
    check(call!(urEventWait(1, &[event.raw])), &[2]);
    check(call!(urQueueFinish(&rig.queue)), &[2]);
    rig.queue.finish();
    let (name, mut status) = (UR_EVENT_INFO_COMMAND_EXECUTION_STATUS, 0u32);
    check(call!(urEventGetInfo(&event, name, 4, &mut status)), &[2]);
    assert_eq!(status, UR_EVENT_STATUS_ERROR.0);
    // Only that work-item has stopped, and the queue goes on.
    assert_eq!(rig.read::<u32>(&data), [2, 2, 7, 2]);
}

fn no_other_call_reports_it(rig: &Rig) {
    let (launch, data) = failing(rig, 1);
    for queue in [rig.new_queue(0), rig.out_of_order_queue()] {
        let before = enqueue!(urEnqueueEventsWait(&queue));
        let failed = launch.on(&queue);
        let after = enqueue!(urEnqueueUSMMemcpy(&queue, true, &mut 0u32, &data, 4), [&failed]);
        let elsewhere = enqueue!(urEnqueueEventsWait(&rig.queue), [&failed]);
        [&before, &after, &elsewhere].into_iter().for_each(Event::wait);
        failed.when(UR_EXECUTION_INFO_COMPLETE, || ());
        rig.queue.finish();
        queue.info::<bool>(UR_QUEUE_INFO_EMPTY);
        drop(rig.zeros(1));
        check(call!(urQueueFinish(&queue)), &[1]);
        ok!(urEnqueueUSMMemcpy(&rig.queue, true, &data, &[4u32, 7, 4, 4], 16));
    }
}

fn second_is_not_lost_behind_the_first(rig: &Rig) {
    for queue in [rig.new_queue(0), rig.out_of_order_queue()] {
        let launches = [0, 3].map(|item| failing(rig, item));
        let [first, second] = launches.each_ref().map(|(launch, _)| launch.on(&queue));
        check(call!(urEventWait(1, &[second.raw])), &[3]);
        check(call!(urQueueFinish(&queue)), &[0, 3]);
        check(call!(urEventWait(1, &[first.raw])), &[0]);
        queue.finish();
    }
}

fn wait_for_several_ends_when_all_have(rig: &Rig) {
    let ((launch, _data), queue) = (failing(rig, 0), rig.new_queue(0));
    let failed = launch.on(&queue);
    check(call!(urQueueFinish(&queue)), &[0]);
    let gate = Gate::shut();
    let slow = gate.task(&rig.queue).after(&[]);
    thread::scope(|scope| {
        // The pause decides only how surely an early return is caught.
        scope.spawn(|| (thread::sleep(Duration::from_millis(50)), drop(gate)));
        check(call!(urEventWait(2, &[failed.raw, slow.raw])), &[0]);
        assert!(slow.is_complete());
    });
}

fn command_buffer_fails_as_one_command(rig: &Rig) {
    let (launches, commands) =
        ([1, 2].map(|item| failing(rig, item)), rig.command_buffer(true, false));
    launches.iter().for_each(|(launch, _)| launch.record(&commands).succeed());
    commands.finalize();
    let event = enqueue!(urEnqueueCommandBufferExp(&rig.queue, &commands));
    check(call!(urEventWait(1, &[event.raw])), &[1, 2]);
    check(call!(urQueueFinish(&rig.queue)), &[1, 2]);
}

fn release_of_the_queue_reports_what_nothing_else_has(rig: &Rig) {
    let (launches, queue) = ([1, 2].map(|item| failing(rig, item)), rig.new_queue(0));
    let [told, _] = launches.each_ref().map(|(launch, _)| launch.on(&queue));
    check(call!(urEventWait(1, &[told.raw])), &[1]);
    check(call!(urQueueRelease(&*std::mem::ManuallyDrop::new(queue))), &[2]);
}
