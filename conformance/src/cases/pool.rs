//! USM pools, and allocations that are ordered with a queue.

use super::prelude::*;

cases! {
    [USM, POOLS];
    describes_itself,
    counts_references,
    allocations_know_their_pool,
    zeroes_new_memory_if_asked,
    allocates_each_kind_in_queue_order[ASYNC_USM],
    does_not_reuse_memory_before_its_free_has_run[ASYNC_USM, SPIRV],
    counts_the_memory_in_use[ASYNC_USM],
    device_has_a_default_that_can_be_replaced[ASYNC_USM],
    mistakes,
    queued_mistakes[ASYNC_USM],
}

fn description(flags: ur_usm_pool_flags_t) -> ur_usm_pool_desc_t {
    ur_usm_pool_desc_t { stype: UR_STRUCTURE_TYPE_USM_POOL_DESC, flags, ..Default::default() }
}

fn new_pool(rig: &Rig, flags: ur_usm_pool_flags_t) -> Owned<ur_usm_pool_handle_t_> {
    create!(urUSMPoolCreate(&rig.context, &mut description(flags)))
}

/// Runs `body` with a pool of the kind that queued allocations come from.
fn with_device_pool(rig: &Rig, body: impl FnOnce(ur_usm_pool_handle_t)) {
    let mut description = description(UR_USM_POOL_FLAG_USE_NATIVE_MEMORY_POOL_EXP);
    let pool = get!(urUSMPoolCreateExp(&rig.context, rig.device, &mut description));
    body(pool);
    rig.queue.finish();
    ok!(urUSMPoolDestroyExp(&rig.context, rig.device, pool));
}

fn allocate(queue: &Queue, pool: ur_usm_pool_handle_t, size: usize) -> *mut c_void {
    get!(urEnqueueUSMDeviceAllocExp(queue, pool, size, Null, 0, Null))
}

fn describes_itself(rig: &Rig) {
    assert_eq!(rig.context.raw, new_pool(rig, 0).info(UR_USM_POOL_INFO_CONTEXT));
}

fn counts_references(rig: &Rig) {
    new_pool(rig, 0).check_counting();
}

fn allocations_know_their_pool(rig: &Rig) {
    let pool = new_pool(rig, 0);
    for kind in rig.usm_kinds() {
        let data = rig.allocate_with(kind, 64, Null.convert(), pool.raw);
        let query = call!(urUSMGetMemAllocInfo(&rig.context, &data, UR_USM_ALLOC_INFO_POOL));
        assert_eq!(pool.raw, query.answer());
        ok!(urEnqueueUSMFill(&rig.queue, &data, 4, &7u32, 64));
        assert_eq!(rig.read::<u32>(&data), [7; 16]);
    }
}

fn zeroes_new_memory_if_asked(rig: &Rig) {
    let pool = new_pool(rig, UR_USM_POOL_FLAG_ZERO_INITIALIZE_BLOCK);
    for kind in rig.usm_kinds() {
        drop(rig.upload_to(kind, &[7u32; 64]));
        let data = rig.allocate_with(kind, 256, Null.convert(), pool.raw);
        assert_eq!(rig.read::<u32>(&data), [0; 64], "in {kind:?}");
    }
}

fn allocates_each_kind_in_queue_order(rig: &Rig) {
    let queue = &rig.queue;
    for kind in rig.usm_kinds() {
        let data = match kind {
            UR_USM_TYPE_DEVICE => allocate(queue, Null.convert(), 64),
            UR_USM_TYPE_HOST => get!(urEnqueueUSMHostAllocExp(queue, Null, 64, Null, 0, Null)),
            _ => get!(urEnqueueUSMSharedAllocExp(queue, Null, 64, Null, 0, Null)),
        };
        ok!(urEnqueueUSMFill(queue, data, 4, &7u32, 64));
        assert_eq!(rig.read_at::<u32>(data, 16), [7; 16]);
        let query = call!(urUSMGetMemAllocInfo(&rig.context, data, UR_USM_ALLOC_INFO_TYPE));
        assert_eq!(kind, query.answer());
        ok!(urEnqueueUSMFreeExp(queue, Null, data));
    }
}

fn does_not_reuse_memory_before_its_free_has_run(rig: &Rig) {
    with_device_pool(rig, |pool| {
        let slow = rig.new_queue(0);
        let old = allocate(&slow, pool, 256);
        rig.late_fill(old, 64, 1).on(&slow);
        ok!(urEnqueueUSMFreeExp(&slow, pool, old));
        let new = allocate(&rig.queue, pool, 256);
        enqueue!(urEnqueueUSMFill(&rig.queue, new, 4, &2u32, 256)).wait();
        slow.finish();
        assert_eq!(rig.read_at::<u32>(new, 64), [2; 64]);
        ok!(urEnqueueUSMFreeExp(&rig.queue, pool, new));
    });
}

