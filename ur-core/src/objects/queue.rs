//! A queue: turns commands and their wait lists into work on streams.

use std::mem::ManuallyDrop;
use std::sync::{Arc, OnceLock};

use ur_sys::*;

use super::event::State;
use super::graph::{self, Capture};
use super::handle::object;
use super::span::Profile;
use super::storage::Claim;
use super::tools::{self, Awaited, Observer};
use super::{Command, ContextDevice, Event, Handle, Order, Shared, Span};
use crate::runtime::sync::{Mutex, rank};
use crate::runtime::{Fences, Probe, Stream, StreamGuard, StreamSet, Unreported, host_time};
use crate::{DefaultStream, Error, Priority, Result, UrAdapter, require};

pub struct Queue<A: UrAdapter> {
    /// An in-order queue uses only the first.
    streams: StreamSet<A>,
    /// It takes the native commands, and is the one that the user gets.
    pub first_stream: Arc<Stream<A>>,
    /// Held while a barrier is added, so that each comes after the one before.
    barring: Mutex<(), { rank::OBJECT }>,
    pub(super) capture: Mutex<Option<Capture<A>>>,
    pub flags: ur_queue_flags_t,
    /// `UR_LAUNCH_BLOCKING`: every launch is waited for, so that a fault names its kernel.
    pub blocks_on_launch: bool,
    /// For `urus check` and `urus profile`.
    observer: Option<Arc<Observer>>,
    pub device: ContextDevice<A>,
}
object!(Queue, ur_queue_handle_t_, "queue", UR_RESULT_ERROR_INVALID_QUEUE, b"QUEU");

type Added<A> = std::result::Result<Option<Span<A>>, Refusal>;

