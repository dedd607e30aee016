//! The vendors' status codes, and the UR results that they become.

use ur_sys::*;

/// One of a vendor's libraries, with every failure code that it has.
#[derive(Debug)]
pub struct VendorLibrary {
    /// The name that `urus explain` takes: `cuda`, `nvrtc`, `level_zero`.
    pub name: &'static str,
    /// Its codes.
    pub codes: &'static [VendorCode],
}

/// What one code means.
#[derive(Clone, Copy, Debug)]
pub struct VendorCode {
    /// The number.
    pub value: i64,
    /// The vendor's name for it.
    pub name: &'static str,
    /// What it becomes, unless the call's [`Purpose`] says better.
    pub result: ur_result_t,
    /// What happened, in our words.
    pub meaning: &'static str,
    /// What to try, or nothing.
    pub advice: &'static str,
}

/// Lists [`VendorCode`]s, one a line: `number name => result, meaning[, advice];`.
///
/// ```
/// # use ur_core::{VendorCode, sys::*};
/// const CODES: &[VendorCode] = ur_core::vendor_codes! {
///     2 ACME_NO_MEMORY => UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, "memory ran out", "free some";
///     9 ACME_UNKNOWN => UR_RESULT_ERROR_UNKNOWN, "the driver gives no reason";
/// };
/// assert_eq!((CODES[0].name, CODES[1].advice), ("ACME_NO_MEMORY", ""));
/// ```
#[macro_export]
macro_rules! vendor_codes {
    ($($value:literal $name:ident => $result:expr, $meaning:expr $(, $advice:expr)?;)*) => {
        &[$($crate::VendorCode {
            value: $value,
            name: stringify!($name),
            result: $result,
            meaning: $meaning,
            advice: [$($advice,)? ""][0],
        }),*]
    };
}

/// What a native call was made for, where that changes what its failure means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Nothing special.
    General,
    /// To get pinned host memory.
    HostMemory,
    /// To get device or shared memory.
    DeviceMemory,
    /// To compile or link; it holds [`Build::failure`](crate::Build::failure).
    Build(ur_result_t),
    /// To load a finished image.
    LoadImage,
    /// To look a kernel up by name.
    FindKernel,
    /// To look a device global up by name.
    FindGlobal,
    /// To launch a kernel.
    Launch,
}

/// For an adapter that has no vendor library.
impl NativeError for std::convert::Infallible {
    fn library(self) -> &'static VendorLibrary {
        match self {}
    }

    fn value(self) -> i64 {
        match self {}
    }
}

/// A failure status of a vendor's library.
pub trait NativeError: Copy {
    /// The library that it came from.
    fn library(self) -> &'static VendorLibrary;
    /// Its number.
    fn value(self) -> i64;

    /// The vendor's own name and text, which are shown for a number newer than our table.
    fn vendor_text(self) -> (Option<String>, Option<String>) {
        (None, None)
    }

    /// Whether it says that the driver has shut down, as it may before the last handles are
    /// released. On release paths that counts as success.
    fn is_shutdown(self) -> bool {
        false
    }

    /// Whether it says that an `assert` in a native kernel has failed. That ends a SYCL program.
    fn is_assertion(self) -> bool {
        false
    }

    /// Its row of the library's table.
    fn code(self) -> Option<&'static VendorCode> {
        self.library().codes.iter().find(|code| code.value == self.value())
    }

    /// The table's result, with an exhaustion blamed on the side that was asked for memory.
    fn table_result(self, purpose: Purpose) -> ur_result_t {
        let result = self.code().map_or(UR_RESULT_ERROR_UNKNOWN, |code| code.result);
        match (result, purpose) {
            (UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, Purpose::HostMemory) => {
                UR_RESULT_ERROR_OUT_OF_HOST_MEMORY
            }
            _ => result,
        }
    }
}