fn counts_the_memory_in_use(rig: &Rig) {
    const SIZE: usize = 1 << 20;
    with_device_pool(rig, |pool| {
        let amount = |name| {
            let mut bytes = usize::MAX;
            rig.queue.finish();
            ok!(urUSMPoolGetInfoExp(pool, name, &mut bytes));
            bytes
        };
        let threshold = UR_USM_POOL_INFO_RELEASE_THRESHOLD_EXP;
        ok!(urUSMPoolSetInfoExp(pool, threshold, &mut (4 * SIZE), size_of::<usize>()));
        assert_eq!(amount(threshold), 4 * SIZE);

        let data = allocate(&rig.queue, pool, SIZE);
        assert!(amount(UR_USM_POOL_INFO_USED_CURRENT_EXP) >= SIZE);
        assert!(amount(UR_USM_POOL_INFO_RESERVED_CURRENT_EXP) >= SIZE);
        ok!(urEnqueueUSMFreeExp(&rig.queue, pool, data));
        assert_eq!(amount(UR_USM_POOL_INFO_USED_CURRENT_EXP), 0);
        ok!(urUSMPoolTrimToExp(&rig.context, rig.device, pool, 0));
        assert_eq!(amount(UR_USM_POOL_INFO_RESERVED_CURRENT_EXP), 0);
        assert!(amount(UR_USM_POOL_INFO_USED_HIGH_EXP) >= SIZE);
        assert!(amount(UR_USM_POOL_INFO_RESERVED_HIGH_EXP) >= SIZE);
    });
}

fn device_has_a_default_that_can_be_replaced(rig: &Rig) {
    let (context, device) = (&rig.context, rig.device);
    let default: ur_usm_pool_handle_t = get!(urUSMPoolGetDefaultDevicePoolExp(context, device));
    assert!(!default.is_null());
    with_device_pool(rig, |pool| {
        for current in [pool, default] {
            ok!(urUSMPoolSetDevicePoolExp(context, device, current));
            assert_eq!(current, get!(urUSMPoolGetDevicePoolExp(context, device)));
        }
    });
}

fn mistakes(rig: &Rig) {
    refuses! { call!(urUSMPoolCreate(&rig.context, &mut description(0), Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pPoolDesc, ppPool;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (pPoolDesc = &mut description(NO_SUCH_FLAG));
    }
    let pool = new_pool(rig, 0);
    check_query_buffers(check_query!(urUSMPoolGetInfo(&pool, UR_USM_POOL_INFO_CONTEXT), hPool));
}

fn queued_mistakes(rig: &Rig) {
    let (context, device) = (&rig.context, rig.device);
    let odd = ur_exp_async_usm_alloc_properties_t {
        stype: UR_STRUCTURE_TYPE_EXP_ASYNC_USM_ALLOC_PROPERTIES,
        flags: NO_SUCH_FLAG,
        ..Default::default()
    };
    refuses! { call!(urEnqueueUSMDeviceAllocExp(&rig.queue, Null, 64, Null, 0, Null, Unread));
        UR_RESULT_ERROR_INVALID_NULL_POINTER: ppMem;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (pProperties = &odd);
    }
    refuses! { call!(urEnqueueUSMFreeExp(&rig.queue)); UR_RESULT_ERROR_INVALID_NULL_POINTER: pMem; }
    refuses! { call!(urUSMPoolCreateExp(context, device, &mut description(0), Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext, hDevice;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pPoolDesc, pPool;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (pPoolDesc = &mut description(NO_SUCH_FLAG));
    }
    refuses! { call!(urUSMPoolGetDefaultDevicePoolExp(context, device, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext, hDevice;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pPool;
    }
    with_device_pool(rig, |pool| {
        let name = UR_USM_POOL_INFO_RELEASE_THRESHOLD_EXP;
        refuses! { check_query!(urUSMPoolGetInfoExp(pool, name), hPool);
            UR_RESULT_ERROR_INVALID_NULL_POINTER: pPropSizeRet;
        }
        refuses! { call!(urUSMPoolSetInfoExp(pool, name, &mut 0usize, 8));
            UR_RESULT_ERROR_INVALID_NULL_HANDLE: hPool;
            UR_RESULT_ERROR_INVALID_NULL_POINTER: pPropValue;
        }
        refuses! { call!(urUSMPoolTrimToExp(context, device, pool));
            UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext, hDevice, hPool;
        }
        refuses! { call!(urUSMPoolDestroyExp(context, device, pool));
            UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext, hDevice, hPool;
        }
    });
}
