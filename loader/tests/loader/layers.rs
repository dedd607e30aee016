//! The layers, over an adapter that would accept anything.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use ur_sys::*;

use crate::rig::*;

const INVALID_SIZE: ur_result_t = UR_RESULT_ERROR_INVALID_SIZE;

fn start_with(layers: &str) -> (ur_adapter_handle_t, ur_context_handle_t, ur_queue_handle_t) {
    set("UR_ENABLE_LAYERS", layers);
    let adapter = start(&[&[]])[0];
    let context = make!(urContextCreate(1, &device(adapter), null()));
    (adapter, context, make!(urQueueCreate(context, device(adapter), null())))
}

#[test]
fn parameters_are_checked_only_while_the_layer_is_on() {
    let stderr = isolated(|| {
        let (_, context, queue) = start_with("ur_layer_parameter_validation, NO_SUCH_LAYER,");
        let wait_list = UR_RESULT_ERROR_INVALID_EVENT_WAIT_LIST;
        let enumeration = UR_RESULT_ERROR_INVALID_ENUMERATION;
        ur!(urQueueCreate(context, null_mut(), null(), &mut null_mut()) => UR_RESULT_ERROR_INVALID_NULL_HANDLE);
        ur!(urMemBufferCreate(context, 0, 8, null(), null_mut()) => UR_RESULT_ERROR_INVALID_NULL_POINTER);
        ur!(urMemBufferCreate(context, 1 << 9, 8, null(), &mut null_mut()) => enumeration);
        ur!(urEnqueueEventsWait(queue, 1, null(), null_mut()) => wait_list);
        ur!(urEnqueueEventsWait(queue, 0, &null_mut(), null_mut()) => wait_list);
        ur!(urEnqueueEventsWait(queue, 1, &null_mut(), null_mut()) => wait_list);
        ur!(urEnqueueEventsWait(queue, 0, null(), null_mut()));
        let sampler =
            ur_sampler_desc_t { filterMode: ur_sampler_filter_mode_t(9), ..Default::default() };
        ur!(urSamplerCreate(context, &sampler, &mut null_mut()) => enumeration);
        let info = |name| unsafe {
            (UR.urContextGetInfo)(context, ur_context_info_t(name), 0, null_mut(), &mut 0)
        };
        assert_eq!([info(0x7fffffff), info(999)], [enumeration, UR_RESULT_SUCCESS]);
        ur!(urQueueGetInfo(queue, UR_QUEUE_INFO_CONTEXT, 0, (&raw mut *queue).cast(), null_mut()) => INVALID_SIZE);
        ur!(urLoaderTearDown());
        ur!(urEnqueueEventsWait(queue, 1, null(), null_mut()));
    });
    assert_has(&stderr, "UR_ENABLE_LAYERS: there is no layer \"NO_SUCH_LAYER\"");
    assert_has(&stderr, "phEventWaitList is null, but numEventsInWaitList is 1");
    assert_has(&stderr, "flags has the unknown bits 0x200");
}

#[test]
fn an_empty_prefetch_or_advice_is_refused_by_validation_alone() {
    isolated(|| {
        let (_, context, queue) = start_with("UR_LAYER_PARAMETER_VALIDATION");
        let (usm, commands) =
            (make!(urUSMHostAlloc(context, null(), null_mut(), 64)), queue.cast());
        let all_give = |size, result| {
            ur!(urEnqueueUSMPrefetch(queue, usm, size, 0, 0, null(), null_mut()) => result);
            ur!(urEnqueueUSMAdvise(queue, usm, size, 0, null_mut()) => result);
            ur!(urCommandBufferAppendUSMPrefetchExp(commands, usm, size, 0, 0, null(), 0, null(), null_mut(), null_mut(), null_mut()) => result);
            ur!(urCommandBufferAppendUSMAdviseExp(commands, usm, size, 0, 0, null(), 0, null(), null_mut(), null_mut(), null_mut()) => result);
        };
        all_give(0, INVALID_SIZE);
        all_give(1, UR_RESULT_SUCCESS);
        ur!(urLoaderTearDown());
        all_give(0, UR_RESULT_SUCCESS);
    });
}

