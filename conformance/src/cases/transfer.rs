//! Copies and fills of USM and of plain host memory.

use super::prelude::*;

cases! {
    [USM];
    copies_between_every_pair_of_kinds,
    large_copies_of_plain_memory_keep_their_order,
    blocking_copy_is_done_with_its_source,
    copy_sees_what_an_earlier_command_wrote_to_plain_memory[SPIRV],
    copies_rows_between_every_pair_of_kinds[COPY_2D],
    copies_without_a_queue[CONTEXT_COPY],
    fills_with_patterns_of_any_size,
    fill_is_done_with_its_pattern_on_return[SPIRV],
    fills_rows[FILL_2D],
    host_task_runs_between_its_neighbours[HOST_TASKS, SPIRV],
    mistakes,
    row_mistakes[COPY_2D, FILL_2D],
}

/// Memory of one of the USM kinds, or from the allocator that `malloc` uses.
enum Memory {
    Usm(Usm),
    Plain(Vec<u8>),
}

impl Memory {
    fn new(rig: &Rig, kind: ur_usm_type_t, bytes: &[u8]) -> Self {
        match kind {
            UR_USM_TYPE_UNKNOWN => Self::Plain(bytes.into()),
            _ => Self::Usm(rig.upload_to(kind, bytes)),
        }
    }

    fn at(&mut self, offset: usize) -> *mut c_void {
        match self {
            Self::Usm(usm) => usm.at(offset),
            Self::Plain(bytes) => bytes[offset..].as_mut_ptr().cast(),
        }
    }

    fn read(self, rig: &Rig) -> Vec<u8> {
        rig.queue.finish();
        match self {
            Self::Usm(usm) => rig.read(&usm),
            Self::Plain(bytes) => bytes,
        }
    }
}

/// Has `copy` move bytes between each pair of kinds, and holds that against `model`.
#[track_caller]
fn check_every_pair(
    rig: &Rig,
    copy: impl Fn(&mut Memory, &mut Memory),
    model: impl Fn(&mut [u8], &[u8]),
) {
    let kinds = [rig.usm_kinds(), vec![UR_USM_TYPE_UNKNOWN]].concat();
    let (source, target) = (noise(5000, 1), noise(5000, 2));
    let mut expected = target.clone();
    model(&mut expected, &source);
    for (&to_kind, &from_kind) in kinds.iter().flat_map(|a| kinds.iter().map(move |b| (a, b))) {
        let mut from = Memory::new(rig, from_kind, &source);
        let mut to = Memory::new(rig, to_kind, &target);
        copy(&mut to, &mut from);
        assert_same(&format!("{from_kind:?} to {to_kind:?}"), &to.read(rig), &expected);
    }
}

fn copies_between_every_pair_of_kinds(rig: &Rig) {
    check_every_pair(
        rig,
        |to, from| ok!(urEnqueueUSMMemcpy(&rig.queue, false, to.at(3), from.at(10), 4099)),
        |to, from| to[3..][..4099].copy_from_slice(&from[10..][..4099]),
    );
}

fn large_copies_of_plain_memory_keep_their_order(rig: &Rig) {
    // Large enough for an adapter that stages such copies to need many chunks, the last one short.
    const SIZE: usize = (40 << 20) + 12345;
    let (source, mut target) = (noise(1_000_003, 1).repeat(42), vec![0u8; SIZE]);
    let device = rig.allocate(UR_USM_TYPE_DEVICE, SIZE);
    ok!(urEnqueueUSMMemcpy(&rig.queue, false, &device, &source[..], SIZE));
    ok!(urEnqueueUSMFill(&rig.queue, device.at(SIZE - 1), 1, &0x5au8, 1));
    ok!(urEnqueueUSMMemcpy(&rig.queue, false, &mut target[..], &device, SIZE));
    ok!(urEnqueueUSMFill(&rig.queue, &device, 1, &0u8, SIZE));
    rig.queue.finish();
    assert_eq!(target.pop(), Some(0x5a));
    assert_same("the round trip", &target, &source[..SIZE - 1]);
}

fn blocking_copy_is_done_with_its_source(rig: &Rig) {
    let (values, device) = (words(1 << 18), rig.allocate(UR_USM_TYPE_DEVICE, 1 << 20));
    let mut source = values.clone();
    ok!(urEnqueueUSMMemcpy(&rig.queue, true, &device, &source[..], device.size));
    std::hint::black_box(&mut source).fill(0);
    assert_same("the copy", &rig.read(&device), &values);
}

fn copy_sees_what_an_earlier_command_wrote_to_plain_memory(rig: &Rig) {
    let (first, second, mut between) = (rig.zeros(64), rig.zeros(64), vec![0u32; 64]);
    rig.late_fill(&first, 64, 7).on(&rig.queue);
    ok!(urEnqueueUSMMemcpy(&rig.queue, false, &mut between[..], &first, 256));
    ok!(urEnqueueUSMMemcpy(&rig.queue, false, &second, &between[..], 256));
    assert_eq!(rig.read::<u32>(&second), [7; 64]);
}

fn copies_rows_between_every_pair_of_kinds(rig: &Rig) {
    check_every_pair(
        rig,
        |to, from| {
            ok!(urEnqueueUSMMemcpy2D(&rig.queue, false, to.at(1), 100, from.at(2), 77, 61, 40));
        },
        |to, from| {
            for row in 0..40 {
                to[1 + row * 100..][..61].copy_from_slice(&from[2 + row * 77..][..61]);
            }
        },
    );
}

