//! The stretch of a stream that one command takes up.

use std::sync::{Arc, OnceLock};

use crate::runtime::Fence;
use crate::{Error, Result, UrAdapter};

pub struct Span<A: UrAdapter> {
    /// The stream's position before the command.
    pub start: u64,
    pub end: Arc<Fence<A>>,
    pub profile: Option<Box<Profile<A>>>,
}

pub struct Profile<A: UrAdapter> {
    pub queued: u64,
    pub start: Arc<Fence<A>>,
    /// Kept, so that every query gives the same answer.
    pub start_time: OnceLock<u64>,
}

impl<A: UrAdapter> Span<A> {
    /// The span of no command.
    pub fn at(end: Arc<Fence<A>>) -> Self {
        Self { start: end.position(), end, profile: None }
    }

    /// Waits for every one of the commands, and only then gives their failures.
    #[inline]
    pub fn wait_for_all<'a>(spans: impl IntoIterator<Item = &'a Self>) -> Result {
        let mut errors = Vec::new();
        for span in spans {
            match span.end.wait() {
                Ok(()) => span.end.failures_since(span.start, &mut errors),
                Err(error) => errors.push(error),
            }
        }
        Error::first_of(errors)
    }
}
