//! Bindless images. A device offset is the address of what a translated kernel reads.

use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use simulated_device::Device;
use simulated_device::memory::{self, Kind};
use urus_compiler::images::{Form, Layout, Sampling};
use ze_sys::recent::*;
use ze_sys::*;

use crate::call::*;
use crate::context::Member;
use crate::device;
use crate::driver::{BINDLESS_HEAPS, CUSTOM_PITCH, needs_build, needs_extension};
use crate::image::{IMAGES, Image, Owner, Texels, sampling_of};
use crate::memory::{check_usm, is_resident};

/// What the address and the row pitch of an image in USM are multiples of.
const ALIGNMENT: usize = 64;
const LONGEST_PITCH: usize = 256 << 10;

/// An image's place in the device's heap of descriptors.
pub struct Slot {
    offset: usize,
    is_resident: AtomicBool,
}

impl Slot {
    pub fn at(offset: usize) -> Self {
        Self { offset, is_resident: AtomicBool::new(false) }
    }
}

/// What is chained to an image's description.
#[derive(Default)]
pub struct Extensions {
    pub is_bindless: bool,
    pub sampling: Option<Sampling>,
    pub usm: Option<usize>,
    row_pitch: Option<usize>,
}

impl Extensions {
    /// # Safety
    /// `next` must be null or a valid chain.
    pub unsafe fn read(next: *const c_void) -> Outcome<Self> {
        // SAFETY: the caller vouches for the chain.
        let (bindless, sampler, pitched, pitch) = unsafe {
            (
                linked::<ze_image_bindless_exp_desc_t>(next),
                linked::<ze_sampler_desc_t>(next),
                linked::<ze_image_pitched_exp_desc_t>(next),
                linked::<ze_custom_pitch_exp_desc_t>(next),
            )
        };
        let has = |flag| bindless.is_some_and(|it| it.flags & flag != 0);
        if !has(ZE_IMAGE_BINDLESS_EXP_FLAG_BINDLESS) {
            demand!(next.is_null(), INVALID, "only a bindless image takes extensions");
            return Ok(Self::default());
        }
        // Older drivers name the extension even where they lack the heaps that it needs.
        needs_extension(ZE_BINDLESS_IMAGE_EXP_NAME).and(needs_build(BINDLESS_HEAPS))?;
        demand!(
            has(ZE_IMAGE_BINDLESS_EXP_FLAG_SAMPLED_IMAGE) == sampler.is_some(),
            INVALID,
            "a sampler and the flag for it come together"
        );
        if pitch.is_some() {
            needs_build(CUSTOM_PITCH)?;
        }
        Ok(Self {
            is_bindless: true,
            sampling: sampler.as_ref().map(sampling_of),
            usm: pitched.map(|it| it.ptr as usize),
            row_pitch: pitch.map(|it| it.rowPitch),
        })
    }

    /// Unless it is told a pitch, the driver takes the least that it can.
    pub fn over_usm(&self, at: usize, layout: &Layout, device: &Device) -> Outcome<Texels> {
        let row = layout.row_bytes();
        let row_pitch = self.row_pitch.unwrap_or(row.next_multiple_of(ALIGNMENT));
        demand!(
            matches!(layout.form, Form::Line | Form::Plane)
                && (at | row_pitch).is_multiple_of(ALIGNMENT)
                && (row..=LONGEST_PITCH).contains(&row_pitch),
            INVALID,
            "{layout:?} cannot lie at {at:#x} with a pitch of {row_pitch}"
        );
        check_usm(at, row_pitch * (layout.size[1] - 1) + row)?;
        // Intel's driver finds no allocation for this device, and takes that for a failed one.
        if memory::find(at).is_some_and(|it| it.kind != Kind::Host && it.device != device) {
            return Err(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
        }
        Ok(Texels { at, row_pitch, owner: Owner::Usm })
    }
}

fn live_images() -> impl Iterator<Item = Arc<Image>> {
    IMAGES.all().into_iter().map(|(_, image)| image)
}

/// The image with this device offset, if any. To the driver that is a number like any other, so
/// it neither makes the image resident for a launch nor moves shared memory beneath it.
pub fn reach(offset: usize) -> Outcome<Option<Arc<Image>>> {
    for image in live_images() {
        let Some(slot) = image.slot.as_ref().filter(|it| it.offset == offset) else { continue };
        demand!(slot.is_resident.load(Relaxed), INVALID, "the bindless image is not resident");
        let shared = memory::find(image.texels.at).filter(|it| it.kind == Kind::Shared);
        demand!(
            shared.is_none_or(|it| is_resident(it.address, image.device)),
            INVALID,
            "the shared memory beneath a bindless image is not resident, so would not migrate"
        );
        return Ok(Some(image));
    }
    Ok(None)
}

/// Complains if an image lies in this allocation: destroying the image would read its record.
pub fn check_uncovered(allocation: usize) -> Outcome {
    let covers = |image: Arc<Image>| {
        memory::find(image.texels.at).is_some_and(|it| it.address == allocation)
    };
    demand!(!live_images().any(covers), INVALID, "an image still lies in {allocation:#x}");
    Ok(())
}

pub extern "C" fn zeContextMakeImageResident(
    context: usize,
    device: usize,
    image: usize,
) -> ze_result_t {
    call(|| {
        let image = find(&IMAGES, image)?;
        Member::of(context)?.may_use(&image.member)?;
        demand!(device::find(device)? == image.device, INVALID, "the image is another device's");
        image.slot.iter().for_each(|slot| slot.is_resident.store(true, Relaxed));
        Ok(())
    })
}

pub extern "C" fn zeImageGetDeviceOffsetExp(image: usize, out: &mut u64) -> ze_result_t {
    call(|| {
        let offset = find(&IMAGES, image)?.slot.as_ref().map(|slot| slot.offset);
        *out = offset.ok_or_else(|| breach!(INVALID, "the image is not bindless"))? as u64;
        Ok(())
    })
}
