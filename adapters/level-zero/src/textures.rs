//! Images and samplers, which are the driver's own. Its compiler handles kernels' use of them.

use std::ptr::{null, null_mut};

use ur_core::{
    ImageCopy, ImageLimits, ImageSide, NativeImages, NativeObject, Purpose, Result, Texels,
};
use urus_compiler::images::{Addressing, Encoding, Form, Layout, Order, Sampling};
use ze_sys::*;

use crate::LevelZero;
use crate::api::{NO_EVENT, Owned, as_link, owned, ze_call};
use crate::bindless::{self, USM_ALIGNMENT};
use crate::context::Context;
use crate::driver::Driver;
use crate::stream::Stream;

pub struct Textures;

/// A device with no images, such as a Data Center GPU Max, reports zeros.
pub fn limits(driver: &Driver, native: &ze_device_image_properties_t) -> Option<ImageLimits> {
    (native.maxImageDims1D > 0).then_some(ImageLimits {
        line: native.maxImageDims1D as usize,
        plane: [native.maxImageDims2D as usize; 2],
        volume: [native.maxImageDims3D as usize; 3],
        layers: native.maxImageArraySlices as usize,
        bindless: driver.has_bindless_images(),
        // The driver can allocate levels, but has no public way to copy or view any but the first.
        mipmaps: false,
        anisotropy: 1,
        usm_alignment: driver.has_images_in_usm().then_some((USM_ALIGNMENT, USM_ALIGNMENT)),
        filters_usm_lines: true,
        filters_depth: true,
    })
}

impl NativeImages<LevelZero> for Textures {
    fn compiles_kernels(&self) -> bool {
        true
    }

    fn writes_usm(&self) -> bool {
        true
    }

    fn has_format(&self, layout: &Layout) -> bool {
        matches!(layout.order, Order::R | Order::Rg | Order::Rgba | Order::Bgra)
    }

    fn allocate(
        &self,
        context: &Context,
        layout: &Layout,
        is_bindless: bool,
    ) -> Result<NativeObject> {
        let mark = is_bindless.then(bindless::mark);
        let chain = mark.as_ref().map_or(null(), as_link);
        let description = ze_image_desc_t { pNext: chain, ..describe_image(layout) };
        // SAFETY: the chain outlasts the call.
        let image = unsafe { create_image(context, &description) }?;
        Ok(NativeObject::new(image.get() as usize, image))
    }

    fn create_handle(
        &self,
        context: &Context,
        texels: Texels,
        layout: &Layout,
        sampling: Option<&Sampling>,
    ) -> Result<NativeObject> {
        bindless::create_handle(context, texels, layout, sampling)
    }

    fn create_sampler(&self, context: &Context, sampling: &Sampling) -> Result<NativeObject> {
        let description = describe_sampler(sampling);
        let (native, device, mut sampler) = (context.handle(), context.device_handle(), null_mut());
        // SAFETY: the context and device are live, and the new sampler is ours.
        unsafe {
            ze_call!(zeSamplerCreate(native, device, &description, &mut sampler))?;
            Ok(NativeObject::new(sampler as usize, owned!(sampler, zeSamplerDestroy)))
        }
    }

    unsafe fn copy(&self, stream: &Stream, copy: &ImageCopy) -> Result {
        let ((to, to_region), (from, from_region)) =
            (side(copy.to, copy.extent), side(copy.from, copy.extent));
        // SAFETY: the list is locked, and the caller vouches for the images and the memory.
        stream.add(|list| unsafe {
            match (&to_region, &from_region) {
                (Some(there), Some(here)) => ze_call!(zeCommandListAppendImageCopyRegion(
                    list,
                    to as _,
                    from as _,
                    there,
                    here,
                    NO_EVENT,
                    0,
                    null_mut()
                )),
                (Some(region), None) => ze_call!(zeCommandListAppendImageCopyFromMemory(
                    list,
                    to as _,
                    from as _,
                    region,
                    NO_EVENT,
                    0,
                    null_mut()
                )),
                (None, Some(region)) => ze_call!(zeCommandListAppendImageCopyToMemory(
                    list,
                    to as _,
                    from as _,
                    region,
                    NO_EVENT,
                    0,
                    null_mut()
                )),
                (None, None) => unreachable!("one side of an image copy is an image"),
            }
        })
    }
}

