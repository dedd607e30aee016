//! Where the CUDA toolkit's libraries may be. They are large, so they are looked for unloaded.

use std::path::PathBuf;

use c_api::{Library, LoadError, env, site_packages};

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
