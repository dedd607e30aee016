//! A device's own thread, which makes the driver calls that no caller should have to wait for.
//!
//! NVIDIA's `cuMemFree` waits for all of the device's work, and holds up every other thread's
//! launches and allocations meanwhile. So memory and modules go back only when the device has run
//! dry, with new work [paused](super::activity::Activity::pause).

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::*};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::reclaimer::Reclaimer;
use super::sync::Mutex;
use super::{Disposal, Probe};
use crate::{Error, UrAdapter};

/// A device that has had no work and no allocation for this long gives its cache back.
const IDLE_TIME: Duration = Duration::from_secs(1);
const IDLE_POLL: Duration = Duration::from_millis(250);
/// The pause between looks at running work doubles from the first of these to the second.
const BUSY_POLLS: [Duration; 2] = [Duration::from_millis(1), Duration::from_millis(16)];

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Urgency {
    Never,
    /// There is cached memory.
    Later,
    /// Something waits for running work.
    Soon,
    /// There is a surplus to give back, and the moment is good.
    Now,
}

#[derive(Default)]
pub(super) struct Housekeeper {
    /// The [`Urgency`] that the thread attends to unasked. Most frees only read this.
    attends_to: AtomicU8,
    is_stopped: AtomicBool,
    thread: Mutex<Option<JoinHandle<()>>>,
}

impl Housekeeper {
    /// Ends the thread for good, and waits at most so long for it to leave the driver.
    pub fn stop(&self, patience: Duration) {
        self.is_stopped.store(true, SeqCst);
        let Some(thread) = self.thread.lock().take() else { return };
        thread.thread().unpark();
        let start = Instant::now();
        while !thread.is_finished() && start.elapsed() < patience {
            thread::sleep(Duration::from_micros(20));
        }
    }
}

/// Since when a device has been as it is.
struct Stillness {
    state: (u64, u64),
    since: Instant,
}

impl<A: UrAdapter> Reclaimer<A> {
    /// Has the thread look, and starts it if need be.
    #[inline]
    pub(super) fn wake(self: &Arc<Self>, urgency: Urgency) {
        if self.housekeeper.attends_to.load(SeqCst) < urgency as u8 {
            self.start_or_unpark(urgency);
        }
    }

    #[cold]
    fn start_or_unpark(self: &Arc<Self>, urgency: Urgency) {
        let Housekeeper { attends_to, is_stopped, thread } = &self.housekeeper;
        attends_to.fetch_max((urgency as u8).min(Urgency::Soon as u8), SeqCst);
        let mut thread = thread.lock();
        if let Some(thread) = &*thread {
            return thread.thread().unpark();
        }
        let this = self.clone();
        if !is_stopped.load(SeqCst) {
            // Without the thread, memory still comes back when an allocation needs it.
            *thread = c_api::thread::spawn("urus-housekeeper", move || this.keep_house()).ok();
        }
        if thread.is_none() {
            drop(thread);
            self.driver.activity.resume();
        }
    }

    fn keep_house(&self) {
        let Housekeeper { attends_to, is_stopped, .. } = &self.housekeeper;
        let mut stillness = Stillness { state: (0, 0), since: Instant::now() };
        let (mut pause, mut epoch) = (BUSY_POLLS[0], 0);
        while !is_stopped.load(SeqCst) {
            let left = Error::catch("(housekeeping)", || self.tidy(&mut stillness));
            // While frees keep coming, looking unasked spares each of them a wake-up.
            let latest = self.driver.activity.epoch();
            pause = match std::mem::replace(&mut epoch, latest) == latest {
                true => (pause * 2).min(BUSY_POLLS[1]),
                false => BUSY_POLLS[0],
            };
            let left = left.filter(|_| pause == BUSY_POLLS[1]).unwrap_or(Urgency::Soon);
            // A free that saw the old value did not wake us, so we look once more.
            if attends_to.swap(left as u8, SeqCst) <= left as u8 {
                match left {
                    Urgency::Never => thread::park(),
                    Urgency::Later => thread::park_timeout(IDLE_POLL),
                    Urgency::Soon | Urgency::Now => thread::park_timeout(pause),
                }
            }
        }
    }

    /// Does what can be done now, and says how urgent the rest is.
    fn tidy(&self, stillness: &mut Stillness) -> Urgency {
        // A stream keeps its failure for the user's next wait.
        let _ = self.collect(Probe::Record);
        let keep = if self.is_long_idle(stillness) { 0 } else { usize::MAX };
        self.give_back(keep);
        let heap = self.heap.lock();
        let (has_surplus, has_cache) = (heap.exceeds(usize::MAX), heap.exceeds(0));
        drop(heap);
        match has_surplus || self.has_trash() || self.retired_epochs().is_some() {
            true => Urgency::Soon,
            false if has_cache => Urgency::Later,
            false => Urgency::Never,
        }
    }

    /// Gives the driver the trash, and the cache but for `keep` bytes of each kind, as far as that
    /// waits for no work.
    pub(super) fn give_back(&self, keep: usize) {
        let activity = &self.driver.activity;
        while self.destroy_one(|disposal| disposal == Disposal::AtOnce) {}
        let is_due = || self.has_trash() || self.heap.lock().exceeds(keep);
        let give_one = || _ = self.release_one(keep) || self.destroy_one(|_| true);
        while is_due() {
            if !A::FREEING_WAITS_FOR_DEVICE || self.driver.check().is_err() {
                give_one();
            } else if !activity.is_quiet() || !activity.while_paused(give_one) {
                break;
            }
        }
        activity.resume();
    }

    fn is_long_idle(&self, stillness: &mut Stillness) -> bool {
        let changes = self.heap.lock().changes;
        let state = (changes, self.driver.activity.joins());
        if state != stillness.state || stillness.since.elapsed() < IDLE_POLL {
            if std::mem::replace(&mut stillness.state, state) != state {
                stillness.since = Instant::now();
            }
            return false;
        }
        if !self.driver.activity.is_quiet() {
            stillness.since = Instant::now();
        }
        stillness.since.elapsed() >= IDLE_TIME
    }
}
