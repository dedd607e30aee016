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
