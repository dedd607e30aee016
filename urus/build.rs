//! Makes the loader and the adapters reachable. Cargo builds them into `deps/`, before this crate
//! but perhaps after this script, so the script only names them and never copies one.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs, io};

const LIBRARIES: [(&str, &str); 5] = [
    ("libur_loader", "loader"),
    ("libur_adapter_cuda", "adapters/cuda"),
    ("libur_adapter_hip", "adapters/hip"),
    ("libur_adapter_level_zero", "adapters/level-zero"),
    ("libur_adapter_native_cpu", "adapters/host"),
];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    let profile = out.ancestors().nth(3).expect("OUT_DIR is PROFILE/build/PACKAGE/out");
    println!("cargo::rustc-env=URUS_PROFILE_FOLDER={}", profile.display());

    let links = out.join("lib");
    let _ = fs::remove_dir_all(&links);
    fs::create_dir(&links)?;
    let mut embedded = String::new();
    for (library, package) in LIBRARIES {
        let (built, name) = (profile.join(format!("deps/{library}.so")), format!("{library}.so.0"));
        std::os::unix::fs::symlink(&built, links.join(&name))?;
        println!("cargo::rerun-if-changed=../{package}/Cargo.toml");
        let is_shared = fs::read_to_string(format!("../{package}/Cargo.toml"))?.contains("cdylib");
        // Debug libraries are large, and carrying them would slow every edit.
        if is_shared && env::var("PROFILE").as_deref() == Ok("release") {
            let quoted = format!("{built:?}");
            write!(embedded, "{library} {name:?} {quoted:?};").expect("a string takes any text");
        }
    }
    fs::write(out.join("embedded.rs"), format!("embed! {{ {embedded} }}"))
}
