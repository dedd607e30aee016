//! The platform on which a C++ program sees a GPU.

use c_api::packages;

use super::{programs, python};

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_gpu_is_on_the_platform_that_the_program_has_code_for() {
    let mut machine = python::machine(1);
    programs::add_runtime(&mut machine);
    let toolkit = format!("--cuda-path={}", packages::folder("icpx").display());
    let for_nvidia = ["-fsycl-targets=nvptx64-nvidia-cuda", "-nocudalib", &toolkit];
    let native = programs::build("sycl_gpus", &for_nvidia);
    let portable = programs::build("sycl_gpus", &[]);
    for (program, shown) in [(native, "NVIDIA CUDA BACKEND\n"), (portable, "Urus SPIR-V on CUDA\n")]
    {
        let ended = machine.urus(&["run", program.to_str().unwrap()]).well();
        assert_eq!((&*ended.stdout, &*ended.stderr), (shown, ""));
    }
}
