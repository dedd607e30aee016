//! Pinned host memory for the adapter's own use.

use std::marker::PhantomData;
use std::sync::Arc;

use parking_lot::Mutex;
use ur_core::{Address, MemoryKind, Result};

use crate::handle::clean_up;
use crate::{ContextHandle, Driver};

/// A pinned allocation. Its owner sees to it that no work uses it when it is dropped.
pub struct Pinned<D: Driver> {
    pub at: Address,
    context: ContextHandle,
    driver: PhantomData<D>,
}

impl<D: Driver> Pinned<D> {
    /// Allocates in `context`, which is current.
    pub fn new(context: ContextHandle, size: usize) -> Result<Self> {
        Ok(Self { at: D::allocate(MemoryKind::Host, size)?, context, driver: PhantomData })
    }
}

impl<D: Driver> Drop for Pinned<D> {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it, and it is no longer in use.
        let free = || unsafe { D::free(MemoryKind::Host, self.at) };
        if let Err(error) = clean_up::<D>(self.context, free) {
            error.report();
        }
    }
}

/// The size of a [`Scratch`] buffer.
pub const SCRATCH_BYTES: usize = urus_compiler::report::BYTES;

/// Buffers that streams borrow for their lifetime. They are freed only with the context, since
/// freeing pinned memory waits for every stream of the device.
pub struct ScratchPool<D: Driver> {
    context: ContextHandle,
    spare: Mutex<Vec<Pinned<D>>>,
}

impl<D: Driver> ScratchPool<D> {
    pub fn new(context: ContextHandle) -> Self {
        Self { context, spare: Mutex::default() }
    }

    /// A zeroed buffer. The pool's context is current.
    pub fn take(self: &Arc<Self>) -> Result<Scratch<D>> {
        let spare = self.spare.lock().pop();
        let buffer = spare.map_or_else(|| Pinned::new(self.context, SCRATCH_BYTES), Ok)?;
        // SAFETY: the buffer has this size, and nothing else uses it.
        unsafe { std::ptr::write_bytes(buffer.at as *mut u8, 0, SCRATCH_BYTES) };
        Ok(Scratch { at: buffer.at, buffer: Some(buffer), pool: self.clone() })
    }
}

/// A buffer on loan from a [`ScratchPool`].
pub struct Scratch<D: Driver> {
    pub at: Address,
    buffer: Option<Pinned<D>>,
    pool: Arc<ScratchPool<D>>,
}

impl<D: Driver> Drop for Scratch<D> {
    fn drop(&mut self) {
        self.pool.spare.lock().extend(self.buffer.take());
    }
}

/// Copies host memory.
///
/// # Safety
/// Both ranges must be valid, and nothing else may write either meanwhile.
pub unsafe fn copy_on_host(to: Address, from: Address, size: usize) {
    // SAFETY: the caller vouches for both ranges.
    unsafe { std::ptr::copy(from as *const u8, to as *mut u8, size) }
}
