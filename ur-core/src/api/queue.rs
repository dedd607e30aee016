//! Entry points of queues.

use super::prelude::*;
use crate::runtime::Unreported;

/// What Level Zero's users put in a queue's native data to say "an immediate command list".
const IMMEDIATE_LIST: i32 = 1;

impl<A: UrAdapter> Api<A> {
    pub(super) fn urQueueCreate(
        context: &Handle<Context<A>>,
        device: &Handle<PlatformDevice<A>>,
        properties: Option<&ur_queue_properties_t>,
        queue: Out<ur_queue_handle_t>,
    ) -> Result {
        queue.give(Queue::create(ContextDevice::new(context, device)?, flags_of(properties)?)?)
    }

    pub(super) fn urQueueRetain(_: Retain<Queue<A>>) -> Result {
        Ok(())
    }

    pub(super) fn urQueueRelease(queue: Release<Queue<A>>) -> Result {
        if !queue.is_last {
            return Ok(());
        }
        queue.object.abandon_capture();
        unless_shut_down(queue.object.close())
    }

    pub(super) fn urQueueFinish(queue: &Handle<Queue<A>>) -> Result {
        queue.finish(Unreported::ByFinish)
    }

    pub(super) fn urQueueFlush(queue: &Handle<Queue<A>>) -> Result {
        queue.flush()
    }

    pub(super) fn urQueueGetInfo(
        queue: &Handle<Queue<A>>,
        name: ur_queue_info_t,
        query: Query,
    ) -> Result {
        match name {
            UR_QUEUE_INFO_CONTEXT => query.value(queue.device.context.raw()),
            UR_QUEUE_INFO_DEVICE => query.value(queue.device.handle().raw()),
            UR_QUEUE_INFO_FLAGS => query.value(queue.flags),
            UR_QUEUE_INFO_REFERENCE_COUNT => query.value(queue.references()),
            UR_QUEUE_INFO_EMPTY => query.flag(queue.is_empty()?),
            _ => unanswered(name, name.0),
        }
    }

    pub(super) fn urQueueGetNativeHandle(
        queue: &Handle<Queue<A>>,
        description: *mut ur_queue_native_desc_t,
        native: Out<usize>,
    ) -> Result {
        queue.device.context.platform().require_native_handles()?;
        require!(
            queue.captured_graph().is_none(),
            UR_RESULT_ERROR_GRAPH_CAPTURE_UNSUPPORTED,
            "the queue is capturing, and work on its native stream would run instead of being recorded"
        );
        // SAFETY: the description is null or valid, by the spec.
        if let Some(kind) = unsafe { list_kind::<A>(description.as_ref()) } {
            *kind = IMMEDIATE_LIST;
        }
        native.set(A::native_handle(Native::Stream(queue.first_stream.expose()?))?)
    }

    pub(super) fn urQueueCreateWithNativeHandle(
        native: usize,
        context: &Handle<Context<A>>,
        device: Option<&Handle<PlatformDevice<A>>>,
        properties: Option<&ur_queue_native_properties_t>,
        queue: Out<ur_queue_handle_t>,
    ) -> Result {
        context.platform().require_native_handles()?;
        let device = ContextDevice::new(context, device.unwrap_or(&context.devices[0]))?;
        let next = properties.map_or(std::ptr::null_mut(), |properties| properties.pNext);
        // SAFETY: the chain is valid, by the spec, and each type goes with its tag.
        let (flags, kind) = unsafe {
            let description = find_extension(next, UR_STRUCTURE_TYPE_QUEUE_NATIVE_DESC);
            (
                flags_of(find_extension(next, UR_STRUCTURE_TYPE_QUEUE_PROPERTIES))?,
                list_kind::<A>(description),
            )
        };
        if kind.is_some_and(|kind| *kind != IMMEDIATE_LIST) {
            return Err(Error::unsupported("native queues that are not immediate command lists"));
        }
        let owned = properties.is_some_and(|properties| properties.isNativeHandleOwned);
        // SAFETY: the user vouches for the native handle.
        let stream = device
            .opened()
            .driver
            .call(|context| unsafe { A::adopt_stream(context, native, owned) })?;
        queue.give(Queue::adopt(device, flags, stream)?)
    }
}

fn flags_of(properties: Option<&ur_queue_properties_t>) -> Result<ur_queue_flags_t> {
    check_flags(properties.map_or(0, |properties| properties.flags), UR_QUEUE_FLAGS_MASK)
}

/// The native data of a queue, which only Level Zero has.
///
/// # Safety
/// The description's data must be null or what the backend's convention says.
unsafe fn list_kind<'a, A: UrAdapter>(
    description: Option<&ur_queue_native_desc_t>,
) -> Option<&'a mut i32> {
    let description = description.filter(|_| A::IDENTITY.backend == UR_BACKEND_LEVEL_ZERO)?;
    // SAFETY: our caller's promise.
    unsafe { description.pNativeData.cast::<i32>().as_mut() }
}
