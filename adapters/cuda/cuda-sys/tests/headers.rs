//! Holds the declarations against CUDA 13's headers.

use c_api::headers::Headers;
use cuda_sys::{Cuda, nvrtc};

const PREAMBLE: &str = "
#include <cuda.h>
#include <nvrtc.h>
typedef __typeof__(((CUmemAllocationProp *)0)->allocFlags) CUmemAllocationFlags;
typedef const CUDA_RESOURCE_VIEW_DESC *CUresourceView;
#define MEMBER(type, name) __typeof__(((type *)0)->name)
typedef MEMBER(CUlaunchAttributeValue, clusterDim) CUclusterSize;
typedef MEMBER(CUlaunchAttributeValue, launchCompletionEvent) CUcompletionEvent;
typedef MEMBER(CUDA_RESOURCE_DESC, res) CUresource;
typedef MEMBER(CUresource, array) CUarrayResource;
typedef MEMBER(CUresource, mipmap) CUmipmapResource;
typedef MEMBER(CUresource, linear) CUlinearResource;
typedef MEMBER(CUresource, pitch2D) CUpitchedResource;
typedef MEMBER(CUresource, reserved) CUreservedResource;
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
