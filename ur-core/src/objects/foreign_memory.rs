//! Memory that we did not allocate: the user's own pinned memory, the driver's allocations that the
//! user gives to a buffer, and other processes' allocations, with the IPC handles that name them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use ur_sys::*;

use super::Context;
use super::usm::{Allocation, AllocationInfo, Backing};
use crate::runtime::{Disposal, DriverContext};
use crate::{Address, Error, MemoryKind, Result, UrAdapter, require};

pub(super) struct Foreign {
    /// `None` for the user's own pinned memory.
    import: Option<Arc<Import>>,
    /// How often the user has opened it.
    opens: usize,
    was_transferred: AtomicBool,
}

/// Another process's block, opened here. Handles to different parts of it share this.
struct Import {
    handle: Box<[u8]>,
    block: Address,
    index: usize,
}

/// An allocation that the user has made with the driver, and given to us.
struct Given<A: UrAdapter> {
    at: Address,
    size: usize,
    driver: Arc<DriverContext<A>>,
}

impl<A: UrAdapter> Drop for Given<A> {
    fn drop(&mut self) {
        // SAFETY: the backend knows it as an allocation, and it is dropped once no work can use it.
        let free = |native: &_| unsafe { A::free(native, MemoryKind::Device, self.at, self.size) };
        self.driver.report_cleanup(self.driver.call(free));
    }
}

impl Foreign {
    fn new(import: Option<Arc<Import>>) -> Self {
        Self { import, opens: 1, was_transferred: false.into() }
    }

    pub fn note_transfer(&self) {
        self.was_transferred.store(true, Relaxed);
    }
}

impl<A: UrAdapter> Context<A> {
    /// Pins the user's memory.
    ///
    /// # Safety
    /// The memory must stay mapped until it is unregistered.
    pub unsafe fn register_host(&self, base: Address, size: usize) -> Result {
        const INVALID: ur_result_t = UR_RESULT_ERROR_INVALID_VALUE;
        let opened = &self.opened[0];
        opened.device().require(|has| has.host_registration, "host memory registration")?;
        let end = base.checked_add(size).filter(|_| size > 0);
        let end = end.ok_or_else(|| {
            Error::new(INVALID, format!("{size} bytes at {base:#x} are no range"))
        })?;
        let last = self
            .usm
            .allocations
            .lock()
            .by_address
            .range(..end)
            .next_back()
            .map(|(at, a)| at + a.info.size);
        require!(
            last.is_none_or(|last| last <= base),
            INVALID,
            "{base:#x} is USM or registered already"
        );
        // SAFETY: our caller's promise is the backend's requirement.
        opened.driver.call(|native| unsafe { A::register_host(native, base, size) })?;
        let info =
            AllocationInfo { base, size, kind: MemoryKind::Host, index: 0, pool: Weak::new() };
        self.insert(info, Backing::Foreign(Foreign::new(None)));
        Ok(())
    }

    pub fn unregister_host(&self, at: Address) -> Result {
        self.opened[0].device().require(|has| has.host_registration, "host memory registration")?;
        self.close(at, false, "registered")
    }

    /// A handle for another process: the offset into the driver's block, the bytes from there on,
    /// and the driver's handle for the block.
    pub fn export_memory(&self, at: Address) -> Result<Vec<u8>> {
        self.opened[0].device().require(|has| has.ipc_memory, "IPC memory handles")?;
        let found = match self.usm.allocations.lock().holder_of(at) {
            Some(Allocation { info, backing: Backing::Owned(memory), .. })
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
        let native = self.opened[index].driver.call(|native| A::export_memory(native, block))?;
        Ok([&(at - block).to_ne_bytes()[..], &size.to_ne_bytes(), &native].concat())
    }

    /// The device and the size of an allocation that the user has made with the driver.
    pub(super) fn find_native_allocation(&self, at: Address) -> Result<(usize, usize)> {
        for (index, opened) in self.opened.iter().enumerate() {
            if let Some(size) = opened.driver.call(|native| A::size_of_allocation(native, at))? {
                return Ok((index, size));
            }
        }
        let cause = format!("no allocation on a device of this context starts at {at:#x}");
        Err(Error::new(UR_RESULT_ERROR_INVALID_VALUE, cause))
    }

    /// Frees such an allocation once the result has been dropped, and no work uses it.
    pub(super) fn own(&self, index: usize, at: Address, size: usize) -> impl Send + Sync + use<A> {
        let given = Given { at, size, driver: self.opened[index].driver.clone() };
        self.opened.guard(index, Disposal::WhenDeviceIsIdle, given)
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
        let opened = &self.opened[index];
        opened.device().require(|has| has.ipc_memory, "IPC memory handles")?;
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
        let _one_at_a_time = self.usm.importing.lock();
        let known =
            self.usm.allocations.lock().by_address.values().find_map(|it| match &it.backing {
                Backing::Foreign(Foreign { import: Some(import), .. }) => (import.index == index
                    && *import.handle == *native_handle)
                    .then(|| import.clone()),
                _ => None,
            });
        let open = || {
            let block = opened.driver.call(|native| A::import_memory(native, native_handle))?;
            Result::Ok(Arc::new(Import { handle: native_handle.into(), block, index }))
        };
        let import = known.map_or_else(open, Ok)?;
        let base = import.block.wrapping_add(offset);
        if let Some(Allocation { backing: Backing::Foreign(foreign), .. }) =
            self.usm.allocations.lock().by_address.get_mut(&base)
        {
            foreign.opens += 1;
            return Ok(base);
        }
        let info =
            AllocationInfo { base, size, kind: MemoryKind::Device, index, pool: Weak::new() };
        self.insert(info, Backing::Foreign(Foreign::new(Some(import))));
        Ok(base)
    }

    pub fn close_imported_memory(&self, at: Address) -> Result {
        self.close(at, true, "opened from an IPC handle")
    }

    /// Undoes one opening or the registration of the memory at `at`, which `was` made so.
    fn close(&self, at: Address, is_import: bool, was: &str) -> Result {
        let mut is_known = false;
        let closed = self.usm.allocations.lock().take_if(at, |backing| match backing {
            Backing::Foreign(foreign) if foreign.import.is_some() == is_import => {
                is_known = true;
                foreign.opens -= 1;
                foreign.opens == 0
            }
            _ => false,
        });
        match closed {
            Some(allocation) => self.hand_back(allocation),
            None if is_known => Ok(()),
            None => Err(self.not_made(at, was)),
        }
    }

    /// The owner of foreign memory may free it next, so this waits for the work that may use it.
    fn hand_back(&self, Allocation { info, backing, .. }: Allocation<A>) -> Result {
        let Backing::Foreign(foreign) = backing else { return Ok(()) };
        let waited = self.opened.wait_for_users(foreign.was_transferred.into_inner());
        self.opened[info.index].driver.call(|native| {
            match foreign.import.map(Arc::into_inner) {
                None => A::unregister_host(native, info.base),
                Some(Some(last)) => A::close_imported_memory(native, last.block),
                Some(None) => Ok(()),
            }
        })?;
        waited
    }

    pub(super) fn close_foreign_memory(&self) {
        let allocations = std::mem::take(&mut self.usm.allocations.lock().by_address);
        for allocation in allocations.into_values() {
            self.opened[allocation.info.index].driver.report_cleanup(self.hand_back(allocation));
        }
    }
}
