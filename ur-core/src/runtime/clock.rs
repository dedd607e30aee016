//! Puts a device's timed fences on the host's clock, so that all times that we report compare.

use std::sync::{Arc, LazyLock};
use std::time::Instant;

use super::sync::{Mutex, rank};
use super::{Fence, StreamSet};
use crate::{Result, UrAdapter};

/// Drivers give intervals as 32-bit floats, and the two clocks drift, so anchors are renewed.
const ANCHOR_LIFE_NS: u64 = 250_000_000;

/// Nanoseconds on a monotonic clock. It starts well above 0, which means "no time" to libsycl.
pub fn host_time() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    1_000_000_000 + START.elapsed().as_nanos() as u64
}

pub(super) struct Clock<A: UrAdapter>(Mutex<Option<Anchor<A>>, { rank::DEVICE }>);

/// A fence whose time is known.
struct Anchor<A: UrAdapter> {
    fence: Arc<Fence<A>>,
    /// The host's time just after it was reached.
    seen: u64,
    /// Never before `seen`, so that no command seems to start before it was submitted.
    time: u64,
}

impl<A: UrAdapter> Clock<A> {
    pub fn new() -> Self {
        Self(Mutex::new(None))
    }

    /// The time at which a timed fence was reached. `streams` must not be held up by the user's work.
    pub fn time_of(&self, fence: &Fence<A>, streams: &StreamSet<A>) -> Result<u64> {
        let mut slot = self.0.lock();
        match slot.as_ref() {
            Some(anchor) if host_time() - anchor.seen < ANCHOR_LIFE_NS => anchor.time_of(fence),
            previous => {
                let anchor = Anchor::drop_into(streams, previous)?;
                slot.insert(anchor).time_of(fence)
            }
        }
    }

    /// Keeps [`now`](Self::now) from falling before a time that is being reported as past. The host
    /// may have woken late for the anchor, and this bounds how late.
    pub fn note_past(&self, time: u64) {
        if let Some(anchor) = &mut *self.0.lock() {
            anchor.seen = anchor.seen.min((host_time() + anchor.time).saturating_sub(time));
        }
    }

    /// The device's and the host's time now.
    pub fn now(&self) -> (u64, u64) {
        let lead = self.0.lock().as_ref().map_or(0, |anchor| anchor.time - anchor.seen);
        let host = host_time();
        (host + lead, host)
    }
}

impl<A: UrAdapter> Anchor<A> {
    fn drop_into(streams: &StreamSet<A>, previous: Option<&Self>) -> Result<Self> {
        let fence = streams.enter(|_| false)?.timed_fence()?;
        fence.wait()?;
        let seen = host_time();
        // Times never step back from one anchor to the next.
        let carried = previous.map_or(Ok(0), |previous| previous.time_of(&fence))?;
        Ok(Self { fence, seen, time: seen.max(carried) })
    }

    fn time_of(&self, fence: &Fence<A>) -> Result<u64> {
        Ok(self.time.saturating_add_signed(fence.since(&self.fence)?))
    }
}
