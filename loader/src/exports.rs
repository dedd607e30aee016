//! The library's symbols, made from the one list of entry points.

use std::ffi::{c_char, c_void};

use ur_loader_sys::urus_adapter_callback_t;
use ur_sys::*;

use crate::layers::{self, Call, Parameter};
use crate::{last_result, route, session};

/// Exports a function under upstream's symbol version. The directive has to stay in the
/// function's own module, so that both end up in one object file.
macro_rules! export {
    ($(fn $name:ident($($arg:ident: $ty:ty),* $(,)?) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($arg: $ty),*) -> ur_result_t {
            // SAFETY: the caller keeps the entry point's contract, which is also the body's.
            unsafe { $body }
        }
        std::arch::global_asm!(concat!(
            ".symver ", stringify!($name), ", ", stringify!($name), "@@@LIBUR_LOADER_0.12"
        ));
    )*};
}

macro_rules! entry_point {
    ($id:ident $name:ident($($arg:ident: $ty:ty),*)) => {
        export! {
            fn $name($($arg: $ty),*) {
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
                if layers::are_on() { through_layers($($arg),*) } else { route::$name($($arg),*) }
            }
        }
    };
}

macro_rules! entry_points {
    (
        loader { $(#[id = $lid:ident] fn $lname:ident($($larg:ident: $lty:ty),* $(,)?);)* }
        $(table $table:ident: $table_ty:ident from $getter:ident {
            $(#[id = $id:ident] $slot:ident: fn $name:ident($($arg:ident: $ty:ty),* $(,)?);)*
        })*
    ) => {
        $(entry_point!($lid $lname($($larg: $lty),*));)*
        $($(entry_point!($id $name($($arg: $ty),*));)*)*
    };
}

ur_sys::entry_points!(entry_points);

export! {
    fn urGetLastResult(platform: ur_platform_handle_t, message: *mut *const c_char) {
        last_result::get(platform, message)
    }
    fn urTakeLastResult(platform: ur_platform_handle_t, message: *mut *const c_char) {
        last_result::take(platform, message)
    }
    fn urusListAdapters(each: Option<urus_adapter_callback_t>, data: *mut c_void) {
        session::list_adapters(each, data)
    }
}
