//! Recording commands once, and running them many times.

use super::prelude::*;

cases! {
    [USM, COMMAND_BUFFERS];
    describes_itself,
    counts_references,
    may_be_empty[SPIRV],
    runs_nothing_until_enqueued_and_then_each_time[SPIRV],
    takes_a_launch_that_has_no_arguments[SPIRV],
    follows_sync_points[SPIRV, OUT_OF_ORDER],
    in_order_needs_no_sync_points[SPIRV],
    records_usm_commands,
    records_hints[SPIRV, SHARED_USM],
    records_buffer_commands[SPIRV],
    reads_host_memory_when_it_runs,
    runs_on_two_queues_in_turn[SPIRV, OUT_OF_ORDER],
    released_early_lasts_for_its_run[SPIRV],
    takes_events_or_says_that_it_cannot[SPIRV],
    mistakes[SPIRV],
    append_mistakes[SPIRV],
}

/// Appends a command after some sync points, and gives its own.
macro_rules! append {
    ($call:expr, $after:expr) => {{
        let (mut call, mut point) = ($call, u32::MAX);
        let after: &[u32] = &$after;
        (call.numSyncPointsInWaitList, call.pSyncPoint) = (after.len() as u32, &mut point);
        call.pSyncPointWaitList = pointer_or_null(after);
        call.succeed();
        point
    }};
}

fn describes_itself(rig: &Rig) {
    let commands = rig.command_buffer(true, false);
    let bytes: Vec<u8> = commands.info(UR_EXP_COMMAND_BUFFER_INFO_DESCRIPTOR);
    assert_eq!(bytes.len(), size_of::<ur_exp_command_buffer_desc_t>());
    let flags = std::mem::offset_of!(ur_exp_command_buffer_desc_t, isUpdatable);
    assert_eq!(bytes[flags..][..3], [0, 1, 0], "updatable, in order and profiled");
}

fn counts_references(rig: &Rig) {
    rig.command_buffer(false, false).check_counting();
}

fn may_be_empty(rig: &Rig) {
    let (data, commands) = (rig.zeros(1), rig.command_buffer(false, false));
    commands.finalize();
    let slow = rig.late_fill(&data, 1, 1).on(&rig.queue);
    commands.run(&rig.queue);
    assert!(slow.is_complete());
}

fn runs_nothing_until_enqueued_and_then_each_time(rig: &Rig) {
    let (data, commands) = (rig.zeros(100), rig.command_buffer(false, false));
    rig.launch(c"add", &[100], args![&data, 3u32]).record(&commands).succeed();
    commands.finalize();
    assert_eq!(rig.read::<u32>(&data), [0; 100]);
    for _ in 0..20 {
        ok!(urEnqueueCommandBufferExp(&rig.queue, &commands));
    }
    assert_eq!(rig.read::<u32>(&data), [60; 100]);
}

fn takes_a_launch_that_has_no_arguments(rig: &Rig) {
    let (data, kernel, commands) =
        (rig.zeros(1), rig.kernel(c"nothing"), rig.command_buffer(false, false));
    let (slow, add) = (rig.late_fill(&data, 1, 1), rig.launch(c"add", &[1], args![&data, 2u32]));
    let nothing = call!(urCommandBufferAppendKernelLaunchExp(&commands, &kernel, 1, &[0], &[1]));
    let first = append!(slow.record(&commands), []);
    append!(add.record(&commands), [append!(nothing, [first])]);
    refuses! { nothing;
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hCommandBuffer, hKernel;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pGlobalWorkSize;
    }
    commands.finalize();
    commands.run(&rig.queue);
    assert_eq!(rig.read::<u32>(&data), [3]);
}

fn follows_sync_points(rig: &Rig) {
    let (left, right, commands) = (rig.zeros(4), rig.zeros(4), rig.command_buffer(false, false));
    let [slow, slower, add, combine] = [
        rig.late_fill(&left, 4, 1),
        rig.late_fill(&right, 4, 2),
        rig.launch(c"add", &[4], args![&right, 3u32]),
        rig.launch(c"combine", &[4], args![&left, &right]),
    ];
    let first = append!(slow.record(&commands), []);
    let second = append!(slower.record(&commands), []);
    let third = append!(add.record(&commands), [second]);
    append!(combine.record(&commands), [third, first, third]);
    commands.finalize();
    commands.run(&rig.out_of_order_queue());
    assert_eq!(rig.read::<u32>(&left), [31 + 5; 4]);
}

fn in_order_needs_no_sync_points(rig: &Rig) {
    let (data, commands) = (rig.zeros(4), rig.command_buffer(true, false));
    rig.late_fill(&data, 4, 1).record(&commands).succeed();
    // One kernel, with other arguments each time.
    let kernel = rig.kernel(c"mix_in");
    for value in 0..200u32 {
        Launch::new(&kernel, &[4], args![&data, value]).record(&commands).succeed();
    }
    commands.finalize();
    commands.run(&rig.queue);
    let expected = (0..200).fold(1u32, |all, value| all.wrapping_mul(31).wrapping_add(value));
    assert_eq!(rig.read::<u32>(&data), [expected; 4]);
}

