//! Under NVRTC's name, this library is a front for the real one.

use simulated_device::front::Front;
use simulated_device::front::Handle::At;

static NVRTC: Front = Front::new(
    "libnvrtc.so.13",
    &[("nvrtc-program", ("nvrtcCreateProgram", At(0)), ("nvrtcDestroyProgram", At(0)))],
    None,
);

include!(concat!(env!("OUT_DIR"), "/NVRTC.rs"));
