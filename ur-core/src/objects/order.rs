//! Where a command stands among others.

use std::sync::Arc;

use super::{Event, Handle};
use crate::runtime::{Fence, Stream, StreamGuard};
use crate::{Result, UrAdapter};

/// What a command waits for, and what its caller wants of it.
pub struct Order<'a, A: UrAdapter> {
    /// The user's wait list.
    pub events: &'a [&'a Handle<Event<A>>],
    /// What we have added to it.
    pub fences: &'a [Arc<Fence<A>>],
    pub wants_event: bool,
    /// We need its end ourselves, recorded.
    pub wants_fence: bool,
    /// We need its times ourselves, whether or not its queue is profiled.
    pub is_timed: bool,
    pub blocking: bool,
}

impl<A: UrAdapter> Order<'_, A> {
    /// Whether the stream ends with something that the command waits for.
    #[inline]
    pub fn continues(&self, stream: &Stream<A>) -> bool {
        self.events.iter().filter_map(|event| event.fixed_end()).any(|end| stream.ends_with(end))
            || self.fences.iter().any(|fence| stream.ends_with(fence))
    }

    #[inline(always)]
    pub fn wait_in(&self, stream: &mut StreamGuard<'_, A>) -> Result {
        self.events.iter().try_for_each(|event| match event.fixed_end() {
            Some(end) => stream.wait_for(end),
            None => wait_for_latest(event, stream),
        })?;
        self.fences.iter().try_for_each(|fence| stream.wait_for(fence))
    }
}

#[cold]
fn wait_for_latest<A: UrAdapter>(event: &Event<A>, stream: &mut StreamGuard<'_, A>) -> Result {
    stream.wait_for(&event.span()?.end)
}
