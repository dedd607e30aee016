//! No allocation, free, release or query waits for work that it does not depend on.
//!
//! Each case makes its calls while a [`Gate`] is shut, so an adapter that waits hangs.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use super::prelude::*;
use crate::kernels::BASICS;

cases! {
    [USM, HOST_TASKS, LAST_RESULT];
    frees_and_allocations_pass_a_blocked_queue,
    releases_pass_a_blocked_queue[SPIRV, COMMAND_BUFFERS],
    frees_and_queries_pass_a_full_queue,
    unregistering_unused_memory_passes_a_blocked_queue[REGISTRATION, CPU],
    last_release_of_a_queue_waits_for_its_own_work[SPIRV, HOST_USM],
}

/// Three of these are more than the cache keeps on the host or on a small GPU.
const LARGE: usize = 512 << 20;

fn frees_and_allocations_pass_a_blocked_queue(rig: &Rig) {
    // What one round has freed may go back to the driver just as the next begins.
    for _ in 0..3 {
        let large = [(); 3].map(|()| rig.allocate(UR_USM_TYPE_DEVICE, LARGE));
        let _gate = Gate::on(&rig.queue);
        drop(large);
        rig.usm_kinds().into_iter().for_each(|kind| drop(rig.allocate(kind, 64)));
        rig.device.optional_info::<u64>(UR_DEVICE_INFO_GLOBAL_MEM_FREE);
    }
    rig.queue.finish();
}

fn releases_pass_a_blocked_queue(rig: &Rig) {
    let (other, buffer) = (Rig::new(rig.client), rig.buffer(&[0u32]));
    let (queue, commands) = (rig.new_queue(0), rig.command_buffer(true, false));
    let add = Launch::new(&rig.kernel_of(BASICS.spirv, "add"), &[1], args![&buffer, 1u32]);
    add.record(&commands).succeed();
    commands.finalize();
    commands.run(&queue);
    let event = add.on(&queue);
    assert_eq!((event.wait(), rig.read_buffer::<u32>(&buffer)), ((), vec![2]));

    let gate = Gate::on(&rig.queue);
    drop((queue, event, commands, add, buffer, other));
    drop(gate);
    rig.queue.finish();
}

fn frees_and_queries_pass_a_full_queue(rig: &Rig) {
    const FILLS: usize = 10_000;
    let (word, unused, added) = (rig.zeros(1), rig.zeros(16), AtomicUsize::new(0));
    let gate = Gate::shut();
    let shut = gate.task(&rig.queue).after(&[]);
    thread::scope(|scope| {
        scope.spawn(|| {
            for value in 1..=FILLS as u32 {
                ok!(urEnqueueUSMFill(&rig.queue, &word, 4, &value, 4));
                added.fetch_add(1, Relaxed);
            }
        });
        // The pause decides only how surely the submitter has been blocked.
        let mut seen = 0;
        while seen == 0 || seen != added.load(Relaxed) {
            seen = added.load(Relaxed);
            thread::sleep(Duration::from_millis(50));
        }
        drop(unused);
        assert!(!shut.is_complete() && !rig.queue.info::<bool>(UR_QUEUE_INFO_EMPTY));
        drop(gate);
    });
    assert_eq!(rig.read::<u32>(&word), [FILLS as u32]);
}

/// GPUs' drivers wait for the whole device here, and the call cannot be put off.
fn unregistering_unused_memory_passes_a_blocked_queue(rig: &Rig) {
    let (mut pages, word) = (vec![0u8; 8192], rig.zeros(1));
    let page = pages.as_mut_ptr().map_addr(|at| at.next_multiple_of(4096)).cast::<c_void>();
    ok!(urUSMHostAllocRegisterExp(&rig.context, page, 4096));
    let gate = Gate::on(&rig.queue);
    ok!(urEnqueueUSMFill(&rig.queue, &word, 4, &7u32, 4));
    ok!(urUSMHostAllocUnregisterExp(&rig.context, page));
    drop(gate);
    assert_eq!(rig.read::<u32>(&word), [7]);
}

fn last_release_of_a_queue_waits_for_its_own_work(rig: &Rig) {
    let (queue, data) = (rig.new_queue(0), rig.upload_to(UR_USM_TYPE_HOST, &[0u32]));
    let fill = rig.late_fill(&data, 1, 7);
    let event = fill.on(&queue);
    drop(queue);
    assert_eq!(data.peek::<u32>(), [7]);
    assert!(event.is_complete());
}
