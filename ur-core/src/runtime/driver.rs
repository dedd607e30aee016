//! A backend's context, and what every call into it has in common.

use std::sync::Arc;

use ur_sys::UR_RESULT_ERROR_DEVICE_LOST;

use super::Device;
use super::activity::Activity;
use super::sync::Mutex;
use crate::{Error, Result, UrAdapter};

/// More spare events than this are destroyed.
const MAX_SPARE_EVENTS: usize = 1024;

/// A device's native context. Everything made from it holds it, so it goes last.
pub struct DriverContext<A: UrAdapter> {
    /// Untimed and timed ones.
    spare_events: [Mutex<Vec<A::Event>>; 2],
    pub(super) activity: Activity<A>,
    pub native: A::Context,
    pub device: &'static Device<A>,
}

impl<A: UrAdapter> DriverContext<A> {
    pub fn open(device: &'static Device<A>) -> Result<Arc<Self>> {
        let native = A::open(&device.native).map_err(|error| error.with("Device", device))?;
        Ok(Arc::new(Self {
            spare_events: Default::default(),
            activity: Activity::new(),
            native,
            device,
        }))
    }

    /// Calls the backend, unless the device is lost, and adds to a failure what we know.
    #[inline(always)]
    pub fn call<T>(&self, call: impl FnOnce(&A::Context) -> Result<T>) -> Result<T> {
        self.check()?;
        call(&self.native).map_err(|error| self.explain(error))
    }

    /// Fails, with the first cause, if a fault has killed the context.
    #[inline]
    pub fn check(&self) -> Result {
        #[cold]
        fn repeat(cause: &Error) -> Result {
            Err(cause.clone().with("Note", "this is the earlier fault that the device was lost to"))
        }
        self.device.lost.get().map_or(Ok(()), repeat)
    }

    /// Whether, after this failure, nothing runs on the device any more.
    pub(super) fn has_stopped(&self, error: &Error) -> bool {
        error.is_shutdown() || self.device.lost.get().is_some()
    }

    /// Reports a clean-up that failed, unless the device is lost: then all do, and that is old news.
    pub fn report_cleanup(&self, outcome: Result) {
        if let (Err(error), None) = (outcome, self.device.lost.get()) {
            self.explain(error).report();
        }
    }

    #[cold]
    fn explain(&self, error: Error) -> Error {
        let mut error = error.with("Device", self.device);
        if error.result() != UR_RESULT_ERROR_DEVICE_LOST {
            return error;
        }
        let kernels: Vec<_> =
            self.activity.busy().iter().flat_map(|stream| stream.kernels_in_flight()).collect();
        if !kernels.is_empty() {
            error = error.with("In Flight", kernels.join("\n"));
        }
        self.device.lost.get_or_init(|| error).clone()
    }

    /// Marks the end of a stream, with the caller's `spare` event or else with one of ours.
    #[inline]
    pub(super) fn record(
        &self,
        stream: &A::Stream,
        spare: Option<A::Event>,
        timed: bool,
    ) -> Result<A::Event> {
        let mut event = spare.map_or_else(|| self.take_event(timed), Ok)?;
        self.call(|_| A::record_event(stream, &mut event)).map(|()| event)
    }

    #[inline(never)]
    fn take_event(&self, timed: bool) -> Result<A::Event> {
        let spare = self.spare_events[usize::from(timed)].lock().pop();
        spare.map_or_else(|| self.call(|native| A::create_event(native, timed)), Ok)
    }

    pub(super) fn return_event(&self, event: A::Event, timed: bool) {
        let mut spares = self.spare_events[usize::from(timed)].lock();
        if spares.len() < MAX_SPARE_EVENTS {
            return spares.push(event);
        }
        // Destroying it calls the driver.
        drop(spares);
    }
}
