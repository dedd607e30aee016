//! The programs of `clients/sycl_cases.cpp`, on the host adapter and on simulated GPUs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use c_api::packages;

use crate::simulated::machine::{Ended, Machine};
use crate::simulated::vendors::{CUDA, HIP, LEVEL_ZERO, Vendor};
use crate::support::*;

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sycl_cases");
    let mut build = Command::new(packages::folder("icpx").join("bin/icpx"));
    build.args(["-fsycl", "-O1", &format!("{ROOT}/tests/clients/sycl_cases.cpp"), "-o"]);
    exits(0, build.arg(&program));
    program
});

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
        machine.append("LD_LIBRARY_PATH", packages::folder("icpx").join("lib"));
        machine.urus(&["run", "--", PROGRAM.to_str().unwrap(), case, self.device_type])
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
    host ON_HOST: device_globals_are_shared_with_kernels;
    cuda ON_CUDA: device_globals_are_shared_with_kernels;
    hip ON_HIP: device_globals_are_shared_with_kernels;
    level_zero ON_LEVEL_ZERO: device_globals_are_shared_with_kernels;
}

fn device_globals_are_shared_with_kernels(target: Target) {
    assert_eq!(target.run("device_globals").well().stdout, "31 33 4\n");
}
