//! Brings a SPIR-V kernel's `printf` output and failed assertions to the host.

use ur_core::{Address, Failures, Result, Shape};
use urus_compiler::report;

use crate::host_work::call_in_order;
use crate::pinned::Scratch;
use crate::{Driver, StreamHandle};

/// A stream's report buffer, which all of its launches share.
pub struct Reports<D: Driver> {
    pub buffer: Scratch<D>,
    pub failures: Failures,
}

impl<D: Driver> Reports<D> {
    pub fn address(&self) -> Address {
        self.buffer.at
    }

    /// Empties the buffer right after the launch that is being added to its stream.
    pub fn drain_in_order(&self, stream: StreamHandle, shape: Shape) -> Result {
        let (at, fail) = (self.buffer.at, self.failures.of_this_command());
        call_in_order::<D>(stream, move || {
            // SAFETY: only this stream's kernels write the buffer, and none runs now. The stream
            // keeps the buffer until it is idle.
            let buffer = unsafe { std::slice::from_raw_parts_mut(at as *mut u8, report::BYTES) };
            ur_core::deliver_from(report::drain(buffer), Some(&shape)).unwrap_or_else(fail);
        })
    }
}
