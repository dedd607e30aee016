//! The C ABI of Unified Runtime 0.12, as oneAPI 2026.2 ships it, under its C names.
//!
//! `tests/headers.rs` holds all of it against Intel's headers. Our own additions are in [`urus`].

#![allow(missing_docs, non_camel_case_types, non_snake_case, reason = "the spec's own names")]

mod entry_points;
mod enums;
mod flags;
mod function_ids;
mod queries;
mod results;
pub mod role;
pub mod signature;
mod structs;
mod tables;
mod types;
pub mod urus;

use std::ffi::CStr;

pub use self::signature::signatures;
pub use self::{
    enums::*, flags::*, function_ids::*, queries::*, results::*, structs::*, tables::*, types::*,
};

/// Everything that this crate declares, for the header check.
pub const DECLARATIONS: &[&[c_api::Declaration]] = &[
    enums::DECLARATIONS,
    flags::DECLARATIONS,
    function_ids::DECLARATIONS,
    queries::DECLARATIONS,
    results::DECLARATIONS,
    structs::DECLARATIONS,
    tables::DECLARATIONS,
    types::DECLARATIONS,
    Functions::DECLARATIONS,
    TableGetters::DECLARATIONS,
];

pub const UR_DEVICE_BINARY_TARGET_UNKNOWN: &CStr = c"<unknown>";
pub const UR_DEVICE_BINARY_TARGET_SPIRV64: &CStr = c"spir64";
pub const UR_DEVICE_BINARY_TARGET_SPIRV64_GEN: &CStr = c"spir64_gen";
pub const UR_DEVICE_BINARY_TARGET_NVPTX64: &CStr = c"nvptx64";
pub const UR_DEVICE_BINARY_TARGET_AMDGCN: &CStr = c"amdgcn";
