//! Under NVRTC's name, this library interposes on the real one.

use cuda_sys::CUresult;
use simulated_device::interposer::Handle::At;
use simulated_device::interposer::Interposer;

use crate::call::NOT_SUPPORTED;

static NVRTC: Interposer = Interposer::new(
    &["libnvrtc.so.13"],
    &[("nvrtc-program", ("nvrtcCreateProgram", At(0)), ("nvrtcDestroyProgram", At(0)))],
    None,
);

include!(concat!(env!("OUT_DIR"), "/NVRTC.rs"));

/// The real NVRTC asks any driver that it finds for a private table, and crashes if it cannot ask.
#[unsafe(no_mangle)]
extern "C" fn cuGetExportTable() -> CUresult {
    NOT_SUPPORTED
}
