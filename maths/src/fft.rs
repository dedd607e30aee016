//! Discrete Fourier transforms.

use crate::{Address, Array, Axis, Element};

/// `count` transforms of one to three dimensions.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Fft {
    pub kind: FftKind,
    /// The complex type that it works in.
    pub element: Element,
    /// The slowest first, after a 1 for each dimension that it lacks.
    pub lengths: [usize; 3],
    pub count: usize,
    pub input: FftSide,
    pub output: FftSide,
    /// What the output is multiplied by.
    pub scale: f64,
}

/// A transform's direction and domain. Of a real signal's spectrum, only the first
/// `length / 2 + 1` elements along the last dimension are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
#[allow(missing_docs)]
pub enum FftKind {
    Forward,
    Backward,
    RealForward,
    RealBackward,
}

/// Where a transform's input or output lies, counted in that side's own elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct FftSide {
    /// The element whose indices are all 0.
    pub at: Address,
    /// For each of [`Fft::lengths`].
    pub steps: [isize; 3],
    /// From one transform to the next.
    pub distance: isize,
}

impl Fft {
    /// The input and the output. Each has the three dimensions as its axes, and then the batch.
    pub fn arrays(&self) -> [Array; 2] {
        let are_real = [FftKind::RealForward, FftKind::RealBackward].map(|it| self.kind == it);
        [0, 1].map(|index| {
            let (FftSide { at, steps, distance }, mut lengths) =
                ([self.input, self.output][index], self.lengths);
            if are_real[1 - index] {
                lengths[2] = lengths[2] / 2 + 1;
            }
            let [a, b, c] = [0, 1, 2].map(|it| Axis { length: lengths[it], step: steps[it] });
            let element = if are_real[index] { self.element.real() } else { self.element };
            let batch = Axis { length: self.count, step: distance };
            Array { at, element_size: element.size(), axes: [a, b, c, batch] }
        })
    }
}
