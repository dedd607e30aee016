//! Textures and surfaces. A handle is the address of what the host's build of a kernel reads.

use std::collections::BTreeMap;

use cuda_sys::*;
use parking_lot::Mutex;
use simulated_device::audit::Live;
use simulated_device::{Out, memory};
use urus_compiler::images::{Addressing, Channel, Form, Layout, Sampling, Texture};

use crate::array::{self, Array};
use crate::call::*;
use crate::context;
use crate::device::{PITCH_ALIGNMENT, TEXTURE_ALIGNMENT};

const TEXTURE: &str = "texture";
const SURFACE: &str = "surface";

type Objects = BTreeMap<(&'static str, usize), (Box<Texture>, Live)>;
static OBJECTS: Mutex<Objects> = Mutex::new(BTreeMap::new());

fn add(kind: &'static str, texture: Texture) -> usize {
    let texture = Box::new(texture);
    let handle = (&raw const *texture).expose_provenance();
    OBJECTS.lock().insert((kind, handle), (texture, Live::new(kind)));
    handle
}

fn destroy(kind: &'static str, handle: usize) -> Outcome {
    let was_live = OBJECTS.lock().remove(&(kind, handle)).is_some();
    demand!(was_live, INVALID_VALUE, "{handle:#x} is not a live {kind}");
    Ok(())
}

/// The address, row pitch and layout of a resource's texels.
fn texels(resource: &CUDA_RESOURCE_DESC) -> Outcome<(usize, usize, Layout)> {
    let packed = |it: Array| (it.address, it.layout.row_bytes(), it.layout);
    // SAFETY: any bits are valid for each member.
    let (array, mipmap, line, plane) = unsafe {
        (resource.res.array, resource.res.mipmap, resource.res.linear, resource.res.pitch2D)
    };
    let (at, pitch, layout) = match resource.resType {
        CU_RESOURCE_TYPE_ARRAY => return Array::get(array.hArray.addr()).map(packed),
        CU_RESOURCE_TYPE_MIPMAPPED_ARRAY => {
            return Array::of_mipmap(mipmap.hMipmappedArray.addr()).map(packed);
        }
        CU_RESOURCE_TYPE_LINEAR => {
            let mut layout = array::layout(Form::Line, [1; 3], line.format, line.numChannels)?;
            layout.size[0] = line.sizeInBytes / layout.texel_bytes();
            (line.devPtr as usize, line.sizeInBytes.next_multiple_of(PITCH_ALIGNMENT), layout)
        }
        CU_RESOURCE_TYPE_PITCH2D => {
            let size = [plane.width, plane.height, 1];
            let layout = array::layout(Form::Plane, size, plane.format, plane.numChannels)?;
            (plane.devPtr as usize, plane.pitchInBytes, layout)
        }
        other => return Err(breach!(INVALID_VALUE, "the resource is {other:?}")),
    };
    let is_aligned = at.is_multiple_of(TEXTURE_ALIGNMENT) && pitch.is_multiple_of(PITCH_ALIGNMENT);
    demand!(is_aligned, INVALID_VALUE, "a texture at {at:#x} with a pitch of {pitch}");
    demand!(memory::find(at).is_some(), INVALID_VALUE, "no device can reach {at:#x}");
    Ok((at, pitch, layout))
}

fn sampling(sampler: &CUDA_TEXTURE_DESC) -> Sampling {
    let is_normalised = sampler.flags & CU_TRSF_NORMALIZED_COORDINATES != 0;
    Sampling {
        is_normalised,
        is_linear: sampler.filterMode == CU_TR_FILTER_MODE_LINEAR,
        addressing: sampler.addressMode.map(|mode| match mode {
            CU_TR_ADDRESS_MODE_BORDER => Addressing::Border,
            CU_TR_ADDRESS_MODE_WRAP if is_normalised => Addressing::Repeat,
            CU_TR_ADDRESS_MODE_MIRROR if is_normalised => Addressing::Mirror,
            _ => Addressing::Edge,
        }),
        blends_levels: sampler.mipmapFilterMode == CU_TR_FILTER_MODE_LINEAR,
        level_range: [sampler.minMipmapLevelClamp, sampler.maxMipmapLevelClamp],
        anisotropy: 1.0,
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuTexObjectCreate(
    texture: Out<usize>,
    resource: &CUDA_RESOURCE_DESC,
    sampler: &CUDA_TEXTURE_DESC,
    view: usize,
) -> CUresult {
    call(|| {
        context::current()?;
        demand!(view == 0, NOT_SUPPORTED, "resource views are not simulated");
        let ((at, pitch, mut layout), sampling) = (texels(resource)?, sampling(sampler));
        if sampler.flags & CU_TRSF_READ_AS_INTEGER == 0 {
            layout.channel = match layout.channel {
                Channel::U8 => Channel::Unorm8,
                Channel::U16 => Channel::Unorm16,
                Channel::I8 => Channel::Snorm8,
                Channel::I16 => Channel::Snorm16,
                other => other,
            };
        }
        let can_filter =
            !layout.channel.is_integer() && resource.resType != CU_RESOURCE_TYPE_LINEAR;
        demand!(can_filter || !sampling.is_linear, INVALID_VALUE, "{layout:?} cannot be filtered");
        let is_placed = sampling.is_normalised || layout.levels == 1;
        demand!(is_placed, INVALID_VALUE, "a mipmap needs normalised coordinates");
        texture.set(add(TEXTURE, Texture::new(at, pitch, &layout, &sampling)));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuTexObjectDestroy(texture: usize) -> CUresult {
    release(|| destroy(TEXTURE, texture))
}

#[unsafe(no_mangle)]
extern "C" fn cuSurfObjectCreate(surface: Out<usize>, resource: &CUDA_RESOURCE_DESC) -> CUresult {
    call(|| {
        context::current()?;
        demand!(
            resource.resType == CU_RESOURCE_TYPE_ARRAY,
            INVALID_VALUE,
            "a surface needs an array"
        );
        // SAFETY: any bits are valid for this member.
        let array = Array::get(unsafe { resource.res.array }.hArray.addr())?;
        demand!(array.takes_surfaces, INVALID_VALUE, "the array was not made for surfaces");
        let (layout, unsampled) = (array.layout, Sampling::default());
        surface.set(add(
            SURFACE,
            Texture::new(array.address, layout.row_bytes(), &layout, &unsampled),
        ));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuSurfObjectDestroy(surface: usize) -> CUresult {
    release(|| destroy(SURFACE, surface))
}
