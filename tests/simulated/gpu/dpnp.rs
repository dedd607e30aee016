//! Stock dpnp on a simulated NVIDIA GPU, where it uses oneMKL's kernels.

use crate::simulated::machine::{Machine, mentions};
use crate::simulated::vendors::CUDA;

const PROGRAM: &str = "
import dpnp, numpy
x = dpnp.arange(10.0)
print(x.sycl_device.sycl_platform.name, numpy.allclose(dpnp.sin(x).asnumpy(), numpy.sin(x.asnumpy())))
try:
    dpnp.ones((4, 4)) @ dpnp.ones((4, 4))
except RuntimeError:
    print('no BLAS')
";

#[test]
#[ignore = "needs scripts/install-packages"]
fn elementwise_functions_work_and_blas_is_explained_once() {
    let python = c_api::packages::folder("sycl").join("bin/python");
    let mut machine = Machine::new(&CUDA);
    // libsycl leaves some objects to the end of the process.
    machine.steer("allow-leaks");
    let ended = machine.urus(&["run", "--", python.to_str().unwrap(), "-c", PROGRAM]).well();
    assert_eq!(ended.stdout, "Urus SPIR-V on CUDA True\nno BLAS\n");
    assert_eq!(ended.stderr.lines().count(), 1, "{}", ended.stderr);
    mentions(&ended.stderr, &["oneMKL's BLAS and FFT", "use a CPU device"]);
}
