//! Gives the library the name and symbol version that `libamdhip64` asks for.

fn main() {
    let folder = env!("CARGO_MANIFEST_DIR");
    println!("cargo::rustc-link-arg=-Wl,--version-script={folder}/versions.map");
    println!("cargo::rustc-link-arg=-Wl,-soname,libhsa-runtime64.so.1,-z,nodelete");
}
