//! Lists NVRTC's functions for the interposer, and keeps the library's threads safe from `dlclose`.

#[path = "../device/exports.rs"]
mod exports;
#[path = "../maths/exports.rs"]
mod maths;

fn main() {
    maths::write(&maths_sys::NVIDIA);
    exports::write("NVRTC", "nvrtcResult", cuda_sys::nvrtc::Nvrtc::DECLARATIONS);
    println!("cargo::rustc-link-arg=-Wl,-z,nodelete");
}
