//! The vendor's own handles. The API lets an adapter decline any one of them, but what it wraps
//! must work, and must not be destroyed by a wrapper that does not own it.

use super::prelude::*;

cases! {
    [SPIRV, USM, NATIVE_HANDLES];
    device_and_platform_are_found_again,
    context_is_wrapped,
    queue_is_wrapped,
    event_is_wrapped,
    buffer_is_wrapped,
    usm_becomes_a_buffer[LAST_RESULT],
    program_and_kernel_are_wrapped,
    wrapped_program_keeps_arguments_apart[LAST_RESULT],
    command_runs_in_the_queues_order[NATIVE_COMMANDS, OUT_OF_ORDER],
    command_buffer_has_one_once_finalized[COMMAND_BUFFERS],
    mistakes,
}

/// Like `get!`, but none if the adapter declines.
macro_rules! offered {
    ($name:ident($($argument:expr),*)) => {{
        let mut value = Default::default();
        let result = result!($name($($argument,)* Out(&mut value)));
        assert!(result == UR_RESULT_SUCCESS || !is_supported(result), "{result:?}");
        is_supported(result).then_some(value)
    }};
}

fn device_and_platform_are_found_again(rig: &Rig) {
    let Client { adapter, platform, .. } = rig.client;
    let native = get!(urDeviceGetNativeHandle(rig.device));
    if let Some(raw) = offered!(urDeviceCreateWithNativeHandle(native, adapter, Null)) {
        assert_eq!(native, get!(urDeviceGetNativeHandle(&Owned::new(raw))));
    }
    if let Some(native) = offered!(urPlatformGetNativeHandle(*platform))
        && let Some(raw) = offered!(urPlatformCreateWithNativeHandle(native, adapter, Null))
    {
        let name = |platform: Platform| platform.info::<String>(UR_PLATFORM_INFO_NAME);
        assert_eq!(name(Platform { raw }), name(*platform));
    }
}

fn context_is_wrapped(rig: &Rig) {
    let (adapter, devices) = (&rig.client.adapter, [rig.device.raw]);
    if let Some(native) = offered!(urContextGetNativeHandle(&rig.context))
        && let Some(raw) =
            offered!(urContextCreateWithNativeHandle(native, adapter, 1, &devices, Null))
    {
        let wrapped = Rig::within(rig.client, Owned::new(raw), rig.device);
        assert_eq!(native, get!(urContextGetNativeHandle(&wrapped.context)));
        assert_eq!(wrapped.read::<u32>(&wrapped.upload(&[7u32])), [7]);
    }
    assert_eq!(rig.read::<u32>(&rig.upload(&[8u32])), [8]);
}

/// Another queue over the same native one.
fn wrap_queue(rig: &Rig, queue: ur_queue_handle_t) -> Option<Queue> {
    // Level Zero has two kinds of native queue, and says here which this is.
    let mut kind = 0i32;
    let mut description = ur_queue_native_desc_t {
        stype: UR_STRUCTURE_TYPE_QUEUE_NATIVE_DESC,
        pNativeData: (&mut kind).convert(),
        ..Default::default()
    };
    let native = get!(urQueueGetNativeHandle(queue, &mut description));
    let properties = ur_queue_native_properties_t {
        stype: UR_STRUCTURE_TYPE_QUEUE_NATIVE_PROPERTIES,
        pNext: (&raw mut description).cast(),
        isNativeHandleOwned: false,
    };
    offered!(urQueueCreateWithNativeHandle(native, &rig.context, rig.device, &properties))
        .map(Owned::new)
}

fn queue_is_wrapped(rig: &Rig) {
    let data = rig.zeros(4);
    let wrapped = wrap_queue(rig, rig.queue.raw).unwrap_or_else(|| rig.queue.clone());
    rig.late_fill(&data, 4, 1).on(&rig.queue);
    rig.launch(c"add", &[4], args![&data, 2u32]).on(&wrapped);
    wrapped.finish();
    drop(wrapped);
    assert_eq!(rig.read::<u32>(&data), [3; 4]);
}

