//! comgr's objects, which free themselves, and the one way to call it.

use std::ffi::{CString, c_char};

use comgr_sys::*;

use crate::{Comgr, Error};

pub type Result<T = ()> = std::result::Result<T, Error>;

/// Calls comgr.
macro_rules! comgr_call {
    ($comgr:expr, $function:ident($($argument:expr),*)) => {
        // SAFETY: each use passes live objects, C strings, and buffers of the size that it states.
        $crate::object::check(stringify!($function), unsafe { ($comgr.api.$function)($($argument),*) })
    };
}

/// Calls a function whose last parameter is a new object, and owns that.
macro_rules! create {
    ($comgr:expr, $function:ident($($argument:expr),*), $release:ident) => {{
        let mut handle = Default::default();
        $crate::object::comgr_call!($comgr, $function($($argument,)* &mut handle))
            .map(|()| $crate::object::Owned { handle, release: $comgr.api.$release })
    }};
}

/// Calls a function that gives an object's bytes, once for their count and once for them.
macro_rules! read {
    ($comgr:expr, $function:ident($object:expr)) => {
        $crate::object::read_twice(|size, bytes| {
            $crate::object::comgr_call!($comgr, $function($object, size, bytes))
        })
    };
}

pub(crate) use {comgr_call, create, read};

pub fn check(function: &'static str, status: amd_comgr_status_t) -> Result {
    match status {
        AMD_COMGR_STATUS_SUCCESS => Ok(()),
        _ => Err(Error::Call { function, status, log: String::new() }),
    }
}

pub fn read_twice(get: impl Fn(&mut usize, *mut c_char) -> Result) -> Result<Vec<u8>> {
    let mut size = 0;
    get(&mut size, std::ptr::null_mut())?;
    let mut bytes = vec![0; size];
    if size > 0 {
        get(&mut size, bytes.as_mut_ptr().cast())?;
    }
    Ok(bytes)
}

/// Bytes that comgr gave, with or without a NUL.
pub fn text(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).trim_end_matches('\0').to_owned()
}

/// Text for comgr. A NUL in it is replaced, so that comgr refuses the whole and not a part.
pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).expect("it has no NUL left")
}

pub struct Owned<T: Copy> {
    pub handle: T,
    pub release: unsafe extern "C" fn(T) -> amd_comgr_status_t,
}

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the object is live, which is also the only thing that could make this fail.
        unsafe { (self.release)(self.handle) };
    }
}

impl Comgr {
    /// A copy of `bytes` that comgr can work on.
    pub(crate) fn data(
        &self,
        kind: amd_comgr_data_kind_t,
        name: &str,
        bytes: &[u8],
    ) -> Result<Owned<amd_comgr_data_t>> {
        let data = create!(self, amd_comgr_create_data(kind), amd_comgr_release_data)?;
        comgr_call!(self, amd_comgr_set_data(data.handle, bytes.len(), bytes.as_ptr().cast()))?;
        comgr_call!(self, amd_comgr_set_data_name(data.handle, c_string(name).as_ptr()))?;
        Ok(data)
    }
}
