//! Buffers and their parts.

use super::prelude::*;

cases! {
    describes_itself,
    counts_references,
    reads_and_writes_ranges,
    copies_ranges,
    fills_ranges,
    starts_as_a_copy_of_host_memory,
    uses_host_memory,
    is_a_kernel_argument[SPIRV],
    released_early_lasts_for_its_commands[SPIRV],
    part_shares_its_parents_storage[SPIRV],
    part_outlives_its_parent,
    creation_mistakes,
    partition_mistakes,
    command_mistakes,
}

const READ_WRITE: ur_mem_flags_t = UR_MEM_FLAG_READ_WRITE;
const REGION: ur_buffer_create_type_t = UR_BUFFER_CREATE_TYPE_REGION;

fn host_properties<T>(host: &mut [T]) -> ur_buffer_properties_t {
    let stype = UR_STRUCTURE_TYPE_BUFFER_PROPERTIES;
    ur_buffer_properties_t { stype, pHost: host.as_mut_ptr().cast(), ..Default::default() }
}

fn describes_itself(rig: &Rig) {
    for flags in [READ_WRITE, UR_MEM_FLAG_READ_ONLY, UR_MEM_FLAG_WRITE_ONLY] {
        let buffer: Buffer = create!(urMemBufferCreate(&rig.context, flags, 1001, Null));
        assert_eq!(buffer.info::<usize>(UR_MEM_INFO_SIZE), 1001);
        assert_eq!(rig.context.raw, buffer.info(UR_MEM_INFO_CONTEXT));
    }
}

fn counts_references(rig: &Rig) {
    let buffer: Buffer = create!(urMemBufferCreate(&rig.context, READ_WRITE, 64, Null));
    buffer.check_counting();
}

fn reads_and_writes_ranges(rig: &Rig) {
    let (mut expected, patch, mut found) = (noise(1000, 1), noise(333, 2), [0u8; 500]);
    let buffer = rig.buffer(&expected);
    ok!(urEnqueueMemBufferWrite(&rig.queue, &buffer, false, 667, 333, &patch[..]));
    expected[667..].copy_from_slice(&patch);
    enqueue!(urEnqueueMemBufferRead(&rig.queue, &buffer, false, 401, 500, &mut found)).wait();
    assert_same("the range", &found, &expected[401..901]);
    assert_same("the buffer", &rig.read_buffer(&buffer), &expected);
}

fn copies_ranges(rig: &Rig) {
    let (source, mut expected) = (noise(1000, 1), noise(700, 2));
    let (from, to) = (rig.buffer(&source), rig.buffer(&expected));
    ok!(urEnqueueMemBufferCopy(&rig.queue, &from, &to, 699, 5, 301));
    expected[5..306].copy_from_slice(&source[699..]);
    ok!(urEnqueueMemBufferCopy(&rig.queue, &to, &to, 0, 600, 100));
    expected.copy_within(..100, 600);
    assert_same("the target", &rig.read_buffer(&to), &expected);
}

fn fills_ranges(rig: &Rig) {
    for length in [1, 2, 4, 8, 16, 128] {
        let (pattern, mut expected) = (noise(length, 1), noise(4096, 2));
        let (buffer, offset, size) = (rig.buffer(&expected), 3 * length, 21 * length);
        ok!(urEnqueueMemBufferFill(&rig.queue, &buffer, &pattern[..], length, offset, size));
        expected[offset..][..size].copy_from_slice(&pattern.repeat(21));
        assert_same(&format!("a fill by {length}"), &rig.read_buffer(&buffer), &expected);
    }
}

fn starts_as_a_copy_of_host_memory(rig: &Rig) {
    for also in [0, UR_MEM_FLAG_ALLOC_HOST_POINTER] {
        let (mut host, flags) =
            (words(100), READ_WRITE | UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER | also);
        let buffer =
            create!(urMemBufferCreate(&rig.context, flags, 400, &host_properties(&mut host)));
        std::hint::black_box(&mut host).fill(0);
        assert_same("the buffer", &rig.read_buffer(&buffer), &words(100));
    }
}

fn uses_host_memory(rig: &Rig) {
    let (mut host, flags) = (words(100), READ_WRITE | UR_MEM_FLAG_USE_HOST_POINTER);
    let buffer = create!(urMemBufferCreate(&rig.context, flags, 400, &host_properties(&mut host)));
    assert_same("the buffer", &rig.read_buffer(&buffer), &words(100));
    // A mapping of such a buffer is the host memory itself, brought up to date.
    ok!(urEnqueueMemBufferFill(&rig.queue, &buffer, &7u32, 4, 0, 400));
    let mapping = rig.map(&buffer, UR_MAP_FLAG_READ, 40, 80);
    assert_eq!(mapping, host[10..].as_mut_ptr().cast());
    assert_eq!(peek::<u32>(mapping, 20), [7; 20]);
    enqueue!(urEnqueueMemUnmap(&rig.queue, &buffer, mapping)).wait();
}

