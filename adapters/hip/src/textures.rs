//! Images as HIP's arrays, with its textures and surfaces over them.
//!
//! On Linux HIP has no mipmaps, so each level is an array with a texture of its own, and kernels
//! choose among those. [`Texture::adopt`] tells them how, in unused words of HIP's object.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};

use hip_sys::*;
use parking_lot::Mutex;
use ur_core::images::{Addressing, Encoding, Form, Layout, Sampling};
use ur_core::{Error, ImageCopy, ImageLimits, Purpose, Result, Texels};
use ur_gpu::{StreamHandle, TextureDriver, array_sides, ask, driver_call};
use urus_compiler::images::{Surface, Texture};

use crate::api::{check, forget_failure, status};
use crate::driver::Hip;
use crate::texel_copy;

const _: () = assert!(size_of::<Surface>() == 4 * HIP_IMAGE_OBJECT_SIZE_DWORD);
const _: () = assert!(size_of::<Texture>() == 4 * HIP_TEXTURE_OBJECT_SIZE_DWORD);

/// What HIP asks of the pitch of a texture in plain memory, on every GPU.
const PITCH_ALIGNMENT: usize = 256;

static ARE_IN_USE: AtomicBool = AtomicBool::new(false);
/// The arrays of each mipmap, whose handle is the address of their list.
static MIPMAPS: Mutex<BTreeMap<usize, Vec<usize>>> = Mutex::new(BTreeMap::new());

/// Decides whether images are HIP's arrays or plain memory. They are arrays only if all `count`
/// devices have texture units, since an image can move between any two devices.
pub fn use_if_all_devices_can(count: c_int) -> Result {
    let has_units = |id| ask!(hipDeviceGetAttribute(_, hipDeviceAttributeImageSupport, id));
    let answers = (0..count).map(has_units).collect::<Result<Vec<_>>>()?;
    ARE_IN_USE.store(!answers.contains(&0), Ordering::Relaxed);
    Ok(())
}

/// What [`use_if_all_devices_can`] has decided.
pub fn are_in_use() -> bool {
    ARE_IN_USE.load(Ordering::Relaxed)
}

/// Any image may get a surface, and any line or plane may be layered.
pub fn limits(device: &hipDeviceProp_tR0600, architecture: &str) -> ImageLimits {
    let [width, height, layers] = device.maxSurface2DLayered.map(|it| it as usize);
    ImageLimits {
        line: device.maxSurface1DLayered[0] as usize,
        plane: [width, height],
        volume: device.maxSurface3D.map(|it| it as usize),
        layers,
        usm_alignment: Some((device.textureAlignment, device.texturePitchAlignment)),
        filters_depth: !architecture.starts_with("gfx90a"),
        ..ImageLimits::IN_SOFTWARE
    }
}

/// Normalised channels are stored as integers. The texture says how they are read.
fn format(layout: &Layout) -> hipChannelFormatDesc {
    let (encoding, bytes) = layout.channel.parts();
    let bits = |channel| if channel < layout.order.channels() { 8 * bytes as c_int } else { 0 };
    let f = match encoding {
        Encoding::Float => hipChannelFormatKindFloat,
        Encoding::Unorm | Encoding::Unsigned => hipChannelFormatKindUnsigned,
        Encoding::Snorm | Encoding::Signed => hipChannelFormatKindSigned,
    };
    hipChannelFormatDesc { x: bits(0), y: bits(1), z: bits(2), w: bits(3), f }
}

/// A line in plain memory is a plane of one row, since HIP's own lines there cannot be sampled.
fn resource(texels: Texels, layout: &Layout) -> hipResourceDesc {
    let mut it = hipResourceDesc::default();
    match texels {
        Texels::Native(array) => {
            it.resType = hipResourceTypeArray;
            it.res.array = hipArrayResource { array: array as _ };
        }
        Texels::Plain { at, row_pitch } => {
            it.resType = hipResourceTypePitch2D;
            it.res.pitch2D = hipPitchedResource {
                devPtr: at as _,
                desc: format(layout),
                width: layout.size[0],
                height: layout.size[1],
                pitchInBytes: match layout.form {
                    Form::Line => layout.row_bytes().next_multiple_of(PITCH_ALIGNMENT),
                    _ => row_pitch,
                },
            };
        }
    }
    it
}

fn sampler(sampling: &Sampling, layout: &Layout) -> hipTextureDesc {
    hipTextureDesc {
        addressMode: sampling.addressing.map(|addressing| match addressing {
            Addressing::None | Addressing::Edge => hipAddressModeClamp,
            Addressing::Border => hipAddressModeBorder,
            Addressing::Repeat => hipAddressModeWrap,
            Addressing::Mirror => hipAddressModeMirror,
        }),
        filterMode: if sampling.is_linear { hipFilterModeLinear } else { hipFilterModePoint },
        readMode: match layout.channel.parts().0 {
            Encoding::Unorm | Encoding::Snorm => hipReadModeNormalizedFloat,
            _ => hipReadModeElementType,
        },
        normalizedCoords: sampling.is_normalised.into(),
        ..Default::default()
    }
}

