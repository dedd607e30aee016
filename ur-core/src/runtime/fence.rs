//! A point in a stream that the host and other streams can wait for.
//!
//! Recording a native event adds a twentieth to a launch, and many events are released unused.
//! So the fence at the very end of a stream may be *pending*: it is recorded when someone needs it,
//! or else before more work is added, if anyone still holds it then. Both go through the fence's
//! own cell, so they never overlap, and a query never waits for the stream's lock.

use std::sync::{Arc, Weak};

use super::DriverContext;
use super::sync::OnceCell;
use super::sync::atomic::{AtomicBool, Ordering::Relaxed};
use super::timeline::Timeline;
use crate::{Error, Result, UrAdapter};

/// Fences that are all to be waited for.
pub type Fences<A> = Vec<Arc<Fence<A>>>;

/// A position in a stream. Its native event goes back to the device's spares when it is dropped.
pub struct Fence<A: UrAdapter> {
    /// Empty while it is pending.
    event: OnceCell<A::Event>,
    /// A full stream may block whoever records it, and a query must not queue up behind them.
    is_being_recorded: AtomicBool,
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
        Self::at_end_of(timeline.clone(), event, Origin::Spare { timed })
    }

    /// Wraps the user's own event, which is on no stream of ours.
    pub fn adopt(driver: Arc<DriverContext<A>>, event: A::Event) -> Arc<Self> {
        Arc::new(Self::at_end_of(Timeline::new(driver, Weak::new()), Some(event), Origin::Adopted))
    }

    fn at_end_of(timeline: Arc<Timeline<A>>, event: Option<A::Event>, origin: Origin) -> Self {
        let (event, position) = (cell_of(event), timeline.advance());
        Self { event, is_being_recorded: AtomicBool::new(false), origin, position, timeline }
    }

    pub(super) fn is_timed(&self) -> bool {
        self.origin == Origin::Spare { timed: true }
    }

    pub(super) fn is_recorded(&self) -> bool {
        self.event.get().is_some()
    }

    pub(super) fn take_event(&mut self) -> Option<A::Event> {
        self.event.take()
    }

    /// Makes it a [`new`](Self::new) fence of its timeline.
    pub(super) fn renew(&mut self, event: Option<A::Event>) {
        self.event = cell_of(event);
        self.position = self.timeline.advance();
    }

    /// Records it in its stream, if it is pending.
    pub(super) fn record(
        &self,
        stream: &A::Stream,
        spare: impl FnOnce() -> Option<A::Event>,
    ) -> Result<&A::Event> {
        self.event.get_or_try_init(|| {
            self.is_being_recorded.store(true, Relaxed);
            let recorded = self.driver().record(stream, spare(), false);
            self.is_being_recorded.store(false, Relaxed);
            recorded
        })
    }

    /// The recorded event.
    pub(super) fn event(&self) -> Result<&A::Event> {
        self.event.get().map(Ok).unwrap_or_else(|| {
            let stream = self.timeline.stream.upgrade();
            let stream =
                stream.expect("only events hold pending fences, and they hold their queues");
            self.record(&stream.native, || None)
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

    fn driver(&self) -> &DriverContext<A> {
        &self.timeline.driver
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    /// A number that tells its stream from the others that exist.
    pub fn stream_key(&self) -> u64 {
        Arc::as_ptr(&self.timeline).addr() as u64
    }

    /// Whether reaching it means that `other` has been reached too.
    pub fn follows(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.timeline, &other.timeline) && self.position >= other.position
    }

    /// Whether it is known to be reached, without asking the driver.
    pub fn is_known_reached(&self) -> bool {
        self.timeline.reached() >= self.position
    }

    pub fn is_reached(&self) -> Result<bool> {
        if !self.is_known_reached() && !self.is_being_recorded.load(Relaxed) && self.ask_driver()? {
            self.timeline.mark_reached(self.position);
        }
        Ok(self.is_known_reached())
    }

    /// Whether its event has completed, which one that was recorded late does after it is reached.
    pub(super) fn ask_driver(&self) -> Result<bool> {
        self.driver().call(|_| A::query_event(self.event()?))
    }

    /// Whether the work before it is over, well or not, for a caller who cannot return a failure.
    pub fn has_passed(&self) -> bool {
        self.is_reached().unwrap_or_else(|error| self.timeline.keep_unless_final(error))
    }

    /// Waits until it is reached. Whether the commands before it went well is another question.
    pub fn wait(&self) -> Result {
        if !self.is_known_reached() {
            self.driver().call(|_| A::synchronize_event(self.event()?))?;
            self.timeline.mark_reached(self.position);
        }
        Ok(())
    }

    /// Adds the failures of the command that ends here, and began after the position `start`.
    #[inline]
    pub fn failures_since(&self, start: u64, errors: &mut Vec<Error>) {
        self.timeline.failures.of_command(start + 1..=self.position, errors);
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
