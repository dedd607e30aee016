//! Adding work and fences to a stream.

use std::sync::Arc;

use urus_maths::Routine;

use super::sync::atomic::{self, Ordering};
use super::sync::{MutexGuard, rank};
use super::{Fence, Stream};
use crate::{Command, ImageCopy, Launch, Result, UrAdapter, Workspace};

/// Stands for the epoch of a stream that is not listed as busy.
const UNLISTED: u64 = u64::MAX;

/// The right to add to a stream.
pub struct StreamGuard<'a, A: UrAdapter> {
    stream: &'a Stream<A>,
    end: MutexGuard<'a, End<A>, { rank::STREAM }>,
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
    /// The epoch of its latest work, or [`UNLISTED`].
    epoch: u64,
    /// It was exposed, and may by now hold work of the user's that is none of our business.
    is_concealed: bool,
}

impl<A: UrAdapter> End<A> {
    pub fn new() -> Self {
        let (latest, is_pending, earlier, spare, kernel, is_concealed) = Default::default();
        Self { latest, is_pending, earlier, spare, kernel, epoch: UNLISTED, is_concealed }
    }
}

impl<'a, A: UrAdapter> StreamGuard<'a, A> {
    pub(super) fn new(
        stream: &'a Stream<A>,
        end: MutexGuard<'a, End<A>, { rank::STREAM }>,
    ) -> Self {
        Self { stream, end }
    }

    pub(super) fn unlock(self) -> &'a Stream<A> {
        self.stream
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

    /// Adds a command. If it runs kernels, its name is remembered in case it faults.
    #[inline(always)]
    pub fn submit(&mut self, command: &Command<'_, A>, name: Option<&Arc<str>>) -> Result {
        if tracing::level_filters::LevelFilter::current() >= tracing::Level::DEBUG {
            let device = self.stream.timeline.driver.device;
            match (command, name) {
                (&Command::Launch(Launch { shape, arguments, .. }), Some(name)) => {
                    log(format_args!("launch {name:?} {shape:?} with {arguments:x?} on {device}"));
                }
                (&Command::Transfer(transfer), _) => log(format_args!("{transfer:x?} on {device}")),
                _ => {}
            }
        }
        if let Some(name) = name {
            self.remember_kernel(name);
        }
        let latest_of_its_kind = match command {
            Command::Launch(_) | Command::Graph(_) => Some(&self.stream.last_kernel),
            Command::Transfer(_) => Some(&self.stream.last_transfer),
            Command::HostTask(_) => self.mark_device_work().map(|()| None)?,
        };
        // SAFETY: we hold the stream's lock. An address is either the user's, who vouches for it by
        // the rules of the UR API, or in `Memory`, which outlasts the work.
        let added = self.add(
            #[inline(always)]
            |stream| unsafe { A::submit(stream, command) },
        );
        if let Some(latest) = latest_of_its_kind {
            latest.store(self.position(), Ordering::Relaxed);
        }
        added
    }

    /// Adds a library's routine, which counts as a kernel of this name.
    pub fn submit_routine(&mut self, routine: &Routine, at: Workspace, name: &Arc<str>) -> Result {
        tracing::debug!("{routine:x?} on {}", self.stream.timeline.driver.device);
        // SAFETY: as in `submit`.
        self.add_kernel(name, |stream| unsafe { A::submit_routine(stream, routine, at) })
    }

    /// Adds a launch in clusters of so many groups.
    pub fn submit_in_clusters(
        &mut self,
        launch: &Launch<'_, A>,
        cluster: [u32; 3],
        name: &Arc<str>,
    ) -> Result {
        // SAFETY: as in `submit`.
        self.add_kernel(name, |stream| unsafe { A::submit_in_clusters(stream, launch, cluster) })
    }

    fn add_kernel(&mut self, name: &Arc<str>, add: impl FnOnce(&A::Stream) -> Result) -> Result {
        self.remember_kernel(name);
        let added = self.add(add);
        self.stream.last_kernel.store(self.position(), Ordering::Relaxed);
        added
    }

    /// Adds a copy of the driver's own images.
    pub fn submit_image_copy(&mut self, copy: &ImageCopy) -> Result {
        tracing::debug!("{copy:x?} on {}", self.stream.timeline.driver.device);
        let images = A::native_images().expect("it has made the image");
        // SAFETY: as in `submit`.
        let added = self.add(|stream| unsafe { images.copy(stream, copy) });
        self.stream.last_transfer.store(self.position(), Ordering::Relaxed);
        added
    }

    /// Records an event that is no fence of ours.
    pub fn record_for_user(&mut self, event: &mut A::Event) -> Result {
        self.add(|stream| A::record_event(stream, event))
    }