fn records_usm_commands(rig: &Rig) {
    for length in [1, 4, 16] {
        let (from, mut expected) = (rig.zeros(64), noise(300, 1));
        let (to, commands) = (rig.upload(&expected), rig.command_buffer(false, false));
        let mut pattern = noise(length, 2);
        expected[7..263].copy_from_slice(&pattern.repeat(256 / length));
        let fill =
            call!(urCommandBufferAppendUSMFillExp(&commands, &from, &pattern[..], length, 256));
        let filled = append!(fill, []);
        std::hint::black_box(&mut pattern).fill(0);
        append!(
            call!(urCommandBufferAppendUSMMemcpyExp(&commands, to.at(7), &from, 256)),
            [filled]
        );
        commands.finalize();
        commands.run(&rig.queue);
        assert_same(&format!("a fill by {length}"), &rig.read(&to), &expected);
    }
}

fn records_hints(rig: &Rig) {
    let data = rig.upload_to(UR_USM_TYPE_SHARED, &[0u32; 4]);
    let (commands, way) = (rig.command_buffer(false, false), UR_USM_MIGRATION_FLAG_HOST_TO_DEVICE);
    let (slow, add) = (rig.late_fill(&data, 4, 1), rig.launch(c"add", &[4], args![&data, 2u32]));
    // A hint may do nothing, but what waits for it still waits for what it waits for.
    let mut last = append!(slow.record(&commands), []);
    last = append!(call!(urCommandBufferAppendUSMPrefetchExp(&commands, &data, 16, way)), [last]);
    let advice = UR_USM_ADVICE_FLAG_DEFAULT;
    last = append!(call!(urCommandBufferAppendUSMAdviseExp(&commands, &data, 16, advice)), [last]);
    append!(add.record(&commands), [last]);
    commands.finalize();
    commands.run(&rig.queue);
    assert_eq!(data.peek::<u32>(), [3; 4]);
}

fn records_buffer_commands(rig: &Rig) {
    let (from, to) = (rig.buffer(&[1u32; 4]), rig.buffer(&[2u32; 4]));
    let commands = rig.command_buffer(true, false);
    ok!(urCommandBufferAppendMemBufferFillExp(&commands, &from, &7u32, 4, 4, 8));
    rig.launch(c"add", &[4], args![&from, 10u32]).record(&commands).succeed();
    ok!(urCommandBufferAppendMemBufferCopyExp(&commands, &from, &to, 4, 0, 12));
    commands.finalize();
    commands.run(&rig.queue);
    assert_eq!(rig.read_buffer::<u32>(&to), [17, 17, 11, 2]);
}

fn reads_host_memory_when_it_runs(rig: &Rig) {
    let (buffer, commands) = (rig.buffer(&[0u32; 2]), rig.command_buffer(true, false));
    let mut host = [0u32; 2];
    let host = host.as_mut_ptr().cast::<c_void>();
    ok!(urCommandBufferAppendMemBufferWriteExp(&commands, &buffer, 4, 4, host));
    ok!(urCommandBufferAppendMemBufferReadExp(&commands, &buffer, 4, 4, host.wrapping_byte_add(4)));
    commands.finalize();
    for value in [5u32, 6] {
        poke(host, &[value]);
        commands.run(&rig.queue);
        assert_eq!(peek::<u32>(host, 2), [value; 2]);
    }
}

fn runs_on_two_queues_in_turn(rig: &Rig) {
    let (data, commands) = (rig.zeros(4), rig.command_buffer(false, false));
    rig.launch(c"add", &[4], args![&data, 1u32]).record(&commands).succeed();
    commands.finalize();
    let mut last = rig.late_fill(&data, 4, 10).on(&rig.queue);
    for queue in [&rig.new_queue(0), &rig.queue, &rig.out_of_order_queue()] {
        last = enqueue!(urEnqueueCommandBufferExp(queue, &commands), [&last]);
    }
    last.wait();
    assert_eq!(rig.read::<u32>(&data), [13; 4]);
}

fn released_early_lasts_for_its_run(rig: &Rig) {
    let (from, to) = (rig.buffer(&[0u32; 4]), rig.buffer(&[0u32; 4]));
    let commands = rig.command_buffer(true, false);
    rig.late_fill(&from, 4, 7).record(&commands).succeed();
    ok!(urCommandBufferAppendMemBufferCopyExp(&commands, &from, &to, 0, 0, 16));
    commands.finalize();
    drop(from);
    ok!(urEnqueueCommandBufferExp(&rig.queue, &commands));
    drop(commands);
    assert_eq!(rig.read_buffer::<u32>(&to), [7; 4]);
}

