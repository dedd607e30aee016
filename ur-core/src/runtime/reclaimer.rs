//! The way back for what has been dropped: it waits for earlier work, then goes to the cache or,
//! at a good moment, to the driver.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::heap::{Block, Heap, KINDS, Lease};
use super::housekeeper::{Housekeeper, Urgency};
use super::sync::Mutex;
use super::{Disposal, DriverContext, Probe};
use crate::{MemoryKind, Result, UrAdapter};

/// How often a thread that has to wait for memory looks.
const POLL: Duration = Duration::from_micros(100);

/// Shared by the devices whose work may use it. The last to let go drops it.
pub(super) type Retired = Arc<dyn Send + Sync>;

pub(super) struct Reclaimer<A: UrAdapter> {
    /// Oldest first, each with the last epoch whose work may use it.
    retired: Mutex<VecDeque<(u64, Retired)>>,
    /// What nothing uses, and only the driver has yet to destroy.
    trash: Mutex<Vec<(Disposal, Box<dyn Send>)>>,
    pub heap: Mutex<Heap>,
    pub housekeeper: Housekeeper,
    pub driver: Arc<DriverContext<A>>,
}

impl<A: UrAdapter> Reclaimer<A> {
    pub fn new(driver: Arc<DriverContext<A>>) -> Arc<Self> {
        let heap = Mutex::new(Heap::for_device(&driver.device.properties));
        let (retired, trash, housekeeper) = Default::default();
        Arc::new(Self { retired, trash, heap, housekeeper, driver })
    }

    /// Keeps a value until the work that the device has been given so far has ended.
    pub fn retire(self: &Arc<Self>, value: Retired) {
        let mut retired = self.retired.lock();
        retired.push_back((self.driver.activity.end_epoch(), value));
        drop(retired);
        self.driver.activity.mark_exposed();
        self.wake(Urgency::Soon);
    }

    /// Drops what was retired and is no longer in use. It waits for no work.
    pub fn collect(&self, probe: Probe) -> Result {
        let Some(epochs) = self.retired_epochs() else { return Ok(()) };
        let horizon = self.driver.activity.horizon(epochs, probe)?;
        let next = || self.retired.lock().pop_front_if(|(epoch, _)| *epoch < horizon);
        while next().is_some() {}
        Ok(())
    }

    /// Those of the oldest and the newest retired value.
    pub fn retired_epochs(&self) -> Option<[u64; 2]> {
        let retired = self.retired.lock();
        Some([retired.front()?.0, retired.back()?.0])
    }

    /// Takes a block that no work has been able to use since it was last known idle.
    #[inline]
    pub fn free_at_once(self: &Arc<Self>, lease: Lease) {
        let mut heap = self.heap.lock();
        let block = heap.retire(lease);
        let has_surplus = heap.take_back(block);
        drop(heap);
        self.after_taking_back(has_surplus);
    }

    /// Takes a retired block.
    pub fn take_back(self: &Arc<Self>, block: Arc<Block>) {
        let has_surplus = self.heap.lock().take_back(block);
        self.after_taking_back(has_surplus);
    }

    #[inline]
    fn after_taking_back(self: &Arc<Self>, has_surplus: bool) {
        // The next command may keep the device busy for long, so it lets the surplus go first.
        self.wake(match has_surplus {
            false => Urgency::Later,
            true if !A::FREEING_WAITS_FOR_DEVICE || self.driver.activity.pause() => Urgency::Now,
            true => Urgency::Soon,
        });
    }

    pub fn discard(self: &Arc<Self>, disposal: Disposal, value: Box<dyn Send>) {
        self.trash.lock().push((disposal, value));
        self.wake(Urgency::Soon);
    }

    pub fn has_trash(&self) -> bool {
        !self.trash.lock().is_empty()
    }

    /// Destroys one value whose disposal `fits`, and says whether there was one.
    pub fn destroy_one(&self, fits: impl Fn(Disposal) -> bool) -> bool {
        let found = self.trash.lock().extract_if(.., |(disposal, _)| fits(*disposal)).next();
        found.is_some()
    }

    /// Gives the driver one block, if the cache has more than `keep` bytes of a kind or is over its
    /// limit, and says whether it did. It may wait for the whole device.
    pub fn release_one(&self, keep: usize) -> bool {
        let Some(block) = self.heap.lock().evict(keep) else { return false };
        // SAFETY: it came from `allocate`, and nothing uses it.
        let freed = unsafe { A::free(&self.driver.native, block.kind, block.address, block.size) };
        self.heap.lock().forget(&block);
        self.driver.report_cleanup(freed);
        true
    }

    /// Gives the driver all that nothing uses, and says whether there was anything.
    pub fn release_all(&self) -> bool {
        let mut has_released = false;
        while self.destroy_one(|_| true) || self.release_one(0) {
            has_released = true;
        }
        has_released
    }

    /// For a device that is full. Waits until the cache has the block that is `wanted`, or else
    /// gives the driver all that was freed. Says whether another try may succeed, when the heap's
    /// count of `changes` was this before the last.
    pub fn make_room(&self, wanted: Option<(MemoryKind, usize)>, changes: u64) -> bool {
        let is_cached =
            || wanted.is_some_and(|(kind, size)| self.heap.lock().can_reuse(kind, size));
        if is_cached() || !A::FREEING_WAITS_FOR_DEVICE && self.release_all() {
            return true;
        }
        // A driver's free would wait for this work too, and for all that came after it.
        let newest = self.retired_epochs().map(|[_, newest]| newest);
        let has_earlier =
            || self.retired_epochs().is_some_and(|[oldest, _]| Some(oldest) <= newest);
        self.driver.activity.mark_exposed();
        if !self.collect_while(|| has_earlier() && !is_cached()) {
            return false;
        }
        if is_cached() || self.release_all() {
            return true;
        }
        // Another thread may be collecting or releasing memory, or another device be using it.
        let has_changed = || self.heap.lock().changes != changes;
        let is_held = || KINDS.iter().any(|&kind| self.heap.lock().held_bytes(kind) > 0);
        self.collect_while(|| is_held() && !has_changed() && !self.heap.lock().exceeds(0))
            && (self.release_all() || has_changed())
    }

    /// Gives up, with `false`, if the driver keeps failing to say how far its work has got.
    fn collect_while(&self, goes_on: impl Fn() -> bool) -> bool {
        let mut failures = 0;
        while goes_on() {
            failures = if self.collect(Probe::Record).is_ok() { 0 } else { failures + 1 };
            if failures == 3 {
                return false;
            }
            if goes_on() {
                std::thread::sleep(POLL);
            }
        }
        true
    }

    /// Lets go of everything, once the device has no streams.
    pub fn close(&self) {
        self.housekeeper.stop(Duration::MAX);
        let retired = std::mem::take(&mut *self.retired.lock());
        drop(retired);
        self.release_all();
    }
}

impl<A: UrAdapter> Drop for Reclaimer<A> {
    /// Another device may have held some of our memory up until after we were closed.
    fn drop(&mut self) {
        self.release_all();
    }
}
