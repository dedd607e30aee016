//! Brings a SPIR-V kernel's `printf` output and failed assertions to the host.

use std::sync::Arc;

use parking_lot::Mutex;
use ur_core::{Address, Error, Result};
use urus_compiler::report;

use crate::host_work::call_in_order;
use crate::pinned::Scratch;
use crate::{Driver, StreamHandle};

/// A stream's report buffer.
pub struct Reports<D: Driver> {
    buffer: Scratch<D>,
    pub failure: Arc<Failure>,
}

/// The first failed assertion that nobody has been told of yet.
#[derive(Default)]
pub struct Failure(Mutex<Option<Error>>);

impl<D: Driver> Reports<D> {
    pub fn new(buffer: Scratch<D>) -> Self {
        Self { buffer, failure: Arc::default() }
    }

    pub fn address(&self) -> Address {
        self.buffer.at
    }

    /// Empties the buffer right after the launch that was last added to its stream.
    pub fn drain_in_order(&self, stream: StreamHandle) -> Result {
        let (at, failure) = (self.buffer.at, self.failure.clone());
        call_in_order::<D, _>(stream, move || {
            // SAFETY: only this stream's kernels write the buffer, and none runs now. The stream
            // keeps the buffer until it is idle.
            let buffer = unsafe { std::slice::from_raw_parts_mut(at as *mut u8, report::BYTES) };
            if let Err(error) = ur_core::deliver(report::drain(buffer)) {
                failure.0.lock().get_or_insert(error);
            }
        })
    }
}

impl Failure {
    /// Fails, once, for an assertion that has failed.
    pub fn check(&self) -> Result {
        self.0.lock().take().map_or(Ok(()), Err)
    }
}
