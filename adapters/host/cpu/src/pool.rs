//! Threads that help whoever launches a kernel. They sleep when there is nothing to do.
//!
//! No thread holds the list of tickets and a ticket at once.

use std::any::Any;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, LazyLock, Once};
use std::thread;

use parking_lot::{Condvar, Mutex, RwLock};

type Work<'a> = &'a (dyn Fn() + Sync);

/// An invitation to join in. Helpers hold it for reading while they work, and the caller empties
/// it when it has finished, which waits for them and turns latecomers away.
type Ticket = Arc<Invitation>;

struct Invitation {
    work: RwLock<Option<Work<'static>>>,
    /// A helper's panic, which the caller takes as its own: a part of the work was not done.
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

static TICKETS: Mutex<VecDeque<Ticket>> = Mutex::new(VecDeque::new());
static POSTED: Condvar = Condvar::new();

/// How many threads run one launch.
pub fn threads() -> usize {
    static THREADS: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    *THREADS
}

/// Runs `work` on this thread, and on up to `helpers` others if they come in time. So a launch
/// makes progress even while longer ones occupy the pool.
pub(crate) fn share(helpers: usize, work: Work<'_>) {
    if helpers == 0 {
        return work();
    }
    static START: Once = Once::new();
    // A thread that cannot start only leaves more for the others.
    START.call_once(|| (1..threads()).for_each(|_| _ = c_api::thread::spawn("urus-cpu", help)));

    // SAFETY: only the lifetime changes, and the ticket is emptied below before this returns.
    let lent = unsafe { std::mem::transmute::<Work<'_>, Work<'static>>(work) };
    let ticket = Arc::new(Invitation { work: RwLock::new(Some(lent)), panic: Mutex::default() });
    TICKETS.lock().extend(std::iter::repeat_n(&ticket, helpers).cloned());
    (0..helpers).for_each(|_| _ = POSTED.notify_one());

    let outcome = catch_unwind(AssertUnwindSafe(work));
    TICKETS.lock().retain(|other| !Arc::ptr_eq(other, &ticket));
    *ticket.work.write() = None;
    if let Some(panic) = outcome.err().or_else(|| ticket.panic.lock().take()) {
        resume_unwind(panic);
    }
}

fn help() {
    loop {
        let mut tickets = TICKETS.lock();
        POSTED.wait_while(&mut tickets, |tickets| tickets.is_empty());
        let Some(ticket) = tickets.pop_front() else { continue };
        drop(tickets);
        if let Some(work) = *ticket.work.read()
            && let Err(panic) = catch_unwind(AssertUnwindSafe(work))
        {
            *ticket.panic.lock() = Some(panic);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn a_helpers_panic_is_the_callers_and_the_helper_goes_on() {
        c_api::thread::spawn("test", help).unwrap();
        let (caller, both) = (thread::current().id(), Barrier::new(2));
        let work = || {
            both.wait();
            assert!(thread::current().id() == caller, "on purpose");
        };
        // More rounds than there are helpers.
        for _ in 0..=threads() {
            assert!(catch_unwind(|| share(1, &work)).is_err());
        }
    }
}
