//! Gives the library the name and the symbol version that clients of upstream's loader ask for.

fn main() {
    // These reach every target of this package, so a program in it would pass for the loader.
    let folder = env!("CARGO_MANIFEST_DIR");
    println!("cargo::rerun-if-changed=versions.map");
    println!("cargo::rustc-link-arg=-Wl,-soname,libur_loader.so.0");
    println!("cargo::rustc-link-arg=-Xlinker");
    println!("cargo::rustc-link-arg=--version-script={folder}/versions.map");
    // A thread that ends after `dlclose` would run destructors that are no longer mapped.
    println!("cargo::rustc-link-arg=-Wl,-z,nodelete");
}
