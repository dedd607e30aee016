//! What a device does not advertise, it refuses. Success would be a lie.

use super::prelude::*;
use crate::features::*;

cases! {
    [USM];
    images_and_samplers_are_refused,
    kernel_features_are_refused[SPIRV],
    other_features_are_refused,
}

#[track_caller]
fn check(is_advertised: bool, call: impl Call) {
    if !is_advertised {
        expect_refusal(call, "no support for it", &[UR_RESULT_ERROR_UNSUPPORTED_FEATURE]);
    }
}

fn images_and_samplers_are_refused(rig: &Rig) {
    let (context, has_images) = (&rig.context, says(rig, UR_DEVICE_INFO_IMAGE_SUPPORT));
    let format = ur_image_format_t {
        channelOrder: UR_IMAGE_CHANNEL_ORDER_RGBA,
        channelType: UR_IMAGE_CHANNEL_TYPE_FLOAT,
    };
    let stype = UR_STRUCTURE_TYPE_IMAGE_DESC;
    let image = ur_image_desc_t { stype, width: 4, height: 4, ..Default::default() };
    let sampler = ur_sampler_desc_t { stype: UR_STRUCTURE_TYPE_SAMPLER_DESC, ..Default::default() };
    check(has_images, call!(urMemImageCreate(context, 1, &format, &image, Null, Unread)));
    check(has_images, call!(urSamplerCreate(context, &sampler, Unread)));
    check(
        says(rig, UR_DEVICE_INFO_BINDLESS_IMAGES_SUPPORT_EXP),
        call!(urBindlessImagesImageAllocateExp(context, rig.device, &format, &image, Unread)),
    );
}

fn kernel_features_are_refused(rig: &Rig) {
    let (queue, launch) = (&rig.queue, rig.launch(c"nothing", &[1], args![]).group(&[1]));
    let (kernel, program) = (&launch.kernel, rig.program_with(c"nothing"));
    let constant = ur_specialization_constant_info_t { id: 1, size: 4, pValue: (&0u32).convert() };
    check(
        says(rig, UR_DEVICE_INFO_KERNEL_SET_SPECIALIZATION_CONSTANTS),
        call!(urKernelSetSpecializationConstants(kernel, 1, &constant)),
    );
    check(
        (COOPERATIVE.is_offered)(rig),
        call!(urKernelSuggestMaxCooperativeGroupCount(kernel, rig.device, 1, &[1], 0, Unread)),
    );
    check(
        (DYNAMIC_LINK.is_offered)(rig),
        call!(urProgramDynamicLinkExp(&rig.context, 1, &[program.raw])),
    );
    let has_pipes = says(rig, UR_DEVICE_INFO_HOST_PIPE_READ_WRITE_SUPPORT);
    check(has_pipes, call!(urEnqueueReadHostPipe(queue, program, c"pipe", true, Unread, 4)));
    check(has_pipes, call!(urEnqueueWriteHostPipe(queue, program, c"pipe", true, Unread, 4)));
}

fn other_features_are_refused(rig: &Rig) {
    unsafe extern "C" fn task(_: *mut c_void) {}
    unsafe extern "C" fn command(_: ur_queue_handle_t, _: *mut c_void) {}
    let (context, queue, data, other) = (&rig.context, &rig.queue, rig.zeros(4), rig.zeros(4));
    let has = |feature: Feature| (feature.is_offered)(rig);
    let mut pool =
        ur_usm_pool_desc_t { stype: UR_STRUCTURE_TYPE_USM_POOL_DESC, ..Default::default() };

    check(has(POOLS), call!(urUSMPoolCreate(context, &mut pool, Unread)));
    check(has(COPY_2D), call!(urEnqueueUSMMemcpy2D(queue, true, &data, 8, &other, 8, 8, 2)));
    check(has(FILL_2D), call!(urEnqueueUSMFill2D(queue, &data, 8, 4, &0u32, 8, 2)));
    check(has(CONTEXT_COPY), call!(urUSMContextMemcpyExp(context, &data, &other, 16)));
    check(has(ASYNC_USM), call!(urEnqueueUSMDeviceAllocExp(queue, Null, 4, Null, 0, Null, Unread)));
    check(has(REGISTRATION), call!(urUSMHostAllocRegisterExp(context, Unread, 64)));
    check(has(VIRTUAL_MEMORY), call!(urVirtualMemReserve(context, Null, 1 << 21, Unread)));
    check(has(IPC), call!(urIPCGetMemHandleExp(context, &data, Unread, Unread)));
    check(has(TIMESTAMPS), call!(urEnqueueTimestampRecordingExp(queue, true, 0, Null, Unread)));
    check(has(HOST_TASKS), call!(urEnqueueHostTaskExp(queue, Some(task as _))));
    check(has(NATIVE_COMMANDS), call!(urEnqueueNativeCommandExp(queue, Some(command as _))));
    check(has(DEVICE_WAIT), call!(urDeviceWaitExp(rig.device)));
    // Whatever a made-up native handle reached would take it for a real one.
    let has_native_context = has(NATIVE_HANDLES) || has(OPENCL_HANDLES);
    check(has_native_context, call!(urContextGetNativeHandle(context, Unread)));
    check(has(NATIVE_HANDLES), call!(urQueueGetNativeHandle(queue, Null, Unread)));
    let event =
        ur_exp_event_desc_t { stype: UR_STRUCTURE_TYPE_EXP_EVENT_DESC, ..Default::default() };
    check(has(REUSABLE_EVENTS), call!(urEventCreateExp(context, rig.device, &event, Unread)));
    let shared = ur_exp_event_desc_t { flags: UR_EXP_EVENT_FLAG_IPC_EXP, ..event };
    check(has(IPC_EVENTS), call!(urEventCreateExp(context, rig.device, &shared, Unread)));
    check(has(CAPTURE), call!(urGraphCreateExp(context, Unread)));
}
