//! Gives the loader and the adapters their real names. Cargo builds them into `deps/`, before this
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
    for name in
        ["loader", "adapter_cuda", "adapter_hip", "adapter_level_zero", "adapter_native_cpu"]
    {
        // From PROFILE/build/PACKAGE/out/lib. A relative link stays right in a copied checkout.
        let built = format!("../../../../deps/libur_{name}.so");
        std::os::unix::fs::symlink(built, links.join(format!("libur_{name}.so.0")))?;
    }
    Ok(())
}
