//! Handles that release themselves.

use std::fmt;
use std::sync::Arc;

use ur_sys::{Functions, ur_result_t};

use crate::loader::Loader;

type Release<T> = unsafe extern "C" fn(*mut T) -> ur_result_t;

/// A reference to a UR object, which is released before its parent is.
pub struct Owned<T> {
    pub handle: *mut T,
    release: Release<T>,
    _parent: Box<dyn Send + Sync>,
    pub loader: Arc<Loader>,
}

// SAFETY: the spec lets any thread use any handle.
unsafe impl<T> Send for Owned<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Owned<T> {}

impl<T> Owned<T> {
    /// # Safety
    /// `handle` is a reference that `release` ends, and that nothing else will end.
    pub unsafe fn new(
        loader: &Arc<Loader>,
        handle: *mut T,
        release: fn(&Functions) -> Release<T>,
        parent: impl Send + Sync + 'static,
    ) -> Arc<Self> {
        let release = release(&loader.functions);
        Arc::new(Self { handle, release, _parent: Box::new(parent), loader: loader.clone() })
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: this is the one release of the reference. The runtime logs a failure.
        unsafe { (self.release)(self.handle) };
    }
}

impl<T> fmt::Debug for Owned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.handle.fmt(f)
    }
}
