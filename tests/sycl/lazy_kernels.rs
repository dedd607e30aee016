//! A SYCL program pays for the kernels that it runs, and one bad kernel fails alone.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use c_api::packages;

use crate::simulated::machine::{Machine, mentions};
use crate::simulated::vendors::{CUDA, HIP, Vendor};
use crate::support::*;

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sycl_lazy_kernels");
    let source = format!("{ROOT}/tests/clients/sycl_lazy_kernels.cpp");
    let mut build = Command::new(packages::folder("icpx").join("bin/icpx"));
    exits(
        0,
        build.args(["-fsycl", "-O1", "-fsycl-device-code-split=off", &source, "-o"]).arg(&program),
    );
    program
});

/// Runs the program, and counts the sources with this extension that it had compiled.
fn compiled(vendor: &'static Vendor, device_type: &str, extension: &str, eager: &str) -> usize {
    let mut machine = Machine::new(vendor);
    let dump = machine.path("dump");
    machine.steer("allow-leaks").set("ONEAPI_DEVICE_SELECTOR", "opencl:*");
    machine.set("URUS_DUMP", &dump).set("URUS_EAGER_KERNELS", eager);
    machine.append("LD_LIBRARY_PATH", packages::folder("icpx").join("lib"));
    let ended = machine.urus(&["run", "--", PROGRAM.to_str().unwrap(), device_type]).well();
    assert_eq!(ended.stdout, "one kernel is refused\nthe total is 116\n");
    mentions(&ended.stderr, &["Kernel:          Assembly\n", "is not supported"]);
    assert_eq!(ended.stderr.matches(" ERROR:").count(), 1, "{}", ended.stderr);
    let sources = fs::read_dir(dump).unwrap().map(|it| it.unwrap().path().join("source"));
    sources.filter(|source| source.with_extension(extension).exists()).count()
}

fn only_what_runs_is_compiled(vendor: &'static Vendor, device_type: &str, extension: &str) {
    assert_eq!(["0", "1"].map(|eager| compiled(vendor, device_type, extension, eager)), [3, 12]);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn on_the_host() {
    only_what_runs_is_compiled(&CUDA, "cpu", "c");
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn on_simulated_cuda() {
    only_what_runs_is_compiled(&CUDA, "gpu", "cu");
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn on_simulated_hip() {
    only_what_runs_is_compiled(&HIP, "gpu", "hip");
}
