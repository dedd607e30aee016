//! The events of a command buffer's commands, and the handles by which commands are updated.

use std::sync::{Arc, Weak};

use ur_sys::*;

use super::handle::object;
use super::{Command, CommandBuffer, Event, Handle, Order, Queue, Shared, Span};
use crate::runtime::Fence;
use crate::{Error, Result, UrAdapter, require};

pub(super) const INVALID_COMMAND: ur_result_t =
    UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_COMMAND_HANDLE_EXP;

/// What a recorded command comes after, and whether it has an event.
pub struct Placement<'a, A: UrAdapter> {
    /// Sync points.
    pub after: &'a [u32],
    pub events: &'a [&'a Handle<Event<A>>],
    /// The kind of command that its event is to report.
    pub signals: Option<ur_command_t>,
}

impl<'a, A: UrAdapter> Placement<'a, A> {
    pub(super) fn after(after: &'a [u32]) -> Self {
        Self { after, events: &[], signals: None }
    }
}

/// At each run, a command waits for what these events stand for then, and signals its own.
pub(super) struct Events<A: UrAdapter> {
    waits: Vec<Shared<Event<A>>>,
    pub signal: Option<Shared<Event<A>>>,
}

impl<A: UrAdapter> Default for Events<A> {
    fn default() -> Self {
        Self { waits: Vec::new(), signal: None }
    }
}

impl<A: UrAdapter> Events<A> {
    pub fn new(buffer: &CommandBuffer<A>, place: &Placement<'_, A>) -> Result<Self> {
        let signal = |kind| Event::reusable(&buffer.device, kind, buffer.is_profiled);
        let waits = place.events.iter().map(|event| event.share()).collect();
        Ok(Self { waits, signal: place.signals.map(signal).transpose()? })
    }

    pub fn is_empty(&self) -> bool {
        self.waits.is_empty() && self.signal.is_none()
    }

    /// Submits commands one after another, and gives the span of the whole run. `end` follows the
    /// last one that was submitted, even after a failure.
    pub fn run<'a>(
        queue: &Handle<Queue<A>>,
        kind: ur_command_t,
        commands: impl Iterator<Item = (&'a Command<'static, A>, &'a Self)>,
        order: &Order<'_, A>,
        end: &mut Option<Arc<Fence<A>>>,
    ) -> Result<Option<Span<A>>> {
        let add = |command, order: &Order<'_, A>, end: &mut Option<_>| {
            let span = queue.add(kind, command, order)?.expect("its fence is wanted");
            *end = Some(span.end.clone());
            Result::Ok(span)
        };
        let nothing = Command::nothing();
        let first = add(&nothing, order, end)?;
        for (command, Self { waits, signal }) in commands {
            let events = &Vec::from_iter(waits.iter().map(|event| &**event));
            let is_timed = signal.as_ref().is_some_and(|event| event.is_timed());
            let fences = &Vec::from_iter(end.clone());
            let order = Order { events, fences, is_timed, wants_event: false, ..*order };
            let span = add(command, &order, end)?;
            if let Some(event) = signal {
                event.signal(span);
            }
        }
        let fences = &Vec::from_iter(end.clone());
        let last = add(&nothing, &Order { events: &[], fences, ..*order }, end)?;
        // A span tells of the failures in one stream.
        let start = if last.end.follows(&first.end) { first.start } else { last.start };
        Ok(Some(Span { start, profile: first.profile, ..last }))
    }
}

/// Names a recorded command for updates. Its command buffer owns it.
pub struct CommandHandle<A: UrAdapter> {
    pub(super) position: usize,
    pub(super) buffer: Weak<Handle<CommandBuffer<A>>>,
}
object!(
    CommandHandle,
    ur_exp_command_buffer_command_handle_t_,
    "command",
    INVALID_COMMAND,
    b"CMND"
);

impl<A: UrAdapter> CommandHandle<A> {
    fn buffer(&self) -> Result<Shared<CommandBuffer<A>>> {
        let gone = || Error::new(INVALID_COMMAND, "its command buffer has been released");
        self.buffer.upgrade().ok_or_else(gone)
    }

    pub fn replace_waits(&self, new: &[&Handle<Event<A>>]) -> Result {
        let replace = |Events { waits, .. }: &mut Events<A>| {
            require!(
                new.len() == waits.len(),
                UR_RESULT_ERROR_INVALID_EVENT_WAIT_LIST,
                "the command was recorded to wait for {} events, not {}",
                waits.len(),
                new.len()
            );
            Ok(std::mem::replace(waits, new.iter().map(|event| event.share()).collect()))
        };
        self.buffer()?.update_events(self.position, replace).map(drop)
    }

    /// Gives the command a new event to signal. The old one goes on standing for its last run.
    pub fn replace_signal(&self) -> Result<Shared<Event<A>>> {
        let buffer = self.buffer()?;
        let replace = |Events { signal, .. }: &mut Events<A>| {
            let old = signal.as_mut().ok_or_else(|| {
                Error::new(
                    UR_RESULT_ERROR_INVALID_OPERATION,
                    "the command was recorded with no event",
                )
            })?;
            let new = Event::reusable(&buffer.device, old.command, buffer.is_profiled)?;
            Ok((std::mem::replace(old, new.clone()), new))
        };
        buffer.update_events(self.position, replace).map(|(_old, new)| new)
    }
}
