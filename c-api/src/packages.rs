//! Where `scripts/install-packages` puts the outside packages that some tests need.

use std::path::PathBuf;

use crate::env;

/// The folder of an installed group.
///
/// # Panics
/// If the group is not installed, so that a test fails and does not skip.
pub fn folder(group: &str) -> PathBuf {
    let variable = |name| env::trusted(name).map(PathBuf::from);
    let root = variable("URUS_PACKAGES").unwrap_or_else(|| {
        let cache = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
        cache.expect("HOME is not set").join("urus-packages")
    });
    let folder = root.join(group);
    assert!(
        folder.join(".pins").exists(),
        "{} is missing: run scripts/install-packages {group}",
        folder.display()
    );
    folder
}
