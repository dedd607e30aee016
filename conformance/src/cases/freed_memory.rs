//! The cache of freed memory is invisible.

use super::prelude::*;

cases! {
    [USM, LAST_RESULT];
    command_that_names_freed_memory_says_so[SPIRV],
    recorded_command_whose_memory_was_freed_says_so[COMMAND_BUFFERS],
    nearly_all_of_the_device_can_be_had[OWN_MEMORY, FREE_MEMORY],
    temporaries_that_fit_never_run_out[OWN_MEMORY, FREE_MEMORY, SPIRV],
}

#[track_caller]
fn check(call: impl Call, at: *mut c_void) {
    let message = expect_refusal(call, "freed memory", &[UR_RESULT_ERROR_INVALID_VALUE]);
    assert_mentions(&message, &["freed", &format!("{at:p}")]);
}

fn command_that_names_freed_memory_says_so(rig: &Rig) {
    let (live, queue) = (rig.zeros(64), &rig.queue);
    for kind in rig.usm_kinds() {
        // An odd size leaves its block a tail, so that no other array ends where one starts.
        let memory = rig.allocate(kind, 1000);
        let (at, add) = (memory.at(0), rig.launch(c"add", &[1], args![&memory, 1u32]));
        add.on(queue).wait();
        call!(urEnqueueUSMMemcpy(queue, true, at, &live, 64)).succeed();
        drop(memory);
        let inside = at.wrapping_byte_add(64);
        check(call!(urEnqueueUSMMemcpy(queue, true, at, &live, 64)), at);
        check(call!(urEnqueueUSMMemcpy(queue, true, &live, inside, 64)), at);
        check(call!(urEnqueueUSMFill(queue, inside, 4, &0u32, 4)), at);
        check(call!(urEnqueueUSMPrefetch(queue, at, 64)), at);
        if at != live.at(live.size) {
            check(add.call(queue), at);
        }
    }
}

fn recorded_command_whose_memory_was_freed_says_so(rig: &Rig) {
    let (memory, commands) = (rig.zeros(1), rig.command_buffer(true, false));
    ok!(urCommandBufferAppendUSMFillExp(&commands, &memory, &7u32, 4, 4));
    commands.finalize();
    commands.run(&rig.queue);
    let at = memory.at(0);
    drop(memory);
    check(call!(urEnqueueCommandBufferExp(&rig.queue, &commands)), at);
}

fn free_memory(rig: &Rig) -> usize {
    rig.device.info(UR_DEVICE_INFO_GLOBAL_MEM_FREE)
}

fn nearly_all_of_the_device_can_be_had(rig: &Rig) {
    let (free, mut held, mut pointer) = (free_memory(rig), Vec::new(), std::ptr::null_mut());
    // Sizes just past a power of two are the worst for size classes.
    for size in [32, 512].map(|part| (1 << (free / part).ilog2()) + 1) {
        let allocate =
            call!(urUSMDeviceAlloc(&rig.context, rig.device, Null, Null, size, &mut pointer));
        while allocate.result() == UR_RESULT_SUCCESS {
            held.push(Usm::new(&rig.context, pointer, size));
        }
    }
    let had: usize = held.iter().map(|memory| memory.size).sum();
    assert!(had >= free / 100 * 98, "{had} of {free} free bytes could be had");
    drop(held);
    assert!(free_memory(rig) >= free / 100 * 98, "freed memory does not count as free");
}

fn temporaries_that_fit_never_run_out(rig: &Rig) {
    let largest =
        (free_memory(rig) / 5 * 2).min(rig.device.info(UR_DEVICE_INFO_MAX_MEM_ALLOC_SIZE));
    rig.program_with(c"late_fill");
    on_threads(2, |thread| {
        let queue = rig.new_queue(0);
        for round in 0..10 {
            let temporary = rig.allocate(UR_USM_TYPE_DEVICE, largest / (1 + (round + thread) % 3));
            rig.late_fill(&temporary, 1, 0).call(&queue).succeed();
        }
    });
}
