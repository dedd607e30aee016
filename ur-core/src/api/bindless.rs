//! Entry points of bindless images.

use urus_compiler::images::Sampling;

use super::image_descriptions::{describe, read_format, read_layout};
use super::prelude::*;
use crate::{ALLOCATION_ALIGNMENT, MemoryKind};

type Device<A> = Handle<PlatformDevice<A>>;

impl<A: UrAdapter> Api<A> {
    pub(super) fn urUSMPitchedAllocExp(
        context: &Handle<Context<A>>,
        device: &Device<A>,
        description: Option<&ur_usm_desc_t>,
        pool: Option<&Handle<Pool<A>>>,
        row_bytes: usize,
        rows: usize,
        _texel_bytes: usize,
        out: Out<*mut c_void>,
        out_pitch: Out<usize>,
    ) -> Result {
        let (start, pitch) = device.require_images(true)?.usm_alignment.unwrap_or((1, 1));
        let pitch = row_bytes.checked_next_multiple_of(pitch.max(ALLOCATION_ALIGNMENT));
        let pitch = pitch.unwrap_or(usize::MAX);
        let (size, align) = (pitch.saturating_mul(rows), super::usm::alignment(description)?);
        let index = context.index_of(device)?;
        out.set_address(context.allocate(
            index,
            MemoryKind::Device,
            size,
            align.max(start),
            pool,
        )?)?;
        out_pitch.set(pitch)
    }

    pub(super) fn urBindlessImagesImageAllocateExp(
        context: &Handle<Context<A>>,
        device: &Device<A>,
        format: &ur_image_format_t,
        description: &ur_image_desc_t,
        out: Out<usize>,
    ) -> Result {
        device.require_images(true)?;
        let layout = read_layout(format, description)?;
        out.set(ContextDevice::new(context, device)?.allocate_image_memory(layout)?)
    }

    pub(super) fn urBindlessImagesImageFreeExp(
        context: &Handle<Context<A>>,
        device: &Device<A>,
        memory: usize,
    ) -> Result {
        device.require_images(true)?;
        context.free_image_memory(memory)
    }

    pub(super) fn urBindlessImagesMipmapFreeExp(
        context: &Handle<Context<A>>,
        device: &Device<A>,
        memory: usize,
    ) -> Result {
        Self::urBindlessImagesImageFreeExp(context, device, memory)
    }

    pub(super) fn urBindlessImagesMipmapGetLevelExp(
        context: &Handle<Context<A>>,
        device: &Device<A>,
        mipmap: usize,
        level: u32,
        out: Out<usize>,
    ) -> Result {
        device.require_images(true)?;
        out.set(context.mipmap_level(mipmap, level)?)
    }

    pub(super) fn urBindlessImagesUnsampledImageCreateExp(
        context: &Handle<Context<A>>,
        device: &Device<A>,
        memory: usize,
        format: &ur_image_format_t,
        description: &ur_image_desc_t,
        out: Out<usize>,
    ) -> Result {
        let image = (read_layout(format, description)?, description.rowPitch);
        out.set(ContextDevice::new(context, device)?.create_image_handle(memory, image, None)?)
    }

    pub(super) fn urBindlessImagesSampledImageCreateExp(
        context: &Handle<Context<A>>,
        device: &Device<A>,
        memory: usize,
        format: &ur_image_format_t,
        description: &ur_image_desc_t,
        sampling: Sampling,
        out: Out<usize>,
    ) -> Result {
        let image = (read_layout(format, description)?, description.rowPitch);
        let device = ContextDevice::new(context, device)?;
        out.set(device.create_image_handle(memory, image, Some(sampling))?)
    }

    pub(super) fn urBindlessImagesUnsampledImageHandleDestroyExp(
        context: &Handle<Context<A>>,
        device: &Device<A>,
        image: usize,
    ) -> Result {
        ContextDevice::new(context, device)?.destroy_image_handle(image, false)
    }

    pub(super) fn urBindlessImagesSampledImageHandleDestroyExp(
        context: &Handle<Context<A>>,
        device: &Device<A>,
        image: usize,
    ) -> Result {
        ContextDevice::new(context, device)?.destroy_image_handle(image, true)
    }

