//! Entry points of unified shared memory.

use super::prelude::*;
use crate::MemoryKind;

impl<A: UrAdapter> Api<A> {
    pub(super) fn urUSMHostAlloc(
        context: &Handle<Context<A>>,
        description: Option<&ur_usm_desc_t>,
        pool: Option<&Handle<Pool<A>>>,
        size: usize,
        out: Out<*mut c_void>,
    ) -> Result {
        out.set_address(context.allocate(
            0,
            MemoryKind::Host,
            size,
            alignment(description)?,
            pool,
        )?)
    }

    pub(super) fn urUSMDeviceAlloc(
        context: &Handle<Context<A>>,
        device: &Handle<PlatformDevice<A>>,
        description: Option<&ur_usm_desc_t>,
        pool: Option<&Handle<Pool<A>>>,
        size: usize,
        out: Out<*mut c_void>,
    ) -> Result {
        out.set_address(context.allocate(
            context.index_of(device)?,
            MemoryKind::Device,
            size,
            alignment(description)?,
            pool,
        )?)
    }

    pub(super) fn urUSMSharedAlloc(
        context: &Handle<Context<A>>,
        device: &Handle<PlatformDevice<A>>,
        description: Option<&ur_usm_desc_t>,
        pool: Option<&Handle<Pool<A>>>,
        size: usize,
        out: Out<*mut c_void>,
    ) -> Result {
        out.set_address(context.allocate(
            context.index_of(device)?,
            MemoryKind::Shared,
            size,
            alignment(description)?,
            pool,
        )?)
    }

    pub(super) fn urUSMFree(context: &Handle<Context<A>>, At(at): At) -> Result {
        context.free(at)
    }

    pub(super) fn urUSMGetMemAllocInfo(
        context: &Handle<Context<A>>,
        At(at): At,
        name: ur_usm_alloc_info_t,
        query: Query,
    ) -> Result {
        let borrowed = || super::opencl::sharing::find_borrowed(context, at);
        let Some(allocation) = context.find(at).or_else(borrowed) else {
            return match name {
                UR_USM_ALLOC_INFO_TYPE => query.value(UR_USM_TYPE_UNKNOWN),
                _ => Err(Error::new(
                    UR_RESULT_ERROR_INVALID_VALUE,
                    format!("{at:#x} is not USM of this context"),
                )
                .probe()),
            };
        };
        match (name, allocation.kind) {
            (UR_USM_ALLOC_INFO_TYPE, MemoryKind::Host) => query.value(UR_USM_TYPE_HOST),
            (UR_USM_ALLOC_INFO_TYPE, MemoryKind::Device) => query.value(UR_USM_TYPE_DEVICE),
            (UR_USM_ALLOC_INFO_TYPE, MemoryKind::Shared) => query.value(UR_USM_TYPE_SHARED),
            (UR_USM_ALLOC_INFO_BASE_PTR, _) => query.value(allocation.base),
            (UR_USM_ALLOC_INFO_SIZE, _) => query.value(allocation.size),
            (UR_USM_ALLOC_INFO_DEVICE, MemoryKind::Host) => {
                query.value(std::ptr::null_mut::<ur_device_handle_t_>())
            }
            (UR_USM_ALLOC_INFO_DEVICE, _) => query.value(context.devices[allocation.index].raw()),
            (UR_USM_ALLOC_INFO_POOL, _) => query
                .value(allocation.pool.upgrade().map_or(std::ptr::null_mut(), |pool| pool.raw())),
            _ => unanswered(name, name.0),
        }
    }

    pub(super) fn urUSMContextMemcpyExp(
        context: &Handle<Context<A>>,
        At(to): At,
        At(from): At,
        size: usize,
    ) -> Result {
        require!(size > 0, UR_RESULT_ERROR_INVALID_SIZE, "the size is 0");
        let device = ContextDevice::at(
            context,
            context
                .find(to)
                .or_else(|| context.find(from))
                .map_or(0, |allocation| allocation.index),
        );
        Command::copy(&device, Place::At(to), Place::At(from), size)?.run_now(&device)
    }

    pub(super) fn urUSMHostAllocRegisterExp(
        context: &Handle<Context<A>>,
        At(at): At,
        size: usize,
        properties: Option<&ur_exp_usm_host_alloc_register_properties_t>,
    ) -> Result {
        check_flags(
            properties.map_or(0, |properties| properties.flags),
            UR_EXP_USM_HOST_ALLOC_REGISTER_FLAGS_MASK,
        )?;
        // SAFETY: the spec has the user keep the memory mapped until it is unregistered.
        unsafe { context.register_host(at, size) }
    }

    pub(super) fn urUSMHostAllocUnregisterExp(context: &Handle<Context<A>>, At(at): At) -> Result {
        context.unregister_host(at)
    }

    pub(super) fn urUSMImportExp(context: &Handle<Context<A>>, at: At, size: usize) -> Result {
        Self::urUSMHostAllocRegisterExp(context, at, size, None)
    }

    pub(super) fn urUSMReleaseExp(context: &Handle<Context<A>>, At(at): At) -> Result {
        context.unregister_host(at)
    }
}

pub(super) fn alignment(description: Option<&ur_usm_desc_t>) -> Result<usize> {
    let Some(description) = description else { return Ok(0) };
    check_flags(description.hints, UR_USM_ADVICE_FLAGS_MASK)?;
    Ok(description.align as usize)
}
