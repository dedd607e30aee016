//! The real oneMKL, which takes the simulated device for an Intel GPU and brings its own kernels.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use c_api::packages;

use crate::simulated::machine::{Ended, Machine, mentions};
use crate::simulated::vendors::LEVEL_ZERO;
use crate::support::{ROOT, exits};

/// Only the older release has headers here, and these declarations are the same in both.
static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("onemkl_level_zero");
    let [sycl, onemkl] =
        ["sycl", "onemkl-2025"].map(|it| packages::folder(it).display().to_string());
    let mut build = Command::new("c++");
    build.args(["-std=c++20", "-w", "-DMKL_ILP64"]);
    build.args([&sycl, &onemkl].map(|it| format!("-I{it}/include")));
    build.arg(format!("{ROOT}/tests/simulated/level_zero/onemkl.cpp"));
    build.args([&format!("-L{sycl}/lib"), "-lsycl"]);
    build.args(["blas", "lapack", "dft"].map(|it| format!("-l:libmkl_sycl_{it}.so.6")));
    build.args(["intel_ilp64", "sequential", "core"].map(|it| format!("-l:libmkl_{it}.so.3")));
    exits(0, build.args([&format!("-Wl,-rpath,{sycl}/lib"), "-o"]).arg(&program));
    program
});

fn run(cases: &[&str]) -> Ended {
    let mut machine = Machine::new(&LEVEL_ZERO);
    // This is OpenCL's loader with no driver. If there is not even a loader, oneMKL hangs at exit.
    machine.append("LD_LIBRARY_PATH", packages::folder("sycl").join("lib"));
    machine.set("OCL_ICD_VENDORS", machine.path("lib"));
    // oneMKL keeps its kernels to the end, and its `gemm` reads past its own scratch memory.
    machine.steer("allow-leaks; answer zeMemAllocDevice 65536");
    let command = ["run", "--adapter", "level_zero", "--", PROGRAM.to_str().unwrap()];
    machine.urus(&[&command, cases].concat())
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn products_and_a_solve_are_right() {
    let cases = ["sgemm", "dgemm", "buffers", "dot", "solve"];
    let Ended { stdout, stderr, .. } = run(&cases).well();
    cases.iter().for_each(|case| mentions(&stdout, &[&format!("{case} is right")]));
    assert!(!stderr.contains(&LEVEL_ZERO.heading()), "{stderr}");
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn an_esimd_kernel_gets_as_far_as_the_drivers_compiler() {
    mentions(&run(&["gemv"]).stderr, &["ESIMD (VectorComputeINTEL)", "zeKernelCreate"]);
}

/// It has Intel's OpenCL driver build its kernels, whichever adapter is in use.
#[test]
#[ignore = "needs scripts/install-packages"]
fn a_transform_gets_as_far_as_opencl() {
    let stderr = run(&["fft"]).stderr;
    mentions(&stderr, &["OpenCL error"]);
    assert!(!stderr.contains(&LEVEL_ZERO.heading()), "{stderr}");
}
