//! Images and samplers. An image is device memory, which translated kernels reach by a [`View`].

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use simulated_device::memory::{self, Kind, Origin};
use simulated_device::{Device, Handles, calls};
use urus_compiler::images::{Addressing, Channel, Form, Layout, Order, Sampling, Texture, View};
use ze_sys::*;

use crate::bindless::{self, Extensions, Slot};
use crate::call::*;
use crate::context::Member;
use crate::device;

pub static IMAGES: Handles<Image> = Handles::new("image");
static SAMPLERS: Handles<Sampler> = Handles::new("sampler");
/// What a kernel gets for the handle of each. Its parameters do not say which take one.
static ARGUMENTS: Mutex<BTreeMap<usize, Bound>> = Mutex::new(BTreeMap::new());

/// An image or a sampler as a kernel's argument.
#[derive(Clone)]
pub struct Bound {
    pub value: usize,
    pub device: &'static Device,
    _user: Users,
}

pub struct Image {
    pub layout: Layout,
    pub texels: Texels,
    pub member: Member,
    pub device: &'static Device,
    pub users: Users,
    /// Only a bindless image has one.
    pub slot: Option<Slot>,
    _view: (Box<View>, Vec<Texture>),
}

pub struct Texels {
    pub at: usize,
    pub row_pitch: usize,
    pub owner: Owner,
}

pub enum Owner {
    Image,
    /// The image that this is a view of, which must outlive it.
    Viewed {
        _user: Users,
    },
    Usm,
}

struct Sampler {
    _member: Member,
    users: Users,
}

/// What stands for `word` in a kernel, if it is a live image, sampler or device offset.
pub fn bind(word: usize) -> Outcome<Option<Bound>> {
    if let Some(bound) = ARGUMENTS.lock().get(&word) {
        return Ok(Some(bound.clone()));
    }
    let bound =
        |image: Arc<Image>| Bound { value: word, device: image.device, _user: image.users.clone() };
    Ok(bindless::reach(word)?.map(bound))
}

/// `answer zeDeviceGetImageProperties 0` gives a device with no images.
pub extern "C" fn zeDeviceGetImageProperties(
    device: usize,
    out: &mut ze_device_image_properties_t,
) -> ze_result_t {
    call(|| {
        let side = calls::answer().map_or(16384, |side| side as u32);
        (out.maxImageDims1D, out.maxImageDims2D) = (side, side);
        (out.maxImageDims3D, out.maxImageArraySlices) = (side / 8, side / 8);
        device::find(device).map(drop)
    })
}

fn layout_of(description: &ze_image_desc_t) -> Option<Layout> {
    let ze_image_desc_t { format, width, height, depth, arraylevels: layers, .. } = *description;
    let (form, height, third) = match description.r#type {
        ZE_IMAGE_TYPE_1D => (Form::Line, 1, 1),
        ZE_IMAGE_TYPE_1DARRAY => (Form::Lines, 1, layers),
        ZE_IMAGE_TYPE_2D => (Form::Plane, height, 1),
        ZE_IMAGE_TYPE_2DARRAY => (Form::Planes, height, layers),
        ZE_IMAGE_TYPE_3D => (Form::Volume, height, depth),
        _ => return None,
    };
    let (bits, channels) = match format.layout {
        ZE_IMAGE_FORMAT_LAYOUT_8 => (8, 1),
        ZE_IMAGE_FORMAT_LAYOUT_16 => (16, 1),
        ZE_IMAGE_FORMAT_LAYOUT_32 => (32, 1),
        ZE_IMAGE_FORMAT_LAYOUT_8_8 => (8, 2),
        ZE_IMAGE_FORMAT_LAYOUT_16_16 => (16, 2),
        ZE_IMAGE_FORMAT_LAYOUT_32_32 => (32, 2),
        ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8 => (8, 4),
        ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16 => (16, 4),
        ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32 => (32, 4),
        _ => return None,
    };
    let kin: &[Channel] = match format.r#type {
        ZE_IMAGE_FORMAT_TYPE_UINT => &[Channel::U8, Channel::U16, Channel::U32],
        ZE_IMAGE_FORMAT_TYPE_SINT => &[Channel::I8, Channel::I16, Channel::I32],
        ZE_IMAGE_FORMAT_TYPE_UNORM => &[Channel::Unorm8, Channel::Unorm16],
        ZE_IMAGE_FORMAT_TYPE_SNORM => &[Channel::Snorm8, Channel::Snorm16],
        _ => &[Channel::F16, Channel::F32],
    };
    let channel = *kin.iter().find(|it| 8 * it.parts().1 == bits)?;
    let (r, g, b) =
        (ZE_IMAGE_FORMAT_SWIZZLE_R, ZE_IMAGE_FORMAT_SWIZZLE_G, ZE_IMAGE_FORMAT_SWIZZLE_B);
    let (a, zero, one) =
        (ZE_IMAGE_FORMAT_SWIZZLE_A, ZE_IMAGE_FORMAT_SWIZZLE_0, ZE_IMAGE_FORMAT_SWIZZLE_1);
    let orders = [
        (Order::R, 1, [r, zero, zero, one]),
        (Order::Rg, 2, [r, g, zero, one]),
        (Order::Rgba, 4, [r, g, b, a]),
        (Order::Bgra, 4, [b, g, r, a]),
    ];
    let given = (channels, [format.x, format.y, format.z, format.w]);
    let order = orders.into_iter().find(|it| (it.1, it.2) == given)?.0;
    let size = [width as usize, height as usize, third as usize];
    (!size.contains(&0) && description.miplevels == 0).then_some(Layout {
        form,
        size,
        levels: 1,
        channel,
        order,
    })
}

