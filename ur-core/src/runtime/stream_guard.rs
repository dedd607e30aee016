//! Adding work and fences to a stream.

use std::sync::Arc;
use std::sync::atomic::{self, Ordering};

use parking_lot::MutexGuard;

use super::{Fence, Stream};
use crate::{Argument, Command, Launch, Result, Shape, Transfer, UrAdapter};

/// The right to add to a stream.
pub struct StreamGuard<'a, A: UrAdapter> {
    stream: &'a Stream<A>,
    end: MutexGuard<'a, End<A>>,
}

/// What a stream's lock guards.
pub(super) struct End<A: UrAdapter> {
    latest: Option<Arc<Fence<A>>>,
    /// Whether `latest` may be pending, with no work after it.
    is_pending: bool,
    /// The fence before `latest`, and the untimed event of one before that. In a chain of commands
    /// nobody holds these any more, so they serve again, with no allocation and no further lock.
    earlier: Option<Arc<Fence<A>>>,
    spare: Option<A::Event>,
    /// The address of the name that the stream remembered last, and so keeps alive.
    kernel: usize,
}

impl<A: UrAdapter> End<A> {
    pub fn new() -> Self {
        Self { latest: None, is_pending: false, earlier: None, spare: None, kernel: 0 }
    }
}

impl<'a, A: UrAdapter> StreamGuard<'a, A> {
    pub(super) fn new(stream: &'a Stream<A>, end: MutexGuard<'a, End<A>>) -> Self {
        Self { stream, end }
    }

    /// Makes later work wait for the fence.
    #[inline]
    pub fn wait_for(&mut self, fence: &Fence<A>) -> Result {
        if Arc::ptr_eq(&fence.timeline, &self.stream.timeline) || fence.is_known_reached() {
            return Ok(());
        }
        let event = fence.event()?;
        self.add(|stream| A::wait_event(stream, event))
    }

    #[inline]
    pub fn transfer(&mut self, transfer: Transfer<'_>) -> Result {
        tracing::debug!("{transfer:x?} on {}", self.stream.timeline.driver.device);
        self.submit(&Command::Transfer(transfer))
    }

    #[inline(always)]
    pub fn launch(&mut self, name: &Arc<str>, launch: Launch<'_, A>) -> Result {
        if tracing::level_filters::LevelFilter::current() >= tracing::Level::DEBUG {
            self.log_launch(name, launch.shape, launch.arguments);
        }
        self.note_kernel(name);
        self.submit(&Command::Launch(launch))
    }

    #[cold]
    fn log_launch(&self, name: &str, shape: Shape, arguments: &[Argument<'_>]) {
        let device = self.stream.timeline.driver.device;
        tracing::debug!("launch {name:?} {shape:?} with {arguments:x?} on {device}");
    }

    /// Remembers what is about to run, in case it faults.
    #[inline(always)]
    pub fn note_kernel(&mut self, name: &Arc<str>) {
        let address = Arc::as_ptr(name).addr();
        if self.end.kernel != address {
            self.end.kernel = address;
            self.stream.remember_kernel(name);
        }
    }

    #[inline(always)]
    pub fn submit(&mut self, command: &Command<'_, A>) -> Result {
        // SAFETY: we hold the stream's lock. An address is either the user's, who vouches for it by
        // the rules of the UR API, or in `Retiring` memory, which outlasts the work.
        self.add(
            #[inline(always)]
            |stream| unsafe { A::submit(stream, command) },
        )
    }

    /// Whether nothing can have been added since `fence`.
    pub fn ends_with(&self, fence: &Fence<A>) -> bool {
        self.stream.ends_with(fence) && !self.stream.timeline.is_exposed()
    }

    /// A fence after all that was added so far.
    pub fn fence(&mut self) -> Result<Arc<Fence<A>>> {
        match self.fence_at_end() {
            Some(fence) => self.settle().map(|()| fence),
            None => self.new_fence(false),
        }
    }

    /// A [`fence`](Self::fence) that may be left pending. Whoever holds it must keep the stream alive.
    pub fn pending_fence(&mut self) -> Result<Arc<Fence<A>>> {
        // If the user has the stream, we do not hear of the next command.
        self.fence_at_end().map_or_else(|| self.new_fence(!self.stream.timeline.is_exposed()), Ok)
    }

    /// A new fence that tells the time.
    pub fn timed_fence(&mut self) -> Result<Arc<Fence<A>>> {
        self.settle()?;
        let Stream { stream, timeline, .. } = self.stream;
        let event = timeline.driver.record(stream, None, true)?;
        Ok(self.push(Arc::new(Fence::new(timeline, Some(event), true))))
    }

    fn fence_at_end(&self) -> Option<Arc<Fence<A>>> {
        self.end.latest.as_ref().filter(|latest| self.ends_with(latest)).cloned()
    }

    #[inline(always)]
    fn new_fence(&mut self, is_pending: bool) -> Result<Arc<Fence<A>>> {
        let (Stream { stream, timeline, .. }, end) = (self.stream, &mut *self.end);
        let mut earlier = end.earlier.take().filter(|fence| !fence.is_timed());
        let mut unused = earlier.as_mut().and_then(Arc::get_mut);
        let spare = unused.as_mut().and_then(|fence| fence.take_event());
        let event = match (is_pending, spare) {
            (false, spare) => Some(timeline.driver.record(stream, spare, false)?),
            (true, None) => None,
            (true, Some(spare)) => {
                if let Some(extra) = end.spare.replace(spare) {
                    timeline.driver.return_event(extra, false);
                }
                None
            }
        };
        end.is_pending = is_pending;
        match unused {
            Some(fence) => fence.renew(event),
            None => earlier = Some(Arc::new(Fence::new(timeline, event, false))),
        }
        Ok(self.push(earlier.expect("it was renewed or made")))
    }

    /// From now on the user may add work too.
    pub(super) fn expose(&mut self) -> Result {
        self.settle().map(|()| self.stream.timeline.expose())
    }

    #[inline]
    fn push(&mut self, fence: Arc<Fence<A>>) -> Arc<Fence<A>> {
        self.end.earlier = self.end.latest.replace(fence.clone());
        fence
    }

    /// Records the pending fence, if anyone but the stream holds it.
    fn settle(&mut self) -> Result {
        let End { latest: Some(latest), is_pending: true, spare, .. } = &mut *self.end else {
            return Ok(());
        };
        if Arc::strong_count(latest) > 1 {
            latest.record(&self.stream.stream, || spare.take())?;
        }
        // A holder that has just let go may have recorded it first.
        atomic::fence(Ordering::Acquire);
        Ok(())
    }

    #[inline(always)]
    fn add(&mut self, add: impl FnOnce(&A::Stream) -> Result) -> Result {
        if self.end.is_pending {
            self.settle()?;
            self.end.is_pending = false;
        }
        let Stream { stream, timeline, .. } = self.stream;
        let added = timeline.driver.call(
            #[inline(always)]
            |_| add(stream),
        );
        // Counted even if it failed, since a part of it may be running. Counted only now, so that
        // a `finish` that sees the new count also finds the work in the stream.
        timeline.advance();
        added
    }
}
