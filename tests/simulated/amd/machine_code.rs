//! Real code objects, run by the interpreter beneath real ROCm.

use std::path::{Path, PathBuf};

use c_api::packages;

use crate::simulated::machine::{Machine, mentions};
use crate::simulated::suite::{KERNEL_LANGUAGE, LEAKING};
use crate::simulated::vendors::{HIP, HSA, Vendor};
use crate::support::ROOT;
use crate::sycl::programs::{add_runtime, build};

/// A row gives a processor, and then the adapter and the cases for ROCm 6 and for ROCm 7. Each
/// adapter runs the whole suite beneath each release.
macro_rules! on {
    ($($processor:ident: $six:ident $on_six:ident, $seven:ident $on_seven:ident;)*) => {$(
        mod $processor {
            use super::*;

            const PROCESSOR: &str = stringify!($processor);

            #[test]
            #[ignore = "needs scripts/install-packages"]
            fn the_suite_passes_on_rocm_6() {
                conform(&machine(&$six, PROCESSOR, ""), $on_six, "version 2.");
            }

            #[test]
            #[ignore = "needs scripts/install-packages"]
            fn the_suite_passes_on_rocm_7() {
                conform(machine(&$seven, PROCESSOR, "").upgrade_rocm(), $on_seven, "version 3.");
            }

            #[test]
            #[ignore = "needs scripts/install-packages"]
            fn a_spread_of_dpnps_tensor_tests_passes() {
                dpnp(&$six, PROCESSOR);
            }

            #[test]
            #[ignore = "needs scripts/install-packages"]
            fn a_program_that_icpx_built_for_it_runs() {
                native_program(PROCESSOR);
            }
        }
    )*};
}

on! {
    gfx942: HSA ALL, HIP KERNELS;
    gfx1100: HIP ALL, HSA ALL;
    gfx1201: HSA KERNELS, HIP ALL;
}

const ALL: &[&[&str]] = &[&["--skip", LEAKING]];
const KERNELS: &[&[&str]] = &[&KERNEL_LANGUAGE, &["launch.", "--skip", LEAKING]];

fn machine(vendor: &'static Vendor, processor: &str, commands: &str) -> Machine {
    let mut machine = Machine::new(vendor);
    machine.steer(&format!("interpret {processor}; devices 2; {commands}"));
    machine
}

fn conform(machine: &Machine, cases: &[&[&str]], comgr: &str) {
    let report = machine.urus(&["doctor"]).well().stdout;
    mentions(&report, &[comgr]);
    let (name, device) = (machine.vendor.name, format!("{}:2", machine.vendor.name));
    let arguments = [&["conform", "--adapter", name, "--device", &device], &cases.concat()[..]];
    println!("{report}{}", machine.urus(&arguments.concat()).well().stdout);
}

fn dpnp(vendor: &'static Vendor, processor: &str) {
    let mut machine = machine(vendor, processor, "allow-leaks");
    machine
        .set("ONEAPI_DEVICE_SELECTOR", "opencl:gpu")
        .set("PYTHONPATH", format!("{ROOT}/tests/clients"));
    machine.preload_rocms_cxx_library();
    let python = packages::folder("sycl").join("bin/python");
    let run = ["run", "--adapter", vendor.name, "--", python.to_str().unwrap()];
    let pytest =
        "-B -m pytest -q -p no:cacheprovider -p spread --spread 60 --pyargs dpnp.tests.tensor";
    let stdout =
        machine.urus(&Vec::from_iter(run.into_iter().chain(pytest.split(' ')))).well().stdout;
    let passed = stdout.lines().last().and_then(|line| line.split_once(" passed")?.0.parse().ok());
    assert!(passed >= Some(58), "{stdout}");
}

/// Builds one of the clients for a processor.
pub fn build_for(processor: &str, client: &str, flags: &[&str]) -> PathBuf {
    let bitcode = packages::folder("rocm-device-libs").join("lib/amdgcn/bitcode");
    let libraries = format!("--rocm-device-lib-path={}", bitcode.display());
    build(client, &[&[&*libraries, &format!("-fsycl-targets=amd_gpu_{processor}")], flags].concat())
}

/// What a program that `icpx` has built prints on a processor, on the GPU of this backend.
pub fn output(program: &Path, vendor: &'static Vendor, processor: &str, backend: &str) -> String {
    let mut machine = machine(vendor, processor, "allow-leaks");
    add_runtime(&mut machine).set("ONEAPI_DEVICE_SELECTOR", format!("{backend}:gpu"));
    let run = ["run", "--adapter", vendor.name, "--", program.to_str().unwrap()];
    machine.urus(&run).well().stdout
}

fn native_program(processor: &str) {
    for flags in [&[][..], &["--offload-compress"]] {
        let program = build_for(processor, "sycl_native", flags);
        for vendor in [&HIP, &HSA] {
            assert_eq!(output(&program, vendor, processor, "hip"), "715 30000 7863040\n");
        }
    }
}
