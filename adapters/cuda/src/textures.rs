//! Images as CUDA's arrays, with its textures and surfaces over them.

use std::ffi::c_uint;
use std::ptr;
use std::sync::Arc;

use cuda_sys::*;
use ur_core::images::{Addressing, Channel, Form, Layout, Sampling};
use ur_core::{
    ImageCopy, ImageLimits, ImageSide, NativeImages, NativeObject, Purpose, Result, Texels,
};
use ur_gpu::{ask, driver_call};

use crate::Adapter;
use crate::api::{check, status};
use crate::driver::Cuda;

type Context = Arc<ur_gpu::Context<Cuda>>;

pub struct Textures;

/// Any image may get a surface, and layered surfaces have the tightest limits of each shape.
pub fn limits(number: impl Fn(CUdevice_attribute) -> Result<u32>) -> Result<ImageLimits> {
    let size = |which| number(which).map(|it| it as usize);
    Ok(ImageLimits {
        line: size(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_WIDTH)?,
        plane: [
            size(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_WIDTH)?,
            size(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_HEIGHT)?,
        ],
        volume: [
            size(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH)?,
            size(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT)?,
            size(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH)?,
        ],
        layers: size(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_LAYERS)?,
        bindless: true,
        mipmaps: true,
        anisotropy: 16,
        usm_alignment: Some((
            size(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT)?,
            size(CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT)?,
        )),
        filters_usm_lines: false,
    })
}

/// Normalised channels are stored as integers. The texture says how they are read.
fn format(channel: Channel) -> CUarray_format {
    use Channel::*;
    match channel {
        Unorm8 | U8 => CU_AD_FORMAT_UNSIGNED_INT8,
        Unorm16 | U16 => CU_AD_FORMAT_UNSIGNED_INT16,
        U32 => CU_AD_FORMAT_UNSIGNED_INT32,
        Snorm8 | I8 => CU_AD_FORMAT_SIGNED_INT8,
        Snorm16 | I16 => CU_AD_FORMAT_SIGNED_INT16,
        I32 => CU_AD_FORMAT_SIGNED_INT32,
        F16 => CU_AD_FORMAT_HALF,
        F32 => CU_AD_FORMAT_FLOAT,
    }
}

fn flag(is_set: bool, flag: c_uint) -> c_uint {
    if is_set { flag } else { 0 }
}

/// The driver tells an array's form by which of its sides are 0.
fn shape(
    &Layout { form, size: [width, height, depth], channel, order, .. }: &Layout,
) -> CUDA_ARRAY3D_DESCRIPTOR {
    CUDA_ARRAY3D_DESCRIPTOR {
        Width: width,
        Height: if form.dimensions() > 1 { height } else { 0 },
        Depth: if matches!(form, Form::Line | Form::Plane) { 0 } else { depth },
        Format: format(channel),
        NumChannels: order.channels() as c_uint,
        Flags: CUDA_ARRAY3D_SURFACE_LDST | flag(form.is_layered(), CUDA_ARRAY3D_LAYERED),
    }
}

fn resource(texels: Texels, layout: &Layout) -> CUDA_RESOURCE_DESC {
    let (format, channels) = (format(layout.channel), layout.order.channels() as c_uint);
    let mut it = CUDA_RESOURCE_DESC::default();
    match texels {
        Texels::Native(mipmap) if layout.levels > 1 => {
            it.resType = CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
            it.res.mipmap = CUmipmapResource { hMipmappedArray: mipmap as _ };
        }
        Texels::Native(array) => {
            it.resType = CU_RESOURCE_TYPE_ARRAY;
            it.res.array = CUarrayResource { hArray: array as _ };
        }
        Texels::Plain { at, .. } if layout.form == Form::Line => {
            it.resType = CU_RESOURCE_TYPE_LINEAR;
            it.res.linear = CUlinearResource {
                devPtr: at as _,
                format,
                numChannels: channels,
                sizeInBytes: layout.row_bytes(),
            };
        }
        Texels::Plain { at, row_pitch } => {
            it.resType = CU_RESOURCE_TYPE_PITCH2D;
            it.res.pitch2D = CUpitchedResource {
                devPtr: at as _,
                format,
                numChannels: channels,
                width: layout.size[0],
                height: layout.size[1],
                pitchInBytes: row_pitch,
            };
        }
    }
    it
}

