//! How far a stream has got, as far as we know without asking the driver.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::{DriverContext, Stream};
use crate::{Error, Result, UrAdapter};

/// A stream's progress, counted in the things that were added to it. It lets one answer from the
/// driver stand for all earlier fences, which may outlive the stream.
pub(super) struct Timeline<A: UrAdapter> {
    pub driver: Arc<DriverContext<A>>,
    pub stream: Weak<Stream<A>>,
    submitted: AtomicU64,
    reached: AtomicU64,
    /// The user has the native stream, so it may hold work that we did not count.
    is_exposed: AtomicBool,
    /// A failure that surfaced while nobody was waiting, such as a kernel's failed assertion. It
    /// is kept for the next one who waits.
    unclaimed: Mutex<Option<Error>>,
    /// Spares every good wait that lock.
    has_failed: AtomicBool,
}

impl<A: UrAdapter> Timeline<A> {
    pub fn new(driver: Arc<DriverContext<A>>, stream: Weak<Stream<A>>) -> Arc<Self> {
        let (submitted, reached, is_exposed, unclaimed, has_failed) = Default::default();
        Arc::new(Self { driver, stream, submitted, reached, is_exposed, unclaimed, has_failed })
    }

    /// Counts one more thing. Only the holder of the stream's lock calls it.
    pub fn advance(&self) -> u64 {
        let position = self.submitted() + 1;
        self.submitted.store(position, Ordering::Release);
        position
    }

    pub fn submitted(&self) -> u64 {
        self.submitted.load(Ordering::Acquire)
    }

    pub fn reached(&self) -> u64 {
        self.reached.load(Ordering::Acquire)
    }

    pub fn mark_reached(&self, position: u64) {
        self.reached.fetch_max(position, Ordering::AcqRel);
    }

    pub fn expose(&self) {
        self.is_exposed.store(true, Ordering::Release);
    }

    pub fn is_exposed(&self) -> bool {
        self.is_exposed.load(Ordering::Acquire)
    }

    pub fn is_idle(&self) -> bool {
        self.reached() == self.submitted() && !self.is_exposed()
    }

    pub fn keep_failure(&self, error: Error) {
        self.unclaimed.lock().get_or_insert(error);
        self.has_failed.store(true, Ordering::Release);
    }

    pub fn claim_failure(&self) -> Result {
        if !self.has_failed.load(Ordering::Acquire) {
            return Ok(());
        }
        self.unclaimed.lock().take().map_or(Ok(()), Err)
    }
}
