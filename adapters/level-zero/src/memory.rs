//! Unified shared memory, and the other ways to get addresses that a device can reach.

use std::ffi::c_void;
use std::ptr;

use ur_core::sys::*;
use ur_core::{ALLOCATION_ALIGNMENT, Address, Error, MemoryKind, Purpose, Result, require};
use ze_sys::recent::*;
use ze_sys::*;

use crate::api::{as_link, ze_call};
use crate::context::Context;
use crate::underlay::Underlay;

/// Pinned host memory. Its holder must keep it until no work uses it.
pub struct Pinned {
    pub at: Address,
    context: Context,
}

impl Pinned {
    pub fn new(context: &Context, size: usize) -> Result<Self> {
        Ok(Self { at: context.allocate(MemoryKind::Host, size)?, context: context.clone() })
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        // SAFETY: streams let go of it only when the work that uses it has run.
        unsafe { self.context.free(self.at) }.unwrap_or_else(Error::report);
    }
}

impl Context {
    pub fn allocate(&self, kind: MemoryKind, size: usize) -> Result<Address> {
        let relaxed = self.relaxed_limit(kind, size, ptr::null());
        let limit = relaxed.as_ref().map_or(ptr::null(), as_link);
        let on_host = ze_host_mem_alloc_desc_t { pNext: limit, ..Tagged::tagged() };
        let on_device = ze_device_mem_alloc_desc_t { pNext: limit, ..Tagged::tagged() };
        let (context, device, align) = (self.handle(), self.device_handle(), ALLOCATION_ALIGNMENT);
        let mut at = ptr::null_mut();
        // SAFETY: the context and device are live, and the descriptors outlast the calls.
        unsafe {
            match kind {
                MemoryKind::Host => {
                    ze_call!(
                        zeMemAllocHost(context, &on_host, size, align, &mut at),
                        Purpose::HostMemory
                    )
                }
                MemoryKind::Shared => ze_call!(
                    zeMemAllocShared(
                        context,
                        &on_device,
                        &Tagged::tagged(),
                        size,
                        align,
                        device,
                        &mut at
                    ),
                    Purpose::DeviceMemory
                ),
                MemoryKind::Device => {
                    ze_call!(
                        zeMemAllocDevice(context, &on_device, size, align, device, &mut at),
                        Purpose::DeviceMemory
                    )?;
                    let added = self.shared.residency.lock().add(self, at as Address, size);
                    added.inspect_err(|_| self.free(at as Address).unwrap_or_else(Error::report))
                }
            }
        }?;
        Ok(at as Address)
    }

    /// What lifts the usual limit on an allocation's size, if that is needed and can be done. The
    /// driver looks for it only at the start of a chain.
    fn relaxed_limit(
        &self,
        kind: MemoryKind,
        size: usize,
        next: *const c_void,
    ) -> Option<ze_relaxed_allocation_limits_exp_desc_t> {
        // Host memory is held to the limit of the driver's first device, which may not be this one.
        let is_needed = kind == MemoryKind::Host || size as u64 > self.device.ordinary_allocation;
        let flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE;
        (is_needed && self.device.driver.has(ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME)).then(|| {
            ze_relaxed_allocation_limits_exp_desc_t { pNext: next, flags, ..Tagged::tagged() }
        })
    }

    /// Frees an allocation, or ends a registration. If images lie in it, that waits for them to go.
    ///
    /// # Safety
    /// No work may still use the memory.
    pub unsafe fn free(&self, at: Address) -> Result {
        if Underlay::put_off_freeing(self, at) {
            return Ok(());
        }
        self.shared.residency.lock().forget(at);
        // SAFETY: the caller vouches that the memory is unused; the driver checks the address.
        unsafe { ze_call!(zeMemFree(self.handle(), at as _)) }
    }

