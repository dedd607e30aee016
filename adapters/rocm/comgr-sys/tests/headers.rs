//! Holds the declarations against the header of ROCm 6.3.

use c_api::headers::Headers;
use comgr_sys::{Comgr, DECLARATIONS};

#[test]
#[ignore = "needs scripts/install-packages"]
fn declarations_match_the_header() {
    let headers = Headers::new(
        "#include <amd_comgr/amd_comgr.h>",
        [c_api::packages::folder("rocm").join("include")],
    );
    assert_eq!(headers.check(DECLARATIONS.iter().chain(Comgr::DECLARATIONS)), Ok(()));
}
