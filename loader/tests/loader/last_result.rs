//! `urGetLastResult` and `urTakeLastResult`.

use std::ptr::null_mut;

use ur_sys::*;

use crate::rig::*;

const LOST: ur_result_t = UR_RESULT_ERROR_DEVICE_LOST;
const NULL_HANDLE: ur_result_t = UR_RESULT_ERROR_INVALID_NULL_HANDLE;

#[test]
fn a_null_platform_gives_the_latest_failure_wherever_it_was() {
    isolated(|| {
        let adapters = start(&[&["KEEPS_LAST_RESULT=\"a\""], &["KEEPS_LAST_RESULT=\"b\""], &[]]);
        let [a, b, foreign] = [0, 1, 2].map(|index| device(adapters[index]));
        let nothing = (UR_RESULT_SUCCESS, String::new());
        assert_eq!(last_result(null_mut()), nothing);

        ur!(urDeviceWaitExp(b) => LOST);
        ur!(urDeviceWaitExp(a) => LOST);
        // Neither a success nor a probe changes it.
        ur!(urAdapterRetain(adapters[1]));
        ur!(urDeviceGetNativeHandle(b, &mut 0) => UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
        assert_eq!(last_result(null_mut()), (LOST, "a".into()));
        assert_eq!(last_result(platform(adapters[1])), (LOST, "b".into()));
        assert_eq!(std::thread::spawn(|| last_result(null_mut())).join().unwrap(), nothing);

        ur!(urQueueFinish(null_mut()) => NULL_HANDLE);
        assert_has(&last_result(null_mut()).1, "hQueue is null");
        assert_eq!(last_result(platform(adapters[0])).0, NULL_HANDLE);
        ur!(urDeviceWaitExp(foreign) => LOST);
        assert_has(&last_result(null_mut()).1, "urDeviceWaitExp gave UR_RESULT_ERROR_DEVICE_LOST");

        ur!(urDeviceWaitExp(b) => LOST);
        assert_eq!(unsafe { (LAST.urTakeLastResult)(null_mut(), null_mut()) }, LOST);
        assert_eq!(last_result(null_mut()), nothing);
    });
}

#[test]
fn it_works_inside_atexit() {
    extern "C" fn at_exit() {
        let earlier = last_result(null_mut());
        ur!(urEventRetain(null_mut()) => NULL_HANDLE);
        let is_new = last_result(null_mut()).1.contains("hEvent is null");
        eprintln!("at exit: {earlier:?} {is_new}");
    }
    let stderr = isolated(|| {
        ur!(urQueueFinish(null_mut()) => NULL_HANDLE);
        let device = device(start(&[&["KEEPS_LAST_RESULT=\"a\""]])[0]);
        ur!(urDeviceWaitExp(device) => LOST);
        ur!(urLoaderTearDown());
        unsafe { libc::atexit(at_exit) };
    });
    assert_has(&stderr, "at exit: (UR_RESULT_ERROR_DEVICE_LOST, \"a\") true");
    assert_eq!(stderr.matches("UR LOADER ERROR:").count(), 2, "{stderr}");
}
