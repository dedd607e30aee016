//! Events that the commands of a command buffer wait for and signal.

use super::prelude::*;

cases! {
    [SPIRV, USM, COMMAND_BUFFERS, RECORDED_EVENTS];
    is_signalled_again_at_each_run,
    orders_two_command_buffers,
    is_signalled_before_later_commands_can_run[HOST_TASKS].alone(),
    fill_waits_and_signals,
    waits_are_replaced[UPDATE_EVENTS],
    signal_is_replaced[UPDATE_EVENTS],
}

/// Appends a launch that waits for an event, if any, and gives its own event and its handle.
#[track_caller]
fn append(
    commands: &CommandBuffer,
    launch: Launch,
    after: Option<&Event>,
    is_updatable: bool,
) -> (Event, ur_exp_command_buffer_command_handle_t) {
    let (mut call, mut event, mut command) =
        (launch.record(commands), Null.convert(), Null.convert());
    if let Some(after) = after {
        (call.numEventsInWaitList, call.phEventWaitList) = (1, &after.raw);
    }
    if is_updatable {
        call.phCommand = &mut command;
    }
    call.phEvent = &mut event;
    call.succeed();
    (Event::new(event), command)
}

fn is_signalled_again_at_each_run(rig: &Rig) {
    let (data, commands, queue) = (rig.zeros(4), rig.command_buffer(true, false), rig.new_queue(0));
    let (filled, _) = append(&commands, rig.late_fill(&data, 4, 1), None, false);
    commands.finalize();
    assert_eq!(UR_COMMAND_KERNEL_LAUNCH, filled.info(UR_EVENT_INFO_COMMAND_TYPE));
    for value in [2u32, 3] {
        ok!(urEnqueueCommandBufferExp(&queue, &commands));
        rig.launch(c"add", &[4], args![&data, value]).call(&rig.queue).after(&[&filled]);
        assert_eq!(rig.read::<u32>(&data), [1 + value; 4]);
        assert!(filled.is_complete());
    }
    queue.finish();
}

fn orders_two_command_buffers(rig: &Rig) {
    let (data, [first, second]) =
        (rig.zeros(4), [(); 2].map(|()| rig.command_buffer(false, false)));
    let (filled, _) = append(&first, rig.late_fill(&data, 4, 1), None, false);
    append(&second, rig.launch(c"add", &[4], args![&data, 2u32]), Some(&filled), false);
    drop(filled);
    [&first, &second].into_iter().for_each(CommandBuffer::finalize);
    let queue = rig.new_queue(0);
    for _ in 0..2 {
        ok!(urEnqueueCommandBufferExp(&queue, &first));
        second.run(&rig.queue);
        queue.finish();
        assert_eq!(rig.read::<u32>(&data), [3; 4]);
    }
}

fn is_signalled_before_later_commands_can_run(rig: &Rig) {
    let (data, commands) = (rig.zeros(1), rig.command_buffer(true, false));
    let add = |value: u32| rig.launch(c"add", &[1], args![&data, value]);
    let ([one, ten], [held, queue]) = ([1, 10].map(add), [0; 2].map(|flags| rig.new_queue(flags)));
    let (early, _) = append(&commands, one, None, false);
    let gate = Gate::shut();
    let opened = gate.task(&held).after(&[]);
    let (late, _) = append(&commands, ten, Some(&opened), false);
    commands.finalize();
    let run = enqueue!(urEnqueueCommandBufferExp(&queue, &commands));
    early.wait();
    assert!(!late.is_complete() && !run.is_complete());
    drop(gate);
    run.wait();
    assert!(late.is_complete());
    assert_eq!(rig.read::<u32>(&data), [11]);
}

fn fill_waits_and_signals(rig: &Rig) {
    let (data, commands, queue) =
        (rig.zeros(4), rig.command_buffer(false, false), rig.new_queue(0));
    let (slow, mut raw) = (rig.late_fill(&data, 4, 1).on(&rig.queue), Null.convert());
    ok!(urCommandBufferAppendUSMFillExp(
        &commands,
        &data,
        &7u32,
        4,
        8,
        0,
        Null,
        1,
        &slow.raw,
        Null,
        Out(&mut raw)
    ));
    let filled = Event::new(raw);
    commands.finalize();
    ok!(urEnqueueCommandBufferExp(&queue, &commands));
    filled.wait();
    assert_eq!(rig.read::<u32>(&data), [7, 7, 1, 1]);
    assert_eq!(UR_COMMAND_USM_FILL, filled.info(UR_EVENT_INFO_COMMAND_TYPE));
    queue.finish();
}

fn waits_are_replaced(rig: &Rig) {
    let (data, commands, queue) = (rig.zeros(4), rig.command_buffer(false, true), rig.new_queue(0));
    let add = rig.launch(c"add", &[4], args![&data, 2u32]);
    let (_, command) = append(&commands, add, Some(&rig.past_event()), true);
    commands.finalize();
    commands.run(&queue);
    let slow = rig.late_fill(&data, 4, 10).on(&rig.queue);
    let update = call!(urCommandBufferUpdateWaitEventsExp(command, 1, &slow.raw));
    update.succeed();
    commands.run(&queue);
    assert_eq!(rig.read::<u32>(&data), [12; 4]);
    let two = [slow.raw; 2];
    refuses! { update;
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hCommand;
        UR_RESULT_ERROR_INVALID_EVENT_WAIT_LIST: phEventWaitList, (numEventsInWaitList = 2u32, phEventWaitList = &two);
    }
}

fn signal_is_replaced(rig: &Rig) {
    let (data, commands, queue) = (rig.zeros(4), rig.command_buffer(false, true), rig.new_queue(0));
    let (old, command) = append(&commands, rig.late_fill(&data, 4, 1), None, true);
    commands.finalize();
    commands.run(&queue);
    let new: Event = create!(urCommandBufferUpdateSignalEventExp(command));
    ok!(urEnqueueCommandBufferExp(&queue, &commands));
    assert!(old.is_complete(), "the old event stands for the first run");
    rig.launch(c"add", &[4], args![&data, 2u32]).call(&rig.queue).after(&[&new]);
    queue.finish();
    assert_eq!(rig.read::<u32>(&data), [3; 4]);
    refuses! { call!(urCommandBufferUpdateSignalEventExp(command, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hCommand;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: phSignalEvent;
    }
}
