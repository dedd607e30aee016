//! A forked child has our objects, but none of the threads or driver state behind them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use ur_sys::UR_RESULT_ERROR_INVALID_OPERATION;

use crate::{Error, Result};

static HAS_STARTED_DRIVER: AtomicBool = AtomicBool::new(false);
static IS_ORPHAN: AtomicBool = AtomicBool::new(false);

/// From now on, a child refuses all work if its parent had started a driver or a thread.
pub fn watch(has_started_driver: bool) {
    extern "C" fn in_child() {
        IS_ORPHAN.store(HAS_STARTED_DRIVER.load(Relaxed) || c_api::thread::has_spawned(), Relaxed);
    }
    HAS_STARTED_DRIVER.store(has_started_driver, Relaxed);
    // SAFETY: the handler only sets a flag, and the library is never unloaded.
    unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
}

/// Whether this is a child that has lost what the adapter needs.
#[inline]
pub fn is_orphan() -> bool {
    IS_ORPHAN.load(Relaxed)
}

/// Fails in an [orphan](is_orphan).
pub fn check() -> Result {
    if !is_orphan() {
        return Ok(());
    }
    let (lost, before) = match HAS_STARTED_DRIVER.load(Relaxed) {
        true => ("had started the vendor's driver, which does", "devices are listed"),
        false => ("had given the adapter work, whose threads do", "the first command"),
    };
    let description = format!("this process is a fork of one that {lost} not survive fork");
    Err(Error::new(UR_RESULT_ERROR_INVALID_OPERATION, description).advise(format!(
        "fork before {before}, or exec; in Python, use the \"spawn\" start method"
    )))
}
