//! The part of an adapter that does not depend on the vendor.
//!
//! An adapter implements [`UrAdapter`] and calls [`export_adapter!`]. This crate does the rest, and
//! exports no symbol itself. A call passes through its modules in this order, and none of them
//! uses an earlier one:
//!
//! - `api`: the C edge, where raw pointers become references
//! - `objects`: the UR objects, and the spec's rules for them
//! - `runtime`: streams, fences and memory of an open device
//! - `backend`: the trait
//!
//! A failure at any level comes back as an [`Error`], which [`diagnostics`] reports.

mod api;
mod backend;
pub mod diagnostics;
mod objects;
mod runtime;

#[doc(hidden)]
pub use api::export;
pub use backend::*;
pub use diagnostics::{
    Bytes, Detail, Error, Findings, NativeError, Purpose, Result, VendorCode, VendorLibrary,
};
pub use ur_sys as sys;
pub use urus_compiler::images;
pub use urus_maths as maths;
