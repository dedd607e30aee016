//! HIP's own fill and copy kernels, played from their arguments.

use std::slice;

use simulated_device::memory::{Rows, Transfer};
use simulated_device::{Layout, complain};

/// Runs the kernel `name`, and complains if it is not one of HIP's.
///
/// # Safety
/// `block` must hold the arguments that HIP gave the kernel.
pub unsafe fn run(name: &str, layout: &Layout, block: &[u8]) {
    // Element `index` of an argument that is a number, a pointer or a vector of 64-bit numbers.
    let element = |argument: usize, index: usize| {
        let (offset, size) = layout[argument];
        let bytes = block[offset..offset + size].chunks(8).nth(index).unwrap_or_default();
        bytes.iter().rev().fold(0, |number, &byte| number << 8 | byte as usize)
    };
    let argument = |argument| element(argument, 0);

    let transfer = match name.strip_prefix("__amd_rocclr_") {
        Some("copyBuffer") => {
            let [from, to, size] = [0, 1, 2].map(argument);
            Transfer::linear(to, from, size)
        }
        // Both count in units, and a rectangle is a pitch, a slice pitch and a start.
        Some("copyBufferRect" | "copyBufferRectAligned") => {
            let [width, height, depth, unit] = [0, 1, 2, 3].map(|index| element(4, index));
            let rows = |base, rectangle| {
                let [pitch, slice_pitch, start] = [0, 1, 2].map(|at| element(rectangle, at) * unit);
                Rows { address: argument(base) + start, pitch, slice_pitch }
            };
            Transfer::copy(rows(1, 3), rows(0, 2), [width * unit, height, depth])
        }
        Some("fillBufferAligned") => {
            let [to, pattern, units, unit, end] = [0, 1, 2, 3, 4].map(argument);
            // SAFETY: HIP keeps the pattern beside the arguments.
            let pattern = unsafe { slice::from_raw_parts(pattern as *const u8, units * unit) };
            Transfer::fill(Rows::at(to), pattern, [end - to, 1, 1])
        }
        // It readies the barrier of a cooperative launch, which emulated kernels do not use.
        Some("gwsInit") => return,
        _ => return complain!("{name} was not built from SPIR-V, so it cannot be emulated"),
    };
    // SAFETY: HIP passes memory of the runtime's, or host memory that it has locked.
    transfer.inspect(|transfer| unsafe { transfer.run() });
}
