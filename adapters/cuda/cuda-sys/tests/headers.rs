//! Holds the declarations against CUDA 13's headers.

use c_api::headers::Headers;
use cuda_sys::{Cuda, nvrtc};

const PREAMBLE: &str = "
#include <cuda.h>
#include <nvrtc.h>
typedef __typeof__(((CUmemAllocationProp *)0)->allocFlags) CUmemAllocationFlags;
typedef CUlaunchAttribute *CUlaunchAttributes;
";

#[test]
#[ignore = "needs scripts/install-packages"]
fn declarations_match_cuda_13() {
    let include = c_api::packages::folder("cuda").join("nvidia/cu13/include");
    let ours = [
        cuda_sys::DECLARATIONS,
        Cuda::DECLARATIONS,
        nvrtc::DECLARATIONS,
        nvrtc::Nvrtc::DECLARATIONS,
    ];
    let checked = Headers::new(PREAMBLE, [include]).check(ours.into_iter().flatten());
    checked.unwrap_or_else(|report| panic!("{report}"));
}
