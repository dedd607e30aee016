//! The three arguments that every command has: its wait list, and the place for its event.

use super::prelude::*;

/// The events that a command waits for, and where its own goes.
pub struct Waits<'a, A: UrAdapter> {
    events: Handles<'a, Event<A>>,
    event: MaybeOut<ur_event_handle_t>,
    blocking: bool,
}

impl<'a, A: UrAdapter> Waits<'a, A> {
    #[inline]
    pub fn new(events: Handles<'a, Event<A>>, event: MaybeOut<ur_event_handle_t>) -> Self {
        Self { events, event, blocking: false }
    }

    pub fn blocking(self, blocking: bool) -> Self {
        Self { blocking, ..self }
    }

    /// The reusable event that the user has put where the command's event goes, if any.
    pub fn reusable_event(&self) -> Option<&'a Handle<Event<A>>> {
        let given = self.event.0.as_ref()?.peek();
        Event::<A>::is_reusable(given.addr()).then_some(())?;
        // SAFETY: it is a live event of ours, which the user keeps for the call.
        unsafe { Handle::borrow(given, "phEvent") }.ok()
    }

    /// Submits a command, and hands the user its event.
    pub fn submit(
        self,
        queue: &Handle<Queue<A>>,
        kind: ur_command_t,
        command: Command<'_, A>,
    ) -> Result {
        self.run(|order| queue.submit(kind, command, order))
    }

    /// The same for whatever `submit` submits.
    #[inline(always)]
    pub fn run(self, submit: impl FnOnce(Order<'_, A>) -> Result<Option<Event<A>>>) -> Result {
        let Self { events, event: MaybeOut(out), blocking } = self;
        let wants_event = out.is_some();
        match (
            submit(Order {
                events,
                fences: &[],
                wants_event,
                wants_fence: false,
                is_timed: false,
                blocking,
            })?,
            out,
        ) {
            (Some(event), Some(out)) => out.give_new(event),
            _ => Ok(()),
        }
    }
}

/// A list of events to wait for, which has stricter rules than other arrays.
pub struct WaitList<'a, A: UrAdapter>(pub Handles<'a, Event<A>>);

impl<A: UrAdapter> FromC<(usize, *const ur_event_handle_t)> for WaitList<'_, A> {
    #[inline(always)]
    unsafe fn from_c(
        (count, events): (usize, *const ur_event_handle_t),
        name: &'static str,
    ) -> Result<Self> {
        const INVALID: ur_result_t = UR_RESULT_ERROR_INVALID_EVENT_WAIT_LIST;
        require!(
            (count == 0) == events.is_null(),
            INVALID,
            "{name} must be null if and only if its length, {count}, is 0"
        );
        if count == 0 {
            return Ok(Self(&[]));
        }
        // SAFETY: the trait's contract.
        unsafe { Handles::from_c((count, events), name) }
            .map(Self)
            .map_err(|error| error.into_result(INVALID))
    }
}

impl<A: UrAdapter> FromC<(u32, *const ur_event_handle_t, *mut ur_event_handle_t)> for Waits<'_, A> {
    #[inline(always)]
    unsafe fn from_c(
        (count, events, event): (u32, *const ur_event_handle_t, *mut ur_event_handle_t),
        name: &'static str,
    ) -> Result<Self> {
        // SAFETY: the trait's contract.
        unsafe {
            let WaitList(events) = WaitList::from_c((count as usize, events), name)?;
            Ok(Self::new(events, MaybeOut::new(event)))
        }
    }
}
