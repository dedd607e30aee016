//! Where the CUDA toolkit's libraries may be. They are large, so they are looked for unloaded.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use c_api::{Library, LoadError, env};

/// The oldest major version that we work with.
pub const OLDEST: u32 = 12;
/// The newest that we know of.
pub const NEWEST: u32 = 13;

/// The file of a library with one of these `names`, the most wanted first. CUDA 12's wheels have it
/// in a folder named for its `component`.
pub fn locate(names: &[String], component: &str) -> Result<PathBuf, LoadError> {
    let library_path = env::trusted("LD_LIBRARY_PATH").unwrap_or_default();
    let on_library_path = std::env::split_paths(&library_path).filter(|it| it.is_absolute());
    let toolkits = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(env::trusted);
    let toolkits = toolkits.map(PathBuf::from).chain(["/usr/local/cuda".into()]);
    let in_toolkits = toolkits.flat_map(|root| ["lib64", "lib"].map(|folder| root.join(folder)));
    // The wheels are looked for last, and only if it comes to that.
    let in_wheels = std::iter::once_with(site_packages).flatten().flat_map(|packages| {
        ["cu13", component].map(|folder| packages.join("nvidia").join(folder).join("lib"))
    });

    let mut tried = Vec::new();
    for folder in on_library_path.chain(in_toolkits).chain(in_wheels) {
        for file in names.iter().map(|name| folder.join(name)) {
            if file.is_file() {
                return Ok(file);
            }
            tried.push(file);
        }
    }
    // Only the dynamic linker knows the system's folders.
    match Library::open(names) {
        Ok(library) => Ok(library.path().to_owned()),
        Err(LoadError::NotInstalled { tried: names }) => {
            Err(LoadError::NotInstalled { tried: [tried, names].concat() })
        }
        Err(error) => Err(error),
    }
}

/// The package folders of the Python environment that this process runs in, or is installed in.
fn site_packages() -> BTreeSet<PathBuf> {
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
