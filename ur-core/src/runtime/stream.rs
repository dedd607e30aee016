//! A native stream, with what we know of its progress.

use std::collections::VecDeque;
use std::sync::Arc;

use super::marks::Marks;
use super::stream_guard::End;
use super::sync::atomic::{AtomicU64, Ordering::Relaxed};
use super::sync::{Mutex, rank};
use super::timeline::Timeline;
use super::{DriverContext, Fence, StreamGuard, Unreported};
use crate::{Error, Failures, Priority, Result, UrAdapter};

/// How many runs of one kernel a stream remembers, to name them after a fault.
const REMEMBERED_KERNELS: usize = 8;

/// How often a stream that is being dropped tries again after a wait has failed.
const LAST_WAITS: usize = 8;

/// How far to go to learn a stream's progress. Neither way waits for its lock.
#[derive(Clone, Copy, PartialEq)]
pub enum Probe {
    /// Ask about the fences that it has.
    Query,
    /// Also record one, which a full stream may block.
    Record,
}

pub struct Stream<A: UrAdapter> {
    end: Mutex<End<A>, { rank::STREAM }>,
    pub(super) marks: Marks<A>,
    /// The latest kernels, each with the position before its first launch in a row. It has a lock
    /// of its own because a fault reads it from any thread, whichever stream that thread holds.
    kernels: Mutex<VecDeque<(Arc<str>, u64)>>,
    /// The positions of the latest commands that can touch any memory, and that touch only what
    /// they name.
    pub(super) last_kernel: AtomicU64,
    pub(super) last_transfer: AtomicU64,
    pub(super) id: u64,
    pub(super) native: A::Stream,
    pub(super) timeline: Arc<Timeline<A>>,
}

impl<A: UrAdapter> Stream<A> {
    pub fn create(driver: &Arc<DriverContext<A>>, priority: Priority) -> Result<Arc<Self>> {
        Ok(Self::new(driver, driver.call(|native| A::create_stream(native, priority))?))
    }

    /// Wraps the user's stream.
    pub fn adopt(driver: &Arc<DriverContext<A>>, native: A::Stream) -> Result<Arc<Self>> {
        let stream = Self::new(driver, native);
        stream.expose()?;
        Ok(stream)
    }

    fn new(driver: &Arc<DriverContext<A>>, mut native: A::Stream) -> Arc<Self> {
        Arc::new_cyclic(|this| {
            let timeline = Timeline::new(driver.clone(), this.clone());
            A::report_to(&mut native, Failures::new(&timeline));
            let (kernels, last_kernel, last_transfer) = Default::default();
            Self {
                end: Mutex::new(End::new()),
                marks: Marks::new(),
                kernels,
                last_kernel,
                last_transfer,
                id: driver.activity.add(this.clone()),
                native,
                timeline,
            }
        })
    }

    /// The native stream, for the user to add work to.
    pub fn expose(&self) -> Result<&A::Stream> {
        if !self.timeline.is_exposed() {
            self.lock().expose()?;
        }
        Ok(&self.native)
    }

    /// What the user adds to it from now on is no concern of ours.
    pub fn stop_watching_the_user(&self) {
        if self.timeline.is_exposed() {
            self.lock().conceal();
        }
    }

    /// Has the backend hold nothing back.
    pub fn flush(&self) -> Result {
        self.timeline.driver.call(|_| A::flush_stream(&self.native))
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

    pub(super) fn try_lock(&self) -> Option<StreamGuard<'_, A>> {
        Some(StreamGuard::new(self, self.end.try_lock()?))
    }

    /// A fence after all that was added so far, unless that is known to have finished.
    pub fn unfinished(&self) -> Result<Option<Arc<Fence<A>>>> {
        if self.is_known_idle() { Ok(None) } else { self.lock().fence().map(Some) }
    }

    /// Whether it has finished everything. One that is being added to has not.
    pub fn poll(&self, probe: Probe) -> Result<bool> {
        if self.is_known_idle() {
            return Ok(true);
        }
        let Some(latest) = self.try_lock().map(|guard| guard.latest_recorded()) else {
            return Ok(false);
        };
        if !latest.map_or(Ok(true), |fence| fence.is_reached())? {
            return Ok(false);
        }
        if probe == Probe::Query || self.is_known_idle() {
            return Ok(self.is_known_idle());
        }
        let end = self.try_lock().map(|mut guard| guard.fence()).transpose()?;
        end.map_or(Ok(false), |fence| fence.is_reached())
    }

    /// The epoch of its oldest unfinished work, or `u64::MAX` if it has none. The driver is asked
    /// only about epochs up to `newest`.
    pub(super) fn oldest_epoch(&self, newest: u64, probe: Probe) -> Result<u64> {
        let probe = if self.timeline.is_exposed() { Probe::Query } else { probe };
        let find = || loop {
            match self.marks.oldest() {
                _ if self.leave_if_idle() => break Result::Ok(u64::MAX),
                (epoch, _) if epoch > newest => break Ok(epoch),
                (_, Some(end)) if end.is_reached()? => {}
                (_, None) if self.poll(probe)? => {
                    self.leave_if_idle();
                    break Ok(u64::MAX);
                }
                (epoch, _) => break Ok(epoch),
            }
        };
        find().or_else(|error| match self.timeline.keep_unless_final(error.clone()) {
            true => Ok(u64::MAX),
            false => Err(error),
        })
    }

    /// Says whether it is off the list of busy streams now.
    pub(super) fn leave_if_idle(&self) -> bool {
        self.is_known_idle() && self.try_lock().is_some_and(|mut guard| guard.leave_if_idle())
    }

