//! Entry points that share memory and events with other processes.

use super::prelude::*;

impl<A: UrAdapter> Api<A> {
    pub(super) fn urIPCGetMemHandleExp(
        context: &Handle<Context<A>>,
        At(at): At,
        data: MaybeOut<*mut c_void>,
        size: MaybeOut<usize>,
    ) -> Result {
        let handle = context.export_memory(at)?;
        size.set(handle.len())?;
        data.0.map_or(Ok(()), |data| data.set_address(context.lend_handle(handle)))
    }

    pub(super) fn urIPCPutMemHandleExp(context: &Handle<Context<A>>, At(handle): At) -> Result {
        context.take_handle_back(handle)
    }

    pub(super) fn urIPCOpenMemHandleExp(
        context: &Handle<Context<A>>,
        device: &Handle<PlatformDevice<A>>,
        data: *mut c_void,
        size: usize,
        out: Out<*mut c_void>,
    ) -> Result {
        // SAFETY: the data has that size, by the spec.
        let handle = unsafe { <&[u8]>::from_c((size, data.cast_const()), "pIPCMemHandleData") }?;
        out.set_address(context.import_memory(context.index_of(device)?, handle)?)
    }

    pub(super) fn urIPCCloseMemHandleExp(context: &Handle<Context<A>>, At(at): At) -> Result {
        context.close_imported_memory(at)
    }

    pub(super) fn urIPCGetPhysMemHandleExp(
        context: &Handle<Context<A>>,
        physical: &Handle<PhysicalMemory<A>>,
        data: Out<*mut c_void>,
        size: Out<usize>,
    ) -> Result {
        physical.device.require_context(context, "physical memory")?;
        lend(context, physical.ipc_handle()?, data, size)
    }

    pub(super) fn urIPCPutPhysMemHandleExp(context: &Handle<Context<A>>, At(handle): At) -> Result {
        context.take_handle_back(handle)
    }

    pub(super) fn urIPCOpenPhysMemHandleExp(
        context: &Handle<Context<A>>,
        device: &Handle<PlatformDevice<A>>,
        data: *const c_void,
        size: usize,
        out: Out<ur_physical_mem_handle_t>,
    ) -> Result {
        // SAFETY: the data has that size, by the spec.
        let handle = unsafe { <&[u8]>::from_c((size, data), "pIPCPhysMemHandleData") }?;
        out.give(PhysicalMemory::open(ContextDevice::new(context, device)?, handle)?)
    }

    pub(super) fn urIPCClosePhysMemHandleExp(
        _: &Handle<Context<A>>,
        _: Release<PhysicalMemory<A>>,
    ) -> Result {
        Ok(())
    }

    pub(super) fn urIPCGetEventHandleExp(
        event: &Handle<Event<A>>,
        data: Out<*mut c_void>,
        size: Out<usize>,
    ) -> Result {
        lend(event.context(), event.ipc_handle()?, data, size)
    }

    pub(super) fn urIPCPutEventHandleExp(context: &Handle<Context<A>>, At(handle): At) -> Result {
        context.take_handle_back(handle)
    }

    pub(super) fn urIPCOpenEventHandleExp(
        context: &Handle<Context<A>>,
        data: *const c_void,
        size: usize,
        out: Out<ur_event_handle_t>,
    ) -> Result {
        // SAFETY: the data has that size, by the spec.
        let handle = unsafe { <&[u8]>::from_c((size, data), "pIPCEventHandleData") }?;
        out.give(Event::open_shared(&ContextDevice::at(context, 0), handle)?)
    }
}

fn lend<A: UrAdapter>(
    context: &Context<A>,
    handle: Vec<u8>,
    data: Out<*mut c_void>,
    size: Out<usize>,
) -> Result {
    size.set(handle.len())?;
    data.set_address(context.lend_handle(handle))
}
