//! The copy of a bindless image in 2025.3, which counts along a row in pixels and not in bytes, and
//! does not say which side is an image.

use std::ffi::c_void;
use std::ptr::{from_mut, null_mut};

use ur_core::images::Channel;
use ur_sys::*;

use crate::entry;

/// `urBindlessImagesImageCopyExp` of 2025.3.
pub unsafe fn copy(
    queue: ur_queue_handle_t,
    from: *const c_void,
    to: *mut c_void,
    from_description: *const ur_image_desc_t,
    to_description: *const ur_image_desc_t,
    from_format: *const ur_image_format_t,
    to_format: *const ur_image_format_t,
    region: *mut ur_exp_image_copy_region_t,
    direction: ur_exp_image_copy_flags_t,
    wait_count: u32,
    waits: *const ur_event_handle_t,
    event: *mut ur_event_handle_t,
) -> ur_result_t {
    // SAFETY: each pointer is null, which today's call refuses, or valid, by the spec.
    unsafe {
        let [from_pixel, to_pixel] =
            [from_format, to_format].map(|it| it.as_ref().map_or(1, pixel_bytes));
        let mut region = region.as_ref().copied().map(|mut region| {
            region.srcOffset.x = region.srcOffset.x.saturating_mul(from_pixel);
            region.dstOffset.x = region.dstOffset.x.saturating_mul(to_pixel);
            region.copyExtent.width = region.copyExtent.width.saturating_mul(from_pixel);
            region
        });
        // On a device, only USM has a pitch.
        let is_image = |description: *const ur_image_desc_t, on_host| {
            direction & (on_host | UR_EXP_IMAGE_COPY_FLAG_HOST_TO_HOST) == 0
                && description.as_ref().is_some_and(|it| it.rowPitch == 0)
        };
        let kinds = match (
            is_image(from_description, UR_EXP_IMAGE_COPY_FLAG_HOST_TO_DEVICE),
            is_image(to_description, UR_EXP_IMAGE_COPY_FLAG_DEVICE_TO_HOST),
        ) {
            (false, false) => UR_EXP_IMAGE_COPY_INPUT_TYPES_MEM_TO_MEM,
            (false, true) => UR_EXP_IMAGE_COPY_INPUT_TYPES_MEM_TO_IMAGE,
            (true, false) => UR_EXP_IMAGE_COPY_INPUT_TYPES_IMAGE_TO_MEM,
            (true, true) => UR_EXP_IMAGE_COPY_INPUT_TYPES_IMAGE_TO_IMAGE,
        };
        entry::urBindlessImagesImageCopyExp(
            queue,
            from,
            to,
            from_description,
            to_description,
            from_format,
            to_format,
            region.as_mut().map_or(null_mut(), from_mut),
            direction,
            kinds,
            wait_count,
            waits,
            event,
        )
    }
}

/// libsycl gives a bindless image one of four orders. The adapter refuses an unknown channel.
fn pixel_bytes(format: &ur_image_format_t) -> u64 {
    let channel = Channel::ALL.into_iter().find(|it| *it as u32 == format.channelType.0);
    let channels = match format.channelOrder {
        UR_IMAGE_CHANNEL_ORDER_R => 1,
        UR_IMAGE_CHANNEL_ORDER_RG => 2,
        UR_IMAGE_CHANNEL_ORDER_RGB => 3,
        _ => 4,
    };
    channels * channel.map_or(1, |it| it.parts().1 as u64)
}
