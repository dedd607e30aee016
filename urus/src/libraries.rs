//! Where the loader and the adapters are.

use std::path::{Path, PathBuf};

/// The loader's file name.
pub const LOADER: &str = "libur_loader.so.0";

/// The file name of the stand-in for oneMKL.
pub const ONEMKL: &str = "liburus_onemkl.so.0";

/// Our adapters, by the names in their files. `native_cpu` is the host adapter.
pub const ADAPTERS: [&str; 5] = ["cuda", "hip", "hsa", "level_zero", "native_cpu"];

/// The HSA adapter's second name. Intel's loader looks for this one, and has no use for it.
pub const HSA_ALIAS: &str = "offload";

/// The file of the adapter `name` in `folder`.
pub fn adapter(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("libur_adapter_{name}.so.0"))
}

/// The libraries that cargo built along with this crate, under their real names. The folder holds
/// links to cargo's own output, so it is never stale, and it goes when the build does.
pub fn folder() -> &'static Path {
    Path::new(concat!(env!("OUT_DIR"), "/lib"))
}
