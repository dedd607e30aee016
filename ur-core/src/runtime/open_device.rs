//! An open device: its memory, its clock and its own streams.

use std::sync::Arc;
use std::time::Duration;

use ur_sys::*;

use super::clock::Clock;
use super::exit::{self, AtExit};
use super::heap::{KINDS, Lease};
use super::reclaimer::Reclaimer;
use super::{Device, DriverContext, Fence, Fences, Probe, StreamGuard, StreamSet, Unreported};
use crate::{Bytes, Error, MemoryKind, Priority, Result, UrAdapter};

/// How often a call is tried again on a full device when what was freed seems too little for it.
/// Other threads may free more for ever.
const HOPELESS_TRIES: usize = 16;

/// A device that is open for work. All UR contexts that have the device share it.
pub struct OpenDevice<A: UrAdapter> {
    clock: Clock<A>,
    /// What a profile calls each [`MemoryKind`] here.
    pub(super) memory_names: [String; 3],
    /// For short work that the caller waits for at once. They never wait for the user's work.
    service_streams: StreamSet<A>,
    /// For bringing buffers over from other devices.
    migration_streams: StreamSet<A>,
    /// After the streams, whose drop waits for their work.
    pub(super) reclaimer: Closing<A>,
    pub driver: Arc<DriverContext<A>>,
}

impl<A: UrAdapter> OpenDevice<A> {
    pub fn open(device: &'static Device<A>) -> Result<Arc<Self>> {
        let driver = DriverContext::open(device)?;
        let reclaimer = Reclaimer::new(driver.clone());
        exit::watch(Arc::downgrade(&reclaimer) as _);
        Ok(Arc::new(Self {
            clock: Clock::new(),
            memory_names: ["host", "device", "shared"].map(|it| format!("{it} memory of {device}")),
            service_streams: StreamSet::new(&driver, Priority::Normal),
            migration_streams: StreamSet::new(&driver, Priority::Normal),
            reclaimer: Closing(reclaimer),
            driver,
        }))
    }

