//! USM that we did not allocate: the user's own pinned memory, and other processes' allocations.

use std::sync::Weak;

use ur_sys::*;

use super::Context;
use super::usm::{Allocation, AllocationInfo, Backing, holder_of};
use crate::{Address, Error, MemoryKind, Result, UrAdapter, require};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Foreign {
    /// The user's own, pinned.
    Registered,
    /// Another process's block, opened at this address.
    Imported(Address),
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
        let last =
            self.usm.allocations.lock().range(..end).next_back().map(|(at, a)| at + a.info.size);
        require!(
            last.is_none_or(|last| last <= base),
            INVALID,
            "{base:#x} is USM or registered already"
        );
        // SAFETY: our caller's promise is the backend's requirement.
        opened.driver.call(|native| unsafe { A::register_host(native, base, size) })?;
        let info =
            AllocationInfo { base, size, kind: MemoryKind::Host, index: 0, pool: Weak::new() };
        self.insert(info, Backing::Foreign(Foreign::Registered));
        Ok(())
    }

    pub fn unregister_host(&self, at: Address) -> Result {
        self.opened[0].device().require(|has| has.host_registration, "host memory registration")?;
        self.close(&self.remove(at, "registered", |foreign| foreign == Some(Foreign::Registered))?)
    }

    /// A handle for another process: the offset into the driver's block, the bytes from there on,
    /// and the driver's handle for the block.
    pub fn export_memory(&self, at: Address) -> Result<Vec<u8>> {
        self.opened[0].device().require(|has| has.ipc_memory, "IPC memory handles")?;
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
        let native = self.opened[index].driver.call(|native| A::export_memory(native, block))?;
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
        let block = opened.driver.call(|native| A::import_memory(native, native_handle))?;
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
        let finished = self.opened.finish();
        self.opened[allocation.info.index].driver.call(|native| match foreign {
            Foreign::Registered => A::unregister_host(native, allocation.info.base),
            Foreign::Imported(block) => A::close_imported_memory(native, block),
        })?;
        finished
    }

    pub(super) fn close_foreign_memory(&mut self) {
        for allocation in std::mem::take(self.usm.allocations.get_mut()).into_values() {
            self.opened[allocation.info.index].driver.report_cleanup(self.close(&allocation));
        }
    }
}
