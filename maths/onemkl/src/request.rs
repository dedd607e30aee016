//! Sends routines to the adapter, through the queue.

use std::sync::Arc;

use parking_lot::Mutex;
use urus_maths::Routine;
use urus_maths::request::{MAILBOX, Request};

use crate::sycl::{Event, Events, Queue};

/// A request on its way. Behind a host task or in a graph, it arrives after the call has returned.
#[repr(C)]
struct Pending {
    request: Request,
    routines: Vec<Routine>,
    state: Mutex<State>,
}

// SAFETY: the request only points to the routines beside it, which never change.
unsafe impl Send for Pending {}
// SAFETY: as above.
unsafe impl Sync for Pending {}

#[derive(Default)]
struct State {
    is_refused: bool,
    has_sender_left: bool,
    /// A graph may be finalised any number of times, so its request is never freed.
    is_recorded: bool,
}

/// Gives the event of the routines, or `None` if the adapter has refused them. With `blocks`, that
/// event has completed, unless the queue records.
pub fn send(queue: &Queue, routines: Vec<Routine>, after: &Events, blocks: bool) -> Option<Event> {
    let request = Request { routines: routines.as_ptr(), count: routines.len(), answer };
    let sender = Sender(Arc::new(Pending { request, routines, state: Mutex::default() }));
    let request = Arc::into_raw(sender.0.clone()).addr();
    // SAFETY: our adapters take this for a request, which lives until its answer.
    let event = unsafe { queue.copy(MAILBOX, request, size_of::<Request>(), after) };
    // It is asked afterwards, since waiting for a recorded event makes a queue record.
    if queue.is_recording() {
        sender.0.state.lock().is_recorded = true;
    } else if blocks {
        event.wait();
    }
    (!sender.leave()).then_some(event)
}

struct Sender(Arc<Pending>);

impl Sender {
    /// Says whether the request was refused. From now on, a refusal is an error of the queue.
    fn leave(&self) -> bool {
        let mut state = self.0.state.lock();
        state.has_sender_left = true;
        state.is_refused
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        self.leave();
    }
}

unsafe extern "C" fn answer(request: *const Request, is_refused: bool) -> bool {
    let pending = request.cast::<Pending>();
    // SAFETY: the request starts a `Pending`, of which the adapter holds one reference.
    let mut state = unsafe { &*pending }.state.lock();
    state.is_refused = is_refused;
    let (is_taken_back, is_recorded) = (!state.has_sender_left, state.is_recorded);
    drop(state);
    if !is_recorded {
        // SAFETY: this was the only answer.
        drop(unsafe { Arc::from_raw(pending) });
    }
    is_taken_back
}
