//! Entry points of buffers.

use super::prelude::*;

impl<A: UrAdapter> Api<A> {
    pub(super) fn urMemBufferCreate(
        context: &Handle<Context<A>>,
        flags: ur_mem_flags_t,
        size: usize,
        properties: Option<&ur_buffer_properties_t>,
        buffer: Out<ur_mem_handle_t>,
    ) -> Result {
        let host =
            properties.map(|properties| properties.pHost as Address).filter(|&host| host != 0);
        buffer.give(Buffer::create(context, check_flags(flags, UR_MEM_FLAGS_MASK)?, size, host)?)
    }

    pub(super) fn urMemRetain(_: Retain<Buffer<A>>) -> Result {
        Ok(())
    }

    pub(super) fn urMemRelease(_: Release<Buffer<A>>) -> Result {
        Ok(())
    }

    pub(super) fn urMemBufferPartition(
        buffer: &Handle<Buffer<A>>,
        flags: ur_mem_flags_t,
        kind: ur_buffer_create_type_t,
        region: &ur_buffer_region_t,
        part: Out<ur_mem_handle_t>,
    ) -> Result {
        require!(
            kind == UR_BUFFER_CREATE_TYPE_REGION,
            UR_RESULT_ERROR_INVALID_ENUMERATION,
            "{kind:?} is no way to partition"
        );
        part.give(buffer.partition(
            check_flags(flags, UR_MEM_FLAGS_MASK)?,
            region.origin,
            region.size,
        )?)
    }

    pub(super) fn urMemGetInfo(
        buffer: &Handle<Buffer<A>>,
        name: ur_mem_info_t,
        query: Query,
    ) -> Result {
        match name {
            UR_MEM_INFO_SIZE => query.value(buffer.size),
            UR_MEM_INFO_CONTEXT => query.value(buffer.context().raw()),
            UR_MEM_INFO_REFERENCE_COUNT => query.value(buffer.references()),
            _ => unanswered(name, name.0),
        }
    }

    pub(super) fn urMemGetNativeHandle(
        buffer: &Handle<Buffer<A>>,
        device: Option<&Handle<PlatformDevice<A>>>,
        native: Out<usize>,
    ) -> Result {
        let context = buffer.context();
        if context.platform().is_portable && buffer.layout().is_ok() {
            return native.set(buffer.to_opencl::<A>());
        }
        context.platform().require_native_handles()?;
        let device = ContextDevice::new(context, device.unwrap_or(&context.devices[0]))?;
        let arrival = buffer.expose(&device)?;
        arrival.iter().try_for_each(|fence| fence.wait())?;
        native.set(buffer.native_handle(&device)?)
    }

    pub(super) fn urMemBufferCreateWithNativeHandle(
        at: usize,
        context: &Handle<Context<A>>,
        properties: Option<&ur_mem_native_properties_t>,
        buffer: Out<ur_mem_handle_t>,
    ) -> Result {
        context.platform().require_native_handles()?;
        let owned = properties.is_some_and(|properties| properties.isNativeHandleOwned);
        buffer.give(Buffer::adopt(context, at, owned)?)
    }
}
