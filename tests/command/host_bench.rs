//! `urus bench --host-beside` does and checks its work on both devices. No time is judged here.

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use urus::libraries;

use crate::support::{URUS, assert_has, exits};

fn bench_beside(loader: &Path) -> Command {
    let mut command = Command::new(URUS);
    command.args(["bench", "--small", "--rounds", "2", "--json", "--host-beside"]).arg(loader);
    command
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn every_kernel_is_measured_on_the_host_adapter_and_on_intels_runtime() {
    let intel = c_api::packages::folder("sycl").join("lib");
    let mut command = bench_beside(&intel.join("libur_loader.so.0"));
    let (json, _) = exits(0, command.env("OCL_ICD_FILENAMES", intel.join("libintelocl.so")));

    let report: Value = serde_json::from_str(&json).unwrap();
    let rows = report["rows"].as_array().unwrap();
    let names = Vec::from_iter(rows.iter().map(|row| &row["name"]));
    assert_eq!(names, ["host-saxpy", "host-stencil", "host-reduction", "host-matmul"]);
    for row in rows {
        assert!(row["cells"][1]["ratio"].is_f64(), "{row}");
    }
}

#[test]
fn a_loader_with_no_opencl_device_is_refused() {
    let ours = libraries::folder().join(libraries::LOADER);
    assert_has(&exits(2, &mut bench_beside(&ours)).1, "it has no OpenCL CPU device");
}
