//! Entry points of USM pools, and of allocation in a queue's order.

use super::prelude::*;
use crate::MemoryKind;

impl<A: UrAdapter> Api<A> {
    pub(super) fn urUSMPoolCreate(
        context: &Handle<Context<A>>,
        description: *mut ur_usm_pool_desc_t,
        pool: Out<ur_usm_pool_handle_t>,
    ) -> Result {
        // Only for these pools is the limit about which sizes to keep, which the device's cache decides.
        let (zeroes, _) = read_description(description)?;
        pool.give(Pool::create(context, zeroes, None))
    }

    pub(super) fn urUSMPoolCreateExp(
        context: &Handle<Context<A>>,
        device: &Handle<PlatformDevice<A>>,
        description: *mut ur_usm_pool_desc_t,
        pool: Out<ur_usm_pool_handle_t>,
    ) -> Result {
        context.index_of(device)?;
        let (zeroes, max_size) = read_description(description)?;
        pool.give(Pool::create(context, zeroes, max_size))
    }

    pub(super) fn urUSMPoolRetain(_: Retain<Pool<A>>) -> Result {
        Ok(())
    }

    pub(super) fn urUSMPoolRelease(_: Release<Pool<A>>) -> Result {
        Ok(())
    }

    pub(super) fn urUSMPoolDestroyExp(
        _: &Handle<Context<A>>,
        _: &Handle<PlatformDevice<A>>,
        _: Release<Pool<A>>,
    ) -> Result {
        Ok(())
    }

    pub(super) fn urUSMPoolGetInfo(
        pool: &Handle<Pool<A>>,
        name: ur_usm_pool_info_t,
        query: Query,
    ) -> Result {
        // A pool holds no memory beyond what is in use.
        match name {
            UR_USM_POOL_INFO_REFERENCE_COUNT => query.value(pool.references()),
            UR_USM_POOL_INFO_CONTEXT => query.value(pool.context()?.raw()),
            UR_USM_POOL_INFO_RELEASE_THRESHOLD_EXP => {
                query.value(pool.usage.lock().release_threshold)
            }
            UR_USM_POOL_INFO_MAXIMUM_SIZE_EXP => query.value(pool.max_size.unwrap_or(0)),
            UR_USM_POOL_INFO_USED_CURRENT_EXP | UR_USM_POOL_INFO_RESERVED_CURRENT_EXP => {
                query.value(pool.usage.lock().used)
            }
            UR_USM_POOL_INFO_USED_HIGH_EXP | UR_USM_POOL_INFO_RESERVED_HIGH_EXP => {
                query.value(pool.usage.lock().most_used)
            }
            _ => unanswered(name, name.0),
        }
    }

    pub(super) fn urUSMPoolGetInfoExp(
        pool: &Handle<Pool<A>>,
        name: ur_usm_pool_info_t,
        value: *mut c_void,
        size: *mut usize,
    ) -> Result {
        let room = if value.is_null() { 0 } else { size_of::<usize>() };
        // SAFETY: the user has room for the answer, and none is larger than that.
        Self::urUSMPoolGetInfo(pool, name, unsafe {
            Query::from_c((room, value, size), "pPropValue")
        }?)
    }

    pub(super) fn urUSMPoolSetInfoExp(
        pool: &Handle<Pool<A>>,
        name: ur_usm_pool_info_t,
        value: *mut c_void,
        size: usize,
    ) -> Result {
        // SAFETY: the value has that size, by the spec.
        let bytes = unsafe { <&[u8]>::from_c((size, value.cast_const()), "pPropValue") }?;
        let wrong_size = |_| {
            Error::new(UR_RESULT_ERROR_INVALID_SIZE, format!("{name:?} does not take {size} bytes"))
        };
        let value = bytes.try_into().map(usize::from_ne_bytes).map_err(wrong_size);
        let mut usage = pool.usage.lock();
        match name {
            UR_USM_POOL_INFO_RELEASE_THRESHOLD_EXP => usage.release_threshold = value?,
            UR_USM_POOL_INFO_USED_HIGH_EXP | UR_USM_POOL_INFO_RESERVED_HIGH_EXP => {
                usage.most_used = value?.max(usage.used)
            }
            _ => return unanswered(name, name.0),
        }
        Ok(())
    }

    pub(super) fn urUSMPoolGetDefaultDevicePoolExp(
        context: &Handle<Context<A>>,
        device: &Handle<PlatformDevice<A>>,
        pool: Out<ur_usm_pool_handle_t>,
    ) -> Result {
        pool.set(Pool::default_of(&ContextDevice::new(context, device)?).raw())
    }

    pub(super) fn urUSMPoolGetDevicePoolExp(
        context: &Handle<Context<A>>,
        device: &Handle<PlatformDevice<A>>,
        pool: Out<ur_usm_pool_handle_t>,
    ) -> Result {
        pool.set(Pool::current_of(&ContextDevice::new(context, device)?).raw())
    }

    pub(super) fn urUSMPoolSetDevicePoolExp(
        context: &Handle<Context<A>>,
        device: &Handle<PlatformDevice<A>>,
        pool: &Handle<Pool<A>>,
    ) -> Result {
        Pool::make_current(pool, &ContextDevice::new(context, device)?)
    }

