//! Images on HIP: which GPUs have them as arrays, and what the conformance suite does not ask.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use ur_sys::*;

use super::machine_code::{build_for, output};
use crate::simulated::client::{Client, Gpu, device_info};
use crate::simulated::machine::{Machine, mentions};
use crate::simulated::vendors::{HIP, HSA};
use crate::sycl::programs::build;

/// What `sycl_textures.cpp` prints.
const ANSWERS: &str = "4.5 27.5 15.5 -40 22\n";

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_program_that_icpx_built_for_the_processor_uses_images() {
    for processor in ["gfx1100", "gfx1201"] {
        let program = build_for(processor, "sycl_textures", &[]);
        assert_eq!(output(&program, &HIP, processor, "hip"), ANSWERS, "on {processor}");
    }
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn the_same_program_as_spirv_needs_no_texture_units() {
    let program = build("sycl_textures", &[]);
    for (vendor, processor) in [(&HIP, "gfx1100"), (&HIP, "gfx942"), (&HSA, "gfx1100")] {
        let found = output(&program, vendor, processor, "opencl");
        assert_eq!(found, ANSWERS, "on {processor}, through {}", vendor.name);
    }
}

const WORDS: ur_image_format_t = ur_image_format_t {
    channelOrder: UR_IMAGE_CHANNEL_ORDER_R,
    channelType: UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT32,
};
const START: ur_rect_offset_t = ur_rect_offset_t { x: 0, y: 0, z: 0 };

/// Bindless memory of two texels in each of three layers. It goes with the context.
fn layers(gpu: &Gpu, kind: ur_mem_type_t, format: ur_image_format_t) -> *mut c_void {
    let mut memory = 0;
    ok!(urBindlessImagesImageAllocateExp(
        gpu.context,
        gpu.device,
        &format,
        &shape(kind),
        &mut memory
    ));
    memory as _
}

fn shape(r#type: ur_mem_type_t) -> ur_image_desc_t {
    let stype = UR_STRUCTURE_TYPE_IMAGE_DESC;
    ur_image_desc_t { stype, r#type, width: 2, height: 1, arraySize: 3, ..Default::default() }
}

fn native_device(client: &Client) -> ur_device_handle_t {
    let platform = list!(urPlatformGet(client.adapter))[0];
    list!(urDeviceGet(platform, UR_DEVICE_TYPE_ALL))[0]
}

/// Copies all of such layers.
fn copy(gpu: &Gpu, to: *mut c_void, from: *mut c_void) -> ur_result_t {
    let mut region = ur_exp_image_copy_region_t {
        stype: UR_STRUCTURE_TYPE_EXP_IMAGE_COPY_REGION,
        pNext: null_mut(),
        srcOffset: START,
        dstOffset: START,
        copyExtent: ur_rect_region_t { width: 8, height: 1, depth: 3 },
    };
    let (queue, plain) = (gpu.queue, &shape(UR_MEM_TYPE_IMAGE2D_ARRAY));
    let (way, kinds) =
        (UR_EXP_IMAGE_COPY_FLAG_DEVICE_TO_DEVICE, UR_EXP_IMAGE_COPY_INPUT_TYPES_IMAGE_TO_IMAGE);
    ur!(urBindlessImagesImageCopyExp(
        queue,
        from,
        to,
        plain,
        plain,
        &WORDS,
        &WORDS,
        &mut region,
        way,
        kinds,
        0,
        null(),
        null_mut()
    ))
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn only_gpus_with_texture_units_have_arrays_and_native_images() {
    let mut machine = Machine::with_child(&HIP, || {
        let client = Client::start();
        layers(&client.open(0), UR_MEM_TYPE_IMAGE2D_ARRAY, WORDS);
        let has: u8 =
            device_info(native_device(&client), UR_DEVICE_INFO_BINDLESS_IMAGES_SUPPORT_EXP);
        eprint!("{} {has}", HIP.count("calls hipMalloc3DArray"));
    });
    for (processor, expected) in [("gfx1100", "1 1"), ("gfx942", "0 0")] {
        let ended = machine.steer(&format!("interpret {processor}")).run_child().well();
        assert_eq!(ended.stderr, expected, "on {processor}");
    }
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn layers_pass_between_lines_and_planes() {
    let mut machine = Machine::with_child(&HIP, || {
        let client = Client::start();
        let (gpu, mut words) = (client.open(0), [1_u32, 2, 3, 4, 5, 6]);
        let [lines, planes, lines_again] =
            [UR_MEM_TYPE_IMAGE1D_ARRAY, UR_MEM_TYPE_IMAGE2D_ARRAY, UR_MEM_TYPE_IMAGE1D_ARRAY]
                .map(|kind| layers(&gpu, kind, WORDS));
        let end = gpu.zeros(6);
        for pair in [words.as_mut_ptr().cast(), lines, planes, lines_again, end].windows(2) {
            assert_eq!(copy(&gpu, pair[1], pair[0]), UR_RESULT_SUCCESS);
        }
        assert_eq!(gpu.take(end, 6), words);
    });
    machine.run_child().well();
    machine.steer("interpret gfx1100").run_child().well();
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_copy_that_hip_would_get_wrong_is_refused() {
    let machine = Machine::with_child(&HIP, || {
        let client = Client::start();
        let gpu = client.open(0);
        let bytes = ur_image_format_t {
            channelOrder: UR_IMAGE_CHANNEL_ORDER_RGBA,
            channelType: UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8,
        };
        let [words, bytes] = [WORDS, bytes].map(|it| layers(&gpu, UR_MEM_TYPE_IMAGE2D_ARRAY, it));
        assert_eq!(copy(&gpu, bytes, words), UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR);
        mentions(&client.last_result().1, &["channels differ in size"]);

        let plain = gpu.zeros(7);
        assert_eq!(copy(&gpu, plain.wrapping_byte_add(1), bytes), UR_RESULT_ERROR_INVALID_VALUE);
        mentions(&client.last_result().1, &["multiples of 4"]);
        assert_eq!(gpu.take(plain, 7), [0; 7]);
    });
    machine.run_child().well();
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn gfx90a_refuses_native_kernels_the_filter_that_it_lacks() {
    let machine = Machine::with_child(&HIP, || {
        let client = Client::start();
        let (gpu, kind) = (Gpu::open(native_device(&client)), UR_MEM_TYPE_IMAGE2D_ARRAY);
        let floats = ur_image_format_t { channelType: UR_IMAGE_CHANNEL_TYPE_FLOAT, ..WORDS };
        let (memory, shape) = (layers(&gpu, kind, floats).addr(), shape(kind));
        let results =
            [UR_SAMPLER_FILTER_MODE_NEAREST, UR_SAMPLER_FILTER_MODE_LINEAR].map(|filter| {
                let stype = UR_STRUCTURE_TYPE_SAMPLER_DESC;
                let sampler = ur_sampler_desc_t { stype, filterMode: filter, ..Default::default() };
                let Gpu { context, device, .. } = gpu;
                ur!(urBindlessImagesSampledImageCreateExp(
                    context, device, memory, &floats, &shape, &sampler, &mut 0
                ))
            });
        assert_eq!(results, [UR_RESULT_SUCCESS, UR_RESULT_ERROR_UNSUPPORTED_FEATURE]);
        mentions(&client.last_result().1, &["no linear filter for a volume or an array"]);
    });
    machine.run_child().well();
}
