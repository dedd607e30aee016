//! Virtual functions, partial and root barriers and bit-fields, as DPC++ compiles and links them.

use std::path::{Path, PathBuf};
use std::process::Command;

use c_api::packages;

use crate::simulated::machine::Machine;
use crate::simulated::vendors::CUDA;
use crate::support::*;

fn build(level: &str) -> PathBuf {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("sycl_language{level}"));
    let source = format!("{ROOT}/tests/clients/sycl_language.cpp");
    let mut build = Command::new(packages::folder("icpx").join("bin/icpx"));
    exits(0, build.args(["-fsycl", level, &source, "-o"]).arg(&program));
    program
}

fn is_right(device_type: &str, program: &Path) {
    let mut machine = Machine::new(&CUDA);
    machine
        .steer("allow-leaks; units 8")
        .set("ONEAPI_DEVICE_SELECTOR", format!("opencl:{device_type}"));
    machine.append("LD_LIBRARY_PATH", packages::folder("icpx").join("lib"));
    assert_eq!(
        machine.urus(&["run", "--", program.to_str().unwrap()]).well().stdout,
        "all is right\n"
    );
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn optimised_on_the_host_and_on_cuda() {
    let program = build("-O2");
    ["cpu", "gpu"].into_iter().for_each(|device_type| is_right(device_type, &program));
}

/// Without optimisation, scopes and orders are not constants.
#[test]
#[ignore = "needs scripts/install-packages"]
fn unoptimised_on_the_host() {
    is_right("cpu", &build("-O0"));
}
