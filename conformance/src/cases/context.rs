//! Contexts, and the lifetimes of what is made in them.

use std::sync::atomic::{AtomicU32, Ordering};

use super::prelude::*;

cases! {
    lists_its_device,
    counts_references,
    calls_its_deleters_once_at_the_last_release,
    is_kept_alive_by_what_was_made_in_it[SPIRV],
    objects_are_released_in_any_order[SPIRV, LINKER],
    mistakes,
}

fn new_context(rig: &Rig) -> Context {
    create!(urContextCreate(1, &[rig.device.raw], Null))
}

fn lists_its_device(rig: &Rig) {
    assert_eq!(rig.context.info::<u32>(UR_CONTEXT_INFO_NUM_DEVICES), 1);
    assert_eq!([rig.device.raw], rig.context.info::<[_; 1]>(UR_CONTEXT_INFO_DEVICES));
}

fn counts_references(rig: &Rig) {
    let context = new_context(rig);
    assert_eq!(context.info::<u32>(UR_CONTEXT_INFO_REFERENCE_COUNT), 1);
    context.check_counting();
}

fn calls_its_deleters_once_at_the_last_release(rig: &Rig) {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    unsafe extern "C" fn count(weight: *mut c_void) {
        CALLS.fetch_add(weight as u32, Ordering::SeqCst);
    }
    let context = new_context(rig);
    let deleter = call!(urContextSetExtendedDeleter(&context, Some(count as _), 5 as *mut c_void));
    refuses! { deleter;
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pfnDeleter;
    }
    let expected = if is_supported(deleter.result()) { 5 } else { 0 };
    drop(context.clone());
    assert_eq!(CALLS.load(Ordering::SeqCst), 0);
    drop(context);
    assert_eq!(CALLS.load(Ordering::SeqCst), expected);
}

fn is_kept_alive_by_what_was_made_in_it(rig: &Rig) {
    let own = Rig::new(rig.client);
    let (queue, buffer, kernel) = (own.new_queue(0), own.buffer(&[1u32, 2]), own.kernel(c"add"));
    drop(own);
    Launch::new(&kernel, &[2], args![&buffer, 10u32]).on(&queue);
    let mut found = [0u32; 2];
    ok!(urEnqueueMemBufferRead(&queue, &buffer, true, 0, 8, &mut found));
    assert_eq!(found, [11, 12]);
}

fn objects_are_released_in_any_order(rig: &Rig) {
    let mut random = fastrand::Rng::with_seed(rig.client.subject.seed);
    for _ in 0..8 {
        let own = Rig::new(rig.client);
        let (queue, buffer) = (own.new_queue(0), own.buffer(&[0u32; 4]));
        let program = own.linked_program();
        let kernel = create!(urKernelCreate(&program, c"triple_all"));
        let launched = Launch::new(&kernel, &[4], args![&buffer]).on(&queue);
        let filled = enqueue!(urEnqueueMemBufferFill(&queue, &buffer, &7u32, 4, 0, 16));
        let last = filled.clone();

        let mut objects: [Box<dyn Send>; _] = [
            Box::new(own),
            Box::new(queue),
            Box::new(buffer),
            Box::new(program),
            Box::new(kernel),
            Box::new(launched),
            Box::new(filled),
        ];
        random.shuffle(&mut objects);
        drop(objects);
        last.wait();
        assert!(last.is_complete());
    }
}

fn mistakes(rig: &Rig) {
    let stype = UR_STRUCTURE_TYPE_CONTEXT_PROPERTIES;
    let odd = ur_context_properties_t { stype, flags: NO_SUCH_FLAG, ..Default::default() };
    let no_device: ur_device_handle_t = Null.convert();
    refuses! { call!(urContextCreate(1, &[rig.device.raw], Null, Unread));
        UR_RESULT_ERROR_INVALID_NULL_POINTER: phDevices, phContext;
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: (phDevices = &no_device);
        UR_RESULT_ERROR_INVALID_ENUMERATION: (pProperties = &odd);
        UR_RESULT_ERROR_INVALID_SIZE: DeviceCount;
    }
    let name = UR_CONTEXT_INFO_NUM_DEVICES;
    check_query_buffers(check_query!(urContextGetInfo(&rig.context, name), hContext));
}
