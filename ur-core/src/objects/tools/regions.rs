//! The memory that checked kernels may use, and what has lately been freed.

use std::backtrace::Backtrace;
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use urus_compiler::checks::{Memory as Kind, Region};
use urus_records::check;

use crate::runtime::Memory;
use crate::{Address, MemoryKind, UrAdapter};

/// A context keeps so many freed allocations from being used again, of so many bytes in all.
const QUARANTINED: usize = 512;
const QUARANTINED_BYTES: usize = 256 << 20;

/// An allocation's story.
pub(super) struct History {
    pub what: &'static str,
    pub allocated: Backtrace,
    pub freed: OnceLock<Backtrace>,
}

/// The regions at one moment, by address.
pub(super) struct Snapshot(pub Vec<(Region, Arc<History>)>);

struct Registry {
    regions: BTreeMap<Address, (Region, Arc<History>)>,
    /// Until they change.
    snapshot: Option<Arc<Snapshot>>,
}

static REGISTRY: Mutex<Registry> =
    Mutex::new(Registry { regions: BTreeMap::new(), snapshot: None });

fn change<T>(change: impl FnOnce(&mut BTreeMap<Address, (Region, Arc<History>)>) -> T) -> T {
    let mut registry = REGISTRY.lock();
    registry.snapshot = None;
    change(&mut registry.regions)
}

impl Snapshot {
    pub fn take() -> Arc<Self> {
        let Registry { regions, snapshot } = &mut *REGISTRY.lock();
        snapshot.get_or_insert_with(|| Arc::new(Self(regions.values().cloned().collect()))).clone()
    }

    /// The region that a pointer points into, or to the end of.
    pub fn holder_of(&self, pointer: Address) -> Option<&(Region, Arc<History>)> {
        let before = &self.0[..self.0.partition_point(|it| it.0.base <= pointer)];
        before.last().filter(|it| it.0.has(pointer))
    }

    pub fn nearest_to(&self, address: Address) -> Option<&(Region, Arc<History>)> {
        let distance =
            |Region { base, size, .. }| address.abs_diff(address.clamp(base, base + size));
        self.0.iter().min_by_key(|it| distance(it.0))
    }
}

/// Keeps a region on the books, if kernels are checked.
pub struct Tracked(Option<Address>);

impl Tracked {
    /// The bytes to leave after an allocation, so that its end is not the start of the next.
    pub fn gap() -> usize {
        check::is_on().into()
    }

    #[inline]
    pub fn usm(base: Address, size: usize, kind: MemoryKind) -> Self {
        let what = match kind {
            MemoryKind::Host => "host USM",
            MemoryKind::Device => "device USM",
            MemoryKind::Shared => "shared USM",
        };
        Self(check::is_on().then(|| Self::enter(base, size, what)))
    }

    pub fn reservation(base: Address, size: usize) -> Self {
        Self(check::is_on().then(|| Self::enter(base, size, "virtual memory")))
    }

    #[cold]
    fn enter(base: Address, size: usize, what: &'static str) -> Address {
        let history =
            History { what, allocated: Backtrace::force_capture(), freed: OnceLock::new() };
        let region = Region { base, size, memory: Kind::Global };
        change(|regions| regions.insert(base, (region, history.into())));
        base
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        if let Some(base) = self.0 {
            change(|regions| regions.remove(&base));
        }
    }
}

/// Freed memory that is not yet used again, so that a kernel's use of it is noticed.
pub struct Quarantine<A: UrAdapter>(Mutex<VecDeque<(Tracked, Memory<A>)>>);

impl<A: UrAdapter> Quarantine<A> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    /// Takes memory that has been freed. Unless kernels are checked, it goes at once.
    pub fn take(&self, tracked: Tracked, memory: Memory<A>) {
        let Some(base) = tracked.0 else { return };
        let freed = Backtrace::force_capture();
        change(|regions| {
            if let Some((region, history)) = regions.get_mut(&base) {
                region.memory = Kind::Freed;
                history.freed.get_or_init(|| freed);
            }
        });
        let mut kept = self.0.lock();
        kept.push_back((tracked, memory));
        let mut bytes: usize = kept.iter().map(|it| it.1.size).sum();
        while (bytes > QUARANTINED_BYTES || kept.len() > QUARANTINED)
            && let Some(oldest) = kept.pop_front()
        {
            bytes -= oldest.1.size;
        }
    }
}
