//! Changing the launches of a finalised command buffer.

use super::prelude::*;

cases! {
    [SPIRV, USM, UPDATE];
    changes_a_value_and_keeps_the_rest,
    changes_pointers_and_buffers,
    changes_several_launches_at_once,
    leaves_a_run_in_flight_as_it_was,
    changes_the_size_of_local_memory[UPDATE_RANGE],
    changes_the_range[UPDATE_RANGE],
    changes_the_kernel[UPDATE_KERNEL],
    takes_a_wide_value_that_loses_nothing[TRANSLATOR],
    mistakes,
}

type Update = ur_exp_command_buffer_update_kernel_launch_desc_t;
type NewValue = ur_exp_command_buffer_update_value_arg_desc_t;

/// Appends a launch, and gives an update of it that changes nothing.
fn append(commands: &CommandBuffer, launch: &Launch, alternatives: &[&Kernel]) -> Update {
    let alternatives: Vec<_> = alternatives.iter().map(|kernel| kernel.raw).collect();
    let stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_KERNEL_LAUNCH_DESC;
    let mut update = Update { stype, newWorkDim: 1, ..Default::default() };
    let mut call = launch.record(commands);
    call.numKernelAlternatives = alternatives.len() as u32;
    call.phKernelAlternatives = pointer_or_null(&alternatives).cast_mut();
    call.phCommand = &mut update.hCommand;
    call.succeed();
    update
}

/// A finalised command buffer of one launch.
fn record(rig: &Rig, launch: &Launch) -> (CommandBuffer, Update) {
    let commands = rig.command_buffer(true, true);
    let update = append(&commands, launch, &[]);
    commands.finalize();
    (commands, update)
}

fn value<T: Plain>(index: u32, value: &T) -> NewValue {
    NewValue {
        stype: UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_VALUE_ARG_DESC,
        argIndex: index,
        argSize: size_of::<T>(),
        pNewValueArg: value.convert(),
        ..Default::default()
    }
}

fn with_value(update: Update, value: &NewValue) -> Update {
    Update { numNewValueArgs: 1, pNewValueArgList: value, ..update }
}

/// The API takes the address of the new pointer.
fn pointer(index: u32, pointer: &*mut c_void) -> ur_exp_command_buffer_update_pointer_arg_desc_t {
    ur_exp_command_buffer_update_pointer_arg_desc_t {
        stype: UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_POINTER_ARG_DESC,
        argIndex: index,
        pNewPointerArg: pointer.convert(),
        ..Default::default()
    }
}

#[track_caller]
fn update_and_run(rig: &Rig, commands: &CommandBuffer, update: Update) {
    ok!(urCommandBufferUpdateKernelLaunchExp(commands, 1, &update));
    commands.run(&rig.queue);
}

fn changes_a_value_and_keeps_the_rest(rig: &Rig) {
    let data = rig.zeros(4);
    let (commands, same) = record(rig, &rig.launch(c"add", &[4], args![&data, 1u32]));
    commands.run(&rig.queue);
    update_and_run(rig, &commands, with_value(same, &value(1, &20u32)));
    update_and_run(rig, &commands, same);
    update_and_run(rig, &commands, with_value(same, &value(1, &300u32)));
    assert_eq!(rig.read::<u32>(&data), [341; 4]);
}

fn changes_pointers_and_buffers(rig: &Rig) {
    let (old, new) = (rig.upload(&[1u32]), rig.upload(&[2u32]));
    let (old_buffer, new_buffer) = (rig.buffer(&[3u32]), rig.buffer(&[4u32]));
    let (commands, same) = record(rig, &rig.launch(c"combine", &[1], args![&old, &old_buffer]));
    let buffer = ur_exp_command_buffer_update_memobj_arg_desc_t {
        stype: UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_MEMOBJ_ARG_DESC,
        argIndex: 1,
        hNewMemObjArg: new_buffer.raw,
        ..Default::default()
    };
    let update = Update { numNewMemObjArgs: 1, pNewMemObjArgList: &buffer, ..same };
    update_and_run(
        rig,
        &commands,
        Update { numNewPointerArgs: 1, pNewPointerArgList: &pointer(0, &new.at(0)), ..update },
    );
    assert_eq!([rig.read::<u32>(&old), rig.read(&new)], [[1], [62 + 4]]);
}

fn changes_several_launches_at_once(rig: &Rig) {
    let (data, commands) = (rig.zeros(1), rig.command_buffer(true, true));
    let launch = rig.launch(c"mix_in", &[1], args![&data, 1u32]);
    let [first, _, third] = [(); 3].map(|()| append(&commands, &launch, &[]));
    commands.finalize();
    let values = [value(1, &2u32), value(1, &3u32)];
    let updates = [with_value(third, &values[1]), with_value(first, &values[0])];
    ok!(urCommandBufferUpdateKernelLaunchExp(&commands, 2, &updates));
    commands.run(&rig.queue);
    assert_eq!(rig.read::<u32>(&data), [(2 * 31 + 1) * 31 + 3]);
}

