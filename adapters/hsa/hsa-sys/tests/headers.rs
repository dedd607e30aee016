//! Holds the declarations against the headers of ROCm 6 and 7.

use c_api::headers::Headers;
use hsa_sys::{DECLARATIONS, Hsa};

#[test]
#[ignore = "needs scripts/install-packages"]
fn declarations_match_the_headers() {
    for include in c_api::packages::rocm_headers() {
        let headers = Headers::new("#include <hsa/hsa_ext_amd.h>", [include]);
        assert_eq!(headers.check(DECLARATIONS.iter().chain(Hsa::DECLARATIONS)), Ok(()));
    }
}
