//! SYCL's older and bindless images, as DPC++ compiles them.

use super::programs::{add_runtime, build, prepare};
use crate::simulated::machine::Machine;
use crate::simulated::vendors::{CUDA, LEVEL_ZERO};

#[test]
#[ignore = "needs scripts/install-packages"]
fn are_right_on_the_host_on_cuda_and_on_level_zero() {
    let program = build("sycl_images", &["-O2", "-Wno-deprecated-declarations"]);
    let output = |machine: &mut Machine| {
        machine.steer("allow-leaks").urus(&["run", "--", program.to_str().unwrap()]).well().stdout
    };
    for device_type in ["cpu", "gpu"] {
        assert_eq!(output(&mut prepare(Machine::new(&CUDA), device_type)), "");
    }
    let mut intel = Machine::new(&LEVEL_ZERO);
    add_runtime(&mut intel).set("ONEAPI_DEVICE_SELECTOR", "level_zero:gpu");
    assert_eq!(output(&mut intel), "no mipmaps\n");
}
