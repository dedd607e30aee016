//! Allocating and freeing unified shared memory.

use super::prelude::*;

cases! {
    [USM];
    allocations_describe_themselves,
    other_memory_is_of_unknown_type,
    allocations_are_aligned_as_asked,
    live_allocations_never_overlap,
    kernels_reach_every_kind[SPIRV],
    host_reaches_host_and_shared_memory[SPIRV, HOST_USM, SHARED_USM],
    kernels_reach_plain_host_memory[SPIRV, SYSTEM_USM],
    free_waits_for_work_on_the_memory[SPIRV],
    free_waits_for_work_that_follows_an_idle_spell[SPIRV, OUT_OF_ORDER],
    free_waits_for_the_work_of_a_released_queue[SPIRV],
    hints_leave_the_data_alone[SHARED_USM],
    empty_hints_succeed[SHARED_USM, LAST_RESULT],
    sizes_past_4_gib_work[LARGE_MEMORY],
    nearly_all_free_memory_can_be_had[FREE_MEMORY, OWN_MEMORY],
    registered_memory_copies_like_any_other[REGISTRATION],
    imported_memory_copies_like_any_other,
    allocation_mistakes,
    hint_mistakes[SHARED_USM],
    registration_mistakes[REGISTRATION],
}

fn description(align: u32, hints: ur_usm_advice_flags_t) -> ur_usm_desc_t {
    ur_usm_desc_t { stype: UR_STRUCTURE_TYPE_USM_DESC, hints, align, ..Default::default() }
}

fn allocations_describe_themselves(rig: &Rig) {
    for kind in rig.usm_kinds() {
        let memory = rig.allocate(kind, 1000);
        for inside in [memory.at(0), memory.at(999)] {
            let query = |name| call!(urUSMGetMemAllocInfo(&rig.context, inside, name));
            assert_eq!(kind, query(UR_USM_ALLOC_INFO_TYPE).answer());
            assert_eq!(memory.at(0), query(UR_USM_ALLOC_INFO_BASE_PTR).answer());
            assert!(query(UR_USM_ALLOC_INFO_SIZE).answer::<usize>() >= 1000);
            if kind != UR_USM_TYPE_HOST {
                assert_eq!(rig.device.raw, query(UR_USM_ALLOC_INFO_DEVICE).answer());
            }
        }
    }
}

fn other_memory_is_of_unknown_type(rig: &Rig) {
    let plain = Box::new([0u8; 64]);
    let query = call!(urUSMGetMemAllocInfo(&rig.context, &plain[..], UR_USM_ALLOC_INFO_TYPE));
    assert_eq!(UR_USM_TYPE_UNKNOWN, query.answer());
}

fn allocations_are_aligned_as_asked(rig: &Rig) {
    for kind in rig.usm_kinds() {
        let mut kept = Vec::new();
        for align in [1, 4, 16, 64, 128, 128, 128] {
            let memory = rig.allocate_with(kind, 3, &description(align, 0), Null.convert());
            assert!(memory.at(0).addr().is_multiple_of(align as usize), "{kind:?} at {align}");
            kept.push(memory);
        }
    }
}

fn live_allocations_never_overlap(rig: &Rig) {
    let mut random = fastrand::Rng::with_seed(rig.client.subject.seed);
    let mut live: Vec<(Usm, u8)> = Vec::new();
    for mark in 0..200u8 {
        let most = 1 << random.usize(1..19);
        let memory = rig.allocate(UR_USM_TYPE_DEVICE, random.usize(1..most));
        ok!(urEnqueueUSMFill(&rig.queue, &memory, 1, &mark, memory.size));
        live.push((memory, mark));
        if random.bool() {
            rig.queue.finish();
            live.swap_remove(random.usize(..live.len()));
        }
    }
    for (memory, mark) in &live {
        assert_same("an allocation", &rig.read(memory), &vec![*mark; memory.size]);
    }
}

fn kernels_reach_every_kind(rig: &Rig) {
    for kind in rig.usm_kinds() {
        let data = rig.upload_to(kind, &[1u32, 2, 3]);
        rig.launch(c"add", &[2], args![data.at(4), 10u32]).on(&rig.queue);
        assert_eq!(rig.read::<u32>(&data), [1, 12, 13], "in {kind:?}");
    }
}

fn host_reaches_host_and_shared_memory(rig: &Rig) {
    for kind in [UR_USM_TYPE_HOST, UR_USM_TYPE_SHARED] {
        let data = rig.allocate(kind, 8);
        for round in 0..3u32 {
            poke(data.at(0), &[round, 5]);
            rig.launch(c"add", &[2], args![&data, 10u32]).on(&rig.queue).wait();
            assert_eq!(data.peek::<u32>(), [round + 10, 15], "in {kind:?}");
        }
    }
}