#[test]
fn the_last_byte_is_inside_and_the_next_is_not() {
    let stderr = isolated(|| {
        let (_, context, queue) = start_with("UR_LAYER_BOUNDS_CHECKING");
        let buffer = make!(urMemBufferCreate(context, 0, 100, null()));
        let usm = make!(urUSMHostAlloc(context, null(), null_mut(), 64));
        let host = Box::into_raw(Box::new([0u8; 200])).cast::<c_void>();
        for (extra, result) in [(0, UR_RESULT_SUCCESS), (1, INVALID_SIZE)] {
            ur!(urEnqueueMemBufferRead(queue, buffer, true, 90, 10 + extra, host, 0, null(), null_mut()) => result);
            ur!(urEnqueueMemBufferCopy(queue, buffer, buffer, 0, 90 + extra, 10, 0, null(), null_mut()) => result);
            let origin = ur_rect_offset_t { x: 5 + extra as u64, y: 3, z: 1 };
            let region = ur_rect_region_t { width: 5, height: 2, depth: 1 };
            ur!(urEnqueueMemBufferReadRect(queue, buffer, true, origin, origin, region, 10, 50, 0, 0, host, 0, null(), null_mut()) => result);
            ur!(urEnqueueUSMMemcpy(queue, true, host, usm.byte_add(60), 4 + extra, 0, null(), null_mut()) => result);
            ur!(urEnqueueUSMMemcpy2D(queue, true, usm, 16 + extra, host, 50, 4, 4, 0, null(), null_mut()) => result);
        }
        ur!(urEnqueueMemBufferRead(queue, buffer, true, usize::MAX, 2, host, 0, null(), null_mut()) => INVALID_SIZE);
    });
    assert_has(&stderr, "the call reaches byte 101 of hBufferDst, which has 100 bytes");
}

#[test]
fn a_released_handle_is_refused_until_the_adapter_gives_it_out_again() {
    let stderr = isolated(|| {
        let (_, context, queue) = start_with("UR_LAYER_LIFETIME_VALIDATION");
        ur!(urContextRetain(context));
        ur!(urContextRelease(context));
        ur!(urContextRelease(context));
        ur!(urContextRelease(context) => UR_RESULT_ERROR_INVALID_CONTEXT);
        let mut parent: ur_context_handle_t = null_mut();
        ur!(urQueueGetInfo(queue, UR_QUEUE_INFO_CONTEXT, 8, (&raw mut parent).cast(), null_mut()));
        ur!(urContextRetain(parent));
        ur!(urLoaderTearDown());
    });
    assert_has(&stderr, "hContext is released: the context at 0x");
    assert!(!stderr.contains("leaked"), "{stderr}");
}

#[test]
fn an_event_that_a_barrier_reuses_keeps_its_references() {
    isolated(|| {
        let (_, _, queue) = start_with("UR_LAYER_LIFETIME_VALIDATION");
        let mut event = make!(urEnqueueEventsWaitWithBarrierExt(queue, null(), 0, null()));
        ur!(urEventRetain(event));
        ur!(urEnqueueEventsWaitWithBarrierExt(queue, null(), 0, null(), &mut event));
        ur!(urEventRelease(event));
        ur!(urEventRelease(event));
        ur!(urEventRelease(event) => UR_RESULT_ERROR_INVALID_EVENT);
    });
}

#[test]
fn an_object_that_comes_back_from_its_native_handle_has_one_more_reference() {
    isolated(|| {
        let (adapter, mut context, _) = start_with("UR_LAYER_LIFETIME_VALIDATION");
        // The fake adapter leaves the output as it is, and so gives the same context.
        ur!(urContextCreateWithNativeHandle(1, adapter, 0, null(), null(), &mut context));
        ur!(urContextRelease(context));
        ur!(urContextRelease(context));
        ur!(urContextRelease(context) => UR_RESULT_ERROR_INVALID_CONTEXT);
    });
}

