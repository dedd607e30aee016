//! Unified shared memory: a context's allocations, its own and others'.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;
use ur_sys::*;

use super::foreign_memory::Foreign;
use super::{Context, Handle, Pool, Shared};
use crate::runtime::Memory;
use crate::{ALLOCATION_ALIGNMENT, Address, Bytes, Error, MemoryKind, Result, UrAdapter, require};

pub(super) struct Usm<A: UrAdapter> {
    pub(super) allocations: Mutex<Allocations<A>>,
    /// The IPC handles that the user has not put back.
    pub(super) lent_handles: Mutex<Vec<Vec<u8>>>,
    pub default_pools: Vec<OnceLock<Shared<Pool<A>>>>,
    /// Each device's pool for asynchronous allocations that name none, if not the default.
    pub current_pools: Vec<Mutex<Weak<Handle<Pool<A>>>>>,
}

impl<A: UrAdapter> Usm<A> {
    pub fn new(devices: usize) -> Self {
        Self {
            allocations: Mutex::default(),
            lent_handles: Mutex::default(),
            default_pools: (0..devices).map(|_| OnceLock::new()).collect(),
            current_pools: (0..devices).map(|_| Mutex::default()).collect(),
        }
    }
}

type Allocations<A> = BTreeMap<Address, Allocation<A>>;

pub(super) struct Allocation<A: UrAdapter> {
    pub(super) info: AllocationInfo<A>,
    pub(super) backing: Backing<A>,
}

/// What can be asked about an allocation.
pub struct AllocationInfo<A: UrAdapter> {
    pub base: Address,
    pub size: usize,
    pub kind: MemoryKind,
    /// The position of its device in the context.
    pub index: usize,
    pub pool: Weak<Handle<Pool<A>>>,
}

pub(super) enum Backing<A: UrAdapter> {
    Owned(Memory<A>),
    Foreign(Foreign),
}

impl<A: UrAdapter> Context<A> {
    /// Allocates on the device at `index`. An `align` of 0 asks for nothing special.
    pub fn allocate(
        &self,
        index: usize,
        kind: MemoryKind,
        size: usize,
        align: usize,
        pool: Option<&Handle<Pool<A>>>,
    ) -> Result<Address> {
        let device = self.opened[index].device();
        if kind == MemoryKind::Shared {
            device.require(|has| has.shared_memory, "shared USM")?;
        }
        let is_alignment = align == 0 || align.is_power_of_two();
        require!(
            is_alignment,
            UR_RESULT_ERROR_INVALID_VALUE,
            "the alignment {align} is no power of two"
        );
        require!(size > 0, UR_RESULT_ERROR_INVALID_USM_SIZE, "the size is 0");
        let limit = match kind {
            MemoryKind::Host => isize::MAX as u64,
            _ => device.properties.max_allocation,
        };
        require!(
            size as u64 <= limit,
            UR_RESULT_ERROR_INVALID_USM_SIZE,
            "{} are more than the largest allocation on {device}, {}",
            Bytes(size as u64),
            Bytes(limit)
        );

        let slack = align.saturating_sub(ALLOCATION_ALIGNMENT);
        let memory = self.opened.allocate(index, kind, size + slack)?;
        let base = memory.address.next_multiple_of(align.max(1));
        if let Some(pool) = pool {
            pool.admit(self, index, base, size)?;
        }
        let pool = pool.map_or_else(Weak::new, |pool| Arc::downgrade(&pool.share()));
        self.insert(AllocationInfo { base, size, kind, index, pool }, Backing::Owned(memory));
        Ok(base)
    }

    pub(super) fn insert(&self, info: AllocationInfo<A>, backing: Backing<A>) {
        let _replaced = self.usm.allocations.lock().insert(info.base, Allocation { info, backing });
    }

    /// Frees an allocation. Its memory is reused only after the work submitted so far.
    pub fn free(&self, at: Address) -> Result {
        let Allocation { info, .. } = self.remove(at, "allocated", |foreign| foreign.is_none())?;
        if let Some(pool) = info.pool.upgrade() {
            pool.usage.lock().used -= info.size;
        }
        Ok(())
    }

    /// Takes out the allocation that starts at `at`, if it `was` made in the way that `fits`.
    #[track_caller]
    pub(super) fn remove(
        &self,
        at: Address,
        was: &str,
        fits: fn(Option<Foreign>) -> bool,
    ) -> Result<Allocation<A>> {
        let mut allocations = self.usm.allocations.lock();
        if let std::collections::btree_map::Entry::Occupied(entry) = allocations.entry(at)
            && fits(entry.get().foreign())
        {
            return Ok(entry.remove());
        }
        drop(allocations);
        let description = match self.find(at) {
            Some(AllocationInfo { base, .. }) if base != at => {
                format!("{at:#x} is {} bytes into the allocation at {base:#x}", at - base)
            }
            _ => format!("{at:#x} was not {was} in this context, or has been released already"),
        };
        Err(Error::new(UR_RESULT_ERROR_INVALID_VALUE, description).advise(
            "pass the pointer and the context that the allocation gave; malloc's memory goes to free()",
        ))
    }

    /// The allocation that holds `at`.
    pub fn find(&self, at: Address) -> Option<AllocationInfo<A>> {
        let allocations = self.usm.allocations.lock();
        holder_of(&allocations, at)
            .map(|it| AllocationInfo { pool: it.info.pool.clone(), ..it.info })
    }

    /// Checks that `size` bytes fit at each of these addresses that is USM. No driver can do that
    /// for us: it sees only the larger blocks that we cache.
    #[inline]
    pub fn check_room<const N: usize>(&self, addresses: [Address; N], size: usize) -> Result {
        let allocations = self.usm.allocations.lock();
        for at in addresses {
            let holder = holder_of(&allocations, at);
            let room = holder.map_or(usize::MAX, |it| it.info.base + it.info.size) - at;
            require!(
                size <= room,
                UR_RESULT_ERROR_INVALID_SIZE,
                "{size} bytes at {at:#x} reach past the {room} that are there"
            );
        }
        Ok(())
    }
}

#[inline]
pub(super) fn holder_of<A: UrAdapter>(
    allocations: &Allocations<A>,
    at: Address,
) -> Option<&Allocation<A>> {
    let (base, allocation) = allocations.range(..=at).next_back()?;
    (at - base < allocation.info.size).then_some(allocation)
}

impl<A: UrAdapter> Allocation<A> {
    pub(super) fn foreign(&self) -> Option<Foreign> {
        match self.backing {
            Backing::Owned(_) => None,
            Backing::Foreign(foreign) => Some(foreign),
        }
    }
}