fn event_is_wrapped(rig: &Rig) {
    let (data, queue) = (rig.zeros(4), rig.new_queue(0));
    let slow = rig.late_fill(&data, 4, 1).on(&rig.queue);
    let native = get!(urEventGetNativeHandle(&slow));
    let wrapped = offered!(urEventCreateWithNativeHandle(native, &rig.context, Null));
    let wrapped = wrapped.map_or_else(|| slow.clone(), Owned::new);
    rig.launch(c"add", &[4], args![&data, 2u32]).call(&queue).after(&[&wrapped]).wait();
    assert!(wrapped.is_complete());
    drop(wrapped);
    assert!(slow.is_complete());
    assert_eq!(rig.read::<u32>(&data), [3; 4]);
}

fn buffer_is_wrapped(rig: &Rig) {
    let buffer = rig.buffer(&[1u32, 2]);
    let native = get!(urMemGetNativeHandle(&buffer, rig.device));
    if let Some(raw) = offered!(urMemBufferCreateWithNativeHandle(native, &rig.context, Null)) {
        let mut found = [0u32; 2];
        ok!(urEnqueueMemBufferRead(&rig.queue, &Buffer::new(raw), true, 0, 8, &mut found));
        assert_eq!(found, [1, 2]);
    }
    assert_eq!(rig.read_buffer::<u32>(&buffer), [1, 2]);
}

/// Our adapters decline none of this, and their native buffers are addresses.
fn usm_becomes_a_buffer(rig: &Rig) {
    let data = rig.upload(&[1u32, 2, 3, 4]);
    let buffer = create!(urMemBufferCreateWithNativeHandle(data.at(0).addr(), &rig.context, Null));
    rig.launch(c"add", &[3], args![&buffer, 10u32]).on(&rig.queue);
    assert_eq!(rig.read_buffer::<u32>(&buffer), [11, 12, 13, 4]);
    assert_eq!(data.at(0).addr(), get!(urMemGetNativeHandle(&buffer, rig.device)));
    drop(buffer);
    assert_eq!(rig.read::<u32>(&data), [11, 12, 13, 4]);
}

/// A program from a native handle comes with no description of its kernels' parameters.
fn wrapped_program_keeps_arguments_apart(rig: &Rig) {
    let (context, kernel) = (&rig.context, rig.kernel(c"saxpy"));
    let native = get!(urProgramGetNativeHandle(rig.program_with(c"saxpy")));
    let program = create!(urProgramCreateWithNativeHandle(native, context, Null));
    assert_eq!(native, get!(urProgramGetNativeHandle(&program)));
    let native = get!(urKernelGetNativeHandle(&kernel));
    let wrapped = create!(urKernelCreateWithNativeHandle(native, context, &program, Null));
    let (y, x) = (rig.upload(&[1f32, 2.0]), rig.upload(&[10f32, 20.0]));
    for kernel in [wrapped, create!(urKernelCreate(&program, c"saxpy"))] {
        Launch::new(&kernel, &[2], args![&y, &x, 3f32]).on(&rig.queue);
    }
    assert_eq!(rig.read::<f32>(&y), [61.0, 122.0]);
}

fn program_and_kernel_are_wrapped(rig: &Rig) {
    let (context, program, kernel) = (&rig.context, rig.program_with(c"add"), rig.kernel(c"add"));
    let mut kernels = vec![kernel.clone()];
    if let Some(native) = offered!(urKernelGetNativeHandle(&kernel)) {
        let wrapped = offered!(urKernelCreateWithNativeHandle(native, context, program, Null));
        kernels.extend(wrapped.map(Owned::new));
    }
    let wrapped = offered!(urProgramGetNativeHandle(program))
        .and_then(|native| offered!(urProgramCreateWithNativeHandle(native, context, Null)))
        .map(Program::new);
    kernels.extend(wrapped.iter().map(|program| create!(urKernelCreate(program, c"add"))));

    let (data, count) = (rig.zeros(1), kernels.len() as u32);
    // The original goes last, after its wrappers have been released.
    for kernel in kernels.into_iter().rev() {
        Launch::new(&kernel, &[1], args![&data, 1u32]).on(&rig.queue).wait();
    }
    assert_eq!(rig.read::<u32>(&data), [count]);
}

