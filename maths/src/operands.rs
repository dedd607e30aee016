//! Scalars, vectors and matrices.

use crate::{Address, Array, Axis};

/// A type of number. A complex one is named for its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
#[allow(missing_docs)]
pub enum Element {
    F32,
    F64,
    C32,
    C64,
    F16,
    Bf16,
    I8,
    I32,
    I64,
}

impl Element {
    /// Its bytes.
    pub const fn size(self) -> usize {
        match self {
            Self::I8 => 1,
            Self::F16 | Self::Bf16 => 2,
            Self::F32 | Self::I32 => 4,
            Self::F64 | Self::C32 | Self::I64 => 8,
            Self::C64 => 16,
        }
    }

    /// The type of its real part.
    pub fn real(self) -> Self {
        match self {
            Self::C32 => Self::F32,
            Self::C64 => Self::F64,
            real => real,
        }
    }

    /// Whether it has an imaginary part.
    pub fn is_complex(self) -> bool {
        self.real() != self
    }
}

/// A number that is known now, or that the routine reads when it runs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, u8)]
pub enum Scalar {
    /// Its real and imaginary parts.
    Value([f64; 2]),
    /// Where it will be.
    At(Address, Element),
}

/// Numbers at even distances. As in BLAS, `at` is the lowest address, whatever the step's sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Vector {
    pub at: Address,
    pub element: Element,
    pub length: usize,
    pub step: isize,
}

impl Vector {
    /// Its memory.
    pub fn array(&self) -> Array {
        let mut array = Array::run(self.at, self.element.size(), self.length);
        array.axes[0].step = self.step.saturating_abs();
        array
    }
}

/// A batch of column-major matrices of one shape. Most batches have one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Matrices {
    pub at: Address,
    pub element: Element,
    /// Whether `at` has a pointer to each matrix, and not the first matrix.
    pub is_indirect: bool,
    pub rows: usize,
    pub columns: usize,
    /// The elements from one column to the next.
    pub leading: usize,
    /// The elements from one matrix to the next.
    pub stride: usize,
    pub count: usize,
}

impl Matrices {
    /// Matrices with no gap in them or between them.
    pub fn packed(
        at: Address,
        element: Element,
        [rows, columns]: [usize; 2],
        count: usize,
    ) -> Self {
        let (leading, stride) = (rows.max(1), rows.saturating_mul(columns));
        Self { at, element, is_indirect: false, rows, columns, leading, stride, count }
    }

    /// The rows and the columns.
    pub fn shape(&self) -> [usize; 2] {
        [self.rows, self.columns]
    }

    /// Whether they have no element.
    pub fn is_empty(&self) -> bool {
        [self.rows, self.columns, self.count].contains(&0)
    }

    /// One matrix of a direct batch.
    pub fn nth(&self, index: usize) -> Self {
        self.one_at(self.at + index * self.stride * self.element.size())
    }

    /// One such matrix, somewhere else.
    pub fn one_at(&self, at: Address) -> Self {
        Self { at, is_indirect: false, count: 1, ..*self }
    }

    /// The memory at `at`: the elements, or else the pointers.
    pub fn array(&self) -> Array {
        if self.is_indirect {
            return Array::run(self.at, size_of::<Address>(), self.count);
        }
        let mut array = Array::run(self.at, self.element.size(), self.rows);
        array.axes[1] = Axis { length: self.columns, step: self.leading as isize };
        array.axes[2] = Axis { length: self.count, step: self.stride as isize };
        array
    }
}
