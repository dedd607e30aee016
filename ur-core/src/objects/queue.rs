//! A queue: turns commands and their wait lists into work on streams.

use std::sync::Arc;

use parking_lot::Mutex;
use ur_sys::*;

use super::event::Profile;
use super::handle::object;
use super::{ContextDevice, Event, Handle, Order, Shared};
use crate::runtime::{Fence, Fences, Stream, StreamGuard, host_time};
use crate::{Error, Priority, Result, UrAdapter, require};

/// The streams of an out-of-order queue: as many as a GPU has hardware queues by default.
const MAX_STREAMS: usize = 8;

pub struct Queue<A: UrAdapter> {
    streams: Mutex<Streams<A>>,
    /// It takes the native commands, and is the one whose stream the user gets.
    pub first_stream: Arc<Stream<A>>,
    pub flags: ur_queue_flags_t,
    /// `UR_LAUNCH_BLOCKING`: every launch is waited for, so that a fault names its kernel.
    pub blocks_on_launch: bool,
    pub device: ContextDevice<A>,
}
object!(Queue, ur_queue_handle_t_, "queue", UR_RESULT_ERROR_INVALID_QUEUE, b"QUEU");

type Barrier<A> = Option<Arc<Fence<A>>>;

struct Streams<A: UrAdapter> {
    /// Each with the latest barrier, if it has yet to wait for it.
    all: Vec<(Arc<Stream<A>>, Barrier<A>)>,
    barrier: Barrier<A>,
    turn: usize,
}

impl<A: UrAdapter> Queue<A> {
    pub fn create(device: ContextDevice<A>, flags: ur_queue_flags_t) -> Result<Shared<Self>> {
        check_flags(flags)?;
        let stream = Stream::create(&device.opened().driver, priority(flags))?;
        Ok(Self::over(device, flags, stream))
    }

    /// An in-order queue over the user's stream.
    pub fn adopt(
        device: ContextDevice<A>,
        flags: ur_queue_flags_t,
        stream: A::Stream,
    ) -> Shared<Self> {
        let stream = Stream::adopt(&device.opened().driver, stream);
        Self::over(device, flags & !UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE, stream)
    }

    fn over(
        device: ContextDevice<A>,
        flags: ur_queue_flags_t,
        stream: Arc<Stream<A>>,
    ) -> Shared<Self> {
        let streams = Streams { all: vec![(stream.clone(), None)], barrier: None, turn: 0 };
        let blocks_on_launch = c_api::env::switch("UR_LAUNCH_BLOCKING");
        Handle::new(Self {
            streams: Mutex::new(streams),
            first_stream: stream,
            flags,
            blocks_on_launch,
            device,
        })
    }

    fn is_in_order(&self) -> bool {
        self.flags & UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0
    }

    fn is_profiled(&self) -> bool {
        self.flags & UR_QUEUE_FLAG_PROFILING_ENABLE != 0
    }

    fn all_streams(&self) -> Vec<Arc<Stream<A>>> {
        self.streams.lock().all.iter().map(|(stream, _)| stream.clone()).collect()
    }

    pub fn finish(&self) -> Result {
        self.device.opened().driver.check()?;
        match self.is_in_order() {
            true => self.first_stream.finish()?,
            false => self.all_streams().iter().try_for_each(|stream| stream.finish())?,
        }
        self.device.opened().reap();
        Ok(())
    }

    pub fn is_empty(&self) -> Result<bool> {
        self.unfinished()?.iter().try_fold(true, |empty, fence| Ok(empty && fence.is_reached()?))
    }

    fn unfinished(&self) -> Result<Fences<A>> {
        self.all_streams().iter().filter_map(|stream| stream.unfinished().transpose()).collect()
    }

    /// Picks the stream on which a command needs the fewest waits and holds up the least.
    #[inline]
    fn choose(&self, streams: &mut Streams<A>, order: &Order<'_, A>) -> Result<usize> {
        let all = || streams.all.iter().map(|(stream, _)| stream);
        // A chain stays on its stream, where the order costs nothing.
        let chained = all().position(|stream| order.waits_for(|fence| stream.ends_with(fence)));
        let found = chained.or_else(|| all().position(|stream| stream.is_known_idle()));
        found.map_or_else(|| self.next_stream(streams), Ok)
    }

