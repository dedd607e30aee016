//! Copies to, from and between images.

use std::sync::Arc;

use simulated_device::memory::{Rows, Transfer};
use urus_compiler::images::{Form, Layout};
use ze_sys::*;

use crate::call::*;
use crate::commands::work_of;
use crate::image::IMAGES;
use crate::list::{Events, List, Step, append};
use crate::memory::{check_reach, check_usm};

/// One side of a copy.
struct Side {
    rows: Rows,
    /// Bytes in a row, rows and slices.
    extent: [usize; 3],
    /// If it is an image, this marks it as in use.
    users: Option<Users>,
}

impl Side {
    fn of(list: &List, image: usize, region: &ze_image_region_t) -> Outcome<Self> {
        let image = find(&IMAGES, image)?;
        list.member.may_use(&image.member)?;
        check_reach(list.device, image.texels.at)?;
        let Layout { form, size: [width, height, third], .. } = image.layout;
        // Intel's driver takes the layers of an array of lines for its rows.
        let size = if form == Form::Lines { [width, third, 1] } else { [width, height, third] };
        let mut origin = [region.originX, region.originY, region.originZ].map(|it| it as usize);
        let mut extent = [region.width, region.height, region.depth].map(|it| it as usize);
        let fits = (0..3).all(|axis| extent[axis] > 0 && origin[axis] + extent[axis] <= size[axis]);
        demand!(fits, INVALID, "{extent:?} from {origin:?} is no region of {size:?}");
        origin[0] *= image.layout.texel_bytes();
        extent[0] *= image.layout.texel_bytes();
        let pitch = image.texels.row_pitch;
        let rows = Rows::within(image.texels.at, origin, pitch, pitch * size[1]);
        Ok(Self { rows, extent, users: Some(image.users.clone()) })
    }

    /// The same texels, packed in USM.
    fn packed(&self, list: &List, address: usize) -> Outcome<Self> {
        let extent @ [width, height, depth] = self.extent;
        check_usm(address, width * height * depth).and(check_reach(list.device, address))?;
        Ok(Self {
            rows: Rows { address, pitch: width, slice_pitch: width * height },
            extent,
            users: None,
        })
    }
}

fn copy(to: Side, from: Side) -> Outcome<Step> {
    demand!(
        to.extent == from.extent,
        INVALID,
        "the regions are {:?} and {:?}",
        to.extent,
        from.extent
    );
    let work = work_of(accepted(Transfer::copy(to.rows, from.rows, to.extent))?);
    let users = [to.users, from.users];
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
        |list: &List| copy(Side::of(list, to, to_region)?, Side::of(list, from, from_region)?);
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
        let image = Side::of(list, from, region)?;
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
        let image = Side::of(list, to, region)?;
        let memory = image.packed(list, from)?;
        copy(image, memory)
    };
    // SAFETY: the caller passes `count` events.
    unsafe { append(list, Events(signal, count, waits), copy) }
}
