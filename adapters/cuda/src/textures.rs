//! Images as CUDA's arrays, with its textures and surfaces over them.

use std::ffi::c_uint;
use std::ptr;

use cuda_sys::*;
use ur_core::images::{Addressing, Channel, Form, Layout, Sampling};
use ur_core::{ImageCopy, ImageLimits, Purpose, Result, Texels};
use ur_gpu::{CopySide, StreamHandle, TextureDriver, array_sides, ask, driver_call};

use crate::api::{check, status};
use crate::driver::Cuda;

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
        filters_depth: true,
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

fn shape(layout: &Layout) -> CUDA_ARRAY3D_DESCRIPTOR {
    let [width, height, depth] = array_sides(layout);
    CUDA_ARRAY3D_DESCRIPTOR {
        Width: width,
        Height: height,
        Depth: depth,
        Format: format(layout.channel),
        NumChannels: layout.order.channels() as c_uint,
        Flags: CUDA_ARRAY3D_SURFACE_LDST | flag(layout.form.is_layered(), CUDA_ARRAY3D_LAYERED),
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

impl TextureDriver for Cuda {
    fn create_array(layout: &Layout) -> Result<usize> {
        Ok(ask!(cuArray3DCreate_v2(_, &shape(layout)), Purpose::DeviceMemory)? as usize)
    }

    fn destroy_array(array: usize) -> Result {
        driver_call!(cuArrayDestroy(array as _))
    }

    fn create_mipmap(layout: &Layout) -> Result<usize> {
        let (shape, levels) = (shape(layout), layout.levels);
        Ok(ask!(cuMipmappedArrayCreate(_, &shape, levels), Purpose::DeviceMemory)? as usize)
    }

    fn destroy_mipmap(mipmap: usize) -> Result {
        driver_call!(cuMipmappedArrayDestroy(mipmap as _))
    }

    fn mipmap_level(mipmap: usize, level: u32) -> Result<usize> {
        Ok(ask!(cuMipmappedArrayGetLevel(_, mipmap as _, level))? as usize)
    }

    fn create_surface(texels: Texels, layout: &Layout) -> Result<usize> {
        Ok(ask!(cuSurfObjectCreate(_, &resource(texels, layout)))? as usize)
    }

    fn destroy_surface(surface: usize) -> Result {
        driver_call!(cuSurfObjectDestroy(surface as _))
    }

    fn create_texture(texels: Texels, layout: &Layout, sampling: &Sampling) -> Result<usize> {
        let (resource, sampler) = (resource(texels, layout), sampler(sampling, layout.channel));
        Ok(ask!(cuTexObjectCreate(_, &resource, &sampler, ptr::null_mut()))? as usize)
    }

    fn destroy_texture(texture: usize) -> Result {
        driver_call!(cuTexObjectDestroy(texture as _))
    }

    unsafe fn copy_texels(stream: StreamHandle, copy: &ImageCopy) -> Result {
        let ([to, from], [width, height, depth]) = (CopySide::both(copy), copy.extent);
        let kind = |side: CopySide| match side.array {
            0 => CU_MEMORYTYPE_UNIFIED,
            _ => CU_MEMORYTYPE_ARRAY,
        };
        let row = width * copy.texel_bytes;
        let request = CUDA_MEMCPY3D {
            srcXInBytes: from.origin[0],
            srcY: from.origin[1],
            srcZ: from.origin[2],
            srcMemoryType: kind(from),
            srcDevice: from.address as _,
            srcArray: from.array as _,
            srcPitch: row,
            srcHeight: height,
            dstXInBytes: to.origin[0],
            dstY: to.origin[1],
            dstZ: to.origin[2],
            dstMemoryType: kind(to),
            dstDevice: to.address as _,
            dstArray: to.array as _,
            dstPitch: row,
            dstHeight: height,
            WidthInBytes: row,
            Height: height,
            Depth: depth,
            ..Default::default()
        };
        driver_call!(cuMemcpy3DAsync_v2(&request, stream.get()))
    }
}
