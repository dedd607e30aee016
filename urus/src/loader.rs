//! The loader's functions, called so that a failure becomes an [`Error`].

use std::ffi::{CStr, c_char};
use std::ptr::{null, null_mut};
use std::sync::Arc;

use c_api::Library;
use ur_loader_sys::Discovery;
use ur_sys::urus::LastResult;
use ur_sys::*;

use crate::{Error, Result};

/// Makes a UR call through a [`Loader`]. It is unsafe.
macro_rules! loader_call {
    ($loader:expr, $function:ident($($argument:expr),* $(,)?)) => {{
        let loader: &$crate::loader::Loader = &$loader;
        loader.check(stringify!($function), (loader.functions.$function)($($argument),*))
    }};
}
pub(crate) use loader_call;

/// It is initialised until it is dropped.
pub struct Loader {
    pub functions: Functions,
    pub discovery: Discovery,
    last_result: LastResult,
}

impl Loader {
    pub fn start(library: &Library) -> Result<Arc<Self>> {
        let (functions, last_result) = (Functions::load(library)?, LastResult::load(library)?);
        let discovery = Discovery::load(library)?;
        // SAFETY: the config is optional.
        check(&last_result, "urLoaderInit", unsafe { (functions.urLoaderInit)(0, null_mut()) })?;
        Ok(Arc::new(Self { functions, discovery, last_result }))
    }

    pub fn check(&self, function: &str, result: ur_result_t) -> Result {
        check(&self.last_result, function, result)
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        // SAFETY: it matches the `urLoaderInit` in `start`.
        unsafe { (self.functions.urLoaderTearDown)() };
    }
}

fn check(last_result: &LastResult, function: &str, result: ur_result_t) -> Result {
    if result == UR_RESULT_SUCCESS {
        return Ok(());
    }
    let mut message = null();
    // SAFETY: the platform is optional, and the message is terminated.
    let (last, message) =
        unsafe { ((last_result.urTakeLastResult)(null_mut(), &mut message), text(message)) };
    // An answer such as "unsupported" leaves no message.
    let diagnostic = if last == result { message } else { format!("{function} gave {result:?}") };
    Err(Error::Call { result, diagnostic })
}

/// # Safety
/// `text` is terminated.
pub unsafe fn text(text: *const c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}