fn kernels_reach_plain_host_memory(rig: &Rig) {
    let mut data = vec![1u32, 2];
    let pointer = data.as_mut_ptr().cast::<c_void>();
    rig.launch(c"add", &[2], args![pointer, 10u32]).on(&rig.queue).wait();
    assert_eq!(data, [11, 12]);
}

/// Frees memory that `start` has left a slow kernel to fill, which must not reach its next owner.
fn check_free_under_work(rig: &Rig, kind: ur_usm_type_t, start: impl FnOnce(&Launch)) {
    let old = rig.upload_to(kind, &[0u32; 64]);
    start(&rig.late_fill(&old, 64, 1));
    drop(old);
    // An allocator that caches is likely to hand the same memory out again.
    let new = rig.upload_to(kind, &[2u32; 64]);
    // Twice as long as the kernel, whose queue may be gone.
    let pause = rig.zeros(1);
    for _ in 0..2 {
        rig.late_fill(&pause, 1, 1).on(&rig.queue);
    }
    assert_eq!(rig.read::<u32>(&new), [2; 64], "in {kind:?}");
}

fn free_waits_for_work_on_the_memory(rig: &Rig) {
    let queue = rig.new_queue(0);
    for kind in rig.usm_kinds() {
        check_free_under_work(rig, kind, |fill| fill.call(&queue).succeed());
    }
}

fn free_waits_for_work_that_follows_an_idle_spell(rig: &Rig) {
    for queue in [rig.new_queue(0), rig.out_of_order_queue()] {
        check_free_under_work(rig, UR_USM_TYPE_DEVICE, |fill| {
            let earlier = fill.on(&queue);
            queue.finish();
            drop(rig.allocate(UR_USM_TYPE_DEVICE, 1));
            fill.call(&queue).succeed();
            assert!(earlier.is_complete());
        });
    }
}

fn free_waits_for_the_work_of_a_released_queue(rig: &Rig) {
    check_free_under_work(rig, UR_USM_TYPE_DEVICE, |fill| fill.call(&rig.new_queue(0)).succeed());
}

/// SYCL programs make them. Only the validation layer refuses one, as the header says.
fn empty_hints_succeed(rig: &Rig) {
    let data = rig.allocate(UR_USM_TYPE_SHARED, 4096);
    let layers = c_api::env::text("UR_ENABLE_LAYERS").unwrap_or_default().to_uppercase();
    let is_validated = ["UR_LAYER_PARAMETER_VALIDATION", "UR_LAYER_FULL_VALIDATION"]
        .iter()
        .any(|it| layers.contains(it));
    let expected = if is_validated { UR_RESULT_ERROR_INVALID_SIZE } else { UR_RESULT_SUCCESS };
    let (way, advice) = (UR_USM_MIGRATION_FLAG_HOST_TO_DEVICE, UR_USM_ADVICE_FLAG_DEFAULT);
    assert_eq!(result!(urEnqueueUSMPrefetch(&rig.queue, &data, 0, way)), expected);
    assert_eq!(result!(urEnqueueUSMAdvise(&rig.queue, &data, 0, advice)), expected);
}

fn hints_leave_the_data_alone(rig: &Rig) {
    let values = words(1 << 14);
    let data = rig.upload_to(UR_USM_TYPE_SHARED, &values);
    for way in [UR_USM_MIGRATION_FLAG_HOST_TO_DEVICE, UR_USM_MIGRATION_FLAG_DEVICE_TO_HOST] {
        enqueue!(urEnqueueUSMPrefetch(&rig.queue, &data, data.size, way)).wait();
    }
    for advice in (0..32).map(|bit| 1 << bit).filter(|flag| flag & UR_USM_ADVICE_FLAGS_MASK == 0) {
        let event: Event = create!(urEnqueueUSMAdvise(&rig.queue, &data, data.size, advice));
        event.wait();
    }
    assert_same("the data", &data.peek(), &values);
}

fn sizes_past_4_gib_work(rig: &Rig) {
    let data = rig.allocate(UR_USM_TYPE_DEVICE, (4 << 30) + 4096);
    ok!(urEnqueueUSMFill(&rig.queue, &data, 4, &7u32, data.size));
    ok!(urEnqueueUSMFill(&rig.queue, data.at(data.size - 4), 4, &9u32, 4));
    assert_eq!(rig.read_at::<u32>(data.at(data.size - 12), 3), [7, 7, 9]);
    assert_eq!(rig.read_at::<u32>(data.at(4096 - 4), 1), [7], "an offset wrapped around");
}

fn nearly_all_free_memory_can_be_had(rig: &Rig) {
    let largest: u64 = rig.device.info(UR_DEVICE_INFO_MAX_MEM_ALLOC_SIZE);
    let free: u64 = rig.device.info(UR_DEVICE_INFO_GLOBAL_MEM_FREE);
    let data = rig.allocate(UR_USM_TYPE_DEVICE, (largest.min(free / 10 * 9) & !0xfff) as usize);
    let tail = data.at(data.size - 16);
    ok!(urEnqueueUSMFill(&rig.queue, tail, 4, &7u32, 16));
    assert_eq!(rig.read_at::<u32>(tail, 4), [7; 4]);
}

