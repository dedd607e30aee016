//! HIP's own fill and copy kernels, played from their arguments.

use std::slice;

use simulated_device::memory::{Rows, Transfer};
use simulated_device::{Layout, complain};
use urus_compiler::images::Form;

use crate::call::Outcome;
use crate::image::Texels;

struct Arguments<'a> {
    layout: &'a Layout,
    block: &'a [u8],
}

impl Arguments<'_> {
    /// One element of a vector whose elements have this `size`. A number or a pointer is its own first.
    fn element(&self, argument: usize, index: usize, size: usize) -> usize {
        let (offset, length) = self.layout[argument];
        let bytes = self.block[offset..offset + length].chunks(size).nth(index).unwrap_or_default();
        bytes.iter().rev().fold(0, |number, &byte| number << 8 | byte as usize)
    }

    fn place(&self, argument: usize) -> [usize; 3] {
        [0, 1, 2].map(|axis| self.element(argument, axis, 4))
    }

    /// The size of an image's texels, and the address of each row of a box in it.
    fn image(
        &self,
        image: usize,
        origin: usize,
    ) -> Outcome<(usize, impl Fn(usize, usize) -> usize)> {
        let (texels, [x, y, z]) = (Texels::of(self.element(image, 0, 8))?, self.place(origin));
        Ok((texels.layout.texel_bytes(), move |row, slice| match texels.layout.form {
            // The layer is the second coordinate before gfx10, and the third from then on.
            Form::Lines => texels.address_of([x, 0, y + row + z + slice]),
            _ => texels.address_of([x, y + row, z + slice]),
        }))
    }

    /// The same for a buffer, whose pitches count texels, and whose start counts words if they fit one.
    fn buffer(
        &self,
        [base, start, pitches]: [usize; 3],
        texel: usize,
    ) -> impl Fn(usize, usize) -> usize {
        let first = self.element(base, 0, 8) + self.element(start, 0, 8) * texel.min(4);
        let [pitch, slice_pitch] = [0, 1].map(|index| self.element(pitches, index, 8) * texel);
        move |row, slice| first + row * pitch + slice * slice_pitch
    }
}

/// The rows that one of the kernels for images copies.
fn image_rows(name: &str, arguments: &Arguments) -> Outcome<Vec<Option<Transfer>>> {
    type Side<'a> = &'a dyn Fn(usize, usize) -> usize;
    let rows = |to: Side, from: Side, extent, texel: usize| {
        let [width, height, depth] = arguments.place(extent);
        let all = (0..depth).flat_map(|z| (0..height).map(move |y| (y, z)));
        Ok(all.map(|(y, z)| Transfer::linear(to(y, z), from(y, z), width * texel)).collect())
    };
    match name {
        "copyBufferToImage" => {
            let (texel, to) = arguments.image(1, 3)?;
            rows(&to, &arguments.buffer([0, 2, 6], texel), 4, texel)
        }
        "copyImageToBuffer" => {
            let (texel, from) = arguments.image(0, 4)?;
            rows(&arguments.buffer([1, 5, 8], texel), &from, 6, texel)
        }
        _ => {
            let ((texel, to), (_, from)) = (arguments.image(1, 3)?, arguments.image(0, 2)?);
            rows(&to, &from, 4, texel)
        }
    }
}

/// Runs the kernel `name`, and complains if it is not one of HIP's.
///
/// # Safety
/// `block` must hold the arguments that HIP gave the kernel.
pub unsafe fn run(name: &str, layout: &Layout, block: &[u8]) {
    let arguments = Arguments { layout, block };
    let element = |argument, index| arguments.element(argument, index, 8);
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
        Some(name @ ("copyBufferToImage" | "copyImageToBuffer" | "copyImage" | "copyImage1DA")) => {
            let rows = image_rows(name, &arguments).unwrap_or_default();
            // SAFETY: HIP passes memory of the runtime's, or host memory that it has locked.
            return rows.iter().flatten().for_each(|row| unsafe { row.run() });
        }
        // It readies the barrier of a cooperative launch, which emulated kernels do not use.
        Some("gwsInit") => return,
        _ => return complain!("{name} was not built from SPIR-V, so it cannot be emulated"),
    };
    // SAFETY: HIP passes memory of the runtime's, or host memory that it has locked.
    transfer.inspect(|transfer| unsafe { transfer.run() });
}
