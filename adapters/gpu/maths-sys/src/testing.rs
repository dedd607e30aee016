//! The vendors' headers, for tests. Each function takes C text to put before the includes.

use c_api::headers::Headers;
use c_api::packages::folder;

/// Those of CUDA 13.
pub fn nvidia_headers(before: &str) -> Headers {
    let includes = "#include <cublas_v2.h>\n#include <cusolverDn.h>\n#include <cufft.h>";
    let folders = ["cuda", "cuda-maths"].map(|group| folder(group).join("nvidia/cu13/include"));
    Headers::new(&format!("{before}\n{includes}"), folders)
}

/// Those of Debian's stable release, whose hipBLAS is older than the compute types.
pub fn amd_headers(before: &str) -> Headers {
    let includes = "#define __HIP_PLATFORM_AMD__
        #include <hipblas/hipblas.h>\n#include <hipsolver/hipsolver.h>\n#include <hipfft/hipfft.h>";
    let folders = [
        folder("rocm6-headers").join("triton/backends/amd/include"),
        folder("rocm-maths-headers").join("usr/include"),
    ];
    Headers::new(&format!("{before}\n{includes}"), folders)
}
