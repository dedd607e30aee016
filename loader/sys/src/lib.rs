//! What our loader exports beside the oneAPI 2026.2 ABI.

#![allow(missing_docs, non_camel_case_types, non_snake_case, reason = "these are C names")]

pub mod older;

use std::ffi::{c_char, c_void};

use ur_sys::urus::urus_verdict_t;
use ur_sys::{ur_adapter_handle_t, ur_result_t};

c_api::declare! {
    aliases {
        urus_adapter_callback_t = unsafe extern "C" fn(*const urus_adapter_t, *mut c_void);
    }
    // Strings are never null. They and the handle last only for the callback, which may retain it.
    structs {
        urus_adapter_t {
            // `cuda`, `native_cpu` and so on; for a file of another name, that name.
            name: *const c_char,
            // The file that was opened, or nothing.
            path: *const c_char,
            // Good if it is in use, absent if it is not installed or not wanted, else a problem.
            verdict: urus_verdict_t,
            // Why it was skipped, or nothing.
            reason: *const c_char,
            // Null if it was skipped.
            handle: ur_adapter_handle_t,
        }
    }
}

c_api::functions! {
    /// What became of each adapter that `urLoaderInit` looked for. Other loaders lack this.
    pub struct Discovery {
        fn urusListAdapters(each: urus_adapter_callback_t, data: *mut c_void) -> ur_result_t;
    }
}
