//! What kernels tell the host: `printf` output and failed assertions.
//!
//! A report buffer is zeroed, 8-byte-aligned memory of [`BYTES`] that both the device and the
//! host can reach. Any number of launches may share one. [`drain`] it while none of them runs.

use thiserror::Error;

/// The size of a report buffer.
pub const BYTES: usize = 1 << 20;

/// What a report buffer held.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// The formatted output of `printf`, for standard output.
    pub text: Vec<u8>,
    /// Whether some output did not fit.
    pub overflowed: bool,
    /// The first assertion that failed. Its work-item stopped there; the others ran on.
    pub assertion: Option<Assertion>,
}

/// A failed device-side `assert`.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error("{file}:{line}: {function}: assertion `{expression}` failed in work-item {work_item:?}")]
pub struct Assertion {
    /// The source file.
    pub file: String,
    /// The line in it.
    pub line: u32,
    /// The enclosing function.
    pub function: String,
    /// The condition that was false.
    pub expression: String,
    /// The global id.
    pub work_item: [u64; 3],
}

/// Decodes a report buffer and readies it for reuse. An empty one costs a single read.
pub fn drain(buffer: &mut [u8]) -> Report {
    // No kernel that reports can be built yet, so anything here did not fit a known record.
    Report { overflowed: buffer[..8] != [0; 8], ..Report::default() }
}
