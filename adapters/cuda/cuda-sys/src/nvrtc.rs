//! NVRTC, which compiles CUDA C++ with no GPU or driver present.

use std::ffi::{c_char, c_int, c_void};

c_api::declare! {
    handles { nvrtcProgram => _nvrtcProgram; }
    enums { nvrtcResult: u32 { NVRTC_SUCCESS = 0 } }
}

c_api::functions! {
    /// The functions of `libnvrtc.so`.
    pub struct Nvrtc {
        fn nvrtcGetErrorString(error: nvrtcResult) -> *const c_char;
        fn nvrtcVersion(major: *mut c_int, minor: *mut c_int) -> nvrtcResult;
        fn nvrtcGetNumSupportedArchs(count: *mut c_int) -> nvrtcResult;
        fn nvrtcGetSupportedArchs(architectures: *mut c_int) -> nvrtcResult;
        fn nvrtcCreateProgram(
            program: *mut nvrtcProgram,
            source: *const c_char,
            name: *const c_char,
            header_count: c_int,
            headers: *const *const c_char,
            header_names: *const *const c_char,
        ) -> nvrtcResult;
        fn nvrtcDestroyProgram(program: *mut nvrtcProgram) -> nvrtcResult;
        fn nvrtcCompileProgram(
            program: nvrtcProgram,
            count: c_int,
            options: *const *const c_char,
        ) -> nvrtcResult;
        fn nvrtcGetProgramLogSize(program: nvrtcProgram, size: *mut usize) -> nvrtcResult;
        fn nvrtcGetProgramLog(program: nvrtcProgram, log: *mut c_char) -> nvrtcResult;
        fn nvrtcGetCUBINSize(program: nvrtcProgram, size: *mut usize) -> nvrtcResult;
        fn nvrtcGetCUBIN(program: nvrtcProgram, cubin: *mut c_char) -> nvrtcResult;
        fn nvrtcGetPTXSize(program: nvrtcProgram, size: *mut usize) -> nvrtcResult;
        fn nvrtcGetPTX(program: nvrtcProgram, ptx: *mut c_char) -> nvrtcResult;
    } optional {
        fn nvrtcSetFlowCallback(
            program: nvrtcProgram,
            is_cancelled: unsafe extern "C" fn(*mut c_void, *mut c_void) -> c_int,
            payload: *mut c_void,
        ) -> nvrtcResult;
    }
}
