//! A queue: turns commands and their wait lists into work on lanes.

use std::sync::Arc;

use parking_lot::Mutex;
use ur_sys::*;

use super::event::Profile;
use super::handle::object;
use super::{Event, Handle, Order, Shared, Site};
use crate::runtime::{Fence, Fences, Lane, Recorder, host_time};
use crate::{Error, Priority, Result, UrAdapter, require};

/// The lanes of an out-of-order queue: as many as a GPU has hardware queues by default.
const MAX_LANES: usize = 8;

pub struct Queue<A: UrAdapter> {
    lanes: Mutex<Lanes<A>>,
    /// It takes the native commands, and is the one whose stream the user gets.
    pub first_lane: Arc<Lane<A>>,
    pub flags: ur_queue_flags_t,
    /// `UR_LAUNCH_BLOCKING`: every launch is waited for, so that a fault names its kernel.
    pub blocks_on_launch: bool,
    pub site: Site<A>,
}
object!(Queue, ur_queue_handle_t_, "queue", UR_RESULT_ERROR_INVALID_QUEUE, b"QUEU");

type Barrier<A> = Option<Arc<Fence<A>>>;

struct Lanes<A: UrAdapter> {
    /// Each with the latest barrier, if it has yet to wait for it.
    all: Vec<(Arc<Lane<A>>, Barrier<A>)>,
    barrier: Barrier<A>,
    turn: usize,
}

impl<A: UrAdapter> Queue<A> {
    pub fn create(site: Site<A>, flags: ur_queue_flags_t) -> Result<Shared<Self>> {
        check_flags(flags)?;
        let lane = Lane::create(&site.session().connection, priority(flags))?;
        Ok(Self::over(site, flags, lane))
    }

    /// An in-order queue over the user's stream.
    pub fn adopt(site: Site<A>, flags: ur_queue_flags_t, stream: A::Stream) -> Shared<Self> {
        let lane = Lane::adopt(&site.session().connection, stream);
        Self::over(site, flags & !UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE, lane)
    }

    fn over(site: Site<A>, flags: ur_queue_flags_t, lane: Arc<Lane<A>>) -> Shared<Self> {
        let lanes = Lanes { all: vec![(lane.clone(), None)], barrier: None, turn: 0 };
        let blocks_on_launch = c_api::env::switch("UR_LAUNCH_BLOCKING");
        Handle::new(Self {
            lanes: Mutex::new(lanes),
            first_lane: lane,
            flags,
            blocks_on_launch,
            site,
        })
    }

    fn is_in_order(&self) -> bool {
        self.flags & UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0
    }

    fn is_profiled(&self) -> bool {
        self.flags & UR_QUEUE_FLAG_PROFILING_ENABLE != 0
    }

    fn all_lanes(&self) -> Vec<Arc<Lane<A>>> {
        self.lanes.lock().all.iter().map(|(lane, _)| lane.clone()).collect()
    }

    pub fn finish(&self) -> Result {
        self.site.session().connection.check()?;
        match self.is_in_order() {
            true => self.first_lane.finish()?,
            false => self.all_lanes().iter().try_for_each(|lane| lane.finish())?,
        }
        self.site.session().reap();
        Ok(())
    }

    pub fn is_empty(&self) -> Result<bool> {
        self.unfinished()?.iter().try_fold(true, |empty, fence| Ok(empty && fence.is_reached()?))
    }

    fn unfinished(&self) -> Result<Fences<A>> {
        self.all_lanes().iter().filter_map(|lane| lane.unfinished().transpose()).collect()
    }

    /// Picks the lane on which a command needs the fewest waits and holds up the least.
    #[inline]
    fn choose(&self, lanes: &mut Lanes<A>, order: &Order<'_, A>) -> Result<usize> {
        let all = || lanes.all.iter().map(|(lane, _)| lane);
        // A chain stays on its lane, where the order costs nothing.
        let chained = all().position(|lane| order.waits_for(|fence| lane.ends_with(fence)));
        let found = chained.or_else(|| all().position(|lane| lane.is_known_idle()));
        found.map_or_else(|| self.next_lane(lanes), Ok)
    }

