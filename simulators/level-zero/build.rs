//! The driver's threads and signal handler outlive any `dlclose`.

fn main() {
    println!("cargo::rustc-link-arg=-Wl,-z,nodelete");
}