    /// We know which side is an image and where each is, so the caller's word for it is not needed.
    pub(super) fn urBindlessImagesImageCopyExp(
        queue: &Handle<Queue<A>>,
        At(from): At,
        At(to): At,
        from_description: &ur_image_desc_t,
        to_description: &ur_image_desc_t,
        from_format: &ur_image_format_t,
        to_format: &ur_image_format_t,
        region: *mut ur_exp_image_copy_region_t,
        direction: ur_exp_image_copy_flags_t,
        _kinds: Ignored,
        waits: Waits<'_, A>,
    ) -> Result {
        let device = &queue.device;
        device.handle().require_images(true)?;
        check_flags(direction, UR_EXP_IMAGE_COPY_FLAGS_MASK)?;
        // SAFETY: it is null or valid, by the spec.
        let region =
            unsafe { <&ur_exp_image_copy_region_t>::from_c(region.cast_const(), "pCopyRegion") }?;
        let (channel, order) = read_format(from_format).and(read_format(to_format))?;
        let texel = channel.parts().1 * order.channels();
        // Along a row, offsets and the extent are in bytes.
        let in_texels = |[x, y, z]: [u64; 3]| {
            let is_whole = (x as usize).is_multiple_of(texel);
            require!(is_whole, UR_RESULT_ERROR_INVALID_SIZE, "{x} bytes are not texels of {texel}");
            Ok([x as usize / texel, y as usize, z as usize])
        };
        let ur_rect_region_t { width, height, depth } = region.copyExtent;
        let extent = in_texels([width, height.max(1), depth.max(1)])?;

        let images = [to, from].map(|it| device.context.find_image_memory(it));
        let place_of = |side: usize,
                        at,
                        origin: ur_rect_offset_t,
                        description: &ur_image_desc_t| {
            let Some(image) = &images[side] else {
                let &ur_image_desc_t { rowPitch, width, height, .. } = description;
                let row = if rowPitch > 0 { rowPitch } else { width.saturating_mul(texel) };
                // With no rows to come after the first, a pitch need not hold one.
                let row_pitch = if extent[1..] == [1, 1] && origin.y == 0 {
                    row.max(extent[0] * texel)
                } else {
                    row
                };
                let slice_pitch = row_pitch.saturating_mul(height.max(extent[1]));
                let place = Place::At(at);
                return Ok(ImagePlace::Plain(Rectangle { place, origin, row_pitch, slice_pitch }));
            };
            let is_ours = image.index == device.index;
            require!(is_ours, UR_RESULT_ERROR_INVALID_DEVICE, "an image is not on {device}");
            let origin = in_texels([origin.x, origin.y, origin.z])?;
            Ok(ImagePlace::Image(ImagePart::Bindless(image), origin))
        };
        let sides = [
            place_of(0, to, region.dstOffset, to_description)?,
            place_of(1, from, region.srcOffset, from_description)?,
        ];
        let copy = Command::copy_texels(device, sides, extent, texel)?;
        waits.submit(queue, UR_COMMAND_MEM_IMAGE_COPY, copy)
    }

    /// This query is not told how much room its answer has.
    pub(super) fn urBindlessImagesImageGetInfoExp(
        context: &Handle<Context<A>>,
        memory: usize,
        name: ur_image_info_t,
        value: *mut c_void,
        size: *mut usize,
    ) -> Result {
        context.devices[0].require_images(true)?;
        let wants_nothing = value.is_null() && size.is_null();
        require!(!wants_nothing, UR_RESULT_ERROR_INVALID_NULL_POINTER, "pPropValue is null");
        // SAFETY: each pointer is null or has room for its answer, by the spec.
        let query = unsafe { Query::unchecked(usize::MAX, value, size) };
        describe(&context.image_memory(memory)?.layout, name, query)
    }

    pub(super) fn urBindlessImagesGetImageMemoryHandleTypeSupportExp(
        _: &Handle<Context<A>>,
        device: &Device<A>,
        description: &ur_image_desc_t,
        format: &ur_image_format_t,
        kind: ur_exp_image_mem_type_t,
        out: Out<ur_bool_t>,
    ) -> Result {
        out.set(supports(device, format, description, kind, Wanted::Memory).into())
    }

    pub(super) fn urBindlessImagesGetImageUnsampledHandleSupportExp(
        _: &Handle<Context<A>>,
        device: &Device<A>,
        description: &ur_image_desc_t,
        format: &ur_image_format_t,
        kind: ur_exp_image_mem_type_t,
        out: Out<ur_bool_t>,
    ) -> Result {
        out.set(supports(device, format, description, kind, Wanted::UnsampledHandle).into())
    }

    pub(super) fn urBindlessImagesGetImageSampledHandleSupportExp(
        _: &Handle<Context<A>>,
        device: &Device<A>,
        description: &ur_image_desc_t,
        format: &ur_image_format_t,
        kind: ur_exp_image_mem_type_t,
        out: Out<ur_bool_t>,
    ) -> Result {
        out.set(supports(device, format, description, kind, Wanted::SampledHandle).into())
    }

    pub(super) fn urBindlessImagesSupportsImportingHandleTypeExp(
        _: &Device<A>,
        _kind: Ignored,
        out: Out<ur_bool_t>,
    ) -> Result {
        out.set(false.into())
    }
}

/// What a query asks whether it can have for an image.
enum Wanted {
    Memory,
    UnsampledHandle,
    SampledHandle,
}

/// Whether the device has that for such an image, in this `kind` of memory.
fn supports<A: UrAdapter>(
    device: &Device<A>,
    format: &ur_image_format_t,
    description: &ur_image_desc_t,
    kind: ur_exp_image_mem_type_t,
    wanted: Wanted,
) -> bool {
    let Ok(layout) = read_layout(format, description) else { return false };
    let is_in_usm = kind == UR_EXP_IMAGE_MEM_TYPE_USM_POINTER;
    let checked = match wanted {
        Wanted::Memory if !is_in_usm => device.check_image(&layout, true),
        Wanted::UnsampledHandle => device.check_handle(&layout, false, is_in_usm),
        // USM is an image only through a handle, and a sampled one asks the least of it.
        Wanted::Memory | Wanted::SampledHandle => device.check_handle(&layout, true, is_in_usm),
    };
    checked.is_ok()
}
