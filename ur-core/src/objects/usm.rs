//! Unified shared memory: a context's allocations, its own and others'.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;
use ur_sys::*;

use super::{Context, Handle, Pool, Shared};
use crate::runtime::Memory;
use crate::{ALLOCATION_ALIGNMENT, Address, Bytes, Error, MemoryKind, Result, UrAdapter, require};

pub(super) struct Usm<A: UrAdapter> {
    allocations: Mutex<Allocations<A>>,
    /// The IPC handles that the user has not put back.
    lent_handles: Mutex<Vec<Vec<u8>>>,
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

struct Allocation<A: UrAdapter> {
    info: AllocationInfo<A>,
    backing: Backing<A>,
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

enum Backing<A: UrAdapter> {
    Owned(Memory<A>),
    Foreign(Foreign),
}

/// Memory that we did not allocate.
#[derive(Clone, Copy, PartialEq)]
enum Foreign {
    /// The user's own, pinned.
    Registered,
    /// Another process's block, opened at this address.
    Imported(Address),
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
        let device = self.sessions[index].device();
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
        let memory = self.sessions.allocate(index, kind, size + slack)?;
        let base = memory.address.next_multiple_of(align.max(1));
        if let Some(pool) = pool {
            pool.admit(self, index, base, size)?;
        }
        let pool = pool.map_or_else(Weak::new, |pool| Arc::downgrade(&pool.share()));
        self.insert(AllocationInfo { base, size, kind, index, pool }, Backing::Owned(memory));
        Ok(base)
    }

    fn insert(&self, info: AllocationInfo<A>, backing: Backing<A>) {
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
    fn remove(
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

    /// Pins the user's memory.
    ///
    /// # Safety
    /// The memory must stay mapped until it is unregistered.
    pub unsafe fn register_host(&self, base: Address, size: usize) -> Result {
        const INVALID: ur_result_t = UR_RESULT_ERROR_INVALID_VALUE;
        let session = &self.sessions[0];
        session.device().require(|has| has.host_registration, "host memory registration")?;
        let end = base.checked_add(size).filter(|_| size > 0);
        let end = end.ok_or_else(|| {
            Error::new(INVALID, format!("{size} bytes at {base:#x} are no range"))
        })?;
        let last =
            self.usm.allocations.lock().range(..end).next_back().map(|(at, a)| at + a.info.size);
        require!(
            last.is_none_or(|last| last <= base),
            INVALID,
            "{base:#x} is USM or registered already"
        );
        // SAFETY: our caller's promise is the backend's requirement.
        session.connection.call(|native| unsafe { A::register_host(native, base, size) })?;
        let info =
            AllocationInfo { base, size, kind: MemoryKind::Host, index: 0, pool: Weak::new() };
        self.insert(info, Backing::Foreign(Foreign::Registered));
        Ok(())
    }

    pub fn unregister_host(&self, at: Address) -> Result {
        self.sessions[0]
            .device()
            .require(|has| has.host_registration, "host memory registration")?;
        self.close(&self.remove(at, "registered", |foreign| foreign == Some(Foreign::Registered))?)
    }

    /// A handle for another process: the offset into the driver's block, the bytes from there on,
    /// and the driver's handle for the block.
    pub fn export_memory(&self, at: Address) -> Result<Vec<u8>> {
        self.sessions[0].device().require(|has| has.ipc_memory, "IPC memory handles")?;
        let found = match holder_of(&self.usm.allocations.lock(), at) {
            Some(Allocation { info, backing: Backing::Owned(memory) })
                if info.kind == MemoryKind::Device =>
            {
                Some((info.index, memory.address, info.base + info.size - at))
            }
            _ => None,
        };
        let (index, block, size) = found.ok_or_else(|| {
            Error::new(
                UR_RESULT_ERROR_INVALID_VALUE,
                format!("{at:#x} is not device USM of this context"),
            )
        })?;
        let native =
            self.sessions[index].connection.call(|native| A::export_memory(native, block))?;
        Ok([&(at - block).to_ne_bytes()[..], &size.to_ne_bytes(), &native].concat())
    }

    /// Keeps an IPC handle where the user can read it.
    pub fn lend_handle(&self, handle: Vec<u8>) -> Address {
        let at = handle.as_ptr() as Address;
        self.usm.lent_handles.lock().push(handle);
        at
    }

    pub fn take_handle_back(&self, at: Address) -> Result {
        let mut handles = self.usm.lent_handles.lock();
        let was_lent =
            handles.extract_if(.., |handle| handle.as_ptr() as Address == at).count() > 0;
        require!(
            was_lent,
            UR_RESULT_ERROR_INVALID_VALUE,
            "{at:#x} is no IPC handle of this context"
        );
        Ok(())
    }

    pub fn import_memory(&self, index: usize, handle: &[u8]) -> Result<Address> {
        let session = &self.sessions[index];
        session.device().require(|has| has.ipc_memory, "IPC memory handles")?;
        let split = || {
            let (offset, rest) = handle.split_first_chunk()?;
            let (size, native) = rest.split_first_chunk()?;
            Some((usize::from_ne_bytes(*offset), usize::from_ne_bytes(*size), native))
        };
        let (offset, size, native_handle) = split().ok_or_else(|| {
            Error::new(
                UR_RESULT_ERROR_INVALID_VALUE,
                format!("{} bytes are no IPC handle", handle.len()),
            )
        })?;
        let block = session.connection.call(|native| A::import_memory(native, native_handle))?;
        let base = block.wrapping_add(offset);
        let info =
            AllocationInfo { base, size, kind: MemoryKind::Device, index, pool: Weak::new() };
        self.insert(info, Backing::Foreign(Foreign::Imported(block)));
        Ok(base)
    }

    pub fn close_imported_memory(&self, at: Address) -> Result {
        let is_imported = |foreign| matches!(foreign, Some(Foreign::Imported(_)));
        self.close(&self.remove(at, "opened from an IPC handle", is_imported)?)
    }

    /// The owner of foreign memory may free it next, so this waits for the work that may use it.
    fn close(&self, allocation: &Allocation<A>) -> Result {
        let Some(foreign) = allocation.foreign() else { return Ok(()) };
        let finished = self.sessions.finish();
        self.sessions[allocation.info.index].connection.call(|native| match foreign {
            Foreign::Registered => A::unregister_host(native, allocation.info.base),
            Foreign::Imported(block) => A::close_imported_memory(native, block),
        })?;
        finished
    }

    pub(super) fn close_foreign_memory(&mut self) {
        for allocation in std::mem::take(self.usm.allocations.get_mut()).into_values() {
            self.sessions[allocation.info.index].connection.report_cleanup(self.close(&allocation));
        }
    }
}

#[inline]
fn holder_of<A: UrAdapter>(allocations: &Allocations<A>, at: Address) -> Option<&Allocation<A>> {
    let (base, allocation) = allocations.range(..=at).next_back()?;
    (at - base < allocation.info.size).then_some(allocation)
}

impl<A: UrAdapter> Allocation<A> {
    fn foreign(&self) -> Option<Foreign> {
        match self.backing {
            Backing::Owned(_) => None,
            Backing::Foreign(foreign) => Some(foreign),
        }
    }
}
