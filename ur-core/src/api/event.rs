//! Entry points of events.

use super::prelude::*;
use crate::runtime::Fence;

impl<A: UrAdapter> Api<A> {
    pub(super) fn urEventCreateExp(
        context: &Handle<Context<A>>,
        device: &Handle<PlatformDevice<A>>,
        description: &ur_exp_event_desc_t,
        event: Out<ur_event_handle_t>,
    ) -> Result {
        let flags = check_flags(description.flags, UR_EXP_EVENT_FLAGS_MASK)?;
        event.give(Event::create_reusable(&ContextDevice::new(context, device)?, flags)?)
    }

    pub(super) fn urEventRetain(_: Retain<Event<A>>) -> Result {
        Ok(())
    }

    pub(super) fn urEventRelease(_: Release<Event<A>>) -> Result {
        Ok(())
    }

    pub(super) fn urEventWait(events: Handles<'_, Event<A>>) -> Result {
        require!(
            !events.is_empty(),
            UR_RESULT_ERROR_INVALID_VALUE,
            "there are no events to wait for"
        );
        tools::waiting(tools::Awaited::Events, || Event::wait_for_all(events))
    }

    pub(super) fn urEventGetInfo(
        event: &Handle<Event<A>>,
        name: ur_event_info_t,
        query: Query,
    ) -> Result {
        match name {
            UR_EVENT_INFO_COMMAND_QUEUE => {
                query.value(event.queue().map_or(std::ptr::null_mut(), Handle::raw))
            }
            UR_EVENT_INFO_CONTEXT => query.value(event.context().raw()),
            UR_EVENT_INFO_COMMAND_TYPE => query.value(event.command),
            UR_EVENT_INFO_COMMAND_EXECUTION_STATUS => {
                let span = event.span()?;
                let status = span.status()?;
                let outcome =
                    if status == UR_EVENT_STATUS_COMPLETE { span.outcome() } else { Ok(()) };
                query
                    .value(if outcome.is_ok() { status } else { UR_EVENT_STATUS_ERROR })
                    .and(outcome)
            }
            UR_EVENT_INFO_REFERENCE_COUNT => query.value(event.references()),
            _ => unanswered(name, name.0),
        }
    }

    pub(super) fn urEventGetProfilingInfo(
        event: &Handle<Event<A>>,
        name: ur_profiling_info_t,
        (room, value, size): (usize, *mut c_void, *mut usize),
    ) -> Result {
        if name.name().is_none() {
            return unanswered(name, name.0);
        }
        // Unlike other queries, this one may be asked with nowhere to put the answer, to learn
        // whether there is one.
        let time = event.time(name)?;
        require!(
            room > 0 || value.is_null(),
            UR_RESULT_ERROR_INVALID_VALUE,
            "propSize is 0, yet pPropValue is not null"
        );
        // SAFETY: the pointers are null or valid, by the spec.
        unsafe { Query::unchecked(room, value, size) }.value(time)
    }

    pub(super) fn urEventGetNativeHandle(event: &Handle<Event<A>>, native: Out<usize>) -> Result {
        event.context().platform().require_native_handles()?;
        native.set(A::native_handle(Native::Event(event.span()?.end.expose()?))?)
    }

    pub(super) fn urEventCreateWithNativeHandle(
        native: usize,
        context: &Handle<Context<A>>,
        properties: Option<&ur_event_native_properties_t>,
        event: Out<ur_event_handle_t>,
    ) -> Result {
        let opened = &context.opened[0];
        // This is how libsycl asks for an event that stands for nothing, and so is complete.
        if native == 0 {
            return event.give_new(Event::over(context, opened.run_now(|_| Ok(()))?));
        }
        context.platform().require_native_handles()?;
        let owned = properties.is_some_and(|properties| properties.isNativeHandleOwned);
        // SAFETY: the user vouches for the native handle.
        let adopted =
            opened.driver.call(|context| unsafe { A::adopt_event(context, native, owned) })?;
        event.give_new(Event::over(context, Fence::adopt(opened.driver.clone(), adopted)))
    }

    /// Drivers do not say when a command starts, so a callback for that comes when it has ended.
    pub(super) fn urEventSetCallback(
        event: &Handle<Event<A>>,
        status: ur_execution_info_t,
        callback: ur_event_callback_t,
        data: *mut c_void,
    ) -> Result {
        let (callback, data) = (required(callback, "pfnNotify")?, data as Address);
        // SAFETY: the user gave the callback and its data together.
        let notify = move |event: &Handle<Event<A>>| unsafe {
            callback(event.raw(), status, data as *mut c_void)
        };
        match status {
            UR_EXECUTION_INFO_SUBMITTED => {
                notify(event);
                Ok(())
            }
            UR_EXECUTION_INFO_RUNNING | UR_EXECUTION_INFO_COMPLETE => event.on_completion(notify),
            UR_EXECUTION_INFO_QUEUED => unanswered(status, status.0),
            _ => Err(Error::new(
                UR_RESULT_ERROR_INVALID_ENUMERATION,
                format!("{status:?} is no status"),
            )),
        }
    }
}
