//! `urGetLastResult` in a program whose libsycl has Intel's loader built in.

use crate::simulated::machine::Machine;
use crate::simulated::vendors::{CUDA, loader_file};
use crate::support::ROOT;

#[test]
#[ignore = "needs scripts/install-packages"]
fn our_loader_knows_the_latest_failure_though_no_call_passed_through_it() {
    let (python, loader) = (c_api::packages::folder("sycl").join("bin/python"), loader_file());
    let script = format!("{ROOT}/tests/clients/last_result.py");
    let mut machine = Machine::new(&CUDA);
    machine.steer("allow-leaks").unset("UR_ADAPTERS_FORCE_LOAD");
    let run = ["run", "--", python.to_str().unwrap(), &script, loader.to_str().unwrap()];
    let [gpu, cpu] = ["CUDA", "NATIVE_CPU"].map(|name| format!("failure UR {name} ERROR:"));
    let answers = machine.urus(&run).well().stdout;
    assert_eq!(Vec::from_iter(answers.lines()), ["success", &gpu, &cpu, &gpu, &gpu, "success"]);
}
