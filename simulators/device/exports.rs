//! Shared by the test drivers' build scripts.

use std::path::Path;
use std::{env, fs};

use c_api::Declaration;

/// Writes `OUT_DIR/INTERPOSER.rs`, which exports each function of a `-sys` crate's table through
/// the `Interposer` of that name. `status` is the type of the library's statuses.
pub fn write(interposer: &str, status: &str, table: &[Declaration]) {
    let mut source = String::new();
    for declaration in table {
        if let Declaration::Function { name, ty } = declaration {
            let returns_status = ty.ends_with(status);
            source +=
                &format!("simulated_device::forward!({interposer}, {name}, {returns_status});\n");
        }
    }
    let folder = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&folder).join(format!("{interposer}.rs")), source)
        .expect("OUT_DIR is writable");
}
