//! The dispatch tables, and the function tables for callers, all made from the list of entry points.

use std::ffi::{c_char, c_void};

use crate::*;

macro_rules! tables {
    (
        loader { $(#[id = $lid:ident] fn $lname:ident($($larg:ident: $lty:ty),* $(,)?);)* }
        $(table $table:ident: $table_ty:ident from $getter:ident {
            $(#[id = $id:ident] $slot:ident: fn $name:ident($($arg:ident: $ty:ty),* $(,)?);)*
        })*
    ) => {
        c_api::declare! {
            structs {
                $($table_ty { $($slot: Option<unsafe extern "C" fn($($ty),*) -> ur_result_t>),* })*
                ur_dditable_t { $($table: $table_ty),* }
            }
        }

        c_api::functions! {
            /// Every entry point, as a loader exports it.
            pub struct Functions {
                $(fn $lname($($larg: $lty),*) -> ur_result_t;)*
                $($(fn $name($($arg: $ty),*) -> ur_result_t;)*)*
            }
        }

        c_api::functions! {
            /// The functions through which an adapter fills in its dispatch tables.
            pub struct TableGetters {} optional {
                $(fn $getter(version: ur_api_version_t, table: *mut $table_ty) -> ur_result_t;)*
            }
        }
    };
}

crate::entry_points!(tables);
