//! A point in a stream that the host and other streams can wait for.
//!
//! Recording a native event adds a twentieth to a launch, and many events are released unused.
//! So the fence at the very end of a stream may be *pending*: it is recorded when someone needs it,
//! or else before more work is added, if anyone still holds it then. Both go through the fence's
//! own cell, so they never overlap, and a query never waits for the stream's lock.

use std::sync::{Arc, Weak};

use once_cell::sync::OnceCell;

use super::DriverContext;
use super::timeline::Timeline;
use crate::{Error, Result, UrAdapter};

/// Fences that are all to be waited for.
pub type Fences<A> = Vec<Arc<Fence<A>>>;

/// A position in a stream. Its native event goes back to the device's spares when it is dropped.
pub struct Fence<A: UrAdapter> {
    /// Empty while it is pending.
    event: OnceCell<A::Event>,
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
    /// A fence at the end of the timeline, with its recorded event, or else pending and untimed.
    pub(super) fn new(timeline: &Arc<Timeline<A>>, event: Option<A::Event>, timed: bool) -> Self {
        let (event, origin) = (cell_of(event), Origin::Spare { timed });
        Self { event, origin, position: timeline.advance(), timeline: timeline.clone() }
    }

    /// Wraps the user's own event, which is on no stream of ours.
    pub fn adopt(driver: Arc<DriverContext<A>>, event: A::Event) -> Arc<Self> {
        let timeline = Timeline::new(driver, Weak::new());
        let position = timeline.advance();
        Arc::new(Self { event: event.into(), origin: Origin::Adopted, position, timeline })
    }

    pub(super) fn is_timed(&self) -> bool {
        self.origin == Origin::Spare { timed: true }
    }

    pub(super) fn take_event(&mut self) -> Option<A::Event> {
        self.event.take()
    }

    /// Makes it a [`new`](Self::new) fence of its timeline.
    pub(super) fn renew(&mut self, event: Option<A::Event>) {
        self.event = cell_of(event);
        self.position = self.timeline.advance();
    }

    /// Records it in its stream's stream, if it is pending.
    pub(super) fn record(
        &self,
        stream: &A::Stream,
        spare: impl FnOnce() -> Option<A::Event>,
    ) -> Result<&A::Event> {
        self.event.get_or_try_init(|| self.driver().record(stream, spare(), false))
    }

    /// The recorded event.
    pub(super) fn event(&self) -> Result<&A::Event> {
        self.event.get().map(Ok).unwrap_or_else(|| {
            let stream = self.timeline.stream.upgrade();
            let stream =
                stream.expect("only events hold pending fences, and they hold their queues");
            self.record(&stream.stream, || None)
        })
    }

    /// The event, for the user to ask the driver about.
    pub fn expose(&self) -> Result<&A::Event> {
        let event = self.event()?;
        // It may have been recorded only after its work was seen to end, and must not lag behind.
        if self.is_known_reached() && self.origin != Origin::Adopted {
            self.driver().call(|_| A::synchronize_event(event))?;
        }
        Ok(event)
    }

    pub fn driver(&self) -> &DriverContext<A> {
        &self.timeline.driver
    }

    /// Whether it is known to be reached, without asking the driver.
    pub fn is_known_reached(&self) -> bool {
        self.timeline.reached() >= self.position
    }

    pub fn is_reached(&self) -> Result<bool> {
        if !self.is_known_reached() && self.driver().call(|_| A::query_event(self.event()?))? {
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
            self.driver().call(|_| A::synchronize_event(self.event()?))?;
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
        let is_final = self.driver().has_stopped(&error);
        if !is_final {
            self.timeline.keep_failure(error);
        }
        is_final
    }

    /// Nanoseconds since another reached, timed fence of the same device.
    pub fn since(&self, earlier: &Self) -> Result<i64> {
        self.driver().call(|_| A::elapsed(earlier.event()?, self.event()?))
    }
}

fn cell_of<T>(value: Option<T>) -> OnceCell<T> {
    value.map_or_else(OnceCell::new, OnceCell::with_value)
}

impl<A: UrAdapter> Drop for Fence<A> {
    fn drop(&mut self) {
        if let (Some(event), Origin::Spare { timed }) = (self.event.take(), self.origin) {
            self.driver().return_event(event, timed);
        }
    }
}
