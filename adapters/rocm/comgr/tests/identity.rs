//! Kernels in the cache must not outlive the comgr that built them.

use urus_comgr::Comgr;
use urus_compiler::Toolchain;

#[test]
#[ignore = "needs scripts/install-packages"]
fn the_identity_has_the_size_and_date_of_the_file_behind_the_link() {
    let link = c_api::packages::folder("rocm").join("lib/libamd_comgr.so.2");
    let file = link.canonicalize().unwrap().metadata().unwrap();
    let identity = Comgr::open([link]).unwrap().for_architecture("gfx942").identity();
    assert!(
        identity.contains(&format!("{:?}", (file.len(), file.modified().unwrap()))),
        "{identity}"
    );
}
