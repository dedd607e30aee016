//! How a driver calls its vendor's library.
//!
//! Both macros need two names in scope: `status!(function(arguments))`, which makes the call, and
//! `check(status, name, purpose)`, which turns its status into a [`Result`](ur_core::Result).

/// Calls the vendor's library: `driver_call!(function(arguments)[, purpose])`.
#[macro_export]
macro_rules! driver_call {
    ($function:ident $arguments:tt) => {
        $crate::driver_call!($function $arguments, ::ur_core::Purpose::General)
    };
    ($function:ident $arguments:tt, $purpose:expr) => {
        check(status!($function $arguments), stringify!($function), $purpose)
    };
}

/// Calls a function whose first parameter, written `_`, is its output, and gives that.
#[macro_export]
macro_rules! ask {
    ($function:ident(_ $(, $argument:expr)*) $(, $purpose:expr)?) => {{
        let mut output = Default::default();
        $crate::driver_call!($function(&mut output $(, $argument)*) $(, $purpose)?).map(|()| output)
    }};
}

/// The name that adapters written against 0.1 know.
#[doc(hidden)]
#[macro_export]
macro_rules! call {
    ($($call:tt)*) => { $crate::driver_call!($($call)*) };
}
