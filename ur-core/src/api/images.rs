//! Entry points of samplers, and of the images that kernels take as arguments.

use urus_compiler::images::{Form, Layout, Sampling};

use super::image_descriptions::{describe, read_layout};
use super::prelude::*;

impl<A: UrAdapter> Api<A> {
    pub(super) fn urSamplerCreate(
        context: &Handle<Context<A>>,
        sampling: Sampling,
        sampler: Out<ur_sampler_handle_t>,
    ) -> Result {
        sampler.give_new(Sampler::create(context, sampling)?)
    }

    pub(super) fn urSamplerRetain(_: Retain<Sampler<A>>) -> Result {
        Ok(())
    }

    pub(super) fn urSamplerRelease(_: Release<Sampler<A>>) -> Result {
        Ok(())
    }

    pub(super) fn urSamplerGetInfo(
        sampler: &Handle<Sampler<A>>,
        name: ur_sampler_info_t,
        query: Query,
    ) -> Result {
        let Sampling { is_normalised, is_linear, addressing, .. } = sampler.sampling;
        match name {
            UR_SAMPLER_INFO_REFERENCE_COUNT => query.value(sampler.references()),
            UR_SAMPLER_INFO_CONTEXT => query.value(sampler.context.raw()),
            UR_SAMPLER_INFO_NORMALIZED_COORDS => query.flag(is_normalised),
            UR_SAMPLER_INFO_ADDRESSING_MODE => query.value(addressing[0] as u32),
            UR_SAMPLER_INFO_FILTER_MODE => query.value(u32::from(is_linear)),
            _ => unanswered(name, name.0),
        }
    }

    pub(super) fn urMemImageCreate(
        context: &Handle<Context<A>>,
        flags: ur_mem_flags_t,
        format: &ur_image_format_t,
        description: &ur_image_desc_t,
        host: *mut c_void,
        image: Out<ur_mem_handle_t>,
    ) -> Result {
        const INVALID: ur_result_t = UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR;
        context.devices[0].require_images(false)?;
        let flags = check_flags(flags, UR_MEM_FLAGS_MASK)?;
        let &ur_image_desc_t { stype, rowPitch, slicePitch, numMipLevel, .. } = description;
        require!(stype == UR_STRUCTURE_TYPE_IMAGE_DESC, INVALID, "pImageDesc is a {stype:?}");
        require!(numMipLevel == 0, INVALID, "only a bindless image has mipmap levels");
        let host = Some(host as Address).filter(|&host| host != 0);
        let pitches = [rowPitch, slicePitch];
        require!(host.is_some() || pitches == [0; 2], INVALID, "pitches go with a host pointer");
        let layout = read_layout(format, description)?;
        image.give(Buffer::create_image(context, flags, layout, host, pitches)?)
    }

    pub(super) fn urMemImageCreateWithNativeHandle(
        native: usize,
        context: &Handle<Context<A>>,
        format: &ur_image_format_t,
        description: &ur_image_desc_t,
        properties: Option<&ur_mem_native_properties_t>,
        image: Out<ur_mem_handle_t>,
    ) -> Result {
        context.devices[0].require_images(false)?;
        let owned = properties.is_some_and(|properties| properties.isNativeHandleOwned);
        let platform = context.platform();
        if platform.is_portable {
            // SAFETY: the user vouches for the native handle.
            let ours = unsafe { Handle::<Buffer<A>>::from_opencl(native, platform) }?;
            return ours.layout().and_then(|_| ours.give_back(image, owned));
        }
        platform.require_native_handles()?;
        if owned {
            return Err(Error::unsupported("taking ownership of a native image"));
        }
        image.give(Buffer::adopt_image(context, native, read_layout(format, description)?)?)
    }

    pub(super) fn urMemImageGetInfo(
        image: &Handle<Buffer<A>>,
        name: ur_image_info_t,
        query: Query,
    ) -> Result {
        describe(image.layout()?, name, query)
    }

    pub(super) fn urEnqueueMemImageRead(
        queue: &Handle<Queue<A>>,
        image: &Handle<Buffer<A>>,
        blocking: bool,
        origin: ur_rect_offset_t,
        region: ur_rect_region_t,
        row_pitch: usize,
        slice_pitch: usize,
        At(to): At,
        waits: Waits<'_, A>,
    ) -> Result {
        let sides = [ImagePlace::at(to, row_pitch, slice_pitch), place_in(image, origin)?];
        let copy = copy_of(queue, image.layout()?, sides, region)?;
        waits.blocking(blocking).submit(queue, UR_COMMAND_MEM_IMAGE_READ, copy)
    }

    pub(super) fn urEnqueueMemImageWrite(
        queue: &Handle<Queue<A>>,
        image: &Handle<Buffer<A>>,
        blocking: bool,
        origin: ur_rect_offset_t,
        region: ur_rect_region_t,
        row_pitch: usize,
        slice_pitch: usize,
        At(from): At,
        waits: Waits<'_, A>,
    ) -> Result {
        let sides = [place_in(image, origin)?, ImagePlace::at(from, row_pitch, slice_pitch)];
        let copy = copy_of(queue, image.layout()?, sides, region)?;
        waits.blocking(blocking).submit(queue, UR_COMMAND_MEM_IMAGE_WRITE, copy)
    }

    pub(super) fn urEnqueueMemImageCopy(
        queue: &Handle<Queue<A>>,
        from: &Handle<Buffer<A>>,
        to: &Handle<Buffer<A>>,
        from_origin: ur_rect_offset_t,
        to_origin: ur_rect_offset_t,
        region: ur_rect_region_t,
        waits: Waits<'_, A>,
    ) -> Result {
        let sides = [place_in(to, to_origin)?, place_in(from, from_origin)?];
        let copy = copy_of(queue, from.layout()?, sides, region)?;
        waits.submit(queue, UR_COMMAND_MEM_IMAGE_COPY, copy)
    }
}

/// As in OpenCL, these calls have the layers of a 1D array as their second dimension.
fn with_layers_last(layout: &Layout, [x, y, z]: [u64; 3]) -> [usize; 3] {
    (if layout.form == Form::Lines { [x, z, y] } else { [x, y, z] }).map(|it| it as usize)
}

fn place_in<A: UrAdapter>(
    image: &Handle<Buffer<A>>,
    ur_rect_offset_t { x, y, z }: ur_rect_offset_t,
) -> Result<ImagePlace<'_, A>> {
    Ok(ImagePlace::Image(ImagePart::Object(image), with_layers_last(image.layout()?, [x, y, z])))
}

fn copy_of<A: UrAdapter>(
    queue: &Queue<A>,
    layout: &Layout,
    sides: [ImagePlace<'_, A>; 2],
    ur_rect_region_t { width, height, depth }: ur_rect_region_t,
) -> Result<Command<'static, A>> {
    let extent = with_layers_last(layout, [width, height, depth]);
    Command::copy_texels(&queue.device, sides, extent, layout.texel_bytes())
}
