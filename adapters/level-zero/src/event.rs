//! Points in a stream.
//!
//! The core may record an [`Event`] again, or drop it, while streams still wait for what it marked
//! before. A native event allows neither, so each recording makes a new [`Point`], which streams
//! share. Its native event goes back to the pool when the last of them has let go.

use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::Instant;

use ur_core::sys::*;
use ur_core::{Error, Result};
use ze_sys::*;

use crate::api::{Owned, owned, poll, ze_call};
use crate::clock::{Clock, Reading};
use crate::context::{Context, DriverContext};
use crate::event_pool::Slot;
use crate::stream::{Origin, Stream};

pub struct Event {
    point: Option<Arc<Point>>,
    origin: Origin,
    timed: bool,
    clock: Clock,
}

impl Event {
    pub fn new(context: &Context, timed: bool) -> Self {
        Self { point: None, origin: Origin::default(), timed, clock: context.device.clock }
    }

    /// # Safety
    /// `handle` must be an event of this context, and outlive the work that waits for it.
    pub unsafe fn adopt(context: &Context, handle: ze_event_handle_t, owned: bool) -> Self {
        // SAFETY: the caller vouches for the handle, and says whether it is ours.
        let event = unsafe { owned!(handle, zeEventDestroy) }.only_if(owned);
        let point = Point::of(Source::Adopted(event), context);
        Self { point: Some(Arc::new(point)), ..Self::new(context, false) }
    }

    pub fn point(&self) -> Result<&Arc<Point>> {
        let unrecorded = || Error::new(UR_RESULT_ERROR_INVALID_EVENT, "the event marks no work");
        self.point.as_ref().ok_or_else(unrecorded)
    }

    pub fn record(&mut self, stream: &Stream) -> Result {
        self.point = Some(stream.mark(self.timed)?);
        self.origin = stream.as_origin();
        Ok(())
    }

    pub fn query(&self) -> Result<bool> {
        let point = self.point()?;
        if point.query()? { self.origin.settle(point).map(|()| true) } else { Ok(false) }
    }

    pub fn wait(&self) -> Result {
        let point = self.point()?;
        point.wait().and_then(|()| self.origin.settle(point))
    }

    /// Nanoseconds from this event to another. Both have been reached.
    pub fn elapsed(&self, to: &Self) -> Result<i64> {
        Ok(self.clock.elapsed(self.reading()?, to.reading()?))
    }

    fn reading(&self) -> Result<Reading> {
        match &self.point()?.source {
            Source::Pooled { slot, queued: Some(queued) } => {
                // SAFETY: the slot owns this aligned word, and the device has finished writing it.
                let ticks = unsafe { (slot.timestamp as *const u64).read_volatile() };
                Ok(Reading { ticks, queued: *queued })
            }
            _ => Err(Error::new(
                UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE,
                "the event was recorded without a timestamp",
            )),
        }
    }
}

/// One use of a native event. It must be kept until no command signals it or waits for it.
pub struct Point {
    source: Source,
    seen: AtomicBool,
    context: Arc<DriverContext>,
}

enum Source {
    /// `queued` is set if the device writes a timestamp.
    Pooled {
        slot: ManuallyDrop<Slot>,
        queued: Option<Instant>,
    },
    Adopted(Owned<_ze_event_handle_t>),
}

impl Point {
    pub fn new(context: &Context, timed: bool) -> Result<Self> {
        let slot = ManuallyDrop::new(context.shared.events.lock().take()?);
        Ok(Self::of(Source::Pooled { slot, queued: timed.then(Instant::now) }, context))
    }

    fn of(source: Source, context: &Context) -> Self {
        Self { source, seen: AtomicBool::new(false), context: context.shared.clone() }
    }

    pub fn handle(&self) -> ze_event_handle_t {
        match &self.source {
            Source::Pooled { slot, .. } => slot.event.get(),
            Source::Adopted(event) => event.get(),
        }
    }

    /// Where the device is to write the time, if the point is timed.
    pub fn timestamp(&self) -> Option<*mut u64> {
        match &self.source {
            Source::Pooled { slot, queued: Some(_) } => Some(slot.timestamp as *mut u64),
            _ => None,
        }
    }

    /// Whether the host already knows that it has been reached.
    pub fn was_seen(&self) -> bool {
        self.seen.load(Acquire)
    }

    pub fn note_reached(&self) {
        self.seen.store(true, Release);
    }

    pub fn query(&self) -> Result<bool> {
        // SAFETY: the event lives as long as the point.
        let reached = self.was_seen() || unsafe { poll!(zeEventQueryStatus(self.handle())) }?;
        if reached {
            self.note_reached();
        }
        Ok(reached)
    }

    pub fn wait(&self) -> Result {
        if !self.was_seen() {
            // SAFETY: the event lives as long as the point.
            unsafe { ze_call!(zeEventHostSynchronize(self.handle(), u64::MAX)) }?;
            self.note_reached();
        }
        Ok(())
    }
}

impl Drop for Point {
    fn drop(&mut self) {
        if let Source::Pooled { slot, .. } = &mut self.source {
            // SAFETY: the slot is not used again.
            self.context.events.lock().give_back(unsafe { ManuallyDrop::take(slot) });
        }
    }
}
