//! Where a command stands among others.

use std::sync::Arc;

use super::{Event, Handle};
use crate::runtime::{Fence, StreamGuard};
use crate::{Result, UrAdapter};

/// What a command waits for, and what its caller wants of it.
pub struct Order<'a, A: UrAdapter> {
    /// The user's wait list.
    pub events: &'a [&'a Handle<Event<A>>],
    /// What we have added to it.
    pub fences: &'a [Arc<Fence<A>>],
    pub wants_event: bool,
    pub blocking: bool,
}

impl<A: UrAdapter> Order<'_, A> {
    #[inline]
    pub fn waits_for(&self, fits: impl Fn(&Fence<A>) -> bool) -> bool {
        self.events.iter().any(|event| fits(&event.end)) || self.fences.iter().any(|it| fits(it))
    }

    #[inline(always)]
    pub fn wait_in(&self, guard: &mut StreamGuard<'_, A>) -> Result {
        self.events.iter().try_for_each(|event| guard.wait_for(&event.end))?;
        self.fences.iter().try_for_each(|fence| guard.wait_for(fence))
    }
}
