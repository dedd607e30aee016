//! A device's allocations, with a bounded cache of freed ones in front of the driver.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use ur_sys::UR_DEVICE_TYPE_GPU;

use super::DriverContext;
use crate::{ALLOCATION_ALIGNMENT, Address, MemoryKind, Result, UrAdapter};

const LIMIT_VARIABLE: &str = "URUS_MEMORY_CACHE_MIB";
/// The default limit for memory that is taken from the host's.
const HOST_LIMIT: usize = 1 << 30;

pub(super) struct Heap<A: UrAdapter> {
    /// One for each [`MemoryKind`].
    caches: [Mutex<Cache>; 3],
    limits: [usize; 3],
    driver: Arc<DriverContext<A>>,
}

#[derive(Default)]
struct Cache {
    by_size: BTreeMap<usize, Vec<Address>>,
    bytes: usize,
}

/// One allocation of the driver's. It goes to the cache when it is dropped.
pub struct Block<A: UrAdapter> {
    pub address: Address,
    pub size: usize,
    kind: MemoryKind,
    heap: Arc<Heap<A>>,
}

impl<A: UrAdapter> Heap<A> {
    pub fn new(driver: Arc<DriverContext<A>>) -> Arc<Self> {
        let device = &driver.device.properties;
        let eighth = (device.global_memory / 8) as usize;
        let mut limits = [eighth.min(HOST_LIMIT); 3];
        if device.kind == UR_DEVICE_TYPE_GPU && !device.integrated {
            limits[MemoryKind::Device as usize] = eighth;
        }
        match c_api::env::text(LIMIT_VARIABLE).map(|text| (text.parse::<usize>(), text)) {
            Some((Ok(mebibytes), _)) => limits = [mebibytes.saturating_mul(1 << 20); 3],
            Some((Err(_), text)) => {
                tracing::warn!("{LIMIT_VARIABLE} is ignored: {text:?} is not a whole number");
            }
            None => {}
        }
        Arc::new(Self { caches: Default::default(), limits, driver })
    }

    pub fn limit(&self, kind: MemoryKind) -> usize {
        self.limits[kind as usize]
    }

    /// The size to ask the driver for. Eight classes to each power of two waste at most an eighth.
    pub fn class_of(&self, kind: MemoryKind, size: usize) -> usize {
        if size > self.limit(kind) {
            return size;
        }
        size.next_multiple_of((1 << size.ilog2() >> 3).max(ALLOCATION_ALIGNMENT))
    }

    pub fn reuse(self: &Arc<Self>, kind: MemoryKind, size: usize) -> Option<Block<A>> {
        let mut cache = self.caches[kind as usize].lock();
        let address = cache.by_size.get_mut(&size)?.pop()?;
        cache.bytes -= size;
        Some(Block { address, size, kind, heap: self.clone() })
    }

    pub fn allocate(self: &Arc<Self>, kind: MemoryKind, size: usize) -> Result<Block<A>> {
        let address = self.driver.call(|native| A::allocate(native, kind, size))?;
        Ok(Block { address, size, kind, heap: self.clone() })
    }

    /// Gives cached memory back to the driver until each kind has at most `keep` bytes.
    pub fn trim(&self, keep: usize) {
        for kind in [MemoryKind::Host, MemoryKind::Device, MemoryKind::Shared] {
            let evicted = self.caches[kind as usize].lock().evict_down_to(keep);
            self.free(kind, evicted);
        }
    }

    fn take_back(&self, kind: MemoryKind, address: Address, size: usize) {
        let Some(room) = self.limit(kind).checked_sub(size) else {
            return self.free(kind, vec![(address, size)]);
        };
        let mut cache = self.caches[kind as usize].lock();
        let evicted = (cache.bytes > room).then(|| cache.evict_down_to(room));
        cache.by_size.entry(size).or_default().push(address);
        cache.bytes += size;
        drop(cache);
        if let Some(evicted) = evicted {
            self.free(kind, evicted);
        }
    }

    fn free(&self, kind: MemoryKind, blocks: Vec<(Address, usize)>) {
        for (address, size) in blocks {
            // SAFETY: it came from `allocate`, and its `Block` is gone.
            let freed = unsafe { A::free(&self.driver.native, kind, address, size) };
            self.driver.report_cleanup(freed);
        }
    }
}

impl Cache {
    /// Takes blocks out, the largest first: that makes the most room with the fewest driver calls.
    fn evict_down_to(&mut self, keep: usize) -> Vec<(Address, usize)> {
        let mut evicted = Vec::new();
        while self.bytes > keep
            && let Some(mut largest) = self.by_size.last_entry()
        {
            let size = *largest.key();
            match largest.get_mut().pop() {
                Some(address) => {
                    self.bytes -= size;
                    evicted.push((address, size));
                }
                None => _ = largest.remove(),
            }
        }
        evicted
    }
}

impl<A: UrAdapter> Drop for Heap<A> {
    fn drop(&mut self) {
        self.trim(0);
    }
}

impl<A: UrAdapter> Drop for Block<A> {
    fn drop(&mut self) {
        self.heap.take_back(self.kind, self.address, self.size);
    }
}
