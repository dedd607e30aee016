//! The spec's descriptions of images and samplers, read into ours.

use urus_compiler::images::{Addressing, Channel, Form, Layout, Order as Channels, Sampling};

use super::prelude::*;

const INVALID: ur_result_t = UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR;

const ORDERS: [(ur_image_channel_order_t, Channels); 10] = [
    (UR_IMAGE_CHANNEL_ORDER_R, Channels::R),
    (UR_IMAGE_CHANNEL_ORDER_A, Channels::A),
    (UR_IMAGE_CHANNEL_ORDER_RG, Channels::Rg),
    (UR_IMAGE_CHANNEL_ORDER_RA, Channels::Ra),
    (UR_IMAGE_CHANNEL_ORDER_RGBA, Channels::Rgba),
    (UR_IMAGE_CHANNEL_ORDER_BGRA, Channels::Bgra),
    (UR_IMAGE_CHANNEL_ORDER_ARGB, Channels::Argb),
    (UR_IMAGE_CHANNEL_ORDER_ABGR, Channels::Abgr),
    (UR_IMAGE_CHANNEL_ORDER_INTENSITY, Channels::Intensity),
    (UR_IMAGE_CHANNEL_ORDER_LUMINANCE, Channels::Luminance),
];

/// An image's layout. The sizes that its form does not have are ignored.
pub(super) fn read_layout(format: &ur_image_format_t, image: &ur_image_desc_t) -> Result<Layout> {
    let &ur_image_desc_t { r#type: kind, width, height, depth, arraySize: layers, .. } = image;
    let (form, size) = match kind {
        UR_MEM_TYPE_IMAGE1D => (Form::Line, [width, 1, 1]),
        UR_MEM_TYPE_IMAGE2D => (Form::Plane, [width, height, 1]),
        UR_MEM_TYPE_IMAGE3D => (Form::Volume, [width, height, depth]),
        UR_MEM_TYPE_IMAGE1D_ARRAY => (Form::Lines, [width, 1, layers]),
        UR_MEM_TYPE_IMAGE2D_ARRAY => (Form::Planes, [width, height, layers]),
        _ if kind.name().is_some() => return Err(Error::unsupported(format_args!("{kind:?}"))),
        _ => return Err(Error::new(INVALID, format!("{kind:?} is no type of image"))),
    };
    require!(image.numSamples == 0, INVALID, "numSamples must be 0");
    let (channel, order) = read_format(format)?;
    Ok(Layout { form, size, levels: image.numMipLevel.max(1), channel, order })
}

pub(super) fn read_format(format: &ur_image_format_t) -> Result<(Channel, Channels)> {
    let ur_image_format_t { channelOrder: order, channelType: channel } = *format;
    let is_format = order.name().is_some() && channel.name().is_some();
    require!(is_format, INVALID, "{order:?} in {channel:?} is no format");
    let ours = Channel::ALL.into_iter().find(|it| *it as u32 == channel.0);
    let ours = ours.zip(ORDERS.iter().find(|it| it.0 == order).map(|it| it.1));
    ours.ok_or_else(|| {
        Error::unsupported(format_args!("{order:?} in {channel:?}"))
            .into_result(UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT)
    })
}

/// Answers a query about an image.
pub(super) fn describe(layout: &Layout, name: ur_image_info_t, query: Query) -> Result {
    let (form, [width, height, depth]) = (layout.form, layout.size);
    let only_if = |has_it: bool, size: usize| if has_it { size } else { 0 };
    match name {
        UR_IMAGE_INFO_FORMAT => query.value(ur_image_format_t {
            channelOrder: ORDERS.iter().find(|it| it.1 == layout.order).expect("all are there").0,
            channelType: ur_image_channel_type_t(layout.channel as u32),
        }),
        UR_IMAGE_INFO_ELEMENT_SIZE => query.value(layout.texel_bytes()),
        UR_IMAGE_INFO_ROW_PITCH => query.value(layout.row_bytes()),
        UR_IMAGE_INFO_SLICE_PITCH => {
            query.value(only_if(form.has_depth(), layout.row_bytes() * height))
        }
        UR_IMAGE_INFO_WIDTH => query.value(width),
        UR_IMAGE_INFO_HEIGHT => query.value(only_if(form.dimensions() > 1, height)),
        UR_IMAGE_INFO_DEPTH => query.value(only_if(form == Form::Volume, depth)),
        UR_IMAGE_INFO_ARRAY_SIZE => query.value(only_if(form.is_layered(), depth)),
        UR_IMAGE_INFO_NUM_MIP_LEVELS => {
            query.value(if layout.levels > 1 { layout.levels } else { 0 })
        }
        UR_IMAGE_INFO_NUM_SAMPLES => query.value(0u32),
        _ => unanswered(name, name.0),
    }
}

impl FromC<*const ur_sampler_desc_t> for Sampling {
    unsafe fn from_c(raw: *const ur_sampler_desc_t, name: &'static str) -> Result<Self> {
        // SAFETY: the trait's contract covers the chain, and each type goes with its tag.
        let (sampler, modes, mipmap) = unsafe {
            let sampler = <&ur_sampler_desc_t>::from_c(raw, name)?;
            let modes: Option<&ur_exp_sampler_addr_modes_t> =
                find_extension(sampler.pNext, UR_STRUCTURE_TYPE_EXP_SAMPLER_ADDR_MODES);
            let mipmap: Option<&ur_exp_sampler_mip_properties_t> =
                find_extension(sampler.pNext, UR_STRUCTURE_TYPE_EXP_SAMPLER_MIP_PROPERTIES);
            (sampler, modes, mipmap)
        };
        let [x, y, z] =
            modes.map_or([sampler.addressingMode; 3], |it| it.addrModes).map(addressing);
        Ok(Self {
            is_normalised: sampler.normalizedCoords,
            is_linear: is_linear(sampler.filterMode)?,
            addressing: [x?, y?, z?],
            blends_levels: mipmap.map_or(Ok(false), |it| is_linear(it.mipFilterMode))?,
            level_range: mipmap
                .map_or([0.0; 2], |it| [it.minMipmapLevelClamp, it.maxMipmapLevelClamp]),
            anisotropy: mipmap.map_or(0.0, |it| it.maxAnisotropy),
        })
    }
}

fn addressing(mode: ur_sampler_addressing_mode_t) -> Result<Addressing> {
    Addressing::ALL.get(mode.0 as usize).copied().ok_or_else(|| {
        Error::new(UR_RESULT_ERROR_INVALID_ENUMERATION, format!("{mode:?} is no addressing mode"))
    })
}

fn is_linear(filter: ur_sampler_filter_mode_t) -> Result<bool> {
    let is_filter = filter.name().is_some();
    require!(is_filter, UR_RESULT_ERROR_INVALID_ENUMERATION, "{filter:?} is no filter");
    Ok(filter == UR_SAMPLER_FILTER_MODE_LINEAR)
}
