//! Typed device memory.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::null_mut;

use parking_lot::Mutex;
use ur_sys::*;

use crate::device::Context;
use crate::loader::loader_call;
use crate::{Device, Error, Event, Pod, Result};

/// An array on a device, made by a [`Queue`](crate::Queue) and usable by any queue of that device.
/// Dropping it waits for the commands that use it.
#[derive(Debug)]
pub struct Memory<T> {
    pub(crate) allocation: Allocation,
    length: usize,
    element: PhantomData<T>,
}

#[derive(Debug)]
pub(crate) struct Allocation {
    pub address: *mut c_void,
    pub context: Context,
    /// The last command on each queue that has used it. A queue runs its commands in order.
    uses: Mutex<Vec<Event>>,
}

// SAFETY: the host never reads through the address, and any thread may pass it to the runtime.
unsafe impl Send for Allocation {}
// SAFETY: as above.
unsafe impl Sync for Allocation {}

impl<T: Pod> Memory<T> {
    /// The caller fills it before anything can read it.
    pub(crate) fn unfilled(device: &Device, length: usize) -> Result<Self> {
        let too_large = || Error::Misuse(format!("{length} elements do not fit in any memory"));
        let size = length.checked_mul(size_of::<T>()).ok_or_else(too_large)?;
        let context = device.context()?;
        let (stype, align) = (UR_STRUCTURE_TYPE_USM_DESC, align_of::<T>() as u32);
        let description = ur_usm_desc_t { stype, align, ..Default::default() };
        let mut address = null_mut();
        // SAFETY: the handles are live. An empty array gets a byte, since UR refuses none.
        unsafe {
            loader_call!(
                context.loader,
                urUSMDeviceAlloc(
                    context.handle,
                    device.handle(),
                    &description,
                    null_mut(),
                    size.max(1),
                    &mut address
                )
            )
        }?;
        let allocation = Allocation { address, context, uses: Mutex::default() };
        Ok(Self { allocation, length, element: PhantomData })
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.length
    }

    /// Whether it has no element.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    pub(crate) fn size(&self) -> usize {
        self.length * size_of::<T>()
    }
}

impl Allocation {
    pub fn latest_uses(&self) -> Vec<Event> {
        self.uses.lock().clone()
    }

    /// What a command on `queue` has to wait for before it uses this.
    pub fn uses_outside(&self, queue: usize) -> Vec<Event> {
        self.uses.lock().iter().filter(|event| event.queue != queue).cloned().collect()
    }

    /// Notes a command that uses this, and that has waited for `awaited`.
    pub fn note_use(&self, event: &Event, awaited: &[Event]) {
        let is_awaited = |old: &Event| awaited.iter().any(|it| it.event.handle == old.event.handle);
        let mut uses = self.uses.lock();
        uses.retain(|old| old.queue != event.queue && !is_awaited(old));
        uses.push(event.clone());
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // The runtime logs a failure, and a failed command no longer uses the memory.
        self.uses.get_mut().iter().for_each(|event| _ = event.wait());
        // SAFETY: this context made the allocation, and no command uses it now.
        let _ = unsafe {
            loader_call!(self.context.loader, urUSMFree(self.context.handle, self.address))
        };
    }
}
