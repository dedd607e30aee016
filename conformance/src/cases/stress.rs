//! Many threads, many launches, and processes that end or split at a bad moment.

use super::guest::process_status;
use super::prelude::*;

cases! {
    [USM];
    threads_make_the_first_use_of_a_queue_together[OUT_OF_ORDER],
    threads_share_queues_and_a_kernel[SPIRV, OUT_OF_ORDER],
    threads_make_and_release_their_own_objects[SPIRV],
    threads_build_at_once[SPIRV, LINKER],
    many_launches_without_events_keep_their_order[SPIRV],
    ten_million_launches_need_no_more_memory_than_one_million[SPIRV].long().alone(),
    exit_with_work_in_flight_without_releasing[SPIRV].alone(),
    forked_child_works_or_says_why_not[SPIRV],
}

const THREADS: usize = 16;

fn threads_make_the_first_use_of_a_queue_together(rig: &Rig) {
    for round in 0..5u32 {
        let (data, queue) = (rig.zeros(THREADS), rig.out_of_order_queue());
        on_threads(THREADS, |thread| {
            ok!(urEnqueueUSMFill(&queue, data.at(4 * thread), 4, &!round, 4))
        });
        queue.finish();
        assert_eq!(rig.read::<u32>(&data), [!round; THREADS]);
    }
}

fn threads_share_queues_and_a_kernel(rig: &Rig) {
    let (data, kernel) = (rig.zeros(THREADS), rig.kernel(c"add"));
    let queues = [rig.new_queue(0), rig.out_of_order_queue()];
    on_threads(THREADS, |thread| {
        let launch = Launch::new(&kernel, &[1], args![data.at(4 * thread), thread as u32]);
        let mut last = launch.on(&queues[0]);
        for round in 1..50 {
            last = launch.call(&queues[(round + thread) / 3 % 2]).after(&[&last]);
            if round % 16 == thread {
                queues[thread % 2].finish();
            }
        }
        last.wait();
    });
    assert_eq!(rig.read::<u32>(&data), Vec::from_iter((0..THREADS as u32).map(|add| 50 * add)));
}

fn threads_make_and_release_their_own_objects(rig: &Rig) {
    rig.program_with(c"combine");
    on_threads(THREADS, |thread| {
        for round in 0..10 {
            let own = Rig::within(rig.client, rig.context.clone(), rig.device);
            let (usm, buffer) = (own.upload(&[thread as u32]), own.buffer(&[round]));
            rig.launch(c"combine", &[1], args![&usm, &buffer]).on(&own.queue);
            assert_eq!(own.read::<u32>(&usm), [31 * thread as u32 + round]);
        }
    });
}

fn threads_build_at_once(rig: &Rig) {
    let data = rig.upload(&[1u32]);
    on_threads(4, |_| {
        let kernel = create!(urKernelCreate(&rig.linked_program(), c"triple_all"));
        Launch::new(&kernel, &[1], args![&data]).on(&rig.queue);
    });
    assert_eq!(rig.read::<u32>(&data), [81]);
}

/// Launches with no event and no pause, in an order that the result depends on.
fn launch_many(rig: &Rig, count: usize) {
    let (data, kernel) = (rig.zeros(1), rig.kernel(c"mix_in"));
    let launches = [0u32, 1, 2].map(|value| Launch::new(&kernel, &[1], args![&data, value]));
    let (calls, mut expected) = (launches.each_ref().map(|launch| launch.call(&rig.queue)), 0u32);
    for value in (0..3).cycle().take(count) {
        calls[value].succeed();
        expected = expected.wrapping_mul(31).wrapping_add(value as u32);
    }
    assert_eq!(rig.read::<u32>(&data), [expected]);
}

fn many_launches_without_events_keep_their_order(rig: &Rig) {
    launch_many(rig, 20_000);
}

fn ten_million_launches_need_no_more_memory_than_one_million(rig: &Rig) {
    let [before, after] = [1_000_000, 10_000_000].map(|count| {
        launch_many(rig, count);
        process_status("VmHWM:")
    });
    // One byte kept for each launch would be past this margin.
    assert!(after < before + 8192, "the peak rose from {before} KiB to {after} KiB");
}

fn exit_with_work_in_flight_without_releasing(rig: &Rig) {
    let data = rig.zeros(64);
    for value in 0..4 {
        rig.late_fill(&data, 64, value).on(&rig.queue);
    }
    ok!(urQueueFlush(&rig.queue));
    std::process::exit(0);
}

fn forked_child_works_or_says_why_not(rig: &Rig) {
    let data = rig.zeros(4);
    rig.late_fill(&data, 4, 1).on(&rig.queue);
    in_forked_child(true, || fill_in_child(rig.context.raw, rig.device));
    rig.launch(c"add", &[4], args![&data, 2u32]).on(&rig.queue);
    assert_eq!(rig.read::<u32>(&data), [3; 4]);
}

/// Forks a child whose `work` must say true. If it `may_refuse`, a call may fail and blame the fork.
pub fn in_forked_child(may_refuse: bool, work: impl FnOnce() -> Option<bool>) {
    // SAFETY: the child makes only UR calls, whose safety after a fork is what the case judges.
    let child = unsafe { libc::fork() };
    if child == 0 {
        // SAFETY: this only asks for a signal, which ends the child if it hangs.
        unsafe { libc::alarm(10) };
        let is_explained = || last_result().is_none_or(|(_, message)| message.contains("fork"));
        std::process::exit(i32::from(!work().unwrap_or_else(|| may_refuse && is_explained())));
    }
    // The child may print a diagnostic.
    note_that_a_call_failed();
    let mut status = 0;
    // SAFETY: `status` can be written.
    assert_eq!(unsafe { libc::waitpid(child, &mut status, 0) }, child);
    assert_ne!(status, libc::SIGALRM, "the child hung");
    assert_eq!(status, 0, "the child crashed, got wrong data, or failed without good cause");
}

/// Whether a fill gives the right data, or none if a call fails.
pub fn fill_in_child(context: ur_context_handle_t, device: Device) -> Option<bool> {
    let step = |result| (result == UR_RESULT_SUCCESS).then_some(());
    let (mut queue, mut data, mut found) = (Null.convert(), Null.convert(), 0u32);
    step(result!(urQueueCreate(context, device, Null, Out(&mut queue))))?;
    step(result!(urUSMDeviceAlloc(context, device, Null, Null, 4, Out(&mut data))))?;
    step(result!(urEnqueueUSMFill(queue, data, 4, &7u32, 4)))?;
    step(result!(urEnqueueUSMMemcpy(queue, true, &mut found, data, 4)))?;
    Some(found == 7)
}
