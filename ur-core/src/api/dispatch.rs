//! Turns the list of entry points into C wrappers, and those into the dispatch tables.

use std::ffi::{c_char, c_void};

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
fn answer_in_child(call: &str) -> Option<Result> {
    if call == "urAdapterGetLastError" {
        return None;
    }
    // What the child inherited is the parent's to free, and its exit handlers will ask.
    if call.ends_with("Release") || call.ends_with("ReleaseExp") || call == "urUSMFree" {
        return Some(Ok(()));
    }
    let description =
        "this process is a fork of one that had started the adapter, which does not survive fork";
    let error = Error::new(UR_RESULT_ERROR_INVALID_OPERATION, description);
    Some(Err(error.advise(
        "fork before the first UR call, or exec; in Python, use the \"spawn\" start method",
    )))
}

/// Calls `Api::$name`. C arguments that only make sense together, such as a count and its array,
/// go to one parameter. Each argument comes twice: once to match by name, once to use.
macro_rules! api_call {
    ($name:ident [$($done:tt)*] propSize $a:ident pPropValue $b:ident pPropSizeRet $c:ident) => {
        api_call!($name [$($done)* (pPropValue ($a, $b, $c))])
    };
    ($name:ident [$($done:tt)*] numEventsInWaitList $a:ident phEventWaitList $b:ident phEvent $c:ident $($rest:ident)*) => {
        api_call!($name [$($done)* (phEventWaitList ($a, $b, $c))] $($rest)*)
    };
    (
        $name:ident [$($done:tt)*]
        numSyncPointsInWaitList $a:ident pSyncPointWaitList $b:ident
        numEventsInWaitList $c:ident phEventWaitList $d:ident
        pSyncPoint $e:ident phEvent $f:ident phCommand $g:ident
    ) => {
        api_call!($name [$($done)* (pSyncPointWaitList (($a, $b), ($c, $d), $e, $f, $g))])
    };
    ($name:ident [$($done:tt)*] NumEntries $a:ident $list:ident $b:ident $count:ident $c:ident) => {
        api_call!($name [$($done)* ($list ($a, $b, $c))])
    };
    ($name:ident [$($done:tt)*] workDim $a:ident pGlobalWorkOffset $b:ident pGlobalWorkSize $c:ident pLocalWorkSize $d:ident $($rest:ident)*) => {
        api_call!($name [$($done)* (pGlobalWorkSize ($a, $b, $c, $d))] $($rest)*)
    };
    ($name:ident [$($done:tt)*] numWorkDim $a:ident pGlobalWorkOffset $b:ident pGlobalWorkSize $c:ident $($rest:ident)*) => {
        api_call!($name [$($done)* (pGlobalWorkSize ($a, $b, $c, std::ptr::null()))] $($rest)*)
    };
    ($name:ident $done:tt bufferOrigin $($rest:ident)*) => { api_call!(@boxes $name $done $($rest)*) };
    ($name:ident $done:tt bufferOffset $($rest:ident)*) => { api_call!(@boxes $name $done $($rest)*) };
    ($name:ident $done:tt srcOrigin $a:ident dstOrigin $b:ident region $region:ident srcRowPitch $($rest:ident)*) => {
        api_call!(@boxes $name $done $a dstOrigin $b region $region srcRowPitch $($rest)*)
    };
    (
        @boxes $name:ident [$($done:tt)*] $a:ident $_b:ident $b:ident region $region:ident
        $_c:ident $c:ident $_d:ident $d:ident $_e:ident $e:ident $_f:ident $f:ident $($rest:ident)*
    ) => {
        api_call!($name [$($done)* (region Boxes { origins: [$a, $b], region: $region, pitches: [($c, $d), ($e, $f)] })] $($rest)*)
    };
    ($name:ident $done:tt pPattern $b:ident patternSize $a:ident $($rest:ident)*) => { api_call!(@array $name $done $a pPattern $b $($rest)*) };
    ($name:ident $done:tt pBinaries $b:ident NumBinaries $a:ident $($rest:ident)*) => { api_call!(@array $name $done $a pBinaries $b $($rest)*) };
    ($name:ident $done:tt pIL $b:ident length $a:ident $($rest:ident)*) => { api_call!(@array $name $done $a pIL $b $($rest)*) };
    ($name:ident $done:tt count $a:ident phPrograms $b:ident $($rest:ident)*) => { api_call!(@array $name $done $a phPrograms $b $($rest)*) };
    ($name:ident $done:tt count $a:ident pSpecConstants $b:ident $($rest:ident)*) => { api_call!(@array $name $done $a pSpecConstants $b $($rest)*) };
    ($name:ident $done:tt patternSize $($rest:ident)*) => { api_call!(@array $name $done $($rest)*) };
    ($name:ident $done:tt DeviceCount $($rest:ident)*) => { api_call!(@array $name $done $($rest)*) };
    ($name:ident $done:tt numDevices $($rest:ident)*) => { api_call!(@array $name $done $($rest)*) };
    ($name:ident $done:tt numEvents $($rest:ident)*) => { api_call!(@array $name $done $($rest)*) };
    ($name:ident $done:tt numEventsInWaitList $($rest:ident)*) => { api_call!(@array $name $done $($rest)*) };
    ($name:ident $done:tt numArgs $($rest:ident)*) => { api_call!(@array $name $done $($rest)*) };
    ($name:ident $done:tt numKernelAlternatives $($rest:ident)*) => { api_call!(@array $name $done $($rest)*) };
    ($name:ident $done:tt numKernelUpdates $($rest:ident)*) => { api_call!(@array $name $done $($rest)*) };
    ($name:ident $done:tt numSyncPointsInWaitList $($rest:ident)*) => { api_call!(@array $name $done $($rest)*) };
    ($name:ident $done:tt numMemsInMemList $($rest:ident)*) => { api_call!(@array $name $done $($rest)*) };
    (@array $name:ident [$($done:tt)*] $count:ident $label:ident $array:ident $($rest:ident)*) => {
        api_call!($name [$($done)* ($label ($count as usize, $array))] $($rest)*)
    };
    ($name:ident [$($done:tt)*] $label:ident $value:ident $($rest:ident)*) => {
        api_call!($name [$($done)* ($label $value)] $($rest)*)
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
            $(#[id = $id:ident] $slot:ident: fn $name:ident($($arg:ident: $ty:ty),* $(,)?);)*
        })*
    ) => {
        $($(unsafe extern "C" fn $name<A: UrAdapter>($($arg: $ty),*) -> ur_result_t {
            guard(stringify!($name), || {
                if fork::is_child() && let Some(answer) = answer_in_child(stringify!($name)) {
                    return answer;
                }
                api_call!($name [] $($arg $arg)*)
            })
        })*)*

        fn tables<A: UrAdapter>() -> ur_dditable_t {
            ur_dditable_t { $($table: $table_ty { $($slot: Some($name::<A>)),* }),* }
        }
    };
}

entry_points!(tables);
