//! Turns the list of entry points into C wrappers, and those into the dispatch tables.

use std::ffi::{c_char, c_void};

use ur_sys::signature::Signature;
use ur_sys::*;

use super::Api;
use super::convert::{FromC, Ignored};
use super::transfers::Boxes;
use crate::diagnostics::guard;
use crate::objects::DISPATCH_TABLE;
use crate::runtime::fork;
use crate::{Error, Result, UrAdapter};

/// Makes `A` the adapter of this library.
pub fn start<A: UrAdapter>() -> &'static ur_dditable_t {
    crate::diagnostics::start(A::IDENTITY.name);
    DISPATCH_TABLE.get_or_init(tables::<A>)
}

/// A forked child's answer to `call`, or `None` if the call touches nothing of the parent's.
#[cold]
fn answer_in_child(call: &Signature) -> Option<Result> {
    // With these, a SYCL runtime in the child can still list the devices, and pick another adapter's.
    const QUERIES: [ur_function_t; 12] = [
        UR_FUNCTION_ADAPTER_GET,
        UR_FUNCTION_ADAPTER_GET_INFO,
        UR_FUNCTION_ADAPTER_GET_LAST_ERROR,
        UR_FUNCTION_ADAPTER_RETAIN,
        UR_FUNCTION_PLATFORM_GET,
        UR_FUNCTION_PLATFORM_GET_INFO,
        UR_FUNCTION_PLATFORM_GET_API_VERSION,
        UR_FUNCTION_PLATFORM_GET_BACKEND_OPTION,
        UR_FUNCTION_DEVICE_SELECT_BINARY,
        UR_FUNCTION_DEVICE_GET,
        UR_FUNCTION_DEVICE_GET_INFO,
        UR_FUNCTION_DEVICE_RETAIN,
    ];
    if QUERIES.contains(&call.id) {
        return None;
    }
    // What the child inherited is the parent's to free, and its exit handlers will ask.
    if call.gives_back() {
        return Some(Ok(()));
    }
    Some(fork::check())
}

/// Calls `Api::$name`. Each argument comes with its role, and those that only make sense together,
/// such as a count and its list, go to one parameter.
macro_rules! api_call {
    ($name:ident [$($done:tt)*] $size:ident [] $answer:ident [answer $($_a:tt)*] $needed:ident $_b:tt) => {
        api_call!($name [$($done)* ($answer ($size, $answer, $needed))])
    };
    ($name:ident [$($done:tt)*] $capacity:ident [count] $room:ident [room $($_a:tt)*] $count:ident $_b:tt) => {
        api_call!($name [$($done)* ($room ($capacity, $room, $count))])
    };
    (
        $name:ident [$($done:tt)*] $count:ident [count] $waits:ident [waits $_a:tt]
        $event:ident [event $($_b:tt)*] $($rest:tt)*
    ) => {
        api_call!($name [$($done)* ($waits ($count, $waits, $event))] $($rest)*)
    };
    (
        $name:ident [$($done:tt)*] $point_count:ident [count] $points:ident [sync_points $_a:tt]
        $count:ident [count] $waits:ident [waits $_b:tt]
        $point:ident $_c:tt $event:ident [event $($_d:tt)*] $command:ident $_e:tt
    ) => {
        api_call!($name [$($done)* ($points (($point_count, $points), ($count, $waits), $point, $event, $command))])
    };
    (
        $name:ident [$($done:tt)*] $count:ident [count] $offset:ident [dimensions $($_a:tt)*]
        $global:ident [dimensions $($_b:tt)*] $local:ident [dimensions $($_c:tt)*] $($rest:tt)*
    ) => {
        api_call!($name [$($done)* ($global ($count, $offset, $global, $local))] $($rest)*)
    };
    (
        $name:ident [$($done:tt)*] $count:ident [count] $offset:ident [dimensions $($_a:tt)*]
        $global:ident [dimensions $($_b:tt)*] $($rest:tt)*
    ) => {
        api_call!($name [$($done)* ($global ($count, $offset, $global, std::ptr::null()))] $($rest)*)
    };
    (
        $name:ident [$($done:tt)*] $a:ident [origin] $b:ident [origin] $region:ident $_a:tt
        $a_row:ident [] $a_slice:ident [] $b_row:ident [] $b_slice:ident [] $($rest:tt)*
    ) => {
        api_call!($name [$($done)* ($region Boxes {
            origins: [$a, $b],
            region: $region,
            pitches: [($a_row, $a_slice), ($b_row, $b_slice)],
        })] $($rest)*)
    };
    ($name:ident $done:tt $count:ident [count] $list:ident [range $($_a:tt)*] $($rest:tt)*) => {
        api_call!(@list $name $done $count $list $($rest)*)
    };
    ($name:ident $done:tt $count:ident [count] $list:ident [waits $_a:tt] $($rest:tt)*) => {
        api_call!(@list $name $done $count $list $($rest)*)
    };
    ($name:ident $done:tt $count:ident [count] $list:ident [sync_points $_a:tt] $($rest:tt)*) => {
        api_call!(@list $name $done $count $list $($rest)*)
    };
    ($name:ident $done:tt $list:ident [range $_a:tt] $count:ident [count] $($rest:tt)*) => {
        api_call!(@list $name $done $count $list $($rest)*)
    };
    (@list $name:ident [$($done:tt)*] $count:ident $list:ident $($rest:tt)*) => {
        api_call!($name [$($done)* ($list ($count as usize, $list))] $($rest)*)
    };
    ($name:ident [$($done:tt)*] $single:ident $_role:tt $($rest:tt)*) => {
        api_call!($name [$($done)* ($single $single)] $($rest)*)
    };
    ($name:ident [$(($label:ident $value:expr))*]) => {{
        /// Rust takes a trait's function only if the type has none of that name itself.
        #[allow(dead_code, unused_variables)]
        trait Unsupported {
            fn $name($($label: Ignored),*) -> Result {
                Err(Error::unsupported(stringify!($name)))
            }
        }
        impl<A> Unsupported for Api<A> {}
        // SAFETY: the caller keeps the spec's rules, which is all that the conversions need.
        Api::<A>::$name($(unsafe { FromC::from_c($value, stringify!($label)) }?),*)
    }};
}

macro_rules! tables {
    (
        loader $loader:tt
        $(table $table:ident: $table_ty:ident from $getter:ident {
            $(#[id = $id:ident] $slot:ident: fn $name:ident(
                $($arg:ident: $ty:ty $([$($role:tt)*])?),* $(,)?
            );)*
        })*
    ) => {
        $($(unsafe extern "C" fn $name<A: UrAdapter>($($arg: $ty),*) -> ur_result_t {
            guard(stringify!($name), || {
                if fork::is_orphan() && let Some(answer) = answer_in_child(signatures::$name) {
                    return answer;
                }
                api_call!($name [] $($arg [$($($role)*)?])*)
            })
        })*)*

        fn tables<A: UrAdapter>() -> ur_dditable_t {
            ur_dditable_t { $($table: $table_ty { $($slot: Some($name::<A>)),* }),* }
        }
    };
}

entry_points_with_roles!(tables);
