//! Queues, and the commands that move data.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use parking_lot::Mutex;
use ur_sys::*;

use crate::device::Context;
use crate::loader::loader_call;
use crate::memory::Allocation;
use crate::owned::Owned;
use crate::{Device, Error, Event, Memory, Place, Pod, Result, Transfer};

/// Runs commands on a device, in order. A command also waits for those of other queues that use
/// the same [`Memory`].
#[derive(Debug)]
pub struct Queue {
    pub(crate) queue: Arc<Owned<ur_queue_handle_t_>>,
    device: Device,
    context: Context,
    /// Held from submitting a command to noting it, so that a memory's last use is the last.
    turn: Mutex<()>,
}

/// The last three arguments of a command: the wait list's length, the list, and the new event.
pub(crate) type Order = (u32, *const ur_event_handle_t, *mut ur_event_handle_t);

impl Queue {
    /// A new queue on `device`.
    pub fn new(device: &Device) -> Result<Self> {
        Self::with_flags(device, 0)
    }

    /// A new queue whose events know their [duration](Event::duration). That slows each command a little.
    pub fn timed(device: &Device) -> Result<Self> {
        Self::with_flags(device, UR_QUEUE_FLAG_PROFILING_ENABLE)
    }

    fn with_flags(device: &Device, flags: ur_queue_flags_t) -> Result<Self> {
        let stype = UR_STRUCTURE_TYPE_QUEUE_PROPERTIES;
        let properties = ur_queue_properties_t { stype, flags, ..Default::default() };
        let (context, mut handle) = (device.context()?, null_mut());
        let loader = &context.loader;
        // SAFETY: the handles are live, and the new reference is ours.
        let queue = unsafe {
            loader_call!(
                loader,
                urQueueCreate(context.handle, device.handle(), &properties, &mut handle)
            )?;
            Owned::new(loader, handle, |ur| ur.urQueueRelease, context.clone())
        };
        Ok(Self { queue, device: device.clone(), context, turn: Mutex::default() })
    }

    /// New device memory, full of zeros.
    pub fn zeros<T: Pod>(&self, length: usize) -> Result<Memory<T>> {
        self.zeros_in(Place::Device, length)
    }

    /// New memory in any place, full of zeros.
    pub fn zeros_in<T: Pod>(&self, place: Place, length: usize) -> Result<Memory<T>> {
        let mut memory = Memory::unfilled(&self.device, place, length)?;
        self.fill(&mut memory, T::zeroed())?;
        Ok(memory)
    }

