//! Contexts of two devices.

use super::prelude::*;

cases! {
    [SPIRV, USM, SECOND_DEVICE];
    context_lists_both,
    one_program_runs_on_both,
    copies_cross_devices_after_their_wait_lists,
    host_memory_is_reached_from_both[HOST_USM],
    buffer_follows_its_users,
    buffer_keeps_what_a_partial_write_leaves,
    devices_that_write_parts_of_a_buffer_at_once_keep_their_writes[COMMAND_BUFFERS],
    part_of_a_buffer_does_not_wait_for_work_on_another[HOST_TASKS, LAST_RESULT],
    peer_memory_is_reached_once_enabled[PEERS],
    device_outside_the_context_is_refused,
}

/// A rig for each device, in one context.
pub fn pair<'a>(rig: &Rig<'a>) -> [Rig<'a>; 2] {
    let devices = [rig.device, rig.client.other_device().unwrap()];
    let context: Context = create!(urContextCreate(2, &devices.map(|device| device.raw), Null));
    devices.map(|device| Rig::within(rig.client, context.clone(), device))
}

fn context_lists_both(rig: &Rig) {
    let [a, b] = pair(rig);
    assert_eq!([a.device.raw, b.device.raw], a.context.info::<[_; 2]>(UR_CONTEXT_INFO_DEVICES));
    let memory = b.zeros(1);
    let owner = call!(urUSMGetMemAllocInfo(&a.context, &memory, UR_USM_ALLOC_INFO_DEVICE));
    assert_eq!(b.device.raw, owner.answer());
}

fn one_program_runs_on_both(rig: &Rig) {
    let rigs = pair(rig);
    let kernel = rigs[0].kernel(c"add");
    for rig in &rigs {
        let data = rig.upload(&[1u32]);
        Launch::new(&kernel, &[1], args![&data, 2u32]).on(&rig.queue);
        assert_eq!(rig.read::<u32>(&data), [3]);
    }
}

fn copies_cross_devices_after_their_wait_lists(rig: &Rig) {
    let [a, b] = pair(rig);
    let (from, to) = (a.zeros(64), b.zeros(64));
    let slow = a.late_fill(&from, 64, 7).on(&a.queue);
    enqueue!(urEnqueueUSMMemcpy(&b.queue, false, &to, &from, 256), [&slow]);
    assert_eq!(b.read::<u32>(&to), [7; 64]);
}

fn host_memory_is_reached_from_both(rig: &Rig) {
    let [a, b] = pair(rig);
    let data = a.allocate(UR_USM_TYPE_HOST, 16);
    let slow = a.late_fill(&data, 4, 1);
    let add = a.launch(c"add", &[4], args![&data, 2u32]);
    add.call(&b.queue).after(&[&slow.on(&a.queue)]).wait();
    assert_eq!(data.peek::<u32>(), [3; 4]);
}

fn buffer_follows_its_users(rig: &Rig) {
    let [a, b] = pair(rig);
    let buffer = a.buffer(&[0u32; 4]);
    let mut last = a.late_fill(&buffer, 4, 1).on(&a.queue);
    for (queue, value) in [(&b.queue, 2u32), (&a.queue, 3), (&b.queue, 4)] {
        last = a.launch(c"mix_in", &[4], args![&buffer, value]).call(queue).after(&[&last]);
    }
    last.wait();
    let (mapping, expected) = (a.map(&buffer, UR_MAP_FLAG_READ, 0, 16), (33 * 31 + 3) * 31 + 4);
    assert_eq!(peek::<u32>(mapping, 4), [expected; 4]);
    enqueue!(urEnqueueMemUnmap(&a.queue, &buffer, mapping)).wait();
    assert_eq!(b.read_buffer::<u32>(&buffer), [expected; 4]);
}

fn buffer_keeps_what_a_partial_write_leaves(rig: &Rig) {
    let [a, b] = pair(rig);
    let mut expected = words(2048);
    let buffer = a.buffer(&expected);
    enqueue!(urEnqueueMemBufferFill(&b.queue, &buffer.second_page(64), &7u32, 4, 0, 8)).wait();
    ok!(urEnqueueMemBufferWrite(&a.queue, &buffer, true, 0, 4, &8u32));
    expected[1024..1026].fill(7);
    expected[0] = 8;
    for rig in [&b, &a] {
        assert_same("the buffer", &rig.read_buffer(&buffer), &expected);
    }
}

