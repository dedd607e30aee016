//! Holds the declarations against the headers of ROCm 6 and 7.

use c_api::Declaration;
use c_api::headers::Headers;
use comgr_sys::{Comgr, DECLARATIONS, Numbering};

#[test]
#[ignore = "needs scripts/install-packages"]
fn declarations_match_the_headers() {
    for (major, include) in (2..).zip(c_api::packages::rocm_headers()) {
        let numbering = Numbering::of(major).unwrap();
        let renumbered = [
            ("AMD_COMGR_LANGUAGE_HIP", numbering.language_hip.0),
            (
                "AMD_COMGR_ACTION_COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC",
                numbering.compile_with_device_libraries.0,
            ),
            ("AMD_COMGR_ACTION_CODEGEN_BC_TO_RELOCATABLE", numbering.generate_code.0),
            ("AMD_COMGR_ACTION_LINK_RELOCATABLE_TO_EXECUTABLE", numbering.link_executable.0),
        ];
        let for_version = |declaration: &Declaration| match *declaration {
            Declaration::Value { name, value } => {
                let number = renumbered.iter().find(|it| it.0 == name);
                Declaration::Value { name, value: number.map_or(value, |it| it.1.into()) }
            }
            other => other,
        };
        let all: Vec<_> = DECLARATIONS.iter().chain(Comgr::DECLARATIONS).map(for_version).collect();
        let headers = Headers::new("#include <amd_comgr/amd_comgr.h>", [include]);
        assert_eq!(headers.check(&all), Ok(()));
    }
}