    pub(super) fn urUSMPoolTrimToExp(
        context: &Handle<Context<A>>,
        device: &Handle<PlatformDevice<A>>,
        _: &Handle<Pool<A>>,
        keep: usize,
    ) -> Result {
        ContextDevice::new(context, device)?.opened().trim(keep);
        Ok(())
    }

    pub(super) fn urEnqueueUSMDeviceAllocExp(
        queue: &Handle<Queue<A>>,
        pool: Option<&Handle<Pool<A>>>,
        size: usize,
        properties: Properties<'_>,
        after: WaitList<'_, A>,
        out: Out<*mut c_void>,
        event: MaybeOut<ur_event_handle_t>,
    ) -> Result {
        allocate(queue, MemoryKind::Device, pool, size, properties, Waits::new(after.0, event), out)
    }

    pub(super) fn urEnqueueUSMSharedAllocExp(
        queue: &Handle<Queue<A>>,
        pool: Option<&Handle<Pool<A>>>,
        size: usize,
        properties: Properties<'_>,
        after: WaitList<'_, A>,
        out: Out<*mut c_void>,
        event: MaybeOut<ur_event_handle_t>,
    ) -> Result {
        allocate(queue, MemoryKind::Shared, pool, size, properties, Waits::new(after.0, event), out)
    }

    pub(super) fn urEnqueueUSMHostAllocExp(
        queue: &Handle<Queue<A>>,
        pool: Option<&Handle<Pool<A>>>,
        size: usize,
        properties: Properties<'_>,
        after: WaitList<'_, A>,
        out: Out<*mut c_void>,
        event: MaybeOut<ur_event_handle_t>,
    ) -> Result {
        allocate(queue, MemoryKind::Host, pool, size, properties, Waits::new(after.0, event), out)
    }

    /// Freed memory waits for all earlier work in any case, and so for the wait list.
    pub(super) fn urEnqueueUSMFreeExp(
        queue: &Handle<Queue<A>>,
        _: Option<&Handle<Pool<A>>>,
        At(at): At,
        waits: Waits<'_, A>,
    ) -> Result {
        waits.run(|order| {
            let event = queue.submit(UR_COMMAND_ENQUEUE_USM_FREE_EXP, Command::nothing(), order)?;
            queue.device.context.free(at).map(|()| event)
        })
    }
}

type Properties<'a> = Option<&'a ur_exp_async_usm_alloc_properties_t>;

/// The memory is there at once, so the command has only to keep its place.
fn allocate<A: UrAdapter>(
    queue: &Handle<Queue<A>>,
    kind: MemoryKind,
    pool: Option<&Handle<Pool<A>>>,
    size: usize,
    properties: Properties<'_>,
    waits: Waits<'_, A>,
    out: Out<*mut c_void>,
) -> Result {
    check_flags(
        properties.map_or(0, |properties| properties.flags),
        UR_EXP_ASYNC_USM_ALLOC_FLAGS_MASK,
    )?;
    let command = match kind {
        MemoryKind::Host => UR_COMMAND_ENQUEUE_USM_HOST_ALLOC_EXP,
        MemoryKind::Device => UR_COMMAND_ENQUEUE_USM_DEVICE_ALLOC_EXP,
        MemoryKind::Shared => UR_COMMAND_ENQUEUE_USM_SHARED_ALLOC_EXP,
    };
    let ContextDevice { context, index, .. } = &queue.device;
    let pool = pool.map_or_else(|| Pool::current_of(&queue.device), Handle::share);
    let at = context.allocate(*index, kind, size, 0, Some(&pool))?;
    match waits.submit(queue, command, Command::nothing()) {
        Ok(()) => out.set_address(at),
        Err(error) => context.free(at).and(Err(error)),
    }
}

/// Whether the pool's memory starts as zeros, and its size limit.
fn read_description(description: *mut ur_usm_pool_desc_t) -> Result<(bool, Option<usize>)> {
    // SAFETY: the description and its chain are valid, by the spec, and each type goes with its tag.
    let (flags, limits, memory) = unsafe {
        let ur_usm_pool_desc_t { flags, pNext, .. } = *not_null(description, "pPoolDesc")?.as_ref();
        let limits = find_extension::<ur_usm_pool_limits_desc_t>(
            pNext,
            UR_STRUCTURE_TYPE_USM_POOL_LIMITS_DESC,
        );
        (
            flags,
            limits,
            find_extension::<ur_usm_pool_buffer_desc_t>(
                pNext,
                UR_STRUCTURE_TYPE_USM_POOL_BUFFER_DESC,
            ),
        )
    };
    if memory.is_some() {
        return Err(Error::unsupported("pools over the user's memory"));
    }
    let zeroes =
        check_flags(flags, UR_USM_POOL_FLAGS_MASK)? & UR_USM_POOL_FLAG_ZERO_INITIALIZE_BLOCK != 0;
    Ok((zeroes, limits.map(|limits| limits.maxPoolableSize).filter(|&size| size > 0)))
}