/// Whole pages, which is what some drivers ask of memory that they pin.
#[repr(C, align(4096))]
struct Pages([u32; 4096]);

fn check_round_trip(rig: &Rig, pages: &mut Pages) {
    let values = words(2048);
    pages.0[..2048].copy_from_slice(&values);
    let device = rig.upload(&pages.0[..2048]);
    ok!(urEnqueueUSMMemcpy(&rig.queue, true, &mut pages.0[2048..], &device, device.size));
    assert_same("the copy", &pages.0[2048..], &values);
}

fn registered_memory_copies_like_any_other(rig: &Rig) {
    let mut pages = Box::new(Pages([0; _]));
    for _ in 0..2 {
        ok!(urUSMHostAllocRegisterExp(&rig.context, &mut pages.0, size_of::<Pages>()));
        check_round_trip(rig, &mut pages);
        ok!(urUSMHostAllocUnregisterExp(&rig.context, &mut pages.0));
    }
}

fn imported_memory_copies_like_any_other(rig: &Rig) {
    let mut pages = Box::new(Pages([0; _]));
    let import = call!(urUSMImportExp(&rig.context, &mut pages.0, size_of::<Pages>()));
    refuses! { import;
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pMem;
    }
    if is_supported(import.result()) {
        check_round_trip(rig, &mut pages);
        ok!(urUSMReleaseExp(&rig.context, &mut pages.0));
    }
}

fn allocation_mistakes(rig: &Rig) {
    let (context, device) = (&rig.context, rig.device);
    macro_rules! check {
        ($call:expr, $($handle:ident),+) => {
            refuses! { $call;
                UR_RESULT_ERROR_INVALID_NULL_HANDLE: $($handle),+;
                UR_RESULT_ERROR_INVALID_NULL_POINTER: ppMem;
                UR_RESULT_ERROR_INVALID_ENUMERATION: (pUSMDesc = &description(0, NO_SUCH_FLAG));
                UR_RESULT_ERROR_INVALID_VALUE: (pUSMDesc = &description(24, 0));
                UR_RESULT_ERROR_INVALID_USM_SIZE: size;
            }
        };
    }
    check!(call!(urUSMHostAlloc(context, Null, Null, 64, Unread)), hContext);
    check!(call!(urUSMDeviceAlloc(context, device, Null, Null, 64, Unread)), hContext, hDevice);
    check!(call!(urUSMSharedAlloc(context, device, Null, Null, 64, Unread)), hContext, hDevice);
    // Not for shared memory: a driver may take any size of that, and then exhaust the machine.
    refuses! { call!(urUSMDeviceAlloc(context, device, Null, Null, 64, Unread));
        UR_RESULT_ERROR_INVALID_USM_SIZE: (size = usize::MAX);
    }

    let memory = rig.zeros(4);
    refuses! { call!(urUSMFree(context, &memory));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pMem;
    }
    refuses! { check_query!(urUSMGetMemAllocInfo(context, &memory, UR_USM_ALLOC_INFO_TYPE), hContext);
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pMem;
    }
}

fn hint_mistakes(rig: &Rig) {
    let data = rig.allocate(UR_USM_TYPE_SHARED, 4096);
    let way = UR_USM_MIGRATION_FLAG_HOST_TO_DEVICE;
    refuses! { call!(urEnqueueUSMPrefetch(&rig.queue, &data, 4096, way));
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pMem;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (flags = NO_SUCH_FLAG);
        UR_RESULT_ERROR_INVALID_SIZE: (size = 4097);
    }
    refuses! { call!(urEnqueueUSMAdvise(&rig.queue, &data, 4096, UR_USM_ADVICE_FLAG_DEFAULT));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hQueue;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pMem;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (advice = NO_SUCH_FLAG);
        UR_RESULT_ERROR_INVALID_SIZE: (size = 4097);
    }
}

fn registration_mistakes(rig: &Rig) {
    let mut pages = Box::new(Pages([0; _]));
    let odd = ur_exp_usm_host_alloc_register_properties_t {
        stype: UR_STRUCTURE_TYPE_EXP_USM_HOST_ALLOC_REGISTER_PROPERTIES,
        flags: NO_SUCH_FLAG,
        ..Default::default()
    };
    refuses! { call!(urUSMHostAllocRegisterExp(&rig.context, &mut pages.0, 4096));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pHostMem;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (pProperties = &odd);
        UR_RESULT_ERROR_INVALID_VALUE: size;
    }
    refuses! { call!(urUSMHostAllocUnregisterExp(&rig.context, &mut pages.0));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pHostMem;
        UR_RESULT_ERROR_INVALID_VALUE: (pHostMem = &mut pages.0);
    }
}
