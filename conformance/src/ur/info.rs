//! Info queries.

use std::ffi::c_void;

use ur_sys::*;

use super::calls::*;
use super::{Call, Plain, values_of};

/// A call that ends in the size of a buffer, the buffer, and the size of the answer.
pub trait Query: Call {
    fn into(self, size: usize, value: *mut c_void, size_needed: *mut usize) -> Self;

    fn asked(self) -> String;

    /// Asks for the size, and then for the answer, which must stay inside its buffer.
    #[track_caller]
    fn bytes(self) -> Result<Vec<u8>, ur_result_t> {
        const GUARD: [u8; 16] = [0xa5; 16];
        let checked = |result| if result == UR_RESULT_SUCCESS { Ok(()) } else { Err(result) };
        let mut size = 0;
        checked(self.into(0, std::ptr::null_mut(), &mut size).result())?;
        let mut bytes = vec![GUARD[0]; size + GUARD.len()];
        if size > 0 {
            checked(self.into(size, bytes.as_mut_ptr().cast(), std::ptr::null_mut()).result())?;
        }
        assert!(bytes.split_off(size) == GUARD, "{} wrote past its {size} bytes", self.asked());
        Ok(bytes)
    }

    /// The answer, unless the adapter says that it has none.
    #[track_caller]
    fn optional<T: Answer>(self) -> Option<T> {
        match self.bytes().map(|bytes| T::from_bytes(&bytes)) {
            Ok(Ok(answer)) => Some(answer),
            Ok(Err(fault)) => panic!("the answer to {} {fault}", self.asked()),
            Err(UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION) => None,
            Err(result) => panic!("{} gave {result:?}", self.asked()),
        }
    }

    #[track_caller]
    fn answer<T: Answer>(self) -> T {
        let Some(answer) = self.optional() else { panic!("{} is unsupported", self.asked()) };
        answer
    }
}

macro_rules! queries {
    ($($name:ident)*) => {$(
        impl Query for $name {
            fn into(self, size: usize, value: *mut c_void, size_needed: *mut usize) -> Self {
                Self { propSize: size, pPropValue: value, pPropSizeRet: size_needed, ..self }
            }

            fn asked(self) -> String {
                format!("{}({:?})", Self::NAME, self.propName)
            }
        }
    )*};
}
queries! {
    urLoaderConfigGetInfo urAdapterGetInfo urPlatformGetInfo urDeviceGetInfo urContextGetInfo
    urQueueGetInfo urEventGetInfo urEventGetProfilingInfo urMemGetInfo urUSMGetMemAllocInfo
    urUSMPoolGetInfo urProgramGetInfo urProgramGetBuildInfo urKernelGetInfo urKernelGetGroupInfo
    urKernelGetSubGroupInfo urCommandBufferGetInfoExp urVirtualMemGranularityGetInfo
    urVirtualMemGetInfo urPhysicalMemGetInfo urUsmP2PPeerAccessGetInfoExp urSamplerGetInfo
    urMemImageGetInfo
}

/// A type that queries answer with.
pub trait Answer: Sized {
    /// The value, or what is wrong with the bytes.
    fn from_bytes(bytes: &[u8]) -> Result<Self, String>;
}

impl<T: Plain> Answer for T {
    fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        if bytes.len() != size_of::<T>() {
            return Err(format!("has {} bytes, not {}", bytes.len(), size_of::<T>()));
        }
        Ok(values_of(bytes)[0])
    }
}

impl<T: Plain> Answer for Vec<T> {
    fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        Ok(values_of(bytes))
    }
}

impl Answer for bool {
    fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        u8::from_bytes(bytes).map(|byte| byte != 0)
    }
}

impl Answer for String {
    fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        let text = std::ffi::CStr::from_bytes_with_nul(bytes).ok().and_then(|c| c.to_str().ok());
        let fault = || format!("is not text and one NUL: \"{}\"", bytes.escape_ascii());
        text.map(str::to_owned).ok_or_else(fault)
    }
}

/// The answer to a query, which must have one of this type: `info!(u32, urSomeGetInfo(…))`.
macro_rules! info {
    ($ty:ty, $($call:tt)*) => { $crate::ur::Query::answer::<$ty>(call!($($call)*)) };
}
