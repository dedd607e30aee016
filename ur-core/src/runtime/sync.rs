//! Locks that know their order, and atomics that `loom` can stand in for.

use std::ops::{Deref, DerefMut};

pub use primitives::{OnceCell, atomic};

/// The lock order. A thread that holds a lock may wait only for those of a higher rank, and debug
/// builds panic if it does otherwise.
pub mod rank {
    /// A command buffer's recording, a queue's barriers, or the opening of a device.
    pub const OBJECT: usize = 0;
    /// Where a buffer's contents are. A command takes several, in the order of their addresses.
    pub const BUFFER: usize = 1;
    /// A context's virtual ranges, a device's peers, or its clock.
    pub const DEVICE: usize = 2;
    /// The choice among the streams of a set.
    pub const STREAM_SET: usize = 3;
    /// The right to add to a stream. A full stream blocks its holder, so frees and queries only
    /// ever try this lock and those before it.
    pub const STREAM: usize = 4;
    /// A stream's marks, or a context's allocations.
    pub const TABLE: usize = 5;
    /// Nothing is called or dropped under such a lock that takes another.
    pub const LEAF: usize = 6;
}

#[derive(Default)]
pub struct Mutex<T, const RANK: usize = { rank::LEAF }>(primitives::Mutex<T>);

pub struct MutexGuard<'a, T, const RANK: usize = { rank::LEAF }> {
    guard: primitives::MutexGuard<'a, T>,
    _held: Held<RANK>,
}

impl<T, const RANK: usize> Mutex<T, RANK> {
    pub fn new(value: T) -> Self {
        Self(primitives::Mutex::new(value))
    }

    #[inline(always)]
    #[track_caller]
    pub fn lock(&self) -> MutexGuard<'_, T, RANK> {
        Held::<RANK>::check();
        MutexGuard { guard: self.0.lock(), _held: Held::new() }
    }

    /// It never waits, and so is allowed in any order.
    pub fn try_lock(&self) -> Option<MutexGuard<'_, T, RANK>> {
        Some(MutexGuard { guard: self.0.try_lock()?, _held: Held::new() })
    }
}

impl<T, const RANK: usize> Deref for MutexGuard<'_, T, RANK> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.guard
    }
}

impl<T, const RANK: usize> DerefMut for MutexGuard<'_, T, RANK> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.guard
    }
}

/// Counts a lock as held by this thread.
struct Held<const RANK: usize>;

/// `loom` runs all of its threads on one, and finds deadlocks itself.
const IS_CHECKED: bool = cfg!(all(debug_assertions, not(all(test, feature = "loom"))));

thread_local! {
    static HELD: [std::cell::Cell<u32>; rank::LEAF + 1] =
        const { [const { std::cell::Cell::new(0) }; rank::LEAF + 1] };
}

impl<const RANK: usize> Held<RANK> {
    #[inline(always)]
    #[track_caller]
    fn check() {
        if IS_CHECKED && let Some(held) = HELD.with(|held| held.iter().rposition(|n| n.get() > 0)) {
            let is_in_order = held < RANK || (held, RANK) == (rank::BUFFER, rank::BUFFER);
            assert!(is_in_order, "a lock of rank {RANK} is taken under one of rank {held}");
        }
    }

    #[inline(always)]
    fn new() -> Self {
        if IS_CHECKED {
            HELD.with(|held| held[RANK].update(|count| count + 1));
        }
        Self
    }
}

impl<const RANK: usize> Drop for Held<RANK> {
    #[inline(always)]
    fn drop(&mut self) {
        if IS_CHECKED {
            HELD.with(|held| held[RANK].update(|count| count - 1));
        }
    }
}

#[cfg(not(all(test, feature = "loom")))]
mod primitives {
    pub use std::sync::atomic;

    pub use once_cell::sync::OnceCell;
    pub use parking_lot::{Mutex, MutexGuard};
}

#[cfg(all(test, feature = "loom"))]
use super::models::primitives;

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::*;

    type Ranked<const RANK: usize> = Mutex<(), RANK>;

    #[test]
    #[should_panic = "a lock of rank 4 is taken under one of rank 6"]
    fn a_lock_out_of_order_panics() {
        let (leaf, stream) =
            (Ranked::<{ rank::LEAF }>::new(()), Ranked::<{ rank::STREAM }>::new(()));
        let _both = (leaf.lock(), stream.lock());
    }

    #[test]
    #[should_panic = "a lock of rank 4 is taken under one of rank 4"]
    fn a_second_stream_may_be_tried_but_not_waited_for() {
        let streams = [(); 2].map(Ranked::<{ rank::STREAM }>::new);
        let _first = streams[0].lock();
        assert!(streams[1].try_lock().is_some());
        streams[1].lock();
    }
}
