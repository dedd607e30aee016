//! Work for the CPU in a stream's order, for a backend whose driver has host functions.
//!
//! A driver's copy of pageable memory is not asynchronous: it may read its source at once, or
//! block until the stream is idle. Behind a host task the first gives stale data, and the second
//! can deadlock. Such a copy is made here instead.

use std::ffi::c_void;

use super::{Address, HostTask};
use crate::{Error, Result};

/// Has `add` put `work` in a stream. It must not call the driver. If the device is lost before
/// the stream gets there, it never runs.
pub fn call_in_order<F: FnOnce() + Send + 'static>(
    work: F,
    add: impl FnOnce(HostTask) -> Result,
) -> Result {
    unsafe extern "C" fn run<F: FnOnce()>(work: *mut c_void) {
        // SAFETY: it is the box from below, and the driver calls this once.
        let work = unsafe { Box::from_raw(work.cast::<F>()) };
        Error::catch("(a host callback)", work);
    }
    let work = Box::into_raw(Box::new(work));
    let added = add(HostTask { function: run::<F>, data: work as _ });
    // SAFETY: a driver that refuses the call will not run it, so the box is still ours.
    added.inspect_err(|_| drop(unsafe { Box::from_raw(work) }))
}

/// A stream that can copy pageable memory with neither fault.
pub trait OrderedCopies {
    /// Whether the memory at an address is always on the host.
    fn is_on_host(&self, at: Address) -> Result<bool>;
    /// The address and size of pinned memory that only this stream's copies use.
    fn bounce_buffer(&self) -> Result<(Address, usize)>;
    /// Adds work for the CPU.
    fn call_host(&self, work: impl FnOnce() + Send + 'static) -> Result;
    /// Adds a copy that touches no pageable memory.
    ///
    /// # Safety
    /// Both ranges must be valid until it has run.
    unsafe fn copy_on_device(&self, to: Address, from: Address, size: usize) -> Result;

    /// Adds a copy with a side on the host, whose part the CPU does as host work.
    ///
    /// # Safety
    /// Both ranges must be valid until it has run.
    unsafe fn copy_in_order(&self, to: Address, from: Address, size: usize) -> Result {
        // SAFETY: the ranges are parts of the caller's or of the bounce buffer, and the stream's
        // order keeps its uses apart.
        let on_host = |to: Address, from: Address, size| unsafe {
            self.call_host(move || std::ptr::copy(from as *const u8, to as *mut u8, size))
        };
        // SAFETY: as above.
        let on_device = |to, from, size| unsafe { self.copy_on_device(to, from, size) };

        let (from_host, to_host) = (self.is_on_host(from)?, self.is_on_host(to)?);
        if from_host && to_host {
            return on_host(to, from, size);
        }
        let (bounce, room) = self.bounce_buffer()?;
        for done in (0..size).step_by(room) {
            let piece = room.min(size - done);
            if from_host {
                on_host(bounce, from + done, piece)?;
                on_device(to + done, bounce, piece)?;
            } else {
                on_device(bounce, from + done, piece)?;
                on_host(to + done, bounce, piece)?;
            }
        }
        Ok(())
    }
}
