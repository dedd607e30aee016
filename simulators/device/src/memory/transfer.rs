//! Copies and fills.

use std::ptr;

use super::check;
use crate::complain;

/// Where the rows of a box of bytes are.
#[derive(Clone, Copy, Debug)]
pub struct Rows {
    /// The first byte.
    pub address: usize,
    /// From one row to the next.
    pub pitch: usize,
    /// From one slice to the next.
    pub slice_pitch: usize,
}

impl Rows {
    /// For a box of one row.
    pub fn at(address: usize) -> Self {
        Self { address, pitch: 0, slice_pitch: 0 }
    }

    /// For a box that starts `x` bytes, `y` rows and `z` slices into the memory at `base`.
    pub fn within(base: usize, [x, y, z]: [usize; 3], pitch: usize, slice_pitch: usize) -> Self {
        Self { address: base + x + y * pitch + z * slice_pitch, pitch, slice_pitch }
    }

    fn starts(self, [_, height, depth]: [usize; 3]) -> impl Iterator<Item = *mut u8> {
        let slices = (0..depth).map(move |z| self.address + z * self.slice_pitch);
        slices.flat_map(move |slice| (0..height).map(move |y| (slice + y * self.pitch) as *mut u8))
    }

    fn check(self, [width, height, depth]: [usize; 3]) -> bool {
        let slices = (depth - 1).saturating_mul(self.slice_pitch);
        let rows = (height - 1).saturating_mul(self.pitch);
        check(self.address, slices.saturating_add(rows).saturating_add(width))
    }
}

/// A copy or fill whose ranges have been checked.
#[derive(Clone, Debug)]
pub struct Transfer {
    to: Rows,
    from: Source,
    /// Bytes in a row, rows in a slice, and slices.
    extent: [usize; 3],
}

#[derive(Clone, Debug)]
enum Source {
    Memory(Rows),
    Pattern(Vec<u8>),
    Staged(Vec<u8>),
}

impl Transfer {
    /// A copy of a box: bytes in a row, rows, slices. Complains and gives `None` if a range is bad.
    pub fn copy(to: Rows, from: Rows, extent: [usize; 3]) -> Option<Self> {
        Some(Self { to, from: Source::Memory(from), extent }).filter(Self::check)
    }

    /// A copy of one row.
    pub fn linear(to: usize, from: usize, size: usize) -> Option<Self> {
        Self::copy(Rows::at(to), Rows::at(from), [size, 1, 1])
    }

    /// A fill of each row of a box with `pattern`, which must divide a row.
    pub fn fill(to: Rows, pattern: &[u8], extent: [usize; 3]) -> Option<Self> {
        if pattern.is_empty() || !extent[0].is_multiple_of(pattern.len()) {
            complain!("a pattern of {} bytes does not divide {}", pattern.len(), extent[0]);
            return None;
        }
        Some(Self { to, from: Source::Pattern(pattern.to_vec()), extent }).filter(Self::check)
    }

    /// Reads a copy's source now, as drivers do with pageable memory.
    ///
    /// # Safety
    /// The source must be readable host memory.
    pub unsafe fn stage(&mut self) {
        let Source::Memory(from) = self.from else { return };
        let mut bytes = Vec::with_capacity(self.extent.iter().product());
        for row in from.starts(self.extent).filter(|_| self.extent[0] > 0) {
            // SAFETY: the caller vouches for the source.
            bytes.extend_from_slice(unsafe { std::slice::from_raw_parts(row, self.extent[0]) });
        }
        self.from = Source::Staged(bytes);
    }

    fn check(&self) -> bool {
        let source_is_good = || match self.from {
            Source::Memory(from) => from.check(self.extent),
            _ => true,
        };
        self.extent.contains(&0) || (self.to.check(self.extent) && source_is_good())
    }

    /// Moves the bytes, after checking again that nothing was freed meanwhile. Call it in
    /// [`Stream::run`](crate::Stream::run) or [`as_device`](crate::as_device).
    ///
    /// # Safety
    /// Ranges that the device does not know must be valid host memory.
    pub unsafe fn run(&self) {
        if self.extent.contains(&0) || !self.check() {
            return;
        }
        let (rows, width) = (self.to.starts(self.extent), self.extent[0]);
        // SAFETY: known ranges were just checked, and the caller vouches for the others.
        unsafe {
            match &self.from {
                Source::Memory(from) => {
                    let sources = from.starts(self.extent);
                    rows.zip(sources).for_each(|(to, from)| ptr::copy(from, to, width));
                }
                Source::Staged(bytes) => {
                    let sources = bytes.chunks(width);
                    rows.zip(sources).for_each(|(to, from)| ptr::copy(from.as_ptr(), to, width));
                }
                Source::Pattern(pattern) => rows.for_each(|row| repeat(pattern, row, width)),
            }
        }
    }
}

/// Doubles what is written until the row is full.
unsafe fn repeat(pattern: &[u8], row: *mut u8, width: usize) {
    let mut written = pattern.len();
    // SAFETY: the caller's row has `width` writable bytes, a multiple of the pattern.
    unsafe {
        ptr::copy(pattern.as_ptr(), row, written);
        while written < width {
            let more = written.min(width - written);
            ptr::copy(row, row.add(written), more);
            written += more;
        }
    }
}
