//! What `urus check` and `urus profile` add to a queue's commands.
//!
//! Neither waits for a command. Each leaves a follow-up, which runs once it is seen to have ended.

mod findings;
mod inspection;
mod regions;
mod timing;

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use ur_sys::*;
use urus_records::{check, profile};

pub(super) use self::regions::{Quarantine, Tracked};
use super::{Command, ContextDevice, Order, Queue, Span};
use crate::runtime::exit::{self, AtExit};
use crate::{Result, UrAdapter};

/// A profile's follow-ups call the driver, which holds up other threads. So between waits for whole
/// queues they run only this often, in nanoseconds.
const PERIOD: u64 = 10_000_000;

static OBSERVERS: Mutex<Vec<Weak<Observer>>> = Mutex::new(Vec::new());

#[inline]
pub(super) fn are_on() -> bool {
    check::is_on() || profile::is_on()
}

/// What the host waits for.
#[derive(Clone, Copy, PartialEq)]
pub enum Awaited {
    Queue,
    Events,
    BlockingCommand,
}

/// Runs `wait`, and then the follow-ups of the commands that have ended.
#[inline(always)]
pub fn waiting<T>(awaited: Awaited, wait: impl FnOnce() -> T) -> T {
    let start = are_on().then(profile::now);
    let outcome = wait();
    start.into_iter().for_each(|start| after_waiting(awaited, start));
    outcome
}

#[cold]
fn after_waiting(awaited: Awaited, start: u64) {
    let name = match awaited {
        Awaited::Queue => "for a queue",
        Awaited::Events => "for events",
        Awaited::BlockingCommand => "for a blocking command",
    };
    profile::note_activity(profile::Kind::Wait, name, start);
    static LATEST: AtomicU64 = AtomicU64::new(0);
    if awaited == Awaited::Queue || check::is_on() || has_aged(&LATEST) {
        let observers = Vec::from_iter(OBSERVERS.lock().iter().filter_map(Weak::upgrade));
        observers.iter().for_each(|observer| observer.follow_up(&mut observer.unfinished.lock()));
    }
}

/// Whether the time is over a [`PERIOD`] ago. If so, it becomes now.
fn has_aged(time: &AtomicU64) -> bool {
    let now = profile::now();
    time.fetch_update(Relaxed, Relaxed, |then| (now > then + PERIOD).then_some(now)).is_ok()
}

/// It says whether its command has ended, and it is done.
type FollowUp = Box<dyn FnMut() -> bool + Send>;

/// Looks on at one queue.
pub(super) struct Observer {
    name: Arc<str>,
    /// A command is added here, so that it does not wait for those that are being run.
    new: Mutex<Vec<FollowUp>>,
    unfinished: Mutex<VecDeque<FollowUp>>,
    followed_up_at: AtomicU64,
}

impl Observer {
    pub fn if_wanted<A: UrAdapter>(device: &ContextDevice<A>) -> Option<Arc<Self>> {
        static QUEUES: AtomicU32 = AtomicU32::new(1);
        are_on().then(|| {
            let name = format!("queue {} on {device}", QUEUES.fetch_add(1, Relaxed)).into();
            let (new, unfinished, followed_up_at) = Default::default();
            let observer = Arc::new(Self { name, new, unfinished, followed_up_at });
            exit::watch(Arc::downgrade(&observer) as _);
            let mut observers = OBSERVERS.lock();
            observers.retain(|it| it.strong_count() > 0);
            observers.push(Arc::downgrade(&observer));
            observer
        })
    }

    /// Stands in for [`Queue::add`].
    #[cold]
    pub fn add<A: UrAdapter>(
        &self,
        queue: &Queue<A>,
        kind: ur_command_t,
        command: &Command<'_, A>,
        order: &Order<'_, A>,
    ) -> Result<Option<Span<A>>> {
        let timing = timing::Timing::start(&self.name, kind, command, &queue.device);
        let (checked, inspections) = inspection::prepare(command, &queue.device)?.unzip();
        if timing.is_none() && checked.is_none() {
            return queue.add_unobserved(kind, command, order);
        }
        let keeps_times = order.is_timed || queue.is_profiled();
        let is_timed = order.is_timed || timing.is_some();
        let order = &Order { wants_fence: true, is_timed, ..*order };
        let added = queue.add_unobserved(kind, checked.as_ref().unwrap_or(command), order)?;
        let Some(mut span) = added else { return Ok(None) };
        let timing = timing.and_then(|it| Some(it.submitted(span.profile.as_ref()?.start.clone())));
        span.profile.take_if(|_| !keeps_times);

        let (end, mut left) = (span.end.clone(), Some((timing, inspections)));
        let follow_up = move || {
            let Some((timing, inspections)) = left.take_if(|_| end.has_passed()) else {
                return false;
            };
            // If the device was lost, it has no more to tell.
            if end.is_known_reached() {
                timing.into_iter().for_each(|it| it.write(&end));
                inspections.into_iter().flatten().for_each(|it| it.report());
            }
            true
        };
        self.new.lock().push(Box::new(follow_up));
        // A queue that nobody waits for must not gather them for ever.
        if (check::is_on() || has_aged(&self.followed_up_at))
            && let Some(mut unfinished) = self.unfinished.try_lock()
        {
            self.follow_up(&mut unfinished);
        }
        Ok(Some(span))
    }

    fn follow_up(&self, unfinished: &mut VecDeque<FollowUp>) {
        unfinished.extend(self.new.lock().drain(..));
        while unfinished.pop_front_if(|follow_up| follow_up()).is_some() {}
        self.followed_up_at.store(profile::now() + PERIOD, Relaxed);
    }
}

impl AtExit for Observer {
    fn at_exit(&self) {
        self.follow_up(&mut self.unfinished.lock());
    }
}