    pub fn device(&self) -> &'static Device<A> {
        self.driver.device
    }

    /// Adds short work to a stream that nothing holds up, and gives its end once that is reached.
    pub fn run_now(
        &self,
        work: impl FnOnce(&mut StreamGuard<'_, A>) -> Result,
    ) -> Result<Arc<Fence<A>>> {
        let mut guard = self.service_streams.enter(|_| false)?;
        let (added, end) = (work(&mut guard), guard.fence());
        let stream = guard.unlock();
        // Even after a failure, a part of it may be using the caller's memory.
        let mut errors = Vec::from_iter(added.err());
        stream.finish(Unreported::ByFinish, &mut errors);
        Error::first_of(errors).and(end)
    }

    /// Takes a stream for work that waits for the user's: an idle one, if there is any.
    pub fn migration_stream(&self) -> Result<StreamGuard<'_, A>> {
        self.migration_streams.enter(|stream| stream.poll(Probe::Query).unwrap_or(false))
    }

    /// The time at which a timed fence was reached.
    pub fn time_of(&self, fence: &Fence<A>) -> Result<u64> {
        self.clock.time_of(fence, &self.service_streams)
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
        let streams = self.driver.activity.busy();
        streams.iter().filter_map(|stream| stream.unfinished().transpose()).collect()
    }

    /// Waits for all the work that the device has been given so far.
    pub fn finish(&self) -> Result {
        self.driver.check()?;
        let mut errors = Vec::new();
        for stream in self.driver.activity.all() {
            stream.finish(Unreported::ToAnyone, &mut errors);
        }
        Error::first_of(errors)
    }

    /// Makes a driver call that waits for the whole device, but only if that is known to have no
    /// work. It gets none until the call returns.
    #[cold]
    pub fn if_idle(&self, call: impl FnOnce()) {
        let activity = &self.driver.activity;
        // It takes finished streams off the list. Those that the user has stay on it.
        activity.is_idle();
        if activity.while_paused(call) {
            activity.resume();
        }
    }

    /// Gives cached memory back to the driver, but for `keep` bytes of each kind, unless that
    /// would wait for work.
    pub fn trim(&self, keep: usize) {
        // A stream keeps its failure for the user's next wait.
        let _ = self.reclaimer.collect(Probe::Query);
        if !A::FREEING_WAITS_FOR_DEVICE || self.driver.activity.is_idle() {
            self.reclaimer.give_back(keep);
        }
    }

    /// The bytes that allocations can still have, if the driver can tell: what it has free, and
    /// what we would give it back.
    pub fn free_memory(&self) -> Result<Option<u64>> {
        let properties = &self.device().properties;
        let is_on_device = |kind: &_| properties.integrated || *kind == MemoryKind::Device;
        let held = |kind| self.reclaimer.heap.lock().held_bytes(kind) as u64;
        let held: u64 = KINDS.into_iter().filter(is_on_device).map(held).sum();
        Ok(self
            .driver
            .call(A::free_memory)?
            .map(|free| (free + held).min(properties.global_memory)))
    }

    #[inline]
    pub(super) fn allocate(&self, kind: MemoryKind, size: usize) -> Result<Lease> {
        let explain = |error| self.explain_allocation(error, kind, size);
        self.driver.check().map_err(explain)?;
        let cached = self.reclaimer.heap.lock().reuse(kind, size);
        cached.map_or_else(|| self.allocate_uncached(kind, size).map_err(explain), Ok)
    }

    #[inline(never)]
    fn allocate_uncached(&self, kind: MemoryKind, size: usize) -> Result<Lease> {
        let heap = &self.reclaimer.heap;
        // A stream keeps its failure for the user's next wait.
        let _ = self.reclaimer.collect(Probe::Query);
        while self.would_overcommit(kind, size)? {
            let changes = heap.lock().changes;
            if !self.reclaimer.make_room(Some((kind, size)), changes) {
                break;
            }
        }
        let ask_driver = |block_size| {
            let address = self.driver.call(|native| A::allocate(native, kind, block_size))?;
            Result::Ok(heap.lock().add(kind, address, block_size, size))
        };
        self.retry_when_full(Some((kind, size)), || {
            let mut heap = heap.lock();
            let (cached, class) = (heap.reuse(kind, size), heap.class_of(kind, size));
            drop(heap);
            match cached.map_or_else(|| ask_driver(class), Ok) {
                Err(error) if error.is_exhaustion() && class > size => ask_driver(size),
                outcome => outcome,
            }
        })
    }

    /// Drivers grant host and shared memory that is not there, and fail only when it is touched. So
    /// for a program that frees faster than the device works, we must see when it is full.
    fn would_overcommit(&self, kind: MemoryKind, size: usize) -> Result<bool> {
        let heap = self.reclaimer.heap.lock();
        let (held, limit, is_cached) =
            (heap.held_bytes(kind), heap.limit(kind), heap.can_reuse(kind, size));
        drop(heap);
        let room = match kind {
            _ if held <= limit || is_cached => None,
            _ if self.device().properties.integrated => self.driver.call(A::free_memory)?,
            MemoryKind::Shared => self.driver.call(A::free_memory)?,
            MemoryKind::Host => Some(host_memory() / 2),
            MemoryKind::Device => None,
        };
        Ok(room.is_some_and(|room| held.saturating_add(size) as u64 > room))
    }

    /// Makes a call that needs memory of the device. If there is none, the call is made again
    /// with all that has been freed.
    pub fn with_room<T>(&self, call: impl FnMut() -> Result<T>) -> Result<T> {
        self.retry_when_full(None, call)
    }

    fn retry_when_full<T>(
        &self,
        wanted: Option<(MemoryKind, usize)>,
        mut call: impl FnMut() -> Result<T>,
    ) -> Result<T> {
        let mut hopeless_tries = 0;
        loop {
            let heap = self.reclaimer.heap.lock();
            let is_enough = wanted.is_some_and(|(kind, size)| heap.held_bytes(kind) >= size);
            let changes = heap.changes;
            drop(heap);
            hopeless_tries += usize::from(!is_enough);
            match call() {
                Err(error)
                    if error.is_exhaustion()
                        && hopeless_tries <= HOPELESS_TRIES
                        && wanted.is_none_or(|(kind, size)| self.could_fit(kind, size))
                        && self.reclaimer.make_room(wanted, changes) => {}
                outcome => return outcome,
            }
        }
    }

    /// False if an allocation would fail even with all that has been freed, so that it need not wait.
    fn could_fit(&self, kind: MemoryKind, size: usize) -> bool {
        let changes = self.reclaimer.heap.lock().changes;
        let is_countable = kind == MemoryKind::Device
            && !self.device().properties.integrated
            && self.reclaimer.heap.lock().held_bytes(MemoryKind::Shared) == 0
            && !self.reclaimer.has_trash();
        let is_short =
            is_countable && matches!(self.free_memory(), Ok(Some(free)) if free < size as u64);
        // The driver's count and ours add up only if no memory came or went between them.
        !is_short || self.reclaimer.heap.lock().changes != changes
    }

    /// Gives the driver all that has been freed, and says whether there was anything.
    pub fn make_room(&self) -> bool {
        let changes = self.reclaimer.heap.lock().changes;
        self.reclaimer.make_room(None, changes)
    }

    #[cold]
    fn explain_allocation(&self, error: Error, kind: MemoryKind, size: usize) -> Error {
        let error = error.with("Asked For", format!("{} of {kind:?} memory", Bytes(size as u64)));
        if error.result() != UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY {
            return error;
        }
        let total = Bytes(self.device().properties.global_memory);
        match self.free_memory() {
            Ok(Some(free)) => error.with("Available", format!("{} of {total}", Bytes(free))),
            _ => error.with("Device Memory", total),
        }
    }
}

