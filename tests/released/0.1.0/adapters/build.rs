//! The build script of every adapter.

fn main() {
    println!("cargo::rerun-if-changed=../build.rs");
    // A thread that ends after `dlclose` would run destructors that are no longer mapped.
    println!("cargo::rustc-link-arg=-Wl,-z,nodelete");
}
