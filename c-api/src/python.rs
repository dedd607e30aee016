//! Where pip has put the vendors' wheels.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::env;

/// The package folders of the Python environment that this process runs in, or is installed in.
pub fn site_packages() -> BTreeSet<PathBuf> {
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
    let mapped = maps.lines().filter_map(|line| Some(Path::new(&line[line.find('/')?..])));
    let mut folders: BTreeSet<_> =
        mapped.filter_map(enclosing_packages).map(Path::to_owned).collect();

    let own_prefix =
        std::env::current_exe().ok().and_then(|it| Some(it.ancestors().nth(2)?.into()));
    for prefix in env::trusted("VIRTUAL_ENV").map(PathBuf::from).into_iter().chain(own_prefix) {
        let pythons = std::fs::read_dir(prefix.join("lib")).into_iter().flatten().flatten();
        let pythons =
            pythons.filter(|it| it.file_name().as_encoded_bytes().starts_with(b"python3"));
        folders.extend(pythons.map(|it| it.path().join("site-packages")).filter(|it| it.is_dir()));
    }
    folders
}

fn enclosing_packages(file: &Path) -> Option<&Path> {
    file.ancestors().find(|it| it.ends_with("site-packages") || it.ends_with("dist-packages"))
}
