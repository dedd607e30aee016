//! The parts of Level Zero that Urus uses, under their C names.
//!
//! Nothing is linked: [`Ze`] is looked up in Intel's loader at run time. `tests/headers.rs` holds
//! the declarations against Level Zero's headers.

#![allow(missing_docs, non_camel_case_types, non_snake_case, reason = "Level Zero's own names")]

mod functions;
pub mod recent;
mod structs;
mod tagged;
mod types;

use std::ffi::CStr;

pub use functions::Ze;
pub use structs::*;
pub use tagged::Tagged;
pub use types::*;

/// All that this crate declares but for [`recent`], for the header check.
pub const DECLARATIONS: &[&[c_api::Declaration]] =
    &[types::DECLARATIONS, structs::DECLARATIONS, Ze::DECLARATIONS];

pub const ZE_BINDLESS_IMAGE_EXP_NAME: &CStr = c"ZE_experimental_bindless_image";
pub const ZE_DEVICE_IP_VERSION_EXT_NAME: &CStr = c"ZE_extension_device_ip_version";
pub const ZE_EU_COUNT_EXT_NAME: &CStr = c"ZE_extension_eu_count";
pub const ZE_GLOBAL_OFFSET_EXP_NAME: &CStr = c"ZE_experimental_global_offset";
pub const ZE_IMMEDIATE_COMMAND_LIST_APPEND_EXP_NAME: &CStr =
    c"ZE_experimental_immediate_command_list_append";
pub const ZE_MODULE_PROGRAM_EXP_NAME: &CStr = c"ZE_experimental_module_program";
pub const ZE_PCI_PROPERTIES_EXT_NAME: &CStr = c"ZE_extension_pci_properties";
pub const ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME: &CStr =
    c"ZE_experimental_relaxed_allocation_limits";
