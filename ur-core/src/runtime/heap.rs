//! The books of a device's memory: which blocks exist, which are cached, and which are to go.
//!
//! Nothing here calls the driver.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use ur_sys::UR_DEVICE_TYPE_GPU;

use crate::{ALLOCATION_ALIGNMENT, Address, DeviceProperties, MemoryKind};

const LIMIT_VARIABLE: &str = "URUS_MEMORY_CACHE_MIB";
/// The default limit for memory that is taken from the host's.
const HOST_LIMIT: usize = 1 << 30;
pub(super) const KINDS: [MemoryKind; 3] =
    [MemoryKind::Host, MemoryKind::Device, MemoryKind::Shared];

/// One allocation of the driver's.
pub struct Block {
    pub address: Address,
    pub size: usize,
    pub(super) kind: MemoryKind,
    /// The pointer that the user has freed, until the block is used again; or else 0.
    freed_as: AtomicUsize,
    /// The driver keeps advice with the pages, so such a block is never used again.
    is_advised: AtomicBool,
}

impl Block {
    pub fn note_freed(&self, pointer: Address) {
        self.freed_as.store(pointer, Relaxed);
    }

    pub fn note_advised(&self) {
        self.is_advised.store(true, Relaxed);
    }
}

pub(super) struct Heap {
    pools: [Pool; 3],
    blocks: BTreeMap<Address, Arc<Block>>,
    /// How many more bytes the blocks in use may have beyond what was asked for. Rounding sizes up
    /// makes the cache hit, and this keeps it from costing a full device more than 1%.
    spare_slack: usize,
    /// Changes whenever memory comes or goes.
    pub changes: u64,
}

#[derive(Default)]
struct Pool {
    /// By size, then address.
    cached: BTreeMap<(usize, Address), Arc<Block>>,
    cached_bytes: usize,
    /// Blocks that nothing uses or may use again.
    spent: Vec<Arc<Block>>,
    /// The bytes that have been freed and that the driver has not got back: retired, cached, spent,
    /// or being given back.
    held_bytes: usize,
    limit: usize,
}

impl Heap {
    pub fn for_device(device: &DeviceProperties) -> Self {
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
        Self::new(device.global_memory as usize, limits)
    }

    fn new(capacity: usize, limits: [usize; 3]) -> Self {
        let pools = limits.map(|limit| Pool { limit, ..Pool::default() });
        Self { pools, blocks: BTreeMap::new(), spare_slack: capacity / 128, changes: 0 }
    }

    pub fn limit(&self, kind: MemoryKind) -> usize {
        self.pools[kind as usize].limit
    }

    pub fn held_bytes(&self, kind: MemoryKind) -> usize {
        self.pools[kind as usize].held_bytes
    }

    /// The size to ask the driver for: that of one of eight classes to each power of two.
    pub fn class_of(&self, kind: MemoryKind, size: usize) -> usize {
        if size > self.limit(kind) {
            return size;
        }
        let class = size.next_multiple_of((1 << size.ilog2() >> 3).max(ALLOCATION_ALIGNMENT));
        if slack(class, size) <= self.spare_slack { class } else { aligned(size) }
    }

    /// Enters a block that the driver has given, for a request of `asked` bytes.
    pub fn add(&mut self, kind: MemoryKind, address: Address, size: usize, asked: usize) -> Lease {
        let (freed_as, is_advised) = Default::default();
        let block = Arc::new(Block { address, size, kind, freed_as, is_advised });
        self.blocks.insert(address, block.clone());
        self.lease(block, asked)
    }

    /// The smallest cached block that holds `size` bytes without much waste.
    #[inline]
    fn best_fit(&self, kind: MemoryKind, size: usize) -> Option<(usize, Address)> {
        let (&key, _) = self.pools[kind as usize].cached.range((size, 0)..).next()?;
        (slack(key.0, size) <= (size / 8).min(self.spare_slack)).then_some(key)
    }

    pub fn can_reuse(&self, kind: MemoryKind, size: usize) -> bool {
        self.best_fit(kind, size).is_some()
    }

    #[inline]
    pub fn reuse(&mut self, kind: MemoryKind, size: usize) -> Option<Lease> {
        let key = self.best_fit(kind, size)?;
        let pool = &mut self.pools[kind as usize];
        let block = pool.cached.remove(&key)?;
        pool.cached_bytes -= block.size;
        pool.held_bytes -= block.size;
        block.note_freed(0);
        Some(self.lease(block, size))
    }

    fn lease(&mut self, block: Arc<Block>, asked: usize) -> Lease {
        let slack = slack(block.size, asked).min(self.spare_slack);
        self.spare_slack -= slack;
        self.changes += 1;
        Lease { block, slack }
    }

    /// Counts a block as freed, though work may still use it.
    #[inline]
    pub fn retire(&mut self, Lease { block, slack }: Lease) -> Arc<Block> {
        self.spare_slack += slack;
        self.changes += 1;
        self.pools[block.kind as usize].held_bytes += block.size;
        block
    }

    /// Takes a retired block that nothing uses any more. Says whether there is now too much.
    #[inline]
    pub fn take_back(&mut self, block: Arc<Block>) -> bool {
        let pool = &mut self.pools[block.kind as usize];
        if pool.limit == 0 || block.is_advised.load(Relaxed) {
            pool.spent.push(block);
        } else {
            pool.cached_bytes += block.size;
            pool.cached.insert((block.size, block.address), block);
        }
        self.changes += 1;
        pool.exceeds(usize::MAX)
    }

