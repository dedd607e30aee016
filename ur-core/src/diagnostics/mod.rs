//! The one error path.
//!
//! A failure becomes an [`Error`] where it is found, which maps it and notes the source location.
//! Callers add what they know as it passes. The entry point then reports it, once: it is logged,
//! kept as the thread's last result, and aborts the process if a variable asks for that.

mod error;
mod findings;
mod last_result;
mod log;
mod log_settings;
mod report;
pub(crate) mod sycl;
mod vendor;

pub use error::{Bytes, Detail, Error, Result};
pub use findings::{Finding, Findings};
pub use last_result::LastResult;
pub use log::{Callback, Log};
pub use report::{guard, start};
pub use vendor::{NativeError, Purpose, VendorCode, VendorLibrary};
