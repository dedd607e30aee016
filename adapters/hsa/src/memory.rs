//! Allocation, and sharing between processes.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use hsa_sys::*;
use ur_core::{Address, Error, MemoryKind, Purpose, Result};
use ur_gpu::{IpcHandle, driver_call};

use crate::agent::{Gpu, system};
use crate::api::{check, get, status};

/// Memory that is freed when it is dropped.
pub struct Allocation {
    pub at: Address,
    pub size: usize,
}

impl Allocation {
    /// Shared memory stays on the host, as HIP's does on a GPU that cannot migrate pages.
    pub fn new(kind: MemoryKind, size: usize) -> Result<Self> {
        let gpu = Gpu::current();
        gpu.check()?;
        match kind {
            MemoryKind::Device => Self::in_pool(gpu.pool, &gpu.users, size, Purpose::DeviceMemory),
            MemoryKind::Host | MemoryKind::Shared => Self::on_host(system().host_pool, size),
        }
    }

    pub fn on_host(pool: hsa_amd_memory_pool_t, size: usize) -> Result<Self> {
        let users: Vec<_> = system().gpus.iter().map(|gpu| gpu.agent).collect();
        Self::in_pool(pool, &users, size, Purpose::HostMemory)
    }

    fn in_pool(
        pool: hsa_amd_memory_pool_t,
        users: &[hsa_agent_t],
        size: usize,
        purpose: Purpose,
    ) -> Result<Self> {
        let at = get!(Address, hsa_amd_memory_pool_allocate(pool, size, 0), purpose)?;
        let (made, count) = (Self { at, size }, users.len() as u32);
        driver_call!(hsa_amd_agents_allow_access(count, users.as_ptr(), null(), at as _), purpose)?;
        Ok(made)
    }

    /// Leaves it to the caller to [`free`].
    pub fn leak(self) -> Address {
        std::mem::ManuallyDrop::new(self).at
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        free(self.at).unwrap_or_else(Error::report);
    }
}

pub fn free(at: Address) -> Result {
    driver_call!(hsa_amd_memory_pool_free(at as _))
}

/// The allocation that holds an address. Memory that someone else has locked counts as none, since
/// the GPU may know it by another address.
pub fn allocation_at(at: Address) -> Result<Option<hsa_amd_pointer_info_t>> {
    let size = size_of::<hsa_amd_pointer_info_t>() as u32;
    let mut info = hsa_amd_pointer_info_t { size, ..Default::default() };
    driver_call!(hsa_amd_pointer_info(at as _, &mut info, None, null_mut(), null_mut()))?;
    Ok([HSA_EXT_POINTER_TYPE_HSA, HSA_EXT_POINTER_TYPE_IPC].contains(&info.r#type).then_some(info))
}

/// HSA's handle, and then the size, which the other process needs too.
pub fn export(at: Address) -> Result<IpcHandle> {
    let size = allocation_at(at)?.map_or(0, |info| info.sizeInBytes);
    let handle = get!(hsa_amd_ipc_memory_t, hsa_amd_ipc_memory_create(at as _, size))?.handle;
    let mut bytes = handle.into_iter().flat_map(u32::to_le_bytes).chain(size.to_le_bytes());
    Ok(std::array::from_fn(|_| bytes.next().unwrap_or(0)))
}

pub fn import(bytes: IpcHandle) -> Result<Address> {
    let words = bytes.as_chunks().0;
    let handle =
        hsa_amd_ipc_memory_t { handle: std::array::from_fn(|it| u32::from_le_bytes(words[it])) };
    let size = usize::from_le_bytes(bytes.as_chunks().0[size_of_val(&handle) / size_of::<usize>()]);
    Ok(get!(*mut c_void, hsa_amd_ipc_memory_attach(&handle, size, 1, &Gpu::current().agent))?
        as Address)
}