/// The texture of one level. `layout.levels` counts it and the levels after it. `coarser` is the
/// texture of the next one, or 0.
fn create_level(
    texels: Texels,
    layout: &Layout,
    sampling: &Sampling,
    coarser: usize,
) -> Result<usize> {
    let (resource, mut sampler) = (resource(texels, layout), sampler(sampling, layout));
    let mut texture = ptr::null_mut();
    let mut create = |sampler: &_| {
        status!(hipCreateTextureObject(&mut texture, &resource, sampler, ptr::null_mut()))
    };
    let mut status = create(&sampler);
    // On gfx90a it filters neither volumes nor layers, so kernels must.
    let blends_texels = status == hipErrorNotSupported && sampling.is_linear;
    if blends_texels {
        forget_failure();
        sampler.filterMode = hipFilterModePoint;
        status = create(&sampler);
    }
    check(status, "hipCreateTextureObject", Purpose::General)?;
    // SAFETY: the object is in host memory and starts with that many words. No one else has it yet.
    let object = unsafe { &mut *texture.cast::<Texture>() };
    object.adopt(sampling, layout.levels, coarser, blends_texels);
    Ok(texture as usize)
}

/// Ends all of these, and gives the first failure.
fn destroy_all(objects: &[usize], destroy: impl Fn(usize) -> Result) -> Result {
    let mut failures = objects.iter().filter_map(|&object| destroy(object).err());
    let first = failures.next();
    failures.for_each(Error::report);
    first.map_or(Ok(()), Err)
}

/// Passes on the failure of a creation, once what it had made is `undone`.
fn after_undoing(error: Error, undone: Result) -> Error {
    undone.unwrap_or_else(Error::report);
    error
}

impl TextureDriver for Hip {
    // Both objects start with the same descriptor of their image.
    const WRITES_TEXTURES: bool = true;

    fn create_array(layout: &Layout) -> Result<usize> {
        let [width, height, depth] = array_sides(layout);
        let layered = if layout.form.is_layered() { hipArrayLayered } else { 0 };
        let (sides, flags) =
            (hipExtent { width, height, depth }, hipArraySurfaceLoadStore | layered);
        Ok(ask!(hipMalloc3DArray(_, &format(layout), sides, flags), Purpose::DeviceMemory)?
            as usize)
    }

    fn destroy_array(array: usize) -> Result {
        driver_call!(hipFreeArray(array as _))
    }

    fn create_mipmap(layout: &Layout) -> Result<usize> {
        let mut arrays = Vec::new();
        for level in 0..layout.levels {
            let array = Self::create_array(&layout.level(level))
                .map_err(|error| after_undoing(error, destroy_all(&arrays, Self::destroy_array)))?;
            arrays.push(array);
        }
        let mipmap = arrays.as_ptr().addr();
        MIPMAPS.lock().insert(mipmap, arrays);
        Ok(mipmap)
    }

    fn destroy_mipmap(mipmap: usize) -> Result {
        let arrays = MIPMAPS.lock().remove(&mipmap);
        destroy_all(&arrays.unwrap_or_default(), Self::destroy_array)
    }

    fn mipmap_level(mipmap: usize, level: u32) -> Result<usize> {
        let array = MIPMAPS.lock().get(&mipmap).and_then(|it| it.get(level as usize).copied());
        // A handle that is not in our list is the user's own `hipMipmappedArray_t`.
        array.ok_or_else(|| Error::unsupported("a mipmap that HIP has made"))
    }

    fn create_surface(texels: Texels, layout: &Layout) -> Result<usize> {
        let surface: hipSurfaceObject_t =
            ask!(hipCreateSurfaceObject(_, &resource(texels, layout)))?;
        // SAFETY: the object is in host memory and starts with that many words. No one else has it yet.
        unsafe { &mut *surface.cast::<Surface>() }.adopt();
        Ok(surface as usize)
    }

    fn destroy_surface(surface: usize) -> Result {
        driver_call!(hipDestroySurfaceObject(surface as _))
    }

    fn create_texture(texels: Texels, layout: &Layout, sampling: &Sampling) -> Result<usize> {
        let (Texels::Native(mipmap), 2..) = (texels, layout.levels) else {
            return create_level(texels, layout, sampling, 0);
        };
        // Each level's texture points to the next one's, so the coarsest is made first.
        (0..layout.levels).rev().try_fold(0, |coarser, level| {
            let rest = Layout { levels: layout.levels - level, ..layout.level(level) };
            Self::mipmap_level(mipmap, level)
                .and_then(|array| create_level(Texels::Native(array), &rest, sampling, coarser))
                .map_err(|error| after_undoing(error, Self::destroy_texture(coarser)))
        })
    }

    fn destroy_texture(mut texture: usize) -> Result {
        let mut levels = Vec::new();
        // HIP's exit handlers may have freed the objects.
        while texture != 0 && !ur_rocm::exit::has_begun() {
            levels.push(texture);
            // SAFETY: `create_level` has made it, and it is still live.
            texture = unsafe { &*(texture as *const Texture) }.coarser();
        }
        destroy_all(&levels, |it| driver_call!(hipDestroyTextureObject(it as _)))
    }

    unsafe fn copy_texels(stream: StreamHandle, copy: &ImageCopy) -> Result {
        texel_copy::submit(stream, copy)
    }
}
