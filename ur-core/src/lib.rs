//! The part of an adapter that does not depend on the vendor.
//!
//! An adapter implements [`UrAdapter`]. This crate does the rest: it holds the UR objects, checks
//! arguments, and reports failures ([`diagnostics`]). It exports no symbol itself.

mod backend;
pub mod diagnostics;

pub use backend::*;
pub use diagnostics::{
    Bytes, Detail, Error, Findings, NativeError, Purpose, Result, VendorCode, VendorLibrary,
};
pub use ur_sys as sys;