    /// The kind of memory at an address, and its device or null.
    pub fn locate(&self, at: Address) -> Result<(ze_memory_type_t, ze_device_handle_t)> {
        let (mut memory, mut device) =
            (ze_memory_allocation_properties_t::tagged(), ptr::null_mut());
        // SAFETY: the context is live, and the query takes any address.
        unsafe {
            ze_call!(zeMemGetAllocProperties(self.handle(), at as _, &mut memory, &mut device))
        }?;
        Ok((memory.r#type, device))
    }

    /// The size of the allocation that starts at `at`, unless it is another device's.
    pub fn size_of_allocation(&self, at: Address) -> Result<Option<usize>> {
        let (kind, owner) = self.locate(at)?;
        if kind == ZE_MEMORY_TYPE_UNKNOWN || !(owner.is_null() || owner == self.device_handle()) {
            return Ok(None);
        }
        let (start, size) = self.allocation_around(at)?;
        Ok((start == at).then_some(size))
    }

    /// The start and the size of the allocation that holds an address.
    pub fn allocation_around(&self, at: Address) -> Result<(Address, usize)> {
        let (mut start, mut size) = (ptr::null_mut(), 0);
        // SAFETY: the context is live, and the driver checks the address.
        unsafe { ze_call!(zeMemGetAddressRange(self.handle(), at as _, &mut start, &mut size)) }?;
        Ok((start as Address, size))
    }

    /// # Safety
    /// The memory must stay mapped until it is [freed](Self::free).
    pub unsafe fn register(&self, at: Address, size: usize) -> Result {
        // SAFETY: the call only reads a setting.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        require!(
            at.is_multiple_of(page) && size.is_multiple_of(page),
            UR_RESULT_ERROR_INVALID_VALUE,
            "Level Zero registers only whole pages of {page} bytes, not {size} bytes at {at:#x}"
        );
        let memory = ze_external_memmap_sysmem_ext_desc_t {
            pSystemMemory: at as _,
            size: size as u64,
            ..Tagged::tagged()
        };
        let relaxed = self.relaxed_limit(MemoryKind::Host, size, as_link(&memory));
        let chain = relaxed.as_ref().map_or(as_link(&memory), as_link);
        let description = ze_host_mem_alloc_desc_t { pNext: chain, ..Tagged::tagged() };
        let mut same = ptr::null_mut();
        // SAFETY: the driver has the chained extension, and the caller vouches for the memory.
        unsafe {
            ze_call!(
                zeMemAllocHost(self.handle(), &description, size, page, &mut same),
                Purpose::HostMemory
            )
        }
    }

    /// The driver releases the handle when the allocation is freed.
    pub fn export(&self, allocation: Address) -> Result<Vec<u8>> {
        let mut handle = ze_ipc_mem_handle_t::default();
        // SAFETY: the context is live, and the driver checks the address.
        unsafe { ze_call!(zeMemGetIpcHandle(self.handle(), allocation as _, &mut handle)) }?;
        Ok(handle.data.map(|byte| byte as u8).to_vec())
    }

    pub fn import(&self, bytes: &[u8]) -> Result<Address> {
        require!(
            bytes.len() == ZE_MAX_IPC_HANDLE_SIZE,
            UR_RESULT_ERROR_INVALID_VALUE,
            "a Level Zero IPC handle has {ZE_MAX_IPC_HANDLE_SIZE} bytes, not {}",
            bytes.len()
        );
        let handle = ze_ipc_mem_handle_t { data: std::array::from_fn(|index| bytes[index] as _) };
        let mut at = ptr::null_mut();
        // SAFETY: the context and device are live, and the driver checks the handle.
        unsafe {
            ze_call!(zeMemOpenIpcHandle(self.handle(), self.device_handle(), handle, 0, &mut at))
        }?;
        Ok(at as Address)
    }

    pub fn close_import(&self, at: Address) -> Result {
        // SAFETY: the context is live, and the driver checks the address.
        unsafe { ze_call!(zeMemCloseIpcHandle(self.handle(), at as _)) }
    }
}
