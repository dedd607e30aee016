//! What the suite's cases of bindless images leave out: images in each kind of USM, and refusals.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use ur_sys::*;

use super::rig::{Argument, build_kernel, launch, two_gpus};
use crate::simulated::client::{Client, Gpu, device_info};
use crate::simulated::machine::{Machine, mentions};
use crate::simulated::vendors::LEVEL_ZERO;

const KERNELS: &[u8] = include_bytes!("../../../conformance/kernels/bindless.spv");
const FLOATS: ur_image_format_t = ur_image_format_t {
    channelOrder: UR_IMAGE_CHANNEL_ORDER_RGBA,
    channelType: UR_IMAGE_CHANNEL_TYPE_FLOAT,
};
/// Longer than the driver would choose.
const PITCH: usize = 192;

/// An image of two texels by two.
fn plane(row_pitch: usize) -> ur_image_desc_t {
    ur_image_desc_t {
        stype: UR_STRUCTURE_TYPE_IMAGE_DESC,
        r#type: UR_MEM_TYPE_IMAGE2D,
        width: 2,
        height: 2,
        rowPitch: row_pitch,
        ..Default::default()
    }
}

fn try_unsampled(gpu: &Gpu, at: *mut c_void, row_pitch: usize) -> Result<usize, ur_result_t> {
    let (Gpu { context, device, .. }, image, mut handle) = (gpu, plane(row_pitch), 0);
    match ur!(urBindlessImagesUnsampledImageCreateExp(
        *context,
        *device,
        at as usize,
        &FLOATS,
        &image,
        &mut handle
    )) {
        UR_RESULT_SUCCESS => Ok(handle),
        refusal => Err(refusal),
    }
}

/// Has a kernel write the last texel of an image at `at`, and gives what is there afterwards.
fn write_last_texel(gpu: &Gpu, at: *mut c_void) -> [f32; 4] {
    let (kernel, probe) = (build_kernel(gpu, KERNELS, c"write_plane"), gpu.zeros(4));
    // The kernel takes its first two numbers for the place as well.
    let (colour, mut found) = ([1.0_f32, 1.0, 0.5, 9.0], [0.0; 4]);
    gpu.copy(probe, colour.as_ptr().cast(), 4);
    let image = try_unsampled(gpu, at, PITCH).unwrap();
    let arguments = [Argument::Value(&image.to_le_bytes()), Argument::Pointer(probe)];
    launch(gpu, kernel, &arguments, null_mut());
    ok!(urBindlessImagesUnsampledImageHandleDestroyExp(gpu.context, gpu.device, image));
    gpu.copy(found.as_mut_ptr().cast(), at.wrapping_byte_add(PITCH + 16), 4);
    gpu.take(probe, 4);
    ok!(urKernelRelease(kernel));
    found
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn an_image_inside_any_kind_of_usm_is_written() {
    let mut machine = Machine::with_child(&LEVEL_ZERO, || {
        let client = Client::start();
        let gpu = client.open(0);
        let (context, device, size) = (gpu.context, gpu.device, 3 * PITCH);
        for memory in [
            create!(urUSMDeviceAlloc(context, device, null(), null_mut(), size)),
            create!(urUSMHostAlloc(context, null(), null_mut(), size)),
            create!(urUSMSharedAlloc(context, device, null(), null_mut(), size)),
        ] {
            let found = write_last_texel(&gpu, memory.wrapping_byte_add(PITCH));
            assert_eq!(found, [1.0, 1.0, 0.5, 9.0]);
            ok!(urUSMFree(context, memory));
        }
    });
    machine.steer("delay 20").run_child().well();
    // With two drivers installed, the loader's handles are not the driver's own.
    machine.set("ZE_ENABLE_LOADER_INTERCEPT", "1").run_child().well();
}

/// To destroy an image, Intel's driver reads its record of the memory beneath.
#[test]
#[ignore = "needs scripts/install-packages"]
fn usm_reaches_the_driver_only_after_the_images_in_it() {
    let mut machine = Machine::with_child(&LEVEL_ZERO, || {
        let client = Client::start();
        let gpu = client.open(0);
        let memory = gpu.try_allocate(40 << 20).unwrap();
        let image = try_unsampled(&gpu, memory, PITCH).unwrap();
        ok!(urUSMFree(gpu.context, memory));
        // To make room for this, the core gives back what it has kept.
        assert!(gpu.try_allocate(50 << 20).is_err());
        ok!(urBindlessImagesUnsampledImageHandleDestroyExp(gpu.context, gpu.device, image));
        ok!(urUSMFree(gpu.context, gpu.try_allocate(50 << 20).unwrap()));
    });
    machine.steer("memory 64").run_child().well();
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn what_the_driver_cannot_do_is_refused() {
    let mut machine = Machine::with_child(&LEVEL_ZERO, || {
        let client = Client::start();
        let [near, far] = two_gpus(&client);
        let (context, device, memory) = (near.context, near.device, near.zeros(1 << 18));
        assert_eq!(try_unsampled(&far, memory, PITCH), Err(UR_RESULT_ERROR_INVALID_DEVICE));
        assert_eq!(try_unsampled(&near, memory, 1 << 19), Err(UR_RESULT_ERROR_INVALID_VALUE));

        let mipmap = ur_image_desc_t { numMipLevel: 2, ..plane(0) };
        let result =
            ur!(urBindlessImagesImageAllocateExp(context, device, &FLOATS, &mipmap, &mut 0));
        assert_eq!(result, UR_RESULT_ERROR_UNSUPPORTED_FEATURE);

        let (edge, border) =
            (UR_SAMPLER_ADDRESSING_MODE_CLAMP_TO_EDGE, UR_SAMPLER_ADDRESSING_MODE_CLAMP);
        let modes = ur_exp_sampler_addr_modes_t {
            stype: UR_STRUCTURE_TYPE_EXP_SAMPLER_ADDR_MODES,
            pNext: null_mut(),
            addrModes: [edge, border, edge],
        };
        let (stype, next) = (UR_STRUCTURE_TYPE_SAMPLER_DESC, (&raw const modes).cast());
        let sampler = ur_sampler_desc_t { stype, pNext: next, ..Default::default() };
        let (at, image) = (memory as usize, plane(PITCH));
        let result = ur!(urBindlessImagesSampledImageCreateExp(
            context, device, at, &FLOATS, &image, &sampler, &mut 0
        ));
        assert_eq!(result, UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
        mentions(&client.last_error().0, &["addressing mode"]);
        ok!(urUSMFree(context, memory));
    });
    machine.steer("devices 2").run_child().well();
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn each_release_offers_what_it_can_do() {
    let mut machine = Machine::with_child(&LEVEL_ZERO, || {
        let client = Client::start();
        let names = [
            UR_DEVICE_INFO_BINDLESS_IMAGES_SUPPORT_EXP,
            UR_DEVICE_INFO_BINDLESS_IMAGES_2D_USM_SUPPORT_EXP,
            UR_DEVICE_INFO_MIPMAP_SUPPORT_EXP,
        ];
        println!("{:?}", names.map(|name| device_info::<u8>(client.devices[0], name)));
    });
    for (build, offers) in [(32961, "[0, 0, 0]"), (33276, "[1, 0, 0]"), (38646, "[1, 1, 0]")] {
        machine.steer(&format!("answer zeDriverGetProperties {build}"));
        mentions(&machine.run_child().well().stdout, &[offers]);
    }
}
