//! A native stream, with what we know of its progress.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use super::stream_guard::End;
use super::timeline::Timeline;
use super::{DriverContext, Fence, StreamGuard};
use crate::{Priority, Result, UrAdapter};

/// How many runs of one kernel a stream remembers, to name them after a fault.
const REMEMBERED_KERNELS: usize = 8;

/// One stream. An in-order queue has one stream, and an out-of-order queue several.
pub struct Stream<A: UrAdapter> {
    end: Mutex<End<A>>,
    /// The latest kernels, each with the position before its first launch in a row. It has a lock
    /// of its own because a fault reads it from any thread, whichever stream that thread holds.
    kernels: Mutex<VecDeque<(Arc<str>, u64)>>,
    pub(super) stream: A::Stream,
    pub(super) timeline: Arc<Timeline<A>>,
}

impl<A: UrAdapter> Stream<A> {
    pub fn create(driver: &Arc<DriverContext<A>>, priority: Priority) -> Result<Arc<Self>> {
        Ok(Self::new(driver, driver.call(|native| A::create_stream(native, priority))?))
    }

    /// A stream over the user's stream.
    pub fn adopt(driver: &Arc<DriverContext<A>>, stream: A::Stream) -> Arc<Self> {
        let stream = Self::new(driver, stream);
        stream.timeline.expose();
        stream
    }

    fn new(driver: &Arc<DriverContext<A>>, stream: A::Stream) -> Arc<Self> {
        let stream = Arc::new_cyclic(|this| Self {
            end: Mutex::new(End::new()),
            kernels: Mutex::default(),
            stream,
            timeline: Timeline::new(driver.clone(), this.clone()),
        });
        driver.add_stream(&stream.timeline);
        stream
    }

    /// The native stream, for the user to add work to.
    pub fn expose(&self) -> Result<&A::Stream> {
        if !self.timeline.is_exposed() {
            self.lock().expose()?;
        }
        Ok(&self.stream)
    }

    /// Whether it is known to have finished everything, without asking the driver.
    pub fn is_known_idle(&self) -> bool {
        self.timeline.is_idle()
    }

    /// Whether `fence` is the last thing that we added.
    pub fn ends_with(&self, fence: &Fence<A>) -> bool {
        Arc::ptr_eq(&fence.timeline, &self.timeline) && fence.position == self.timeline.submitted()
    }

    /// Takes the right to add to the stream.
    #[inline(always)]
    pub fn lock(&self) -> StreamGuard<'_, A> {
        StreamGuard::new(self, self.end.lock())
    }

    /// A fence after all that was added so far, unless that is known to have finished.
    pub fn unfinished(&self) -> Result<Option<Arc<Fence<A>>>> {
        if self.is_known_idle() { Ok(None) } else { self.lock().fence().map(Some) }
    }

    /// [`unfinished`](Self::unfinished), for a clean-up: it reports failures, and waits if it gets
    /// no fence. `None` if the driver allows neither, though the device may still be working.
    pub(super) fn unfinished_or_wait(&self) -> Option<Option<Arc<Fence<A>>>> {
        let driver = &self.timeline.driver;
        let settle = |outcome: Result<_>| match outcome {
            Ok(fence) => Some(fence),
            Err(error) => {
                let is_final = driver.has_stopped(&error);
                driver.report_cleanup(Err(error));
                is_final.then_some(None)
            }
        };
        let wait = || settle(self.finish().map(|()| None));
        settle(self.unfinished()).or_else(wait).or_else(wait)
    }

    /// Waits for all that was added so far. Other threads may add more meanwhile.
    #[inline]
    pub fn finish(&self) -> Result {
        if !self.is_known_idle() {
            self.synchronize()?;
        }
        self.timeline.claim_failure()
    }

    fn synchronize(&self) -> Result {
        let position = self.timeline.submitted();
        self.timeline.driver.call(|_| A::synchronize_stream(&self.stream))?;
        self.timeline.mark_reached(position);
        Ok(())
    }

    pub(super) fn remember_kernel(&self, name: &Arc<str>) {
        let mut kernels = self.kernels.lock();
        if kernels.len() == REMEMBERED_KERNELS {
            kernels.pop_front();
        }
        kernels.push_back((name.clone(), self.timeline.submitted()));
    }

    pub(super) fn kernels_in_flight(&self) -> Vec<String> {
        let kernels = self.kernels.lock();
        let ends =
            kernels.iter().skip(1).map(|(_, start)| *start).chain([self.timeline.submitted()]);
        // A launch that is still being made is not counted yet, but may be running.
        let reached = self.timeline.reached();
        let unfinished =
            kernels.iter().zip(ends).filter(|((_, start), end)| (start + 1).max(*end) > reached);
        unfinished.map(|((name, _), _)| name.to_string()).collect()
    }
}

impl<A: UrAdapter> Drop for Stream<A> {
    fn drop(&mut self) {
        let Timeline { driver, .. } = &*self.timeline;
        driver.remove_stream(&self.timeline);
        // Even a stream that is known to be idle may hold an event that was recorded late.
        if driver.check().is_ok() {
            let finished = self.synchronize().and_then(|()| self.timeline.claim_failure());
            finished.unwrap_or_else(|error| error.report());
        }
    }
}
