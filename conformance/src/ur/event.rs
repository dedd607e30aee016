//! Events, and the commands that wait for them and give them.

use std::ffi::c_void;
use std::ptr::null;
use std::sync::mpsc;

use ur_sys::*;

use super::calls::*;
use super::{Arg, Call, Event, Null, Queue};

impl Event {
    #[track_caller]
    pub fn wait(&self) {
        ok!(urEventWait(1, &[self.raw]));
    }

    #[track_caller]
    pub fn is_complete(&self) -> bool {
        let status = self.info(UR_EVENT_INFO_COMMAND_EXECUTION_STATUS);
        assert_ne!(UR_EVENT_STATUS_ERROR, status);
        status == UR_EVENT_STATUS_COMPLETE
    }

    /// Asks for its status, and for nothing else, until it is complete.
    #[track_caller]
    pub fn poll_until_complete(&self) {
        while !self.is_complete() {
            std::thread::yield_now();
        }
    }

    /// Has the adapter call `action` when it has reached a status, and gives what that returns.
    pub fn when<T: Send>(
        &self,
        status: ur_execution_info_t,
        action: impl FnOnce() -> T + Send,
    ) -> T {
        type Action<'a> = Box<dyn FnOnce(ur_event_handle_t, ur_execution_info_t) + 'a>;
        unsafe extern "C" fn run(
            event: ur_event_handle_t,
            at: ur_execution_info_t,
            data: *mut c_void,
        ) {
            // SAFETY: `data` is the box below, and a callback is called once.
            let action = unsafe { Box::from_raw(data.cast::<Action>()) };
            action(event, at);
        }
        let (sender, receiver) = mpsc::channel();
        let action: Action = Box::new(move |raw, at| {
            assert_eq!((raw, at), (self.raw, status));
            sender.send(action()).unwrap();
        });
        let data = Box::into_raw(Box::new(action)).cast::<c_void>();
        ok!(urEventSetCallback(self, status, Some(run as _), data));
        receiver.recv().unwrap()
    }

    #[track_caller]
    pub fn time(&self, moment: ur_profiling_info_t) -> u64 {
        info!(u64, urEventGetProfilingInfo(self, moment))
    }
}

/// A call that ends in a wait list and an event.
pub trait Enqueue: Call {
    fn on(self, queue: &Queue) -> Self;

    fn with(
        self,
        count: u32,
        after: *const ur_event_handle_t,
        event: *mut ur_event_handle_t,
    ) -> Self;

    /// Enqueues the command, which must succeed.
    #[track_caller]
    fn after(self, events: &[&Event]) -> Event {
        let events: Vec<_> = events.iter().map(|event| event.raw).collect();
        let mut event = Null.convert();
        self.with(events.len() as u32, pointer_or_null(&events), &mut event).succeed();
        Event::new(event)
    }
}

/// The API wants no pointer for an empty list.
pub fn pointer_or_null<T>(list: &[T]) -> *const T {
    if list.is_empty() { null() } else { list.as_ptr() }
}

macro_rules! commands {
    ($($name:ident)*) => {$(
        impl Enqueue for $name {
            fn on(self, queue: &Queue) -> Self {
                Self { hQueue: queue.raw, ..self }
            }

            fn with(self, count: u32, after: *const ur_event_handle_t, event: *mut ur_event_handle_t) -> Self {
                Self { numEventsInWaitList: count, phEventWaitList: after, phEvent: event, ..self }
            }
        }
    )*};
}
commands! {
    urEnqueueKernelLaunchWithArgsExp urEnqueueEventsWait urEnqueueEventsWaitWithBarrier
    urEnqueueEventsWaitWithBarrierExt urEnqueueMemBufferRead urEnqueueMemBufferWrite
    urEnqueueMemBufferReadRect urEnqueueMemBufferWriteRect urEnqueueMemBufferCopy
    urEnqueueMemBufferCopyRect urEnqueueMemBufferFill urEnqueueMemBufferMap urEnqueueMemUnmap
    urEnqueueUSMFill urEnqueueUSMMemcpy urEnqueueUSMPrefetch urEnqueueUSMFill2D
    urEnqueueUSMMemcpy2D urEnqueueDeviceGlobalVariableWrite urEnqueueDeviceGlobalVariableRead
    urEnqueueUSMDeviceAllocExp urEnqueueUSMSharedAllocExp urEnqueueUSMHostAllocExp
    urEnqueueUSMFreeExp urEnqueueTimestampRecordingExp urEnqueueCommandBufferExp
    urEnqueueHostTaskExp urEnqueueNativeCommandExp urEnqueueMemImageRead urEnqueueMemImageWrite
    urEnqueueMemImageCopy urBindlessImagesImageCopyExp urEnqueueGraphExp
}
