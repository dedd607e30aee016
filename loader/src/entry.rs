//! Each entry point, through the layers if any is on, and then by its route.

use std::ffi::{c_char, c_void};

use ur_loader_sys::older::*;
use ur_sys::*;

use crate::layers::{self, Call, Parameter};

/// The function that serves each entry point.
mod route {
    pub use crate::arguments::{
        urKernelSetArgLocal, urKernelSetArgMemObj, urKernelSetArgPointer, urKernelSetArgSampler,
        urKernelSetArgValue,
    };
    pub use crate::config::entry_points::*;
    pub use crate::dispatch::*;
    pub use crate::selector::urDeviceGetSelected;
    pub use crate::session::{urAdapterGet, urLoaderInit, urLoaderTearDown};
}

macro_rules! entry {
    ($id:expr, $name:ident($($arg:ident: $ty:ty),*)) => {
        #[inline(always)]
        pub unsafe extern "C" fn $name($($arg: $ty),*) -> ur_result_t {
            #[cold]
            #[inline(never)]
            unsafe extern "C" fn through_layers($($arg: $ty),*) -> ur_result_t {
                let parameters = &[$(Parameter::new(stringify!($arg), stringify!($ty), $arg)),*];
                // SAFETY: these are the arguments of the call, passed on as they came.
                unsafe {
                    let call = Call::new($id, stringify!($name), parameters);
                    layers::around(&call, &|| route::$name($($arg),*))
                }
            }
            // SAFETY: both have the entry point's contract.
            unsafe {
                if layers::are_on() { through_layers($($arg),*) } else { route::$name($($arg),*) }
            }
        }
    };
}

macro_rules! entries {
    (
        loader { $(#[id = $lid:ident] fn $lname:ident($($larg:ident: $lty:ty),* $(,)?);)* }
        $(table $table:ident: $table_ty:ident from $getter:ident {
            $(#[id = $id:ident] $slot:ident: fn $name:ident($($arg:ident: $ty:ty),* $(,)?);)*
        })*
    ) => {
        $(entry!($lid, $lname($($larg: $lty),*));)*
        $($(entry!($id, $name($($arg: $ty),*));)*)*
    };
    ($(#[id = $id:ident] fn $name:ident $parameters:tt;)*) => {
        $(entry!(ur_function_t($id), $name $parameters);)*
    };
}

ur_sys::entry_points!(entries);
ur_loader_sys::argument_setters!(entries);
