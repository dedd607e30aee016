//! Where a stream's work of each [epoch](super::activity) ends.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Fence;
use super::sync::{Mutex, rank};
use crate::UrAdapter;

/// With this many marks, the oldest is asked about, so that its event can serve again.
const BACKLOG: usize = 32;

/// It has a lock of its own, since the stream's may be held by a submitter who is blocked.
pub(super) struct Marks<A: UrAdapter>(Mutex<State<A>, { rank::TABLE }>);

struct State<A: UrAdapter> {
    /// Oldest first: a recorded fence, and the epoch of the work that ends there.
    closed: VecDeque<(Arc<Fence<A>>, u64)>,
    /// The epoch of the work after the last of them.
    open: u64,
}

impl<A: UrAdapter> Marks<A> {
    pub fn new() -> Self {
        Self(Mutex::new(State { closed: VecDeque::new(), open: 0 }))
    }

    /// Ends the work so far at a fence, unless it is known to have ended. What follows is of `epoch`.
    pub fn close(&self, end: Option<Arc<Fence<A>>>, epoch: u64) {
        let mut state = self.0.lock();
        state.forget_reached();
        let ended = std::mem::replace(&mut state.open, epoch);
        let is_new = |end: &Arc<_>| state.closed.back().is_none_or(|(last, _)| !last.follows(end));
        if let Some(end) = end.filter(is_new) {
            state.closed.push_back((end, ended));
        }
        if state.closed.len() > BACKLOG {
            let middle = state.closed[BACKLOG / 2].0.clone();
            drop(state);
            middle.has_passed();
        }
    }

    /// The epoch of the oldest work that is not known to have ended, and its end if that is marked.
    pub fn oldest(&self) -> (u64, Option<Arc<Fence<A>>>) {
        let mut state = self.0.lock();
        state.forget_reached();
        state.closed.front().map_or((state.open, None), |(end, epoch)| (*epoch, Some(end.clone())))
    }

    /// The first mark at or after a position.
    pub fn covering(&self, position: u64) -> Option<Arc<Fence<A>>> {
        let closed = &self.0.lock().closed;
        let index = closed.partition_point(|(end, _)| end.position < position);
        closed.get(index).map(|(end, _)| end.clone())
    }
}

impl<A: UrAdapter> State<A> {
    fn forget_reached(&mut self) {
        while self.closed.pop_front_if(|(end, _)| end.is_known_reached()).is_some() {}
    }
}