/// Makes an image over the texels that `place` gives, and gives its handle.
///
/// # Safety
/// The description's chain must be valid.
unsafe fn create(
    context: usize,
    device: usize,
    description: &ze_image_desc_t,
    place: impl FnOnce(&Layout, &Extensions, &'static Device) -> Outcome<Texels>,
) -> Outcome<usize> {
    let (member, device) = (Member::of(context)?, device::open(device)?);
    let layout =
        layout_of(description).ok_or_else(|| breach!(INVALID, "such an image is not simulated"))?;
    // SAFETY: the caller vouches for the chain.
    let extensions = unsafe { Extensions::read(description.pNext) }?;
    let texels = place(&layout, &extensions, device)?;
    // After those of the view's slots come the surface, and the texture of its own sampler.
    let samplings = (0..Sampling::SLOTS).map(|slot| Sampling::of_slot(slot).on(&layout));
    let own = extensions.sampling.map(|it| it.on(&layout));
    let describe = |sampling| Texture::new(texels.at, texels.row_pitch, &layout, &sampling);
    let textures = Vec::from_iter(samplings.chain([Sampling::default()]).chain(own).map(describe));
    let address = |slot: usize| &raw const textures[slot] as usize;
    let view = Box::new(View::new(&layout, address(Sampling::SLOTS), std::array::from_fn(address)));
    let (users, value) = (Users::default(), &raw const *view as usize);
    let offset = own.map_or(value, |_| address(Sampling::SLOTS + 1));
    let slot = extensions.is_bindless.then(|| Slot::at(offset));
    let bound = Bound { value, device, _user: users.clone() };
    let image = Image { layout, texels, member, device, users, slot, _view: (view, textures) };
    let handle = IMAGES.insert(image);
    ARGUMENTS.lock().insert(handle, bound);
    Ok(handle)
}

pub unsafe extern "C" fn zeImageCreate(
    context: usize,
    device: usize,
    description: &ze_image_desc_t,
    out: &mut usize,
) -> ze_result_t {
    let place = |layout: &Layout, extensions: &Extensions, device| {
        if let Some(at) = extensions.usm {
            return extensions.over_usm(at, layout, device);
        }
        let at = memory::allocate(Kind::Device, device, layout.bytes(), 16)
            .ok_or(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY)?;
        Ok(Texels { at, row_pitch: layout.row_bytes(), owner: Owner::Image })
    };
    // SAFETY: the caller passes a valid chain.
    call(|| unsafe { create(context, device, description, place) }.map(|image| *out = image))
}

pub unsafe extern "C" fn zeImageViewCreateExt(
    context: usize,
    device: usize,
    description: &ze_image_desc_t,
    image: usize,
    out: &mut usize,
) -> ze_result_t {
    let place = |layout: &Layout, extensions: &Extensions, device| {
        let image = find(&IMAGES, image)?;
        demand!(
            image.layout == *layout && image.device == device && extensions.usm.is_none(),
            INVALID,
            "the view has another layout, device or memory than its image"
        );
        Ok(Texels { owner: Owner::Viewed { _user: image.users.clone() }, ..image.texels })
    };
    // SAFETY: the caller passes a valid chain.
    call(|| unsafe { create(context, device, description, place) }.map(|view| *out = view))
}

pub extern "C" fn zeImageDestroy(handle: usize) -> ze_result_t {
    release(|| {
        ARGUMENTS.lock().remove(&handle);
        let image = find(&IMAGES, handle)?;
        destroy(&IMAGES, handle, |image| &image.users)?;
        match image.texels.owner {
            Owner::Image => accepted(memory::release(image.texels.at, Origin::Allocated)).map(drop),
            Owner::Viewed { .. } | Owner::Usm => Ok(()),
        }
    })
}

pub fn sampling_of(description: &ze_sampler_desc_t) -> Sampling {
    let addressing = match description.addressMode {
        ZE_SAMPLER_ADDRESS_MODE_REPEAT => Addressing::Repeat,
        ZE_SAMPLER_ADDRESS_MODE_CLAMP => Addressing::Edge,
        ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER => Addressing::Border,
        ZE_SAMPLER_ADDRESS_MODE_MIRROR => Addressing::Mirror,
        _ => Addressing::None,
    };
    Sampling {
        is_normalised: description.isNormalized != 0,
        is_linear: description.filterMode == ZE_SAMPLER_FILTER_MODE_LINEAR,
        addressing: [addressing; 3],
        ..Sampling::default()
    }
}

pub extern "C" fn zeSamplerCreate(
    context: usize,
    device: usize,
    description: &ze_sampler_desc_t,
    out: &mut usize,
) -> ze_result_t {
    call(|| {
        let (_member, device) = (Member::of(context)?, device::open(device)?);
        let (users, value) = (Users::default(), sampling_of(description).bits() as usize);
        let bound = Bound { value, device, _user: users.clone() };
        *out = SAMPLERS.insert(Sampler { _member, users });
        ARGUMENTS.lock().insert(*out, bound);
        Ok(())
    })
}

pub extern "C" fn zeSamplerDestroy(sampler: usize) -> ze_result_t {
    release(|| {
        ARGUMENTS.lock().remove(&sampler);
        destroy(&SAMPLERS, sampler, |sampler| &sampler.users)
    })
}
