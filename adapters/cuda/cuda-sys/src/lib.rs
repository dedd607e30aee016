//! The parts of the CUDA driver API and NVRTC that Urus uses, under their C names.
//!
//! Nothing is linked: [`Cuda`] and [`nvrtc::Nvrtc`] are looked up in a library at run time.
//! `tests/headers.rs` holds every declaration against CUDA 13's headers.

#![allow(missing_docs, non_camel_case_types, non_snake_case, reason = "NVIDIA's own names")]

mod functions;
pub mod nvrtc;
pub mod toolkit;
mod types;

pub use functions::Cuda;
pub use types::*;