fn host_memory() -> u64 {
    // SAFETY: `sysconf` only reads system settings.
    unsafe { (libc::sysconf(libc::_SC_PHYS_PAGES) * libc::sysconf(libc::_SC_PAGESIZE)) as u64 }
}

/// Closes the reclaimer, which its thread and its retired values would otherwise keep alive.
pub(super) struct Closing<A: UrAdapter>(Arc<Reclaimer<A>>);

impl<A: UrAdapter> std::ops::Deref for Closing<A> {
    type Target = Arc<Reclaimer<A>>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<A: UrAdapter> Drop for Closing<A> {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl<A: UrAdapter> AtExit for Reclaimer<A> {
    fn at_exit(&self) {
        const PATIENCE: Duration = Duration::from_secs(1);
        self.housekeeper.stop(PATIENCE);
        if !A::MAY_EXIT_WHILE_BUSY {
            self.driver.activity.settle(PATIENCE);
        }
        self.driver.activity.all().iter().for_each(|stream| stream.report_untold());
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::super::mock::{Bench, MIB};
    use super::*;

    #[test]
    fn a_full_device_waits_for_a_freed_block_and_not_for_later_work() {
        let bench = Bench::new();
        let stream = bench.stream();
        let memory = bench.allocate(200 * MIB).unwrap();
        bench.launch(&stream);
        drop(memory);
        bench.launch(&stream);
        thread::scope(|scope| {
            let allocation = scope.spawn(|| bench.allocate(200 * MIB).map(drop));
            bench.gpu.wait_for_refusal();
            stream.native.run(1);
            allocation.join().unwrap().unwrap();
        });
        assert_eq!((stream.native.unfinished(), bench.gpu.frees()), (1, 0));
    }

    #[test]
    fn threads_that_free_enough_never_run_out() {
        let bench = Bench::new();
        thread::scope(|scope| {
            for sizes in [[80, 40, 60], [20, 80, 70], [80, 80, 10]] {
                let (bench, stream) = (&bench, bench.stream());
                scope.spawn(move || {
                    for size in sizes.into_iter().cycle().take(200) {
                        let memory = bench.allocate(size * MIB).unwrap();
                        bench.launch(&stream);
                        drop(memory);
                        stream.native.run(1);
                    }
                });
            }
        });
    }

    #[test]
    fn what_cannot_fit_fails_without_waiting_for_freed_memory() {
        let bench = Bench::new();
        let _live = bench.allocate(200 * MIB).unwrap();
        let stream = bench.stream();
        bench.launch(&stream);
        drop(bench.allocate(MIB));
        let error = bench.allocate(100 * MIB).err().unwrap();
        assert_eq!(error.result(), UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    }

    #[test]
    fn cached_memory_counts_as_free_and_goes_to_whatever_needs_it() {
        let bench = Bench::new();
        drop(bench.allocate(16 * MIB));
        assert_eq!(bench.device.free_memory().unwrap(), Some(256 * MIB as u64));
        bench.device.with_room(|| bench.gpu.take(250 * MIB)).unwrap();
    }

    #[test]
    fn an_idle_device_gives_its_cache_back() {
        let bench = Bench::with_housekeeper();
        let stream = bench.stream();
        bench.launch(&stream);
        drop(bench.allocate(MIB));
        stream.native.run(1);
        while bench.gpu.frees() == 0 {
            thread::sleep(Duration::from_millis(10));
        }
        assert_eq!(bench.device.free_memory().unwrap(), Some(256 * MIB as u64));
    }
}
