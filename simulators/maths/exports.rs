//! Shared by the build scripts of the test drivers that have maths libraries.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use maths_sys::{Blas, Dialect, Fft, Solver};

/// Writes `OUT_DIR/maths.rs`, which exports every function for the `VENDOR` that is in scope there.
pub fn write(dialect: &Dialect) {
    let mut lines = BTreeMap::new();
    let libraries =
        [("Blas", Blas::SIGNATURES), ("Solver", Solver::SIGNATURES), ("Fft", Fft::SIGNATURES)];
    for ((library, signatures), prefix) in libraries.into_iter().zip(dialect.prefixes) {
        for signature in signatures {
            let family = signature.names.split(' ').next().unwrap_or_default();
            for (member, name) in signature.symbols(prefix).into_iter().enumerate() {
                let line = format!(
                    "simulated_maths::export!(VENDOR, {name}, {library}, {family:?}, {member});\n"
                );
                lines.entry(name).or_insert(line);
            }
        }
    }
    let folder = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&folder).join("maths.rs"), String::from_iter(lines.into_values()))
        .expect("OUT_DIR is writable");
}
