//! What Python programs do beyond dpnp's functions: list devices, share arrays, and build SPIR-V.

use c_api::packages;

use crate::simulated::machine::{Machine, mentions};
use crate::simulated::vendors::CUDA;
use crate::support::*;

/// A machine with this many simulated GPUs, whose Python has dpnp and our package.
pub fn machine(gpus: usize) -> Machine {
    let mut machine = Machine::new(&CUDA);
    // libsycl leaves some objects to the end of the process.
    machine.steer(&format!("allow-leaks; devices {gpus}")).unset("UR_ADAPTERS_FORCE_LOAD");
    machine.activate("sycl").set("PYTHONPATH", format!("{ROOT}/packaging/python"));
    machine.set("PYTHONDONTWRITEBYTECODE", "1");
    machine
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn arrays_are_shared_with_a_cuda_library() {
    let script = format!("{ROOT}/tests/clients/dpnp_sharing.py");
    let mut machine = machine(2);
    machine.install_maths().steer("allow-leaks; devices 2; delay 300");
    for run in [&["run"][..], &["run", "--adapter", "cuda,host"]] {
        let ended = machine.urus(&[run, &["python", &script]].concat()).well();
        assert_eq!((&*ended.stdout, &*ended.stderr), ("shared\n", ""));
    }
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn dpctl_builds_spirv_and_runs_it() {
    let script = format!("{ROOT}/tests/clients/dpctl_program.py");
    let cases = [("sycl", "host", "cpu"), ("sycl", "cuda", "gpu"), ("sycl-2026.1", "cuda", "gpu")];
    for (group, adapter, device_type) in cases {
        let mut machine = machine(1);
        machine.activate(group);
        for run in [&["run"][..], &["run", "--adapter", adapter]] {
            let ended = machine.urus(&[run, &["python", &script, device_type]].concat()).well();
            assert_eq!(ended.stdout, "1234\n");
            mentions(&ended.stderr, &["urus compile --emit spirv"]);
        }
    }
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn each_gpu_is_listed_once_unless_a_selector_names_both_platforms() {
    let list =
        "import dpctl; print(*(d.backend.name for d in dpctl.get_devices(device_type='gpu')))";
    // The older runtime has our loader, and the newer has Intel's.
    for group in ["sycl", "sycl-2026.1"] {
        let python = packages::folder(group).join("bin/python");
        for (selector, backends) in [
            (None, "opencl opencl\n"),
            (Some("*:gpu"), "opencl opencl\n"),
            (Some("cuda:*"), "cuda cuda\n"),
            (Some("cuda:1"), "cuda\n"),
            (Some("cuda:gpu;opencl:gpu"), "cuda cuda opencl opencl\n"),
        ] {
            let mut machine = machine(2);
            if let Some(selector) = selector {
                machine.set("ONEAPI_DEVICE_SELECTOR", selector);
            }
            let ended = machine.urus(&["run", python.to_str().unwrap(), "-c", list]).well();
            assert_eq!(ended.stdout, backends, "{group} {selector:?}");
            // Python has no kernels for the native platform, and is told so.
            assert!(ended.stderr.is_empty() || backends.contains("cuda"), "{ended:?}");
        }
    }
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn one_line_says_why_a_selected_platform_cannot_run_the_program() {
    let mut machine = machine(1);
    machine.set("ONEAPI_DEVICE_SELECTOR", "cuda:gpu");
    let ended = machine.urus(&["run", "python", "-c", "import dpnp; print(dpnp.arange(3) * 2)"]);
    assert_eq!(ended.stderr.matches("ONEAPI_DEVICE_SELECTOR=opencl:gpu").count(), 1, "{ended:?}");
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn one_line_says_why_an_adapter_that_was_asked_for_has_no_device() {
    let list = ["python", "-c", "import dpctl; dpctl.get_devices()"];
    let stderr = |run: &[&str]| machine(0).urus(&[run, &list].concat()).well().stderr;
    assert_eq!(stderr(&["run"]), "");
    let why = stderr(&["run", "--adapter", "cuda,host"]);
    assert_eq!(why.lines().count(), 1, "{why}");
    mentions(&why, &["CUDA", "has no device"]);
}
