//! What kernels print. Intel's driver holds it back until the host has waited for a list.

use std::io::Write;
use std::mem;

use parking_lot::Mutex;

static HELD: Mutex<Vec<u8>> = Mutex::new(Vec::new());

pub fn hold(text: &[u8]) {
    HELD.lock().extend_from_slice(text);
}

pub fn flush() {
    let mut held = HELD.lock();
    if !held.is_empty() {
        let mut stdout = std::io::stdout();
        // A kernel has nobody to tell of a closed pipe.
        let _ = stdout.write_all(&mem::take(&mut *held)).and_then(|()| stdout.flush());
    }
}