/// Why a command was not added.
enum Refusal {
    /// For want of memory, and before any part of it had started.
    Full(Error),
    Other(Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl Refusal {
    fn into_error(self) -> Error {
        let (Self::Full(error) | Self::Other(error)) = self;
        error
    }
}

impl<A: UrAdapter> Queue<A> {
    pub fn create(device: ContextDevice<A>, flags: ur_queue_flags_t) -> Result<Shared<Self>> {
        check_flags(flags)?;
        let opened = device.opened();
        // Where there is no default stream, there is nothing to keep in step with.
        if let Some(tie) = default_stream(flags).filter(|_| device.extras.default_stream) {
            let stream = opened.driver.call(|native| A::default_stream(native, tie))?;
            return Self::adopt(device, flags, stream);
        }
        let stream = opened.with_room(|| Stream::create(&opened.driver, priority(flags)))?;
        Ok(Self::over(device, flags, stream))
    }

    /// An in-order queue over the user's stream.
    pub fn adopt(
        device: ContextDevice<A>,
        flags: ur_queue_flags_t,
        stream: A::Stream,
    ) -> Result<Shared<Self>> {
        let stream = Stream::adopt(&device.opened().driver, stream)?;
        Ok(Self::over(device, flags & !UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE, stream))
    }

    fn over(
        device: ContextDevice<A>,
        flags: ur_queue_flags_t,
        first: Arc<Stream<A>>,
    ) -> Shared<Self> {
        Handle::new(Self {
            streams: StreamSet::starting_with(first.clone(), priority(flags)),
            first_stream: first,
            barring: Mutex::default(),
            capture: Mutex::default(),
            flags,
            blocks_on_launch: c_api::env::switch("UR_LAUNCH_BLOCKING"),
            observer: Observer::if_wanted(&device),
            device,
        })
    }

    pub(super) fn is_in_order(&self) -> bool {
        self.flags & UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0
    }

    pub(super) fn is_profiled(&self) -> bool {
        self.flags & UR_QUEUE_FLAG_PROFILING_ENABLE != 0
    }

    /// Waits for all of its commands, and only then gives their failures.
    #[inline]
    pub fn finish(&self, which: Unreported) -> Result {
        self.device.opened().driver.check()?;
        let mut errors = Vec::new();
        tools::waiting(Awaited::Queue, || {
            self.streams.iter().for_each(|stream| stream.finish(which, &mut errors));
        });
        Error::first_of(errors)
    }

    /// The user's last release. It waits, so that no failure is lost.
    pub fn close(&self) -> Result {
        let is_lost = self.device.lost.get().is_some();
        let finished = if is_lost { Ok(()) } else { self.finish(Unreported::ToAnyone) };
        self.first_stream.stop_watching_the_user();
        finished
    }

    pub fn flush(&self) -> Result {
        self.streams.iter().try_for_each(|stream| stream.flush())
    }

    pub fn is_empty(&self) -> Result<bool> {
        self.streams.iter().try_fold(true, |empty, stream| Ok(empty && stream.poll(Probe::Record)?))
    }

    /// Adds a command, and gives its span if the [`Order`] wants anything of it.
    pub(super) fn add(
        &self,
        kind: ur_command_t,
        command: &Command<'_, A>,
        order: &Order<'_, A>,
    ) -> Result<Option<Span<A>>> {
        match &self.observer {
            Some(observer) => observer.add(self, kind, command, order),
            None => self.add_unobserved(kind, command, order),
        }
    }

    pub(super) fn add_unobserved(
        &self,
        kind: ur_command_t,
        command: &Command<'_, A>,
        order: &Order<'_, A>,
    ) -> Result<Option<Span<A>>> {
        match self.add_with_buffers(kind, command, order) {
            Err(Refusal::Full(error)) => self.add_after_making_room(kind, command, order, error),
            added => added.map_err(Refusal::into_error),
        }
    }

    /// Only with no lock held can freed memory be waited for.
    #[cold]
    fn add_after_making_room(
        &self,
        kind: ur_command_t,
        command: &Command<'_, A>,
        order: &Order<'_, A>,
        error: Error,
    ) -> Result<Option<Span<A>>> {
        match self.device.opened().make_room() {
            true => self.add_with_buffers(kind, command, order).map_err(Refusal::into_error),
            false => Err(error),
        }
    }

    #[inline(never)]
    fn add_with_buffers(
        &self,
        kind: ur_command_t,
        command: &Command<'_, A>,
        order: &Order<'_, A>,
    ) -> Added<A> {
        let mut claim = Claim::new(&command.uses, &self.device)?;
        claim.arrivals.extend_from_slice(order.fences);
        let wants_fence = order.wants_fence || claim.wants_fence();
        let order = Order { fences: &claim.arrivals, wants_fence, ..*order };
        let span = self.add_to_stream(kind, command, &order)?;
        if let Some(span) = &span {
            claim.end_at(&span.end);
        }
        Ok(span)
    }

    #[inline(always)]
    fn add_to_stream(
        &self,
        kind: ur_command_t,
        command: &Command<'_, A>,
        order: &Order<'_, A>,
    ) -> Added<A> {
        // A chain stays on its stream, where the order costs nothing.
        let mut stream = match self.is_in_order() {
            true => self.first_stream.lock(),
            false => self.streams.enter(|stream| order.continues(stream))?,
        };
        let (start, profile) = self.start(kind, order, &mut stream)?;
        if let Err(error) = command.add_to(&mut stream) {
            let is_full = error.is_exhaustion() && command.is_one_step();
            return Err(if is_full { Refusal::Full(error) } else { error.into() });
        }
        if !order.wants_event && !order.wants_fence && !order.blocking {
            return Ok(None);
        }
        // A timestamp is one moment, even on a stream that the user adds to as well.
        if let (UR_COMMAND_TIMESTAMP_RECORDING_EXP, Some(timed)) = (kind, &profile) {
            return Ok(Some(Span { start, end: timed.start.clone(), profile }));
        }
        // Only an in-order queue has events that are likely to go unused.
        if self.is_in_order() && profile.is_none() && !order.wants_fence && !order.blocking {
            return Ok(Some(Span { start, end: stream.pending_fence()?, profile }));
        }
        Ok(Some(end(&mut stream, start, profile)?))
    }

    /// Adds a command's waits, and then its start if it is profiled.
    #[inline(always)]
    fn start(
        &self,
        kind: ur_command_t,
        order: &Order<'_, A>,
        stream: &mut StreamGuard<'_, A>,
    ) -> Result<(u64, Option<Box<Profile<A>>>)> {
        order.wait_in(stream)?;
        let is_timestamp = kind == UR_COMMAND_TIMESTAMP_RECORDING_EXP;
        let is_users = order.wants_event && (self.is_profiled() || is_timestamp);
        if !is_users && !order.is_timed {
            return Ok((stream.position(), None));
        }
        // A profile knows when a command was submitted, and on a GPU each fence costs microseconds.
        let is_exact = is_users || self.device.properties.kind == UR_DEVICE_TYPE_CPU;
        let queued = host_time();
        let start = if is_exact { stream.timed_fence()? } else { stream.timed_fence_at_end()? };
        Ok((
            stream.position(),
            Some(Box::new(Profile { queued, start, start_time: OnceLock::new() })),
        ))
    }

    /// What an empty wait list stands for, beyond the order of a stream.
    fn implied_waits(&self, order: &Order<'_, A>) -> Result<Fences<A>> {
        match order.events.is_empty() && !self.is_in_order() {
            true => self.streams.unfinished(),
            false => Ok(Fences::new()),
        }
    }
}

/// The ways to add a command. Each gives its event, if the [`Order`] wants one.
impl<A: UrAdapter> Handle<Queue<A>> {
    #[inline(never)]
    pub fn submit(
        &self,
        kind: ur_command_t,
        command: Command<'_, A>,
        order: Order<'_, A>,
    ) -> Result<Option<Event<A>>> {
        if let Some(graph) = self.graph_for(&order) {
            return graph.record(self, kind, command, &order);
        }
        let span = self.add(kind, &command, &order)?;
        self.conclude(kind, &order, span)
    }

    /// [`submit`](Self::submit), compiled into the caller. It is for launches and plain copies:
    /// while no function that is out of line sees such a command, it stays in registers.
    #[inline(always)]
    pub fn submit_inline(
        &self,
        kind: ur_command_t,
        command: Command<'_, A>,
        order: Order<'_, A>,
    ) -> Result<Option<Event<A>>> {
        let command = ManuallyDrop::new(command);
        if command.owns_anything() || self.observer.is_some() || graph::any_queue_captures() {
            return self.submit(kind, ManuallyDrop::into_inner(command), Order { ..order });
        }
        let span = match self.add_to_stream(kind, &command, &order) {
            Err(Refusal::Full(error)) => {
                let (command, order) = (ManuallyDrop::into_inner(command), Order { ..order });
                self.add_after_making_room(kind, &command, &order, error)?
            }
            added => added.map_err(Refusal::into_error)?,
        };
        self.conclude(kind, &order, span)
    }

    /// Adds a command that does nothing but wait: for its wait list, or else for all before it.
    pub fn wait(&self, kind: ur_command_t, order: Order<'_, A>) -> Result<Option<Event<A>>> {
        let fences = &self.implied_waits(&order)?;
        self.submit(kind, Command::nothing(), Order { fences, ..order })
    }

    /// Like [`wait`](Self::wait), and all later commands wait for it.
    pub fn barrier(&self, order: Order<'_, A>) -> Result<Option<Event<A>>> {
        const KIND: ur_command_t = UR_COMMAND_EVENTS_WAIT_WITH_BARRIER;
        if let Some(graph) = self.graph_for(&order) {
            return graph.record(self, KIND, Command::nothing(), &order);
        }
        self.conclude(KIND, &order, self.add_barrier(&order)?)
    }

    pub(super) fn add_barrier(&self, order: &Order<'_, A>) -> Result<Option<Span<A>>> {
        const KIND: ur_command_t = UR_COMMAND_EVENTS_WAIT_WITH_BARRIER;
        if self.is_in_order() {
            return self.add(KIND, &Command::nothing(), order);
        }
        let _barring = self.barring.lock();
        let order = Order { fences: &self.implied_waits(order)?, wants_fence: true, ..*order };
        let span = self.add(KIND, &Command::nothing(), &order)?;
        span.iter().for_each(|span| self.streams.bar(&span.end));
        Ok(span)
    }

    /// Adds whatever `work` submits to the queue's native stream. It runs with no lock held, since
    /// it calls us back for that stream.
    pub fn submit_native(
        &self,
        order: Order<'_, A>,
        work: impl FnOnce(),
    ) -> Result<Option<Event<A>>> {
        const KIND: ur_command_t = UR_COMMAND_ENQUEUE_NATIVE_EXP;
        self.refuse_in_capture(&order, "a native command")?;
        self.first_stream.expose()?;
        let (_, profile) = self.start(KIND, &order, &mut self.streams.enter(|_| true)?)?;
        work();
        // Whatever we have added meanwhile is another thread's.
        let mut stream = self.first_stream.lock();
        let start = stream.position();
        let span = end(&mut stream, start, profile)?;
        drop(stream);
        self.conclude(KIND, &order, Some(span))
    }

    #[inline(always)]
    pub(super) fn conclude(
        &self,
        kind: ur_command_t,
        order: &Order<'_, A>,
        span: Option<Span<A>>,
    ) -> Result<Option<Event<A>>> {
        let Some(span) = span else { return Ok(None) };
        if order.blocking {
            tools::waiting(Awaited::BlockingCommand, || span.outcome())?;
        }
        Ok(order.wants_event.then(|| Event::on_queue(self.share(), kind, State::Fixed(span))))
    }
}

#[inline]
fn end<A: UrAdapter>(
    stream: &mut StreamGuard<'_, A>,
    start: u64,
    profile: Option<Box<Profile<A>>>,
) -> Result<Span<A>> {
    let end = match &profile {
        // With nothing added since the start, the start is also the end.
        Some(profile) if stream.ends_with(&profile.start) => profile.start.clone(),
        Some(_) => stream.timed_fence()?,
        None => stream.fence()?,
    };
    Ok(Span { start, end, profile })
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
    Ok(())
}

fn default_stream(flags: ur_queue_flags_t) -> Option<DefaultStream> {
    let has = |flag| flags & flag != 0;
    (has(UR_QUEUE_FLAG_USE_DEFAULT_STREAM).then_some(DefaultStream::Itself))
        .or(has(UR_QUEUE_FLAG_SYNC_WITH_DEFAULT_STREAM).then_some(DefaultStream::InStep))
}

fn priority(flags: ur_queue_flags_t) -> Priority {
    match flags & (UR_QUEUE_FLAG_PRIORITY_LOW | UR_QUEUE_FLAG_PRIORITY_HIGH) {
        UR_QUEUE_FLAG_PRIORITY_LOW => Priority::Low,
        UR_QUEUE_FLAG_PRIORITY_HIGH => Priority::High,
        _ => Priority::Normal,
    }
}
