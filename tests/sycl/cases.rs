//! The programs of `clients/sycl_cases.cpp`, on the host adapter and on simulated GPUs.

use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::sync::LazyLock;

use c_api::packages;

use super::programs::{add_runtime, build};
use crate::simulated::machine::{Ended, Machine, mentions};
use crate::simulated::vendors::{CUDA, HIP, HSA, LEVEL_ZERO, Vendor};
use crate::support::*;

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| build("sycl_cases", &["-O1"]));

/// A device, on a machine that has this vendor's simulated GPU.
#[derive(Clone, Copy)]
struct Target {
    vendor: &'static Vendor,
    selector: &'static str,
    device_type: &'static str,
}

/// The GPU is listed too, and must not be in the way.
const ON_HOST: Target = Target { vendor: &CUDA, selector: "opencl:*", device_type: "cpu" };
const ON_CUDA: Target = Target { vendor: &CUDA, selector: "opencl:*", device_type: "gpu" };
const ON_HIP: Target = Target { vendor: &HIP, selector: "opencl:*", device_type: "gpu" };
const ON_HSA: Target = Target { vendor: &HSA, ..ON_HIP };
const ON_LEVEL_ZERO: Target =
    Target { vendor: &LEVEL_ZERO, selector: "level_zero:*", device_type: "gpu" };

impl Target {
    fn machine(self) -> Machine {
        let mut machine = Machine::new(self.vendor);
        // libsycl leaves some objects to the end of the process.
        machine.steer("allow-leaks").set("ONEAPI_DEVICE_SELECTOR", self.selector);
        machine
    }

    fn run(self, case: &str) -> Ended {
        let mut machine = self.machine();
        add_runtime(&mut machine);
        machine.urus(&["run", "--", PROGRAM.to_str().unwrap(), case, self.device_type])
    }

    /// This is the one client whose libsycl has Intel's loader in it.
    fn fork_dpnp(self) -> Ended {
        let python = packages::folder("sycl").join("bin/python");
        let script = format!("{ROOT}/tests/clients/dpnp_fork.py");
        let mut machine = self.machine();
        if self.vendor.built_as == HIP.built_as {
            machine.preload_rocms_cxx_library();
        }
        machine.urus(&["run", "--", python.to_str().unwrap(), &script, self.device_type])
    }
}

/// Makes a module of tests for each target, of functions that take one.
macro_rules! on {
    ($($module:ident $target:ident: $($test:ident),*;)*) => {$(
        mod $module {$(
            #[test]
            #[ignore = "needs scripts/install-packages"]
            fn $test() {
                super::$test(super::$target)
            }
        )*}
    )*};
}

on! {
    host ON_HOST: device_globals_are_shared_with_kernels, a_constant_table_is_only_read,
        an_assertion_aborts_after_its_message, a_child_forked_after_listing_computes;
    cuda ON_CUDA: device_globals_are_shared_with_kernels, a_constant_table_is_only_read,
        an_assertion_aborts_after_its_message, a_child_forked_after_listing_is_told_why_not;
    hip ON_HIP: device_globals_are_shared_with_kernels, a_constant_table_is_only_read,
        an_assertion_aborts_after_its_message, a_child_forked_after_listing_is_told_why_not;
    hsa ON_HSA: device_globals_are_shared_with_kernels, a_constant_table_is_only_read,
        an_assertion_aborts_after_its_message, a_child_forked_after_listing_is_told_why_not;
    level_zero ON_LEVEL_ZERO: device_globals_are_shared_with_kernels;
}

fn device_globals_are_shared_with_kernels(target: Target) {
    assert_eq!(target.run("device_globals").well().stdout, "31 33 4\n");
}

fn a_constant_table_is_only_read(target: Target) {
    assert_eq!(target.run("constant_tables").well().stdout, "9 + 27 = 36\n25 + 125 = 150\n");
}

fn an_assertion_aborts_after_its_message(target: Target) {
    for wait in ["queue_wait", "event_wait", "host_accessor", "buffer_end"] {
        let ended = target.run(&format!("assert_at_{wait}"));
        assert_eq!(ended.status.signal(), Some(libc::SIGABRT), "{wait}: {ended:?}");
        assert!(ended.stdout.is_empty() && ended.complaints.is_empty(), "{wait}: {ended:?}");
        mentions(&ended.stderr, &["sycl_cases.cpp", "item[0] != 11"]);
        // An exception that nothing catches would abort too.
        assert!(!ended.stderr.contains("terminate called"), "{wait}: {ended:?}");
    }
}

fn a_child_forked_after_listing_computes(target: Target) {
    let ended = target.run("fork_after_listing").well();
    assert_eq!(ended.stdout, "computed 42\nthe child's status is 0\ncomputed 42\n");
    // dpnp makes a context and a queue on the GPU too, if it sees one.
    let cpu_alone = Target { selector: "opencl:cpu", ..target };
    assert_eq!(cpu_alone.fork_dpnp().well().stdout, "14 385\n");
}

/// Listing has started the vendor's driver, which does not survive a fork.
fn a_child_forked_after_listing_is_told_why_not(target: Target) {
    let (cpp, dpnp) = (target.run("fork_after_listing").well(), target.fork_dpnp().well());
    assert_eq!(cpp.stdout, "refused\nthe child's status is 0\ncomputed 42\n");
    assert_eq!(dpnp.stdout, "refused refused\n");
    for ended in [cpp, dpnp] {
        let mut lines = ended.stderr.lines();
        assert!(lines.any(|it| it.contains("Description:") && it.contains("fork")), "{ended:?}");
    }
}