fn takes_events_or_says_that_it_cannot(rig: &Rig) {
    let (data, commands) = (rig.zeros(4), rig.command_buffer(false, false));
    let slow = rig.late_fill(&data, 4, 1).on(&rig.queue);
    let add = rig.launch(c"add", &[4], args![&data, 2u32]);
    let (mut call, mut done) = (add.record(&commands), Null.convert());
    (call.numEventsInWaitList, call.phEventWaitList, call.phEvent) = (1, &slow.raw, &mut done);
    if !says(rig, UR_DEVICE_INFO_COMMAND_BUFFER_EVENT_SUPPORT_EXP) {
        return assert_eq!(call.result(), UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
    }
    call.succeed();
    commands.finalize();
    let queue = rig.new_queue(0);
    ok!(urEnqueueCommandBufferExp(&queue, &commands));
    Event::new(done).wait();
    assert_eq!(rig.read::<u32>(&data), [3; 4]);
    queue.finish();
}

fn mistakes(rig: &Rig) {
    let commands = rig.command_buffer(false, false);
    let description = ur_exp_command_buffer_desc_t::default();
    refuses! { call!(urCommandBufferCreateExp(&rig.context, rig.device, &description, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext, hDevice;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pCommandBufferDesc, phCommandBuffer;
    }
    let run = call!(urEnqueueCommandBufferExp(&rig.queue, &commands));
    assert_ne!(run.result(), UR_RESULT_SUCCESS, "a run before it is finalised");
    commands.finalize();
    refuses! { run; UR_RESULT_ERROR_INVALID_NULL_HANDLE: hCommandBuffer; }
    refuses! { call!(urCommandBufferFinalizeExp(&commands));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hCommandBuffer;
        UR_RESULT_ERROR_INVALID_OPERATION: (hCommandBuffer = &commands);
    }
    let late = rig.launch(c"nothing", &[1], args![]).record(&commands).result();
    assert_ne!(late, UR_RESULT_SUCCESS, "an append after it is finalised");
    let count = UR_EXP_COMMAND_BUFFER_INFO_REFERENCE_COUNT;
    check_query_buffers(check_query!(urCommandBufferGetInfoExp(&commands, count), hCommandBuffer));
}

fn append_mistakes(rig: &Rig) {
    let (data, other, buffer) = (rig.zeros(4), rig.zeros(4), rig.buffer(&[0u32; 4]));
    let commands = rig.command_buffer(false, false);
    let add = rig.launch(c"add", &[4], args![&data, 1u32]);
    let point = append!(add.record(&commands), []);
    refuses! { add.record(&commands);
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hCommandBuffer, hKernel;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pGlobalWorkSize, pArgs;
        UR_RESULT_ERROR_INVALID_WORK_DIMENSION: workDim;
        UR_RESULT_ERROR_INVALID_OPERATION: (phCommand = Unread);
        UR_RESULT_ERROR_INVALID_VALUE:
            (numKernelAlternatives = 1, phKernelAlternatives = &mut [add.kernel.raw]);
        UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_SYNC_POINT_WAIT_LIST_EXP:
            (numSyncPointsInWaitList = 1), (pSyncPointWaitList = &point);
        UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_SYNC_POINT_EXP:
            (numSyncPointsInWaitList = 1, pSyncPointWaitList = &[point + 100]);
    }
    refuses! { call!(urCommandBufferAppendUSMMemcpyExp(&commands, &data, &other, 16));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hCommandBuffer;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pDst, pSrc;
        UR_RESULT_ERROR_INVALID_SIZE: size, (size = 17);
    }
    refuses! { call!(urCommandBufferAppendUSMFillExp(&commands, &data, &0u32, 4, 16));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hCommandBuffer;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pMemory, pPattern;
        UR_RESULT_ERROR_INVALID_SIZE: size, patternSize, (size = 6), (size = 20);
    }
    refuses! { call!(urCommandBufferAppendMemBufferFillExp(&commands, &buffer, &0u32, 4, 0, 16));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hCommandBuffer, hBuffer;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pPattern;
        UR_RESULT_ERROR_INVALID_SIZE: (offset = 4);
    }
    refuses! { call!(urCommandBufferAppendMemBufferCopyExp(&commands, &buffer, &buffer, 0, 8, 8));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hCommandBuffer, hSrcMem, hDstMem;
    }
    refuses! { call!(urCommandBufferAppendMemBufferReadExp(&commands, &buffer, 0, 16, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hCommandBuffer, hBuffer;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pDst;
    }
    refuses! { call!(urCommandBufferAppendMemBufferWriteExp(&commands, &buffer, 0, 4, &0u32));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hCommandBuffer, hBuffer;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pSrc;
    }
}
