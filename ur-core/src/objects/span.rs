//! The stretch of a stream that one command takes up.

use std::sync::{Arc, OnceLock};

use ur_sys::*;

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

    /// A command that has failed is complete too.
    pub fn status(&self) -> Result<ur_event_status_t> {
        Ok(match &self.profile {
            _ if self.end.is_reached()? => UR_EVENT_STATUS_COMPLETE,
            Some(profile) if profile.start.is_reached()? => UR_EVENT_STATUS_RUNNING,
            _ => UR_EVENT_STATUS_SUBMITTED,
        })
    }

    /// Waits for the command, and adds its failures.
    #[inline]
    pub fn wait(&self, errors: &mut Vec<Error>) {
        match self.end.wait() {
            Ok(()) => self.end.failures_since(self.start, errors),
            Err(error) => errors.push(error),
        }
    }

    /// Waits for the command, and gives its failures.
    #[inline]
    pub fn outcome(&self) -> Result {
        let mut errors = Vec::new();
        self.wait(&mut errors);
        Error::first_of(errors)
    }
}
