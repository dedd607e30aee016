//! A SYCL program pays for the kernels that it runs, and one bad kernel fails alone.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use super::programs::{add_runtime, build};
use crate::simulated::machine::{Machine, mentions};
use crate::simulated::vendors::{CUDA, HIP, Vendor};

static PROGRAM: LazyLock<PathBuf> =
    LazyLock::new(|| build("sycl_lazy_kernels", &["-O1", "-fsycl-device-code-split=off"]));

/// Runs the program, and counts the sources with this extension that it had compiled.
fn compiled(vendor: &'static Vendor, device_type: &str, extension: &str, eager: &str) -> usize {
    let mut machine = Machine::new(vendor);
    let dump = machine.path("dump");
    machine.steer("allow-leaks").set("ONEAPI_DEVICE_SELECTOR", "opencl:*");
    machine.set("URUS_DUMP", &dump).set("URUS_EAGER_KERNELS", eager);
    add_runtime(&mut machine);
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