fn devices_that_write_parts_of_a_buffer_at_once_keep_their_writes(rig: &Rig) {
    const HALF: usize = 1024;
    const ROUNDS: usize = 24;
    let rigs = pair(rig);
    let buffer = rigs[0].buffer(&[0u32; 2 * HALF]);
    let (flags, kind) = (UR_MEM_FLAG_READ_WRITE, UR_BUFFER_CREATE_TYPE_REGION);
    let add = rigs[0].kernel(c"add");
    on_threads(2, |index| {
        let (rig, start) = (&rigs[index], 4 * HALF * index);
        let half: Buffer =
            create!(urMemBufferPartition(&buffer, flags, kind, &region(start, 4 * HALF)));
        let (add, commands) =
            (Launch::new(&add, &[1], args![&half, 1u32]), rig.command_buffer(true, false));
        add.record(&commands).succeed();
        commands.finalize();
        for round in 1..=ROUNDS {
            ok!(urEnqueueMemBufferFill(
                &rig.queue,
                &buffer,
                &(round as u32),
                4,
                start + 4 * round,
                4
            ));
            add.on(&rig.queue);
            ok!(urEnqueueCommandBufferExp(&rig.queue, &commands));
            // This brings all of the buffer over, the other device's half too.
            if round % 8 == index {
                rig.read_buffer::<u32>(&buffer);
            }
        }
        rig.queue.finish();
    });
    let mut half = Vec::from_iter((0..HALF).map(|at| if at <= ROUNDS { at as u32 } else { 0 }));
    half[0] = 2 * ROUNDS as u32;
    assert_same("the buffer", &rigs[1].read_buffer(&buffer), &half.repeat(2));
}

fn part_of_a_buffer_does_not_wait_for_work_on_another(rig: &Rig) {
    let [a, b] = pair(rig);
    let buffer = a.buffer(&[1u32, 2, 3]);
    enqueue!(urEnqueueMemBufferFill(&b.queue, &buffer, &6u32, 4, 8, 4)).wait();
    let gate = Gate::on(&a.queue);
    ok!(urEnqueueMemBufferFill(&a.queue, &buffer, &4u32, 4, 0, 4));
    enqueue!(urEnqueueMemBufferFill(&b.queue, &buffer, &5u32, 4, 4, 4)).wait();
    drop(gate);
    assert_eq!(b.read_buffer::<u32>(&buffer), [4, 5, 6]);
}

fn peer_memory_is_reached_once_enabled(rig: &Rig) {
    let [a, b] = pair(rig);
    let (name, enable) = (
        UR_EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT,
        call!(urUsmP2PEnablePeerAccessExp(a.device, b.device)),
    );
    let query = check_query!(
        urUsmP2PPeerAccessGetInfoExp(a.device, b.device, name),
        commandDevice,
        peerDevice
    );
    check_query_buffers(query);
    refuses! { enable; UR_RESULT_ERROR_INVALID_NULL_HANDLE: commandDevice, peerDevice; }
    if query.answer::<i32>() == 0 {
        return assert_ne!(enable.result(), UR_RESULT_SUCCESS);
    }
    let data = b.upload(&[1u32]);
    for expected in [3, 5] {
        enable.succeed();
        a.launch(c"add", &[1], args![&data, 2u32]).on(&a.queue).wait();
        ok!(urUsmP2PDisablePeerAccessExp(a.device, b.device));
        assert_eq!(b.read::<u32>(&data), [expected]);
    }
}

fn device_outside_the_context_is_refused(rig: &Rig) {
    let other = rig.client.other_device().unwrap();
    refuses! { call!(urQueueCreate(&rig.context, rig.device, Null, Unread));
        UR_RESULT_ERROR_INVALID_DEVICE: (hDevice = other);
    }
    refuses! { call!(urUSMDeviceAlloc(&rig.context, rig.device, Null, Null, 64, Unread));
        UR_RESULT_ERROR_INVALID_DEVICE: (hDevice = other);
    }
}
