//! The thread that polls fences for those who want a callback.

use std::time::Duration;

use parking_lot::Mutex;

use crate::{Error, Result};

/// Says whether it is done.
type Watch = Box<dyn FnMut() -> bool + Send>;

/// The watches that the thread has not picked up, or `None` if there is no thread.
static NEW_WATCHES: Mutex<Option<Vec<Watch>>> = Mutex::new(None);

/// Polls on a thread that exists only while there is something to poll. A driver's own callbacks
/// would hold the stream up, and may not call the driver.
pub fn watch(watch: Watch) -> Result {
    let mut new_watches = NEW_WATCHES.lock();
    if new_watches.is_none() {
        c_api::thread::spawn("urus-callbacks", poll_watches).map_err(Error::no_thread)?;
    }
    new_watches.get_or_insert_default().push(watch);
    Ok(())
}

fn poll_watches() {
    const PAUSES: (Duration, Duration) = (Duration::from_micros(20), Duration::from_millis(1));
    let (mut watches, mut pause) = (Vec::new(), PAUSES.0);
    loop {
        let mut new_watches = NEW_WATCHES.lock();
        watches.append(new_watches.get_or_insert_default());
        if watches.is_empty() {
            *new_watches = None;
            return;
        }
        drop(new_watches);
        let before = watches.len();
        watches.retain_mut(|watch| Error::catch("(an event's callback)", watch) == Some(false));
        pause = if watches.len() < before { PAUSES.0 } else { (pause * 2).min(PAUSES.1) };
        std::thread::sleep(pause);
    }
}
