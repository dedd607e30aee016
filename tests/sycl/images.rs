//! SYCL's older and bindless images, as DPC++ compiles them.

use super::programs::{build, prepare};
use crate::simulated::machine::Machine;
use crate::simulated::vendors::CUDA;

#[test]
#[ignore = "needs scripts/install-packages"]
fn are_right_on_the_host_and_on_cuda() {
    let program = build("sycl_images", &["-O2", "-Wno-deprecated-declarations"]);
    for device_type in ["cpu", "gpu"] {
        let mut machine = prepare(Machine::new(&CUDA), device_type);
        machine.steer("allow-leaks");
        assert_eq!(machine.urus(&["run", "--", program.to_str().unwrap()]).well().stdout, "");
    }
}