    /// A new lane while there is room for one, and then each in turn.
    #[inline(never)]
    fn next_lane(&self, lanes: &mut Lanes<A>) -> Result<usize> {
        if lanes.all.len() < MAX_LANES {
            let lane = Lane::create(&self.site.session().connection, priority(self.flags))?;
            lanes.all.push((lane, lanes.barrier.clone()));
            return Ok(lanes.all.len() - 1);
        }
        lanes.turn = (lanes.turn + 1) % MAX_LANES;
        Ok(lanes.turn)
    }
}

impl<A: UrAdapter> Lanes<A> {
    /// Takes a lane, behind the latest barrier.
    #[inline]
    fn enter(&mut self, index: usize) -> Result<Recorder<'_, A>> {
        let (lane, barrier) = &mut self.all[index];
        let mut recorder = lane.lock();
        if let Some(fence) = barrier {
            recorder.wait_for(fence)?;
            *barrier = None;
        }
        Ok(recorder)
    }
}

/// The ways to add a command. Each gives its event, if the [`Order`] wants one.
impl<A: UrAdapter> Handle<Queue<A>> {
    /// Adds whatever `work` records, as one command.
    #[inline(always)]
    pub fn enqueue(
        &self,
        command: ur_command_t,
        order: Order<'_, A>,
        work: impl FnOnce(&mut Recorder<'_, A>) -> Result,
    ) -> Result<Option<Shared<Event<A>>>> {
        // With one lane there is nothing to choose, and no need for the lock.
        let mut lanes = (!self.is_in_order()).then(|| self.lanes.lock());
        let mut recorder = match &mut lanes {
            Some(lanes) => self.choose(lanes, &order).and_then(|index| lanes.enter(index))?,
            None => self.first_lane.lock(),
        };
        let profile = self.start(command, &order, &mut recorder)?;
        work(&mut recorder)?;
        if !order.wants_event && !order.blocking {
            return Ok(None);
        }
        // Only an in-order queue has events that are likely to go unused.
        let end = match self.is_in_order() && profile.is_none() && !order.blocking {
            true => recorder.pending_fence()?,
            false => end_fence(&mut recorder, profile.as_deref())?,
        };
        drop(recorder);
        drop(lanes);
        self.conclude(command, &order, profile, end)
    }

    /// Adds a command that does nothing but wait: for its wait list, or else for all before it.
    pub fn wait(
        &self,
        command: ur_command_t,
        order: Order<'_, A>,
    ) -> Result<Option<Shared<Event<A>>>> {
        let fences = &self.implied_waits(&order)?;
        self.enqueue(command, Order { fences, ..order }, |_| Ok(()))
    }

    /// Like [`wait`](Self::wait), and all later commands wait for it.
    pub fn barrier(&self, order: Order<'_, A>) -> Result<Option<Shared<Event<A>>>> {
        const COMMAND: ur_command_t = UR_COMMAND_EVENTS_WAIT_WITH_BARRIER;
        if self.is_in_order() {
            return self.wait(COMMAND, order);
        }
        let order = Order { fences: &self.implied_waits(&order)?, ..order };
        let mut lanes = self.lanes.lock();
        let index = self.choose(&mut lanes, &order)?;
        let mut recorder = lanes.enter(index)?;
        let profile = self.start(COMMAND, &order, &mut recorder)?;
        let end = end_fence(&mut recorder, profile.as_deref())?;
        drop(recorder);
        lanes.all.iter_mut().for_each(|(_, barrier)| *barrier = Some(end.clone()));
        lanes.barrier = Some(end.clone());
        drop(lanes);
        self.conclude(COMMAND, &order, profile, end)
    }

    /// What an empty wait list stands for, beyond the order of a lane.
    fn implied_waits(&self, order: &Order<'_, A>) -> Result<Fences<A>> {
        match order.events.is_empty() && !self.is_in_order() {
            true => self.unfinished(),
            false => Ok(Fences::new()),
        }
    }

    /// Adds whatever `work` submits to the queue's native stream. It runs with no lock held, since
    /// it calls us back for that stream.
    pub fn enqueue_native(
        &self,
        order: Order<'_, A>,
        work: impl FnOnce(),
    ) -> Result<Option<Shared<Event<A>>>> {
        const COMMAND: ur_command_t = UR_COMMAND_ENQUEUE_NATIVE_EXP;
        self.first_lane.expose()?;
        let profile = self.start(COMMAND, &order, &mut self.lanes.lock().enter(0)?)?;
        work();
        let end = end_fence(&mut self.first_lane.lock(), profile.as_deref())?;
        self.conclude(COMMAND, &order, profile, end)
    }

    /// Adds a command's waits, and then its start if it is profiled.
    #[inline(always)]
    fn start(
        &self,
        command: ur_command_t,
        order: &Order<'_, A>,
        recorder: &mut Recorder<'_, A>,
    ) -> Result<Option<Box<Profile<A>>>> {
        order.wait_in(recorder)?;
        let is_timestamp = command == UR_COMMAND_TIMESTAMP_RECORDING_EXP;
        if !order.wants_event || !(self.is_profiled() || is_timestamp) {
            return Ok(None);
        }
        Ok(Some(Profile::new(host_time(), recorder.timed_fence()?)))
    }

    #[inline(always)]
    fn conclude(
        &self,
        command: ur_command_t,
        order: &Order<'_, A>,
        profile: Option<Box<Profile<A>>>,
        end: Arc<Fence<A>>,
    ) -> Result<Option<Shared<Event<A>>>> {
        if order.blocking {
            end.wait()?;
        }
        Ok(order.wants_event.then(|| Event::of_command(self.share(), command, profile, end)))
    }
}

#[inline]
fn end_fence<A: UrAdapter>(
    recorder: &mut Recorder<'_, A>,
    profile: Option<&Profile<A>>,
) -> Result<Arc<Fence<A>>> {
    match profile {
        // With nothing added since the start, the start is also the end.
        Some(profile) if recorder.ends_with(&profile.start) => Ok(profile.start.clone()),
        Some(_) => recorder.timed_fence(),
        None => recorder.fence(),
    }
}

fn check_flags(flags: ur_queue_flags_t) -> Result {
    for (both, names) in [
        (UR_QUEUE_FLAG_PRIORITY_LOW | UR_QUEUE_FLAG_PRIORITY_HIGH, "low and high priority"),
        (
            UR_QUEUE_FLAG_SUBMISSION_BATCHED | UR_QUEUE_FLAG_SUBMISSION_IMMEDIATE,
            "batched and immediate submission",
        ),
    ] {
        let is_clear = flags & both != both;
        require!(
            is_clear,
            UR_RESULT_ERROR_INVALID_QUEUE_PROPERTIES,
            "a queue cannot have both {names}"
        );
    }
    if flags & (UR_QUEUE_FLAG_ON_DEVICE | UR_QUEUE_FLAG_ON_DEVICE_DEFAULT) != 0 {
        let error = Error::unsupported("queues on the device");
        return Err(error.into_result(UR_RESULT_ERROR_INVALID_QUEUE_PROPERTIES));
    }
    if flags & (UR_QUEUE_FLAG_USE_DEFAULT_STREAM | UR_QUEUE_FLAG_SYNC_WITH_DEFAULT_STREAM) != 0 {
        return Err(Error::unsupported("queues tied to the default stream"));
    }
    Ok(())
}

fn priority(flags: ur_queue_flags_t) -> Priority {
    match flags & (UR_QUEUE_FLAG_PRIORITY_LOW | UR_QUEUE_FLAG_PRIORITY_HIGH) {
        UR_QUEUE_FLAG_PRIORITY_LOW => Priority::Low,
        UR_QUEUE_FLAG_PRIORITY_HIGH => Priority::High,
        _ => Priority::Normal,
    }
}
