//! Each entry point, through the layers if any is on, and then by its route.

use std::ffi::{c_char, c_void};

use ur_sys::*;

use crate::layers::{self, Call};

/// The function that serves each entry point.
mod route {
    pub use crate::arguments::{
        urKernelSetArgLocal, urKernelSetArgMemObj, urKernelSetArgPointer, urKernelSetArgSampler,
        urKernelSetArgValue,
    };
    pub use crate::config::entry_points::*;
    pub use crate::dispatch::*;
    pub use crate::init::{urAdapterGet, urLoaderInit, urLoaderTearDown};
    pub use crate::selector::urDeviceGetSelected;
}

mod signatures {
    pub use ur_loader_sys::older::signatures::*;
    pub use ur_sys::signatures::*;
}

macro_rules! entry {
    ($name:ident($($arg:ident: $ty:ty $([$($role:tt)*])?),*)) => {
        #[inline(always)]
        pub unsafe fn $name($($arg: $ty),*) -> ur_result_t {
            #[cold]
            #[inline(never)]
            unsafe fn through_layers($($arg: $ty),*) -> ur_result_t {
                let values = &[$($arg.into()),*];
                // SAFETY: these are the arguments of the call, passed on as they came.
                unsafe {
                    let call = Call::new(signatures::$name, values);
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
        loader { $(#[id = $lid:ident] fn $lname:ident $lparameters:tt;)* }
        $(table $table:ident: $table_ty:ident from $getter:ident {
            $(#[id = $id:ident] $slot:ident: fn $name:ident $parameters:tt;)*
        })*
    ) => {
        $(entry!($lname $lparameters);)*
        $($(entry!($name $parameters);)*)*
    };
    ($(#[id = $id:ident] fn $name:ident $parameters:tt;)*) => {
        $(entry!($name $parameters);)*
    };
}

ur_sys::entry_points!(entries);
ur_loader_sys::argument_setters!(entries);
