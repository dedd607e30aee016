//! What open devices must do as the process exits, before the driver's own exit handlers run.

use std::sync::{Once, Weak};

use parking_lot::Mutex;

use super::fork;
use crate::Error;

pub trait AtExit: Send + Sync {
    fn at_exit(&self);
}

static WATCHERS: Mutex<Vec<Weak<dyn AtExit>>> = Mutex::new(Vec::new());

/// Handlers run in reverse order, so this is called once the driver has started.
pub fn watch(watcher: Weak<dyn AtExit>) {
    extern "C" fn at_exit() {
        if !fork::is_orphan() {
            let watchers = std::mem::take(&mut *WATCHERS.lock());
            for watcher in watchers.iter().filter_map(Weak::upgrade) {
                Error::catch("(exit)", || watcher.at_exit());
            }
        }
    }
    static ONCE: Once = Once::new();
    // SAFETY: the library is never unloaded.
    ONCE.call_once(|| _ = unsafe { libc::atexit(at_exit) });
    let mut watchers = WATCHERS.lock();
    watchers.retain(|watcher| watcher.strong_count() > 0);
    watchers.push(watcher);
}
