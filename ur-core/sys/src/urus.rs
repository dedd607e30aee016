//! What Urus adds to the ABI.

use std::ffi::{c_char, c_void};

use crate::{ur_platform_handle_t, ur_result_t};

c_api::declare! {
    aliases {
        urus_finding_callback_t = unsafe extern "C" fn(*const urus_finding_t, *mut c_void);
        urus_vendor_code_callback_t = unsafe extern "C" fn(*const urus_vendor_code_t, *mut c_void);
    }
    enums {
        urus_verdict_t: u32 {
            // Something that the adapter needs is there and works.
            URUS_VERDICT_GOOD = 0,
            // The machine does not have it, which is no fault.
            URUS_VERDICT_ABSENT = 1,
            // It is there and does not work.
            URUS_VERDICT_PROBLEM = 2,
        }
    }
    // Strings are never null, and last only for the callback. An `advice` may be empty.
    structs {
        urus_finding_t { verdict: urus_verdict_t, text: *const c_char, advice: *const c_char }
        urus_vendor_code_t {
            library: *const c_char,
            value: i64,
            name: *const c_char,
            meaning: *const c_char,
            advice: *const c_char,
            result: ur_result_t,
        }
    }
}

c_api::functions! {
    /// The calling thread's last failure. The loader and each adapter export these; an adapter
    /// answers for itself whatever the platform, which may be null.
    pub struct LastResult {
        fn urGetLastResult(platform: ur_platform_handle_t, message: *mut *const c_char) -> ur_result_t;
        fn urTakeLastResult(platform: ur_platform_handle_t, message: *mut *const c_char) -> ur_result_t;
    }
}

c_api::functions! {
    /// When the calling thread last failed in an adapter, in nanoseconds of `CLOCK_MONOTONIC`, or 0.
    /// With it, a loader that calls do not pass through can tell which failure is the latest.
    pub struct LastResultTime {
        fn urusLastResultTime() -> u64;
    }
}

c_api::functions! {
    /// What each of our adapters exports for the `urus` command: why it has the devices that it
    /// has (`thorough` adds slower probes), and the vendor codes that it maps.
    pub struct Introspection {
        fn urusListFindings(thorough: bool, each: urus_finding_callback_t, data: *mut c_void) -> ur_result_t;
        fn urusListVendorCodes(each: urus_vendor_code_callback_t, data: *mut c_void) -> ur_result_t;
    }
}
