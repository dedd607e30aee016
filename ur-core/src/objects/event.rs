//! An event: a command's end, its times, and the callbacks that wait for it.

use std::sync::Arc;

use ur_sys::*;

use super::handle::object;
use super::{Context, Handle, Queue, Shared, Span};
use crate::runtime::{Fence, watch};
use crate::{Error, Result, UrAdapter};

pub struct Event<A: UrAdapter> {
    pub span: Span<A>,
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

enum Origin<A: UrAdapter> {
    Queue(Shared<Queue<A>>),
    Context(Shared<Context<A>>),
}

impl<A: UrAdapter> Event<A> {
    #[inline]
    pub(super) fn of_command(
        queue: Shared<Queue<A>>,
        command: ur_command_t,
        span: Span<A>,
    ) -> Self {
        Self { span, command, origin: Origin::Queue(queue) }
    }

    /// An event of no command.
    pub fn over(context: &Handle<Context<A>>, end: Arc<Fence<A>>) -> Self {
        let origin = Origin::Context(context.share());
        Self { span: Span::at(end), command: UR_COMMAND_EVENTS_WAIT, origin }
    }

    #[inline]
    pub fn end(&self) -> &Fence<A> {
        &self.span.end
    }

    pub fn queue(&self) -> Option<&Handle<Queue<A>>> {
        match &self.origin {
            Origin::Queue(queue) => Some(queue),
            Origin::Context(_) => None,
        }
    }

    pub fn context(&self) -> &Handle<Context<A>> {
        match &self.origin {
            Origin::Queue(queue) => &queue.device.context,
            Origin::Context(context) => context,
        }
    }

    /// A command that has failed is complete too.
    pub fn status(&self) -> Result<ur_event_status_t> {
        Ok(match &self.span.profile {
            _ if self.end().is_reached()? => UR_EVENT_STATUS_COMPLETE,
            Some(profile) if profile.start.is_reached()? => UR_EVENT_STATUS_RUNNING,
            _ => UR_EVENT_STATUS_SUBMITTED,
        })
    }

    /// One of the command's times. It waits for the command to get that far.
    pub fn time(&self, which: ur_profiling_info_t) -> Result<u64> {
        let (Some(profile), Some(queue)) = (&self.span.profile, self.queue()) else {
            let result = UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE;
            return Err(Error::new(result, "the event is not from a profiling queue").probe());
        };
        let opened = queue.device.opened();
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
                self.end().wait()?;
                Ok(opened.past(start()? + self.end().since(&profile.start)?.max(0) as u64))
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
        if self.end().has_passed() {
            callback(self);
            return Ok(());
        }
        let (event, mut callback) = (self.share(), Some(callback));
        watch(Box::new(move || {
            event.end().has_passed() && callback.take().map(|callback| callback(&event)).is_some()
        }))
    }
}