    /// A new stream while there is room for one, and then each in turn.
    #[inline(never)]
    fn next_stream(&self, streams: &mut Streams<A>) -> Result<usize> {
        if streams.all.len() < MAX_STREAMS {
            let stream = Stream::create(&self.device.opened().driver, priority(self.flags))?;
            streams.all.push((stream, streams.barrier.clone()));
            return Ok(streams.all.len() - 1);
        }
        streams.turn = (streams.turn + 1) % MAX_STREAMS;
        Ok(streams.turn)
    }
}

impl<A: UrAdapter> Streams<A> {
    /// Takes a stream, behind the latest barrier.
    #[inline]
    fn enter(&mut self, index: usize) -> Result<StreamGuard<'_, A>> {
        let (stream, barrier) = &mut self.all[index];
        let mut guard = stream.lock();
        if let Some(fence) = barrier {
            guard.wait_for(fence)?;
            *barrier = None;
        }
        Ok(guard)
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
        work: impl FnOnce(&mut StreamGuard<'_, A>) -> Result,
    ) -> Result<Option<Shared<Event<A>>>> {
        // With one stream there is nothing to choose, and no need for the lock.
        let mut streams = (!self.is_in_order()).then(|| self.streams.lock());
        let mut guard = match &mut streams {
            Some(streams) => self.choose(streams, &order).and_then(|index| streams.enter(index))?,
            None => self.first_stream.lock(),
        };
        let profile = self.start(command, &order, &mut guard)?;
        work(&mut guard)?;
        if !order.wants_event && !order.blocking {
            return Ok(None);
        }
        // Only an in-order queue has events that are likely to go unused.
        let end = match self.is_in_order() && profile.is_none() && !order.blocking {
            true => guard.pending_fence()?,
            false => end_fence(&mut guard, profile.as_deref())?,
        };
        drop(guard);
        drop(streams);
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
        let mut streams = self.streams.lock();
        let index = self.choose(&mut streams, &order)?;
        let mut guard = streams.enter(index)?;
        let profile = self.start(COMMAND, &order, &mut guard)?;
        let end = end_fence(&mut guard, profile.as_deref())?;
        drop(guard);
        streams.all.iter_mut().for_each(|(_, barrier)| *barrier = Some(end.clone()));
        streams.barrier = Some(end.clone());
        drop(streams);
        self.conclude(COMMAND, &order, profile, end)
    }

    /// What an empty wait list stands for, beyond the order of a stream.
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
        self.first_stream.expose()?;
        let profile = self.start(COMMAND, &order, &mut self.streams.lock().enter(0)?)?;
        work();
        let end = end_fence(&mut self.first_stream.lock(), profile.as_deref())?;
        self.conclude(COMMAND, &order, profile, end)
    }

    /// Adds a command's waits, and then its start if it is profiled.
    #[inline(always)]
    fn start(
        &self,
        command: ur_command_t,
        order: &Order<'_, A>,
        guard: &mut StreamGuard<'_, A>,
    ) -> Result<Option<Box<Profile<A>>>> {
        order.wait_in(guard)?;
        let is_timestamp = command == UR_COMMAND_TIMESTAMP_RECORDING_EXP;
        if !order.wants_event || !(self.is_profiled() || is_timestamp) {
            return Ok(None);
        }
        Ok(Some(Profile::new(host_time(), guard.timed_fence()?)))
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
    guard: &mut StreamGuard<'_, A>,
    profile: Option<&Profile<A>>,
) -> Result<Arc<Fence<A>>> {
    match profile {
        // With nothing added since the start, the start is also the end.
        Some(profile) if guard.ends_with(&profile.start) => Ok(profile.start.clone()),
        Some(_) => guard.timed_fence(),
        None => guard.fence(),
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