    /// New memory with a copy of `data`.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<Memory<T>> {
        let memory = Memory::unfilled(&self.device, Place::Device, data.len())?;
        let (to, used) = (memory.address(), [&*memory.allocation]);
        // SAFETY: both sides have this size, and the copy ends before `data` can.
        unsafe { self.move_bytes(to, data.as_ptr().cast(), memory.size(), &used, true) }?;
        Ok(memory)
    }

    /// A copy of `memory`, once the commands that use it have ended.
    pub fn download<T: Pod>(&self, memory: &Memory<T>) -> Result<Vec<T>> {
        self.start_download(memory)?.wait()
    }

    /// Starts to copy `host` over `memory`, which has to be as long.
    pub fn start_upload<T: Pod>(
        &self,
        memory: &mut Memory<T>,
        host: Vec<T>,
    ) -> Result<Transfer<T>> {
        same_length(memory.len(), host.len())?;
        let (to, used) = (memory.address(), [&*memory.allocation]);
        // SAFETY: both sides have this size, and the transfer keeps `host` until the copy ends.
        let event =
            unsafe { self.move_bytes(to, host.as_ptr().cast(), memory.size(), &used, false) }?;
        Ok(Transfer { host, event, sources: Vec::new() })
    }

    /// Starts to copy `memory` to the host.
    pub fn start_download<T: Pod>(&self, memory: &Memory<T>) -> Result<Transfer<T>> {
        let mut host = vec![T::zeroed(); memory.len()];
        let sources = memory.allocation.latest_uses();
        let (from, used) = (memory.address(), [&*memory.allocation]);
        // SAFETY: both sides have this size, and the transfer keeps `host` until the copy ends.
        let event = unsafe {
            self.move_bytes(host.as_mut_ptr().cast(), from, memory.size(), &used, false)
        }?;
        Ok(Transfer { host, event, sources })
    }

    /// Starts to copy `from` over `to`, which has to be as long.
    pub fn copy<T: Pod>(&self, to: &mut Memory<T>, from: &Memory<T>) -> Result<Event> {
        same_length(to.len(), from.len())?;
        let used = [&*to.allocation, &*from.allocation];
        // SAFETY: both sides have this size, and each waits for the copy before it is freed.
        unsafe { self.move_bytes(to.address(), from.address(), to.size(), &used, false) }
    }

    /// Starts to set every element to `value`.
    pub fn fill<T: Pod>(&self, memory: &mut Memory<T>, value: T) -> Result<Event> {
        if memory.size() == 0 {
            return self.mark();
        }
        let (to, size, pattern) = (memory.address(), memory.size(), (&raw const value).cast());
        // SAFETY: the memory has this size, and the pattern is copied before the call returns.
        self.submit(&[&*memory.allocation], |(count, waits, event)| unsafe {
            let queue = self.queue.handle;
            loader_call!(
                self.queue.loader,
                urEnqueueUSMFill(queue, to, size_of::<T>(), pattern, size, count, waits, event)
            )
        })
    }

    /// Waits for all its commands.
    pub fn finish(&self) -> Result {
        // SAFETY: the queue is live.
        unsafe { loader_call!(self.queue.loader, urQueueFinish(self.queue.handle)) }
    }

    /// # Safety
    /// Both sides have `size` bytes until the copy ends, and those on the device are in `used`.
    unsafe fn move_bytes(
        &self,
        to: *mut c_void,
        from: *const c_void,
        size: usize,
        used: &[&Allocation],
        blocks: bool,
    ) -> Result<Event> {
        if size == 0 {
            return self.mark();
        }
        // SAFETY: the caller's promise.
        self.submit(used, |(count, waits, event)| unsafe {
            let queue = self.queue.handle;
            loader_call!(
                self.queue.loader,
                urEnqueueUSMMemcpy(queue, blocks, to, from, size, count, waits, event)
            )
        })
    }

    /// Stands in for a command over nothing, which UR would refuse.
    pub(crate) fn mark(&self) -> Result<Event> {
        // SAFETY: the queue is live.
        self.submit(&[], |(count, waits, event)| unsafe {
            loader_call!(
                self.queue.loader,
                urEnqueueEventsWait(self.queue.handle, count, waits, event)
            )
        })
    }

    /// Submits a command after the other uses of its memory, and notes it as one more.
    pub(crate) fn submit(
        &self,
        used: &[&Allocation],
        enqueue: impl FnOnce(Order) -> Result,
    ) -> Result<Event> {
        used.iter().try_for_each(|allocation| self.owns(&allocation.context, "memory"))?;
        let queue = self.queue.handle as usize;
        let _turn = self.turn.lock();
        let awaited: Vec<_> = used.iter().flat_map(|it| it.uses_outside(queue)).collect();
        let waits: Vec<_> = awaited.iter().map(|it| it.event.handle).collect();
        let mut handle = null_mut();
        enqueue((
            waits.len() as u32,
            if waits.is_empty() { null() } else { waits.as_ptr() },
            &mut handle,
        ))?;
        // SAFETY: the command has made this reference for us.
        let event = unsafe {
            Owned::new(&self.queue.loader, handle, |ur| ur.urEventRelease, self.queue.clone())
        };
        let event = Event { event, queue };
        used.iter().for_each(|allocation| allocation.note_use(&event, &awaited));
        Ok(event)
    }

    pub(crate) fn owns(&self, context: &Context, what: &str) -> Result {
        let foreign =
            || Error::Misuse(format!("the {what} was made for another `Device` than the queue"));
        Arc::ptr_eq(context, &self.context).then_some(()).ok_or_else(foreign)
    }
}

fn same_length(to: usize, from: usize) -> Result {
    let unequal = || Error::Misuse(format!("cannot copy {from} elements over {to}"));
    (to == from).then_some(()).ok_or_else(unequal)
}
