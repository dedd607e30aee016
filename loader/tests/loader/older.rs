//! The entry points of older releases, as they arrive at an adapter.

use std::ptr::{null, null_mut};

use ur_loader_sys::older::*;
use ur_sys::*;

use crate::rig::*;

fn record(result: ur_result_t) -> String {
    assert_eq!(result, UR_RESULT_SUCCESS);
    text(variable("fake_record"))
}

fn start_as(release: &str) -> (ur_device_handle_t, ur_kernel_handle_t) {
    set("URUS_ABI", release);
    let device = device(start(&[&[]])[0]);
    (device, make!(urKernelCreate(device.cast(), c"k".as_ptr())))
}

fn query_reached(device: ur_device_handle_t, name: u32) -> u32 {
    let mut echo = 0u32;
    ur!(urDeviceGetInfo(device, ur_device_info_t(name), 4, (&raw mut echo).cast(), null_mut()));
    echo
}

#[test]
fn arguments_are_copied_replaced_and_dropped_with_the_kernel() {
    isolated(|| unsafe {
        let (device, kernel) = start_as("2026.1");
        let (set, old) =
            (ArgumentSetters::load(&LOADER).unwrap(), Release2026_0::load(&LOADER).unwrap());
        let launch = || {
            let (queue, waits) = (device.cast(), [device.cast(); 2]);
            record((old.urEnqueueKernelLaunch)(
                queue,
                kernel,
                1,
                null(),
                &9,
                null(),
                null(),
                2,
                waits.as_ptr(),
                null_mut(),
            ))
        };
        let mut value = [7u8; 40];
        (set.urKernelSetArgLocal)(kernel, 3, 256, null());
        (set.urKernelSetArgValue)(kernel, 0, 1, null(), value.as_ptr().cast());
        (set.urKernelSetArgValue)(kernel, 0, 40, null(), value.as_ptr().cast());
        (set.urKernelSetArgPointer)(kernel, 1, null(), 4096 as _);
        (set.urKernelSetArgMemObj)(kernel, 2, null(), 64 as _);
        std::hint::black_box(&mut value).fill(0);
        ur!(urKernelRetain(kernel));
        ur!(urKernelRelease(kernel));
        let expected = "arg 0 type 0 size 40 = 7; arg 1 type 1 size 8 = 4096; \
                        arg 2 type 2 size 8 = 64; arg 3 type 3 size 256 = 0; global 9, 2 waits";
        assert_eq!([launch(), launch()], [expected; 2]);

        ur!(urKernelRelease(kernel));
        assert_eq!(make!(urKernelCreate(device.cast(), c"next".as_ptr())), kernel);
        assert_eq!(launch(), "global 9, 2 waits");
        assert_eq!([132, 133, 138].map(|name| query_reached(device, name)), [132, 134, 139]);
    });
}

#[test]
fn the_signatures_of_2025_3_are_translated() {
    isolated(|| unsafe {
        let (mut device, kernel) = start_as("2025.3");
        let old = Release2025_3::load(&LOADER).unwrap();
        let (program, options, mut made) = (device.cast(), c"-O2".as_ptr(), null_mut());
        assert_eq!(
            record((old.urProgramBuildExp)(program, 1, &mut device, options)),
            "flags 0, -O2"
        );
        assert_eq!(
            record((old.urProgramCompileExp)(program, 1, &mut device, options)),
            "flags 0, -O2"
        );
        let linked =
            (old.urProgramLinkExp)(device.cast(), 1, &mut device, 1, &program, options, &mut made);
        assert_eq!((&*record(linked), made.is_null()), ("flags 0, -O2, 1 programs", false));

        type Value = ur_kernel_launch_property_value_t;
        let properties = [
            (UR_KERNEL_LAUNCH_PROPERTY_ID_WORK_GROUP_MEMORY, Value { workgroup_mem_size: 512 }),
            (UR_KERNEL_LAUNCH_PROPERTY_ID_COOPERATIVE, Value { cooperative: 1 }),
            (UR_KERNEL_LAUNCH_PROPERTY_ID_CLUSTER_DIMENSION, Value { clusterDim: [2, 1, 1] }),
        ];
        let properties = properties.map(|(id, value)| ur_kernel_launch_property_t { id, value });
        let (list, mut event) = (properties.as_ptr(), null_mut());
        let launched = (old.urEnqueueKernelLaunch)(
            device.cast(),
            kernel,
            1,
            null(),
            &9,
            null(),
            3,
            list,
            0,
            null(),
            &mut event,
        );
        let expected = "property 38 = 1; property 40 = 2; property 41 = 512; global 9, 0 waits";
        assert_eq!((&*record(launched), event.is_null()), (expected, false));
    });
}