fn is_a_kernel_argument(rig: &Rig) {
    for placement in [0, UR_MEM_FLAG_ALLOC_HOST_POINTER] {
        let to = create!(urMemBufferCreate(&rig.context, READ_WRITE | placement, 8, Null));
        ok!(urEnqueueMemBufferWrite(&rig.queue, &to, true, 0, 8, &[1u32, 2]));
        let from = rig.buffer(&[3u32, 4]);
        rig.launch(c"combine", &[2], args![&to, &from]).on(&rig.queue);
        assert_eq!(rig.read_buffer::<u32>(&to), [31 + 3, 62 + 4]);
    }
}

fn released_early_lasts_for_its_commands(rig: &Rig) {
    let (queue, from, to) = (rig.new_queue(0), rig.buffer(&[0u32; 64]), rig.buffer(&[0u32; 64]));
    rig.late_fill(&from, 64, 1).on(&queue);
    ok!(urEnqueueMemBufferCopy(&queue, &from, &to, 0, 0, 256));
    drop(from);
    let successor = rig.buffer(&[2u32; 64]);
    queue.finish();
    assert_eq!(rig.read_buffer::<u32>(&to), [1; 64]);
    assert_eq!(rig.read_buffer::<u32>(&successor), [2; 64]);
}

fn part_shares_its_parents_storage(rig: &Rig) {
    let mut expected = words(2048);
    let parent = rig.buffer(&expected);
    let part = parent.second_page(64);
    assert_same("the part", &rig.read_buffer(&part), &expected[1024..1040]);
    ok!(urEnqueueMemBufferFill(&rig.queue, &part, &7u32, 4, 0, 64));
    rig.launch(c"add", &[4], args![&part, 1u32]).on(&rig.queue);
    expected[1024..1040].fill(7);
    expected[1024..1028].fill(8);
    assert_same("the parent", &rig.read_buffer(&parent), &expected);
}

fn part_outlives_its_parent(rig: &Rig) {
    let mut expected = words(2048);
    let part = rig.buffer(&expected).second_page(4096);
    let _successor = rig.buffer(&[0u32; 2048]);
    ok!(urEnqueueMemBufferWrite(&rig.queue, &part, true, 4, 4, &7u32));
    expected[1025] = 7;
    assert_same("the part", &rig.read_buffer(&part), &expected[1024..]);
}

fn creation_mistakes(rig: &Rig) {
    let mut host = [0u8; 64];
    let with_host = host_properties(&mut host);
    let without = ur_buffer_properties_t { pHost: Null.convert(), ..with_host };
    refuses! { call!(urMemBufferCreate(&rig.context, READ_WRITE, 64, Null, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: phBuffer;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (flags = NO_SUCH_FLAG);
        UR_RESULT_ERROR_INVALID_BUFFER_SIZE: size;
        UR_RESULT_ERROR_INVALID_HOST_PTR:
            (flags = UR_MEM_FLAG_USE_HOST_POINTER),
            (flags = UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER, pProperties = &without),
            (pProperties = &with_host);
    }
    let buffer = rig.buffer(&host);
    check_query_buffers(check_query!(urMemGetInfo(&buffer, UR_MEM_INFO_SIZE), hMemory));
}

fn partition_mistakes(rig: &Rig) {
    let buffer = rig.buffer(&[0u8; 8192]);
    let read_only: Buffer =
        create!(urMemBufferCreate(&rig.context, UR_MEM_FLAG_READ_ONLY, 8192, Null));
    refuses! { call!(urMemBufferPartition(&buffer, READ_WRITE, REGION, &region(0, 64), Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hBuffer;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pRegion, phMem;
        UR_RESULT_ERROR_INVALID_ENUMERATION:
            (flags = NO_SUCH_FLAG), (bufferCreateType = ur_buffer_create_type_t(9));
        UR_RESULT_ERROR_INVALID_BUFFER_SIZE:
            (pRegion = &region(0, 0)), (pRegion = &region(4096, 4097));
        UR_RESULT_ERROR_INVALID_VALUE: (hBuffer = &read_only);
    }
}

fn command_mistakes(rig: &Rig) {
    let (buffer, other, mut host) = (rig.buffer(&[0u8; 64]), rig.buffer(&[0u8; 64]), [0u8; 128]);
    refuses! { call!(urEnqueueMemBufferRead(&rig.queue, &buffer, true, 0, 64, &mut host));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hBuffer;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pDst;
        UR_RESULT_ERROR_INVALID_SIZE: (size = 65), (offset = 1), (offset = usize::MAX);
    }
    refuses! { call!(urEnqueueMemBufferWrite(&rig.queue, &buffer, true, 0, 64, &host));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hBuffer;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pSrc;
        UR_RESULT_ERROR_INVALID_SIZE: (size = 65), (offset = 1), (offset = usize::MAX);
    }
    refuses! { call!(urEnqueueMemBufferCopy(&rig.queue, &buffer, &other, 0, 0, 64));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hBufferSrc, hBufferDst;
        UR_RESULT_ERROR_INVALID_SIZE: (srcOffset = 1), (dstOffset = 1);
    }
    refuses! { call!(urEnqueueMemBufferFill(&rig.queue, &buffer, &host, 4, 0, 48));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hBuffer;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pPattern;
        UR_RESULT_ERROR_INVALID_SIZE: size, patternSize,
            (patternSize = 64), (patternSize = 3), (size = 6), (offset = 2), (offset = 20);
    }
}
