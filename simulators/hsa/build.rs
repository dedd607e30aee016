//! Lists HIP's and comgr's functions for the interposers, and gives the library the name and symbol
//! version that `libamdhip64` asks for.

#[path = "../device/exports.rs"]
mod exports;
#[path = "../maths/exports.rs"]
mod maths;

fn main() {
    maths::write(&maths_sys::AMD);
    let hip = [hip_sys::AnyHip::DECLARATIONS, hip_sys::Hip::DECLARATIONS].concat();
    exports::write("HIP", "hipError_t", &hip);
    exports::write("COMGR", "amd_comgr_status_t", comgr_sys::Comgr::DECLARATIONS);
    let folder = env!("CARGO_MANIFEST_DIR");
    println!("cargo::rustc-link-arg=-Wl,--version-script={folder}/versions.map");
    println!("cargo::rustc-link-arg=-Wl,-soname,libhsa-runtime64.so.1,-z,nodelete");
}
