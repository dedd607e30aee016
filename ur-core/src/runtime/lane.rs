//! A native stream, with what we know of its progress.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::{Mutex, MutexGuard};

use super::fence::Timeline;
use super::{Connection, Fence};
use crate::{Command, Launch, Priority, Result, Transfer, UrAdapter};

/// How many runs of one kernel a lane remembers, to name them after a fault.
const REMEMBERED_KERNELS: usize = 8;

/// One stream. An in-order queue has one lane, and an out-of-order queue several.
pub struct Lane<A: UrAdapter> {
    end: Mutex<End<A>>,
    /// The latest kernels, each with the position before its first launch in a row. It has a lock
    /// of its own because a fault reads it from any thread, whichever lane that thread holds.
    kernels: Mutex<VecDeque<(Arc<str>, u64)>>,
    /// The user has the native stream, so it may hold work that we did not count.
    is_exposed: AtomicBool,
    stream: A::Stream,
    timeline: Arc<Timeline<A>>,
}

struct End<A: UrAdapter> {
    /// The fence after the last thing added, if there is one.
    fence: Option<Arc<Fence<A>>>,
    kernel: Option<Arc<str>>,
}

impl<A: UrAdapter> Lane<A> {
    pub fn create(connection: &Arc<Connection<A>>, priority: Priority) -> Result<Arc<Self>> {
        Ok(Self::new(connection, connection.call(|native| A::create_stream(native, priority))?))
    }

    pub fn new(connection: &Arc<Connection<A>>, stream: A::Stream) -> Arc<Self> {
        let lane = Arc::new(Self {
            end: Mutex::new(End { fence: None, kernel: None }),
            kernels: Mutex::default(),
            is_exposed: AtomicBool::new(false),
            stream,
            timeline: Timeline::new(connection.clone()),
        });
        connection.add_lane(&lane);
        lane
    }

    /// The native stream, for the user to add work to.
    pub fn expose(&self) -> &A::Stream {
        self.is_exposed.store(true, Ordering::Relaxed);
        &self.stream
    }

    fn is_exposed(&self) -> bool {
        self.is_exposed.load(Ordering::Relaxed)
    }

    /// Whether it is known to have finished everything, without asking the driver.
    pub fn is_known_idle(&self) -> bool {
        self.timeline.reached() == self.timeline.submitted() && !self.is_exposed()
    }

    /// Whether `fence` is the last thing that was added.
    pub fn ends_with(&self, fence: &Fence<A>) -> bool {
        Arc::ptr_eq(&fence.timeline, &self.timeline) && fence.position == self.timeline.submitted()
    }

    /// Takes the right to add to the lane.
    #[inline]
    pub fn lock(&self) -> Recorder<'_, A> {
        Recorder { lane: self, end: self.end.lock() }
    }

    /// A fence after all that was added so far, unless that is known to have finished.
    pub fn unfinished(&self) -> Result<Option<Arc<Fence<A>>>> {
        if self.is_known_idle() { Ok(None) } else { self.lock().fence().map(Some) }
    }

    /// [`unfinished`](Self::unfinished), for a clean-up: it reports failures, and waits if it gets
    /// no fence. `None` if the driver allows neither, though the device may still be working.
    pub(super) fn unfinished_or_wait(&self) -> Option<Option<Arc<Fence<A>>>> {
        let connection = &self.timeline.connection;
        let settle = |outcome: Result<_>| match outcome {
            Ok(fence) => Some(fence),
            Err(error) => {
                let is_final = connection.has_stopped(&error);
                connection.report_cleanup(Err(error));
                is_final.then_some(None)
            }
        };
        let wait = || settle(self.finish().map(|()| None));
        settle(self.unfinished()).or_else(wait).or_else(wait)
    }

    /// Waits for all that was added so far. Other threads may add more meanwhile.
    pub fn finish(&self) -> Result {
        let position = self.timeline.submitted();
        if !self.is_known_idle() {
            self.timeline.connection.call(|_| A::synchronize_stream(&self.stream))?;
            self.timeline.mark_reached(position);
        }
        self.timeline.claim_failure()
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

impl<A: UrAdapter> Drop for Lane<A> {
    fn drop(&mut self) {
        if self.timeline.connection.check().is_ok() {
            self.finish().unwrap_or_else(|error| error.report());
        }
    }
}

/// The right to add to a lane.
pub struct Recorder<'a, A: UrAdapter> {
    lane: &'a Lane<A>,
    end: MutexGuard<'a, End<A>>,
}

impl<A: UrAdapter> Recorder<'_, A> {
    /// Makes later work wait for the fences.
    #[inline]
    pub fn wait_for_all(&mut self, fences: &[Arc<Fence<A>>]) -> Result {
        for fence in fences {
            if !fence.is_known_reached() && !Arc::ptr_eq(&fence.timeline, &self.lane.timeline) {
                self.add(|stream| A::wait_event(stream, fence.native()))?;
            }
        }
        Ok(())
    }

    pub fn transfer(&mut self, transfer: Transfer<'_>) -> Result {
        tracing::debug!("{transfer:x?} on {}", self.lane.timeline.connection.device);
        self.submit(&Command::Transfer(transfer))
    }

    #[inline]
    pub fn launch(&mut self, name: &Arc<str>, launch: Launch<'_, A>) -> Result {
        let device = self.lane.timeline.connection.device;
        tracing::debug!(
            "launch {name:?} {:?} with {:x?} on {device}",
            launch.shape,
            launch.arguments
        );
        self.note_kernel(name);
        self.submit(&Command::Launch(launch))
    }

    /// Remembers what is about to run, in case it faults.
    #[inline]
    pub fn note_kernel(&mut self, name: &Arc<str>) {
        if self.end.kernel.as_ref().is_none_or(|last| !Arc::ptr_eq(last, name)) {
            self.end.kernel = Some(name.clone());
            let mut kernels = self.lane.kernels.lock();
            if kernels.len() == REMEMBERED_KERNELS {
                kernels.pop_front();
            }
            kernels.push_back((name.clone(), self.lane.timeline.submitted()));
        }
    }

    #[inline]
    pub fn submit(&mut self, command: &Command<'_, A>) -> Result {
        // SAFETY: an address is either the user's, who vouches for it by the rules of the UR API,
        // or in `Retiring` memory, which outlasts the work.
        self.add(|stream| unsafe { A::submit(stream, command) })
    }

    /// Whether nothing can have been added since `fence`.
    pub fn ends_with(&self, fence: &Fence<A>) -> bool {
        self.lane.ends_with(fence) && !self.lane.is_exposed()
    }

    /// A fence after all that was added so far.
    #[inline]
    pub fn fence(&mut self) -> Result<Arc<Fence<A>>> {
        match &self.end.fence {
            Some(fence) if self.ends_with(fence) => Ok(fence.clone()),
            _ => self.record(false),
        }
    }

    /// A new fence, which tells the time if `timed`.
    pub fn record(&mut self, timed: bool) -> Result<Arc<Fence<A>>> {
        let fence = Fence::record(&self.lane.stream, &self.lane.timeline, timed)?;
        Ok(self.end.fence.insert(fence).clone())
    }

    #[inline]
    fn add(&mut self, add: impl FnOnce(&A::Stream) -> Result) -> Result {
        let added = self.lane.timeline.connection.call(|_| add(&self.lane.stream));
        // Counted even if it failed, since a part of it may be running. Counted only now, so that
        // a `finish` that sees the new count also finds the work in the stream.
        self.end.fence = None;
        self.lane.timeline.advance();
        added
    }
}
