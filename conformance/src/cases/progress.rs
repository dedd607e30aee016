//! An event depends on its own command alone: not on later ones, nor on another thread's wait.
//!
//! The later command is held up by a [`Gate`], which a case opens only once it has seen the event
//! complete. So an adapter that ties the two together hangs. All that a case needs is made before
//! the gate shuts, since a driver may wait for the whole device when it allocates or loads code.

use std::sync::Barrier;
use std::thread;

use super::prelude::*;

cases! {
    [SPIRV, USM, HOST_USM, HOST_TASKS];
    polling_sees_past_a_blocked_command[OUT_OF_ORDER],
    wait_ends_ahead_of_a_blocked_command[OUT_OF_ORDER],
    wait_on_another_thread_ends_ahead_of_a_blocked_command[OUT_OF_ORDER],
    callback_runs_ahead_of_a_blocked_command[OUT_OF_ORDER],
    another_queue_goes_on_ahead_of_a_blocked_command[OUT_OF_ORDER].alone(),
    polling_goes_on_while_a_thread_finishes_the_queue,
    polling_goes_on_while_a_thread_waits_for_the_event,
    polling_goes_on_while_a_thread_is_in_a_blocking_copy,
}

const LATE: u32 = 7;

/// How the command after the event comes to be blocked.
#[derive(Clone, Copy, Debug)]
enum Later {
    /// It is the gate, with no wait list and no event.
    Follows,
    /// It is the gate, and lists the event.
    Depends,
    /// It is a kernel that lists the event, and a gate on another queue.
    DependsOnBoth,
}

/// Has `see_complete` return while a later command of the event's queue is blocked, in each way.
fn check_ahead_of_a_blocked_command(rig: &Rig, see_complete: impl Fn(&Event)) {
    let (in_order, out_of_order) = (rig.new_queue(0), rig.out_of_order_queue());
    let data = rig.allocate(UR_USM_TYPE_HOST, 4);
    let (fill, add) = (rig.late_fill(&data, 1, LATE), rig.launch(c"add", &[1], args![&data, 1u32]));
    // A driver may load a kernel at its first launch.
    add.on(&in_order).wait();
    for (order, queue, later) in [
        ("in order", &in_order, Later::Follows),
        ("in order", &in_order, Later::Depends),
        ("in order", &in_order, Later::DependsOnBoth),
        ("out of order", &out_of_order, Later::Depends),
        ("out of order", &out_of_order, Later::DependsOnBoth),
    ] {
        poke(data.at(0), &[0u32]);
        let (gate, event) = (Gate::shut(), fill.on(queue));
        match later {
            Later::Follows => gate.task(queue).succeed(),
            Later::Depends => drop(gate.task(queue).after(&[&event])),
            Later::DependsOnBoth => {
                let shut = gate.task(&rig.queue).after(&[&event]);
                add.call(queue).after(&[&event, &shut]);
            }
        }
        ok!(urQueueFlush(queue));
        see_complete(&event);
        assert_eq!(data.peek::<u32>(), [LATE], "{order}, where the later command {later:?}");
        drop(gate);
        queue.finish();
    }
}

fn polling_sees_past_a_blocked_command(rig: &Rig) {
    check_ahead_of_a_blocked_command(rig, Event::poll_until_complete);
}

fn wait_ends_ahead_of_a_blocked_command(rig: &Rig) {
    check_ahead_of_a_blocked_command(rig, Event::wait);
}

fn wait_on_another_thread_ends_ahead_of_a_blocked_command(rig: &Rig) {
    check_ahead_of_a_blocked_command(rig, |event| on_threads(2, |_| event.wait()));
}

fn callback_runs_ahead_of_a_blocked_command(rig: &Rig) {
    check_ahead_of_a_blocked_command(rig, |event| event.when(UR_EXECUTION_INFO_COMPLETE, || ()));
}

fn another_queue_goes_on_ahead_of_a_blocked_command(rig: &Rig) {
    let (other, nothing) = (rig.new_queue(0), rig.launch(c"nothing", &[1], args![]));
    nothing.on(&other).wait();
    check_ahead_of_a_blocked_command(rig, |event| nothing.call(&other).after(&[event]).wait());
}

/// Polls a slow kernel and the gate behind it, while another thread is in `block`, which is given
/// the gate's event. The kernel's pause is that thread's time to get inside its call.
fn check_polling_beside(rig: &Rig, block: impl Fn(&Event) + Sync) {
    let (data, gate, start) = (rig.zeros(1), Gate::shut(), Barrier::new(2));
    let slow = rig.late_fill(&data, 1, LATE).on(&rig.queue);
    let shut = gate.task(&rig.queue).after(&[]);
    ok!(urQueueFlush(&rig.queue));
    thread::scope(|scope| {
        scope.spawn(|| {
            start.wait();
            block(&shut);
            assert!(shut.is_complete(), "the blocking call has returned early");
        });
        start.wait();
        slow.poll_until_complete();
        assert!(!shut.is_complete(), "a host task is complete before it has returned");
        drop(gate);
    });
}

fn polling_goes_on_while_a_thread_finishes_the_queue(rig: &Rig) {
    check_polling_beside(rig, |_| rig.queue.finish());
}

fn polling_goes_on_while_a_thread_waits_for_the_event(rig: &Rig) {
    check_polling_beside(rig, Event::wait);
}

fn polling_goes_on_while_a_thread_is_in_a_blocking_copy(rig: &Rig) {
    let data = rig.zeros(1);
    check_polling_beside(rig, |_| drop(rig.read::<u32>(&data)));
    check_polling_beside(rig, |shut| {
        enqueue!(urEnqueueUSMMemcpy(&rig.queue, true, &mut 0u32, &data, 4), [shut]);
    });
}
