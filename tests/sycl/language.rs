//! Virtual functions, partial and root barriers and bit-fields, as DPC++ compiles and links them.

use std::path::Path;

use super::programs::{build, prepare};
use crate::simulated::machine::Machine;
use crate::simulated::vendors::CUDA;

fn is_right(device_type: &str, program: &Path) {
    let mut machine = prepare(Machine::new(&CUDA), device_type);
    machine.steer("allow-leaks; units 8");
    assert_eq!(
        machine.urus(&["run", "--", program.to_str().unwrap()]).well().stdout,
        "all is right\n"
    );
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn optimised_on_the_host_and_on_cuda() {
    let program = build("sycl_language", &["-O2"]);
    ["cpu", "gpu"].into_iter().for_each(|device_type| is_right(device_type, &program));
}

/// Without optimisation, scopes and orders are not constants.
#[test]
#[ignore = "needs scripts/install-packages"]
fn unoptimised_on_the_host() {
    is_right("cpu", &build("sycl_language", &["-O0"]));
}