    /// Waits for all that was added so far, and adds its failures. Other threads may add more.
    #[inline]
    pub fn finish(&self, which: Unreported, errors: &mut Vec<Error>) {
        let position = self.timeline.submitted();
        let waited = if self.is_known_idle() { Ok(()) } else { self.synchronize(position) };
        errors.extend(waited.err());
        self.timeline.failures.up_to(position.min(self.timeline.reached()), which, errors);
    }

    fn synchronize(&self, position: u64) -> Result {
        self.timeline.driver.call(|_| A::synchronize_stream(&self.native))?;
        self.timeline.mark_reached(position);
        Ok(())
    }

    /// Waits for its kernels, and perhaps its transfers, but not for the host tasks after them.
    pub(super) fn wait_for_device_work(&self, with_transfers: bool) -> Result {
        let transfer = if with_transfers { self.last_transfer.load(Relaxed) } else { 0 };
        let position = transfer.max(self.last_kernel.load(Relaxed));
        let is_exposed = self.timeline.is_exposed();
        match self.marks.covering(position) {
            _ if !is_exposed && self.timeline.reached() >= position => Ok(()),
            Some(mark) if !is_exposed => mark.wait(),
            _ => self.synchronize(self.timeline.submitted()),
        }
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
        unfinished.map(|((name, _), _)| urus_compiler::Readable(name).to_string()).collect()
    }

    /// Even a stream that is known to be idle may hold an event that was recorded late.
    fn holds_nothing(&self) -> Result<bool> {
        let Some(guard) = self.try_lock().filter(|_| self.is_known_idle()) else {
            return Ok(false);
        };
        let latest = guard.latest_recorded().filter(|_| !guard.is_concealed());
        drop(guard);
        latest.map_or(Ok(true), |fence| fence.ask_driver())
    }

    /// Logs the failures that no call has reported, when none is going to.
    pub(super) fn report_untold(&self) {
        let mut errors = Vec::new();
        self.timeline.failures.up_to(u64::MAX, Unreported::ToAnyone, &mut errors);
        Error::first_of(errors).unwrap_or_else(Error::report);
    }
}

impl<A: UrAdapter> Drop for Stream<A> {
    fn drop(&mut self) {
        let driver = &self.timeline.driver;
        // On HIP, even a wait for an empty stream can get behind another stream's work.
        let wait = || match self.holds_nothing()? {
            true => Ok(()),
            false => self.synchronize(self.timeline.submitted()),
        };
        if driver.check().is_ok()
            && let Err(error) = wait()
        {
            // Once it has gone, nothing keeps the memory that its work may still use.
            _ = (0..LAST_WAITS).any(|_| driver.has_stopped(&error) || wait().is_ok());
            error.report();
        }
        self.report_untold();
        driver.activity.remove(self.id);
    }
}

#[cfg(test)]
mod tests {
    use super::super::mock::Bench;
    use super::*;

    #[test]
    fn a_pending_fence_is_recorded_only_if_it_is_used_or_held() {
        let bench = Bench::new();
        let stream = bench.stream();
        bench.launch(&stream);
        drop(stream.lock().pending_fence().unwrap());
        bench.launch(&stream);
        assert_eq!(bench.gpu.records(), 0);

        let held = stream.lock().pending_fence().unwrap();
        bench.launch(&stream);
        assert_eq!(bench.gpu.records(), 1);
        stream.native.run(2);
        assert!(held.is_reached().unwrap() && !stream.poll(Probe::Record).unwrap());
    }

    #[test]
    fn a_stream_goes_only_once_a_wait_for_its_work_has_succeeded() {
        let bench = Bench::new();
        let stream = bench.stream();
        bench.launch(&stream);
        let ended = stream.native.ended.clone();
        stream.native.failing_waits.store(3, Relaxed);
        drop(stream);
        assert_eq!(ended.load(Relaxed), 1);
    }

    #[test]
    fn a_finished_stream_is_waited_for_only_if_it_holds_a_late_event() {
        for is_held_up in [false, true] {
            let bench = Bench::new();
            let stream = bench.stream();
            bench.launch(&stream);
            let late = stream.lock().pending_fence().unwrap();
            stream.finish(Unreported::ToAnyone, &mut Vec::new());
            // Work that we do not count, around the event. Only a wait would end it.
            is_held_up.then(|| stream.native.add());
            late.event().unwrap();
            stream.native.add();
            let ended = stream.native.ended.clone();
            drop(stream);
            assert_eq!(ended.load(Relaxed), if is_held_up { 3 } else { 1 });
        }
    }

    #[test]
    fn a_poll_does_not_wait_for_a_blocked_submitter() {
        let bench = Bench::new();
        let stream = bench.stream();
        bench.launch(&stream);
        let _blocked = stream.lock();
        assert!(!stream.poll(Probe::Record).unwrap());
    }

    #[test]
    fn a_failure_goes_to_the_command_that_was_being_submitted() {
        let bench = Bench::new();
        let stream = bench.stream();
        let ends = [false, true, false].map(|fails| {
            let start = stream.lock().position();
            if fails {
                bench.launch_failing(&stream)
            } else {
                bench.launch(&stream)
            }
            (start, stream.lock().fence().unwrap())
        });
        let failures = ends.map(|(start, end)| {
            let mut errors = Vec::new();
            end.wait().unwrap();
            end.failures_since(start, &mut errors);
            errors.len()
        });
        assert_eq!(failures, [0, 1, 0]);
    }

    #[test]
    fn a_wait_for_device_work_leaves_the_host_task_after_it() {
        let bench = Bench::new();
        let stream = bench.stream();
        bench.launch(&stream);
        bench.host_task(&stream);
        stream.wait_for_device_work(true).unwrap();
        assert_eq!(stream.native.unfinished(), 1);
    }
}