fn leaves_a_run_in_flight_as_it_was(rig: &Rig) {
    let data = rig.zeros(1);
    let (commands, same) = record(rig, &rig.launch(c"add", &[1], args![&data, 1u32]));
    rig.late_fill(&data, 1, 300).on(&rig.queue);
    ok!(urEnqueueCommandBufferExp(&rig.queue, &commands));
    update_and_run(rig, &commands, with_value(same, &value(1, &20u32)));
    assert_eq!(rig.read::<u32>(&data), [321]);
}

fn changes_the_size_of_local_memory(rig: &Rig) {
    let mut expected = words(128);
    let data = rig.upload(&expected);
    let launch = rig.launch(c"reverse_groups", &[2], args![&data, Argument::Local(8)]).group(&[2]);
    let (commands, same) = record(rig, &launch);
    let local = NewValue { argSize: 512, pNewValueArg: Null.convert(), ..value(1, &0u8) };
    let (mut range, mut group) = (128, 128);
    let update = Update { pNewGlobalWorkSize: &mut range, pNewLocalWorkSize: &mut group, ..same };
    update_and_run(rig, &commands, with_value(update, &local));
    expected.reverse();
    assert_same("the data", &rig.read(&data), &expected);
}

fn changes_the_range(rig: &Rig) {
    let data = rig.zeros(8);
    let (commands, same) = record(rig, &rig.launch(c"add", &[2], args![&data, 1u32]).group(&[2]));
    update_and_run(rig, &commands, Update { pNewGlobalWorkSize: &mut 3, ..same });
    update_and_run(rig, &commands, Update { pNewGlobalWorkOffset: &mut 4, ..same });
    assert_eq!(rig.read::<u32>(&data), [1, 1, 1, 0, 1, 1, 1, 0]);
}

fn changes_the_kernel(rig: &Rig) {
    let (data, commands) = (rig.upload(&[1u32]), rig.command_buffer(true, true));
    let other = rig.kernel(c"mix_in");
    let same = append(&commands, &rig.launch(c"add", &[1], args![&data, 1u32]), &[&other]);
    commands.finalize();
    commands.run(&rig.queue);
    let (address, five) = (data.at(0), value(1, &5u32));
    let address = pointer(0, &address);
    let update = Update {
        hNewKernel: other.raw,
        numNewPointerArgs: 1,
        pNewPointerArgList: &address,
        ..with_value(same, &five)
    };
    update_and_run(rig, &commands, update);
    assert_eq!(rig.read::<u32>(&data), [62 + 5]);
    let stranger = rig.kernel(c"histogram");
    refuses! { call!(urCommandBufferUpdateKernelLaunchExp(&commands, 1));
        UR_RESULT_ERROR_INVALID_VALUE:
            (pUpdateKernelLaunch = &Update { hNewKernel: stranger.raw, ..update });
    }
}

fn takes_a_wide_value_that_loses_nothing(rig: &Rig) {
    let data = rig.zeros(1);
    let (commands, same) = record(rig, &rig.launch(c"add", &[1], args![&data, 1u64]));
    update_and_run(rig, &commands, with_value(same, &value(1, &7u64)));
    assert_eq!(rig.read::<u32>(&data), [7]);
}

fn mistakes(rig: &Rig) {
    let data = rig.zeros(4);
    let launch = rig.launch(c"add", &[4], args![&data, 1u32]);
    let ((commands, same), (_other, foreign)) = (record(rig, &launch), record(rig, &launch));
    let open = rig.command_buffer(true, true);
    let early = append(&open, &launch, &[]);
    let (no_such_index, too_wide) = (value(2, &0u32), value(1, &(1u64 << 32)));
    refuses! { call!(urCommandBufferUpdateKernelLaunchExp(&commands, 1, &same));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hCommandBuffer,
            (pUpdateKernelLaunch = &Update { hCommand: Null.convert(), ..same });
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pUpdateKernelLaunch;
        UR_RESULT_ERROR_INVALID_SIZE: numKernelUpdates;
        UR_RESULT_ERROR_INVALID_OPERATION: (hCommandBuffer = &open, pUpdateKernelLaunch = &early);
        UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_COMMAND_HANDLE_EXP: (pUpdateKernelLaunch = &foreign);
        UR_RESULT_ERROR_INVALID_WORK_DIMENSION:
            (pUpdateKernelLaunch = &Update { newWorkDim: 4, ..same });
        UR_RESULT_ERROR_INVALID_VALUE: (pUpdateKernelLaunch = &Update { newWorkDim: 2, ..same });
        UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX:
            (pUpdateKernelLaunch = &with_value(same, &no_such_index));
        UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE:
            (pUpdateKernelLaunch = &with_value(same, &too_wide));
    }
}
