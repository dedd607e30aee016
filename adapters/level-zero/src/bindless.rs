//! Bindless handles. Each is the device offset of an image of its own, which holds the sampler and
//! is either a view of image memory or laid over USM.

use std::ptr::null_mut;

use ur_core::sys::*;
use ur_core::{Address, NativeObject, Purpose, Result, Texels, require};
use urus_compiler::images::{Form, Layout, Sampling};
use ze_sys::recent::*;
use ze_sys::*;

use crate::api::{Owned, as_link, owned, ze_call};
use crate::context::Context;
use crate::textures::{create_image, describe_image, describe_sampler};
use crate::underlay::Underlay;

/// What the address and the row pitch of an image in USM are multiples of, on every Intel GPU.
pub const USM_ALIGNMENT: usize = 64;
const LONGEST_PITCH: usize = 256 << 10;

/// What makes an image bindless, when it is chained to the image's description.
pub fn mark() -> ze_image_bindless_exp_desc_t {
    ze_image_bindless_exp_desc_t { flags: ZE_IMAGE_BINDLESS_EXP_FLAG_BINDLESS, ..Tagged::tagged() }
}

pub fn create_handle(
    context: &Context,
    texels: Texels,
    layout: &Layout,
    sampling: Option<&Sampling>,
) -> Result<NativeObject> {
    let sampler = sampling.map(|it| describe_own_sampler(it, layout)).transpose()?;
    let mut bindless = mark();
    if let Some(sampler) = &sampler {
        bindless.flags |= ZE_IMAGE_BINDLESS_EXP_FLAG_SAMPLED_IMAGE;
        bindless.pNext = as_link(sampler);
    }
    let description = ze_image_desc_t { pNext: as_link(&bindless), ..describe_image(layout) };
    // The image comes first, to be destroyed before its memory is let go.
    // SAFETY: the chain outlasts the calls, and the core keeps the viewed image for longer still.
    let parts = unsafe {
        match texels {
            Texels::Native(image) => (view(context, &description, image as _)?, None),
            Texels::Plain { at, row_pitch } => {
                let underlay = Underlay::hold(context, at)?;
                let row_pitch = (layout.form != Form::Line).then_some(row_pitch);
                (lay_over(context, description, at, row_pitch)?, Some(underlay))
            }
        }
    };
    let (image, mut offset) = (parts.0.get(), 0);
    // SAFETY: the context, the device and the image are live.
    unsafe {
        // To a launch the offset is only a number, so nothing else would make the image resident.
        ze_call!(
            zeContextMakeImageResident(context.handle(), context.device_handle(), image),
            Purpose::DeviceMemory
        )?;
        ze_call!(ze.zeImageGetDeviceOffsetExp(image, &mut offset))?;
    }
    Ok(NativeObject::new(offset as usize, parts))
}

fn describe_own_sampler(sampling: &Sampling, layout: &Layout) -> Result<ze_sampler_desc_t> {
    let modes = &sampling.addressing[..layout.form.dimensions()];
    require!(
        modes.iter().all(|&mode| mode == modes[0]),
        UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
        "Level Zero has one addressing mode for all dimensions, not {modes:?}"
    );
    Ok(describe_sampler(sampling))
}

/// # Safety
/// The description's chain must be valid, and `image` must outlive the result.
unsafe fn view(
    context: &Context,
    description: &ze_image_desc_t,
    image: ze_image_handle_t,
) -> Result<Owned<_ze_image_handle_t>> {
    let (native, device, mut view) = (context.handle(), context.device_handle(), null_mut());
    // SAFETY: the caller vouches for the description and the image, and the new view is ours.
    unsafe {
        ze_call!(ze.zeImageViewCreateExt(native, device, description, image, &mut view))?;
        Ok(owned!(view, zeImageDestroy))
    }
}

/// # Safety
/// The description's chain must be valid, and the memory must outlive the result.
unsafe fn lay_over(
    context: &Context,
    description: ze_image_desc_t,
    at: Address,
    row_pitch: Option<usize>,
) -> Result<Owned<_ze_image_handle_t>> {
    require!(
        row_pitch.is_none_or(|it| it <= LONGEST_PITCH),
        UR_RESULT_ERROR_INVALID_VALUE,
        "the rows of an image in USM are at most {LONGEST_PITCH} bytes apart"
    );
    let rest = description.pNext;
    let pitch = row_pitch.map(|it| ze_custom_pitch_exp_desc_t {
        pNext: rest,
        rowPitch: it,
        ..Tagged::tagged()
    });
    let place = ze_image_pitched_exp_desc_t {
        pNext: pitch.as_ref().map_or(rest, as_link),
        ptr: at as _,
        ..Tagged::tagged()
    };
    // SAFETY: the caller vouches for the rest of the chain, and these links outlast the call.
    unsafe { create_image(context, &ze_image_desc_t { pNext: as_link(&place), ..description }) }
}
