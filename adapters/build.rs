//! The build script of every adapter, and of the stand-in for oneMKL.

fn main() {
    // The path is relative to each package, and one that is missing would rebuild it every time.
    println!("cargo::rerun-if-changed=Cargo.toml");
    // A thread that ends after `dlclose` would run destructors that are no longer mapped.
    println!("cargo::rustc-link-arg=-Wl,-z,nodelete");
}
