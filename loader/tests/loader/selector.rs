//! `urDeviceGetSelected`.

use std::ptr::null_mut;

use ur_sys::*;

use crate::rig::*;

fn selected(selector: &str, platform: ur_platform_handle_t) -> Vec<ur_device_handle_t> {
    set("ONEAPI_DEVICE_SELECTOR", selector);
    let (mut devices, mut count) = (vec![null_mut(); 32], 0);
    ur!(urDeviceGetSelected(platform, UR_DEVICE_TYPE_ALL, 32, devices.as_mut_ptr(), &mut count));
    devices.truncate(count as usize);
    devices
}

#[test]
fn devices_are_numbered_within_their_backend_across_adapters() {
    isolated(|| {
        let opencl = "BACKEND=UR_BACKEND_OPENCL";
        let adapters = start(&[&[opencl], &[], &[opencl, "TYPE=UR_DEVICE_TYPE_CPU"]]);
        let counts =
            |selector| [0, 1, 2].map(|at| selected(selector, platform(adapters[at])).len());
        assert_eq!(counts(""), [2, 2, 2]);
        assert_eq!(counts("!*:cpu"), [2, 2, 0]);
        assert_eq!(counts("!opencl:fpga"), [2, 2, 2]);
        assert_eq!(counts("*:0"), [1, 1, 0]);
        assert_eq!(counts("opencl:*;!opencl:3"), [2, 0, 1]);
        assert_eq!(selected("opencl:2", platform(adapters[2])), [device(adapters[2])]);
    });
}

#[test]
fn sub_devices_that_are_not_handed_out_are_released() {
    isolated(|| {
        let platform = platform(start(&[&[]])[0]);
        assert_eq!(selected("cuda:1.2,0.1.*", platform).len(), 4);
        ur!(urDeviceGetSelected(platform, UR_DEVICE_TYPE_ALL, 0, null_mut(), &mut 0));
        assert_eq!(unsafe { *variable::<i32>("fake_live_parts") }, 4);
    });
}

#[test]
fn a_malformed_selector_is_named() {
    let stderr = isolated(|| {
        let platform = platform(start(&[&[]])[0]);
        set("ONEAPI_DEVICE_SELECTOR", "nvidia:0");
        let all = UR_DEVICE_TYPE_ALL;
        ur!(urDeviceGetSelected(platform, all, 0, null_mut(), &mut 0) => UR_RESULT_ERROR_INVALID_VALUE);
    });
    assert_has(&stderr, "ONEAPI_DEVICE_SELECTOR=nvidia:0 is malformed: the backend \"nvidia\"");
}
