//! Holds the declarations against the headers of ROCm 6 and 7.

use c_api::headers::Headers;
use hip_sys::{AnyHip, Hip};

fn check(group: &str, major: u32) {
    let preamble = format!(
        "#define __HIP_PLATFORM_AMD__
        #include <hip/hip_runtime_api.h>
        _Static_assert(HIP_VERSION_MAJOR == {major}, \"the headers of another release\");
        typedef enum hipMemoryType hipMemoryType;
        typedef enum hipTextureAddressMode hipTextureAddressMode;
        typedef enum hipTextureFilterMode hipTextureFilterMode;
        typedef enum hipTextureReadMode hipTextureReadMode;
        typedef struct hipArray hipArray;
        typedef const struct hipResourceViewDesc *hipResourceView;
        #define MEMBER(type, name) __typeof__(((type *)0)->name)
        typedef MEMBER(hipMemAllocationProp, allocFlags) hipMemAllocationFlags;
        typedef MEMBER(hipResourceDesc, res) hipResource;
        typedef MEMBER(hipResource, array) hipArrayResource;
        typedef MEMBER(hipResource, pitch2D) hipPitchedResource;"
    );
    let include = c_api::packages::folder(group).join("triton/backends/amd/include");
    let ours = [hip_sys::DECLARATIONS, AnyHip::DECLARATIONS, Hip::DECLARATIONS];
    let checked = Headers::new(&preamble, [include]).check(ours.into_iter().flatten());
    checked.unwrap_or_else(|report| panic!("{report}"));
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn declarations_match_hip_6() {
    check("rocm6-headers", 6);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn declarations_match_hip_7() {
    check("rocm7-headers", 7);
}
