//! An event: a command's end, its times, and the callbacks that wait for it.

use std::ops::Deref;
use std::sync::Arc;

use ur_sys::*;

use super::graph::CapturedNode;
use super::handle::object;
use super::reusable::Reusable;
use super::{Context, ContextDevice, Handle, Queue, Shared, Span};
use crate::runtime::{Fence, watch};
use crate::{Error, Result, UrAdapter};

pub struct Event<A: UrAdapter> {
    pub(super) state: State<A>,
    pub command: ur_command_t,
    origin: Origin<A>,
}
object!(
    Event,
    ur_event_handle_t_,
    "event",
    UR_RESULT_ERROR_INVALID_EVENT,
    b"EVNT",
    const MAY_BE_WEAK: bool = false;
);

pub(super) enum State<A: UrAdapter> {
    /// It stands for one command.
    Fixed(Span<A>),
    /// It stands for whichever command signalled it last.
    Reusable(Reusable<A>),
    /// Its command was recorded into a graph, and only other such commands can wait for it.
    Captured(Box<CapturedNode<A>>),
}

enum Origin<A: UrAdapter> {
    Queue(Shared<Queue<A>>),
    Device(Box<ContextDevice<A>>),
}

/// What an event stands for at one moment.
pub enum SpanOf<'a, A: UrAdapter> {
    Fixed(&'a Span<A>),
    Latest(Arc<Span<A>>),
}

impl<A: UrAdapter> Deref for SpanOf<'_, A> {
    type Target = Span<A>;

    fn deref(&self) -> &Span<A> {
        match self {
            Self::Fixed(span) => span,
            Self::Latest(span) => span,
        }
    }
}

impl<A: UrAdapter> Event<A> {
    #[inline]
    pub(super) fn on_queue(
        queue: Shared<Queue<A>>,
        command: ur_command_t,
        state: State<A>,
    ) -> Self {
        Self { state, command, origin: Origin::Queue(queue) }
    }

    pub(super) fn on_device(
        device: ContextDevice<A>,
        command: ur_command_t,
        state: State<A>,
    ) -> Self {
        Self { state, command, origin: Origin::Device(Box::new(device)) }
    }

    /// An event of no command.
    pub fn over(context: &Handle<Context<A>>, end: Arc<Fence<A>>) -> Self {
        let device = ContextDevice::at(context, 0);
        Self::on_device(device, UR_COMMAND_EVENTS_WAIT, State::Fixed(Span::at(end)))
    }

    /// The end of its command, if it has just one.
    #[inline(always)]
    pub(super) fn fixed_end(&self) -> Option<&Fence<A>> {
        if let State::Fixed(span) = &self.state { Some(&span.end) } else { None }
    }

    #[inline]
    pub fn span(&self) -> Result<SpanOf<'_, A>> {
        match &self.state {
            State::Fixed(span) => Ok(SpanOf::Fixed(span)),
            State::Reusable(reusable) => reusable.latest().map(SpanOf::Latest),
            State::Captured(_) => Err(Error::new(
                UR_RESULT_ERROR_GRAPH_INTERNAL_EVENT,
                "the event's command was recorded into a graph, and has not been submitted",
            )
            .advise("wait for the event that running the graph gives")),
        }
    }

    pub fn queue(&self) -> Option<&Handle<Queue<A>>> {
        match &self.origin {
            Origin::Queue(queue) => Some(queue),
            Origin::Device(_) => None,
        }
    }

    pub(super) fn device(&self) -> &ContextDevice<A> {
        match &self.origin {
            Origin::Queue(queue) => &queue.device,
            Origin::Device(device) => device,
        }
    }

    pub fn context(&self) -> &Handle<Context<A>> {
        &self.device().context
    }

    /// Waits for every one of the events, and only then gives their commands' failures.
    #[inline]
    pub fn wait_for_all(events: &[&Handle<Self>]) -> Result {
        let mut errors = Vec::new();
        for event in events {
            match event.span() {
                Ok(span) => span.wait(&mut errors),
                Err(error) => errors.push(error),
            }
        }
        Error::first_of(errors)
    }

    /// One of the command's times. It waits for the command to get that far.
    pub fn time(&self, which: ur_profiling_info_t) -> Result<u64> {
        let span = self.span()?;
        let Some(profile) = &span.profile else {
            let result = UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE;
            return Err(Error::new(result, "the event is not from a profiling queue").probe());
        };
        let opened = self.device().opened();
        let start = || -> Result<u64> {
            if let Some(time) = profile.start_time.get() {
                return Ok(*time);
            }
            profile.start.wait()?;
            let time = opened.past(opened.time_of(&profile.start)?);
            Ok(*profile.start_time.get_or_init(|| time.max(profile.queued)))
        };
        match which {
            UR_PROFILING_INFO_COMMAND_QUEUED | UR_PROFILING_INFO_COMMAND_SUBMIT => {
                Ok(profile.queued)
            }
            UR_PROFILING_INFO_COMMAND_START => start(),
            UR_PROFILING_INFO_COMMAND_END | UR_PROFILING_INFO_COMMAND_COMPLETE => {
                span.end.wait()?;
                Ok(opened.past(start()? + span.end.since(&profile.start)?.max(0) as u64))
            }
            _ => Err(Error::new(
                UR_RESULT_ERROR_INVALID_ENUMERATION,
                format!("{which:?} is no time"),
            )),
        }
    }
}

impl<A: UrAdapter> Handle<Event<A>> {
    /// Calls `callback` once the command has ended, well or not: now if it has, or else on a
    /// thread of ours, where it may call any UR function.
    pub fn on_completion(&self, callback: impl FnOnce(&Self) + Send + 'static) -> Result {
        let end = self.span()?.end.clone();
        if end.has_passed() {
            callback(self);
            return Ok(());
        }
        let (event, mut callback) = (self.share(), Some(callback));
        watch(Box::new(move || {
            end.has_passed() && callback.take().map(|callback| callback(&event)).is_some()
        }))
    }
}
