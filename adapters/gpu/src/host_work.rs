//! Work that runs on the host in a stream's order, and who is still waiting behind it.
//!
//! Each piece of host work has a [`Ticket`], which travels along streams and events, and tells a
//! copy whether it must take the slower way of [`OrderedCopies`](ur_core::OrderedCopies).

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;
use ur_core::Result;

use crate::{Driver, StreamHandle};

/// The numbers of the tickets whose work has not finished.
static UNFINISHED: Mutex<BTreeSet<u64>> = Mutex::new(BTreeSet::new());

/// Stands for one piece of unfinished host work, until it is dropped.
pub struct Ticket(u64);

impl Ticket {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let number = NEXT.fetch_add(1, Relaxed);
        UNFINISHED.lock().insert(number);
        Self(number)
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        UNFINISHED.lock().remove(&self.0);
    }
}

/// The newest ticket that a stream or an event comes after, or 0.
///
/// Only calls that add work to a stream change its mark, and those never overlap.
#[derive(Default)]
pub struct Behind(AtomicU64);

impl Behind {
    pub fn add(&self, ticket: &Ticket) {
        self.0.store(ticket.0, Relaxed);
    }

    /// Also comes after whatever `other` does.
    #[inline]
    pub fn join(&self, other: &Self) {
        self.0.store(self.0.load(Relaxed).max(other.0.load(Relaxed)), Relaxed);
    }

    /// Whether host work that it comes after may still be unfinished.
    #[inline]
    pub fn is_waiting(&self) -> bool {
        let newest = self.0.load(Relaxed);
        if newest == 0 {
            return false;
        }
        let is_waiting = UNFINISHED.lock().first().is_some_and(|&oldest| oldest <= newest);
        if !is_waiting {
            self.0.store(0, Relaxed);
        }
        is_waiting
    }
}

/// Runs `work` on one of the driver's threads when the stream gets there.
pub fn call_in_order<D: Driver>(
    stream: StreamHandle,
    work: impl FnOnce() + Send + 'static,
) -> Result {
    // SAFETY: the task owns its data.
    ur_core::call_in_order(work, |task| unsafe { D::call_host(stream, task) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waiting_spreads_along_events_and_ends_with_the_work() {
        let (first, event, second) = (Behind::default(), Behind::default(), Behind::default());
        let ticket = Ticket::new();
        first.add(&ticket);
        event.join(&first);
        assert!(first.is_waiting() && !second.is_waiting());
        second.join(&event);
        assert!(second.is_waiting());
        let _later = Ticket::new();
        drop(ticket);
        assert!(!first.is_waiting() && !second.is_waiting());
    }
}
