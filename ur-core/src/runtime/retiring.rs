//! Values that outlive their owners until the work submitted before the drop has ended. This keeps
//! alive whatever work uses, at no cost to the submission.

use std::ops::Deref;
use std::sync::Arc;

use urus_records::profile;

use super::OpenDevice;
use super::heap::{Block, Heap, KINDS, Lease};
use super::reclaimer::Reclaimer;
use crate::{Address, MemoryKind, Result, UrAdapter};

/// The open devices of one UR context: those whose work may use what the context owns.
pub struct OpenDevices<A: UrAdapter>(Arc<[Arc<OpenDevice<A>>]>);

/// When the driver may be asked to destroy something that nothing uses.
#[derive(Clone, Copy, PartialEq)]
pub enum Disposal {
    AtOnce,
    /// The call waits for the whole device, as unloading a module does.
    WhenDeviceIsIdle,
}

impl<A: UrAdapter> OpenDevices<A> {
    pub fn new(devices: Vec<Arc<OpenDevice<A>>>) -> Self {
        Self(devices.into())
    }

    /// Allocates `size` bytes, which is not 0, on the device at `index`.
    #[inline]
    pub fn allocate(&self, index: usize, kind: MemoryKind, size: usize) -> Result<Memory<A>> {
        let lease = Some(self[index].allocate(kind, size)?);
        let memory = Memory { lease, index, devices: Self(self.0.clone()) };
        if profile::is_on() {
            memory.note_in_profile(1);
        }
        Ok(memory)
    }

    /// Guards a resource of the device at `index`.
    pub fn guard<T>(&self, index: usize, disposal: Disposal, value: T) -> Retiring<A, T>
    where
        T: Send + Sync + 'static,
    {
        Retiring { value: Some(value), disposal, index, devices: Self(self.0.clone()) }
    }

    /// The pointer that the user freed, if `at` is in such memory and we still have it.
    pub fn freed_at(&self, at: Address) -> Option<Address> {
        self.iter().find_map(|device| device.reclaimer.heap.lock().freed_at(at))
    }

    /// Waits for the work that may use memory which cannot be retired, since its owner has it back
    /// at once: every kernel, and the transfers too if one may have named it.
    pub fn wait_for_users(&self, with_transfers: bool) -> Result {
        let mut streams = self.iter().flat_map(|device| device.driver.activity.busy());
        streams.try_for_each(|stream| stream.wait_for_device_work(with_transfers))
    }

    /// Whether each device may cache so many bytes of every kind.
    pub fn cache(&self, bytes: usize) -> bool {
        let caches = |heap: &Heap| KINDS.iter().all(|&kind| heap.limit(kind) >= bytes);
        self.iter().all(|device| caches(&device.reclaimer.heap.lock()))
    }

    /// Whether all their work is known to have ended.
    #[inline]
    pub fn are_idle(&self) -> bool {
        self.iter().all(|device| device.driver.activity.is_idle())
    }

    /// Calls `then` with the value once each device has ended the work that it has now.
    fn retire<T: Send + Sync + 'static>(&self, index: usize, value: T, then: Destination<A, T>) {
        let owner = self[index].reclaimer.clone();
        let retired = Arc::new(InTransit { value: Some(value), owner, then });
        for device in self.iter().filter(|device| !device.driver.activity.is_idle()) {
            device.reclaimer.retire(retired.clone());
        }
    }
}

impl<A: UrAdapter> Deref for OpenDevices<A> {
    type Target = [Arc<OpenDevice<A>>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

type Destination<A, T> = fn(&Arc<Reclaimer<A>>, T);

struct InTransit<A: UrAdapter, T> {
    value: Option<T>,
    owner: Arc<Reclaimer<A>>,
    then: Destination<A, T>,
}

impl<A: UrAdapter, T> Drop for InTransit<A, T> {
    fn drop(&mut self) {
        self.value.take().into_iter().for_each(|value| (self.then)(&self.owner, value));
    }
}

/// Memory that is reused only once the work that may touch it has ended.
pub struct Memory<A: UrAdapter> {
    /// `None` only while dropping.
    lease: Option<Lease>,
    index: usize,
    devices: OpenDevices<A>,
}

impl<A: UrAdapter> Deref for Memory<A> {
    type Target = Block;

    fn deref(&self) -> &Block {
        &self.lease.as_ref().expect("the lease is there until the drop").block
    }
}

impl<A: UrAdapter> Memory<A> {
    #[cold]
    fn note_in_profile(&self, sign: i64) {
        let place = &self.devices[self.index].memory_names[self.kind as usize];
        let (time, bytes) = (profile::now(), sign * self.size as i64);
        profile::write([place], |[place]| profile::Record::Memory { place, time, bytes });
    }
}

impl<A: UrAdapter> Drop for Memory<A> {
    fn drop(&mut self) {
        if profile::is_on() {
            self.note_in_profile(-1);
        }
        let (Some(lease), owner) = (self.lease.take(), &self.devices[self.index].reclaimer) else {
            return;
        };
        if self.devices.are_idle() {
            return owner.free_at_once(lease);
        }
        let block = owner.heap.lock().retire(lease);
        self.devices.retire(self.index, block, Reclaimer::take_back);
    }
}

/// An object of the driver's that is destroyed only once the work that may use it has ended, and
/// not by whoever drops it.
pub struct Retiring<A: UrAdapter, T: Send + Sync + 'static> {
    /// `None` only while dropping.
    value: Option<T>,
    disposal: Disposal,
    index: usize,
    devices: OpenDevices<A>,
}

impl<A: UrAdapter, T: Send + Sync + 'static> Deref for Retiring<A, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.as_ref().expect("the value is there until the drop")
    }
}