#[test]
fn the_leak_report_names_what_leaked_and_nothing_else() {
    let stderr = isolated(|| {
        let (adapter, context, queue) = start_with("UR_LAYER_LEAK_CHECKING");
        let kernel = make!(urKernelCreate(context.cast(), c"saxpy\n".as_ptr()));
        ur!(urKernelRetain(kernel));
        make!(urMemBufferCreate(context, 0, 2048, null()));
        ur!(urUSMFree(context, make!(urUSMHostAlloc(context, null(), null_mut(), 8))));
        let usm = make!(urUSMHostAlloc(context, null(), null_mut(), 64));
        ur!(urUSMReleaseExp(context, usm));
        ur!(urQueueRelease(queue));
        ur!(urContextRelease(context));
        ur!(urAdapterRelease(adapter));
        ur!(urLoaderTearDown());
    });
    let without_address = |line: &str| {
        let (what, rest) = line.split_once(" at 0x").unwrap();
        format!("{what},{}", rest.split_once(',').unwrap().1)
    };
    let expected = [
        r#"2 references to the kernel "saxpy\n", made by urKernelCreate"#,
        "the memory object of 2048 bytes (2.0 KiB), made by urMemBufferCreate",
        "the allocation of 64 bytes, made by urUSMHostAlloc",
    ];
    let expected = expected.map(|leak| format!("<VALIDATION>[ERROR]: leaked {leak}"));
    assert_eq!(stderr.lines().map(without_address).collect::<Vec<_>>(), expected);
}

#[test]
fn the_program_that_a_failed_link_leaves_is_counted() {
    let stderr = isolated(|| {
        let (_, context, _) = start_with("UR_LAYER_LEAK_CHECKING");
        let (input, options) = (context.cast(), c"-fail".as_ptr());
        ur!(urProgramLinkExp(context, 0, null_mut(), 0, 1, &input, options, &mut null_mut()) => UR_RESULT_ERROR_PROGRAM_LINK_FAILURE);
        ur!(urLoaderTearDown());
    });
    assert_has(&stderr, "leaked the program at 0x");
}

#[test]
fn tracing_prints_each_call_with_its_id_arguments_result_and_time() {
    extern "C" fn locate(_: *mut c_void) -> ur_code_location_t {
        ur_code_location_t { sourceFile: c"app.cpp".as_ptr(), lineNumber: 7, ..Default::default() }
    }
    let stderr = isolated(|| {
        let (adapter, context, queue) = start_with("");
        let config = make!(urLoaderConfigCreate());
        ur!(urLoaderConfigEnableLayer(config, c"UR_LAYER_TRACING".as_ptr()));
        ur!(urLoaderConfigSetCodeLocationCallback(config, Some(locate), null_mut()));
        ur!(urLoaderInit(0, config));
        let kernel = make!(urKernelCreate(context.cast(), c"a\nb".as_ptr()));
        let size = [4, 5].as_ptr();
        ur!(urEnqueueKernelLaunchWithArgsExp(
            queue,
            kernel,
            2,
            null(),
            size,
            null(),
            0,
            null(),
            null(),
            0,
            null(),
            null_mut()
        ));
        ur!(urDeviceWaitExp(device(adapter)) => UR_RESULT_ERROR_DEVICE_LOST);
    });
    assert_eq!(stderr.lines().count(), 5, "{stderr}");
    assert_has(&stderr, &format!("#{} urKernelCreate(hProgram=0x", UR_FUNCTION_KERNEL_CREATE.0));
    for part in [
        r#"pKernelName="a\nb", phKernel=0x"#,
        " => [0x",
        "workDim=2, pGlobalWorkOffset=null, pGlobalWorkSize=[4, 5]",
        "DeviceType=UR_DEVICE_TYPE_ALL",
        ") -> UR_RESULT_ERROR_DEVICE_LOST in ",
        " us for app.cpp:7\n",
    ] {
        assert_has(&stderr, part);
    }
}