    /// Whether [`evict`](Self::evict) would give a block.
    pub fn exceeds(&self, keep: usize) -> bool {
        self.pools.iter().any(|pool| pool.exceeds(keep))
    }

    /// Takes out a block for the driver, while any kind has more than its limit or than `keep`.
    /// The largest goes first: that makes the most room with the fewest calls.
    pub fn evict(&mut self, keep: usize) -> Option<Arc<Block>> {
        let pool = self.pools.iter_mut().find(|pool| pool.exceeds(keep))?;
        let block = pool.spent.pop().or_else(|| {
            let (_, largest) = pool.cached.pop_last()?;
            pool.cached_bytes -= largest.size;
            Some(largest)
        })?;
        // From here on its address may be anyone's.
        self.blocks.remove(&block.address)
    }

    /// The driver has got an evicted block back.
    pub fn forget(&mut self, block: &Block) {
        self.pools[block.kind as usize].held_bytes -= block.size;
        self.changes += 1;
    }

    /// The pointer that the user freed, if `at` is in such a block and nothing has had it since.
    pub fn freed_at(&self, at: Address) -> Option<Address> {
        let (_, block) = self.blocks.range(..=at).next_back()?;
        let pointer = block.freed_as.load(Relaxed);
        (pointer != 0 && at - block.address < block.size).then_some(pointer)
    }
}

impl Pool {
    fn exceeds(&self, keep: usize) -> bool {
        !self.spent.is_empty() || self.cached_bytes > keep.min(self.limit)
    }
}

/// A block in use.
pub(super) struct Lease {
    pub block: Arc<Block>,
    slack: usize,
}

fn aligned(size: usize) -> usize {
    size.checked_next_multiple_of(ALLOCATION_ALIGNMENT).unwrap_or(size)
}

/// The bytes of a block that a request leaves unused, beyond what any driver would.
fn slack(block: usize, asked: usize) -> usize {
    block.saturating_sub(aligned(asked))
}

#[cfg(test)]
mod tests {
    use MemoryKind::*;

    use super::*;

    const MIB: usize = 1 << 20;

    fn heap() -> Heap {
        Heap::new(1024 * MIB, [128 * MIB; 3])
    }

    fn allocate(heap: &mut Heap, size: usize) -> Lease {
        let next = heap.blocks.last_key_value().map_or(MIB, |(at, block)| at + block.size);
        let reused = heap.reuse(Device, size);
        reused.unwrap_or_else(|| heap.add(Device, next, heap.class_of(Device, size), size))
    }

    fn free(heap: &mut Heap, lease: Lease) -> bool {
        let block = heap.retire(lease);
        heap.take_back(block)
    }

    #[test]
    fn a_block_serves_near_sizes_of_its_own_kind() {
        let mut heap = heap();
        let lease = allocate(&mut heap, 8 * MIB + 1);
        free(&mut heap, lease);
        let serves = |size| heap.can_reuse(Device, size);
        assert_eq!(
            [7 * MIB, 8 * MIB, 9 * MIB, 9 * MIB + 1].map(serves),
            [false, true, true, false]
        );
        assert!(!heap.can_reuse(Shared, 9 * MIB));
    }

    #[test]
    fn the_worst_sizes_waste_under_one_percent_of_the_device() {
        for size in [MIB + 1, 8 * MIB + 1, 64 * MIB + 1] {
            let mut heap = heap();
            let count = 1024 * MIB / size;
            let taken: usize = (0..count).map(|_| allocate(&mut heap, size).block.size).sum();
            assert!(taken - count * size < 1024 * MIB / 100, "{taken} for {count} of {size}");
        }
    }

    #[test]
    fn what_is_over_the_limit_goes_largest_first_and_is_held_until_it_has_gone() {
        let mut heap = heap();
        let leases = [32, 96, 16].map(|size| allocate(&mut heap, size * MIB));
        assert_eq!(leases.map(|lease| free(&mut heap, lease)), [false, false, true]);
        let evicted = heap.evict(usize::MAX).unwrap();
        assert_eq!((evicted.size, heap.held_bytes(Device)), (96 * MIB, 144 * MIB));
        heap.forget(&evicted);
        assert_eq!((heap.exceeds(usize::MAX), heap.held_bytes(Device)), (false, 48 * MIB));
    }

    #[test]
    fn an_advised_block_is_never_reused() {
        let mut heap = heap();
        let lease = allocate(&mut heap, MIB);
        lease.block.note_advised();
        assert!(free(&mut heap, lease) && !heap.can_reuse(Device, MIB));
    }

    #[test]
    fn memory_is_known_as_freed_until_it_is_reused_or_given_back() {
        let mut heap = heap();
        for ends in [|it: &mut Heap| _ = it.reuse(Device, MIB), |it: &mut Heap| _ = it.evict(0)] {
            let lease = allocate(&mut heap, MIB);
            let at = lease.block.address;
            lease.block.note_freed(at);
            free(&mut heap, lease);
            assert!(heap.freed_at(at + MIB - 1).is_some() && heap.freed_at(at + MIB).is_none());
            ends(&mut heap);
            assert!(heap.freed_at(at).is_none());
        }
    }
}
