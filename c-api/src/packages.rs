//! Where `scripts/install-packages` puts the outside packages that some tests need.

use std::path::PathBuf;

use crate::env;

/// The folder of an installed group.
///
/// # Panics
/// If the group is not installed, so that a test fails and does not skip.
pub fn folder(group: &str) -> PathBuf {
    let default = || env::cache_folder().expect("HOME is not set").join("urus-packages");
    let root = env::trusted("URUS_PACKAGES").map_or_else(default, PathBuf::from);
    let folder = root.join(group);
    assert!(
        folder.join(".pins").exists(),
        "{} is missing: run scripts/install-packages {group}",
        folder.display()
    );
    folder
}

/// The headers of HSA and comgr, in ROCm 6 and 7.
pub fn rocm_headers() -> [PathBuf; 2] {
    [folder("rocm").join("include"), folder("rocm7").join("usr/include")]
}
