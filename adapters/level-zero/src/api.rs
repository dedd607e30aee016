//! Calls into Intel's loader, and the handles that they return.

use std::ffi::{c_char, c_void};
use std::ptr;
use std::sync::OnceLock;

use c_api::{Library, LoadError};
use ur_core::{Error, Purpose, Result};
use ze_sys::recent::Recent;
use ze_sys::*;

use crate::LevelZero;
use crate::codes::Status;

/// The file name of Intel's loader.
pub const LOADER: &str = "libze_loader.so.1";

/// Commands are ordered by their list, so none signals or waits for an event of its own.
pub const NO_EVENT: ze_event_handle_t = ptr::null_mut();

static API: OnceLock<Api> = OnceLock::new();

/// The loader's functions.
pub struct Api {
    pub ze: Ze,
    pub recent: Recent,
}

impl Api {
    /// Opens the loader, for [`ze_call!`] to use.
    pub fn load() -> std::result::Result<(), LoadError> {
        let library = Library::open([LOADER])?;
        let api = Self { ze: Ze::load(&library)?, recent: Recent::load(&library)? };
        API.get_or_init(|| api);
        Ok(())
    }

    pub fn get() -> &'static Self {
        API.get().expect("no device is listed before the loader is open")
    }
}

/// Calls a function of the loader, and turns its status into a [`Result`]. A [`Purpose`] may follow.
/// An optional function is named with its table, and fails as unsupported if it is missing.
macro_rules! ze_call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        ze_call!($function($($argument),*), ur_core::Purpose::General)
    };
    ($function:ident($($argument:expr),* $(,)?), $purpose:expr) => {{
        let status = ($crate::api::Api::get().ze.$function)($($argument),*);
        $crate::api::check(status, stringify!($function), $purpose)
    }};
    ($table:ident.$function:ident($($argument:expr),* $(,)?)) => {{
        let status = match $crate::api::Api::get().$table.$function {
            Some(function) => function($($argument),*),
            None => ze_sys::ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
        };
        $crate::api::check(status, stringify!($function), ur_core::Purpose::General)
    }};
}

/// Like [`ze_call!`], for a function that may answer "not ready". Gives whether it was ready.
macro_rules! poll {
    ($function:ident($($argument:expr),*)) => {
        match ($crate::api::Api::get().ze.$function)($($argument),*) {
            ze_sys::ZE_RESULT_NOT_READY => Ok(false),
            status => $crate::api::check(status, stringify!($function), ur_core::Purpose::General)
                .map(|()| true),
        }
    };
}

/// Takes ownership of a handle: `owned!(handle, zeEventDestroy)`.
macro_rules! owned {
    ($handle:expr, $destroy:ident) => {
        $crate::api::Owned::new($handle, $crate::api::Api::get().ze.$destroy, stringify!($destroy))
    };
}

pub(crate) use {owned, poll, ze_call};

#[inline]
#[track_caller]
pub fn check(status: ze_result_t, function: &'static str, purpose: Purpose) -> Result {
    match status {
        ZE_RESULT_SUCCESS => Ok(()),
        _ => Err(Error::native::<LevelZero>(Status(status), function, purpose)),
    }
}

/// Fetches an array as Level Zero hands them out: first its length, then its entries.
pub fn list<T: Clone>(blank: T, fetch: impl Fn(&mut u32, *mut T) -> Result) -> Result<Vec<T>> {
    let mut count = 0;
    fetch(&mut count, ptr::null_mut())?;
    let mut entries = vec![blank; count as usize];
    if count > 0 {
        fetch(&mut count, entries.as_mut_ptr())?;
    }
    entries.truncate(count as usize);
    Ok(entries)
}

/// An extension as the `pNext` of a description.
pub fn as_link(extension: &impl Tagged) -> *const c_void {
    ptr::from_ref(extension).cast()
}

/// The text in a character array, up to its NUL.
pub fn text(characters: &[c_char]) -> String {
    let bytes: Vec<u8> = characters.iter().map(|&c| c as u8).take_while(|&c| c != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// A handle that may cross threads.
pub struct Handle<T>(pub *mut T);

// SAFETY: Level Zero ties no object to a thread. Calls that must not overlap are made under locks.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Handle<T> {}

type Destroy<T> = unsafe extern "C" fn(*mut T) -> ze_result_t;

/// A handle that is destroyed when it is dropped.
pub struct Owned<T> {
    handle: Handle<T>,
    destroy: Option<(Destroy<T>, &'static str)>,
}

impl<T> Owned<T> {
    /// # Safety
    /// `handle` must be live, and nothing else may destroy it while the result owns it.
    pub unsafe fn new(handle: *mut T, destroy: Destroy<T>, name: &'static str) -> Self {
        Self { handle: Handle(handle), destroy: Some((destroy, name)) }
    }

    /// Leaves the handle to its maker, unless `owned`.
    pub fn only_if(mut self, owned: bool) -> Self {
        self.destroy = self.destroy.filter(|_| owned);
        self
    }

    pub fn get(&self) -> *mut T {
        self.handle.0
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        if let Some((destroy, name)) = self.destroy {
            // SAFETY: the handle is live, and ours to destroy.
            let status = unsafe { destroy(self.get()) };
            check(status, name, Purpose::General).unwrap_or_else(Error::report);
        }
    }
}
