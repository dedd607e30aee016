//! An open device: its memory, its own streams, and what waits to be freed on it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;
use ur_sys::*;

use super::clock::Clock;
use super::heap::{Block, Heap};
use super::{Device, DriverContext, Fence, Fences, Stream};
use crate::{Bytes, Error, MemoryKind, Priority, Result, UrAdapter};

/// A device that is open for work. All UR contexts that have the device share it.
pub struct OpenDevice<A: UrAdapter> {
    /// What was dropped while work was running, oldest first.
    retired: Mutex<VecDeque<Retired<A>>>,
    /// The sum of their weights. It spares a wait the lock when there is nothing to free.
    retired_weight: AtomicUsize,
    clock: Clock<A>,
    /// Our own streams: one that never waits for the user's work, and one that does.
    own_streams: [Mutex<Option<Arc<Stream<A>>>>; 2],
    heap: Arc<Heap<A>>,
    pub driver: Arc<DriverContext<A>>,
}

struct Retired<A: UrAdapter> {
    after: Fences<A>,
    /// The bytes of memory, or 1 for anything else.
    weight: usize,
    _value: Box<dyn Send>,
}

impl<A: UrAdapter> OpenDevice<A> {
    pub fn open(device: &'static Device<A>) -> Result<Arc<Self>> {
        let driver = DriverContext::open(device)?;
        Ok(Arc::new(Self {
            retired: Mutex::default(),
            retired_weight: AtomicUsize::new(0),
            clock: Clock::new(),
            own_streams: Default::default(),
            heap: Heap::new(driver.clone()),
            driver,
        }))
    }

    pub fn device(&self) -> &'static Device<A> {
        self.driver.device
    }

    /// A stream for short work that the caller waits for at once.
    pub fn service_stream(&self) -> Result<Arc<Stream<A>>> {
        self.own_stream(0)
    }

    /// A stream for bringing buffers over from other devices.
    pub fn migration_stream(&self) -> Result<Arc<Stream<A>>> {
        self.own_stream(1)
    }

    fn own_stream(&self, index: usize) -> Result<Arc<Stream<A>>> {
        if let Some(stream) = &*self.own_streams[index].lock() {
            return Ok(stream.clone());
        }
        let stream = Stream::create(&self.driver, Priority::Normal)?;
        Ok(self.own_streams[index].lock().get_or_insert_with(|| stream.clone()).clone())
    }

    /// The time at which a timed fence was reached.
    pub fn time_of(&self, fence: &Fence<A>) -> Result<u64> {
        self.clock.time_of(fence, &*self.service_stream()?)
    }

    /// Gives a time back, having made sure that the device's clock has got that far.
    pub fn past(&self, time: u64) -> u64 {
        self.clock.note_past(time);
        time
    }

    /// The device's and the host's time now.
    pub fn now(&self) -> (u64, u64) {
        self.clock.now()
    }

    /// Fences after all the work that the device has been given so far.
    pub fn unfinished(&self) -> Result<Fences<A>> {
        let streams = self.driver.busy_streams();
        streams.iter().filter_map(|stream| stream.unfinished().transpose()).collect()
    }

    /// Waits for all the work that the device has been given so far.
    pub fn finish(&self) -> Result {
        self.driver.check()?;
        self.driver.streams().iter().try_for_each(|stream| stream.finish())?;
        self.reap();
        Ok(())
    }

    /// Keeps a value until all of the fences have passed.
    pub(super) fn retire(&self, value: Box<dyn Send>, weight: usize, after: Fences<A>) {
        self.retired_weight.fetch_add(weight, Relaxed);
        self.retired.lock().push_back(Retired { after, weight, _value: value });
        self.reap();
    }

    /// Frees what was retired and is no longer in use.
    #[inline]
    pub fn reap(&self) {
        while self.retired_weight.load(Relaxed) > 0 && self.free_oldest(Fence::has_passed) {}
    }

    /// Gives memory that nothing uses back to the driver, but for `keep` bytes of each kind.
    pub fn trim(&self, keep: usize) {
        self.reap();
        self.heap.trim(keep);
    }

    fn wait_for_oldest(&self) -> bool {
        self.free_oldest(|fence| {
            fence.wait_until_passed();
            true
        })
    }

    /// Drops the oldest retired value, if `has_passed` says so of all its fences.
    fn free_oldest(&self, has_passed: impl Fn(&Fence<A>) -> bool) -> bool {
        let Some(entry) = self.retired.lock().pop_front() else { return false };
        if !entry.after.iter().all(|fence| has_passed(fence)) {
            self.retired.lock().push_front(entry);
            return false;
        }
        self.retired_weight.fetch_sub(entry.weight, Relaxed);
        true
    }

    pub(super) fn allocate(&self, kind: MemoryKind, size: usize) -> Result<Block<A>> {
        self.find_block(kind, size).map_err(|error| self.explain_allocation(error, kind, size))
    }

    fn find_block(&self, kind: MemoryKind, size: usize) -> Result<Block<A>> {
        self.driver.check()?;
        let class = self.heap.class_of(kind, size);
        if let Some(block) = self.heap.reuse(kind, class) {
            return Ok(block);
        }
        self.reap();
        // A program that frees faster than the device works must not run ahead without bound.
        while self.retired_weight.load(Relaxed) > self.heap.limit(kind) && self.wait_for_oldest() {}
        if let Some(block) = self.heap.reuse(kind, class) {
            return Ok(block);
        }
        self.heap.allocate(kind, class).or_else(|error| {
            if !is_exhaustion(&error) {
                return Err(error);
            }
            while self.wait_for_oldest() {}
            self.heap.trim(0);
            self.heap.allocate(kind, size)
        })
    }

    #[cold]
    fn explain_allocation(&self, error: Error, kind: MemoryKind, size: usize) -> Error {
        let error = error.with("Asked For", format!("{} of {kind:?} memory", Bytes(size as u64)));
        if error.result() != UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY {
            return error;
        }
        let total = Bytes(self.device().properties.global_memory);
        match A::free_memory(&self.driver.native) {
            Ok(Some(free)) => error.with("Available", format!("{} of {total}", Bytes(free))),
            _ => error.with("Device Memory", total),
        }
    }
}

fn is_exhaustion(error: &Error) -> bool {
    [UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, UR_RESULT_ERROR_OUT_OF_HOST_MEMORY]
        .contains(&error.result())
}

impl<A: UrAdapter> Drop for OpenDevice<A> {
    fn drop(&mut self) {
        while self.wait_for_oldest() {}
    }
}
