//! A forked child has our objects, but none of the threads or driver state behind them.

use std::sync::atomic::{AtomicBool, Ordering};

use ur_sys::UR_RESULT_ERROR_INVALID_OPERATION;

use crate::{Error, Result};

static IS_CHILD: AtomicBool = AtomicBool::new(false);

/// From now on, a child of this process refuses all work.
pub fn watch_for_fork() {
    extern "C" fn in_child() {
        IS_CHILD.store(true, Ordering::Relaxed);
    }
    // SAFETY: the handler only sets a flag, and the library is never unloaded.
    unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
}

#[inline]
pub fn is_child() -> bool {
    IS_CHILD.load(Ordering::Relaxed)
}

/// The child's answer to `call`, or `None` if the call touches nothing of the parent's.
#[cold]
pub fn answer(call: &str) -> Option<Result> {
    if call == "urAdapterGetLastError" {
        return None;
    }
    // What the child inherited is the parent's to free, and its exit handlers will ask.
    if call.ends_with("Release") || call.ends_with("ReleaseExp") || call == "urUSMFree" {
        return Some(Ok(()));
    }
    let description =
        "this process is a fork of one that had started the adapter, which does not survive fork";
    let error = Error::new(UR_RESULT_ERROR_INVALID_OPERATION, description);
    Some(Err(error.advise(
        "fork before the first UR call, or exec; in Python, use the \"spawn\" start method",
    )))
}
