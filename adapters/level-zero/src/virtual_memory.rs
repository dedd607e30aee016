//! Reserved addresses, physical memory, and the mappings between them.
//!
//! A mapping's access is changed by mapping it again. Intel's driver has a call for that, but keeps
//! one access for a whole reservation, and forgets the mapping's offset when it changes.

use std::collections::BTreeMap;
use std::ptr;

use ur_core::sys::*;
use ur_core::{Address, Error, Purpose, Result, VirtualMemory};
use ze_sys::*;

use crate::api::{Api, check, ze_call};
use crate::context::Context;

/// From this size on, sizes and offsets are multiples of it, and not of the smallest page.
const LARGE_PAGE: usize = 2 << 20;

/// The mappings of one native context, by address.
pub type Mappings = BTreeMap<Address, Mapping>;

pub struct Mapping {
    physical: usize,
    offset: usize,
    size: usize,
    /// `None` while the driver does not have it, after a change of access has failed half way.
    access: Option<ze_memory_access_attribute_t>,
}

impl Context {
    /// # Safety
    /// Ranges and handles must come from earlier steps, and no work may use what is taken away.
    pub unsafe fn virtual_memory(&self, step: VirtualMemory) -> Result<usize> {
        let (context, device) = (self.handle(), self.device_handle());
        // A size, an address or a handle, for the steps that produce one.
        let mut product = 0usize;
        let out = ptr::from_mut(&mut product);
        let mut mappings = self.shared.mappings.lock();
        // SAFETY: the caller vouches for the step, and each output is one pointer-sized word.
        unsafe {
            match step {
                VirtualMemory::Granularity { recommended, size } => {
                    let size = size.max(if recommended { LARGE_PAGE } else { 1 });
                    ze_call!(zeVirtualMemQueryPageSize(context, device, size, out))
                }
                VirtualMemory::Reserve { near, size } => {
                    ze_call!(zeVirtualMemReserve(context, near as _, size, out.cast()))
                }
                VirtualMemory::Unreserve { at, size } => {
                    ze_call!(zeVirtualMemFree(context, at as _, size))
                }
                VirtualMemory::CreatePhysical { size } => {
                    let mut description = ze_physical_mem_desc_t { size, ..Tagged::tagged() };
                    ze_call!(
                        zePhysicalMemCreate(context, device, &mut description, out.cast()),
                        Purpose::DeviceMemory
                    )
                }
                VirtualMemory::ReleasePhysical { handle } => {
                    ze_call!(zePhysicalMemDestroy(context, handle as _))
                }
                // The core sets the access next. If that is the usual one, it has nothing to do.
                VirtualMemory::Map { at, size, handle, offset } => {
                    let mut mapping = Mapping { physical: handle, offset, size, access: None };
                    mapping.set_access(self, at, ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE)?;
                    mappings.insert(at, mapping);
                    Ok(())
                }
                VirtualMemory::Unmap { at, .. } => {
                    mappings.remove(&at).map_or(Ok(()), |mut mapping| mapping.unmap(self, at))
                }
                VirtualMemory::SetAccess { at, access, .. } => match mappings.get_mut(&at) {
                    Some(mapping) => mapping.set_access(self, at, attribute(access)),
                    None => Err(Error::new(UR_RESULT_ERROR_INVALID_VALUE, "it has been unmapped")),
                },
            }
        }?;
        Ok(product)
    }
}

impl Mapping {
    /// # Safety
    /// `at` must be the mapping's address, and no work may use it.
    unsafe fn set_access(
        &mut self,
        context: &Context,
        at: Address,
        access: ze_memory_access_attribute_t,
    ) -> Result {
        let Self { physical, offset, size, .. } = *self;
        if self.access == Some(access) {
            return Ok(());
        }
        if offset != 0 && !context.device.driver.maps_at_offsets() {
            let text = "this Level Zero driver cannot map physical memory from an offset";
            return Err(Error::new(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, text)
                .advise("install release 26.27 or later of Intel's compute runtime"));
        }
        let map = Api::get().ze.zeVirtualMemMap;
        // SAFETY: the caller vouches for the address, and the core keeps the physical memory.
        let status = unsafe {
            self.unmap(context, at)?;
            map(context.handle(), at as _, size, physical as _, offset, access)
        };
        // The core has ruled out the driver's other reasons for these.
        check(status, "zeVirtualMemMap", Purpose::General).map_err(|error| match status {
            ZE_RESULT_ERROR_INVALID_ARGUMENT => error.advise(
                "Intel's driver maps physical memory at one address at a time: unmap it first",
            ),
            ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT => {
                error.advise("make the offset a multiple of the recommended granularity")
            }
            _ => error,
        })?;
        self.access = Some(access);
        Ok(())
    }

    /// Even a call that fails leaves the driver without the mapping.
    ///
    /// # Safety
    /// As for [`set_access`](Self::set_access).
    unsafe fn unmap(&mut self, context: &Context, at: Address) -> Result {
        match self.access.take() {
            // SAFETY: the caller vouches that the mapping is unused.
            Some(_) => unsafe { ze_call!(zeVirtualMemUnmap(context.handle(), at as _, self.size)) },
            None => Ok(()),
        }
    }
}

fn attribute(access: ur_virtual_mem_access_flags_t) -> ze_memory_access_attribute_t {
    if access & UR_VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE != 0 {
        ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE
    } else if access & UR_VIRTUAL_MEM_ACCESS_FLAG_READ_ONLY != 0 {
        ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY
    } else {
        ZE_MEMORY_ACCESS_ATTRIBUTE_NONE
    }
}