    #[inline(always)]
    fn remember_kernel(&mut self, name: &Arc<str>) {
        if Arc::as_ptr(name).addr() != self.end.kernel {
            self.end.kernel = Arc::as_ptr(name).addr();
            self.stream.remember_kernel(name);
        }
    }

    /// How many things have been added.
    #[inline(always)]
    pub fn position(&self) -> u64 {
        self.stream.timeline.submitted()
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
        let Stream { native, timeline, .. } = self.stream;
        let event = timeline.driver.record(native, None, true)?;
        Ok(self.push(Arc::new(Fence::new(timeline, Some(event), true))))
    }

    /// A timed fence with nothing after it. It may have been reached long ago.
    pub fn timed_fence_at_end(&mut self) -> Result<Arc<Fence<A>>> {
        self.fence_at_end().filter(|it| it.is_timed()).map_or_else(|| self.timed_fence(), Ok)
    }

    pub(super) fn latest_recorded(&self) -> Option<Arc<Fence<A>>> {
        let mut fences = [&self.end.latest, &self.end.earlier].into_iter().flatten();
        fences.find(|fence| fence.is_recorded()).cloned()
    }

    fn fence_at_end(&self) -> Option<Arc<Fence<A>>> {
        self.end.latest.as_ref().filter(|latest| self.ends_with(latest)).cloned()
    }

    #[inline(always)]
    fn new_fence(&mut self, is_pending: bool) -> Result<Arc<Fence<A>>> {
        let (Stream { native, timeline, .. }, end) = (self.stream, &mut *self.end);
        let mut earlier = end.earlier.take().filter(|fence| !fence.is_timed());
        let mut unused = earlier.as_mut().and_then(Arc::get_mut);
        let spare = unused.as_mut().and_then(|fence| fence.take_event());
        let event = match (is_pending, spare) {
            (false, spare) => Some(timeline.driver.record(native, spare, false)?),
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
        self.settle()?;
        self.enter_epoch()?;
        self.stream.timeline.driver.activity.join(self.stream.id, true);
        self.stream.timeline.set_exposed(true);
        Ok(())
    }

    pub(super) fn conceal(&mut self) {
        self.stream.timeline.set_exposed(false);
        self.end.is_concealed = true;
        self.leave_if_idle();
    }

    pub(super) fn is_concealed(&self) -> bool {
        self.end.is_concealed
    }

    /// Says whether the stream is off the list of busy ones now.
    pub(super) fn leave_if_idle(&mut self) -> bool {
        let is_idle = self.stream.is_known_idle();
        if is_idle {
            self.end.epoch = UNLISTED;
            self.stream.timeline.driver.activity.leave(self.stream.id);
        }
        is_idle
    }

    pub(super) fn mark_if_exposed(&mut self) -> Result {
        if self.stream.timeline.is_exposed() { self.enter_epoch() } else { Ok(()) }
    }

    /// Lists the stream as busy, or else marks the end of its work so far. What follows is of the
    /// present epoch.
    #[cold]
    fn enter_epoch(&mut self) -> Result {
        let Stream { timeline, marks, id, .. } = self.stream;
        let activity = &timeline.driver.activity;
        let end = match self.end.epoch {
            UNLISTED => {
                activity.join(*id, false);
                None
            }
            _ if timeline.is_idle() => None,
            _ => Some(self.fence()?),
        };
        self.end.epoch = activity.epoch();
        marks.close(end, self.end.epoch);
        Ok(())
    }

    /// A host task may block for long, so the device's work before it gets an end of its own.
    fn mark_device_work(&mut self) -> Result {
        let Stream { last_kernel, last_transfer, marks, timeline, .. } = self.stream;
        let last = last_kernel.load(Ordering::Relaxed).max(last_transfer.load(Ordering::Relaxed));
        let is_unmarked = last > timeline.reached() && marks.covering(last).is_none();
        if is_unmarked { self.enter_epoch() } else { Ok(()) }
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
            latest.record(&self.stream.native, || spare.take())?;
        }
        // A holder that has just let go may have recorded it first.
        atomic::fence(Ordering::Acquire);
        Ok(())
    }

    #[inline(always)]
    fn add(&mut self, add: impl FnOnce(&A::Stream) -> Result) -> Result {
        let Stream { native, timeline, .. } = self.stream;
        if self.end.epoch != timeline.driver.activity.epoch() {
            self.enter_epoch()?;
        }
        if self.end.is_pending {
            self.settle()?;
            self.end.is_pending = false;
        }
        let added = timeline.driver.call(
            #[inline(always)]
            |_| add(native),
        );
        // Counted even if it failed, since a part of it may be running. Counted only now, so that
        // a `finish` that sees the new count also finds the work in the stream.
        timeline.advance();
        added
    }
}

#[cold]
fn log(line: std::fmt::Arguments<'_>) {
    tracing::debug!("{line}");
}