fn sampler(sampling: &Sampling, channel: Channel) -> CUDA_TEXTURE_DESC {
    let filter = |blends| if blends { CU_TR_FILTER_MODE_LINEAR } else { CU_TR_FILTER_MODE_POINT };
    CUDA_TEXTURE_DESC {
        addressMode: sampling.addressing.map(|addressing| match addressing {
            Addressing::None | Addressing::Edge => CU_TR_ADDRESS_MODE_CLAMP,
            Addressing::Border => CU_TR_ADDRESS_MODE_BORDER,
            Addressing::Repeat => CU_TR_ADDRESS_MODE_WRAP,
            Addressing::Mirror => CU_TR_ADDRESS_MODE_MIRROR,
        }),
        filterMode: filter(sampling.is_linear),
        // That optimisation leaves out the farther level, and so changes the result.
        flags: CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION
            | flag(channel.is_integer(), CU_TRSF_READ_AS_INTEGER)
            | flag(sampling.is_normalised, CU_TRSF_NORMALIZED_COORDINATES),
        maxAnisotropy: sampling.anisotropy as c_uint,
        mipmapFilterMode: filter(sampling.blends_levels),
        minMipmapLevelClamp: sampling.level_range[0],
        maxMipmapLevelClamp: sampling.level_range[1],
        ..Default::default()
    }
}

impl NativeImages<Adapter> for Textures {
    fn compiles_kernels(&self) -> bool {
        false
    }

    /// Kernels put the channels in their order, so only the number of those matters.
    fn has_format(&self, _: &Layout) -> bool {
        true
    }

    fn allocate(&self, context: &Context, layout: &Layout, _: bool) -> Result<NativeObject> {
        context.enter()?;
        let (shape, levels) = (shape(layout), layout.levels);
        Ok(if levels == 1 {
            let array = ask!(cuArray3DCreate_v2(_, &shape), Purpose::DeviceMemory)?;
            context.own(array as usize, |it| driver_call!(cuArrayDestroy(it as _)))
        } else {
            let mipmap = ask!(cuMipmappedArrayCreate(_, &shape, levels), Purpose::DeviceMemory)?;
            context.own(mipmap as usize, |it| driver_call!(cuMipmappedArrayDestroy(it as _)))
        })
    }

    fn level(&self, context: &Context, mipmap: usize, level: u32) -> Result<usize> {
        context.enter()?;
        Ok(ask!(cuMipmappedArrayGetLevel(_, mipmap as _, level))? as usize)
    }

    fn create_handle(
        &self,
        context: &Context,
        texels: Texels,
        layout: &Layout,
        sampling: Option<&Sampling>,
    ) -> Result<NativeObject> {
        context.enter()?;
        let resource = resource(texels, layout);
        let Some(sampler) = sampling.map(|it| sampler(it, layout.channel)) else {
            let surface = ask!(cuSurfObjectCreate(_, &resource))?;
            return Ok(
                context.own(surface as usize, |it| driver_call!(cuSurfObjectDestroy(it as _)))
            );
        };
        let texture = ask!(cuTexObjectCreate(_, &resource, &sampler, ptr::null_mut()))?;
        Ok(context.own(texture as usize, |it| driver_call!(cuTexObjectDestroy(it as _))))
    }

    unsafe fn copy(&self, stream: &ur_gpu::Stream<Cuda>, copy: &ImageCopy) -> Result {
        let side = |side| match side {
            ImageSide::Image { handle, origin, .. } => (CU_MEMORYTYPE_ARRAY, handle, 0, origin),
            ImageSide::Packed(at) => (CU_MEMORYTYPE_UNIFIED, 0, at, [0; 3]),
        };
        let ((to_type, to_array, to_at, to), (from_type, from_array, from_at, from)) =
            (side(copy.to), side(copy.from));
        let &ImageCopy { extent: [width, height, depth], texel_bytes, .. } = copy;
        let request = CUDA_MEMCPY3D {
            srcXInBytes: from[0] * texel_bytes,
            srcY: from[1],
            srcZ: from[2],
            srcMemoryType: from_type,
            srcDevice: from_at as _,
            srcArray: from_array as _,
            srcPitch: width * texel_bytes,
            srcHeight: height,
            dstXInBytes: to[0] * texel_bytes,
            dstY: to[1],
            dstZ: to[2],
            dstMemoryType: to_type,
            dstDevice: to_at as _,
            dstArray: to_array as _,
            dstPitch: width * texel_bytes,
            dstHeight: height,
            WidthInBytes: width * texel_bytes,
            Height: height,
            Depth: depth,
            ..Default::default()
        };
        let stream = stream.enter()?;
        driver_call!(cuMemcpy3DAsync_v2(&request, stream.get()))
    }
}
