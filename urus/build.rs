//! Gives the libraries their real names. Cargo builds them into `deps/`, before this
//! crate but perhaps after this script, so the script links to them and never copies one.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    // Debug libraries are large, and carrying them would slow every edit.
    println!("cargo::rustc-check-cfg=cfg(carries_libraries)");
    if env::var("PROFILE").as_deref() == Ok("release") {
        println!("cargo::rustc-cfg=carries_libraries");
    }

    let links = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it")).join("lib");
    let _ = fs::remove_dir_all(&links);
    fs::create_dir(&links)?;
    let adapters =
        ["cuda", "hip", "hsa", "level_zero", "native_cpu"].map(|it| format!("ur_adapter_{it}"));
    for name in adapters.iter().map(String::as_str).chain(["ur_loader", "urus_onemkl"]) {
        // From PROFILE/build/PACKAGE/out/lib. A relative link stays right in a copied checkout.
        let built = format!("../../../../deps/lib{name}.so");
        std::os::unix::fs::symlink(built, links.join(format!("lib{name}.so.0")))?;
    }
    std::os::unix::fs::symlink("libur_adapter_hsa.so.0", links.join("libur_adapter_offload.so.0"))
}
