//! Mapping buffers into host memory.

use super::prelude::*;

cases! {
    shows_the_range,
    writes_reach_the_buffer_at_the_unmap,
    shows_each_new_state_of_the_buffer[SPIRV],
    ranges_of_one_buffer_are_independent,
    shows_a_part_at_its_own_origin,
    unmap_copies_only_after_its_wait_list[SPIRV, USM],
    users_memory_is_not_written_where_nothing_changed[SPIRV, USM, LAST_RESULT],
    cpu_works_in_the_users_memory[SPIRV, CPU, SYSTEM_USM],
    mistakes,
}

fn shows_the_range(rig: &Rig) {
    let bytes = noise(1000, 1);
    let buffer = rig.buffer(&bytes);
    let mapping = rig.map(&buffer, UR_MAP_FLAG_READ, 123, 456);
    assert_same("the mapping", &peek(mapping, 456), &bytes[123..579]);
    ok!(urEnqueueMemUnmap(&rig.queue, &buffer, mapping));
    assert_same("the buffer", &rig.read_buffer(&buffer), &bytes);
}

fn writes_reach_the_buffer_at_the_unmap(rig: &Rig) {
    // Only a mapping that invalidates its range may lose the bytes that are not written.
    for (flags, written) in [(UR_MAP_FLAG_WRITE, 10), (UR_MAP_FLAG_WRITE_INVALIDATE_REGION, 100)] {
        let mut expected = noise(1000, 1);
        let buffer = rig.buffer(&expected);
        let mapping = rig.map(&buffer, flags, 500, 100);
        poke(mapping, &noise(written, 2));
        ok!(urEnqueueMemUnmap(&rig.queue, &buffer, mapping));
        expected[500..][..written].copy_from_slice(&noise(written, 2));
        assert_same("the buffer", &rig.read_buffer(&buffer), &expected);
    }
}

fn shows_each_new_state_of_the_buffer(rig: &Rig) {
    let buffer = rig.buffer(&[0u32; 4]);
    for round in 0..3u32 {
        rig.launch(c"add", &[4], args![&buffer, 1u32]).on(&rig.queue);
        let mapping = rig.map(&buffer, UR_MAP_FLAG_READ | UR_MAP_FLAG_WRITE, 0, 16);
        assert_eq!(peek::<u32>(mapping, 4), [10 * round + 1; 4]);
        poke(mapping, &[10 * (round + 1); 4]);
        ok!(urEnqueueMemUnmap(&rig.queue, &buffer, mapping));
    }
}

fn ranges_of_one_buffer_are_independent(rig: &Rig) {
    let buffer = rig.buffer(&[0u32; 4]);
    let mappings = [0, 8].map(|offset| rig.map(&buffer, UR_MAP_FLAG_WRITE, offset, 8));
    poke(mappings[0], &[1u32, 2]);
    poke(mappings[1], &[3u32, 4]);
    for mapping in mappings {
        ok!(urEnqueueMemUnmap(&rig.queue, &buffer, mapping));
    }
    assert_eq!(rig.read_buffer::<u32>(&buffer), [1, 2, 3, 4]);
}

fn shows_a_part_at_its_own_origin(rig: &Rig) {
    let bytes = noise(8192, 1);
    let part = rig.buffer(&bytes).second_page(100);
    let mapping = rig.map(&part, UR_MAP_FLAG_READ, 10, 20);
    assert_same("the mapping", &peek(mapping, 20), &bytes[4106..4126]);
    enqueue!(urEnqueueMemUnmap(&rig.queue, &part, mapping)).wait();
}

fn unmap_copies_only_after_its_wait_list(rig: &Rig) {
    let (buffer, source, slow) = (rig.buffer(&[0u32; 4]), rig.zeros(4), rig.new_queue(0));
    let mapping = rig.map(&buffer, UR_MAP_FLAG_WRITE, 0, 16);
    rig.late_fill(&source, 4, 7).on(&slow);
    let written = enqueue!(urEnqueueUSMMemcpy(&slow, false, mapping, &source, 16));
    ok!(urQueueFlush(&slow));
    enqueue!(urEnqueueMemUnmap(&rig.queue, &buffer, mapping), [&written]);
    assert_eq!(rig.read_buffer::<u32>(&buffer), [7; 4]);
}

fn buffer_over(rig: &Rig, words: *const u32, count: usize) -> Buffer {
    let properties = ur_buffer_properties_t {
        stype: UR_STRUCTURE_TYPE_BUFFER_PROPERTIES,
        pHost: words.cast_mut().cast(),
        ..Default::default()
    };
    let flags = UR_MEM_FLAG_READ_WRITE | UR_MEM_FLAG_USE_HOST_POINTER;
    create!(urMemBufferCreate(&rig.context, flags, 4 * count, &properties))
}

fn users_memory_is_not_written_where_nothing_changed(rig: &Rig) {
    /// The linker puts it in pages that cannot be written.
    static TABLE: [u32; 4] = [2, 3, 5, 7];
    let (table, sums) = (buffer_over(rig, TABLE.as_ptr(), 4), rig.zeros(4));
    let mut combine = rig.launch(c"combine", &[4], args![&sums, &table]);
    let read_only =
        ur_exp_kernel_arg_mem_obj_tuple_t { hMem: table.raw, flags: UR_MEM_FLAG_READ_ONLY };
    combine.arguments[1].value.memObjTuple = read_only;
    for flags in [UR_MAP_FLAG_READ, UR_MAP_FLAG_READ | UR_MAP_FLAG_WRITE, UR_MAP_FLAG_READ] {
        combine.on(&rig.queue);
        let mapping = rig.map(&table, flags, 0, 16);
        assert_eq!(peek::<u32>(mapping, 4), TABLE);
        enqueue!(urEnqueueMemUnmap(&rig.queue, &table, mapping)).wait();
    }
    let copy = rig.buffer(&TABLE);
    ok!(urEnqueueMemBufferRead(
        &rig.queue,
        &copy,
        true,
        0,
        16,
        TABLE.as_ptr().cast_mut().cast::<c_void>()
    ));
    assert_eq!(rig.read::<u32>(&sums), TABLE.map(|word| word * (31 * 31 + 31 + 1)));
}

fn cpu_works_in_the_users_memory(rig: &Rig) {
    let mut words = [1u32; 4];
    let at = words.as_mut_ptr();
    let buffer = buffer_over(rig, at, 4);
    rig.launch(c"add", &[4], args![&buffer, 2u32]).on(&rig.queue).wait();
    assert_eq!(peek::<u32>(at.cast(), 4), [3; 4]);
}

fn mistakes(rig: &Rig) {
    let (buffer, read) = (rig.buffer(&[0u8; 64]), UR_MAP_FLAG_READ);
    refuses! { call!(urEnqueueMemBufferMap(&rig.queue, &buffer, true, read, 0, 64, 0, Null, Null, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hBuffer;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: ppRetMap;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (mapFlags = NO_SUCH_FLAG);
        UR_RESULT_ERROR_INVALID_SIZE: (offset = 1), (size = 65);
    }
    let unmap = call!(urEnqueueMemUnmap(&rig.queue, &buffer, rig.map(&buffer, read, 0, 64)));
    refuses! { unmap;
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hMem;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pMappedPtr;
    }
    unmap.after(&[]).wait();
    assert_ne!(unmap.result(), UR_RESULT_SUCCESS, "a second unmap");
}