/// An image and a region of it, or just an address.
fn side(side: ImageSide, extent: [usize; 3]) -> (usize, Option<ze_image_region_t>) {
    let (handle, form, origin) = match side {
        ImageSide::Packed(at) => return (at, None),
        ImageSide::Image { handle, form, origin } => (handle, form, origin),
    };
    // To Intel's driver, the layers of an array of lines are its rows.
    let axes = if form == Form::Lines { [0, 2, 1] } else { [0, 1, 2] };
    let [[x, y, z], [width, height, depth]] =
        [origin, extent].map(|it| axes.map(|axis| it[axis] as u32));
    (handle, Some(ze_image_region_t { originX: x, originY: y, originZ: z, width, height, depth }))
}

/// # Safety
/// The description's chain must be valid.
pub unsafe fn create_image(
    context: &Context,
    description: &ze_image_desc_t,
) -> Result<Owned<_ze_image_handle_t>> {
    let (native, device, mut image) = (context.handle(), context.device_handle(), null_mut());
    // SAFETY: the caller vouches for the description, and the new image is ours.
    unsafe {
        ze_call!(zeImageCreate(native, device, description, &mut image), Purpose::DeviceMemory)?;
        Ok(owned!(image, zeImageDestroy))
    }
}

pub fn describe_image(layout: &Layout) -> ze_image_desc_t {
    // The core has checked these against the device's limits, which have 32 bits.
    let [width, height, third] = layout.size.map(|side| side as u32);
    let (depth, arraylevels) = if layout.form.is_layered() { (1, third) } else { (third, 0) };
    ze_image_desc_t {
        flags: ZE_IMAGE_FLAG_KERNEL_WRITE,
        r#type: match layout.form {
            Form::Line => ZE_IMAGE_TYPE_1D,
            Form::Lines => ZE_IMAGE_TYPE_1DARRAY,
            Form::Plane => ZE_IMAGE_TYPE_2D,
            Form::Planes => ZE_IMAGE_TYPE_2DARRAY,
            Form::Volume => ZE_IMAGE_TYPE_3D,
        },
        format: format(layout),
        width: width.into(),
        height,
        depth,
        arraylevels,
        ..Tagged::tagged()
    }
}

/// Level Zero has one addressing mode for all dimensions.
pub fn describe_sampler(sampling: &Sampling) -> ze_sampler_desc_t {
    ze_sampler_desc_t {
        addressMode: match sampling.addressing[0] {
            Addressing::None => ZE_SAMPLER_ADDRESS_MODE_NONE,
            Addressing::Edge => ZE_SAMPLER_ADDRESS_MODE_CLAMP,
            Addressing::Border => ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
            Addressing::Repeat => ZE_SAMPLER_ADDRESS_MODE_REPEAT,
            Addressing::Mirror => ZE_SAMPLER_ADDRESS_MODE_MIRROR,
        },
        filterMode: match sampling.is_linear {
            true => ZE_SAMPLER_FILTER_MODE_LINEAR,
            false => ZE_SAMPLER_FILTER_MODE_NEAREST,
        },
        isNormalized: sampling.is_normalised.into(),
        ..Tagged::tagged()
    }
}

fn format(layout: &Layout) -> ze_image_format_t {
    /// By the bytes of a channel, and then by the number of channels. Each is 1, 2 or 4.
    const LAYOUTS: [[ze_image_format_layout_t; 3]; 3] = [
        [ZE_IMAGE_FORMAT_LAYOUT_8, ZE_IMAGE_FORMAT_LAYOUT_8_8, ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8],
        [
            ZE_IMAGE_FORMAT_LAYOUT_16,
            ZE_IMAGE_FORMAT_LAYOUT_16_16,
            ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16,
        ],
        [
            ZE_IMAGE_FORMAT_LAYOUT_32,
            ZE_IMAGE_FORMAT_LAYOUT_32_32,
            ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32,
        ],
    ];
    let (encoding, bytes) = layout.channel.parts();
    // Level Zero numbers the four channels, 0 and 1 as our swizzles do.
    let [x, y, z, w] = layout.order.swizzle().map(|it| ze_image_format_swizzle_t(it.into()));
    ze_image_format_t {
        layout: LAYOUTS[bytes / 2][layout.order.channels() / 2],
        r#type: match encoding {
            Encoding::Float => ZE_IMAGE_FORMAT_TYPE_FLOAT,
            Encoding::Unorm => ZE_IMAGE_FORMAT_TYPE_UNORM,
            Encoding::Snorm => ZE_IMAGE_FORMAT_TYPE_SNORM,
            Encoding::Unsigned => ZE_IMAGE_FORMAT_TYPE_UINT,
            Encoding::Signed => ZE_IMAGE_FORMAT_TYPE_SINT,
        },
        x,
        y,
        z,
        w,
    }
}
