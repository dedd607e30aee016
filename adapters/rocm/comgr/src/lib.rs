//! Finds comgr, AMD's compiler library, and compiles, links and reads code objects with it. It
//! needs no GPU and no driver.
//!
//! ```no_run
//! let comgr = urus_comgr::Comgr::find(None)?;
//! let source = "__attribute__((global)) void nothing() {}";
//! let image = comgr.for_architecture("gfx942").compile_with(source, &["-nogpuinc"])?.image;
//! assert_eq!(comgr.kernels(&image)?.len(), 1);
//! # Ok::<(), urus_comgr::Error>(())
//! ```

mod compile;
mod metadata;
mod object;
pub mod rocm;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use c_api::{Library, LoadError};
use comgr_sys::{Numbering, amd_comgr_status_t};
pub use compile::{Compiler, target_for};
pub use metadata::{KernelMetadata, ParameterMetadata};

/// What comes before the architecture in the name of an instruction set.
const ISA_PREFIX: &str = "amdgcn-amd-amdhsa--";

/// Why comgr did not do what was asked.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The library is missing, or does not load.
    #[error("comgr: {0}")]
    Load(#[from] LoadError),
    /// One of its functions failed.
    #[error("{function} gave {status:?}\n{log}")]
    Call {
        /// The function.
        function: &'static str,
        /// What it returned.
        status: amd_comgr_status_t,
        /// The compiler's output.
        log: String,
    },
}

/// A loaded comgr.
pub struct Comgr {
    api: comgr_sys::Comgr,
    numbering: Numbering,
    version: (usize, usize),
    path: PathBuf,
    /// Its file's size and date. Releases of ROCm share a version of comgr, and its path.
    stamp: Option<(u64, SystemTime)>,
}

impl Comgr {
    /// Loads the comgr that came with this version of HIP, or else any that we know.
    pub fn find(hip: Option<(u32, u32)>) -> Result<Self, LoadError> {
        let mut names = ["libamd_comgr.so.3", "libamd_comgr.so.2"];
        if hip.is_some_and(|version| version < (6, 4)) {
            names.reverse();
        }
        Self::open(rocm::files(&names))
    }

    /// Loads the first of these files that exists.
    pub fn open(files: impl IntoIterator<Item = PathBuf>) -> Result<Self, LoadError> {
        let library = Library::open(files)?;
        let (api, path) = (comgr_sys::Comgr::load(&library)?, library.path().to_owned());
        let (mut major, mut minor) = (0, 0);
        // SAFETY: both outputs are locals.
        unsafe { (api.amd_comgr_get_version)(&mut major, &mut minor) };
        let numbering = Numbering::of(major).ok_or_else(|| LoadError::Broken {
            path: path.clone(),
            reason: format!("it is version {major}.{minor}, and only 2 and 3 are known"),
        })?;
        let file = library.file_of("amd_comgr_get_version").and_then(|it| it.metadata().ok());
        let stamp = file.and_then(|file| Some((file.len(), file.modified().ok()?)));
        Ok(Self { api, numbering, version: (major, minor), path, stamp })
    }

    /// Its file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its major and minor version.
    pub fn version(&self) -> (usize, usize) {
        self.version
    }
}
