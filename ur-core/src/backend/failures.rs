//! How a backend tells of a command that fails after it was submitted.

use std::sync::{Arc, Weak};

use crate::Error;

/// Takes the failures of one stream's commands as they run, such as a kernel's failed assertion.
/// The core gives each to its command's event and to its queue's next finish.
#[derive(Clone)]
pub struct Failures(Weak<dyn FailureLog>);

pub(crate) trait FailureLog: Send + Sync {
    fn next_command(&self) -> u64;
    fn add(&self, command: u64, error: Error);
}

impl Failures {
    pub(crate) fn new(log: &Arc<impl FailureLog + 'static>) -> Self {
        Self(Arc::downgrade(log) as _)
    }

    /// Call it within [`submit`](super::UrAdapter::submit). If that command fails, call the
    /// result, on any thread, before the stream gets past the command.
    pub fn of_this_command(&self) -> impl FnOnce(Error) + Send + 'static + use<> {
        let (this, command) = (self.clone(), self.next_command());
        move |error| this.of_command(command, error)
    }

    /// Within [`submit`](super::UrAdapter::submit), the number of that command. Commands with
    /// nothing between them have numbers in a row.
    pub fn next_command(&self) -> u64 {
        self.0.upgrade().map_or(0, |log| log.next_command())
    }

    /// Takes the failure of the command with this number, before the stream gets past it.
    pub fn of_command(&self, command: u64, error: Error) {
        match self.0.upgrade() {
            Some(log) => log.add(command, error),
            None => error.report(),
        }
    }
}
