//! Notices that the process is exiting.
//!
//! AMD's runtimes destroy their state then, and crash or hang where CUDA would refuse the call.
//! libsycl releases its objects later than that.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static HAS_BEGUN: AtomicBool = AtomicBool::new(false);

/// Call it once the runtime is loaded. Handlers run newest first, so ours precedes the runtime's.
pub fn watch() {
    extern "C" fn at_exit() {
        HAS_BEGUN.store(true, Relaxed);
    }
    // SAFETY: the handler only sets a flag, and the library is never unloaded.
    unsafe { libc::atexit(at_exit) };
}

/// Whether the runtime must no longer be called.
#[inline]
pub fn has_begun() -> bool {
    HAS_BEGUN.load(Relaxed)
}
