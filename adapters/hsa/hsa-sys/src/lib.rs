//! The parts of AMD's HSA runtime that Urus uses, under their C names.
//!
//! Nothing is linked: [`Hsa`] is looked up in a library at run time. `tests/headers.rs` holds
//! every declaration against the headers of ROCm 6 and 7.

#![allow(missing_docs, non_camel_case_types, non_snake_case, reason = "AMD's own names")]

mod functions;
mod types;

pub use functions::Hsa;
pub use types::*;
