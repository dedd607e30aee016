//! How far a stream has got, as far as we know without asking the driver.

use std::sync::{Arc, Weak};

use super::failures::FailedCommands;
use super::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use super::{DriverContext, Stream};
use crate::backend::FailureLog;
use crate::{Error, UrAdapter};

/// A stream's progress, counted in the things that were added to it. It lets one answer from the
/// driver stand for all earlier fences, which may outlive the stream.
pub(super) struct Timeline<A: UrAdapter> {
    pub driver: Arc<DriverContext<A>>,
    pub stream: Weak<Stream<A>>,
    submitted: AtomicU64,
    reached: AtomicU64,
    /// The user has the native stream, so it may hold work that we did not count.
    is_exposed: AtomicBool,
    pub failures: FailedCommands,
}

impl<A: UrAdapter> Timeline<A> {
    pub fn new(driver: Arc<DriverContext<A>>, stream: Weak<Stream<A>>) -> Arc<Self> {
        let (submitted, reached, is_exposed, failures) = Default::default();
        Arc::new(Self { driver, stream, submitted, reached, is_exposed, failures })
    }

    /// Counts one more thing. Only the holder of the stream's lock calls it.
    pub fn advance(&self) -> u64 {
        let position = self.submitted() + 1;
        self.submitted.store(position, Ordering::Release);
        position
    }

    pub fn submitted(&self) -> u64 {
        self.submitted.load(Ordering::Acquire)
    }

    pub fn reached(&self) -> u64 {
        self.reached.load(Ordering::Acquire)
    }

    pub fn mark_reached(&self, position: u64) {
        self.reached.fetch_max(position, Ordering::AcqRel);
    }

    pub fn set_exposed(&self, is_exposed: bool) {
        self.is_exposed.store(is_exposed, Ordering::Release);
    }

    pub fn is_exposed(&self) -> bool {
        self.is_exposed.load(Ordering::Acquire)
    }

    /// Whether all that we added is known to have ended.
    pub fn is_drained(&self) -> bool {
        self.reached() == self.submitted()
    }

    /// Whether it is drained, and nobody else can have added anything.
    pub fn is_idle(&self) -> bool {
        self.is_drained() && !self.is_exposed()
    }

    /// For a caller who asked the driver about the stream, and cannot return its failure. Says
    /// whether that means that nothing runs on the device any more.
    pub fn keep_unless_final(&self, error: Error) -> bool {
        let is_final = self.driver.has_stopped(&error);
        if !is_final {
            self.failures.keep_stray(error);
        }
        is_final
    }
}

impl<A: UrAdapter> FailureLog for Timeline<A> {
    fn next_command(&self) -> u64 {
        self.submitted() + 1
    }

    fn add(&self, command: u64, error: Error) {
        self.failures.add(command, error.with("Device", self.driver.device));
    }
}
