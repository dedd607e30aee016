//! Builds the SYCL programs of `tests/clients`, and readies a machine for them.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use c_api::packages;

use crate::simulated::machine::Machine;
use crate::support::*;

/// `sycl_bugs.cpp`, with its lines.
pub static BUGS: LazyLock<PathBuf> = LazyLock::new(|| build("sycl_bugs", &["-g", "-O2"]));

/// Builds `NAME.cpp` with `icpx -fsycl`. Tests that need the same flags share one `LazyLock`,
/// since each set of flags has one file.
pub fn build(name: &str, flags: &[&str]) -> PathBuf {
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(flags);
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{hash:x}"));
    let mut build = Command::new(packages::folder("icpx").join("bin/icpx"));
    build.arg("-fsycl").arg(format!("{ROOT}/tests/clients/{name}.cpp")).args(flags);
    exits(0, build.arg("-o").arg(&program));
    program
}

/// Puts the SYCL runtime of such a program on a machine's library path.
pub fn add_runtime(machine: &mut Machine) -> &mut Machine {
    machine.append("LD_LIBRARY_PATH", packages::folder("icpx").join("lib"))
}

/// Readies a machine for such a program, on a device of this type.
pub fn prepare(mut machine: Machine, device_type: &str) -> Machine {
    add_runtime(&mut machine).set("ONEAPI_DEVICE_SELECTOR", format!("opencl:{device_type}"));
    machine
}
