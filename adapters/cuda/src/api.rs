//! The loaded driver, and the one way to call it.

use std::ffi::{CStr, c_char};
use std::sync::OnceLock;

use c_api::{Library, LoadError};
use cuda_sys::nvrtc::nvrtcResult;
use cuda_sys::*;
use ur_core::{Error, NativeError, Purpose, Result, VendorLibrary};

use crate::{Adapter, codes};

pub const LIBRARY: &str = "libcuda.so.1";

static API: OnceLock<Cuda> = OnceLock::new();

pub fn load() -> std::result::Result<(), LoadError> {
    let loaded = Cuda::load(&Library::open([LIBRARY])?)?;
    API.get_or_init(|| loaded);
    Ok(())
}

#[inline]
pub fn api() -> &'static Cuda {
    API.get().expect("nothing calls the driver before discovery has loaded it")
}

/// The status of a call to the driver.
macro_rules! status {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::api::status!(($crate::api::api().$function) => ($($argument),*))
    };
    ($pointer:expr => ($($argument:expr),*)) => {
        // SAFETY: outputs go to locals of the declared types. For handles and addresses, see the
        // promises of `ur_gpu::Driver`, whose methods make all of these calls.
        unsafe { $pointer($($argument),*) }
    };
}

/// Calls a function that older drivers lack, or gives `None`.
macro_rules! call_if_present {
    ($function:ident $arguments:tt) => {
        $crate::api::api().$function.map(|function| {
            let status = $crate::api::status!(function => $arguments);
            $crate::api::check(status, stringify!($function), ur_core::Purpose::General)
        })
    };
}

pub(crate) use {call_if_present, status};

#[inline]
#[track_caller]
pub fn check(status: CUresult, function: &'static str, purpose: Purpose) -> Result {
    match status {
        CUDA_SUCCESS => Ok(()),
        _ => Err(Error::native::<Adapter>(Status::Driver(status), function, purpose)),
    }
}

/// A failure of one of NVIDIA's libraries.
#[derive(Clone, Copy, Debug)]
pub enum Status {
    Driver(CUresult),
    Compiler(nvrtcResult),
    Maths(&'static VendorLibrary, u32),
}

impl NativeError for Status {
    fn library(self) -> &'static VendorLibrary {
        match self {
            Self::Driver(_) => &codes::CUDA,
            Self::Compiler(_) => &codes::NVRTC,
            Self::Maths(library, _) => library,
        }
    }

    fn value(self) -> i64 {
        match self {
            Self::Driver(CUresult(value))
            | Self::Compiler(nvrtcResult(value))
            | Self::Maths(_, value) => value.into(),
        }
    }

    fn vendor_text(self) -> (Option<String>, Option<String>) {
        let (Self::Driver(status), Some(api)) = (self, API.get()) else { return (None, None) };
        let text = |get: unsafe extern "C" fn(CUresult, *mut *const c_char) -> CUresult| {
            let mut text = std::ptr::null();
            (status!(get => (status, &mut text)) == CUDA_SUCCESS && !text.is_null())
                // SAFETY: the driver gave a static C string.
                .then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
        };
        (text(api.cuGetErrorName), text(api.cuGetErrorString))
    }

    fn is_assertion(self) -> bool {
        matches!(self, Self::Driver(CUDA_ERROR_ASSERT))
    }

    fn is_shutdown(self) -> bool {
        matches!(self, Self::Driver(CUDA_ERROR_DEINITIALIZED))
    }
}
