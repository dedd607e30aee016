//! Entry points of virtual and physical memory.

use super::prelude::*;

impl<A: UrAdapter> Api<A> {
    pub(super) fn urVirtualMemGranularityGetInfo(
        context: &Handle<Context<A>>,
        device: Option<&Handle<PlatformDevice<A>>>,
        size: usize,
        name: ur_virtual_mem_granularity_info_t,
        query: Query,
    ) -> Result {
        let index = device.map_or(Ok(0), |device| context.index_of(device))?;
        match name {
            UR_VIRTUAL_MEM_GRANULARITY_INFO_MINIMUM => {
                query.value(context.granularity(index, false, size)?)
            }
            UR_VIRTUAL_MEM_GRANULARITY_INFO_RECOMMENDED => {
                query.value(context.granularity(index, true, size)?)
            }
            _ => unanswered(name, name.0),
        }
    }

    pub(super) fn urVirtualMemReserve(
        context: &Handle<Context<A>>,
        near: *const c_void,
        size: usize,
        start: Out<*mut c_void>,
    ) -> Result {
        start.set_address(context.reserve(near as Address, size)?)
    }

    pub(super) fn urVirtualMemFree(
        context: &Handle<Context<A>>,
        At(at): At,
        size: usize,
    ) -> Result {
        unless_shut_down(context.unreserve(at, size))
    }

    pub(super) fn urVirtualMemMap(
        context: &Handle<Context<A>>,
        At(at): At,
        size: usize,
        physical: &Handle<PhysicalMemory<A>>,
        offset: usize,
        access: ur_virtual_mem_access_flags_t,
    ) -> Result {
        physical.device.require_context(context, "physical memory")?;
        context.map(
            (at, size),
            physical,
            offset,
            check_flags(access, UR_VIRTUAL_MEM_ACCESS_FLAGS_MASK)?,
        )
    }

    pub(super) fn urVirtualMemUnmap(
        context: &Handle<Context<A>>,
        At(at): At,
        size: usize,
    ) -> Result {
        unless_shut_down(context.unmap(at, size))
    }

    pub(super) fn urVirtualMemSetAccess(
        context: &Handle<Context<A>>,
        At(at): At,
        size: usize,
        access: ur_virtual_mem_access_flags_t,
    ) -> Result {
        context.set_access(at, size, check_flags(access, UR_VIRTUAL_MEM_ACCESS_FLAGS_MASK)?)
    }

    pub(super) fn urVirtualMemGetInfo(
        context: &Handle<Context<A>>,
        At(at): At,
        _size: usize,
        name: ur_virtual_mem_info_t,
        query: Query,
    ) -> Result {
        match name {
            UR_VIRTUAL_MEM_INFO_ACCESS_MODE => query.value(context.access_at(at)?),
            _ => unanswered(name, name.0),
        }
    }

    pub(super) fn urPhysicalMemCreate(
        context: &Handle<Context<A>>,
        device: &Handle<PlatformDevice<A>>,
        size: usize,
        properties: Option<&ur_physical_mem_properties_t>,
        physical: Out<ur_physical_mem_handle_t>,
    ) -> Result {
        let flags = check_flags(
            properties.map_or(0, |properties| properties.flags),
            UR_PHYSICAL_MEM_FLAGS_MASK,
        )?;
        physical.give(PhysicalMemory::create(ContextDevice::new(context, device)?, size, flags)?)
    }

    pub(super) fn urPhysicalMemRetain(_: Retain<PhysicalMemory<A>>) -> Result {
        Ok(())
    }

    pub(super) fn urPhysicalMemRelease(_: Release<PhysicalMemory<A>>) -> Result {
        Ok(())
    }

    pub(super) fn urPhysicalMemGetInfo(
        physical: &Handle<PhysicalMemory<A>>,
        name: ur_physical_mem_info_t,
        query: Query,
    ) -> Result {
        match name {
            UR_PHYSICAL_MEM_INFO_CONTEXT => query.value(physical.device.context.raw()),
            UR_PHYSICAL_MEM_INFO_DEVICE => query.value(physical.device.handle().raw()),
            UR_PHYSICAL_MEM_INFO_SIZE => query.value(physical.size),
            UR_PHYSICAL_MEM_INFO_PROPERTIES => query.value(ur_physical_mem_properties_t {
                stype: UR_STRUCTURE_TYPE_PHYSICAL_MEM_PROPERTIES,
                flags: physical.flags,
                ..Default::default()
            }),
            UR_PHYSICAL_MEM_INFO_REFERENCE_COUNT => query.value(physical.references()),
            _ => unanswered(name, name.0),
        }
    }
}
