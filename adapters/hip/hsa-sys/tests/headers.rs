//! Holds the declarations against the header of ROCm 6.3.

use c_api::headers::Headers;
use hsa_sys::{DECLARATIONS, Hsa};

#[test]
#[ignore = "needs scripts/install-packages"]
fn declarations_match_the_header() {
    let headers =
        Headers::new("#include <hsa/hsa.h>", [c_api::packages::folder("rocm").join("include")]);
    assert_eq!(headers.check(DECLARATIONS.iter().chain(Hsa::DECLARATIONS)), Ok(()));
}
