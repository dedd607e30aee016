//! Images and samplers. An image is device memory, which translated kernels reach by a [`View`].

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use simulated_device::memory::{self, Kind, Origin, Rows, Transfer};
use simulated_device::{Device, Handles, calls};
use urus_compiler::images::{Addressing, Channel, Form, Layout, Order, Sampling, Texture, View};
use ze_sys::*;

use crate::call::*;
use crate::commands::work_of;
use crate::context::Member;
use crate::device;
use crate::list::{Events, List, Step, append};
use crate::memory::{check_reach, check_usm};

static IMAGES: Handles<Image> = Handles::new("image");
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

struct Image {
    layout: Layout,
    texels: usize,
    member: Member,
    users: Users,
    _view: (Box<View>, Vec<Texture>),
}

struct Sampler {
    _member: Member,
    users: Users,
}

/// What stands for `handle` in a kernel, if it is a live image or sampler.
pub fn bind(handle: usize) -> Option<Bound> {
    ARGUMENTS.lock().get(&handle).cloned()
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

pub extern "C" fn zeImageCreate(
    context: usize,
    device: usize,
    description: &ze_image_desc_t,
    out: &mut usize,
) -> ze_result_t {
    call(|| {
        let (member, device) = (Member::of(context)?, device::open(device)?);
        let layout = layout_of(description)
            .ok_or_else(|| breach!(INVALID, "such an image is not simulated"))?;
        let texels = memory::allocate(Kind::Device, device, layout.bytes(), 16)
            .ok_or(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY)?;
        let samplings = (0..Sampling::SLOTS).map(|slot| Sampling::of_slot(slot).on(&layout));
        let describe = |sampling| Texture::new(texels, layout.row_bytes(), &layout, &sampling);
        let textures = Vec::from_iter(samplings.chain([Sampling::default()]).map(describe));
        let address = |slot: usize| &raw const textures[slot] as usize;
        let view =
            Box::new(View::new(&layout, address(Sampling::SLOTS), std::array::from_fn(address)));
        let users = Users::default();
        let bound = Bound { value: &raw const *view as usize, device, _user: users.clone() };
        *out = IMAGES.insert(Image { layout, texels, member, users, _view: (view, textures) });
        ARGUMENTS.lock().insert(*out, bound);
        Ok(())
    })
}

pub extern "C" fn zeImageDestroy(image: usize) -> ze_result_t {
    release(|| {
        ARGUMENTS.lock().remove(&image);
        let texels = find(&IMAGES, image)?.texels;
        destroy(&IMAGES, image, |image| &image.users)?;
        accepted(memory::release(texels, Origin::Allocated)).map(drop)
    })
}

pub extern "C" fn zeSamplerCreate(
    context: usize,
    device: usize,
    description: &ze_sampler_desc_t,
    out: &mut usize,
) -> ze_result_t {
    call(|| {
        let (_member, device) = (Member::of(context)?, device::open(device)?);
        let addressing = match description.addressMode {
            ZE_SAMPLER_ADDRESS_MODE_REPEAT => Addressing::Repeat,
            ZE_SAMPLER_ADDRESS_MODE_CLAMP => Addressing::Edge,
            ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER => Addressing::Border,
            ZE_SAMPLER_ADDRESS_MODE_MIRROR => Addressing::Mirror,
            _ => Addressing::None,
        };
        let sampling = Sampling {
            is_normalised: description.isNormalized != 0,
            is_linear: description.filterMode == ZE_SAMPLER_FILTER_MODE_LINEAR,
            addressing: [addressing; 3],
            ..Sampling::default()
        };
        let users = Users::default();
        let bound = Bound { value: sampling.bits() as usize, device, _user: users.clone() };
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

/// One side of a copy.
struct Part {
    rows: Rows,
    /// Bytes in a row, rows and slices.
    extent: [usize; 3],
    user: Option<Users>,
}

impl Part {
    fn of(list: &List, image: usize, region: &ze_image_region_t) -> Outcome<Self> {
        let image = find(&IMAGES, image)?;
        list.member.may_use(&image.member)?;
        check_reach(list.device, image.texels)?;
        let Layout { form, size: [width, height, third], .. } = image.layout;
        // As to Intel's driver, the layers of an array of lines are its rows.
        let size = if form == Form::Lines { [width, third, 1] } else { [width, height, third] };
        let mut origin = [region.originX, region.originY, region.originZ].map(|it| it as usize);
        let mut extent = [region.width, region.height, region.depth].map(|it| it as usize);
        let fits = (0..3).all(|axis| extent[axis] > 0 && origin[axis] + extent[axis] <= size[axis]);
        demand!(fits, INVALID, "{extent:?} from {origin:?} is no region of {size:?}");
        origin[0] *= image.layout.texel_bytes();
        extent[0] *= image.layout.texel_bytes();
        let pitch = image.layout.row_bytes();
        let rows = Rows::within(image.texels, origin, pitch, pitch * size[1]);
        Ok(Self { rows, extent, user: Some(image.users.clone()) })
    }

    /// The same texels, packed in USM.
    fn packed(&self, list: &List, address: usize) -> Outcome<Self> {
        let extent @ [width, height, depth] = self.extent;
        check_usm(address, width * height * depth).and(check_reach(list.device, address))?;
        Ok(Self {
            rows: Rows { address, pitch: width, slice_pitch: width * height },
            extent,
            user: None,
        })
    }
}

fn copy(to: Part, from: Part) -> Outcome<Step> {
    demand!(
        to.extent == from.extent,
        INVALID,
        "the regions are {:?} and {:?}",
        to.extent,
        from.extent
    );
    let work = work_of(accepted(Transfer::copy(to.rows, from.rows, to.extent))?);
    let users = [to.user, from.user];
    Ok(Step::Device(Arc::new(move || {
        let _in_use = &users;
        work();
    })))
}

pub unsafe extern "C" fn zeCommandListAppendImageCopyRegion(
    list: usize,
    to: usize,
    from: usize,
    to_region: &ze_image_region_t,
    from_region: &ze_image_region_t,
    signal: usize,
    count: u32,
    waits: *const usize,
) -> ze_result_t {
    let copy =
        |list: &List| copy(Part::of(list, to, to_region)?, Part::of(list, from, from_region)?);
    // SAFETY: the caller passes `count` events.
    unsafe { append(list, Events(signal, count, waits), copy) }
}

pub unsafe extern "C" fn zeCommandListAppendImageCopyToMemory(
    list: usize,
    to: usize,
    from: usize,
    region: &ze_image_region_t,
    signal: usize,
    count: u32,
    waits: *const usize,
) -> ze_result_t {
    let copy = |list: &List| {
        let image = Part::of(list, from, region)?;
        copy(image.packed(list, to)?, image)
    };
    // SAFETY: the caller passes `count` events.
    unsafe { append(list, Events(signal, count, waits), copy) }
}

pub unsafe extern "C" fn zeCommandListAppendImageCopyFromMemory(
    list: usize,
    to: usize,
    from: usize,
    region: &ze_image_region_t,
    signal: usize,
    count: u32,
    waits: *const usize,
) -> ze_result_t {
    let copy = |list: &List| {
        let image = Part::of(list, to, region)?;
        let memory = image.packed(list, from)?;
        copy(image, memory)
    };
    // SAFETY: the caller passes `count` events.
    unsafe { append(list, Events(signal, count, waits), copy) }
}
