//! Streams that take work between them, as an out-of-order queue's do.

use std::sync::{Arc, OnceLock};

use super::sync::{Mutex, rank};
use super::{DriverContext, Fence, Fences, Stream, StreamGuard};
use crate::{Priority, Result, UrAdapter};

/// As many as a GPU has hardware queues by default.
const MAX_STREAMS: usize = 8;

pub struct StreamSet<A: UrAdapter> {
    /// Made as they are needed, in order. Reading them takes no lock.
    streams: [OnceLock<Arc<Stream<A>>>; MAX_STREAMS],
    choice: Mutex<Choice<A>, { rank::STREAM_SET }>,
    priority: Priority,
    driver: Arc<DriverContext<A>>,
}

struct Choice<A: UrAdapter> {
    /// For each stream, the latest barrier if it has yet to wait for it.
    barriers: [Option<Arc<Fence<A>>>; MAX_STREAMS],
    turn: usize,
}

impl<A: UrAdapter> StreamSet<A> {
    pub fn new(driver: &Arc<DriverContext<A>>, priority: Priority) -> Self {
        let choice = Mutex::new(Choice { barriers: Default::default(), turn: 0 });
        Self { streams: Default::default(), choice, priority, driver: driver.clone() }
    }

    pub fn starting_with(first: Arc<Stream<A>>, priority: Priority) -> Self {
        let set = Self::new(&first.timeline.driver, priority);
        set.streams[0].get_or_init(|| first);
        set
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Stream<A>>> {
        self.streams.iter().map_while(OnceLock::get)
    }

    /// Fences after all that was added so far.
    pub fn unfinished(&self) -> Result<Fences<A>> {
        self.iter().filter_map(|stream| stream.unfinished().transpose()).collect()
    }

    /// Takes a stream, behind the latest barrier. It is one that the caller `prefers`, or else an
    /// idle one, or else a new one while there is room, or else the next in turn.
    #[inline]
    pub fn enter(&self, prefers: impl Fn(&Stream<A>) -> bool) -> Result<StreamGuard<'_, A>> {
        let mut choice = self.choice.lock();
        let preferred = self.iter().position(|stream| prefers(stream));
        let found = preferred.or_else(|| self.iter().position(|stream| stream.is_known_idle()));
        let index = found.map_or_else(|| self.next(&mut choice), Ok)?;
        let mut guard = self.streams[index].get().expect("it was found or made").lock();
        if let Some(barrier) = &choice.barriers[index] {
            guard.wait_for(barrier)?;
            choice.barriers[index] = None;
        }
        Ok(guard)
    }

    #[inline(never)]
    fn next(&self, choice: &mut Choice<A>) -> Result<usize> {
        let count = self.iter().count();
        if count < MAX_STREAMS {
            let stream = Stream::create(&self.driver, self.priority)?;
            self.streams[count].get_or_init(|| stream);
            return Ok(count);
        }
        choice.turn = (choice.turn + 1) % MAX_STREAMS;
        Ok(choice.turn)
    }

    /// Makes all later work wait for a fence, which comes after the last barrier.
    pub fn bar(&self, fence: &Arc<Fence<A>>) {
        self.choice.lock().barriers.fill(Some(fence.clone()));
    }
}

#[cfg(test)]
mod tests {
    use super::super::mock::{Bench, LAUNCH};
    use super::*;

    #[test]
    fn work_takes_an_idle_stream_before_a_new_one_and_streams_are_bounded() {
        let bench = Bench::new();
        let set = StreamSet::new(&bench.device.driver, Priority::Normal);
        let launch = || {
            let mut guard = set.enter(|_| false).unwrap();
            guard.submit(&LAUNCH, None).and_then(|()| guard.fence()).unwrap()
        };
        (0..3).for_each(|_| launch().wait().unwrap());
        assert_eq!(set.iter().count(), 1);
        (0..3 * MAX_STREAMS).for_each(|_| drop(launch()));
        assert!(set.iter().map(|stream| stream.native.unfinished()).eq([3; MAX_STREAMS]));
    }
}
