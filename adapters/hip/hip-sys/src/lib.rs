//! The parts of HIP that Urus uses, under their C names. They are the same in ROCm 6 and 7.
//!
//! Nothing is linked: [`Hip`] is looked up in a library at run time. `tests/headers.rs` holds
//! every declaration against the headers of both.

#![allow(missing_docs, non_camel_case_types, non_snake_case, reason = "AMD's own names")]
#![allow(non_upper_case_globals, reason = "AMD's own names")]

mod functions;
mod types;

pub use functions::{AnyHip, Hip};
pub use types::*;
