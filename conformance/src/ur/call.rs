//! Calls as values: a struct for each entry point, whose fields are its parameters.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use ur_sys::signature::Signature;
use ur_sys::{Functions, UR_RESULT_ERROR_DEVICE_LOST, UR_RESULT_SUCCESS, ur_result_t};

use super::{last_result, take_last_result};

/// The loader's entry points, once a [`Client`](super::Client) has loaded it.
pub(super) static FUNCTIONS: OnceLock<Functions> = OnceLock::new();
static HAS_FAILED: AtomicBool = AtomicBool::new(false);
static IS_LOST: AtomicBool = AtomicBool::new(false);

/// A call that has all of its arguments, and has not been made yet.
pub trait Call: Copy {
    const NAME: &str;

    /// Makes the call.
    fn result(self) -> ur_result_t;

    /// Makes the call, which must succeed.
    #[track_caller]
    fn succeed(self) {
        let result = self.result();
        assert!(result == UR_RESULT_SUCCESS, "{} gave {result:?}", Self::NAME);
    }

    /// The same for a call that gives something back to the adapter.
    fn release(self) {
        if IS_LOST.load(Ordering::Relaxed) {
            let result = self.result();
            assert!(
                matches!(result, UR_RESULT_SUCCESS | UR_RESULT_ERROR_DEVICE_LOST),
                "{result:?}"
            );
        } else {
            self.succeed();
        }
    }
}

/// For a case that is about to kill its device.
pub fn allow_releases_to_find_the_device_lost() {
    IS_LOST.store(true, Ordering::Relaxed);
}

fn make(signature: &Signature, call: &dyn Fn(&Functions) -> ur_result_t) -> ur_result_t {
    // An adapter may remember a failure, such as that of loading its compiler.
    let mut retries = 0..100;
    loop {
        let result = call(FUNCTIONS.get().expect("no loader is loaded"));
        if result == UR_RESULT_SUCCESS {
            return result;
        }
        note_that_a_call_failed();
        // A failed link leaves a program for its log, which a second try would leak.
        if signature.makes_on_failure() || retries.next().is_none() || !take_injected_failure() {
            return result;
        }
        // A release gives its object up even when it fails, so it cannot be repeated.
        if signature.gives_back() {
            return UR_RESULT_SUCCESS;
        }
    }
}

/// Whether a test driver has caused the last failure on purpose, as `URUS_CONFORM_RETRY` tells by
/// naming text from its message. The case then goes on, and shows whether the adapter recovers.
fn take_injected_failure() -> bool {
    let mark = c_api::env::text("URUS_CONFORM_RETRY");
    mark.is_some_and(|mark| last_result().is_some_and(|(_, message)| message.contains(&mark)))
        && take_last_result().is_some()
}

pub fn note_that_a_call_failed() {
    HAS_FAILED.store(true, Ordering::Relaxed);
}

/// Whether any call has failed since this was last asked.
pub fn take_whether_a_call_failed() -> bool {
    HAS_FAILED.swap(false, Ordering::Relaxed)
}

/// `(a, (b, (c, ())))`: a list of types or values that traits can walk.
macro_rules! nested {
    () => { () };
    ($first:tt $($rest:tt)*) => { ($first, nested!($($rest)*)) };
}

macro_rules! calls {
    (
        loader { $(#[id = $lid:ident] fn $lname:ident($($larg:ident: $lty:ty),* $(,)?);)* }
        $(table $table:ident: $table_ty:ident from $getter:ident {
            $(#[id = $id:ident] $slot:ident: fn $name:ident($($arg:ident: $ty:ty),* $(,)?);)*
        })*
    ) => {
        $(calls!($lname $($larg $lty)*);)*
        $($(calls!($name $($arg $ty)*);)*)*
    };
    ($name:ident $($parameter:ident $ty:tt)*) => {
        #[derive(Clone, Copy)]
        pub struct $name {
            $(pub $parameter: $ty),*
        }

        impl $name {
            pub fn new(arguments: impl Args<nested!($($ty)*)>) -> Self {
                let nested!($($parameter)*) = arguments.convert();
                Self { $($parameter),* }
            }
        }

        impl Call for $name {
            const NAME: &str = stringify!($name);

            fn result(self) -> ur_result_t {
                // SAFETY: the function has this type. See the `ur` module for its arguments.
                make(signatures::$name, &|all| unsafe { (all.$name)($(self.$parameter),*) })
            }
        }
    };
}

#[allow(dead_code, non_camel_case_types, non_snake_case, reason = "the whole ABI, by its names")]
pub mod calls {
    use std::ffi::{c_char, c_void};

    use ur_sys::*;

    use super::*;
    use crate::ur::Args;

    entry_points!(calls);
}

/// A [`Call`]. Arguments convert as [`Arg`](super::Arg) says, and those left off the end are zero.
macro_rules! call {
    ($name:ident($($argument:expr),* $(,)?)) => {
        $crate::ur::calls::$name::new(nested!($($argument)*))
    };
}

/// Makes a call, which must succeed.
macro_rules! ok {
    ($($call:tt)*) => { $crate::ur::Call::succeed(call!($($call)*)) };
}

/// Makes a call, and gives its result.
macro_rules! result {
    ($($call:tt)*) => { $crate::ur::Call::result(call!($($call)*)) };
}

/// Makes a call with one more argument, through which it must succeed in giving a value.
macro_rules! get {
    ($name:ident($($argument:expr),* $(,)?)) => {{
        let mut value = Default::default();
        ok!($name($($argument,)* $crate::ur::Out(&mut value)));
        value
    }};
}

/// The same for a value that is a new object, which is released when dropped.
macro_rules! create {
    ($($call:tt)*) => { $crate::ur::Owned::new(get!($($call)*)) };
}

/// Gives the list from a call whose next arguments are a capacity, a list and a count.
macro_rules! list {
    ($name:ident($($argument:expr),* $(,)?)) => {{
        let count: u32 = get!($name($($argument,)* 0, $crate::ur::Null));
        let mut list = vec![Default::default(); count as usize];
        if count > 0 {
            ok!($name($($argument,)* count, $crate::ur::Out(&mut list[0])));
        }
        list
    }};
}

/// Enqueues a command, after the events in a second argument, and gives its event.
macro_rules! enqueue {
    ($name:ident $arguments:tt $(,)?) => { enqueue!($name $arguments, []) };
    ($name:ident $arguments:tt, $after:expr $(,)?) => {
        $crate::ur::Enqueue::after(call!($name $arguments), &$after)
    };
}