#[test]
fn an_image_copy_of_2025_3_gets_its_bytes_and_its_kinds() {
    isolated(|| unsafe {
        let (device, _) = start_as("2025.3");
        let copy = Release2025_3::load(&LOADER).unwrap().urBindlessImagesImageCopyExp;
        let format = ur_image_format_t {
            channelOrder: UR_IMAGE_CHANNEL_ORDER_RG,
            channelType: UR_IMAGE_CHANNEL_TYPE_FLOAT,
        };
        let mut region = ur_exp_image_copy_region_t {
            srcOffset: ur_rect_offset_t { x: 1, y: 2, z: 3 },
            dstOffset: ur_rect_offset_t { x: 4, y: 5, z: 6 },
            copyExtent: ur_rect_region_t { width: 7, height: 8, depth: 9 },
            ..Default::default()
        };
        for (direction, pitches, kinds) in [
            (
                UR_EXP_IMAGE_COPY_FLAG_HOST_TO_DEVICE,
                [0, 0],
                UR_EXP_IMAGE_COPY_INPUT_TYPES_MEM_TO_IMAGE,
            ),
            (
                UR_EXP_IMAGE_COPY_FLAG_HOST_TO_DEVICE,
                [0, 64],
                UR_EXP_IMAGE_COPY_INPUT_TYPES_MEM_TO_MEM,
            ),
            (
                UR_EXP_IMAGE_COPY_FLAG_DEVICE_TO_HOST,
                [0, 0],
                UR_EXP_IMAGE_COPY_INPUT_TYPES_IMAGE_TO_MEM,
            ),
            (
                UR_EXP_IMAGE_COPY_FLAG_DEVICE_TO_DEVICE,
                [0, 0],
                UR_EXP_IMAGE_COPY_INPUT_TYPES_IMAGE_TO_IMAGE,
            ),
        ] {
            let [from, to] =
                pitches.map(|it| ur_image_desc_t { rowPitch: it, ..Default::default() });
            let (queue, wait, mut event) = (device.cast(), device.cast(), null_mut());
            let copied = copy(
                queue,
                8 as _,
                16 as _,
                &from,
                &to,
                &format,
                &format,
                &mut region,
                direction,
                1,
                &wait,
                &mut event,
            );
            let expected = format!("kinds {}, 1 waits: 8 2 3 32 5 6 56 8 9", kinds.0);
            assert_eq!((record(copied), event.is_null()), (expected, false));
        }
    });
}

#[test]
fn todays_calls_pass_unchanged() {
    isolated(|| unsafe {
        let (mut device, _) = start_as("");
        let built = (UR.urProgramBuildExp)(device.cast(), 1, &mut device, 1, c"-g".as_ptr());
        assert_eq!(record(built), "flags 1, -g");
        assert_eq!(query_reached(device, 133), 133);
    });
}

#[test]
fn an_unknown_release_is_refused() {
    let stderr = isolated(|| {
        set("URUS_ABI", "2024.0");
        ur!(urLoaderInit(0, null_mut()) => UR_RESULT_ERROR_UNSUPPORTED_VERSION);
    });
    assert_has(&stderr, "URUS_ABI=2024.0 is not 2025.3");
}
