//! Typed device memory.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ops::{Bound, Deref, DerefMut, RangeBounds};
use std::ptr::null_mut;
use std::sync::Arc;

use parking_lot::Mutex;
use ur_sys::*;

use crate::device::Context;
use crate::loader::loader_call;
use crate::{Device, Error, Event, Pod, Result};

/// An array that a device works on, made by a [`Queue`](crate::Queue) and usable by any queue of
/// that device. Dropping it waits for the commands that use it.
#[derive(Debug)]
pub struct Memory<T> {
    /// Its views share this, and so keep their commands in order with its own.
    pub(crate) allocation: Arc<Allocation>,
    /// In elements, from the start of the allocation.
    start: usize,
    length: usize,
    element: PhantomData<T>,
}

/// Where an array is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// In the device's own memory, which is the fastest for kernels.
    Device,
    /// In host memory that the device can reach, and copy from at full speed.
    Pinned,
    /// It moves to whichever side touches it.
    Shared,
}

/// A part of a [`Memory`], which commands can read.
#[derive(Debug)]
pub struct View<'a, T>(Memory<T>, PhantomData<&'a Memory<T>>);

/// A part of a [`Memory`], which commands can read and write.
#[derive(Debug)]
pub struct ViewMut<'a, T>(Memory<T>, PhantomData<&'a mut Memory<T>>);

#[derive(Debug)]
pub(crate) struct Allocation {
    pub address: *mut c_void,
    place: Place,
    pub context: Context,
    /// The last command on each queue that has used it. A queue runs its commands in order.
    uses: Mutex<Vec<Event>>,
}

// SAFETY: the host reads through the address only under a borrow of its `Memory`, and any thread
// may pass it to the runtime.
unsafe impl Send for Allocation {}
// SAFETY: as above.
unsafe impl Sync for Allocation {}

impl<T> Memory<T> {
    pub(crate) fn address(&self) -> *mut c_void {
        self.allocation.address.wrapping_byte_add(self.start * size_of::<T>())
    }
}

impl<T: Pod> Memory<T> {
    /// The caller fills it before anything can read it.
    pub(crate) fn unfilled(device: &Device, place: Place, length: usize) -> Result<Self> {
        let too_large = || Error::Misuse(format!("{length} elements do not fit in any memory"));
        // An empty array gets a byte, since UR refuses none.
        let size = length.checked_mul(size_of::<T>()).ok_or_else(too_large)?.max(1);
        let (stype, align) = (UR_STRUCTURE_TYPE_USM_DESC, align_of::<T>() as u32);
        let wish = &ur_usm_desc_t { stype, align, ..Default::default() };
        let (context, mut address) = (device.context()?, null_mut());
        let (ur, owner, device, pool, out) =
            (&context.loader, context.handle, device.handle(), null_mut(), &mut address);
        // SAFETY: the handles are live.
        unsafe {
            match place {
                Place::Device => {
                    loader_call!(ur, urUSMDeviceAlloc(owner, device, wish, pool, size, out))
                }
                Place::Pinned => loader_call!(ur, urUSMHostAlloc(owner, wish, pool, size, out)),
                Place::Shared => {
                    loader_call!(ur, urUSMSharedAlloc(owner, device, wish, pool, size, out))
                }
            }
        }?;
        let allocation = Arc::new(Allocation { address, place, context, uses: Mutex::default() });
        Ok(Self { allocation, start: 0, length, element: PhantomData })
    }

    /// These of its elements, for any command that reads a `Memory`.
    pub fn view(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T>> {
        Ok(View(self.part(range)?, PhantomData))
    }

    /// These of its elements, for any command that takes a `Memory`.
    pub fn view_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
        Ok(ViewMut(self.part(range)?, PhantomData))
    }

    fn part(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let start = match range.start_bound() {
            Bound::Included(&first) => first,
            Bound::Excluded(before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.length,
        };
        if start > end || end > self.length {
            return Err(Error::Misuse(format!(
                "{start}..{end} is no part of {} elements",
                self.length
            )));
        }
        let allocation = self.allocation.clone();
        Ok(Self {
            allocation,
            start: self.start + start,
            length: end - start,
            element: PhantomData,
        })
    }

    /// Waits for the commands that use pinned or shared memory, and gives its elements where they
    /// are. It fails if one of those commands did, or while the memory has a view.
    pub fn as_slice(&self) -> Result<&[T]> {
        // SAFETY: see `on_host`. The borrow lets commands only read.
        Ok(unsafe { std::slice::from_raw_parts(self.on_host()?, self.length) })
    }

    /// The same, to write to.
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        // SAFETY: see `on_host`. The borrow lets no command start.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.on_host()?, self.length) })
    }

    /// Its elements, once they are filled, in the host's reach, and out of every command's.
    fn on_host(&self) -> Result<*mut T> {
        if self.allocation.place == Place::Device {
            return Err(Error::Misuse("the host cannot reach device memory: download it".into()));
        }
        // A view that was swapped out of its `ViewMut` could write at any time.
        if Arc::strong_count(&self.allocation) > 1 {
            return Err(Error::Misuse("the host cannot use memory that has a view".into()));
        }
        self.allocation.latest_uses().iter().try_for_each(Event::wait)?;
        Ok(self.address().cast())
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

impl<T> Deref for View<'_, T> {
    type Target = Memory<T>;

    fn deref(&self) -> &Memory<T> {
        &self.0
    }
}

impl<T> Deref for ViewMut<'_, T> {
    type Target = Memory<T>;

    fn deref(&self) -> &Memory<T> {
        &self.0
    }
}

impl<T> DerefMut for ViewMut<'_, T> {
    fn deref_mut(&mut self) -> &mut Memory<T> {
        &mut self.0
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
