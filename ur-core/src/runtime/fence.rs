//! A point in a lane that the host and other lanes can wait for.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use smallvec::SmallVec;

use super::Connection;
use crate::{Error, Result, UrAdapter};

/// Fences that are all to be waited for.
pub type Fences<A> = SmallVec<[Arc<Fence<A>>; 4]>;

/// How far one lane has got, counted in the things that were added to it. It lets one answer from
/// the driver stand for all earlier fences.
pub(super) struct Timeline<A: UrAdapter> {
    pub connection: Arc<Connection<A>>,
    submitted: AtomicU64,
    reached: AtomicU64,
    /// A failure that surfaced while nobody was waiting, such as a kernel's failed assertion. It
    /// is kept for the next one who waits.
    unclaimed: Mutex<Option<Error>>,
}

impl<A: UrAdapter> Timeline<A> {
    pub fn new(connection: Arc<Connection<A>>) -> Arc<Self> {
        let (submitted, reached, unclaimed) = Default::default();
        Arc::new(Self { connection, submitted, reached, unclaimed })
    }

    /// Counts one more thing. Only the holder of the lane's lock calls it.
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

    pub fn claim_failure(&self) -> Result {
        self.unclaimed.lock().take().map_or(Ok(()), Err)
    }
}

/// A recorded native event. It goes back to the device's spares when it is dropped.
pub struct Fence<A: UrAdapter> {
    /// `None` only while dropping.
    event: Option<A::Event>,
    origin: Origin,
    pub(super) position: u64,
    pub(super) timeline: Arc<Timeline<A>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Spare { timed: bool },
    Adopted,
}

impl<A: UrAdapter> Fence<A> {
    pub(super) fn record(
        stream: &A::Stream,
        timeline: &Arc<Timeline<A>>,
        timed: bool,
    ) -> Result<Arc<Self>> {
        let mut event = timeline.connection.take_event(timed)?;
        timeline.connection.call(|_| A::record_event(stream, &mut event))?;
        let (position, timeline) = (timeline.advance(), timeline.clone());
        Ok(Arc::new(Self {
            event: Some(event),
            origin: Origin::Spare { timed },
            position,
            timeline,
        }))
    }

    /// Wraps the user's own event, which is on no lane of ours.
    pub fn adopt(connection: Arc<Connection<A>>, event: A::Event) -> Arc<Self> {
        let timeline = Timeline::new(connection);
        let position = timeline.advance();
        Arc::new(Self { event: Some(event), origin: Origin::Adopted, position, timeline })
    }

    pub fn native(&self) -> &A::Event {
        self.event.as_ref().expect("a fence has its event until it is dropped")
    }

    pub fn connection(&self) -> &Connection<A> {
        &self.timeline.connection
    }

    /// Whether it is known to be reached, without asking the driver.
    pub fn is_known_reached(&self) -> bool {
        self.timeline.reached() >= self.position
    }

    pub fn is_reached(&self) -> Result<bool> {
        if !self.is_known_reached() && self.connection().call(|_| A::query_event(self.native()))? {
            self.timeline.mark_reached(self.position);
        }
        Ok(self.is_known_reached())
    }

    pub fn wait(&self) -> Result {
        self.synchronize()?;
        self.timeline.claim_failure()
    }

    fn synchronize(&self) -> Result {
        if !self.is_known_reached() {
            self.connection().call(|_| A::synchronize_event(self.native()))?;
            self.timeline.mark_reached(self.position);
        }
        Ok(())
    }

    /// Whether the work before it is over, well or not, for a caller who cannot return a failure.
    pub fn has_passed(&self) -> bool {
        self.is_reached().unwrap_or_else(|error| self.keep_unless_final(error))
    }

    /// Like [`wait`](Self::wait), for a caller who cannot return a failure.
    pub fn wait_until_passed(&self) {
        // A failure that is not final is news of the work, and says nothing of its progress.
        const TRIES: usize = 3;
        (0..TRIES).any(|_| {
            self.synchronize().map_or_else(|error| self.keep_unless_final(error), |()| true)
        });
    }

    /// Says whether the failure means that nothing runs on the device any more.
    fn keep_unless_final(&self, error: Error) -> bool {
        let is_final = self.connection().has_stopped(&error);
        if !is_final {
            self.timeline.unclaimed.lock().get_or_insert(error);
        }
        is_final
    }

    /// Nanoseconds since another reached, timed fence of the same device.
    pub fn since(&self, earlier: &Self) -> Result<i64> {
        self.connection().call(|_| A::elapsed(earlier.native(), self.native()))
    }
}

impl<A: UrAdapter> Drop for Fence<A> {
    fn drop(&mut self) {
        if let (Some(event), Origin::Spare { timed }) = (self.event.take(), self.origin) {
            self.connection().return_event(event, timed);
        }
    }
}