fn copies_without_a_queue(rig: &Rig) {
    check_every_pair(
        rig,
        |to, from| ok!(urUSMContextMemcpyExp(&rig.context, to.at(5), from.at(0), 999)),
        |to, from| to[5..][..999].copy_from_slice(&from[..999]),
    );
    let (to, from) = (rig.zeros(4), rig.zeros(4));
    refuses! { call!(urUSMContextMemcpyExp(&rig.context, &to, &from, 16));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pDst, pSrc;
        UR_RESULT_ERROR_INVALID_SIZE: size, (size = 17);
    }
}

fn fills_with_patterns_of_any_size(rig: &Rig) {
    for kind in rig.usm_kinds() {
        for (length, offset) in
            [(1, 1), (2, 2), (4, 4), (4, 1), (8, 8), (12, 4), (128, 0), (257, 3)]
        {
            let (pattern, mut expected) = (noise(length, 1), noise(10_000, 2));
            let (data, size) = (rig.upload_to(kind, &expected), length * 37);
            ok!(urEnqueueUSMFill(&rig.queue, data.at(offset), length, &pattern[..], size));
            expected[offset..][..size].copy_from_slice(&pattern.repeat(37));
            assert_same(&format!("{kind:?} filled by {length}"), &rig.read(&data), &expected);
        }
    }
}

fn fill_is_done_with_its_pattern_on_return(rig: &Rig) {
    let data = rig.zeros(64);
    rig.late_fill(&data, 64, 1).on(&rig.queue);
    for (offset, length) in [(0, 4), (128, 32)] {
        let mut pattern = [7u32; 8];
        ok!(urEnqueueUSMFill(&rig.queue, data.at(offset), length, &pattern, 128));
        std::hint::black_box(&mut pattern).fill(0);
    }
    assert_eq!(rig.read::<u32>(&data), [7; 64]);
}

fn fills_rows(rig: &Rig) {
    for kind in rig.usm_kinds() {
        for length in [1, 4, 16] {
            let (pattern, mut expected) = (noise(length, 1), noise(800, 2));
            let data = rig.upload_to(kind, &expected);
            ok!(urEnqueueUSMFill2D(&rig.queue, &data, 80, length, &pattern[..], 48, 9));
            for row in expected.chunks_mut(80).take(9) {
                row[..48].copy_from_slice(&pattern.repeat(48 / length));
            }
            assert_same(&format!("{kind:?} filled by {length}"), &rig.read(&data), &expected);
        }
    }
}

fn host_task_runs_between_its_neighbours(rig: &Rig) {
    unsafe extern "C" fn double(word: *mut c_void) {
        poke(word, &[peek::<u32>(word, 1)[0] * 2]);
    }
    let (data, mut plain) = (rig.zeros(1), Box::new(0u32));
    rig.late_fill(&data, 1, 7).on(&rig.queue);
    ok!(urEnqueueUSMMemcpy(&rig.queue, false, &mut *plain, &data, 4));
    let task = call!(urEnqueueHostTaskExp(&rig.queue, Some(double as _), &mut *plain));
    task.succeed();
    ok!(urEnqueueUSMMemcpy(&rig.queue, false, &data, &*plain, 4));
    assert_eq!(rig.read::<u32>(&data), [14]);

    let stype = UR_STRUCTURE_TYPE_EXP_HOST_TASK_PROPERTIES;
    let odd = ur_exp_host_task_properties_t { stype, flags: NO_SUCH_FLAG, ..Default::default() };
    refuses! { task;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pfnHostTask;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (pProperties = &odd);
    }
}

fn mistakes(rig: &Rig) {
    let (small, large) = (rig.zeros(1024), rig.zeros(2048));
    refuses! { call!(urEnqueueUSMMemcpy(&rig.queue, true, &small, &large, 4096));
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pDst, pSrc;
        UR_RESULT_ERROR_INVALID_SIZE: size, (size = 4097), (pDst = &large, pSrc = &small, size = 4097);
    }
    refuses! { call!(urEnqueueUSMFill(&rig.queue, &small, 4, &[0u32; 4], 4096));
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pMem, pPattern;
        UR_RESULT_ERROR_INVALID_SIZE:
            size, patternSize, (size = 6), (size = 4100), (patternSize = 16, size = 8);
    }
}

fn row_mistakes(rig: &Rig) {
    let (to, from) = (rig.zeros(64), rig.zeros(64));
    refuses! { call!(urEnqueueUSMMemcpy2D(&rig.queue, true, &to, 16, &from, 16, 8, 16));
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pDst, pSrc;
        UR_RESULT_ERROR_INVALID_SIZE: srcPitch, dstPitch, height,
            (srcPitch = 4), (dstPitch = 4), (srcPitch = 32), (dstPitch = 32),
            (srcPitch = 1 << 63, height = 3);
    }
    refuses! { call!(urEnqueueUSMFill2D(&rig.queue, &to, 16, 4, &[0u32; 8], 8, 16));
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pMem, pPattern;
        UR_RESULT_ERROR_INVALID_SIZE: pitch, patternSize, width, height,
            (pitch = 4), (height = 17), (patternSize = 3), (patternSize = 32, height = 1),
            (width = 3, height = 3);
    }
}
