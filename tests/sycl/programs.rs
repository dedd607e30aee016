//! Builds the SYCL programs of `tests/clients`, and readies a machine for them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use c_api::packages;

use crate::simulated::machine::Machine;
use crate::support::*;

/// `sycl_bugs.cpp`, with its lines.
pub static BUGS: LazyLock<PathBuf> = LazyLock::new(|| build("sycl_bugs", &["-g", "-O2"]));

pub fn build(name: &str, flags: &[&str]) -> PathBuf {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name.to_owned() + &flags.concat());
    let mut build = Command::new(packages::folder("icpx").join("bin/icpx"));
    build.arg("-fsycl").args(flags).arg(format!("{ROOT}/tests/clients/{name}.cpp"));
    exits(0, build.arg("-o").arg(&program));
    program
}

/// Readies a machine for such a program, on a device of this type.
pub fn prepare(mut machine: Machine, device_type: &str) -> Machine {
    machine.set("ONEAPI_DEVICE_SELECTOR", format!("opencl:{device_type}"));
    machine.append("LD_LIBRARY_PATH", packages::folder("icpx").join("lib"));
    machine
}
