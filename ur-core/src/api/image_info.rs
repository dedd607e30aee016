//! The device queries about images.

use super::prelude::*;
use crate::ImageLimits;

/// What OpenCL asks of a device. An image is an argument like any other, so we have no limit.
const IMAGE_ARGUMENTS: u32 = 128;
const SAMPLER_ARGUMENTS: u32 = 32;

/// Answers a query about images, or gives it back.
pub(super) fn answer<A: UrAdapter>(
    device: &PlatformDevice<A>,
    name: ur_device_info_t,
    query: Query,
) -> std::result::Result<Result, Query> {
    let limits = device.images();
    let bindless = limits.filter(|it| it.bindless);
    let in_usm = bindless.filter(|it| it.usm_alignment.is_some());
    let size = |of: Option<&ImageLimits>, pick: fn(&ImageLimits) -> usize| of.map_or(0, pick);
    Ok(match name {
        UR_DEVICE_INFO_IMAGE_SUPPORT => query.flag(limits.is_some()),
        UR_DEVICE_INFO_MAX_READ_IMAGE_ARGS
        | UR_DEVICE_INFO_MAX_WRITE_IMAGE_ARGS
        | UR_DEVICE_INFO_MAX_READ_WRITE_IMAGE_ARGS => {
            query.value(limits.map_or(0, |_| IMAGE_ARGUMENTS))
        }
        UR_DEVICE_INFO_MAX_SAMPLERS => query.value(limits.map_or(0, |_| SAMPLER_ARGUMENTS)),
        UR_DEVICE_INFO_IMAGE2D_MAX_WIDTH => query.value(size(limits, |it| it.plane[0])),
        UR_DEVICE_INFO_IMAGE2D_MAX_HEIGHT => query.value(size(limits, |it| it.plane[1])),
        UR_DEVICE_INFO_IMAGE3D_MAX_WIDTH => query.value(size(limits, |it| it.volume[0])),
        UR_DEVICE_INFO_IMAGE3D_MAX_HEIGHT => query.value(size(limits, |it| it.volume[1])),
        UR_DEVICE_INFO_IMAGE3D_MAX_DEPTH => query.value(size(limits, |it| it.volume[2])),
        UR_DEVICE_INFO_IMAGE_MAX_BUFFER_SIZE => query.value(size(limits, |it| it.line)),
        UR_DEVICE_INFO_IMAGE_MAX_ARRAY_SIZE => query.value(size(limits, |it| it.layers)),

        UR_DEVICE_INFO_BINDLESS_IMAGES_SUPPORT_EXP
        | UR_DEVICE_INFO_IMAGE_ARRAY_SUPPORT_EXP
        | UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_1D_SUPPORT_EXP
        | UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_2D_SUPPORT_EXP
        | UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_3D_SUPPORT_EXP => {
            query.flag(bindless.is_some())
        }
        // Level Zero's samplers have one mode for all dimensions.
        UR_DEVICE_INFO_BINDLESS_UNIQUE_ADDRESSING_PER_DIM_SUPPORT_EXP => query
            .flag(bindless.is_some() && A::native_images().is_none_or(|it| !it.compiles_kernels())),
        UR_DEVICE_INFO_MIPMAP_SUPPORT_EXP | UR_DEVICE_INFO_MIPMAP_LEVEL_REFERENCE_SUPPORT_EXP => {
            query.flag(bindless.is_some_and(|it| it.mipmaps))
        }
        UR_DEVICE_INFO_MIPMAP_ANISOTROPY_SUPPORT_EXP => {
            query.flag(bindless.is_some_and(|it| it.anisotropy > 1))
        }
        UR_DEVICE_INFO_MIPMAP_MAX_ANISOTROPY_EXP => {
            query.value(bindless.map_or(0, |it| it.anisotropy))
        }

        UR_DEVICE_INFO_BINDLESS_IMAGES_SHARED_USM_SUPPORT_EXP => {
            query.flag(in_usm.is_some() && device.properties.features.shared_memory)
        }
        UR_DEVICE_INFO_BINDLESS_IMAGES_1D_USM_SUPPORT_EXP
        | UR_DEVICE_INFO_BINDLESS_IMAGES_2D_USM_SUPPORT_EXP
        | UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_1D_USM_SUPPORT_EXP
        | UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_2D_USM_SUPPORT_EXP
        | UR_DEVICE_INFO_BINDLESS_SAMPLE_2D_USM_SUPPORT_EXP => query.flag(in_usm.is_some()),
        UR_DEVICE_INFO_BINDLESS_SAMPLE_1D_USM_SUPPORT_EXP => {
            query.flag(in_usm.is_some_and(|it| it.filters_usm_lines))
        }
        UR_DEVICE_INFO_IMAGE_PITCH_ALIGN_EXP => {
            query.value(in_usm.and_then(|it| it.usm_alignment).map_or(0, |it| it.1 as u32))
        }
        UR_DEVICE_INFO_MAX_IMAGE_LINEAR_WIDTH_EXP => query.value(size(in_usm, |it| it.plane[0])),
        UR_DEVICE_INFO_MAX_IMAGE_LINEAR_HEIGHT_EXP => query.value(size(in_usm, |it| it.plane[1])),
        // NVIDIA takes a little under 16 bytes for each texel of the widest row.
        UR_DEVICE_INFO_MAX_IMAGE_LINEAR_PITCH_EXP => {
            query.value(size(in_usm, |it| it.plane[0] * 8))
        }
        _ => return Err(query),
    })
}
