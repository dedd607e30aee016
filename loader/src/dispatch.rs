//! Passes a call to the adapter that owns its first handle.

use std::ffi::{c_char, c_void};

use ur_core::Error;
use ur_sys::*;

use crate::handle::{Leading, tables_of};
use crate::last_result;

macro_rules! forward {
    // It has no handle: `init` asks every adapter.
    ($table:ident.$slot:ident urAdapterGet $parameters:tt) => {};
    ($table:ident.$slot:ident $name:ident($($arg:ident: $ty:ty),*)) => {
        #[inline(always)]
        pub unsafe fn $name($($arg: $ty),*) -> ur_result_t {
            // SAFETY: the caller gives live handles, and the adapter gets the arguments unchanged.
            unsafe {
                let tables = match tables_of!($($arg)*) {
                    Ok(tables) => tables,
                    Err(error) => return last_result::fail(stringify!($name), error),
                };
                let Some(function) = tables.$table.$slot else {
                    return unimplemented(stringify!($name));
                };
                match function($($arg),*) {
                    UR_RESULT_SUCCESS => UR_RESULT_SUCCESS,
                    failure => last_result::adapter_failed(tables, stringify!($name), failure),
                }
            }
        }
    };
}

macro_rules! tables_of {
    ($only:ident) => {
        tables_of($only, stringify!($only))
    };
    ($first:ident $second:ident $($rest:ident)*) => {
        ($first, $second).tables(stringify!($first), stringify!($second))
    };
}

macro_rules! forward_all {
    (
        loader $own:tt
        $(table $table:ident: $table_ty:ident from $getter:ident {
            $(#[id = $id:ident] $slot:ident: fn $name:ident($($arg:ident: $ty:ty),* $(,)?);)*
        })*
    ) => {
        $($(forward!($table.$slot $name($($arg: $ty),*));)*)*
    };
}

ur_sys::entry_points!(forward_all);

#[cold]
#[inline(never)]
fn unimplemented(call: &'static str) -> ur_result_t {
    last_result::fail(call, Error::unsupported("the adapter leaves this function out"))
}
