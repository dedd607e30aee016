//! Brings a SPIR-V kernel's `printf` output and failed assertions to the host.

use std::io::Write;
use std::sync::Arc;

use parking_lot::Mutex;
use ur_core::sys::UR_RESULT_ERROR_ADAPTER_SPECIFIC;
use ur_core::{Address, Error, Result};
use urus_compiler::report::{self, Assertion};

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
pub struct Failure(Mutex<Option<Assertion>>);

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
            let report = report::drain(buffer);
            if !report.text.is_empty() {
                let mut output = std::io::stdout().lock();
                // As with C's `printf`, a closed output is no failure of the kernel.
                let _ = output.write_all(&report.text).and_then(|()| output.flush());
            }
            if report.overflowed {
                tracing::warn!(
                    "a kernel printed more than {} bytes; the rest is lost",
                    report::BYTES
                );
            }
            if let Some(assertion) = report.assertion {
                failure.0.lock().get_or_insert(assertion);
            }
        })
    }
}

impl Failure {
    /// Fails, once, for an assertion that has failed.
    pub fn check(&self) -> Result {
        match self.0.lock().take() {
            Some(assertion) => Err(Error::new(UR_RESULT_ERROR_ADAPTER_SPECIFIC, assertion)),
            None => Ok(()),
        }
    }
}
