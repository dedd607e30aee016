//! Where ROCm's libraries may be.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use c_api::{env, site_packages};

/// The folder of the runtime that is in use.
static HOME: OnceLock<PathBuf> = OnceLock::new();

/// Has the other libraries looked for beside this runtime first, so that all are of one release.
pub fn prefer_beside(runtime: &Path) {
    HOME.get_or_init(|| runtime.parent().unwrap_or(runtime).to_owned());
}

/// The places for a library of one of these names, the most wanted first. A bare name stands for
/// the system's library path.
pub fn files(names: &[&str]) -> impl Iterator<Item = PathBuf> {
    let lib = |root: PathBuf| root.join("lib");
    let asked_for = env::trusted("ROCM_PATH").map(PathBuf::from).map(lib);
    let usual = [PathBuf::new(), "/opt/rocm/lib".into()];
    // These are listed only if it comes to that.
    let side_by_side = std::iter::once_with(|| releases_in("/opt".as_ref())).flatten();
    let wheels = std::iter::once_with(site_packages).flatten().map(|it| it.join("_rocm_sdk_core"));
    let others = asked_for.into_iter().chain(usual).chain(side_by_side.chain(wheels).map(lib));
    let folders = HOME.get().cloned().into_iter().chain(others.filter(|it| Some(it) != HOME.get()));
    folders.flat_map(move |folder| names.iter().map(move |name| folder.join(name)))
}

/// The folders with names like `rocm-6.4.1`, the newest first.
fn releases_in(parent: &Path) -> Vec<PathBuf> {
    let release = |entry: std::fs::DirEntry| {
        let name = entry.file_name();
        let numbers = name.to_str()?.strip_prefix("rocm-")?.split('.').map(|it| it.parse().ok());
        Some((numbers.collect::<Option<Vec<u32>>>()?, entry.path()))
    };
    let entries = std::fs::read_dir(parent).into_iter().flatten().flatten();
    let mut releases: Vec<_> = entries.filter_map(release).collect();
    releases.sort();
    releases.into_iter().rev().map(|(_, folder)| folder).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn releases_side_by_side_go_by_their_numbers() {
        let opt = tempfile::tempdir().unwrap();
        for name in ["rocm-6.4.1", "rocm-7.10.0", "rocm-7.2.0", "rocm-notes", "cuda"] {
            std::fs::create_dir(opt.path().join(name)).unwrap();
        }
        let expected = ["rocm-7.10.0", "rocm-7.2.0", "rocm-6.4.1"].map(|it| opt.path().join(it));
        assert_eq!(super::releases_in(opt.path()), expected);
    }
}
