//! Which streams of a device may be at work, and since when.
//!
//! A kernel can reach any memory, so what is freed must outlast all work submitted before the free.
//! The free itself must not touch the streams: there may be thousands, and a full one would block
//! it. So it only ends an *epoch*. A stream that is next given work sees that, and first marks the
//! end of its older work with a fence. Whoever wants the memory back asks about those marks.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use super::sync::Mutex;
use super::sync::atomic::{AtomicU64, AtomicUsize, Ordering::*};
use super::{Probe, Stream};
use crate::{Error, Result, UrAdapter};

/// The longest that a [pause](Activity::pause) holds work up, but for a driver call in progress.
const LONGEST_PAUSE: Duration = Duration::from_millis(50);
/// How many streams that have become idle one free takes off the list.
const PRUNED_BY_A_FREE: usize = 16;

type List<A> = BTreeMap<u64, Weak<Stream<A>>>;

pub(super) struct Activity<A: UrAdapter> {
    epoch: AtomicU64,
    /// The length of `Streams::busy`.
    busy_count: AtomicUsize,
    /// The stream that last held memory up. It is likely to again, so it is asked first.
    laggard: AtomicU64,
    streams: Mutex<Streams<A>>,
}

/// By their ids.
struct Streams<A: UrAdapter> {
    all: List<A>,
    /// A stream joins before it is given work, and leaves once someone finds it idle.
    busy: List<A>,
    /// Those that the user can add to. They never leave `busy`.
    exposed: List<A>,
    last_id: u64,
    joins: u64,
    paused_until: Option<Instant>,
    /// The calls in progress that wait for the whole device. No stream joins meanwhile.
    device_waits: usize,
    /// The streams that have sat out a pause, and wait only for those calls.
    overdue: usize,
}

impl<A: UrAdapter> Activity<A> {
    pub fn new() -> Self {
        let (all, busy, exposed, device_waits, overdue) = Default::default();
        let streams = Streams {
            all,
            busy,
            exposed,
            last_id: 0,
            joins: 0,
            paused_until: None,
            device_waits,
            overdue,
        };
        let (epoch, busy_count, laggard) = Default::default();
        Self { epoch, busy_count, laggard, streams: Mutex::new(streams) }
    }

    /// Gives a new stream its id.
    pub fn add(&self, stream: Weak<Stream<A>>) -> u64 {
        let streams = &mut *self.streams.lock();
        streams.last_id += 1;
        streams.all.insert(streams.last_id, stream);
        streams.last_id
    }

    pub fn remove(&self, id: u64) {
        self.leave(id);
        self.streams.lock().all.remove(&id);
    }

    /// Lists a stream as busy, after any pause.
    pub fn join(&self, id: u64, is_exposed: bool) {
        let mut streams = self.streams.lock();
        let deadline = streams.paused_until;
        loop {
            let is_paused = streams.paused_until.is_some() && Some(Instant::now()) < deadline;
            if !is_paused && streams.device_waits == 0 {
                break;
            }
            streams.overdue += usize::from(!is_paused);
            drop(streams);
            std::thread::sleep(Duration::from_micros(20));
            streams = self.streams.lock();
            streams.overdue -= usize::from(!is_paused);
        }
        let stream = streams.all[&id].clone();
        streams.exposed.extend(is_exposed.then(|| (id, stream.clone())));
        streams.busy.insert(id, stream);
        streams.joins += 1;
        self.busy_count.store(streams.busy.len(), Release);
    }

    pub fn leave(&self, id: u64) {
        let mut streams = self.streams.lock();
        streams.exposed.remove(&id);
        streams.busy.remove(&id);
        self.busy_count.store(streams.busy.len(), Release);
    }

    /// A number that changes whenever an idle stream is given work.
    pub fn joins(&self) -> u64 {
        self.streams.lock().joins
    }

    pub fn all(&self) -> Vec<Arc<Stream<A>>> {
        self.streams.lock().all.values().filter_map(Weak::upgrade).collect()
    }

    pub fn busy(&self) -> Vec<Arc<Stream<A>>> {
        self.streams.lock().busy.values().filter_map(Weak::upgrade).collect()
    }

    #[inline(always)]
    pub fn epoch(&self) -> u64 {
        self.epoch.load(Acquire)
    }

    /// Gives the epoch that has ended. No work submitted so far is of a later one.
    pub fn end_epoch(&self) -> u64 {
        self.epoch.fetch_add(1, AcqRel)
    }

    /// Marks the ends of the exposed streams, of whose next commands we will not hear. Only the
    /// user's threads do this: ours could not keep out of the way of the user's own driver calls.
    pub fn mark_exposed(&self) {
        let exposed: Vec<_> = self.streams.lock().exposed.values().cloned().collect();
        for stream in exposed.iter().filter_map(Weak::upgrade) {
            if let Some(Err(error)) = stream.try_lock().map(|mut guard| guard.mark_if_exposed()) {
                stream.timeline.keep_unless_final(error);
            }
        }
    }

