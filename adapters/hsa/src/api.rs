//! The loaded runtime, and the ways to call it.

use std::ffi::c_void;
use std::sync::OnceLock;

use c_api::{Library, LoadError};
use comgr_sys::amd_comgr_status_t;
use hsa_sys::*;
use ur_core::sys::*;
use ur_core::{Error, NativeError, Purpose, Result, VendorLibrary};

use crate::{Adapter, codes};

static API: OnceLock<Hsa> = OnceLock::new();

pub fn load(library: &Library) -> std::result::Result<(), LoadError> {
    let loaded = Hsa::load(library)?;
    API.get_or_init(|| loaded);
    Ok(())
}

pub fn api() -> &'static Hsa {
    API.get().expect("nothing calls HSA before discovery has loaded it")
}

/// The status of a call to HSA.
macro_rules! status {
    ($function:ident($($argument:expr),* $(,)?)) => {
        if ur_rocm::exit::has_begun() {
            hsa_sys::HSA_STATUS_ERROR_NOT_INITIALIZED
        } else {
            // SAFETY: outputs go to locals of the types that the header gives them. For handles
            // and addresses, see the promises of `ur_gpu::Driver`.
            unsafe { ($crate::api::api().$function)($($argument),*) }
        }
    };
}

/// Calls a function whose last parameter is its output, of the given type, and gives that.
macro_rules! get {
    ($type:ty, $function:ident($($argument:expr),*) $(, $purpose:expr)?) => {{
        // SAFETY: every output is made of numbers and pointers.
        let mut output: $type = unsafe { std::mem::zeroed() };
        let to = (&raw mut output).cast();
        ur_gpu::driver_call!($function($($argument,)* to) $(, $purpose)?).map(|()| output)
    }};
}

/// The items that a function shows to a visitor.
macro_rules! list {
    ($type:ty, $function:ident($($argument:expr),*)) => {{
        let mut items = Vec::<$type>::new();
        let (visit, to) = ($crate::api::collect::<$type>, (&raw mut items).cast());
        ur_gpu::driver_call!($function($($argument,)* visit, to)).map(|()| items)
    }};
}

pub(crate) use {get, list, status};

/// Adds an item to the `Vec<T>` at `list`.
///
/// # Safety
/// `list` must point to such a `Vec`, which nothing else uses meanwhile.
pub unsafe extern "C" fn collect<T>(item: T, list: *mut c_void) -> hsa_status_t {
    // SAFETY: `list!` passes a `Vec` of its items.
    unsafe { &mut *list.cast::<Vec<T>>() }.push(item);
    HSA_STATUS_SUCCESS
}

#[track_caller]
pub fn check(status: hsa_status_t, function: &'static str, purpose: Purpose) -> Result {
    match status {
        HSA_STATUS_SUCCESS => Ok(()),
        _ => Err(Error::native::<Adapter>(Status::Hsa(status), function, purpose)),
    }
}

/// A failure of one of AMD's libraries.
#[derive(Clone, Copy, Debug)]
pub enum Status {
    Hsa(hsa_status_t),
    Comgr(amd_comgr_status_t),
}

impl From<amd_comgr_status_t> for Status {
    fn from(status: amd_comgr_status_t) -> Self {
        Self::Comgr(status)
    }
}

impl NativeError for Status {
    fn library(self) -> &'static VendorLibrary {
        match self {
            Self::Hsa(_) => &codes::HSA,
            Self::Comgr(_) => &ur_rocm::COMGR,
        }
    }

    fn value(self) -> i64 {
        let (Self::Hsa(hsa_status_t(value)) | Self::Comgr(amd_comgr_status_t(value))) = self;
        value.into()
    }

    /// HSA has one code for all that can run out.
    fn table_result(self, purpose: Purpose) -> ur_result_t {
        match (self.code().map_or(UR_RESULT_ERROR_UNKNOWN, |code| code.result), purpose) {
            (UR_RESULT_ERROR_OUT_OF_RESOURCES, Purpose::DeviceMemory) => {
                UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY
            }
            (UR_RESULT_ERROR_OUT_OF_RESOURCES, Purpose::HostMemory) => {
                UR_RESULT_ERROR_OUT_OF_HOST_MEMORY
            }
            (result, _) => result,
        }
    }

    fn is_shutdown(self) -> bool {
        matches!(self, Self::Hsa(HSA_STATUS_ERROR_NOT_INITIALIZED))
    }
}
