//! Failures.

use c_api::LoadError;
use ur_sys::ur_result_t;

/// The result of anything that can fail.
pub type Result<T = ()> = std::result::Result<T, Error>;

/// Why something failed. `Debug` shows the same text as `Display`, so that `main` can return one.
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The loader cannot be opened.
    #[error("cannot open the Urus loader: {0}")]
    Loader(#[from] LoadError),
    /// No adapter has a device, or `ONEAPI_DEVICE_SELECTOR` hides them all.
    #[error("there is no device; `urus doctor` says why")]
    NoDevice,
    /// A UR call failed.
    #[error("{diagnostic}")]
    Call {
        /// What it returned.
        result: ur_result_t,
        /// All that the runtime knows: the cause, the driver's code, a build log, what to try.
        diagnostic: String,
    },
    /// OpenCL C was given, and nothing that is installed can compile it.
    #[error(
        "OpenCL C needs clang 15 or newer on PATH, and the llvm-spirv of the same release, as from \
         `apt install clang-15 llvm-spirv-15`"
    )]
    NoClang,
    /// OpenCL C did not compile. The text has clang's messages.
    #[error("{0}")]
    Source(String),
    /// This library refused a mistake before it reached the runtime.
    #[error("{0}")]
    Misuse(String),
}

impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}