impl<A: UrAdapter, T: Send + Sync + 'static> Drop for Retiring<A, T> {
    fn drop(&mut self) {
        let trash = (self.disposal, Box::new(self.value.take()));
        self.devices.retire(self.index, trash, |owner, (disposal, it)| owner.discard(disposal, it));
    }
}

#[cfg(test)]
mod tests {
    use super::super::mock::{Bench, MIB};
    use super::*;

    #[test]
    fn memory_waits_for_the_work_before_its_free_and_for_no_other() {
        let bench = Bench::new();
        let (stream, later) = (bench.stream(), bench.stream());
        let memory = bench.allocate(MIB).unwrap();
        let address = memory.address;
        bench.launch(&stream);
        drop(memory);
        bench.launch(&stream);
        bench.launch(&later);
        let other = bench.allocate(MIB).unwrap();
        assert_ne!(other.address, address);
        stream.native.run(1);
        assert_eq!(bench.allocate(MIB).unwrap().address, address);
    }

    #[test]
    fn a_free_touches_no_stream() {
        let bench = Bench::new();
        let streams: Vec<_> = (0..100).map(|_| bench.stream()).collect();
        streams.iter().for_each(|stream| bench.launch(stream));
        let _blocked = streams[0].lock();
        (0..10).for_each(|_| drop(bench.allocate(MIB).unwrap()));
        assert_eq!((bench.gpu.records(), bench.gpu.frees()), (0, 0));
    }

    #[test]
    fn memory_of_two_devices_waits_for_both() {
        let (first, second) = (Bench::new(), Bench::new());
        let both = OpenDevices::new(vec![first.device.clone(), second.device.clone()]);
        let streams = [&first, &second].map(|bench| (bench, bench.stream()));
        streams.iter().for_each(|(bench, stream)| bench.launch(stream));
        drop(both.allocate(0, MemoryKind::Device, MIB).unwrap());
        let is_back = streams.each_ref().map(|(bench, stream)| {
            stream.native.run(1);
            bench.tidy();
            first.device.reclaimer.heap.lock().can_reuse(MemoryKind::Device, MIB)
        });
        assert_eq!(is_back, [false, true]);
    }

    #[test]
    fn memory_waits_for_what_the_user_has_added_to_an_exposed_stream() {
        let bench = Bench::new();
        let stream = bench.stream();
        stream.expose().unwrap().add();
        drop(bench.allocate(MIB).unwrap());
        let is_back = [0, 1].map(|commands| {
            stream.native.run(commands);
            bench.tidy();
            bench.device.reclaimer.heap.lock().can_reuse(MemoryKind::Device, MIB)
        });
        assert_eq!(is_back, [false, true]);
    }

    #[test]
    fn what_waits_for_the_device_is_destroyed_only_when_the_device_is_idle() {
        let bench = Bench::new();
        let (stream, module, graph) = (bench.stream(), Arc::new(()), Arc::new(()));
        bench.launch(&stream);
        drop(bench.devices.guard(0, Disposal::WhenDeviceIsIdle, module.clone()));
        drop(bench.devices.guard(0, Disposal::AtOnce, graph.clone()));
        drop(bench.allocate(100 * MIB).unwrap());
        bench.launch(&stream);
        let left = [0, 1, 1].map(|commands| {
            stream.native.run(commands);
            bench.tidy();
            (Arc::strong_count(&graph) - 1, Arc::strong_count(&module) - 1, 1 - bench.gpu.frees())
        });
        assert_eq!(left, [(1, 1, 1), (0, 1, 1), (0, 0, 0)]);
    }
}
