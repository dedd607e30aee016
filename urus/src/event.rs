//! Commands that may still be running.

use std::mem;
use std::ptr::null_mut;
use std::sync::Arc;
use std::time::Duration;

use ur_sys::*;

use crate::Result;
use crate::loader::loader_call;
use crate::owned::Owned;

/// The end of a command. Dropping it neither waits for the command nor cancels it.
#[derive(Clone, Debug)]
pub struct Event {
    pub(crate) event: Arc<Owned<ur_event_handle_t_>>,
    /// The address of its queue, which it keeps alive.
    pub(crate) queue: usize,
}

impl Event {
    /// Waits for the command, and gives its failure.
    pub fn wait(&self) -> Result {
        // SAFETY: the list is one live event.
        unsafe { loader_call!(self.event.loader, urEventWait(1, &self.event.handle)) }
    }

    /// Waits for a command of a [timed](crate::Queue::timed) queue, and gives how long it ran.
    pub fn duration(&self) -> Result<Duration> {
        self.wait()?;
        let time = |name| {
            let (event, mut nanoseconds) = (self.event.handle, 0u64);
            let (size, place) = (size_of_val(&nanoseconds), (&raw mut nanoseconds).cast());
            // SAFETY: the event is live, and the place has the size given.
            unsafe {
                loader_call!(
                    self.event.loader,
                    urEventGetProfilingInfo(event, name, size, place, null_mut())
                )
            }?;
            Result::Ok(Duration::from_nanos(nanoseconds))
        };
        Ok(time(UR_PROFILING_INFO_COMMAND_END)?
            .saturating_sub(time(UR_PROFILING_INFO_COMMAND_START)?))
    }

    /// Whether the command has ended, so that [`wait`](Self::wait) returns at once.
    pub fn has_ended(&self) -> Result<bool> {
        let (mut status, name) = (UR_EVENT_STATUS_QUEUED, UR_EVENT_INFO_COMMAND_EXECUTION_STATUS);
        let (size, place) = (size_of_val(&status), (&raw mut status).cast());
        // SAFETY: the event is live, and the place has the size given.
        unsafe {
            loader_call!(
                self.event.loader,
                urEventGetInfo(self.event.handle, name, size, place, null_mut())
            )
        }?;
        Ok(matches!(status, UR_EVENT_STATUS_COMPLETE | UR_EVENT_STATUS_ERROR))
    }
}

/// A copy to or from the host. It owns the host's side, so that nothing can touch or free that
/// until the copy has ended. Dropping it waits.
#[derive(Debug)]
#[must_use = "dropping a transfer waits for it"]
pub struct Transfer<T> {
    pub(crate) host: Vec<T>,
    pub(crate) event: Event,
    /// The commands that made what a download copies. It is worth nothing if one has failed.
    pub(crate) sources: Vec<Event>,
}

impl<T> Transfer<T> {
    /// The end of the copy.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Waits for the copy, and gives the host's side back. A download also fails if the command
    /// that last used its memory did.
    pub fn wait(mut self) -> Result<Vec<T>> {
        let host = self.end()?;
        self.sources.iter().try_for_each(Event::wait).map(|()| host)
    }

    fn end(&mut self) -> Result<Vec<T>> {
        // After a failed wait the device may still be using it, so it is never freed.
        let host = mem::ManuallyDrop::new(mem::take(&mut self.host));
        self.event.wait().map(|()| mem::ManuallyDrop::into_inner(host))
    }
}

impl<T> Drop for Transfer<T> {
    fn drop(&mut self) {
        if !self.host.is_empty() {
            // The runtime logs a failure.
            let _ = self.end();
        }
    }
}
