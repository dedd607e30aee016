//! Every failure code of comgr, with the result that it becomes.

use ur_core::sys::*;
use ur_core::{VendorLibrary, vendor_codes};

/// comgr's codes.
pub static COMGR: VendorLibrary = VendorLibrary {
    name: "comgr",
    codes: vendor_codes! {
        1 AMD_COMGR_STATUS_ERROR => UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE,
            "the compiler or linker failed",
            "read the build log; AMD_COMGR_EMIT_VERBOSE_LOGS=1 makes it longer";
        2 AMD_COMGR_STATUS_ERROR_INVALID_ARGUMENT => UR_RESULT_ERROR_INVALID_VALUE,
            "the compiler refused an argument, such as an architecture that it does not know",
            "see whether this ROCm supports the GPU";
        3 AMD_COMGR_STATUS_ERROR_OUT_OF_RESOURCES => UR_RESULT_ERROR_OUT_OF_HOST_MEMORY,
            "the compiler ran out of host memory";
    },
};

#[cfg(test)]
mod tests {
    use c_api::headers::Headers;
    use ur_gpu::testing::assert_maps_every_code;

    #[test]
    #[ignore = "needs scripts/install-packages"]
    fn every_code_in_the_headers_is_mapped() {
        for include in c_api::packages::rocm_headers() {
            let headers = Headers::new("#include <amd_comgr/amd_comgr.h>", [include]);
            assert_maps_every_code(&super::COMGR, &headers, &["AMD_COMGR_STATUS_SUCCESS"], &[]);
        }
    }
}
