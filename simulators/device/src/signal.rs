//! A flag that streams and the host set and wait for, and the device's clock.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use crate::stream::Place;

/// The device's clock, in nanoseconds. Like a real one, it has an origin of its own.
pub fn now() -> u64 {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    (ORIGIN.elapsed() + Duration::from_secs(1)).as_nanos() as u64
}

/// A flag that starts unset. Clones are the same flag.
#[derive(Clone, Default)]
pub struct Signal(Arc<(Mutex<State>, Condvar)>);

#[derive(Default)]
struct State {
    set_at: Option<u64>,
    /// The work that will set it, if that is known.
    source: Option<Place>,
}

impl Signal {
    /// Sets it, and notes the time.
    pub fn set(&self) {
        *self.0.0.lock() = State { set_at: Some(now()), source: None };
        self.0.1.notify_all();
    }

    /// Unsets it.
    pub fn reset(&self) {
        self.0.0.lock().set_at = None;
    }

    /// When it was set, by [`now`]. If it is not, the work that will set it is no longer held
    /// back, so that a polling loop does not sit out the delay.
    pub fn poll(&self) -> Option<u64> {
        let (set_at, source) = {
            let state = self.0.0.lock();
            (state.set_at, state.source.clone())
        };
        if let (None, Some(source)) = (set_at, source) {
            source.hurry();
        }
        set_at
    }

    /// Blocks until it is set.
    pub fn wait(&self) {
        self.wait_for(Duration::MAX);
    }

    /// Blocks until it is set, for at most `timeout`. Says whether it is set.
    pub fn wait_for(&self, timeout: Duration) -> bool {
        self.poll();
        let mut state = self.0.0.lock();
        self.0.1.wait_while_for(&mut state, |state| state.set_at.is_none(), timeout);
        state.set_at.is_some()
    }

    pub(crate) fn expect_from(&self, source: Place) {
        self.0.0.lock().source = Some(source);
    }
}