fn command_runs_in_the_queues_order(rig: &Rig) {
    type Body<'a> = &'a mut dyn FnMut(ur_queue_handle_t);
    unsafe extern "C" fn run(queue: ur_queue_handle_t, body: *mut c_void) {
        // SAFETY: `body` is the closure below, which outlives the command.
        unsafe { (*body.cast::<Body>())(queue) };
    }
    let (data, queue) = (rig.zeros(4), rig.out_of_order_queue());
    let add = rig.launch(c"add", &[4], args![&data, 2u32]);
    // With no vendor library to call, the native work is a launch on a wrapper of the native queue.
    let mut wrapper = None;
    let mut body: Body = &mut |queue| {
        let wrapped = wrap_queue(rig, queue).expect("the native queue cannot be wrapped");
        add.call(wrapper.insert(wrapped)).succeed();
    };
    let command =
        call!(urEnqueueNativeCommandExp(&queue, Some(run as _), (&raw mut body).cast::<c_void>()));

    let slow = rig.late_fill(&data, 4, 1).on(&rig.queue);
    let native = command.after(&[&slow]);
    rig.launch(c"mix_in", &[4], args![&data, 4u32]).call(&rig.queue).after(&[&native]);
    assert_eq!(rig.read::<u32>(&data), [3 * 31 + 4; 4]);
    assert_eq!(UR_COMMAND_ENQUEUE_NATIVE_EXP, native.info(UR_EVENT_INFO_COMMAND_TYPE));
    refuses! { command;
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hQueue;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pfnNativeEnqueue;
    }
}

fn command_buffer_has_one_once_finalized(rig: &Rig) {
    let commands = rig.command_buffer(false, false);
    rig.launch(c"nothing", &[1], args![]).record(&commands).succeed();
    commands.finalize();
    assert_ne!(offered!(urCommandBufferGetNativeHandleExp(&commands)), Some(0));
    refuses! { call!(urCommandBufferGetNativeHandleExp(&commands, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hCommandBuffer;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: phNativeCommandBuffer;
    }
}

fn mistakes(rig: &Rig) {
    let (event, buffer, kernel) = (rig.past_event(), rig.buffer(&[0u8]), rig.kernel(c"add"));
    let (context, program) = (&rig.context, rig.program_with(c"add"));
    let Client { adapter, platform, .. } = rig.client;
    macro_rules! check {
        ($($name:ident $arguments:tt: $handle:ident, $output:ident;)*) => {$(
            refuses! { call!($name $arguments);
                UR_RESULT_ERROR_INVALID_NULL_HANDLE: ($handle = Null, $output = Unread);
            }
            let refusals = [UR_RESULT_ERROR_INVALID_NULL_POINTER, UR_RESULT_ERROR_UNSUPPORTED_FEATURE];
            expect_refusal(call!($name $arguments), "no output", &refusals);
        )*};
    }
    check! {
        urPlatformGetNativeHandle(*platform): hPlatform, phNativePlatform;
        urDeviceGetNativeHandle(rig.device): hDevice, phNativeDevice;
        urContextGetNativeHandle(context): hContext, phNativeContext;
        urQueueGetNativeHandle(&rig.queue): hQueue, phNativeQueue;
        urEventGetNativeHandle(&event): hEvent, phNativeEvent;
        urMemGetNativeHandle(&buffer, rig.device): hMem, phNativeMem;
        urProgramGetNativeHandle(program): hProgram, phNativeProgram;
        urKernelGetNativeHandle(&kernel): hKernel, phNativeKernel;
        urPlatformCreateWithNativeHandle(0, adapter): hAdapter, phPlatform;
        urDeviceCreateWithNativeHandle(0, adapter): hAdapter, phDevice;
        urContextCreateWithNativeHandle(0, adapter): hAdapter, phContext;
        urQueueCreateWithNativeHandle(0, context, rig.device): hContext, phQueue;
        urEventCreateWithNativeHandle(0, context): hContext, phEvent;
        urMemBufferCreateWithNativeHandle(0, context): hContext, phMem;
        urProgramCreateWithNativeHandle(0, context): hContext, phProgram;
        urKernelCreateWithNativeHandle(0, context, program): hContext, phKernel;
    }
}
