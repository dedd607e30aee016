//! The loaded runtime, and the one way to call it.

use std::ffi::{CStr, c_char};
use std::sync::OnceLock;

use c_api::{Library, LoadError};
use comgr_sys::amd_comgr_status_t;
use hip_sys::*;
use ur_core::{Error, NativeError, Purpose, Result, VendorLibrary};

use crate::{Adapter, codes};

static API: OnceLock<Hip> = OnceLock::new();

pub fn load(library: &Library) -> std::result::Result<(), LoadError> {
    let loaded = Hip::load(library)?;
    API.get_or_init(|| {
        ur_rocm::exit::watch();
        loaded
    });
    Ok(())
}

#[inline]
pub fn api() -> &'static Hip {
    API.get().expect("nothing calls HIP before discovery has loaded it")
}

/// The status of a call to HIP.
macro_rules! status {
    ($function:ident($($argument:expr),* $(,)?)) => {
        if ur_rocm::exit::has_begun() {
            hip_sys::hipErrorDeinitialized
        } else {
            // SAFETY: outputs go to locals of the declared types. For handles and addresses, see
            // the promises of `ur_gpu::Driver`, whose methods make all of these calls.
            unsafe { ($crate::api::api().$function)($($argument),*) }
        }
    };
}

pub(crate) use status;

#[inline]
#[track_caller]
pub fn check(status: hipError_t, function: &'static str, purpose: Purpose) -> Result {
    if status == hipSuccess {
        return Ok(());
    }
    forget_failure();
    Err(Error::native::<Adapter>(Status::Hip(status), function, purpose))
}

/// ROCm 7 keeps a failure for `hipGetLastError`, where the user's HIP code would take it for its own.
#[cold]
pub fn forget_failure() {
    status!(hipGetLastError());
}

/// A failure of one of AMD's libraries.
#[derive(Clone, Copy, Debug)]
pub enum Status {
    Hip(hipError_t),
    Comgr(amd_comgr_status_t),
    Maths(&'static VendorLibrary, u32),
}

impl From<amd_comgr_status_t> for Status {
    fn from(status: amd_comgr_status_t) -> Self {
        Self::Comgr(status)
    }
}

impl NativeError for Status {
    fn library(self) -> &'static VendorLibrary {
        match self {
            Self::Hip(_) => &codes::HIP,
            Self::Comgr(_) => &ur_rocm::COMGR,
            Self::Maths(library, _) => library,
        }
    }

    fn value(self) -> i64 {
        match self {
            Self::Hip(hipError_t(value))
            | Self::Comgr(amd_comgr_status_t(value))
            | Self::Maths(_, value) => value.into(),
        }
    }

    fn vendor_text(self) -> (Option<String>, Option<String>) {
        let (Self::Hip(status), Some(api)) = (self, API.get()) else { return (None, None) };
        let text = |get: unsafe extern "C" fn(hipError_t) -> *const c_char| {
            // SAFETY: both functions give a static C string for any number.
            let [ours, unknown] =
                [status, hipErrorUnknown].map(|it| unsafe { CStr::from_ptr(get(it)) });
            // HIP describes a number that it does not know as if it were its own "unknown".
            (ours != unknown).then(|| ours.to_string_lossy().into_owned())
        };
        (text(api.hipGetErrorName), text(api.hipGetErrorString))
    }

    fn is_assertion(self) -> bool {
        matches!(self, Self::Hip(status) if status == hipErrorAssert)
    }

    fn is_shutdown(self) -> bool {
        matches!(self, Self::Hip(status) if status == hipErrorDeinitialized)
    }
}
