//! The platform on which a C++ program sees a GPU.

use c_api::packages;

use super::{programs, python};
use crate::support::*;

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_gpu_is_on_the_platform_that_the_program_has_code_for() {
    let icpx = packages::folder("icpx");
    let mut machine = python::machine(1);
    machine.append("LD_LIBRARY_PATH", icpx.join("lib"));
    let native = machine.path("native");
    let mut build = std::process::Command::new(icpx.join("bin/icpx"));
    build.args(["-fsycl", "-fsycl-targets=nvptx64-nvidia-cuda", "-nocudalib"]);
    build.arg(format!("--cuda-path={}", icpx.display()));
    exits(0, build.arg(format!("{ROOT}/tests/clients/sycl_gpus.cpp")).arg("-o").arg(&native));
    let portable = programs::build("sycl_gpus", &[]);
    for (program, shown) in [(native, "NVIDIA CUDA BACKEND\n"), (portable, "Urus SPIR-V on CUDA\n")]
    {
        let ended = machine.urus(&["run", program.to_str().unwrap()]).well();
        assert_eq!((&*ended.stdout, &*ended.stderr), (shown, ""));
    }
}