    /// Whether all work is known to have ended. It costs the same with any number of streams.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.busy_count.load(Acquire) == 0 || self.prune()
    }

    fn prune(&self) -> bool {
        for _ in 0..PRUNED_BY_A_FREE {
            let Some((_, stream)) = self.busy_from(0) else { return true };
            if !stream.upgrade().is_some_and(|stream| stream.leave_if_idle()) {
                break;
            }
        }
        false
    }

    /// An epoch before which all work has ended. It is found exactly only between the two that
    /// the caller cares about.
    pub fn horizon(&self, [oldest, newest]: [u64; 2], probe: Probe) -> Result<u64> {
        let mut horizon = self.epoch();
        self.all_busy(|stream| {
            horizon = horizon.min(stream.map_or(Ok(0), |it| it.oldest_epoch(newest, probe))?);
            Ok(horizon > oldest)
        })?;
        Ok(horizon)
    }

    /// Asks the driver whether all the work that we gave the device has ended.
    pub fn is_quiet(&self) -> bool {
        let has_ended = |stream: &Stream<A>| {
            stream.oldest_epoch(u64::MAX, Probe::Record).is_ok_and(|epoch| epoch == u64::MAX)
                || stream.timeline.is_drained()
        };
        self.all_busy(|stream| Ok(stream.is_some_and(has_ended))).unwrap_or(false)
    }

    /// Waits at most so long for running work to end, and then for the driver to tidy up after it.
    pub fn settle(&self, patience: Duration) {
        // A driver may report an end before its own thread has dealt with it, and tells no more.
        const AFTERMATH: Duration = Duration::from_millis(20);
        if self.is_idle() {
            return;
        }
        let start = Instant::now();
        while !self.is_quiet() && start.elapsed() < patience {
            std::thread::sleep(Duration::from_millis(1));
        }
        std::thread::sleep(AFTERMATH);
    }

    /// Whether each busy stream `passes`. It gets `None` for one that is being dropped.
    fn all_busy(&self, mut passes: impl FnMut(Option<&Stream<A>>) -> Result<bool>) -> Result<bool> {
        let laggard = self.laggard.load(Relaxed);
        for (mut next, end) in [(laggard, u64::MAX), (0, laggard)] {
            while let Some((id, stream)) = self.busy_from(next).filter(|(id, _)| *id < end) {
                if !passes(stream.upgrade().as_deref())? {
                    self.laggard.store(id, Relaxed);
                    return Ok(false);
                }
                next = id + 1;
            }
        }
        Ok(true)
    }

    fn busy_from(&self, id: u64) -> Option<(u64, Weak<Stream<A>>)> {
        self.streams.lock().busy.range(id..).next().map(|(id, stream)| (*id, stream.clone()))
    }

    /// If no stream has work of ours, holds new work back for a moment, and says so.
    pub fn pause(&self) -> bool {
        let exposed: Vec<_> = self.streams.lock().exposed.values().cloned().collect();
        if !exposed.iter().filter_map(Weak::upgrade).all(|stream| stream.timeline.is_drained()) {
            return false;
        }
        let (mut streams, now) = (self.streams.lock(), Instant::now());
        let is_quiet = streams.busy.len() == streams.exposed.len();
        if is_quiet && streams.paused_until < Some(now) {
            streams.paused_until = Some(now + LONGEST_PAUSE);
        }
        is_quiet
    }

    /// Makes a driver call that waits for the whole device, if that is short: if no stream has work
    /// of ours. None gets any until it returns. Says whether it was made.
    pub fn while_paused(&self, call: impl FnOnce()) -> bool {
        let may_call = self.pause() && {
            let streams = &mut *self.streams.lock();
            let may_call = streams.busy.len() == streams.exposed.len() && streams.overdue == 0;
            streams.device_waits += usize::from(may_call);
            may_call
        };
        if may_call {
            Error::catch("(giving back to the driver)", call);
            self.streams.lock().device_waits -= 1;
        }
        may_call
    }

    pub fn resume(&self) {
        self.streams.lock().paused_until = None;
    }
}

#[cfg(test)]
mod tests {
    use super::super::mock::Bench;
    use super::*;

    #[test]
    fn settling_gives_up_on_work_that_never_ends() {
        let bench = Bench::new();
        let stream = bench.stream();
        bench.launch(&stream);
        bench.device.driver.activity.settle(Duration::from_millis(5));
        assert!(stream.native.unfinished() > 0);
    }

    #[test]
    fn no_work_gets_in_before_a_slow_free_has_returned() {
        let bench = Bench::new();
        let (stream, activity) = (bench.stream(), &bench.device.driver.activity);
        std::thread::scope(|scope| {
            let mut seen = None;
            activity.while_paused(|| {
                scope.spawn(|| bench.launch(&stream));
                std::thread::sleep(2 * LONGEST_PAUSE);
                seen = Some(stream.native.unfinished());
            });
            assert_eq!(seen, Some(0));
        });
        assert!(!activity.while_paused(|| ()));
    }
}
