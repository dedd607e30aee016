//! A device that is open for work.

use std::marker::PhantomData;
use std::sync::Arc;

use parking_lot::Mutex;
use ur_core::sys::UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
use ur_core::{Address, Bytes, MemoryKind, NativeObject, Result, require};

use crate::handle::{Owned, clean_up};
use crate::pinned::ScratchPool;
use crate::spare_streams::SpareStreams;
use crate::staging::Staging;
use crate::{ContextHandle, Device, Driver, StreamHandle, maths};

/// An open device, with the pinned buffers and library handles that its streams share.
pub struct Context<D: Driver> {
    pub(crate) device: &'static Device<D>,
    pub(crate) staging: Staging<D>,
    pub(crate) scratch: Arc<ScratchPool<D>>,
    pub(crate) spare_streams: Mutex<SpareStreams<Owned<D, StreamHandle>>>,
    pub(crate) maths: Arc<maths::Shared<D>>,
    /// Last, so that it is released after the buffers above are freed.
    retained: Retained<D>,
}

struct Retained<D: Driver>(&'static Device<D>, ContextHandle);

impl<D: Driver> Drop for Retained<D> {
    fn drop(&mut self) {
        if let Err(error) = D::release_context(self.0.id, self.1) {
            error.report();
        }
    }
}

impl<D: Driver> Context<D> {
    pub(crate) fn open(device: &'static Device<D>) -> Result<Self> {
        let handle = D::retain_context(device.id)?;
        let retained = Retained(device, handle);
        let scratch = Arc::new(ScratchPool::new(handle));
        let spare_streams = Mutex::new(SpareStreams::new());
        let maths = Arc::new(maths::Shared::new(handle));
        Ok(Self { device, staging: Staging::new(handle), scratch, spare_streams, maths, retained })
    }

    pub(crate) fn handle(&self) -> ContextHandle {
        self.retained.1
    }

    /// Makes the context current on this thread.
    pub fn enter(&self) -> Result<ContextHandle> {
        D::make_current(self.handle()).map(|()| self.handle())
    }

    /// Takes charge of an object of this context, which `destroy` ends.
    pub fn own(&self, handle: usize, destroy: fn(usize) -> Result) -> NativeObject {
        struct Owner<D: Driver>(ContextHandle, usize, fn(usize) -> Result, PhantomData<D>);
        impl<D: Driver> Drop for Owner<D> {
            fn drop(&mut self) {
                if let Err(error) = clean_up::<D>(self.0, || self.2(self.1)) {
                    error.report();
                }
            }
        }
        NativeObject::new(handle, Owner::<D>(self.handle(), handle, destroy, PhantomData))
    }

    pub(crate) fn allocate(&self, kind: MemoryKind, size: usize) -> Result<Address> {
        self.enter()?;
        if kind == MemoryKind::Shared {
            // Drivers grant any amount of managed memory, and fail only once it is touched.
            let free = D::free_memory()?;
            require!(
                size <= free,
                UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
                "{} of shared memory were asked for, but the device has only {} free",
                Bytes(size as u64),
                Bytes(free as u64)
            );
        }
        D::allocate(kind, size)
    }
}
