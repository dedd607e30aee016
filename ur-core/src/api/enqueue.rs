//! Entry points that enqueue waits, timestamps and the user's own work.

use super::prelude::*;
use crate::HostTask;

impl<A: UrAdapter> Api<A> {
    pub(super) fn urEnqueueEventsWait(queue: &Handle<Queue<A>>, waits: Waits<'_, A>) -> Result {
        waits.run(|order| queue.wait(UR_COMMAND_EVENTS_WAIT, order))
    }

    pub(super) fn urEnqueueEventsWaitWithBarrier(
        queue: &Handle<Queue<A>>,
        waits: Waits<'_, A>,
    ) -> Result {
        waits.run(|order| queue.barrier(order))
    }

    /// The one property, low-power events, is a hint. `phEvent` may hold a reusable event to signal.
    pub(super) fn urEnqueueEventsWaitWithBarrierExt(
        queue: &Handle<Queue<A>>,
        properties: Option<&ur_exp_enqueue_ext_properties_t>,
        waits: Waits<'_, A>,
    ) -> Result {
        check_flags(
            properties.map_or(0, |properties| properties.flags),
            UR_EXP_ENQUEUE_EXT_FLAGS_MASK,
        )?;
        match waits.reusable_event() {
            Some(event) => waits.run(|order| queue.signal(event, order).map(|()| None)),
            None => waits.run(|order| queue.barrier(order)),
        }
    }

    pub(super) fn urEnqueueTimestampRecordingExp(
        queue: &Handle<Queue<A>>,
        blocking: bool,
        waits: Waits<'_, A>,
    ) -> Result {
        waits.blocking(blocking).run(|order| {
            require!(order.wants_event, UR_RESULT_ERROR_INVALID_NULL_POINTER, "phEvent is null");
            queue.wait(UR_COMMAND_TIMESTAMP_RECORDING_EXP, order)
        })
    }

    pub(super) fn urEnqueueHostTaskExp(
        queue: &Handle<Queue<A>>,
        function: ur_exp_host_task_function_t,
        data: *mut c_void,
        properties: Option<&ur_exp_host_task_properties_t>,
        waits: Waits<'_, A>,
    ) -> Result {
        let task = HostTask { function: required(function, "pfnHostTask")?, data: data as Address };
        check_flags(
            properties.map_or(0, |properties| properties.flags),
            UR_EXP_HOST_TASK_FLAGS_MASK,
        )?;
        queue.device.require(|has| has.host_tasks, "host tasks")?;
        waits.submit(queue, UR_COMMAND_HOST_TASK_EXP, Command::host_task(task))
    }

    pub(super) fn urEnqueueNativeCommandExp(
        queue: &Handle<Queue<A>>,
        function: ur_exp_enqueue_native_command_function_t,
        data: *mut c_void,
        buffers: Handles<'_, Buffer<A>>,
        properties: Option<&ur_exp_enqueue_native_command_properties_t>,
        waits: Waits<'_, A>,
    ) -> Result {
        let function = required(function, "pfnNativeEnqueue")?;
        check_flags(
            properties.map_or(0, |properties| properties.flags),
            UR_EXP_ENQUEUE_NATIVE_COMMAND_FLAGS_MASK,
        )?;
        queue.device.context.platform().require_native_handles()?;
        waits.run(|order| {
            let arrivals = buffers.iter().map(|buffer| buffer.expose(&queue.device));
            let fences = &arrivals.collect::<Result<Vec<_>>>()?.concat();
            // SAFETY: the user gave the callback and its data together.
            queue
                .submit_native(Order { fences, ..order }, || unsafe { function(queue.raw(), data) })
        })
    }
}
